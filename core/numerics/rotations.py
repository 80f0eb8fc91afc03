"""Rotations in batches: matrices (..., 3, 3), and quaternions (..., 4) as w, x, y, z."""

import numpy as np

from .arrays import Floats, Points, dot, length, unit


def rotation_of(matrices: Floats) -> Floats:
    """The rotation in transforms (..., 3 or 4, 3 or 4), without scale, shear or mirroring.

    As in Blender, a mirrored transform counts as scaled by -1 on all three axes.
    """
    axes = np.swapaxes(unit(np.swapaxes(matrices[..., :3, :3], -1, -2)), -1, -2)
    axes = np.where(np.linalg.det(axes)[..., None, None] < 0, -axes, axes)
    left, _, right = np.linalg.svd(axes)
    # A transform flattened by a scale of 0 can still come out of the SVD mirrored.
    left[..., 2] *= np.sign(np.linalg.det(left @ right))[..., None]
    rotations: Floats = left @ right
    return rotations


def quaternions_of(rotations: Floats) -> Floats:
    """Unit quaternions, of either sign: see `without_sign_flips`."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = np.moveaxis(rotations, (-2, -1), (0, 1))
    # Each row is the quaternion times one of its own components; the longest loses least.
    rows = np.array(
        [
            [1 + xx + yy + zz, zy - yz, xz - zx, yx - xy],
            [zy - yz, 1 + xx - yy - zz, xy + yx, xz + zx],
            [xz - zx, xy + yx, 1 - xx + yy - zz, yz + zy],
            [yx - xy, xz + zx, yz + zy, 1 - xx - yy + zz],
        ]
    )
    rows = np.moveaxis(rows, (0, 1), (-2, -1))
    best = np.argmax(np.diagonal(rows, axis1=-2, axis2=-1), axis=-1)
    return unit(np.take_along_axis(rows, best[..., None, None], axis=-2)[..., 0, :])


def rotations_of(quaternions: Floats) -> Floats:
    """Quaternions need not be unit, and one of 0 is no rotation."""
    w, x, y, z = np.moveaxis(unit(quaternions, (1.0, 0.0, 0.0, 0.0)), -1, 0)
    rows = np.array(
        [
            [1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)],
            [2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)],
            [2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)],
        ]
    )
    return np.moveaxis(rows, (0, 1), (-2, -1))


def turn_about(rotation_vectors: Points) -> Floats:
    """Right-handed rotations about each vector (..., 3), by its length in radians."""
    half = length(rotation_vectors)[..., None] / 2
    return rotations_of(np.concatenate([np.cos(half), np.sin(half) * unit(rotation_vectors)], -1))


def without_sign_flips(quaternions: Floats) -> Floats:
    """The same rotations (..., n, 4), each on the side of its predecessor, so keys blend."""
    flips = np.where(dot(quaternions[..., 1:, :], quaternions[..., :-1, :]) < 0, -1.0, 1.0)
    steady = quaternions.copy()
    steady[..., 1:, :] *= np.cumprod(flips, axis=-1)[..., None]
    return steady
