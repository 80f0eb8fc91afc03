"""One flight as a curve to edit, with the pace that flies it most nearly as before."""

import numpy as np

from ...numerics.arrays import Floats, Points
from ...numerics.polylines import running_total, segment_lengths
from .flights import Flight
from .splines import Bezier, fit_bezier, hermite

TOLERANCE = 2e-4  # share of the length
MOST_SPANS = 24  # and one more for so many of the straight pieces that the flight needs:
PIECES_A_SPAN = 2


def traced(flight: Flight) -> Bezier:
    distances = running_total(segment_lengths(flight.points))
    moving = np.append(True, np.diff(distances) > 0)
    points, shares = flight.points[moving], distances[moving] / distances[-1]
    slopes = np.gradient(points, shares, axis=0, edge_order=2 if len(points) > 2 else 1)

    def path(progress: Floats) -> Points:
        key = np.clip(np.searchsorted(shares, progress) - 1, 0, len(shares) - 2)
        width = (shares[key + 1] - shares[key])[:, None]
        along = (progress - shares[key])[:, None] / width
        return hermite(
            points[key], slopes[key] * width, points[key + 1], slopes[key + 1] * width, along
        )

    most = MOST_SPANS + int(flight.detail / PIECES_A_SPAN)
    return fit_bezier(path, [0.0, 1.0], TOLERANCE * distances[-1], most)[0]


def acceleration_of(flight: Flight) -> float:
    """The `Timing.acceleration` that comes nearest to the flight's pace, by least squares."""
    distances = running_total(segment_lengths(flight.points))
    shares = (flight.times - flight.times[0]) / (flight.times[-1] - flight.times[0])
    bump, lag = shares * (1.0 - shares), shares - distances / distances[-1]
    return float(np.clip(bump @ lag / max(bump @ bump, 1e-12), -1.0, 1.0))
