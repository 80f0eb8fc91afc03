"""The Monte Carlo estimate of the areas, for comparison with a game that samples."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..errors import EncounterError
from ..numerics.arrays import Flat, Floats, ragged_ranges
from ..numerics.groups import batches
from .polygons import Polygons

MAX_SAMPLES = 1_000_000
# Points tested in one go, which bounds the memory.
POINTS_A_STEP = 20_000


@dataclass(frozen=True)
class Sampling:
    """Every disc gets the same points, so a ball at rest has a steady estimate."""

    count: int = 10_000
    seed: int = 0

    def __post_init__(self) -> None:
        if not 1 <= self.count <= MAX_SAMPLES or self.seed < 0:
            raise EncounterError(f"Use 1 to {MAX_SAMPLES:,} samples, and a seed of 0 or more")

    @cached_property
    def points(self) -> Flat:
        """Uniform in the unit disc, from left to right."""
        squares, turns = np.random.default_rng(self.seed).random((2, self.count))
        points: Flat = np.sqrt(squares) * np.exp(2j * np.pi * turns)
        return np.sort(points)

    def areas(self, outlines: Polygons, radius: float) -> Floats:
        """The estimated area (n,) of each outline within `radius` of the origin."""
        points = self.points * radius
        (left, bottom), (right, top) = outlines.boxes()
        firsts, ends = np.searchsorted(points.real, [left, right])
        homes = np.full(self.count, len(outlines))  # one each, so that none counts twice
        edges = outlines.corners[outlines.following] - outlines.corners
        for batch in batches(ends - firsts, POINTS_A_STEP):
            tried, samples = ragged_ranges(firsts[batch], (ends - firsts)[batch])
            tried += batch.start
            near = (points.imag[samples] >= bottom[tried]) & (points.imag[samples] <= top[tried])
            tried, samples = tried[near], samples[near]
            pairs, corners = ragged_ranges(outlines.starts[tried], outlines.counts[tried])
            spokes = points[samples[pairs]] - outlines.corners[corners]
            inside = np.ones(len(tried), dtype=bool)
            inside[pairs[(edges[corners].conj() * spokes).imag < 0]] = False
            homes[samples[inside]] = tried[inside]
        hits = np.bincount(homes, minlength=len(outlines) + 1)[:-1]
        return hits * (np.pi * radius**2 / self.count)

    def standard_errors(self, shares: Floats) -> Floats:
        """Of estimated `shares` of a disc, as shares of it too."""
        return np.sqrt(np.maximum(shares * (1 - shares), 0.0) / self.count)
