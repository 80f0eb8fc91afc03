"""Lines through points (k, d), and totals along them."""

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Bools, Floats, length
from .tolerances import TINY


def segment_lengths(points: Floats) -> Floats:
    """The distance (k - 1,) from each point to the next."""
    return length(np.diff(points, axis=0))


def without_repeats(points: Floats) -> Floats:
    """`points` without those that equal the one before."""
    distinct: Floats = points[np.append(True, segment_lengths(points) > 0)]
    return distinct


def running_total(steps: Floats) -> Floats:
    """The sums (..., m + 1) of `steps` (..., m) so far, starting at 0."""
    totals = np.zeros((*steps.shape[:-1], steps.shape[-1] + 1))
    np.cumsum(steps, axis=-1, out=totals[..., 1:])
    return totals


def total_along(points: Floats, rates: Floats) -> Floats:
    """The running total (k,) of `rates` (k,) a metre, which change evenly between the points."""
    return running_total(segment_lengths(points) * (rates[1:] + rates[:-1]) / 2)


def interpolated(at: ArrayLike, samples: Floats, rows: Floats) -> Floats:
    """`rows` (k, d) at ascending `samples` (k,), blended to (..., d). The ends hold."""
    return np.stack([np.interp(np.asarray(at), samples, column) for column in rows.T], axis=-1)


def outside_holds(samples: Floats) -> Bools:
    """Which of `samples` (n, ...) are needed: all but those in the middle of a hold."""
    rows = samples.reshape(len(samples), -1)
    differs = (rows[1:] != rows[:-1]).any(axis=1)
    needed: Bools = np.append(True, differs) | np.append(differs, True)
    return needed


def simplified_lines(lines: list[Floats], tolerance: float) -> list[Floats]:
    """Of each line (k, d), points whose line is within `tolerance` of all: Douglas–Peucker."""
    if not lines:
        return []
    points, ends = np.vstack(lines), np.cumsum([len(line) for line in lines])
    kept = np.zeros(len(points), dtype=bool)
    kept[0] = kept[ends - 1] = kept[ends[:-1]] = True
    while True:
        corners = np.flatnonzero(kept)
        spans = np.cumsum(kept).clip(max=len(corners) - 1)
        starts = points[corners[spans - 1]]
        ways, offsets = points[corners[spans]] - starts, points - starts
        shares = (offsets * ways).sum(axis=1) / np.maximum((ways * ways).sum(axis=1), TINY)
        gaps = length(offsets - shares.clip(0, 1)[:, None] * ways)
        worst = (gaps > tolerance) & (gaps == np.maximum.reduceat(gaps, corners[:-1])[spans - 1])
        if not worst.any():
            return np.split(points[kept], corners.searchsorted(ends[:-1]))
        kept |= worst
