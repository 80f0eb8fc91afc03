"""Array types and the small operations that all of core shares."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..errors import EncounterError

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Points: TypeAlias = Floats  # (..., 3)
Vec3: TypeAlias = Floats  # (3,)
# Places on the ground as x + iy. Of `a.conj() * b`, real is the dot and imag the cross product.
Flat: TypeAlias = NDArray[np.complex128]

UP: Vec3 = np.array([0.0, 0.0, 1.0])
UP.flags.writeable = False


def as_points(values: ArrayLike, what: str = "Points") -> Points:
    """`values` as finite float64 (..., 3), or an error that calls them `what`."""
    try:
        points = np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError):
        raise EncounterError(f"{what} must be numbers, three to a point") from None
    if points.shape[-1:] != (3,):
        raise EncounterError(f"{what} must have x, y and z, but the shape is {points.shape}")
    if not np.isfinite(points).all():
        raise EncounterError(f"{what} must be finite numbers")
    return points


def dot(a: Floats, b: Floats) -> Floats:
    """Dot products along the last axis, with broadcasting."""
    products: Floats = np.einsum("...i,...i->...", a, b)
    return products


def length(vectors: Floats) -> Floats:
    return np.sqrt(dot(vectors, vectors))


def unit(vectors: Floats, fallback: ArrayLike = 0.0) -> Floats:
    """`vectors` at length 1, with `fallback` in place of a zero vector."""
    lengths = length(vectors)[..., None]
    if lengths.min(initial=1.0) > 0:
        return vectors / lengths
    return np.where(lengths > 0, vectors / np.where(lengths > 0, lengths, 1.0), fallback)


def flat(points: Floats) -> Flat:
    """Points (..., 2 or 3) as seen from above."""
    return np.asarray(points[..., 0] + 1j * points[..., 1])


def turned(vectors: Floats, turns: Floats) -> Floats:
    """`vectors` (..., 2 or 3), each turned about the vertical by its angle."""
    level = flat(vectors) * np.exp(1j * turns)
    result = vectors.copy()
    result[..., 0], result[..., 1] = level.real, level.imag
    return result


def wrap_angle(angles: Floats) -> Floats:
    """The same directions, in [-π, π)."""
    wrapped: Floats = (angles + np.pi) % (2 * np.pi) - np.pi
    return wrapped


def smoothstep(progress: Floats) -> Floats:
    clamped = np.clip(progress, 0.0, 1.0)
    eased: Floats = clamped * clamped * (3.0 - 2.0 * clamped)
    return eased


def transformed(matrices: Floats, points: Points) -> Points:
    """`points` (..., 3) through one matrix (4, 4), or through one each (..., 4, 4)."""
    if matrices.ndim == 2:
        return points @ matrices[:3, :3].T + matrices[:3, 3]
    turned: Points = np.einsum("...ij,...j->...i", matrices[..., :3, :3], points)
    return turned + matrices[..., :3, 3]


def ragged_ranges(starts: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """All of `range(start, start + count)` end to end: each value's row, and the values."""
    rows = np.repeat(np.arange(len(counts)), counts)
    return rows, np.arange(len(rows)) + (starts - (np.cumsum(counts) - counts))[rows]


def true_runs(flags: Bools) -> Ints:
    """The first and last index (k, 2) of each unbroken run of True in `flags` (n,)."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False))
    runs: Ints = edges.reshape(-1, 2) - np.array([0, 1])
    return runs
