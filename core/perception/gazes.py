"""Attack sectors placed in the world, and the one answer to "does this guard see that point?"."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..numerics.arrays import UP, Bools, Floats, Ints, Points, length, transformed, turned, unit
from ..numerics.tolerances import SLACK
from ..world.level import AnimatedLevel

# A point straight above or below the eye, but for rounding, is at every bearing.
OVERHEAD = 1e-12
# Far more than float32 noise in a rotation, and far less than anyone sees: 0.006°.
LEAN = 1e-4
# An eye this near a surface, along its gaze, is mounted on it.
MOUNTED = 1e-3  # metres


class Limits(NamedTuple):
    too_far: Bools
    too_near: Bools
    too_wide: Bools
    too_steep: Bools


@dataclass(frozen=True, eq=False)
class Gazes:
    """n sectors: one guard over n frames, or n guards at one moment.

    Against points (..., n, 3) each gaze takes its own; a single gaze takes any number.
    `ranges` multiplies the radius for each point: it is 1 less the concealment there.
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

    @classmethod
    def joined(cls, parts: Sequence["Gazes"]) -> "Gazes":
        return cls(*map(np.concatenate, zip(*(one.columns for one in parts), strict=True)))

    @property
    def columns(self) -> tuple[Any, ...]:
        return tuple(vars(self).values())

    def __len__(self) -> int:
        return len(self.eyes)

    def __getitem__(self, chosen: Ints | Bools | slice) -> "Gazes":
        return Gazes(*[column[chosen] for column in self.columns])

    def moved(self, moves: Floats) -> "Gazes":
        """After rigid `moves`: one (4, 4), or one for each."""
        forwards = np.einsum("...ij,...j->...i", moves[..., :3, :3], self.forwards)
        return replace(self, eyes=transformed(moves, self.eyes), forwards=forwards)

    def off_its_mount(self, level: AnimatedLevel) -> "Gazes":
        """One guard's gazes, moved just clear of the surface that its first eye lies on.

        Snapping leaves a camera on its wall or a hair inside it, to see through it or be blind.
        """
        eye, reach = self.eyes[:1], MOUNTED * self.forwards[:1]
        behind = level.first_hit(eye + reach, eye - reach, through_glass=True).normals
        return replace(self, eyes=self.eyes + MOUNTED * behind) if behind.any() else self

    def carried(self, pivots: Points, places: Points, turns: Floats) -> "Gazes":
        """Each turned about an upright pivot, which then moves to its place."""
        eyes = places + turned(self.eyes - pivots, turns)
        return replace(self, eyes=eyes, forwards=turned(self.forwards, turns))

    def table(self) -> Floats:
        """All the numbers of each gaze as one row, to tell which gazes are equal."""
        return np.column_stack(self.columns)

    @property
    def headings(self) -> Floats:
        """Each forward's angle from +X towards +Y. One that is exactly vertical counts as +X."""
        x, y, _ = self.forwards.T + 0.0  # adding 0 turns -0.0 into 0.0
        headings: Floats = np.arctan2(y, x)
        return headings

    @property
    def pitches(self) -> Floats:
        x, y, z = self.forwards.T
        pitches: Floats = np.arctan2(z, np.hypot(x, y))
        return pitches

    @property
    def limited_vertically(self) -> Bools:
        return ~self.cone & (self.vertical_angle < np.pi - SLACK)

    def limits(self, points: Points, ranges: Floats | float = 1.0) -> Limits:
        """Which of the sector's limits each point breaks."""
        x, y, z = (points[..., axis] - self.eyes[:, axis] for axis in range(3))
        distance, headings = np.sqrt(x * x + y * y + z * z), self.headings
        cos, sin = np.cos(headings), np.sin(headings)
        ahead, aside = x * cos + y * sin, y * cos - x * sin
        too_steep = np.zeros(distance.shape, dtype=bool)
        if self.limited_vertically.any():
            rise = np.abs(np.arctan2(z, np.sqrt(x * x + y * y)) - self.pitches)
            too_steep = (rise > self.vertical_angle / 2 + SLACK) & self.limited_vertically
            too_steep &= distance > 0
        if self.cone.any():
            # A cone is a fan's test on axes tilted to its pitch, with up counted as aside.
            tilts = self.pitches * self.cone
            cos, sin = np.cos(tilts), np.sin(tilts)
            ahead, above = ahead * cos + z * sin, (z * cos - ahead * sin) * self.cone
            aside = np.sqrt(aside * aside + above * above)
        half = np.minimum(self.angle / 2 + SLACK, np.pi)
        # The sine of the angle by which the point is past the edge, times its distance.
        past_edge = np.abs(aside) * np.cos(half) - ahead * np.sin(half)
        return Limits(
            ~(distance <= self.radius * (1 + SLACK) * ranges) | (ranges == 0),
            distance < self.inner_radius * (1 - SLACK),
            (past_edge > OVERHEAD * distance) & (half < np.pi),
            too_steep,
        )

    def contains(self, points: Points, ranges: Floats | float = 1.0) -> Bools:
        """Whether each point is in range and in view, walls aside."""
        too_far, too_near, too_wide, too_steep = self.limits(points, ranges)
        return ~(too_far | too_near | too_wide | too_steep)

    def sees(
        self,
        points: Points,
        level: AnimatedLevel,
        times: ArrayLike = 0.0,
        ranges: Floats | float = 1.0,
    ) -> Bools:
        """Whether each point (m, 3) is inside and in the open. m is n, or either of them is 1."""
        seen = self.contains(points, ranges)
        rays = np.flatnonzero(seen & self.occlusion)
        if len(rays):
            eyes = self.eyes[0] if len(self) == 1 else self.eyes[rays]
            ends = np.broadcast_to(points, (len(seen), 3))[rays]
            moments = np.asarray(times)[rays] if np.ndim(times) else times
            seen[rays] = ~level.sight_blocked(eyes, ends, moments)
        return seen


def level_axes(heading: float) -> Points:
    """The unit vectors (3, 3) ahead, to the left and up, for someone who faces `heading`."""
    cos, sin = np.cos(heading), np.sin(heading)
    return np.array([(cos, sin, 0.0), (-sin, cos, 0.0), UP])


def with_heading(forwards: Points, tops: Points) -> Points:
    """Unit `forwards` (n, 3), where those that point straight up or down lean by a hair.

    A fan needs a heading. These keep the one that they had on the way there, which the top of the
    head, `tops`, gives away: it points ahead when looking down, and behind when looking up.
    """
    vertical = length(forwards[:, :2]) < LEAN
    if not vertical.any():
        return forwards
    ahead = unit(tops * (1.0, 1.0, 0.0), (1.0, 0.0, 0.0)) * -forwards[:, 2:]
    return unit(np.where(vertical[:, None], forwards * UP + LEAN * ahead, forwards))
