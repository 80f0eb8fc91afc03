"""Convex polygons on the ground plane, in batches. A point is the complex number x + iy."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..numerics.arrays import Flat, Floats, Ints, ragged_ranges
from ..numerics.groups import first_rows

# Of r²: what rounding leaves of a polygon that misses the disc.
AREA_NOISE = 1e-12


def value_at(functions: Floats, points: Flat) -> Floats:
    """ax + by + c for `functions` (3, ...): a plane's height, or the distance from a line."""
    values: Floats = functions[0] * points.real + functions[1] * points.imag + functions[2]
    return values


@dataclass(frozen=True, eq=False)
class Polygons:
    """Counter-clockwise outlines, end to end in one array."""

    corners: Flat  # (m,)
    counts: Ints  # (n,), each at least 1

    @classmethod
    def rectangles(cls, lows: Flat, highs: Flat) -> "Polygons":
        corners = [lows, highs.real + 1j * lows.imag, highs, lows.real + 1j * highs.imag]
        return cls(np.stack(corners, axis=1).ravel(), np.full(len(lows), 4))

    @classmethod
    def joined(cls, parts: Sequence["Polygons"]) -> "Polygons":
        return cls(
            np.concatenate([part.corners for part in parts]),
            np.concatenate([part.counts for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.counts)

    @cached_property
    def starts(self) -> Ints:
        return first_rows(self.counts)

    @cached_property
    def following(self) -> Ints:
        """The index (m,) of each corner's successor."""
        following = np.arange(1, len(self.corners) + 1)
        following[self.starts + self.counts - 1] = self.starts
        return following

    def take(self, chosen: Ints) -> "Polygons":
        counts = self.counts[chosen]
        return Polygons(self.corners[ragged_ranges(self.starts[chosen], counts)[1]], counts)

    def moved(self, offsets: Flat) -> "Polygons":
        return Polygons(self.corners + np.repeat(offsets, self.counts), self.counts)

    def values(self, functions: Floats) -> Floats:
        """Each polygon's functions (3, ..., n) at its corners: (..., m)."""
        return value_at(np.repeat(functions, self.counts, axis=-1), self.corners)

    def extremes(self, values: Floats) -> tuple[Floats, Floats]:
        """Each polygon's least and greatest (..., n) of `values` (..., m) at the corners."""
        return (
            np.minimum.reduceat(values, self.starts, axis=-1),
            np.maximum.reduceat(values, self.starts, axis=-1),
        )

    def boxes(self) -> Floats:
        return np.stack(self.extremes(np.stack([self.corners.real, self.corners.imag])))

    def middles(self) -> Flat:
        return np.asarray(np.add.reduceat(self.corners, self.starts) / self.counts)

    def areas(self) -> Floats:
        spokes = self.moved(-self.corners[self.starts]).corners
        doubled: Floats = (spokes.conj() * spokes[self.following]).imag
        return np.add.reduceat(doubled, self.starts) / 2

    def clipped(self, sides: Floats) -> "Polygons":
        """The parts where `sides` (m,) is 0 or more. Each polygon must have such a corner."""
        ahead = sides[self.following]
        crossed = np.sign(sides) * np.sign(ahead) < 0
        shares = sides / np.where(crossed, sides - ahead, np.inf)
        crossings = self.corners + shares * (self.corners[self.following] - self.corners)
        kept = np.stack([sides >= 0, crossed], axis=1).ravel()
        return Polygons(
            np.stack([self.corners, crossings], axis=1).ravel()[kept],
            np.add.reduceat(kept, 2 * self.starts, dtype=np.intp),
        )

    def halves(self, lines: Floats, tolerances: Floats) -> "Polygons":
        """2n polygons: all that lie before their line (3, n), then all that lie behind it."""
        sides = self.values(lines)
        sides[np.abs(sides) <= np.repeat(tolerances, self.counts)] = 0.0
        return Polygons.joined([self, self]).clipped(np.concatenate([sides, -sides]))

    def areas_in_discs(self, radii: Floats) -> Floats:
        """The area (n,) of each polygon within its radius (n,), above 0, of the origin.

        An edge adds the triangle over its stretch inside the disc, and a sector for the rest.
        """
        x, y = self.corners.real.copy(), self.corners.imag.copy()
        run, rise = x[self.following] - x, y[self.following] - y
        lengths = np.sqrt(run * run + rise * rise)
        scale = 1.0 / np.where(lengths > 0, lengths, 1.0)
        squared = np.repeat(radii * radii, self.counts)
        # Each edge in its own frame: how far it passes from the centre, and places along it.
        offset = (x * rise - y * run) * scale
        start = (x * run + y * rise) * scale
        end = start + lengths
        offset_squared = offset * offset
        half_chord = np.sqrt(np.maximum(squared - offset_squared, 0.0))
        enter = np.minimum(np.maximum(-half_chord, start), end)
        leave = np.minimum(np.maximum(half_chord, start), end)
        # A sector's divisor is at least r² unless it is empty, as at a corner on the centre.
        before = offset * (enter - start) / np.maximum(offset_squared + start * enter, squared)
        after = offset * (end - leave) / np.maximum(offset_squared + leave * end, squared)
        sectors = np.arctan2(before + after, 1.0 - before * after)
        areas = np.add.reduceat(offset * (leave - enter) + squared * sectors, self.starts) / 2
        return np.where(areas > AREA_NOISE * radii * radii, areas, 0.0)
