"""Where missiles fly: the spiral wound about each axis, and the curve that shows it."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...numerics.arrays import Floats, Ints, Points, Vec3, unit
from ...numerics.polylines import segment_lengths
from .axes import axis_nodes
from .frames import headings_of, untwisted_sides
from .spiral import envelope, offsets, pinches
from .splines import Bezier, fit_bezier, smooth_weights
from .vias import Vias
from .volley import WANDER_WAVES, Ends, Volley

# The curve is promised to within 0.5% of the radius; the rest covers what its probes miss.
CURVE_TOLERANCE = 0.004
# With no radius to measure by, this share of the length is too little to see.
AXIS_TOLERANCE = 2e-4
SAMPLES_A_TURN = 40
SAMPLES_A_PINCH = 16
FEWEST_SAMPLES = 160
# Wander is a sum of waves: each twice as fast and half as high as the one before.
OCTAVES = 2.0 ** np.arange(WANDER_WAVES)
SLOWEST_WAVE = 0.6  # cycles a flight, and up to twice that


@dataclass(frozen=True, eq=False)
class Paths:
    """The paths of some of a volley's missiles, given when each launches and hits."""

    volley: Volley
    ends: Ends
    missiles: Ints  # (n,), their numbers in the volley; 0 is the first
    launches: Floats  # (n,)
    hits: Floats  # (n,)
    plain: "Paths | None" = None  # what an edited curve stands in for
    vias: Vias | None = None

    @classmethod
    def without_variation(cls, volley: Volley, ends: Ends, hit: float) -> "Paths":
        """The first missile's path, without wander, fan-out, notes, hand edits or shifted aim."""
        variation = replace(volley.variation, wander=0.0, fan_out=0.0)
        course = replace(volley.course, edited=None, clearance=None)
        plain = replace(volley, count=1, salvos=1, variation=variation, course=course, notes={})
        ends = replace(ends, shifts=None, vias={})
        return cls(plain, ends, np.array([0]), np.array([volley.timing.launch]), np.array([hit]))

    @property
    def ignitions(self) -> Floats:
        """When (n,) each missile sets off along its path."""
        return self.launches + self.volley.timing.unlit

    @cached_property
    def axes(self) -> tuple[Points, Points, Points]:
        """Nodes (n, k, 3) along each axis, and the directions right of and below them."""
        nodes = axis_nodes(
            self.volley, self.ends, self.missiles, self.launches, self.hits, self.vias
        )
        headings = headings_of(nodes)
        sides = untwisted_sides(headings)
        return nodes, sides, np.cross(headings, sides)

    def points(self, progress: Floats) -> Points:
        """Positions (n, m, 3) at `progress` (m,), which sets the shape and not the pace."""
        nodes, sides, downs = self.axes
        traits, rows = self.volley.traits, self.missiles[:, None]
        right, below = offsets(
            self.volley.spiral,
            progress,
            widen=traits.widen[rows],
            wind=traits.wind[rows],
            turn=traits.turn[rows],
        )
        if self.volley.variation.wander:
            right, below = np.stack([right, below]) + self._wander(progress)
        weights = smooth_weights(progress, nodes.shape[1])
        points: Points = weights @ nodes
        points += right[..., None] * (weights @ sides) + below[..., None] * (weights @ downs)
        edited = self.volley.course.edited
        if edited is not None and self.plain is not None:
            # Every missile is moved as the curve was, so the first flies the curve itself.
            _, knots = self.plain.curve
            same_place = np.interp(progress, knots, np.linspace(0.0, 1.0, len(knots)))
            points += edited.at(same_place) - self.plain.points(progress)
        return points

    def sampled(self) -> Points:
        """Each path (n, m, 3) in even steps of progress, fine enough for a cubic between them."""
        points = self.points(np.linspace(0.0, 1.0, sample_count(self.volley)))
        if self.vias is not None:
            self.vias.pin(points)
        return points

    def sampled_axes(self) -> Points:
        """The places (n, m, 3) on each axis that `sampled` winds about."""
        nodes = self.axes[0]
        return (
            smooth_weights(np.linspace(0.0, 1.0, sample_count(self.volley)), len(nodes[0])) @ nodes
        )

    @cached_property
    def curve(self) -> tuple[Bezier, Floats]:
        """The first path as a spline that is small enough to edit, and its points' progress."""
        spiral = self.volley.spiral
        ramp, taper = pinches(spiral)
        breaks = sorted({0.0, round(ramp, 5), round(1.0 - taper, 5), 1.0})
        tolerance = CURVE_TOLERANCE * spiral.radius
        if not spiral.radius:
            breaks = [0.0, 1.0]
            tolerance = AXIS_TOLERANCE * float(segment_lengths(self.axes[0][0]).sum())
        most_spans = 96 + math.ceil(10 * abs(spiral.turns))
        return fit_bezier(lambda progress: self.points(progress)[0], breaks, tolerance, most_spans)

    def widest_ring(self) -> tuple[Vec3, Vec3, Vec3, float]:
        """Where the first spiral is at its widest, as a centre, its heading, and a slant
        direction across it that shows in every axis view; and the share of the radius there.
        """
        nodes, sides, downs = (table[0] for table in self.axes)
        shares = envelope(self.volley.spiral, np.linspace(0.0, 1.0, len(nodes)))
        widest = np.flatnonzero(shares == shares.max())
        node = widest[len(widest) // 2]
        side, down = sides[node], downs[node]
        return nodes[node], np.cross(side, down), unit(side - down), float(shares[node])

    def _wander(self, progress: Floats) -> Floats:
        """Metres (2, n, m) to the right and down, fading to nothing at both ends."""
        pace, phase = self.volley.traits.waves[self.missiles].transpose(3, 1, 0, 2)
        cycles = (SLOWEST_WAVE * OCTAVES * (1.0 + pace))[..., None, :] * progress[:, None]
        heights = self.volley.variation.wander / OCTAVES / (1.0 / OCTAVES).sum()
        waves = np.sin(math.tau * (cycles + phase[..., None, :])) @ heights
        wander: Floats = waves * np.sin(np.pi * progress) ** 2
        return wander


def sample_count(volley: Volley) -> int:
    """The same for any count and frame rate, so that neither changes a path."""
    spiral, course = volley.spiral, volley.course
    turns = abs(spiral.turns) * (1.0 + volley.variation.turns)
    needs = [FEWEST_SAMPLES, SAMPLES_A_TURN * turns, SAMPLES_A_PINCH / min(pinches(spiral))]
    if course.guide is not None or course.gravity:
        needs.append(4 * FEWEST_SAMPLES)
    if course.edited is not None:
        needs.append(SAMPLES_A_PINCH * len(course.edited.points))
    return math.ceil(max(needs)) + 1
