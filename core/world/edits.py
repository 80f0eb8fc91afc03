"""What an edit changed in the level, so that results far from it can be kept."""

from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from ..numerics.arrays import Vec3
from ..numerics.groups import run_starts
from .geometry import Geometry

Hashes = NDArray[np.uint64]

_hashes: WeakKeyDictionary[Geometry, Hashes] = WeakKeyDictionary()


def changed_triangles(old: Geometry, new: Geometry) -> tuple[Geometry, Geometry]:
    """The triangles that only `old` has, and those that only `new` has."""
    if old is new:
        return (old.only(np.zeros(0, np.intp)),) * 2
    before, after = hashes_of(old), hashes_of(new)
    gone, come = np.ones(len(old), dtype=bool), np.ones(len(new), dtype=bool)
    _, in_old, in_new = np.intersect1d(before, after, assume_unique=True, return_indices=True)
    gone[in_old] = come[in_new] = False
    return old.only(gone), new.only(come)


def digest_within(geometry: Geometry, low: Vec3, high: Vec3) -> int:
    """A number that changes whenever a triangle that touches the box does."""
    lows, highs = geometry.boxes
    return int(hashes_of(geometry)[((lows <= high) & (highs >= low)).all(axis=1)].sum())


def hashes_of(geometry: Geometry) -> Hashes:
    """A different number for each triangle, from all that a result can depend on."""
    if geometry not in _hashes:
        hashes = np.zeros(len(geometry), dtype=np.uint64)
        marks = geometry.owners, geometry.surfaces, geometry.opaque
        for column in (*geometry.triangles.reshape(-1, 9).T, *marks):
            hashes = _scrambled(hashes ^ (column + 0.0).view(np.uint64))
        # Triangles that lie exactly on each other are told apart by their rank.
        order = hashes.argsort(kind="stable")
        places = np.arange(len(order), dtype=np.uint64)
        hashes[order] += places - np.maximum.accumulate(places * run_starts(hashes[order]))
        _hashes[geometry] = hashes
    return _hashes[geometry]


def _scrambled(bits: Hashes) -> Hashes:
    """The finalizer of SplitMix64."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return (bits ^ (bits >> np.uint64(31))) + np.uint64(0x9E3779B97F4A7C15)
