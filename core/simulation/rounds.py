"""The guards undisturbed: where each one is, and looks, when no player is about."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..movement.walking import Ground
from ..numerics.arrays import UP, Floats, Points, Vec3, transformed
from ..numerics.equality import same
from ..numerics.polylines import interpolated
from ..perception.gazes import Gazes
from ..perception.perception import Caches, Perception, Watcher
from ..work import Work, part
from ..world.edits import digest_within
from ..world.level import AnimatedLevel
from .attachments import Attachments
from .encounter import step_times
from .events import Outcome, Tally
from .patrol_ways import Way, way_inputs, way_of
from .roles import Actor
from .routines import Routines, headings_of
from .scenario import Scenario

LONGER = 1e-4  # seconds by which a round must outlast the range to count as longer


@dataclass(frozen=True, eq=False)
class Solo:
    """One actor's routine over s steps, whatever it may be fixed to."""

    origins: Points  # (s, 3)
    headings: Floats  # (s,)
    period: float  # seconds of one round; 0 if it has none
    lift: float  # of its origin over the floor that it would chase on
    notes: list[str]


@dataclass(frozen=True, eq=False)
class Rounds:
    scenario: Scenario
    outcome: Outcome
    periods: list[float]  # of each actor
    lifts: list[float]
    _moves: dict[int, Floats] = field(default_factory=dict, init=False, repr=False)

    def moves(self, actor: int) -> Floats:
        """(1 or f, 4, 4) from where its own animation has it on each frame to where it is."""
        actors, times = self.scenario.actors, self.scenario.times
        mover = actor if actors[actor].has_role else actors[actor].carrier
        if mover is None:
            return np.eye(4)[None]
        if mover not in self._moves:
            own = self.scenario.poses[mover].matrices[:, :3, 3]
            self._moves[mover] = self.outcome.carried(mover, own, np.eye(4), times)
        return self._moves[mover]

    def pose(self, actor: int, frame: int) -> Floats:
        """(4, 4), on the nearest frame of the range."""
        tracks = self.moves(actor), self.scenario.poses[actor].matrices
        move, own = (track[min(max(frame, 0), len(track) - 1)] for track in tracks)
        return np.asarray(move @ own)

    def feet(self, actor: int) -> Points:
        """(f, 3)."""
        origins = transformed(self.moves(actor), self.scenario.poses[actor].matrices[:, :3, 3])
        feet = origins - UP * self.scenario.actors[actor].origin_height
        return np.broadcast_to(feet, (len(self.scenario.times), 3))

    @cached_property
    def gazes(self) -> dict[int, Gazes]:
        """Of each actor that has a sector, on every frame."""
        found, frames = {}, np.arange(len(self.scenario.times))
        for actor, poses in enumerate(self.scenario.poses):
            if poses.gazes is not None:
                found[actor] = poses.gazes[frames % len(poses.gazes)].moved(self.moves(actor))
        return found

    def perception(
        self, level: AnimatedLevel, caches: Caches | None = None, stride: int = 1
    ) -> Perception:
        """Of the guards on every `stride`th frame. `level` may lack the markers' meshes."""
        frames = slice(None, None, stride)
        gazes = {actor: own[frames] for actor, own in self.gazes.items()}
        feet = [self.feet(actor)[frames] for actor in range(len(self.lifts))]
        return self._perception(level, self.scenario.times[frames], feet, gazes, caches)

    def perception_on_steps(self, level: AnimatedLevel) -> Perception:
        """Of the guards on the simulation's steps. Own animation is blended between frames."""
        scenario, feet, gazes = self.scenario, [], {}
        times = step_times(float(scenario.times[-1]), len(scenario.actors))

        def own_origins(index: int) -> Points:
            origins = scenario.poses[index].matrices[:, :3, 3]
            return interpolated(times, scenario.times[: len(origins)], origins)

        for index, (actor, poses) in enumerate(zip(scenario.actors, scenario.poses, strict=True)):
            moves: Floats = np.eye(4)
            if (mover := index if actor.has_role else actor.carrier) is not None:
                moves = self.outcome.carried(mover, own_origins(mover), moves, times)
            feet.append(transformed(moves, own_origins(index)) - UP * actor.origin_height)
            if poses.gazes is not None:
                gazes[index] = poses.gazes.blended(times * scenario.fps).moved(moves)
        return self._perception(level, times, feet, gazes, None)

    def _perception(
        self,
        level: AnimatedLevel,
        times: Floats,
        feet: list[Points],
        gazes: dict[int, Gazes],
        caches: Caches | None,
    ) -> Perception:
        player = self.scenario.player
        watchers = [
            Watcher(
                actor.name,
                feet[index],
                gazes.get(index),
                actor.senses.hearing_radius,
                actor.chaser.detect_radius if actor.chaser else None,
                self.lifts[index] - actor.origin_height,
                # A chaser catches whoever comes within its reach, noticed or not.
                max(actor.body_radius, actor.chaser.stop_distance if actor.chaser else 0.0),
                max(actor.body_height, player.body.height if actor.chaser else 0.0),
            )
            for index, actor in enumerate(self.scenario.actors)
        ]
        return Perception(level, watchers, times, player.body, player.sight_height, caches)

    @property
    def longest(self) -> "Lap":
        names = (actor.name for actor in self.scenario.actors)
        return Lap(*max(zip(self.periods, names, strict=True), default=(0.0, "")))

    @property
    def range_warning(self) -> str | None:
        return self.longest.range_warning(self.scenario.frame_count, self.scenario.fps)


@dataclass(frozen=True)
class Lap:
    """How long one guard's round takes."""

    seconds: float
    guard: str

    def frames(self, fps: float) -> int:
        return math.ceil((self.seconds - LONGER) * fps)

    def range_warning(self, frame_count: int, fps: float) -> str | None:
        if self.frames(fps) <= frame_count:
            return None
        return (
            f"The round of '{self.guard}' takes {self.seconds:.1f} s, longer than the scene's range"
            f" of {frame_count / fps:.1f} s, so part of it is left out: click Fit Range"
        )


class RoundsCache:
    """Walks again only the guards whose settings, or the level along whose path, have changed."""

    def __init__(self) -> None:
        self._solos: dict[str, tuple[object, Solo]] = {}
        self._ways: dict[str, tuple[object, Way]] = {}

    def rounds(self, scenario: Scenario) -> Work[Rounds]:
        actors, ground, solos = scenario.actors, None, list[Solo]()
        acting = any(actor.has_role for actor in actors)
        steps = len(step_times(float(scenario.times[-1]), len(actors))) if acting else 1
        for actor in actors:
            ways, done = list[Way](), len(solos) / len(actors)
            if actor.patrol and actor.patrol.path is not None:
                ways.append((yield from part(self._way(actor, scenario), done, done)))
            rules = {**vars(actor), "gazes": None, "senses": None}.values()  # these steer nothing
            inputs = *rules, steps, ways, _floor_digest(actor, scenario)
            known = self._solos.get(actor.name)
            if known is None or not same(known[0], inputs):
                ground = ground or Ground(scenario.level, scenario.player.body)
                known = self._solos[actor.name] = inputs, _solo(actor, ground, ways, steps)
                yield len(solos) / len(actors)
            solos.append(known[1])
        for name in self._solos.keys() - {actor.name for actor in actors}:
            del self._solos[name]
            self._ways.pop(name, None)
        periods, lifts = [solo.period for solo in solos], [solo.lift for solo in solos]
        return Rounds(scenario, _together(actors, solos, steps), periods, lifts)

    def _way(self, actor: Actor, scenario: Scenario) -> Work[Way]:
        patrol, level, body = actor.patrol, scenario.level, scenario.player.body.on_foot()
        assert patrol is not None

        def inputs(way: Way) -> object:
            return way_inputs(patrol), body, _digests(level, *way.box)

        known = self._ways.get(actor.name)
        if known is None or not same(known[0], inputs(known[1])):
            way = yield from way_of(patrol, Ground(level, body))
            known = self._ways[actor.name] = inputs(way), way
        return known[1]


def _floor_digest(actor: Actor, scenario: Scenario) -> object:
    """Of the floor that a chaser keeps its height over."""
    if not actor.chaser:
        return None
    origin, body = actor.origins[0], scenario.player.body
    margin = np.array([body.radius, body.radius, np.inf])
    return body, _digests(scenario.level, origin - margin, origin + margin)


def _digests(level: AnimatedLevel, low: Vec3, high: Vec3) -> list[int]:
    parts = level.fixed, level.moving(int(level.pose_at(0.0)))
    return [digest_within(geometry, low, high) for geometry in parts]


def _solo(actor: Actor, ground: Ground, ways: list[Way], steps: int) -> Solo:
    routines = Routines([actor], ground, ways)
    origins, headings = routines.undisturbed(steps)
    period, lift = float(routines.periods[0]), float(routines.lifts[0])
    return Solo(origins[:, 0], headings[:, 0], period, lift, routines.notes)


def _together(actors: Sequence[Actor], solos: list[Solo], steps: int) -> Outcome:
    origins, own_origins = np.empty((2, steps, len(actors), 3))
    headings, own_headings = np.empty((2, steps, len(actors)))
    for index, (actor, solo) in enumerate(zip(actors, solos, strict=True)):
        origins[:, index], headings[:, index] = solo.origins, solo.headings
        own_origins[:, index], own_headings[:, index] = actor.origins, headings_of(actor.forwards)
    Attachments(actors, (steps,)).carry(origins, headings, own_origins, own_headings)
    noticing, notes = np.zeros(headings.shape, dtype=bool), [n for s in solos for n in s.notes]
    suspicion, states = np.zeros(headings.shape, np.float32), np.zeros(headings.shape, np.int8)
    turns = headings - own_headings
    return Outcome(origins, turns, noticing, suspicion, states, [], [], Tally(), notes)
