"""Where a missile meets its target's surface, or passes it, seen along its line of approach."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...numerics.arrays import Flat, Floats, Points, Vec3, flat, length, unit
from ...numerics.triangles import area_normals, ground_areas, offsets_from
from ...world.blockers import Blockers
from .frames import level_sides

# A miss passes at up to this many times the least distance.
WIDEST_MISS = 1.5
# Further ways past the target, as shares of the half circle from the one that was drawn.
OTHER_WAYS = np.array([0.0, 0.5, 0.25, 0.75])
# A line through the edge that two triangles share must not slip between them.
ON_EDGE = 1e-9


@dataclass(frozen=True, eq=False)
class Shape:
    """A target at one moment."""

    triangles: Floats  # (t, 3, 3), in the world; none for an empty
    bone_length: float | None = None  # of the bone aimed at, about whose head the hits gather

    def normal_near(self, point: Vec3, heading: Vec3, reach: float) -> Vec3 | None:
        """Of the nearest face, against `heading`, if that is within `reach` of `point`."""
        gaps = length(offsets_from(self.triangles, np.tile(point, (len(self.triangles), 1))))
        if not (gaps <= reach).any():
            return None
        normal = unit(area_normals(self.triangles[[np.nanargmin(gaps)]])[0], heading)
        return -normal if normal @ heading > 0 else normal

    def surrounds(self, point: Vec3) -> bool:
        if not len(self.triangles):
            return False
        ways = 2 * np.abs(self.triangles - point).max() * np.vstack([np.eye(3), -np.eye(3)])
        return bool(
            Blockers(self.triangles).first_hit(np.tile(point, (6, 1)), point + ways).found.all()
        )


@dataclass(frozen=True, eq=False)
class Silhouette:
    """`shape` as a missile sees it that flies along `heading` at `aim`."""

    shape: Shape
    aim: Vec3
    heading: Vec3

    def hit(self, spread: float, luck: Floats) -> tuple[Vec3, Vec3] | None:
        """A point of the near surface and its normal. `spread` 1 covers the silhouette evenly."""
        areas = np.abs(ground_areas(self._corners))
        if not areas.any():
            return None
        corners, totals = flat(self._corners), np.cumsum(areas)
        drawn = corners[np.searchsorted(totals, luck[0] * totals[-1])]
        root = math.sqrt(luck[1])
        anywhere = drawn @ np.array([1.0 - root, root * (1.0 - luck[2]), root * luck[2]])
        if self.shape.bone_length is not None:
            spread *= min(self.shape.bone_length / np.abs(corners).max(), 1.0)
        facing = np.flatnonzero(areas > ON_EDGE * areas.max())
        corners, wanted = corners[facing], self._centre + spread * (anywhere - self._centre)
        weights = _barycentric(corners, wanted)
        if not (weights.min(axis=1) >= -ON_EDGE).any():
            # The line goes through a gap, as between two legs.
            middles = corners.mean(axis=1)
            weights = _barycentric(corners, middles[np.abs(middles - wanted).argmin()])
        depths = (weights * self._corners[facing, :, 2]).sum(axis=1)
        first = np.where(weights.min(axis=1) >= -ON_EDGE, depths, np.inf).argmin()
        triangle = self.shape.triangles[facing[first]]
        normal = unit(area_normals(triangle[None])[0])
        return weights[first] @ triangle, -np.sign(normal @ self.heading) * normal

    def passes(self, distance: float, luck: Floats) -> Points:
        """Points (k, 3) to miss by, the drawn one first. None is below, where the ground is."""
        ways = np.exp(1j * math.pi * ((luck[0] + OTHER_WAYS) % 1.0))
        outline = flat(self._corners).ravel() - self._centre
        extents = (outline * ways.conj()[:, None]).real.max(axis=1, initial=0.0)
        places = self._centre + ways * (extents + distance * (1.0 + (WIDEST_MISS - 1.0) * luck[1]))
        points: Points = self.aim + np.column_stack([places.real, places.imag]) @ self._view[:2]
        return points

    @property
    def middle(self) -> Vec3:
        middle: Vec3 = self.aim + np.array([self._centre.real, self._centre.imag]) @ self._view[:2]
        return middle

    @cached_property
    def _view(self) -> Floats:
        """The directions right, up and ahead, as rows."""
        side = level_sides(self.heading)
        return np.array([side, np.cross(side, self.heading), self.heading])

    @cached_property
    def _corners(self) -> Floats:
        return ((self.shape.triangles.reshape(-1, 3) - self.aim) @ self._view.T).reshape(-1, 3, 3)

    @cached_property
    def _centre(self) -> complex:
        """The bone, or the middle of the bounds: a character's origin is between its feet."""
        if self.shape.bone_length is not None or not len(self._corners):
            return 0j
        x, y = self._corners[..., 0], self._corners[..., 1]
        return complex(x.min() + x.max(), y.min() + y.max()) / 2


def _barycentric(corners: Flat, place: complex) -> Floats:
    """The weights (t, 3) of each triangle's corners (t, 3) at `place`."""
    spokes = corners - place
    areas = (spokes[:, [1, 2, 0]].conj() * spokes[:, [2, 0, 1]]).imag
    weights: Floats = areas / areas.sum(axis=1, keepdims=True)
    return weights
