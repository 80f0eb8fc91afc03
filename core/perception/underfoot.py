"""The surface under the player's feet, which decides how loud and how well hidden it is."""

from collections.abc import Iterator
from typing import Literal
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike

from ..areas.faces import Faces
from ..areas.regions import COPLANAR
from ..movement.contacts import floor_weights
from ..movement.footing import relative, rises_to
from ..numerics.arrays import UP, Bools, Floats, Ints, Points, Vec3
from ..numerics.groups import chunks, greatest_of_each, run_starts
from ..numerics.tolerances import UPRIGHT
from ..work import PAUSE, Work, finish
from ..world.geometry import UNTAGGED, Geometry, Surface
from ..world.level import AnimatedLevel
from ..world.nearby import FIXED, Pairs, triangles_around

# Metres. Feet that are keyed by hand may be sunk in a rug, and those that jump are over the floor.
ABOVE, BELOW = 0.35, 2.0
BATCH = 4096
MOST_BOXES = 32  # that feet are tested against, before any triangle
NO_POSE = -1  # of feet that nothing which moves ever comes under

Quality = Literal["noise", "concealment"]

_claims: WeakKeyDictionary[Geometry, Floats] = WeakKeyDictionary()
_sweeps: WeakKeyDictionary[AnimatedLevel, Floats] = WeakKeyDictionary()
_patches: WeakKeyDictionary[Geometry, dict[Quality, Floats]] = WeakKeyDictionary()


def varies(level: AnimatedLevel, quality: Quality) -> bool:
    """Whether any surface differs in it from a bare floor."""
    usual = getattr(Surface, quality)
    return any(getattr(surface, quality) != usual for surface in level.fixed.surface_table)


def underfoot(
    level: AnimatedLevel, quality: Quality, feet: Points, times: ArrayLike = 0.0
) -> Floats:
    """The noise or the concealment (n,) under `feet` (n, 3)."""
    if not varies(level, quality):
        return np.full(len(feet), getattr(Surface, quality))
    return finish(underfoot_work(level, quality, feet, times))


def underfoot_work(
    level: AnimatedLevel, quality: Quality, feet: Points, times: ArrayLike = 0.0
) -> Work[Floats]:
    table = (*level.fixed.surface_table, Surface(""))  # UNTAGGED is the last
    values = np.array([getattr(surface, quality) for surface in table], dtype=float)
    surfaces = np.full(len(feet), UNTAGGED)
    if varies(level, quality) and len(feet):
        poses = np.full(len(feet), NO_POSE)
        if level.has_movers:
            if level not in _sweeps:
                _sweeps[level] = _joined(*level.swept)
            near = _over(_sweeps[level], feet)
            poses[near] = level.pose_at(np.broadcast_to(times, len(feet))[near])
        # A caller may ask of one place at many times in a row.
        fresh = run_starts(poses)
        fresh[1:] |= (feet[1:] != feet[:-1]).any(axis=1)
        asked = np.flatnonzero(fresh)
        patches = _patch_boxes(level.fixed, quality, values != values[UNTAGGED])
        asked = asked[(poses[asked] != NO_POSE) | _over(patches, feet[asked])]
        done, still = 0, AnimatedLevel(level.fixed)
        for rows, pose in _batches(asked, poses):
            faces = _faces_under(still if pose == NO_POSE else level, feet[rows], max(pose, 0))
            surfaces[rows[faces.rows]] = _surfaces_of(level, faces, pose)
            done += len(rows)
            yield PAUSE
        surfaces = surfaces[fresh][np.cumsum(fresh) - 1]
    return np.take(values, surfaces)


def ride(level: AnimatedLevel, feet: Vec3, since: float, until: float) -> Vec3:
    """How far a moving floor under `feet` has carried them between two times."""
    before, after = level.pose_at([since, until]).tolist()
    if before == after or not level.moves_within(feet - UP * BELOW, feet + UP * ABOVE):
        return np.zeros(3)
    faces = _faces_under(level, feet[None], after)
    earlier = level.moving(before).triangles
    if not (faces.movers != FIXED).any() or len(earlier) != len(level.moving(after)):
        return np.zeros(3)
    weights = floor_weights(faces.corners - feet)
    return np.asarray(weights[0] @ (faces.corners - earlier[faces.movers])[0])


def _batches(rows: Ints, poses: Ints) -> Iterator[tuple[Ints, int]]:
    """Those of `rows` that share one of `poses`, and that pose."""
    rows = rows[poses[rows].argsort(kind="stable")]
    for group in np.split(rows, np.flatnonzero(np.diff(poses[rows])) + 1):
        for batch in chunks(len(group), BATCH):
            yield group[batch], int(poses[group[0]])


def _over(boxes: Floats, feet: Points) -> Bools:
    """Which feet could have under them a face that is in one of `boxes` (k, 2, 3)."""
    found = np.zeros(len(feet), dtype=bool)
    x, y, z = feet.T
    for (left, front, bottom), (right, back, top) in boxes.tolist():
        inside = (x >= left) & (x <= right) & (y >= front) & (y <= back)
        found |= inside & (z >= bottom - ABOVE) & (z <= top + BELOW)
    return found


def _joined(lows: Points, highs: Points, groups: Ints) -> Floats:
    """A box (k, 2, 3) round each group of boxes; past MOST_BOXES, round runs of groups."""
    ranks = np.unique(groups, return_inverse=True)[1]
    count = int(ranks.max(initial=-1)) + 1
    ranks = ranks * min(count, MOST_BOXES) // max(count, 1)
    order = ranks.argsort()
    starts = np.flatnonzero(run_starts(ranks[order]))
    corners = np.minimum.reduceat(lows[order], starts), np.maximum.reduceat(highs[order], starts)
    return np.stack([corners[0] - COPLANAR, corners[1] + COPLANAR], axis=1)


def _patch_boxes(fixed: Geometry, quality: Quality, unusual: Bools) -> Floats:
    """Round the faces whose surfaces are `unusual` in `quality`."""
    known = _patches.setdefault(fixed, {})
    if quality not in known:
        patches = fixed.only(unusual[fixed.surfaces])
        known[quality] = _joined(*patches.boxes, patches.pieces)
    return known[quality]


def _faces_under(level: AnimatedLevel, feet: Points, pose: int) -> Pairs:
    """The highest face under each that has one. Coplanar faces rank as they do under a ball."""
    pairs = triangles_around(level, feet, 0.0, BELOW, ABOVE, pose)
    pairs = pairs[np.abs(pairs.normals[:, 2]) >= UPRIGHT]
    rises, inside = rises_to(relative(pairs, feet))
    found = np.flatnonzero(inside & (rises >= -BELOW) & (rises <= ABOVE))
    pairs, rises = pairs[found], rises[found]
    best, tops = greatest_of_each(pairs.rows, rises), np.zeros(len(feet))
    tops[pairs.rows[best]] = rises[best]
    tied = pairs[rises >= tops[pairs.rows] - COPLANAR]
    if len(tied.rows) == len(best):
        return tied
    claims, moves = np.empty(len(tied.rows)), tied.movers != FIXED
    for geometry, own in ((level.fixed, ~moves), (level.moving(pose), moves)):
        if own.any():
            if geometry not in _claims:
                _claims[geometry] = Faces.of(geometry).claims
            claims[own] = _claims[geometry][tied.triangles[own]]
    return tied[greatest_of_each(tied.rows, claims)]


def _surfaces_of(level: AnimatedLevel, faces: Pairs, pose: int) -> Ints:
    surfaces, moves = np.empty_like(faces.triangles), faces.movers != FIXED
    surfaces[~moves] = level.fixed.surfaces[faces.triangles[~moves]]
    if moves.any():
        surfaces[moves] = level.moving(pose).surfaces[faces.triangles[moves]]
    return surfaces
