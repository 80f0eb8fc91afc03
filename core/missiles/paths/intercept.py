"""When a straight shot meets a target that keeps its velocity."""

import numpy as np
from numpy.typing import ArrayLike

from ...numerics.arrays import Floats, Points, dot


def intercept_times(
    offsets: Points, velocities: Points, speeds: ArrayLike, head_starts: ArrayLike = 0.0
) -> Floats:
    """Seconds (...) to the earliest meeting, or inf where the target cannot be caught.

    `offsets` (..., 3) lead from each shooter to its target, so the aim is
    `offsets + velocities * time`. A shot has covered `head_starts` metres at time 0, as from
    the muzzle of a barrel; a target within that distance is met at once.
    """
    speed, head_start = np.asarray(speeds, dtype=float), np.asarray(head_starts, dtype=float)
    # |offset + velocity t| = head_start + speed t, squared, is a t² + 2 b t + c = 0.
    a = dot(velocities, velocities) - speed**2
    b = dot(offsets, velocities) - speed * head_start
    c = dot(offsets, offsets) - head_start**2
    with np.errstate(divide="ignore", invalid="ignore"):
        # This form of the roots stays exact when the two speeds are equal and `a` vanishes.
        q = -(b + np.copysign(np.sqrt(b * b - a * c), b))
        roots = np.stack([q / a, c / q])
        real = (roots >= 0) & (head_start + speed * roots >= 0)
    earliest = np.where(real, roots, np.inf).min(axis=0)
    return np.where((c <= 0) & (head_start >= 0), 0.0, earliest)
