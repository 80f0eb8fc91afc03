"""Rolls balls together. Each follows its own arcs, and those that touch are dealt with as one."""

import math
from collections.abc import Container, Sequence
from dataclasses import dataclass

import numpy as np

from ..areas.overlap import Floors
from ..errors import EncounterError
from ..numerics.arrays import Bools, Floats, Points, as_points, dot, length, unit
from ..work import Work, part
from .ball import Ball, drag_integrals
from .collisions import Pair, bounce, press
from .contacts import ROUND_AN_EDGE, SINK, TOUCH, closing_times
from .movers import Movers
from .roller import Roll, Roller, time_to_cover
from .trajectory import Trajectory

# Metres. Steps are counted in radii, and float32 floors are no smoother than a smaller ball.
LEAST_RADIUS = 1e-3
MAX_STEPS = 100_000  # of one ball
# In radii of the smaller of two balls.
LEANING = 0.01  # those that rest together may be this far apart
MERGED = 0.1  # those that are deeper in each other, as two on one tee, do not collide


@dataclass(frozen=True, eq=False)
class Rolled:
    trajectories: list[Trajectory | None]  # None for a ball that was never let go
    touched: set[tuple[int, int]]  # pairs of balls that were let go, both ways round

    def involved_with(self, chosen: set[int]) -> set[int]:
        """These balls, those that they touch, and so on."""
        while more := {other for one, other in self.touched if one in chosen} - chosen:
            chosen = chosen | more
        return chosen


def roll_together(
    floors: Floors,
    rolls: Sequence[Roll],
    end_time: float,
    *,
    optional: Container[int] = (),
    enough_steps: float = math.inf,
) -> Work[Rolled]:
    """Until all are at rest, `end_time` is past, or one has made `enough_steps`.

    An `optional` ball that cannot roll stays where it is. Any other is refused.
    """
    movers, rollers = Movers(floors.level), []
    for index, roll in enumerate(rolls):
        as_points([*roll.centres, roll.velocity], f"The place and velocity of '{roll.name}'")
        is_large = round(roll.radius, 9) >= LEAST_RADIUS
        rest = roll.resting_place(floors, movers) if roll.is_let_go and is_large else None
        if rest is None and roll.is_let_go and index not in optional:
            raise EncounterError(
                f"'{roll.name}' has no floor under it: move it over one"
                if is_large
                else f"'{roll.name}' needs a radius of 1 mm or more to roll: raise it"
            )
        rollers.append(Roller(floors, movers, roll, rest))
        yield 0.0
    table, start = _Table(rolls, rollers), min(roller.until for roller in rollers)
    while (now := float(table.due.min())) <= end_time and now < math.inf:
        index, done = int(table.due.argmin()), (now - start) / max(end_time - start, 1e-9)
        steps = len(rollers[index].arcs) - len(rolls[index].times)
        if steps >= enough_steps:
            break
        try:
            if steps > MAX_STEPS:
                raise EncounterError(
                    f"The roll takes more than {MAX_STEPS:,} steps: lower the speed, raise the "
                    "drag or shorten the frame range"
                )
            yield from part(table.attend(index, now), done, done)
        except EncounterError as error:
            raise EncounterError(f"'{rolls[index].name}': {error}") from None
        yield done
    return Rolled([roller.trajectory(min(now, end_time)) for roller in rollers], table.touched)


class _Table:
    """Every ball's present arc as a row of arrays, and when each ball is next looked at."""

    def __init__(self, rolls: Sequence[Roll], rollers: list[Roller]) -> None:
        count = len(rolls)
        self.due = np.array([roller.until for roller in rollers])
        self.touched: set[tuple[int, int]] = set()
        self._rollers, self._radii = rollers, np.array([roll.radius for roll in rolls])
        self._collides = [roll.collides and roll.radius > 0 for roll in rolls]
        self._vectors = np.zeros((4, count, 3))  # centre, velocity, carrier, acceleration
        self._starts, self._drags = np.zeros((2, count, 1))
        self._solid, self._held, self._leaning = np.zeros((3, count), dtype=bool)

    def attend(self, index: int, now: float) -> Work[None]:
        roller = self._rollers[index]
        if roller.until <= now:
            yield from roller.step()
            self._enter(index)
        if not self._solid[index] or self._solid.sum() == 1:
            self.due[index] = roller.until
            return
        members, pairs = self._cluster(index, self._states(now)[0])
        if pairs:
            yield from self._collide(members, pairs, now)
        else:
            self._leaning[index] = False
        states = self._states(now)
        for member in members:
            soonest = max(now + self._free_time(member, *states), math.nextafter(now, math.inf))
            self.due[member] = min(soonest, self._rollers[member].until)

    def _enter(self, index: int) -> None:
        roller = self._rollers[index]
        ball = roller.arcs[-1]
        self._vectors[:, index] = ball.centre, ball.velocity, ball.carrier, ball.acceleration
        self._starts[index], self._drags[index] = ball.time, ball.slowing
        self._solid[index] = self._collides[index] and not roller.has_fallen
        self._held[index] = ball.is_held

    def _states(self, now: float) -> tuple[Points, Points, Points]:
        """All centres, velocities in the world, and accelerations with drag."""
        (centres, velocities, carriers, pulls), spent = self._vectors, now - self._starts
        coasted, pulled = drag_integrals(self._drags, spent)
        centres = centres + velocities * coasted + pulls * pulled + carriers * spent
        velocities = velocities * (1 - self._drags * coasted) + pulls * coasted
        return centres, velocities + carriers, pulls - self._drags * velocities

    def _gaps(self, index: int, centres: Points) -> tuple[Floats, Floats, Bools]:
        """To each ball: the gap, the smaller radius, and whether the two can collide."""
        gaps = length(centres[index] - centres) - self._radii - self._radii[index]
        radii = np.minimum(self._radii, self._radii[index])
        can_meet = self._solid & (gaps > -MERGED * radii) & ~(self._held & self._held[index])
        return gaps, radii, can_meet

    def _cluster(self, index: int, centres: Points) -> tuple[list[int], list[tuple[int, int]]]:
        """The balls that touch this one or each other, and their pairs."""
        members, pairs = [index], []
        for place, member in enumerate(members):
            gaps, radii, can_meet = self._gaps(member, centres)
            reach = np.where(self._leaning | self._leaning[member], LEANING, TOUCH) * radii
            for other in np.flatnonzero(can_meet & (gaps < reach)).tolist():
                if other not in members:
                    members.append(other)
                if members.index(other) > place:
                    pairs.append((member, other))
        return members, pairs

    def _free_time(self, index: int, centres: Points, velocities: Points, pulls: Points) -> float:
        """How long it surely meets no ball, while all keep their arcs."""
        gaps, radii, can_meet = self._gaps(index, centres)
        normals = unit(centres[index] - centres)
        speeds = dot(velocities[index] - velocities, normals)
        own, theirs = -(normals @ pulls[index]), dot(normals, pulls)
        # Under one drag, two accelerations fade alike. Under two, either may be gone first.
        alike = (self._drags[:, 0] == self._drags[index]) | (self._leaning & self._leaning[index])
        nearing = np.where(alike, own + theirs, np.maximum(own, 0) + np.maximum(theirs, 0))
        is_crushed = (gaps < 0) & (speeds < -TOUCH * radii)
        rooms = np.maximum(gaps, 0) + np.where(is_crushed, SINK, TOUCH / 2) * radii
        return float(closing_times(rooms, speeds, nearing).min(initial=math.inf, where=can_meet))

    def _collide(self, members: list[int], links: list[tuple[int, int]], now: float) -> Work[None]:
        rollers = self._rollers
        met = {member: rollers[member].met_at(now) for member in members}
        balls = {member: ball for member, (ball, _) in met.items()}
        free = {member: ball for member, ball in balls.items() if not ball.is_held}
        before = {member: ball.velocity for member, ball in free.items()}
        pairs = [_pair(balls[one], balls[other]) for one, other in links]
        self.touched |= {
            both for link in links if free.keys() >= set(link) for both in (link, link[::-1])
        }
        bounce(pairs)
        rooms = dict.fromkeys(free, math.inf)
        for member in free if self._leaning[members].any() else ():
            rooms[member] = yield from rollers[member].feel_drag(free[member])
        if resting := press(list(free.values()), pairs):
            ends = [
                rollers[member].arc_end(ball, around, rooms[member])
                for member, (ball, around) in met.items()
                if around is not None
            ]
            until = min(*ends, *(now + _time_to_turn(pair) for pair in resting))
            for member, ball in free.items():
                rollers[member].follow(ball, until)
        else:
            for member, ball in free.items():
                if self._leaning[member] or ball.velocity is not before[member]:
                    yield from rollers[member].go_on_from(ball)
        self._leaning[members] = bool(resting)
        for member in free:
            self._enter(member)


def _pair(first: Ball, second: Ball) -> Pair:
    return Pair(first, second, unit(first.centre - second.centre))


def _time_to_turn(pair: Pair) -> float:
    """Until one has gone so far round the other that the force between them must be found anew."""
    first, second = pair.first, pair.second
    speed = math.dist(first.world_velocity, second.world_velocity)
    pull = math.dist(first.acceleration, second.acceleration)
    return time_to_cover(ROUND_AN_EDGE * pair.radius, speed, pull) if speed or pull else math.inf
