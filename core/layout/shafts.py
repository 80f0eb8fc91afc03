"""Shafts: the space between two clusters, with the faces that may stop a line in it."""

from dataclasses import dataclass

import numpy as np

from ..numerics.arrays import Bools, Floats, Ints, length, ragged_ranges, unit
from ..numerics.groups import chunks, first_rows
from ..work import PAUSE, Work
from ..world.facets import column_cross, column_dot
from .boxes import frames, probe_ends, reaches
from .clusters import Clusters
from .faces import Faces

BLOCK = 32  # faces of one shaft, which are measured in one product
BLOCKS_AT_ONCE = 256  # to stay in the processor's cache
SLICES = 64  # of the gap between a shaft's two boxes
LEAST_GAP = 1.0  # metres; a shorter one is not sliced


@dataclass(frozen=True, eq=False)
class Shafts:
    """Between s pairs of clusters."""

    ends: Ints  # (2, s)
    counts: Ints  # (s,), of the faces in each
    faces: Ints  # (k,): those of the first shaft, then of the second, and so on

    @classmethod
    def whole(cls, faces: Faces) -> "Shafts":
        """The one from every place to every other."""
        return cls(np.zeros((2, 1), dtype=np.intp), np.array([len(faces)]), np.arange(len(faces)))

    def __len__(self) -> int:
        return len(self.counts)

    @property
    def owners(self) -> Ints:
        """The shaft (k,) of each of `faces`."""
        return np.arange(len(self)).repeat(self.counts)

    def only(self, rows: Ints) -> "Shafts":
        counts = self.counts[rows]
        faces = self.faces.take(ragged_ranges(first_rows(self.counts)[rows], counts)[1])
        return Shafts(self.ends[:, rows], counts, faces)


@dataclass(frozen=True, eq=False)
class Bearings:
    """Where in its shaft each of k faces is."""

    depths: Floats  # (k,), inside all four sides: 1 or more if it may meet the probe, 2 across
    slices: Ints  # (2, k), the first that it is in, and one past the last
    are_sliced: Bools  # (s,), the shafts in which those mean anything


def sifted(
    wide: Shafts, ends: Ints, rows: Ints, clusters: Clusters, faces: Faces
) -> Work[tuple[Shafts, Bearings]]:
    """The shafts between `ends` (2, s), each of which is a part of its one of `wide`'s `rows`."""
    walls, counts = _Walls(clusters.boxes.take(ends, axis=1), faces), np.zeros_like(rows)
    owners, blocks = ragged_ranges(np.zeros_like(rows), -(-wide.counts[rows] // BLOCK))
    skipped = blocks * BLOCK
    starts = first_rows(wide.counts)[rows[owners]] + skipped
    left = wide.counts[rows[owners]] - skipped
    nothing = wide.faces[:0], np.zeros(0, dtype=np.float32), np.zeros((2, 0), dtype=np.uint8)
    found: list[tuple[Ints, Floats, Ints]] = [nothing]
    for batch in chunks(len(owners), BLOCKS_AT_ONCE):
        tried = wide.faces.take(starts[batch, None] + np.arange(BLOCK), mode="clip")
        kept, depths, slices = walls.measure(owners[batch], tried, left[batch])
        counts += np.bincount(owners[batch].take(kept // BLOCK), minlength=len(rows))
        found.append((tried.take(kept), depths, slices))
        yield PAUSE
    chosen, depths, slices = (np.concatenate(parts, axis=-1) for parts in zip(*found, strict=True))
    return Shafts(ends, counts, chosen), Bearings(depths, slices, walls.are_sliced)


class _Walls:
    """Of the shafts between pairs of `boxes` (8, 2, s)."""

    def __init__(self, boxes: Floats, faces: Faces) -> None:
        self._faces, margin, count = faces, faces.margin, boxes.shape[2]
        way = (boxes[:3, 1] - boxes[:3, 0]).T
        along, up = unit(way, (1, 0, 0)).T, np.vstack([-boxes[6:].mean(axis=1), np.ones(count)])
        across = unit(column_cross(up, along).T, (0, 1, 0)).T
        lengths = reaches(boxes, along) + margin  # (end, s)
        gap = length(way) - lengths.sum(axis=0)
        planes = np.empty((4, 6, count), dtype=np.float32)

        # The four sides lean in towards the narrower end.
        boxes, axes = boxes[:, :, None], np.stack([across, column_cross(along, across)], axis=1)
        widths = reaches(boxes, axes)
        leans = np.clip((widths[1] - widths[0]) / (length(way) + margin), -1, 1) * along[:, None]
        normals = np.concatenate([leans + axes, leans - axes], axis=1)  # (xyz, side, s)
        offsets = (reaches(boxes, normals) - column_dot(boxes, normals)).max(axis=0) + margin
        at_probe = column_dot(probe_ends(boxes), normals).min(axis=0) + offsets - margin / 2
        planes[:3, :4], planes[3, :4] = normals / at_probe, offsets / at_probe

        # The last two count slices from the first box, forwards and backwards.
        start = column_dot(boxes[:, 0, 0], along) + lengths[0]
        scale = SLICES / np.maximum(gap, LEAST_GAP)
        planes[:3, 4], planes[3, 4] = along * scale, (margin - start) * scale
        planes[:3, 5], planes[3, 5] = -along * scale, (margin + start) * scale
        limits = np.minimum(-2 * lengths[0], gap), -np.maximum(gap + 2 * lengths[1], 0)
        self._limits = (np.array(limits) * scale).astype(np.float32)
        self._planes, self.are_sliced = planes.T.copy(), gap >= LEAST_GAP
        self._frames = frames(boxes[:, :, 0]).transpose(3, 0, 2, 1).astype(np.float32, order="C")

    def measure(self, shafts: Ints, tried: Ints, counts: Ints) -> tuple[Ints, Floats, Ints]:
        """Which of the first `counts` (b,) of `tried` (b, BLOCK) are inside, and their bearings."""
        corners = self._faces.corners.take(tried, axis=1).swapaxes(2, 3)
        values = np.empty((4, 6, *tried.shape), dtype=np.float32)
        np.matmul(self._planes[shafts], corners, out=values.swapaxes(1, 2))
        values = values.max(axis=0)
        depths = values[:4].min(axis=0)
        inside = (depths >= 0) & (values[4:] >= self._limits[:, shafts, None]).all(axis=0)

        # Some of each box must be across the face's plane from some of the other.
        planes = self._faces.rough_planes.take(tried, axis=0).swapaxes(1, 2)
        heights = np.empty((8, *tried.shape), dtype=np.float32)
        np.matmul(self._frames[shafts].reshape(-1, 8, 4), planes, out=heights.swapaxes(0, 1))
        middles, spreads = heights[:2], np.abs(heights[2:]).reshape(3, 2, *tried.shape).sum(axis=0)
        spreads += np.float32(self._faces.margin)
        inside &= ((middles > -spreads)[::-1] & (middles < spreads)).any(axis=0)

        kept = np.flatnonzero(inside & (np.arange(BLOCK) < counts[:, None]))
        slices = np.array([-values[5].take(kept), values[4].take(kept) + 1])
        return kept, depths.take(kept), np.clip(slices, 0, SLICES).astype(np.uint8)
