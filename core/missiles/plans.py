"""A volley from launch to its last missile's end: aimed, steered round the level, and stopped."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TypeAlias

import numpy as np

from ..errors import EncounterError
from ..numerics.arrays import UP, Floats, Points, Vec3, length, unit
from ..work import Work, part
from ..world.level import AnimatedLevel
from .avoidance.detours import WIDEST_MARGIN, find_detours, span_of
from .avoidance.obstacles import Obstacles
from .avoidance.walls import Strike, first_strikes, reach_of, stopped, wall_at_end
from .paths.aiming import Shape, Silhouette
from .paths.coasting import coasted, joined
from .paths.flights import Flight, fly
from .paths.schedule import Schedule
from .paths.volley import Ends, Volley

# Calls its argument with each missile's number, and its target's shape when it gets there.
ShapeReader: TypeAlias = Callable[[Callable[[int, Shape], None]], Work[None]]

NO_SHAPE = Shape(np.empty((0, 3, 3)))
# A moving blocker is steered round as it stands when it is met, and so many seconds either side.
MOVER_MOMENTS = np.array([-0.25, 0.0, 0.25])
MOVER_ROUNDS = 4
SAME_TIME = 1e-6  # seconds


@dataclass(frozen=True, eq=False)
class Plan:
    """Every flight as far as its target, whatever it passes through."""

    flights: list[Flight]
    targets: list[str]  # what each ends on; empty for a miss, and in a burst
    normals: dict[int, Vec3] = field(default_factory=dict)  # of the surfaces hit
    coasts: dict[int, Flight] = field(default_factory=dict)  # how each miss flies on
    downings: dict[int, float] = field(default_factory=dict)  # when some are shot down


@dataclass(frozen=True, eq=False)
class Outcome:
    flights: list[Flight]
    hit: list[str]  # the name of what each ends on; empty for nothing
    normals: list[Vec3 | None]  # of its blast, if it has one: off the surface that it ends on
    strikes: dict[int, Strike]  # the first blocker before the target, whether it stops one or not


@dataclass(frozen=True, eq=False)
class Planner:
    """The arguments of `fly`, and the level. Without one, nothing is steered round."""

    volley: Volley
    ends: Ends
    schedule: Schedule
    tick: float
    model: Floats
    level: AnimatedLevel | None = None

    def plan(self, read_shapes: ShapeReader | None = None) -> Work[Plan]:
        """Without `read_shapes`, every target is a point."""
        volley = self.volley
        detours: dict[int, Points] = {}
        normals: dict[int, Vec3] = {}
        misses = np.flatnonzero(volley.traits.misses[: len(self.schedule.hits)]).tolist()
        downings = self._downings()
        flights = yield from part(self._steered(self.ends, detours), 0.0, 0.5)
        if not volley.timing.arrives:
            return Plan(flights, [""] * len(flights), downings=downings)
        astray: set[int] = set()
        if misses or read_shapes is not None or volley.course.edited is not None:
            # Where a missile hits or passes depends on the side that it comes from.
            shifts, normals, astray = yield from part(self._aimed(flights, read_shapes), 0.5, 0.7)
            if shifts.any():
                ends = replace(self.ends, shifts=shifts)
                flights = yield from part(self._steered(ends, detours), 0.7, 1.0)
        coasts = {n: coasted(flights[n], volley, self.tick, self.model) for n in misses}
        names = ["" if n in coasts else self.ends.target_of(n).name for n in range(len(flights))]
        for number in astray:
            wall = self.level and wall_at_end(flights[number], self.level)
            names[number] = wall.blocker if wall else ""
            if wall:
                normals[number] = wall.normal
        return Plan(flights, names, normals, coasts, downings)

    def _downings(self) -> dict[int, float]:
        launches, notes = self.schedule.launches, self.volley.notes.items()
        ends = {n: note.end for n, note in notes if note.end is not None and n < len(launches)}
        for number, end in ends.items():
            if end <= launches[number]:
                raise EncounterError(
                    f"Missile {number + 1} is shot down before it leaves: raise its End Frame"
                )
        return ends

    def _aimed(
        self, flights: list[Flight], read_shapes: ShapeReader | None
    ) -> Work[tuple[Points, dict[int, Vec3], set[int]]]:
        """From each target to where its missile aims (n, 3), the normals of surfaces hit, and the
        missiles that an edited curve leads elsewhere.
        """
        accuracy, traits = self.volley.accuracy, self.volley.traits
        shifts, normals, astray = np.zeros((len(flights), 3)), {}, set()

        def aim(number: int, shape: Shape) -> None:
            flight, luck = flights[number], traits.luck[number]
            before, now = self.ends.target_of(number).at(flight.times[-2:])
            closing = flight.last_velocity - (now - before) / flight.last_step
            seen = Silhouette(shape, now, unit(closing, flight.last_heading))
            if traits.misses[number]:
                passes = seen.passes(accuracy.miss_distance, luck)
                if self.level is not None:
                    walled = self.level.first_hit(seen.middle, passes, flight.times[-1]).found
                    passes = passes[walled.argmin() :]
                shifts[number] = passes[0] - now
                return
            if accuracy.surface_spread is not None and (
                hit := seen.hit(accuracy.surface_spread, luck)
            ):
                shifts[number], normals[number] = hit[0] - now, hit[1]
            if self.volley.course.edited is None:
                return
            end, reach = flight.points[-1] + shifts[number], reach_of(flight)
            if (normal := shape.normal_near(end, flight.last_heading, reach)) is not None:
                normals.setdefault(number, normal)
            elif self.ends.is_burst or not (
                length(flight.points[-1] - now) <= reach or shape.surrounds(end)
            ):
                astray.add(number)

        if read_shapes is None:
            for number in range(len(flights)):
                aim(number, NO_SHAPE)
        else:
            yield from read_shapes(aim)
        return shifts, normals, astray

    def _steered(self, ends: Ends, detours: dict[int, Points]) -> Work[list[Flight]]:
        """The flights round the level. `detours` holds those found before, and is renewed."""
        arguments = self.volley, ends, self.schedule, self.tick, self.model
        level, clearance = self.level, self.volley.course.clearance
        if level is None or clearance is None:
            return (yield from fly(*arguments))
        flights = yield from part(fly(*arguments), 0.0, 0.1)
        points = np.concatenate([flight.points for flight in flights])
        margin = WIDEST_MARGIN * span_of(points) + clearance
        region = points.min(axis=0) - margin, points.max(axis=0) + margin
        poses = {0} if len(level.poses) == 1 else set()
        for _ in range(MOVER_ROUNDS):
            pieces = level.fixed, *map(level.moving, sorted(poses))
            triangles = np.concatenate([piece.within(*region).triangles for piece in pieces])
            if len(triangles):
                yield from part(
                    self._detour(ends, Obstacles(triangles, clearance), detours), 0.1, 0.9
                )
                flights = yield from part(fly(*arguments, detours=detours), 0.9, 0.95)
            if len(level.poses) == 1:
                break
            strikes = yield from part(first_strikes(flights, level), 0.95, 1.0)
            moments = np.add.outer([strike.time for strike in strikes.values()], MOVER_MOMENTS)
            met = set(level.pose_at(moments.ravel()).tolist())
            if met <= poses:
                break
            poses |= met
        return flights

    def _detour(self, ends: Ends, obstacles: Obstacles, detours: dict[int, Points]) -> Work[None]:
        count = len(self.schedule.hits)
        for paths in self.schedule.paths(self.volley, ends):
            start, end = paths.missiles[0] / count, (paths.missiles[-1] + 1) / count
            found = yield from part(find_detours(paths, obstacles, detours), start, end)
            for missile in paths.missiles.tolist():
                detours.pop(missile, None)
            detours |= found


def outcome_of(
    plan: Plan, level: AnimatedLevel | None, stop_at_walls: bool, tick: float
) -> Work[Outcome]:
    """Where each flight ends. A wall always stops a miss that has passed its target."""
    strikes: dict[int, Strike] = {}
    late: dict[int, Strike] = {}
    if level is not None and plan.flights:
        strikes = yield from part(first_strikes(plan.flights, level), 0.0, 0.8)
    if level is not None and plan.coasts:
        found = yield from part(first_strikes(list(plan.coasts.values()), level), 0.8, 1.0)
        late = {number: found[row] for row, number in enumerate(plan.coasts) if row in found}
    stops = late | strikes if stop_at_walls else late
    flights, hit = list(plan.flights), list(plan.targets)
    facing = -unit(np.reshape([flight.last_velocity for flight in flights], (-1, 3)), -UP)
    normals = [plan.normals.get(n, normal) if hit[n] else None for n, normal in enumerate(facing)]
    for number, coast in plan.coasts.items():
        flights[number] = joined(flights[number], coast)
    for number, strike in stops.items():
        hit[number], normals[number] = strike.blocker, strike.normal
    ends = {number: strike.time for number, strike in stops.items()}
    downed = []
    for number, time in plan.downings.items():
        to_go = ends.get(number, flights[number].times[-1]) - time
        # On its very last frame, one that hits has hit, and one that ends in the air is downed.
        if to_go > (SAME_TIME if hit[number] else -SAME_TIME):
            downed.append(number)
    flights = stopped(flights, ends | {number: plan.downings[number] for number in downed}, tick)
    for number in downed:
        # Its debris carries on.
        hit[number], normals[number] = "", flights[number].last_heading
        if number in strikes and strikes[number].time > plan.downings[number]:
            del strikes[number]
    return Outcome(flights, hit, normals, strikes)
