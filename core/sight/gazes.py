"""Attack sectors placed in the world, and the one answer to "does this guard see that point?"."""

from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Bools, Floats, Ints, Points, dot, length, wrap_angle
from ..stage import Stage

# Limits are inclusive, and Blender hands over angles and lengths rounded to float32.
LIMIT_SLACK = 1e-6


@dataclass(frozen=True, eq=False)
class Gazes:
    """n sectors: one guard over n frames, or n guards at one moment.

    Against points (..., n, 3) each gaze takes its own; a single gaze takes any number.
    """

    eyes: Points  # (n, 3)
    forwards: Points  # (n, 3), unit
    radius: Floats  # (n,), 3D distance from the eye
    inner_radius: Floats  # (n,)
    angle: Floats  # (n,), the full opening
    vertical_angle: Floats  # (n,), a fan's full opening about its pitch; π is no limit
    cone: Bools  # (n,), False for a fan
    occlusion: Bools  # (n,), whether walls block it

    @classmethod
    def of(
        cls,
        eyes: ArrayLike,
        forwards: ArrayLike,
        *,
        radius: ArrayLike = 10.0,
        inner_radius: ArrayLike = 0.0,
        angle: ArrayLike = 2 * np.pi / 3,
        vertical_angle: ArrayLike = np.pi,
        cone: ArrayLike = False,
        occlusion: ArrayLike = True,
    ) -> "Gazes":
        """Gazes from values that are each given once, or once for every gaze."""
        eyes, forwards = np.broadcast_arrays(np.atleast_2d(eyes), np.atleast_2d(forwards))
        count = len(eyes)
        return cls(
            eyes.astype(float),
            forwards / length(forwards.astype(float))[:, None],
            np.full(count, radius, dtype=float),
            np.full(count, inner_radius, dtype=float),
            np.full(count, angle, dtype=float),
            np.full(count, vertical_angle, dtype=float),
            np.full(count, cone, dtype=bool),
            np.full(count, occlusion, dtype=bool),
        )

    def __len__(self) -> int:
        return len(self.eyes)

    def __getitem__(self, chosen: Ints | Bools | slice) -> "Gazes":
        return Gazes(*(getattr(self, column.name)[chosen] for column in fields(self)))

    def contains(self, points: Points) -> Bools:
        """Whether each point is in range and in view, walls aside."""
        offsets = points - self.eyes
        distance = length(offsets)
        in_range = (distance <= self.radius * (1 + LIMIT_SLACK)) & (
            distance >= self.inner_radius * (1 - LIMIT_SLACK)
        )
        half = self.angle / 2 + LIMIT_SLACK
        off_axis = np.arctan2(length(np.cross(self.forwards, offsets)), dot(self.forwards, offsets))
        bearing = np.abs(wrap_angle(_heading(offsets) - _heading(self.forwards)))
        bearing = np.where(length(offsets[..., :2]) > 0, bearing, 0.0)
        rise = np.abs(_pitch(offsets) - _pitch(self.forwards))
        level = (rise <= self.vertical_angle / 2 + LIMIT_SLACK) | (
            self.vertical_angle >= np.pi - LIMIT_SLACK
        )
        inside: Bools = in_range & np.where(self.cone, off_axis <= half, (bearing <= half) & level)
        return inside

    def sees(self, points: Points, stage: Stage, times: ArrayLike = 0.0) -> Bools:
        """Whether each point (m, 3) is inside and in the open. m is n, or either of them is 1."""
        seen = self.contains(points)
        rays = np.flatnonzero(seen & self.occlusion)
        if len(rays):
            eyes = self.eyes[0] if len(self) == 1 else self.eyes[rays]
            ends = np.broadcast_to(points, (len(seen), 3))[rays]
            moments = np.asarray(times)[rays] if np.ndim(times) else times
            seen[rays] = ~stage.sight_blocked(eyes, ends, moments)
        return seen


def _heading(vectors: Points) -> Floats:
    return np.arctan2(vectors[..., 1], vectors[..., 0])


def _pitch(vectors: Points) -> Floats:
    return np.arctan2(vectors[..., 2], length(vectors[..., :2]))
