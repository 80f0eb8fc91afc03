"""What blocks sight, as flat convex faces: two triangles that make a quad count as one."""

from dataclasses import dataclass

import numpy as np

from ..numerics.arrays import Bools, Floats, Ints, Points, Vec3, dot, length
from ..numerics.groups import chunks, run_starts
from ..numerics.tolerances import SEAM
from ..work import PAUSE, Work
from ..world.blockers import Blockers
from ..world.facets import FLOAT32_STEP, column_dot

LEAST_MARGIN = 1e-3  # metres
FLAT = SEAM / 8  # metres by which a quad's fourth corner may be out of its plane
BATCH = 1 << 13  # triangles
EDGES_AT_ONCE = 1 << 17
MIXERS = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0xD6E8FEB86659FD93], dtype=np.uint64)


@dataclass(frozen=True, eq=False)
class Faces:
    """f faces, the largest first, measured from `origin`. A triangle repeats a corner and edge."""

    blockers: Blockers
    origin: Vec3
    margin: float  # metres; more than a seam, and than the rounding of float32
    corners: Floats  # (4, f, 4), float32, homogeneous
    planes: Floats  # (f, 5, 4), which give the height over it, and the metres inside each edge
    rough_planes: Floats  # (f, 4), float32: the first of those
    on_rim: Bools  # (f,), where its surface ends, so that a line can pass round it

    def __len__(self) -> int:
        return len(self.on_rim)

    def crossings(self, chosen: Ints, ends: Floats) -> tuple[Floats, Floats]:
        """How each of k segments (3, 2, k) crosses its face's plane, and how far inside the face.

        From the front is 1, from the back is -1, and not at all is 0.
        """
        plane, *edges = self.planes.take(chosen, axis=0).transpose(1, 2, 0)
        before, after = column_dot(ends, plane) + plane[3]
        entries = (before > 0) * 1.0 - (after > 0)
        shares = before / np.where(entries, before - after, 1)
        points = ends[:, 0] + shares * (ends[:, 1] - ends[:, 0])
        return entries, np.minimum.reduce([column_dot(edge, points) + edge[3] for edge in edges])


def faces_of(blockers: Blockers, places: Points) -> Work[Faces]:
    """For lines between `places`."""
    sound, origin = blockers.facets.sound, places.mean(axis=0)
    rims = yield from _on_rim(blockers.triangles, sound)
    joined, sizes = [], [np.zeros(0, dtype=np.int8)]
    for batch in chunks(len(sound), BATCH):
        *arrays, areas = _joined(blockers, sound[batch], rims[batch], origin)
        joined.append(arrays)
        sizes.append(np.log2(areas).astype(np.int8))
        yield PAUSE
    # Those of about one size keep their order, in which neighbours follow each other.
    order = (-np.concatenate(sizes)).argsort(kind="stable")
    count, ranks, done = len(order), np.empty_like(order), 0
    ranks[order] = np.arange(count)
    corners, planes = np.ones((4, count, 4), dtype=np.float32), np.empty((count, 5, 4))
    on_rim = np.empty(count, dtype=bool)
    for own_corners, own_planes, own_rims in joined:
        rows = ranks[done : (done := done + len(own_rims))]
        corners[:, rows, :3] = own_corners.swapaxes(0, 1)
        planes[rows], on_rim[rows] = own_planes, own_rims
        yield PAUSE
    margin = LEAST_MARGIN + 8 * FLOAT32_STEP * float(np.abs(places).max())
    return Faces(blockers, origin, margin, corners, planes, planes[:, 0].astype(np.float32), on_rim)


def _joined(
    blockers: Blockers, triangles: Ints, on_rim: Bools, origin: Vec3
) -> tuple[Floats, Floats, Bools, Floats]:
    """The corners (k, 4, 3), planes (k, 5, 4), rims and areas of the faces that they make."""
    corners, facets = blockers.triangles[triangles] - origin, blockers.facets
    u, v = facets.edges[..., triangles].swapaxes(1, 2)
    # Each edge is opposite the corner of its number.
    planes = np.stack([facets.planes[:, triangles].T, (0, 0, 0, 1) - u - v, u, v], axis=1)
    planes /= length(planes[..., :3])[..., None]
    planes[..., 3] += planes[..., :3] @ origin
    areas = length(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])) / 2

    ones, tips = _quads(corners, planes)
    corners, planes = corners[:, [0, 1, 2, 2]], planes[:, [0, 1, 2, 3, 3]]
    outer = [planes[ones + half, 1 + (tips[half] + k) % 3] for half in (0, 1) for k in (1, 2)]
    corners[ones, 3], planes[ones, 1:] = corners[ones + 1, tips[1]], np.stack(outer, axis=1)
    on_rim, kept = on_rim.copy(), np.ones(len(triangles), dtype=bool)
    on_rim[ones] |= on_rim[ones + 1]
    areas[ones] += areas[ones + 1]
    kept[ones + 1] = False
    return corners[kept], planes[kept], on_rim[kept], areas[kept]


def _quads(corners: Floats, planes: Floats) -> tuple[Ints, Ints]:
    """The q triangles that make a quad with the next, and the corners (2, q) off its diagonal."""
    same = (corners[:-1, :, None] == corners[1:, None]).all(axis=3)
    ones = np.flatnonzero(same.sum(axis=(1, 2)) == 2)
    tips = np.array([same[ones].any(axis=axis).argmin(axis=1) for axis in (2, 1)])
    fourth = dot(planes[ones, :, :3], corners[ones + 1, tips[1], None]) + planes[ones, :, 3]
    is_convex = ((fourth[:, 1:] > 0) == (np.arange(3) != tips[0, :, None])).all(axis=1)
    rows = np.flatnonzero(is_convex & (np.abs(fourth[:, 0]) < FLAT))
    # Of a run that could each join the next, every other does.
    steps = np.arange(len(rows))
    rows = rows[(steps - np.maximum.accumulate(steps * run_starts(ones[rows] - steps))) % 2 == 0]
    return ones[rows], tips[:, rows]


def _on_rim(triangles: Floats, chosen: Ints) -> Work[Bools]:
    """Which of the `chosen` have an edge that more of them run along one way than the other."""
    lots = 1 + 3 * len(chosen) // EDGES_AT_ONCE
    keys = np.empty((len(chosen), 3), dtype=np.uint64)
    ways, lot_of = np.empty((2, *keys.shape), dtype=np.int16)
    for batch in chunks(len(chosen), BATCH):
        bits = (triangles[chosen[batch]].astype(float) + 0.0).view(np.uint64)  # with no -0
        starts = _hashed(_hashed(_hashed(bits[..., 0]) + bits[..., 1]) + bits[..., 2])
        ends = np.roll(starts, 1, axis=1)
        keys[batch], ways[batch] = starts + ends, np.where(starts < ends, 1, -1)
        lot_of[batch] = keys[batch] % np.uint64(lots)
        yield PAUSE
    on_rim = np.zeros(len(chosen), dtype=bool)
    for lot in range(lots):
        edges = np.flatnonzero(lot_of == lot)
        which = np.unique(keys.take(edges), return_inverse=True)[1]
        on_rim[edges[np.bincount(which, ways.take(edges))[which] != 0] // 3] = True
        yield PAUSE
    return on_rim


def _hashed(words: Ints) -> Ints:
    for mixer in MIXERS:
        words = (words ^ words >> np.uint64(32)) * mixer
    return words
