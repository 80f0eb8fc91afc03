"""Cubic curves: smooth values between samples, and a Bezier spline with few points."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ...numerics.arrays import Floats, Ints, Points, length
from ...numerics.groups import first_rows

# Far above the rounding of a path 5 km long, and far below the size of its shortest ramp.
SLOPE_STEP = 1e-6
PROBES = np.array([0.25, 0.5, 0.75])
FIT_ROUNDS = 6


def hermite(start: Floats, leaving: Floats, end: Floats, arriving: Floats, share: Floats) -> Floats:
    """The cubic between two points with these slopes, at `share` of the way. Exact at the ends."""
    rest = 1.0 - share
    eased = share * share * (1.0 + 2.0 * rest)
    bend = share * rest * (rest * leaving - share * arriving)
    points: Floats = (1.0 - eased) * start + eased * end + bend
    return points


def locate(progress: Floats, spans: int) -> tuple[Ints, Floats]:
    """Which of `spans` equal spans each `progress` (m,) is in, and how far along it (m, 1)."""
    index = np.clip((progress * spans).astype(np.intp), 0, spans - 1)
    return index, (progress * spans - index)[:, None]


def smooth_weights(progress: Floats, nodes: int) -> Floats:
    """The matrix (m, nodes) that takes evenly spaced nodes to a smooth curve through them."""
    values = np.eye(nodes)
    slopes = np.gradient(values, axis=0, edge_order=2)
    span, share = locate(progress, nodes - 1)
    return hermite(values[span], slopes[span], values[span + 1], slopes[span + 1], share)


@dataclass(frozen=True, eq=False)
class Bezier:
    points: Points  # (k, 3), 2 or more
    left_handles: Points  # (k, 3)
    right_handles: Points  # (k, 3)

    def at(self, progress: Floats) -> Points:
        """Positions (m, 3), with an equal share of `progress` (m,) for each segment."""
        span, share = locate(progress, len(self.points) - 1)
        leaving = 3.0 * (self.right_handles - self.points)[span]
        arriving = 3.0 * (self.points - self.left_handles)[span + 1]
        return hermite(self.points[span], leaving, self.points[span + 1], arriving, share)


def fit_bezier(
    path: Callable[[Floats], Points], breaks: Sequence[float], tolerance: float, most_spans: int
) -> tuple[Bezier, Floats]:
    """A spline within `tolerance` of `path`, and the progress (k,) at each of its points.

    `breaks` ascend from 0 to 1 and mark where the path's curvature jumps. Each gets a point.
    """
    widths = np.diff(breaks)
    spans = np.ones(len(widths), dtype=np.intp)
    for _ in range(FIT_ROUNDS):
        knots = np.interp(
            np.arange(spans.sum() + 1), np.concatenate([[0], np.cumsum(spans)]), breaks
        )
        bezier = _through(path, knots)
        probes = ((np.arange(len(knots) - 1)[:, None] + PROBES) / (len(knots) - 1)).ravel()
        errors = length(bezier.at(probes) - path(np.interp(probes, _even(len(knots)), knots)))
        worst = np.maximum.reduceat(errors, first_rows(spans) * len(PROBES))
        # A cubic's error falls with the fourth power of the number of spans.
        needed = np.ceil(spans * (worst / tolerance) ** 0.25)
        needed = np.clip(needed, spans, np.maximum(np.ceil(most_spans * widths), 8))
        if (needed == spans).all():
            break
        spans = needed.astype(np.intp)
    return bezier, knots


def _even(count: int) -> Floats:
    return np.linspace(0.0, 1.0, count)


def _through(path: Callable[[Floats], Points], knots: Floats) -> Bezier:
    before, after = np.maximum(knots - SLOPE_STEP, 0.0), np.minimum(knots + SLOPE_STEP, 1.0)
    behind, points, ahead = np.split(path(np.concatenate([before, knots, after])), 3)
    slopes = (ahead - behind) / (after - before)[:, None]
    reach = np.pad(np.diff(knots), 1, mode="edge")[:, None] / 3.0
    return Bezier(points, points - slopes * reach[:-1], points + slopes * reach[1:])
