"""How a missile is rolled about its heading: upright, banking or spinning, and never in a jump."""

import numpy as np

from ...numerics.arrays import UP, Floats, Points, dot, length, smoothstep, unit, wrap_angle
from ...numerics.polylines import running_total
from .frames import rolled, untwisted_sides
from .runs import Runs
from .volley import Roll

GRAVITY = 9.81
STEEPEST_BANK = 1.7  # as a tangent: about 60°
# After passing the vertical a missile is upside down. It rights itself within this share of
# its path, or faster in a tight turn: by so many radians of roll for each radian of the turn.
HALF_ROLL_SHARE = 0.4
ROLL_PER_BEND = 1.5
# Within this sine of the vertical, "up" says less and less about the roll.
STEEP = 0.1


def sides_along(runs: Runs, roll: Roll, speeds: Floats) -> Points:
    """Each missile's right-hand side (n, m, 3) before any spin, at mean `speeds` (n,)."""
    sides = untwisted_sides(runs.headings)
    if roll == "SPIN":
        return sides
    lift = UP + _lean(runs, speeds) if roll == "BANK" else UP
    toward_side, toward_top = dot(sides, lift), dot(np.cross(sides, runs.headings), lift)
    wanted = np.arctan2(toward_side, toward_top)
    certainty = smoothstep(np.hypot(toward_side, toward_top) / STEEP)
    steady = np.pi / HALF_ROLL_SHARE * runs.steps / runs.lengths[:, None]
    limits = np.maximum(steady, ROLL_PER_BEND * runs.bends) * certainty[:, 1:]
    # A vertical launch starts with the roll that it will want once it leans over.
    first = wanted[np.arange(len(wanted)), (certainty >= 1.0).argmax(axis=1)]
    return rolled(sides, runs.headings, _followed(wanted.T, first, limits.T).T)


def looking_along(views: Points) -> Floats:
    """Upright attitudes (k, 3, 3) with the columns right, nose and top, for 3 or more `views`."""
    noses = unit(views, (0.0, 1.0, 0.0))
    steps = np.ones((1, len(noses) - 1))
    bends = length(np.diff(noses, axis=0))[None]
    runs = Runs(noses[None], noses[None], bends, steps, running_total(steps))
    sides = sides_along(runs, "UPRIGHT", np.ones(1))[0]
    return np.stack([sides, noses, np.cross(sides, noses)], axis=-1)


def _lean(runs: Runs, speeds: Floats) -> Points:
    """The level pull (n, m, 3) of each turn, as a share of gravity, eased toward its limit."""
    steps = np.gradient(runs.distances, axis=1)[..., None]
    curving = np.gradient(runs.headings, axis=1) / np.where(steps > 0, steps, np.inf)
    pull = curving * (1.0 - UP) * (speeds**2 / GRAVITY)[:, None, None]
    lean: Points = pull / np.hypot(1.0, length(pull) / STEEPEST_BANK)[..., None]
    return lean


def _followed(wanted: Floats, first: Floats, limits: Floats) -> Floats:
    """Angles (m, n) that point as `wanted` wherever a step of `limits` (m - 1, n) allows."""
    angles = wanted.copy()
    angles[0] = first
    # Until the first step that is too wide, each is simply the one that is wanted.
    is_wide = (np.abs(wrap_angle(np.diff(angles, axis=0))) > limits).any(axis=1)
    start = int(is_wide.argmax()) if is_wide.any() else len(limits)
    for step, limit in enumerate(limits[start:], start):
        gap = wrap_angle(wanted[step + 1] - angles[step])
        angles[step + 1] = angles[step] + np.minimum(np.maximum(gap, -limit), limit)
    return angles
