"""The surface under the player's feet, which decides how loud and how well hidden it is."""

from collections.abc import Iterator
from typing import Literal
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike

from ..movement.contacts import floor_weights
from ..movement.footing import relative, rises_to
from ..numerics.arrays import Floats, Ints, Points, Vec3
from ..numerics.groups import chunks, greatest_of_each
from ..surfaces.faces import Faces
from ..surfaces.regions import COPLANAR
from ..work import Work, finish
from ..world.geometry import UNTAGGED, Geometry, Surface
from ..world.level import AnimatedLevel
from ..world.nearby import FIXED, Pairs, triangles_around

# Metres. Feet that are keyed by hand may be sunk in a rug, and those that jump are over the floor.
ABOVE, BELOW = 0.35, 2.0
UPRIGHT = 1e-3  # a normal with less than this along Z is a wall's
BATCH = 4096

Quality = Literal["noise", "concealment"]

_claims: WeakKeyDictionary[Geometry, Floats] = WeakKeyDictionary()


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
    surfaces = np.full(len(feet), UNTAGGED)
    for done, (rows, pose) in enumerate(
        _batches(level, len(feet), times) if varies(level, quality) else ()
    ):
        faces = _faces_under(level, feet[rows], pose)
        surfaces[rows[faces.rows]] = _surfaces_of(level, faces, pose)
        yield min((done + 1) * BATCH / len(feet), 1.0)
    table = (*level.fixed.surface_table, Surface(""))  # UNTAGGED is the last
    return np.take([float(getattr(surface, quality)) for surface in table], surfaces)


def ride(level: AnimatedLevel, feet: Vec3, since: float, until: float) -> Vec3:
    """How far a moving floor under `feet` has carried them between two times."""
    before, after = level.pose_at([since, until]).tolist()
    if before == after:
        return np.zeros(3)
    faces = _faces_under(level, feet[None], after)
    earlier = level.moving(before).triangles
    if not (faces.movers != FIXED).any() or len(earlier) != len(level.moving(after)):
        return np.zeros(3)
    weights = floor_weights(faces.corners - feet)
    return np.asarray(weights[0] @ (faces.corners - earlier[faces.movers])[0])


def _batches(level: AnimatedLevel, count: int, times: ArrayLike) -> Iterator[tuple[Ints, int]]:
    """Rows that share a pose, and that pose."""
    poses = np.broadcast_to(level.pose_at(times) if level.has_movers else 0, count)
    order = poses.argsort(kind="stable")
    for rows in np.split(order, np.flatnonzero(np.diff(poses[order])) + 1):
        for batch in chunks(len(rows), BATCH):
            yield rows[batch], int(poses[rows[0]])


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
