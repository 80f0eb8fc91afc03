"""The guards undisturbed: where each one is, and looks, when no player is about."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from operator import or_

import numpy as np

from ..movement.timestep import STEP, STEPS_PER_SECOND
from ..movement.walking import Ground
from ..numerics.arrays import UP, Floats, Ints, Points, Vec3, turned, wrap_angle
from ..numerics.equality import same
from ..perception.perception import Caches, Perception, Watcher
from ..work import PAUSE, Work
from ..world.cycles import ENDLESS, STILL, Cycle
from ..world.edits import digest_within
from ..world.level import AnimatedLevel
from .attachments import Attachments
from .encounter import step_times
from .events import Outcome, Tally, carried
from .patrol_ways import Way, way_inputs, way_of
from .roles import Actor
from .routines import Routines, headings_of
from .scenario import Scenario

LONGEST_ROUND = 3600.0  # seconds; a longer one is not known to repeat


class Solo:
    """One actor's routine, whatever it may be fixed to."""

    def __init__(self, actor: Actor, ground: Ground, ways: list[Way]) -> None:
        self._routines = Routines([actor], ground, ways)
        self._walked: tuple[Points, Floats] = np.zeros((0, 3)), np.zeros(0)
        self.notes, self.faults = self._routines.notes, self._routines.faults
        self._deck_cycle = ground.level.cycle if self._routines.decks else STILL
        self.lift = float(self._routines.lifts[0])  # of its origin over the floor that it chases on

    def over(self, steps: int) -> tuple[Points, Floats]:
        """Its origins (s, 3) and headings (s,)."""
        if len(self._walked[0]) < steps:
            origins, headings = self._routines.undisturbed(steps)
            self._walked = origins[:, 0], headings[:, 0]
        return self._walked[0][:steps], self._walked[1][:steps]

    @cached_property
    def cycle(self) -> Cycle:
        return self._own_cycle() | self._deck_cycle

    def _own_cycle(self) -> Cycle:
        """It starts facing as it wants to, which on later rounds it must first turn to do."""
        period, limit = float(self._routines.periods[0]), float(self._routines.turn_limits[0])
        if not period:
            return STILL
        if self._routines.decks and self._deck_cycle.lead:  # its headings may not repeat till then
            return Cycle.repeating(period, period)
        if limit and period <= LONGEST_ROUND:
            half_turn, steps = math.ceil(math.pi / limit), round(period / STEP)
            for lead in (half_turn, half_turn + steps) if half_turn < 2 * steps else ():
                headings = self.over(lead + steps + 1)[1]
                if abs(wrap_angle(headings[-1] - headings[lead])) <= 2 * limit:
                    return Cycle.repeating(period, lead * STEP)
        return Cycle(0.0, math.inf, period)


@dataclass(frozen=True, eq=False)
class Rounds:
    scenario: Scenario
    solos: list[Solo]  # of each actor
    _outcomes: list[Outcome] = field(default_factory=list, init=False)

    @property
    def notes(self) -> list[str]:
        return [note for solo in self.solos for note in solo.notes]

    @property
    def guards(self) -> list[int]:
        """The actors that have a sector."""
        return [index for index, actor in enumerate(self.scenario.actors) if actor.gazes]

    @cached_property
    def keyed(self) -> Cycle:
        """Of all that the user has animated."""
        level, actors = self.scenario.level, self.scenario.actors
        return reduce(or_, map(_own_cycle, actors), _if_keyed(level.cycle, level.has_movers))

    @cached_property
    def cycles(self) -> list[Cycle]:
        """Of each actor, with all that carries it."""
        actors = self.scenario.actors

        def cycle_of(index: int) -> Cycle:
            own, carrier = (
                _own_cycle(actors[index]) | self.solos[index].cycle,
                actors[index].carrier,
            )
            return own if carrier is None else own | cycle_of(carrier)

        return [*map(cycle_of, range(len(actors)))]

    @property
    def longest(self) -> float:
        """The seconds of the longest round, or of the longest cycle of keys."""
        return max(cycle.longest_round for cycle in (self.keyed, *self.cycles))

    @cached_property
    def first_eyes(self) -> Points:
        """(g, 3), of the `guards` as the clock starts."""
        watchers = self.watchers(np.zeros(1), [1] * len(self.solos))
        return np.reshape([one.gazes.eyes for one in watchers if one.gazes], (-1, 3))

    def outcome(self, until: float) -> Outcome:
        """What a simulation gives, for that many seconds or more."""
        actors = self.scenario.actors
        steps = len(step_times(until, len(actors))) if any(a.has_role for a in actors) else 1
        if not self._outcomes or len(self._outcomes[0].origins) < steps:
            self._outcomes[:] = [_together(self.scenario, self.solos, steps)]
        return self._outcomes[0]

    def pose(self, actor: int, time: float) -> Floats:
        """(4, 4). On a later round it is as on the first."""
        scenario, times = self.scenario, self.cycles[actor].fold(np.array([max(time, 0.0)]))
        rows, times = np.rint(times * scenario.sample_rate), times.clip(max=2 * LONGEST_ROUND)
        own = _held(scenario.poses[actor].matrices, rows)
        if (mover := self._mover(actor)) is None:
            return np.asarray(own[0])
        pivots = _held(scenario.poses[mover].matrices, rows)[:, :3, 3]
        return np.asarray(carried(own, pivots, *self.outcome(times[0]).at(mover, times))[0])

    def perception(
        self,
        level: AnimatedLevel,
        times: Floats,
        caches: Caches | None = None,
        *,
        one_round: bool = False,
        on_steps: bool = False,
    ) -> Work[Perception]:
        """At `times`, which are samples or else `on_steps`. `level` may lack the markers' meshes.

        With `one_round` it can answer only for whole floors, and costs no more for a longer time.
        """
        player, gap = self.scenario.player, float(times[-1]) / max(len(times) - 1, 1)
        doors = level.cycle if level.has_movers else STILL
        counts = [len(times)] * len(self.solos)
        if one_round:
            counts = [(cycle | doors).samples(gap, len(times)) for cycle in self.cycles]
        for solo, count in zip(self.solos, counts, strict=True):
            solo.over(len(step_times(times[count - 1], 0)))
            yield PAUSE
        watchers, loudest = [], max([1.0, *(one.noise for one in level.fixed.surface_table)])
        for one in self.watchers(times, counts, on_steps=on_steps):
            meets_doors = False
            if one.gazes and level.has_movers:
                reach = max(float(one.gazes.radius.max()), one.hearing_radius * loudest)
                low, high = one.gazes.eyes.min(axis=0) - reach, one.gazes.eyes.max(axis=0) + reach
                meets_doors = level.moves_within(low, high)
            watchers.append(replace(one, cycle=one.cycle | doors) if meets_doors else one)
            yield PAUSE
        sight_height = float(player.sight_heights[0])
        return Perception(level, watchers, times, player.body, sight_height, caches)

    def watchers(
        self, times: Floats, counts: list[int], *, on_steps: bool = False
    ) -> Iterator[Watcher]:
        """Each actor at the first of its `counts` of `times`."""
        scenario = self.scenario
        outcome, body = (
            self.outcome(float(times[: max(counts, default=1)].max())),
            scenario.player.body,
        )
        rate = STEPS_PER_SECOND if on_steps else scenario.sample_rate

        def own_origins(index: int, rows: Floats) -> Points:
            own = scenario.poses[index].matrices[:, :3, 3]
            return _held(scenario.actors[index].origins if on_steps else own, rows)

        for index, (actor, count) in enumerate(zip(scenario.actors, counts, strict=True)):
            rows = np.rint(times[:count] * rate)
            origins = own_origins(index, rows)
            if gazes := actor.gazes if on_steps else scenario.poses[index].gazes:
                gazes = gazes[rows.astype(np.intp).clip(max=len(gazes) - 1)]
            if (mover := self._mover(index)) is not None:
                pivots, (places, turns) = own_origins(mover, rows), outcome.at(mover, times[:count])
                origins = places + turned(origins - pivots, turns)
                gazes = gazes and gazes.carried(pivots, places, turns)
            yield Watcher(
                actor.name,
                origins - UP * actor.origin_height,
                gazes,
                actor.senses.hearing_radius,
                actor.chaser.detect_radius if actor.chaser else None,
                self.solos[index].lift - actor.origin_height,
                # A chaser catches whoever comes within its reach, noticed or not.
                max(actor.body_radius, actor.chaser.stop_distance if actor.chaser else 0.0),
                max(actor.body_height, body.height if actor.chaser else 0.0),
                self.cycles[index],
                actor.off_switch,
            )

    def _mover(self, actor: int) -> int | None:
        """The actor whose routine moves it, if any does."""
        one = self.scenario.actors[actor]
        return actor if one.has_role else one.carrier


class RoundsCache:
    """Walks again only the guards whose settings, or the level along whose path, have changed."""

    def __init__(self) -> None:
        self._solos: dict[str, tuple[object, Solo]] = {}
        self._ways: dict[str, tuple[object, Way]] = {}

    def rounds(self, scenario: Scenario) -> Work[Rounds]:
        actors, ground, solos = scenario.actors, None, list[Solo]()
        for actor in actors:
            ways = list[Way]()
            if actor.patrol and actor.patrol.path is not None:
                ways.append((yield from self._way(actor, scenario)))
            rules = {
                **vars(actor),
                "gazes": None,
                "senses": None,
                "off_switch": None,
            }.values()  # these steer nothing
            inputs = (
                *rules,
                ways,
                _floor_digest(actor, scenario),
                _motion_under(actor, ways, scenario.level),
            )
            known = self._solos.get(actor.name)
            if known is None or not same(known[0], inputs):
                ground = ground or Ground(scenario.level, scenario.player.body)
                known = self._solos[actor.name] = inputs, Solo(actor, ground, ways)
                yield PAUSE
            solos.append(known[1])
        for name in self._solos.keys() - {actor.name for actor in actors}:
            del self._solos[name]
            self._ways.pop(name, None)
        return Rounds(scenario, solos)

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


def _motion_under(actor: Actor, ways: list[Way], level: AnimatedLevel) -> object:
    """Of the moving parts, if any may carry it."""
    feet = ways[0].line.points if ways else actor.origins[:1] - UP * actor.origin_height
    if not actor.walks or not level.moves_within(feet.min(axis=0) - UP, feet.max(axis=0) + UP):
        return None
    return level.poses, level.times, level.pose_of_sample, level.cycle


def _floor_digest(actor: Actor, scenario: Scenario) -> object:
    """Of the floor that a chaser keeps its height over."""
    if not actor.chaser:
        return None
    origin, body = actor.origins[0], scenario.player.body
    margin = np.array([body.radius, body.radius, np.inf])
    return body, _digests(scenario.level, origin - margin, origin + margin)


def _digests(level: AnimatedLevel, low: Vec3, high: Vec3) -> list[int]:
    parts = level.fixed, level.at(0.0)
    return [digest_within(geometry, low, high) for geometry in parts]


def _own_cycle(actor: Actor) -> Cycle:
    is_keyed = max(len(actor.origins), len(actor.forwards), len(actor.gazes or ())) > 1
    return _if_keyed(actor.cycle, is_keyed)


def _if_keyed(cycle: Cycle, changes: bool) -> Cycle:
    """What nobody has given a cycle is still, unless its rows differ."""
    return cycle if changes or cycle != ENDLESS else STILL


def _held(track: Floats, rows: Floats | Ints) -> Floats:
    return track.take(rows.astype(np.intp), axis=0, mode="clip")


def _together(scenario: Scenario, solos: list[Solo], steps: int) -> Outcome:
    actors, shut = scenario.actors, np.zeros((steps, len(scenario.level.doors)), dtype=bool)
    origins, own_origins = np.empty((2, steps, len(actors), 3))
    headings, own_headings = np.empty((2, steps, len(actors)))
    for index, (actor, solo) in enumerate(zip(actors, solos, strict=True)):
        origins[:, index], headings[:, index] = solo.over(steps)
        own = actor.origins, headings_of(actor.forwards)
        own_origins[:, index], own_headings[:, index] = (
            _held(one, np.arange(steps)) for one in own
        )
    Attachments(actors, (steps,)).carry(origins, headings, own_origins, own_headings)
    noticing, notes = np.zeros(headings.shape, dtype=bool), [n for s in solos for n in s.notes]
    suspicion, states = np.zeros(headings.shape, np.float32), np.zeros(headings.shape, np.int8)
    turns = headings - own_headings
    return Outcome(origins, turns, noticing, suspicion, states, [], [], Tally(), notes, shut)
