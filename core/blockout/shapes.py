"""A piece's mesh, in metres in its own frame."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from ..numerics.arrays import Floats, Ints, Points, flat
from ..numerics.equality import ByIdentity
from ..numerics.groups import first_rows
from .frames import Frame

SHAPES_KEPT = 256  # so that a piece which only moves keeps the very same shape


def _none(*shape: int) -> Ints:
    return np.zeros((0, *shape), dtype=np.intp)


@dataclass(frozen=True, eq=False)
class Shape(ByIdentity):
    vertices: Points  # (v, 3)
    corners: Ints = field(default_factory=_none)  # face after face, anticlockwise from outside
    counts: Ints = field(default_factory=_none)  # (f,), of each face's corners
    paints: Ints = field(default_factory=_none)  # (f,), material slots
    wires: Ints = field(default_factory=lambda: _none(2))  # (w, 2), edges of no face

    def grid_coordinates(self, frame: Frame) -> Floats:
        """A UV (c, 2) for each corner, in metres, that runs on from one piece to the next."""
        if not len(self.counts):
            return np.zeros((0, 2))
        origin = -frame.inward(0j)
        points = self.vertices[self.corners]
        starts = first_rows(self.counts)
        following = np.arange(1, len(points) + 1)
        following[starts + self.counts - 1] = starts
        normals = np.add.reduceat(np.cross(points, points[following]), starts)
        outwards = np.repeat(flat(normals), self.counts)
        is_wall = np.abs(outwards) > np.repeat(np.abs(normals[:, 2]), self.counts)
        places = flat(points) + complex(origin.real % 1, origin.imag % 1)
        along = (places * np.exp(-1j * np.angle(outwards))).imag
        return np.column_stack(
            [np.where(is_wall, along, places.real), np.where(is_wall, points[:, 2], places.imag)]
        )


def prism(profile: Sequence[tuple[float, float]], width: float) -> Shape:
    """An outline of (x, z), anticlockwise with X to the right, drawn out along Y to both sides."""
    count = len(profile)
    vertices = np.array([(x, y, z) for y in (-width / 2, width / 2) for x, z in profile])
    near = np.arange(count)
    ahead = np.roll(near, -1)
    sides = np.column_stack([ahead, near, near + count, ahead + count])
    corners = np.concatenate([near, near[::-1] + count, sides.ravel()])
    return Shape(
        vertices, corners, np.array([count, count, *[4] * count]), np.zeros(count + 2, int)
    )


@lru_cache(maxsize=SHAPES_KEPT)
def block(length: float, width: float, low: float, high: float) -> Shape:
    half = length / 2
    return prism([(-half, low), (half, low), (half, high), (-half, high)], width)


@lru_cache(maxsize=SHAPES_KEPT)
def outline(length: float, width: float, low: float, high: float) -> Shape:
    """The edges of a block, without its faces."""
    ring = np.column_stack([np.arange(4), np.roll(np.arange(4), -1)])
    wires = np.vstack([ring, ring + 4, np.arange(8).reshape(2, 4).T])
    return Shape(block(length, width, low, high).vertices, wires=wires)
