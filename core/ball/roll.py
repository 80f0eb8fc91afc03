"""A ball that rolls straight on, keeps to the floor, and bounces off what it cannot climb.

Drag in time, dv/dt = -drag · v, is dv/ds = -drag along the path. So the path is laid out first, in
short steps, and each step's time follows in closed form. No frame rate comes into it.
With `use_slopes`, `slope_roll` takes over.
"""

import math
from dataclasses import dataclass

import numpy as np

from ..areas.overlap import Floors
from ..errors import EncounterError
from ..numerics.arrays import Floats, Points, Vec3, as_points, length, unit
from ..numerics.polylines import running_total
from ..work import Work, part
from ..world.level import AnimatedLevel
from .ball import Ball
from .roll_segments import STEP, RollSegment, lay_segment, set_down
from .slope_roll import roll_on_slopes
from .trajectory import Ending, StraightTrajectory, Trajectory, rolled_lengths

# Metres. Steps are counted in radii, and float32 floors are no smoother than a smaller ball.
LEAST_RADIUS = 1e-3
MAX_STEPS = 200_000
MAX_BOUNCES = 2_000
# Of the starting speed: slower than this after a bounce, the ball lies still.
STILL = 1e-4
# After this many bounces on one spot, the ball is wedged.
WEDGED = 8


@dataclass(frozen=True, eq=False)
class Roll:
    start: Vec3  # of the centre, from which the ball drops to the floor
    velocity: Vec3  # only its level part counts
    radius: float
    bounce: float = 0.5  # the share of its speed towards a wall that the ball gets back
    use_slopes: bool = False  # whether gravity acts along the floor

    def trajectory(
        self,
        floors: Floors,
        start_time: float = 0.0,
        end_time: float = math.inf,
        max_segments: float = math.inf,
    ) -> Work[Trajectory]:
        """The trajectory until the ball stops, `end_time` is past, or it has made `max_segments`.

        A segment is a dozen radii long at most, or with slopes about thirty.
        """
        start, velocity = as_points([self.start, self.velocity], "A ball's start and velocity")
        if not round(self.radius, 9) >= LEAST_RADIUS:
            raise EncounterError("A ball needs a radius of 1 mm or more to roll: raise it")
        velocity = velocity * (1.0, 1.0, 0.0)
        if self.use_slopes:
            ball = Ball(self.radius, self.bounce, start_time, start, velocity)
            return (yield from roll_on_slopes(floors, ball, end_time, max_segments))
        level, radius = floors.level, self.radius
        slowest = STILL * float(length(velocity))
        start = np.maximum(start, set_down(floors, start, radius, start_time))
        points, times, sinks, over_floor = [start], [start_time], [0.0], [True]
        speeds: list[float] = []
        drags: list[float] = []
        flying: list[bool] = []
        ending, segments, bounces, stuck = Ending.STOPS, 0, 0, 0

        while length(velocity) > slowest and stuck < WEDGED:
            here, now, heading = points[-1], times[-1], unit(velocity)
            if now >= end_time or segments >= max_segments:
                ending = Ending.ROLLS_ON
                break
            if len(points) > MAX_STEPS or bounces > MAX_BOUNCES:
                raise EncounterError(
                    f"The roll is longer than {MAX_STEPS * STEP:,.0f} radii or {MAX_BOUNCES:,} "
                    "bounces: lower the speed or shorten the frame range"
                )
            segment = lay_segment(floors, here, velocity, sinks[-1], radius, now)
            done = (now - start_time) / (end_time - start_time)
            under = yield from part(floors.drag_work(segment.points, radius, now), done, done)
            run = _Run.along(segment, float(length(velocity)), under)
            clock = now + np.cumsum(run.durations)
            count = _steps_before_a_move(level, segment.box, now, clock)
            points += list(run.points[1 : count + 1])
            sinks += list(segment.sinks[1 : count + 1])
            over_floor += list(segment.over_floor[:count])
            times += list(clock[:count])
            speeds += list(run.speeds[:count])
            drags += list(run.drags[:count])
            flying += list(segment.flying[:count])
            velocity, segments = heading * run.speeds[count], segments + 1
            stuck = stuck + 1 if length(points[-1] - here) < STILL * radius else 0
            if count == len(segment.points) - 1 and velocity.any():
                if segment.falls_off:
                    ending = Ending.EDGE
                    break
                if segment.wall is not None:
                    velocity = (
                        velocity - (1 + self.bounce) * (velocity @ segment.wall) * segment.wall
                    )
                    bounces += 1
            yield done

        if ending is Ending.EDGE:  # take back the steps on which it was already tipping over
            kept = len(points) - over_floor[::-1].index(True)
            del points[kept:], times[kept:], sinks[kept:]
            del speeds[kept - 1 :], drags[kept - 1 :], flying[kept - 1 :]
        if times[-1] < math.inf:  # not stopped by drag, so it may still be in the air
            points.append(np.minimum(points[-1], set_down(floors, points[-1], radius, times[-1])))
            times, speeds, drags = [*times, math.inf], [*speeds, 0.0], [*drags, 0.0]
            flying.append(True)
        columns = points, times, speeds, drags, sinks[: len(speeds)], flying
        return StraightTrajectory(radius, ending, *(np.array(column) for column in columns))


@dataclass(frozen=True, eq=False)
class _Run:
    """As much of a segment as the ball's speed lasts for."""

    points: Points  # (n + 1, 3)
    speeds: Floats  # (n + 1,)
    drags: Floats  # (n,)
    durations: Floats  # (n,)

    @classmethod
    def along(cls, segment: RollSegment, speed: float, drag_under: Floats) -> "_Run":
        lengths = rolled_lengths(segment.points, segment.flying)
        drags = np.where(segment.flying, 0.0, (drag_under[1:] + drag_under[:-1]) / 2)
        speeds = speed - running_total(drags * lengths)
        count = min(int((speeds > 0).sum()), len(lengths))
        points, speeds = segment.points[: count + 1].copy(), speeds[: count + 1]
        lengths, drags = lengths[:count], drags[:count]
        # Speed falls as exp(-drag · t), so the share lost over a step gives its time.
        lost = np.minimum(drags * lengths / speeds[:-1], 1.0)
        with np.errstate(divide="ignore", invalid="ignore"):
            durations = np.where(drags > 0, -np.log1p(-lost) / drags, lengths / speeds[:-1])
        if speeds[-1] <= 0:
            share = speeds[-2] / (speeds[-2] - speeds[-1])
            points[-1] = points[-2] + share * (points[-1] - points[-2])
            speeds[-1], durations[-1] = 0.0, np.inf
        return cls(points, speeds, drags, durations)


def _steps_before_a_move(
    level: AnimatedLevel, box: tuple[Vec3, Vec3], now: float, clock: Floats
) -> int:
    """How many of the steps, which end at `clock`, start before something moves in `box`."""
    if not level.has_movers:
        return len(clock)
    poses = level.pose_at(np.append(now, clock[:-1]))
    present = level.moving(int(poses[0])).within(*box).triangles
    for step in np.flatnonzero(np.diff(poses)) + 1:
        if not np.array_equal(level.moving(int(poses[step])).within(*box).triangles, present):
            return int(step)
    return len(clock)
