"""One ball's way through the level: dv/dt = 5/7 of gravity along the floor - drag · v.

On one plane with one drag that has a closed form. So each step is an exact arc, and lasts until
the ball could touch something else. No frame rate comes into it.
"""

import math
from collections import deque
from copy import copy
from dataclasses import dataclass

import numpy as np

from ..areas.overlap import Floors
from ..numerics.arrays import UP, Floats, Points, Vec3, length
from ..numerics.polylines import interpolated, running_total, segment_lengths
from ..work import Work
from .ball import Ball
from .contacts import AT_REST, NEAR, Surroundings, cross
from .movers import Movers, without_cuts
from .scope import Scope
from .spheres import set_down
from .trajectory import Ending, Trajectory

# Steps that are planned at a time: few after a blow, since the next may soon undo them.
FEWEST_STEPS, MOST_STEPS = 6, 48
LONGEST_STEP = 0.25  # seconds
# In radii.
DRAG_SPACING = 1 / 4
SKIM_STEP = 1 / 2  # just over the ground, so that it notices when it is in the air
FALLEN = 6.0  # this far under the whole level, the ball is gone
# Drag depends on the path and the path on drag, so steps are planned again until they agree.
DRAG_PASSES, DRAG_TOLERANCE = 3, 1e-4


@dataclass(frozen=True, eq=False)
class Roll:
    """A ball that is led through `centres` at `times`, and let go at the last of them."""

    centres: Points  # (k, 3)
    times: Floats  # (k,)
    velocity: Vec3  # over its floor; only the level part counts
    radius: float
    bounce: float = 0.5  # the share of its speed towards a wall that the ball gets back
    use_slopes: bool = True  # whether gravity acts along the floor
    collides: bool = True  # with other balls
    is_let_go: bool = True
    name: str = "Ball"

    def resting_place(self, floors: Floors, movers: Movers) -> Vec3 | None:
        """Of its centre, on the floor under where it is let go."""
        start, radius = self.centres[-1], self.radius
        shaft = start - (radius, radius, np.inf), start + radius
        moving = (each.corners for each in movers.within(*shaft, self.times[-1]))
        return set_down(np.concatenate([floors.fixed_in(*shaft), *moving]), start, radius)


@dataclass(frozen=True, eq=False)
class _Drags:
    """The drag along some steps, by the distance from their start."""

    distances: Floats
    values: Floats

    def at(self, distance: float) -> float:
        return float(np.interp(distance, self.distances, self.values))

    def even_for(self, distance: float) -> float:
        """How much further than `distance` it stays the same."""
        differs = (self.distances > distance) & (np.abs(self.values - self.at(distance)) > 1e-9)
        first = int(differs.argmax())
        return float(self.distances[first - 1]) - distance if differs[first] else math.inf


class Roller:
    """Plans a ball's arcs a few at a time, as if it were alone, and takes them one by one."""

    def __init__(self, floors: Floors, movers: Movers, roll: Roll, rest: Vec3 | None) -> None:
        """`rest` is the roll's `resting_place`, or None for a ball that is never let go."""
        self._floors, self._movers = floors, movers
        self._scope: Scope | None = None
        self._steps, self.has_fallen = MOST_STEPS, False
        self.arcs: list[Ball] = []  # the ball at the start of each, up to the present one
        # The starts of the next ones. The last has yet to meet the level.
        self._plan = deque(_lead_in(roll))
        if rest is not None:
            self._plan[-1] = self._let_go(roll, rest)

    @property
    def until(self) -> float:
        """When the next arc starts."""
        return self._plan[0].time if self._plan else math.inf

    def step(self) -> Work[None]:
        ball = self._plan.popleft()
        if not self._plan and not ball.is_held:
            self.has_fallen = self._is_gone(ball)
            if not self.has_fallen:
                ball, *planned = yield from self._planned_from(ball)
                self._plan.extend(planned)
        self.arcs.append(ball)

    def met_at(self, time: float) -> tuple[Ball, Surroundings | None]:
        """The ball in the middle of its present arc, for another ball to act on."""
        ball = self.arcs[-1].at(time)
        return ball, None if ball.is_held else ball.meet(self._scope_for(ball))

    def go_on_from(self, ball: Ball) -> Work[None]:
        """Drops what was planned."""
        self._plan, self._steps = deque([ball]), FEWEST_STEPS
        return self.step()

    def feel_drag(self, ball: Ball) -> Work[float]:
        """Sets the drag under `ball`, and gives a distance over which that holds."""
        scope = self._scope_for(ball)
        box = scope.centre - scope.reach, scope.centre + scope.reach
        if (sole := self._floors.sole_drag(*box, ball.time)) is not None:
            ball.drag = sole
            return math.inf
        (ball.drag,) = yield from self._floors.drag_work(ball.centre, ball.radius, ball.time)
        return DRAG_SPACING * ball.radius

    def follow(self, ball: Ball, until: float) -> None:
        """Takes one arc that other balls have a share in."""
        self.arcs.append(ball)
        self._plan = deque([ball.at(until)] if until < math.inf else [])
        self._steps = 1

    def arc_end(self, ball: Ball, around: Surroundings, room: float) -> float:
        """For an arc at most `room` long. A ball that is all but still is stopped."""
        scope, radius = self._scope_for(ball, renew=False), ball.radius
        if ball.is_still:
            ball.velocity = ball.flight_spin = AT_REST
            skin = (1 + NEAR) * radius
            quiet = self._movers.quiet_until(ball.centre - skin, ball.centre + skin, ball.time)
            if quiet > ball.time:
                return quiet
        if ball.ground is not None and not ball.resting:
            room = min(room, SKIM_STEP * radius)
        reach = max(scope.reach - math.dist(ball.centre, scope.centre), NEAR * radius)
        velocity, pull = ball.world_velocity, math.hypot(*ball.acceleration)
        seconds = min(
            around.free_time(
                ball.resting, velocity, ball.acceleration - ball.slowing * ball.velocity
            ),
            time_to_cover(room, ball.speed, pull),
            time_to_cover(reach, ball.speed + math.hypot(*ball.carrier), pull),
            LONGEST_STEP,
        )
        return min(max(ball.time + seconds, math.nextafter(ball.time, math.inf)), scope.until)

    def trajectory(self, end_time: float) -> Trajectory | None:
        """None if it has not been let go by then."""
        arcs = [ball for ball in self.arcs if not ball.is_held]
        if not arcs:
            return None
        if self.has_fallen:
            return Trajectory.of(arcs, Ending.FALLS)
        if arcs[-1].is_still:
            return Trajectory.of(arcs, Ending.STOPS)
        return Trajectory.of([*arcs, arcs[-1].at(end_time)], Ending.ROLLS_ON)

    def _let_go(self, roll: Roll, rest: Vec3) -> Ball:
        """On a slope it keeps its speed and its heading from above. From higher up, it drops."""
        ball = copy(self._plan[-1])
        ball.is_held, ball.velocity = False, roll.velocity * (1.0, 1.0, 0.0)
        ball.flight_spin = cross(UP, ball.velocity) / ball.radius
        ball.drag = self._floors.sole_drag(ball.centre, ball.centre, ball.time) or 0.0
        if ball.centre[2] - rest[2] > NEAR * ball.radius:
            return ball
        ball.centre, speed = rest, ball.speed
        around = self._scope_for(ball).triangles(ball.time).around(rest, ball.radius)
        ball.stand_on(under := max(around.contacts(), key=lambda contact: contact.normal[2]))
        along = ball.velocity * under.normal[2] - UP * (ball.velocity @ under.normal)
        ball.velocity = along * (speed / max(float(length(along)), 1e-300))
        return ball

    def _is_gone(self, ball: Ball) -> bool:
        if ball.ground is not None or ball.resting or ball.velocity[2] >= 0:
            return False
        return bool(ball.centre[2] + FALLEN * ball.radius < self._floors.bottom(ball.time))

    def _scope_for(self, ball: Ball, *, renew: bool = True) -> Scope:
        """The last one, until the ball has used up half of it."""
        scope = self._scope
        if (
            scope is not None
            and scope.time <= ball.time < scope.until
            and (not renew or math.dist(ball.centre, scope.centre) < scope.reach / 2)
        ):
            return scope
        most = math.inf if scope is None else 2 * scope.reach
        scope = Scope.of(self._floors, self._movers, ball.centre, ball.radius, ball.time, most)
        if ball.passing:
            box = ball.centre - ball.radius, ball.centre + ball.radius
            ball.passing &= set(self._movers.touching(*box, ball.time))
        self._scope = scope
        return scope

    def _planned_from(self, start: Ball) -> Work[list[Ball]]:
        scope, drags = self._scope_for(start), _Drags(np.zeros(1), np.array([start.drag]))
        for passes_left in range(DRAG_PASSES, 0, -1):
            plan = self._rolled(copy(start), scope, drags)
            if passes_left == 1 or all(ball.ground is None for ball in plan):
                break
            found = yield from self._drags_along(np.array([ball.centre for ball in plan]), start)
            guessed = np.interp(found.distances, drags.distances, drags.values)
            if np.abs(found.values - guessed).max() <= DRAG_TOLERANCE * found.values.max():
                break
            drags = found
            yield 0.0
        self._steps = min(2 * self._steps, MOST_STEPS)
        return plan

    def _drags_along(self, path: Points, ball: Ball) -> Work[_Drags]:
        radius, distances = ball.radius, running_total(segment_lengths(path))
        box = path.min(axis=0) - radius, path.max(axis=0) + radius
        if (sole := self._floors.sole_drag(*box, ball.time)) is not None:
            return _Drags(distances[[0, -1]], np.full(2, sole))
        count = math.ceil(distances[-1] / DRAG_SPACING / radius) + 1
        samples = np.linspace(0.0, distances[-1], count)
        places = interpolated(samples, distances, path)
        return _Drags(samples, (yield from self._floors.drag_work(places, radius, ball.time)))

    def _rolled(self, ball: Ball, scope: Scope, drags: _Drags) -> list[Ball]:
        """The starts of its next arcs in `scope`, and the last one's end if it has one."""
        plan: list[Ball] = []
        distance = 0.0
        while True:
            ball.drag = drags.at(distance)
            around = ball.meet(scope)
            room = math.inf if ball.ground is None else drags.even_for(distance)
            room = max(room, DRAG_SPACING * ball.radius)
            end = self.arc_end(ball, around, room)
            plan.append(ball)
            if end == math.inf:
                return plan
            ball.drag = drags.at(distance + min(ball.speed * (end - ball.time), room) / 2)
            ball = ball.at(end)
            distance += math.dist(ball.centre, plan[-1].centre)
            is_far = math.dist(ball.centre, scope.centre) > scope.reach * 3 / 4
            if is_far or len(plan) == self._steps or end >= scope.until:
                ball.drag = drags.at(distance)
                return [*plan, ball]


def time_to_cover(distance: float, speed: float, pull: float) -> float:
    """The least that it can take."""
    if distance == math.inf:
        return math.inf
    return 2 * distance / max(speed + math.sqrt(speed**2 + 2 * pull * distance), 1e-300)


def _lead_in(roll: Roll) -> list[Ball]:
    """Its arcs while it is held: one for each move, and one for each rest."""
    centres, times = roll.centres, roll.times
    moves = np.diff(centres, axis=0)
    velocities = np.vstack([without_cuts(moves) / np.diff(times)[:, None], AT_REST])
    is_moving = np.concatenate([[True], moves.any(axis=1), [True]])
    manner = roll.radius, roll.bounce, roll.use_slopes
    return [
        Ball(*manner, float(times[index]), centres[index], velocities[index], is_held=True)
        for index in np.flatnonzero(is_moving[:-1] | is_moving[1:])
    ]
