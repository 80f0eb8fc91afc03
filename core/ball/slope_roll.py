"""A ball that slopes speed up, turn and send back: dv/dt = 5/7 of gravity along them - drag · v.

On one plane with one drag that has a closed form. So each step is an exact arc, and lasts until
the ball could touch something else. No frame rate comes into it.
"""

import math
from copy import copy
from dataclasses import dataclass

import numpy as np

from ..areas.overlap import Floors
from ..errors import EncounterError
from ..numerics.arrays import UP, Floats, Points, Vec3, length
from ..numerics.polylines import interpolated, running_total
from ..numerics.triangles import offsets_from
from ..work import Work, part
from ..world.level import AnimatedLevel
from .ball import Ball
from .contacts import NEAR, Triangles, cross
from .roll_segments import set_down
from .slope_trajectory import Arc, SlopeTrajectory, drag_integrals
from .trajectory import Ending

MAX_STEPS = 100_000
# A segment is rolled among one set of triangles, which on a dense mesh reaches less far.
STEPS_A_SEGMENT, TRIANGLES_A_SEGMENT = 48, 200
LONGEST_STEP, LONGEST_AMONG_MOVERS = 0.25, 0.5  # seconds, of a step and of a segment
# In radii.
REACH, LEAST_REACH = 32.0, 1.0
DRAG_SPACING = 1 / 4
SKIM_STEP = 1 / 2  # just over the ground, so that it notices when it is in the air
STILL = 1e-4  # with no further to go, the ball is at rest
FALLEN = 6.0  # this far under the whole level, the ball is gone
# Drag depends on the path and the path on drag, so a segment is rolled again until they agree.
DRAG_PASSES, DRAG_TOLERANCE = 3, 1e-4


@dataclass(frozen=True, eq=False)
class _Scope:
    """What a ball can meet within `reach` of where it is, up to the time `until`."""

    triangles: Triangles
    reach: float
    until: float


@dataclass(frozen=True, eq=False)
class _Drags:
    """The drag along a segment, by the distance from its start."""

    distances: Floats
    values: Floats

    def at(self, distance: float) -> float:
        return float(np.interp(distance, self.distances, self.values))

    def even_for(self, distance: float) -> float:
        """How much further than `distance` it stays the same."""
        differs = (self.distances > distance) & (np.abs(self.values - self.at(distance)) > 1e-9)
        first = int(differs.argmax())
        return float(self.distances[first - 1]) - distance if differs[first] else math.inf


def roll_on_slopes(
    floors: Floors, ball: Ball, end_time: float, max_segments: float
) -> Work[SlopeTrajectory]:
    """`ball` starts with a level velocity, at or over the floor."""
    level, start_time = floors.level, ball.time
    _put_down(floors, ball)
    arcs: list[Arc] = []
    ending, segments = Ending.ROLLS_ON, 0
    drag = floors.sole_drag(ball.centre, ball.centre, ball.time) or 0.0
    while ball.time < end_time and segments < max_segments:
        if len(arcs) > MAX_STEPS:
            raise EncounterError(
                f"The roll takes more than {MAX_STEPS:,} steps: lower the speed, raise the drag "
                "or shorten the frame range"
            )
        done = (ball.time - start_time) / (end_time - start_time)
        scope = _scope_of(floors, ball, end_time)
        ball, more, drag = yield from part(_segment(floors, scope, ball, drag), done, done)
        arcs += more
        segments += 1
        if _is_still(ball, drag):
            if not level.has_movers or ball.time > level.times[-1]:
                ending = Ending.STOPS
                break
            if scope.until > ball.time:  # a gate may yet open
                ball.velocity = np.zeros(3)
                arcs.append(_arc(ball, 0.0))
                ball.time = scope.until
        elif ball.ground is None and _has_fallen(floors, ball):
            ending = Ending.FALLS
            break
        yield done
    if ending is Ending.ROLLS_ON and _is_still(ball, drag):
        ending = Ending.STOPS
    if ending is Ending.STOPS:
        ball.velocity = ball.flight_spin = np.zeros(3)
    return SlopeTrajectory.of(ball.radius, ending, [*arcs, _arc(ball, drag)])


def _put_down(floors: Floors, ball: Ball) -> None:
    """On a slope it keeps its speed and its heading from above. From higher up, it drops."""
    ball.flight_spin = cross(UP, ball.velocity) / ball.radius
    rest = set_down(floors, ball.centre, ball.radius, ball.time)
    if ball.centre[2] - rest[2] > NEAR * ball.radius:
        return
    ball.centre, speed = rest, ball.speed
    contacts = _scope_of(floors, ball, math.inf).triangles.around(rest, ball.radius).contacts()
    ball.ground = max((c.normal for c in contacts), key=lambda normal: normal[2], default=UP)
    if speed > 0:
        along = ball.velocity * ball.ground[2] - UP * (ball.velocity @ ball.ground)
        ball.velocity = along * (speed / max(float(length(along)), 1e-300))


def _scope_of(floors: Floors, ball: Ball, end_time: float) -> _Scope:
    reach, skin = REACH * ball.radius, (1 + NEAR) * ball.radius
    box = ball.centre - reach - skin, ball.centre + reach + skin
    corners = floors.triangles_in(*box, ball.time)
    if len(corners) > TRIANGLES_A_SEGMENT:
        gaps = length(offsets_from(corners, np.tile(ball.centre, (len(corners), 1)))) - skin
        crowded = np.partition(gaps, TRIANGLES_A_SEGMENT)[TRIANGLES_A_SEGMENT]
        reach = float(np.clip(crowded, LEAST_REACH * ball.radius, reach))
        corners = corners[gaps <= reach]
    return _Scope(
        Triangles(corners), reach, min(_next_move(floors.level, box, ball.time), end_time)
    )


def _next_move(level: AnimatedLevel, box: tuple[Vec3, Vec3], now: float) -> float:
    """A time up to which nothing moves in `box`."""
    if not level.has_movers:
        return math.inf
    present = level.moving(int(level.pose_at(now))).within(*box).triangles
    # Just past the moments at which the nearest sample becomes another one.
    changes = np.nextafter((level.times[1:] + level.times[:-1]) / 2, math.inf)
    horizon = now + LONGEST_AMONG_MOVERS
    for time in changes[(changes > now) & (changes < horizon)].tolist():
        if not np.array_equal(
            level.moving(int(level.pose_at(time))).within(*box).triangles, present
        ):
            return float(time)
    return horizon


def _segment(
    floors: Floors, scope: _Scope, start: Ball, drag: float
) -> Work[tuple[Ball, list[Arc], float]]:
    """The ball at the segment's end, its arcs, and the drag there. `drag` is a first guess."""
    drags = _Drags(np.zeros(1), np.array([drag]))
    for passes_left in range(DRAG_PASSES, 0, -1):
        ball = copy(start)
        arcs, distances = _roll(ball, scope, drags)
        if passes_left == 1 or (all(arc.ground is None for arc in arcs) and ball.ground is None):
            break
        path = np.array([*(arc.centre for arc in arcs), ball.centre])
        found = yield from _drags_along(floors, path, distances, start)
        guessed = np.interp(found.distances, drags.distances, drags.values)
        if np.abs(found.values - guessed).max() <= DRAG_TOLERANCE * found.values.max():
            break
        drags = found
        yield 0.0
    return ball, arcs, drags.at(distances[-1])


def _drags_along(floors: Floors, path: Points, distances: Floats, ball: Ball) -> Work[_Drags]:
    radius = ball.radius
    sole = floors.sole_drag(path.min(axis=0) - radius, path.max(axis=0) + radius, ball.time)
    if sole is not None:
        return _Drags(distances[[0, -1]], np.full(2, sole))
    samples = np.linspace(0.0, distances[-1], math.ceil(distances[-1] / DRAG_SPACING / radius) + 1)
    found = yield from floors.drag_work(interpolated(samples, distances, path), radius, ball.time)
    return _Drags(samples, found)


def _roll(ball: Ball, scope: _Scope, drags: _Drags) -> tuple[list[Arc], Floats]:
    """Moves `ball` through `scope`. Gives its arcs, and the distances to their ends."""
    origin, radius = ball.centre, ball.radius
    around = ball.meet(scope.triangles, has_moved=False)
    arcs: list[Arc] = []
    strides: list[float] = []
    while len(arcs) < STEPS_A_SEGMENT and ball.time < scope.until:
        distance, rolls = sum(strides), ball.ground is not None
        drag = drags.at(distance) * rolls
        room = scope.reach - math.dist(ball.centre, origin)
        if _is_still(ball, drag) or (arcs and room < scope.reach / 4):
            break
        if rolls:
            room = min(room, max(drags.even_for(distance), DRAG_SPACING * radius))
        if rolls and not ball.resting:
            room = min(room, SKIM_STEP * radius)
        slowed = drag_integrals(drag, LONGEST_STEP)[0] / LONGEST_STEP
        seconds = min(
            around.free_time(ball.resting, ball.velocity, ball.acceleration, slowed),
            _time_to_cover(max(room, NEAR * radius), ball),
            LONGEST_STEP,
        )
        drag = drags.at(distance + min(ball.speed * seconds, room) / 2) * rolls
        arcs.append(_arc(ball, drag))
        _advance(ball, drag, min(ball.time + seconds, scope.until))
        strides.append(math.dist(ball.centre, arcs[-1].centre))
        around = ball.meet(scope.triangles)
    return arcs, running_total(np.array(strides))


def _time_to_cover(distance: float, ball: Ball) -> float:
    """The least that it can take."""
    speed, pull = ball.speed, math.hypot(*ball.acceleration)
    return 2 * distance / max(speed + math.sqrt(speed**2 + 2 * pull * distance), 1e-300)


def _advance(ball: Ball, drag: float, time: float) -> None:
    coasted, pulled = drag_integrals(drag, time - ball.time)
    ball.centre = ball.centre + ball.velocity * coasted + ball.acceleration * pulled
    ball.velocity = ball.velocity * (1 - drag * coasted) + ball.acceleration * coasted
    ball.time = time


def _arc(ball: Ball, drag: float) -> Arc:
    drag *= ball.ground is not None
    return Arc(
        ball.time, ball.centre, ball.velocity, ball.acceleration, drag, ball.ground, ball.spin
    )


def _is_still(ball: Ball, drag: float) -> bool:
    # Without drag, it is the way that it would go in a second.
    return not ball.acceleration.any() and ball.speed <= STILL * ball.radius * (drag or 1.0)


def _has_fallen(floors: Floors, ball: Ball) -> bool:
    if ball.velocity[2] >= 0:
        return False
    return bool(ball.centre[2] + FALLEN * ball.radius < floors.bottom(ball.time))
