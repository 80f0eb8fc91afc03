"""UnrealScript's vector functions, on one vector or a batch (..., 2, 3 or 4).

`size`, `size_squared` and `size_2d` are VSize, VSizeSq and VSize2D. `random_direction` is VRand,
`mirror_by_normal` is MirrorVectorByNormal, and `component_product` is A * B.
"""

import numpy as np
from numpy.typing import ArrayLike

from ..errors import EncounterError
from ..numerics import arrays
from ..numerics.arrays import Bools, Floats, Points

__all__ = [
    "clamp_length",
    "component_product",
    "cross",
    "dot",
    "is_zero",
    "mirror_by_normal",
    "normal",
    "project_onto",
    "random_direction",
    "size",
    "size_2d",
    "size_squared",
]


def dot(a: ArrayLike, b: ArrayLike) -> Floats:
    return arrays.dot(*_pair(a, b))


def cross(a: ArrayLike, b: ArrayLike) -> Points:
    """Of three components only. The formula is the same in either handedness."""
    first, second = _pair(a, b)
    return np.cross(arrays.as_points(first, "A cross product's vectors"), second)


def component_product(a: ArrayLike, b: ArrayLike) -> Floats:
    first, second = _pair(a, b)
    return first * second


def size(vector: ArrayLike) -> Floats:
    return arrays.length(_vectors(vector))


def size_squared(vector: ArrayLike) -> Floats:
    return dot(vector, vector)


def size_2d(vector: ArrayLike) -> Floats:
    """The length of x and y alone: the distance over the ground."""
    return arrays.length(_vectors(vector)[..., :2])


def normal(vector: ArrayLike) -> Floats:
    """The vector at length 1. A zero vector stays zero."""
    return arrays.unit(_vectors(vector))


def is_zero(vector: ArrayLike) -> Bools:
    zero: Bools = np.logical_not(_vectors(vector).any(axis=-1))
    return zero


def clamp_length(vector: ArrayLike, max_length: float) -> Floats:
    if not max_length >= 0:
        raise EncounterError(f"The greatest length must be 0 or more, not {max_length}")
    vectors = _vectors(vector)
    lengths = arrays.length(vectors)[..., None]
    clamped = arrays.unit(vectors) * np.minimum(lengths, max_length)
    return np.where(lengths > max_length, clamped, vectors)


def random_direction(seed: int | np.random.Generator, count: int | None = None) -> Points:
    """One unit vector (3,), or `count` of them (count, 3), spread evenly over the sphere."""
    shape = (3,) if count is None else (count, 3)
    return arrays.unit(np.random.default_rng(seed).normal(size=shape), arrays.UP)


def mirror_by_normal(vector: ArrayLike, surface_normal: ArrayLike) -> Floats:
    """The vector after a bounce off a surface. The normal may have any length."""
    return _vectors(vector) - 2 * project_onto(vector, surface_normal)


def project_onto(vector: ArrayLike, onto: ArrayLike) -> Floats:
    """The part of `vector` that lies along `onto`, or zero where `onto` is zero."""
    vectors, axes = _pair(vector, onto)
    axes = arrays.unit(axes)
    return axes * arrays.dot(vectors, axes)[..., None]


def _vectors(values: ArrayLike) -> Floats:
    try:
        vectors = np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError):
        raise EncounterError("A vector must be 2, 3 or 4 numbers") from None
    if vectors.shape[-1:] not in ((2,), (3,), (4,)) or not np.isfinite(vectors).all():
        raise EncounterError("A vector must be 2, 3 or 4 finite numbers")
    return vectors


def _pair(a: ArrayLike, b: ArrayLike) -> tuple[Floats, Floats]:
    first, second = _vectors(a), _vectors(b)
    try:
        np.broadcast_shapes(first.shape, second.shape)
    except ValueError:
        raise EncounterError(
            f"The vectors must match in size, but their shapes are {first.shape} and {second.shape}"
        ) from None
    return first, second
