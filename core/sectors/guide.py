"""The flat outline that a sector's handles sit on, and what dragging one means."""

from dataclasses import dataclass

import numpy as np

from ..numerics.arrays import UP, Floats, Points, Vec3, dot
from ..perception.gazes import Gazes, level_axes

# From higher up than this share of its radius, a fan's reach on the floor is visibly shorter.
LOW_EYE = 0.25
TALL_GUARD = 2.0  # metres; up to this eye height the handles stay on the floor, whatever the radius
DASH = 1 / 60  # of the radius


@dataclass(frozen=True, eq=False)
class Guide:
    """Polar coordinates in a plane: angles run from `ahead` towards `aside`."""

    origin: Vec3
    ahead: Vec3
    aside: Vec3

    @classmethod
    def across(cls, gaze: Gazes, floor_height: float) -> "Guide":
        """The plane of the opening angle: a cone's own, or the floor under a fan."""
        eye = gaze.eyes[0]
        ahead, left, _ = level_axes(gaze.headings[0])
        if gaze.cone[0]:
            return cls(eye, gaze.forwards[0], left)
        height = eye[2] - floor_height
        standing = height <= max(LOW_EYE * gaze.radius[0], TALL_GUARD)
        return cls(eye - UP * height * standing, ahead, left)

    @classmethod
    def upright(cls, gaze: Gazes) -> "Guide":
        """The plane of a fan's vertical angle."""
        level = cls.across(gaze, float(gaze.eyes[0, 2]))
        return cls(level.origin, gaze.forwards[0], np.cross(gaze.forwards[0], level.aside))

    @property
    def normal(self) -> Vec3:
        return np.cross(self.ahead, self.aside)

    def at(self, angles: Floats | float, distances: Floats | float) -> Points:
        along, across = np.cos(angles) * distances, np.sin(angles) * distances
        points: Points = np.multiply.outer(along, self.ahead) + np.multiply.outer(
            across, self.aside
        )
        return self.origin + points

    def reach_at(self, point: Vec3) -> float:
        return max(float(dot(point - self.origin, self.ahead)), 0.0)

    def opening_at(self, point: Vec3, side: int) -> float:
        """The full angle whose edge on `side`, 1 or -1, runs through `point`.

        Dragged past the middle it stays shut, and past the back it stays a full circle.
        """
        offset = point - self.origin
        ahead, aside = float(dot(offset, self.ahead)), float(dot(offset, self.aside)) * side
        return 2 * float(np.arctan2(aside if aside > 0 else 0.0, ahead))

    def arc_dashes(self, angle: float, radius: float) -> Points:
        """An arc about `ahead` as dashes (k, 2, 3)."""
        return self.at(_dashed(-angle / 2, angle / 2), radius)

    def dashes(self, angle: float, radius: float) -> Points:
        """The arc, and the two edges that lead to it."""
        edges = [self.at(side * angle / 2, _dashed(0, 1) * radius) for side in (1, -1)]
        return np.concatenate([self.arc_dashes(angle, radius), *edges])


def _dashed(low: float, high: float) -> Floats:
    return np.linspace(low, high, 2 + 2 * int((high - low) / DASH / 2)).reshape(-1, 2)
