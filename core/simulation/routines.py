"""What each actor does while it knows of no player: its own animation, or its patrol."""

import math
from collections.abc import Sequence
from dataclasses import fields, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..movement.timestep import STEP
from ..movement.walking import Ground
from ..numerics.arrays import UP, Bools, Floats, Points, length
from ..perception.gazes import Gazes
from ..work import finish
from .patrol_lines import PathFaults
from .patrol_ways import Way, way_of
from .patrols import Round, Timetable
from .rides import NO_DECK, Deck, decks_under
from .roles import HALF_TURN, Actor, Patrol, column, shortest_turns, turn_limits

FRONT = -np.pi / 2  # the heading of -Y, for a forward axis that points straight up or down
BLIND = Gazes.of((0.0, 0.0, 0.0), (0.0, -1.0, 0.0), radius=-1.0)


class Routines:
    """Of n actors. `advance` must be called for every step, in order."""

    def __init__(self, actors: Sequence[Actor], ground: Ground, ways: Sequence[Way] = ()) -> None:
        """`ways` are those of the patrols that have paths, if they are known already."""
        self.notes: list[str] = []
        self._origins = _Tracks([actor.origins for actor in actors], BLIND.eyes)
        self._headings = _Tracks([headings_of(actor.forwards) for actor in actors], BLIND.angle)
        gazes = [actor.gazes if actor.gazes and actor.reacts else BLIND for actor in actors]
        self._gazes = [
            _Tracks([getattr(own, name) for own in gazes], getattr(BLIND, name))
            for name in (column.name for column in fields(Gazes))
        ]
        self.own_origins, self.own_headings = self._origins.at(0), self._headings.at(0)
        self._own_gazes = Gazes(*(tracks.at(0) for tracks in self._gazes))
        self._has_keyed_gazes = any(len(own) > 1 for own in gazes)
        self._step = 0

        patrols = [actor.patrol or Patrol() for actor in actors]
        self._sweeps = column(patrols, "sweep_angle") / 2
        self._sweep_rates = 2 * np.pi / np.maximum(column(patrols, "sweep_period"), STEP)
        self._clocks = np.zeros(len(actors))
        self._walkers = np.flatnonzero([patrol.path is not None for patrol in patrols])
        self._heights = np.array([actor.origin_height for actor in actors])
        walking = [patrols[walker] for walker in self._walkers]
        ways = ways or [finish(way_of(patrol, ground)) for patrol in walking]
        rounds = [
            Round.along(patrol, way.line, heading)
            for patrol, way, heading in zip(
                walking, ways, self.own_headings[self._walkers], strict=True
            )
        ]
        self._timetable = Timetable(walking, rounds) if rounds else None
        self.faults: list[PathFaults] = []  # of each that has a path
        self.decks: dict[int, Deck] = {}
        for walker, one in zip(self._walkers.tolist(), rounds, strict=True):
            faults = one.faults
            if patrols[walker].follow_floor:
                faults = replace(faults, decks=self._board(walker, one.points, ground))
            self.faults.append(faults)
            self.notes += [words for words, _ in faults.told(actors[walker].name)]
        for index, actor in enumerate(actors):
            stands = actor.walks and index not in self._walkers and len(actor.origins) == 1
            if stands and actor.carrier is None:
                self._board(index, actor.origins - UP * actor.origin_height, ground)

        # Seconds of a round: once along the path, or else one sweep of the gaze.
        self.periods = np.where(self._sweeps > 0, column(patrols, "sweep_period"), 0.0)
        if self._timetable:
            walked = self._timetable.periods
            self.periods[self._walkers[walked > 0]] = walked[walked > 0]
        self.turn_limits = np.array([_turn_limit(actor) for actor in actors])
        turners = [actor.patrol or actor.turret or Patrol() for actor in actors]
        self.look_limits = turn_limits(turners)  # when it is diverted
        self.lifts = np.array([self._lift(actor, ground) for actor in actors])

    def advance(self, step: int, held_up: Bools) -> tuple[Points, Floats, Floats]:
        """Origins (n, 3), wanted headings (n,), and the turn (n,) of each one's own animation.

        The patrol of an actor that is `held_up` (n,) waits for it where it left off.
        """
        before = self.own_headings
        self.own_origins, self.own_headings = self._origins.at(step), self._headings.at(step)
        if self._has_keyed_gazes:
            self._own_gazes = Gazes(*(tracks.at(step) for tracks in self._gazes))
        self._clocks += (step - self._step) * ~held_up
        self._step = step
        own_turns = self.own_headings - before
        own_turns[self._walkers] = 0.0
        posts = self._posts(
            self.own_origins, self.own_headings, self._clocks, np.array(step * STEP)
        )
        return *posts, own_turns

    def undisturbed(self, steps: int) -> tuple[Points, Floats]:
        """Origins (s, n, 3) and headings (s, n) on all steps at once, if nobody is held up."""
        own_origins, own_headings = self._origins.over(steps), self._headings.over(steps)
        clocks = np.repeat(np.arange(float(steps))[:, None], len(self._clocks), axis=1)
        origins, wanted = self._posts(own_origins, own_headings, clocks, np.arange(steps) * STEP)
        own_turns = np.diff(own_headings, axis=0, prepend=own_headings[:1])
        own_turns[:, self._walkers] = 0.0
        headings = np.empty_like(wanted)
        for actor, limit in enumerate(self.turn_limits.tolist()):
            headings[:, actor] = _turning(wanted[:, actor], own_turns[:, actor], limit)
        return origins, headings

    def _board(self, actor: int, feet: Points, ground: Ground) -> Points:
        """Puts it on the deck that all its `feet` are on. Gives the places where it leaves one."""
        owners = decks_under(ground, feet)
        if (owners == owners[0]).all() and owners[0] != NO_DECK:
            self.decks[actor] = Deck(ground.level, ground.level.moves_of(int(owners[0]))[0])
        return np.asarray(feet[1:][np.diff(owners) != 0])

    def _posts(
        self, origins: Points, headings: Floats, clocks: Floats, times: Floats
    ) -> tuple[Points, Floats]:
        """Where each (..., n) should be and face, given its own pose and its patrol's steps."""
        origins, wanted, stood = origins.copy(), headings.copy(), clocks * STEP
        if self._timetable:
            walkers = self._walkers
            feet, wanted[..., walkers], stood[..., walkers] = self._timetable.at(
                stood[..., walkers]
            )
            origins[..., walkers, :] = feet + UP * self._heights[walkers, None]
        for actor, deck in self.decks.items():
            origins[..., actor, :], turns = deck.carried(origins[..., actor, :], times)
            wanted[..., actor] += turns
        return origins, wanted + self._sweeps * np.sin(stood * self._sweep_rates)

    def gazes(self, origins: Points, headings: Floats) -> Gazes:
        """Each actor's own gaze on this step, carried to where it now stands and faces."""
        return self._own_gazes.carried(self.own_origins, origins, headings - self.own_headings)

    def _lift(self, actor: Actor, ground: Ground) -> float:
        """How far above the floor its origin stays, so that nothing jumps when a chase starts."""
        if not actor.chaser or (actor.patrol and actor.patrol.path is not None):
            return actor.origin_height
        origin, body = actor.origins[0], ground.body
        feet = origin - UP * actor.origin_height
        floor = ground.floor_under(
            feet, body.height, max(actor.origin_height, 0) + body.step_height
        )
        if floor is None:
            self.notes.append(f"'{actor.name}' is above no floor, so it keeps its height")
            return actor.origin_height
        return float(origin[2] - floor)


class _Tracks:
    """One value of each actor over time. Only those that change are kept step by step."""

    def __init__(self, tracks: list[Floats], like: Floats) -> None:
        """`like` gives the shape and type of a row, for when there are no actors."""
        self._first = np.concatenate([like[:0], *(track[:1] for track in tracks)])
        self._changing = np.flatnonzero([(track != track[0]).any() for track in tracks])
        if len(self._changing):
            steps = np.arange(max(len(tracks[i]) for i in self._changing))
            held = [tracks[i].take(steps, axis=0, mode="clip") for i in self._changing]
            self._table = np.stack(held, axis=1)

    def at(self, step: int) -> NDArray[Any]:
        if not len(self._changing):
            return self._first
        values = self._first.copy()
        values[self._changing] = self._table[min(step, len(self._table) - 1)]
        return values

    def over(self, steps: int) -> NDArray[Any]:
        values = np.repeat(self._first[None], steps, axis=0)
        if len(self._changing):
            values[:, self._changing] = self._table.take(np.arange(steps), axis=0, mode="clip")
        return values


def _turning(wanted: Floats, own_turns: Floats, limit: float) -> Floats:
    """The heading (s,) after each step, by its own turn and at most `limit` more."""
    if not limit:
        return np.asarray(wanted[0] + np.cumsum(own_turns))
    # It faces as it wants to, but from each sharp turn until it has caught up.
    needed = shortest_turns(np.diff(wanted) - own_turns[1:])
    lags, turns, step = np.zeros(len(wanted)), needed.tolist(), 0
    for sharp in np.flatnonzero(np.abs(needed) > limit).tolist():
        lag, step = 0.0, max(step, sharp)
        while step < len(turns) and (lag or step == sharp):
            turn = (lag + turns[step] + math.pi) % math.tau - math.pi
            turn -= math.tau * (turn > HALF_TURN)
            lag = turn - min(max(turn, -limit), limit)
            step += 1
            lags[step] = lag
    return np.asarray(wanted - lags)


def headings_of(forwards: Points) -> Floats:
    level = length(forwards[:, :2]) > 1e-4 * length(forwards)
    return np.where(level, np.arctan2(forwards[:, 1], forwards[:, 0]), FRONT)


def _turn_limit(actor: Actor) -> float:
    if actor.patrol:
        return float(turn_limits([actor.patrol])[0])
    if actor.chaser:
        return float(turn_limits([actor.chaser])[0])
    # A turret with nothing else to do stays facing the way that it last aimed.
    if actor.turret and (actor.forwards != actor.forwards[0]).any():
        return float(turn_limits([actor.turret])[0])
    return 0.0
