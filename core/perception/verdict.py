"""Why a guard sees one point, or does not."""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from ..numerics.arrays import Vec3, dot, length, wrap_angle
from ..world.level import AnimatedLevel
from .gazes import Gazes
from .presence import Presence


class Outcome(Enum):
    SEEN = auto()
    TOO_FAR = auto()
    TOO_NEAR = auto()
    TOO_WIDE = auto()
    TOO_HIGH = auto()
    TOO_LOW = auto()
    BLOCKED = auto()
    CONCEALED = auto()  # it would be seen on a floor without concealment


@dataclass(frozen=True, eq=False)
class Judgement:
    outcome: Outcome  # of several reasons, the first in the order above
    distance: float
    sight_range: float  # the radius, less what the floor under the target conceals
    bearing: float  # from the heading; positive to the guard's left
    elevation: float  # from the pitch; positive above
    off_axis: float  # the 3D angle from forward
    eye: Vec3
    point: Vec3
    sight_end: Vec3  # the point, or where the line to it is stopped
    blocker: str = ""

    @property
    def seen(self) -> bool:
        return self.outcome is Outcome.SEEN


def judge(gaze: Gazes, feet: Vec3, point: Vec3, level: AnimatedLevel) -> Judgement:
    """The answer of `gaze.sees` for a single gaze, with its reason. `point` is over `feet`."""
    eye, forward = gaze.eyes[0], gaze.forwards[0]
    x, y, z = offset = point - eye
    bearing = wrap_angle(np.arctan2(y, x) - gaze.headings)[0] if x or y else 0.0
    elevation = np.arctan2(z, np.hypot(x, y)) - gaze.pitches[0]
    steep = Outcome.TOO_HIGH if elevation > 0 else Outcome.TOO_LOW
    reasons = Outcome.TOO_FAR, Outcome.TOO_NEAR, Outcome.TOO_WIDE, steep
    broken = zip(reasons, gaze.limits(point[None]), strict=True)
    outcome = next((reason for reason, flags in broken if flags[0]), Outcome.SEEN)
    sight_end, blocker = point, ""
    if outcome is Outcome.SEEN and not gaze.sees(point[None], level)[0]:
        hit = level.first_hit(eye, point[None], through_glass=True)
        outcome, sight_end = Outcome.BLOCKED, eye + offset * hit.fractions[0]
        blocker = level.fixed.owner_names[hit.owners[0]] if level.fixed.owner_names else ""
    target = Presence.of(level, feet[None], point[2] - feet[2])
    share = float(target.ranges[0])
    if outcome is Outcome.SEEN and share < 1 and not target.to(gaze, level).sees[0]:
        outcome = Outcome.CONCEALED
    off_axis = np.arctan2(length(np.cross(forward, offset)), dot(forward, offset))
    angles = float(bearing), float(elevation), float(off_axis)
    reaches = float(length(offset)), float(gaze.radius[0]) * share
    return Judgement(outcome, *reaches, *angles, eye, point, sight_end, blocker)
