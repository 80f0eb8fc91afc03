"""Along each slice, where a point held above the ground is hidden or out of view."""

import numpy as np

from ..numerics.arrays import Bools, Floats, ragged_ranges
from ..numerics.groups import batches
from ..numerics.tolerances import TINY
from ..perception.gazes import Gazes
from .slices import SLICE_STRIDE, Lines

# A line of targets that runs through the eye is moved this far off it.
OFF_EYE = 1e-9
EDGE_ON = 1e-14
# Rises run from -1 to 1, so slices laid this far apart share one running minimum without mixing.
RISE_STRIDE = 3.0
BATCH = 1 << 14  # pairs of wall and target line in hand at once


def hidden_stretches(walls: Lines, targets: Lines) -> Floats:
    """The keys (2, k) between which `walls` hide `targets`, an unbroken profile on every slice."""
    ends = np.bincount(targets.slices).cumsum()[walls.slices]
    # The target line at each wall's near end; only it and those behind it can be hidden.
    first = np.minimum(np.searchsorted(targets.keys[1], walls.keys[0]), ends - 1)
    wall_rises = _rise(walls)
    foot, top = wall_rises.min(axis=0) - OFF_EYE, wall_rises.max(axis=0) + OFF_EYE

    # A wall matters no farther than the last target whose sight line is as low as its top, nor than
    # the last one as high as its foot. That rules out floors and ceilings, and most of a staircase.
    rises, apart = _rise(targets), RISE_STRIDE * targets.slices
    lowest = np.minimum.accumulate((rises.min(axis=0) + apart)[::-1])[::-1]
    highest = np.minimum.accumulate((apart - rises.max(axis=0))[::-1])[::-1]
    own = _rise(targets[first].between(np.array([walls.reach[0], targets.reach[1, first]])))
    shades_own = (top >= own.min(axis=0)) & (foot <= own.max(axis=0))
    last = np.minimum(
        np.searchsorted(lowest, top + RISE_STRIDE * walls.slices),
        np.searchsorted(highest, RISE_STRIDE * walls.slices - foot),
    )
    first += ~shades_own
    # A line that points at the eye hides nothing.
    moment = walls.reach[0] * walls.height[1] - walls.reach[1] * walls.height[0]
    rows = ((last > first) & (np.abs(moment) > EDGE_ON)).nonzero()[0]

    counts = (last - first)[rows]
    found: list[Floats] = [np.empty((2, 0))]
    for batch in batches(counts, BATCH):
        pairs, behind = ragged_ranges(first[rows[batch]], counts[batch])
        found.append(_cast(walls[rows[batch][pairs]], targets[behind]))
    return np.concatenate(found, axis=1)


def _rise(lines: Lines) -> Floats:
    """A cheap stand-in for the elevation of both ends (2, k), from -1 to 1."""
    rise: Floats = lines.height / (lines.reach + np.abs(lines.height) + TINY)
    return rise


def _cast(walls: Lines, targets: Lines) -> Floats:
    """The shadow of each wall on its own line of targets."""
    slope, at_eye = targets.equations()
    at_eye[np.abs(at_eye) < OFF_EYE] = OFF_EYE
    # The share of the way from the eye to the line of targets; only 0 to 1 is in between.
    depth = (walls.height - slope * walls.reach) / at_eye
    between = depth.clip(0.0, 1.0)
    change = depth[1] - depth[0]
    change[change == 0] = 1.0
    reach = walls.reach + (between - depth) / change * (walls.reach[1] - walls.reach[0])
    cast = reach / (between + TINY)
    start = np.maximum(cast.min(axis=0), targets.reach[0])
    end = np.minimum(cast.max(axis=0), targets.reach[1])
    real = (start < end) & (between.max(axis=0) > 0) & (between.min(axis=0) < 1)
    keys: Floats = np.array([start[real], end[real]]) + SLICE_STRIDE * targets.slices[real]
    return keys


def union(intervals: Floats) -> Floats:
    """The ascending starts and ends (2k,) of what `intervals` (2, n) cover between them."""
    # Sorted apart, a start beyond the end before it still marks every gap.
    starts, ends = np.sort(intervals, axis=1)
    gaps = (starts[1:] > ends[:-1]).nonzero()[0]
    return np.concatenate(
        [starts[:1], np.array([ends[gaps], starts[gaps + 1]]).T.ravel(), ends[-1:]]
    )


def outside(bounds: Floats, values: Floats) -> Bools:
    """Whether each of `values` is in none of the intervals with ascending starts and ends (2k,)."""
    even: Bools = (np.searchsorted(bounds, values) & 1) == 0
    return even


def limit_crossings(gaze: Gazes, bearings: Floats, targets: Lines, ranges: set[float]) -> Floats:
    """Keys at which `targets` may pass into or out of a gaze of radius 1 that faces +X.

    `ranges` are the shorter radii that concealing floors leave it.
    """
    slope, at_eye = targets.equations()
    crossings = []
    for radius in {1.0, float(gaze.inner_radius[0]), *ranges} - {0.0}:
        # Where the line meets a circle of that radius about the eye.
        root = np.sqrt(np.maximum((1 + slope**2) * radius**2 - at_eye**2, 0.0))
        crossings += [(sign * root - at_eye * slope) / (1 + slope**2) for sign in (-1, 1)]
    for elevation in _elevation_limits(gaze, bearings):
        cos, sin = np.cos(elevation)[targets.slices], np.sin(elevation)[targets.slices]
        crossings.append(at_eye * cos / (sin - slope * cos + TINY))
    reach = np.array(crossings)
    keys: Floats = (reach + SLICE_STRIDE * targets.slices)[
        (reach > targets.reach[0]) & (reach < targets.reach[1])
    ]
    return keys


def _elevation_limits(gaze: Gazes, bearings: Floats) -> list[Floats]:
    """The lowest and the highest angle in view on each slice; none for a fan without a limit."""
    ahead, _, up = gaze.forwards[0]
    if gaze.cone[0]:
        ahead = ahead * np.cos(bearings)
        middle = np.arctan2(up, ahead)
        half = np.arccos((np.cos(gaze.angle[0] / 2) / (np.hypot(ahead, up) + TINY)).clip(-1, 1))
    elif gaze.limited_vertically[0]:
        middle, half = np.full(len(bearings), np.arctan2(up, ahead)), gaze.vertical_angle[0] / 2
    else:
        return []
    return [middle - half, middle + half]
