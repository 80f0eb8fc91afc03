"""The three angles that engines show, to and from rotation matrices on their own axes.

Every engine turns about its up axis, then tilts, then rolls, so one pair of functions serves
them all. Angles here are (..., 3) radians in that order: heading, tilt, roll.
"""

from dataclasses import dataclass

import numpy as np

from ..numerics.arrays import Bools, Floats, length, wrap_angle
from ..numerics.rotations import turn_about

# Nearer to straight up than this (in radians), float32 noise decides heading against roll.
GIMBAL_LOCK = 2e-6


@dataclass(frozen=True)
class AngleOrder:
    axes: tuple[int, int, int]  # that heading, tilt and roll turn about
    signs: tuple[float, float, float]  # -1 where the engine's angle runs against the usual matrix
    shown: tuple[int, int, int]  # heading, tilt and roll's places among the engine's three numbers

    def rotations(self, angles: Floats) -> Floats:
        """Matrices (..., 3, 3) from angles (..., 3) in the engine's own order."""
        signed = angles[..., self.shown] * np.array(self.signs)
        heading, tilt, roll = (
            turn_about(signed[..., step, None] * np.eye(3)[axis])
            for step, axis in enumerate(self.axes)
        )
        rotations: Floats = heading @ tilt @ roll
        return rotations

    def angles(self, rotations: Floats) -> Floats:
        """Angles (..., 3) in the engine's order, with tilt within ±90°. Straight up, roll is 0."""
        return self._as_shown(self._solve(rotations)[0])

    def steady_angles(self, rotations: Floats) -> Floats:
        """Angles (n, 3) of a motion (n, 3, 3), which run on past ±180° and over the vertical."""
        angles, locked = self._solve(rotations)
        for index in np.flatnonzero(locked[1:]) + 1:
            # Only a sum or difference of heading and roll is known here, so keep the last roll.
            up, _, nose = self.axes
            roll = angles[index - 1, 2]
            angles[index, 0] -= np.sign(rotations[index, up, nose]) * roll
            angles[index, 2] = roll
        # Each rotation has a second set of angles. Change sets wherever that is the shorter step.
        other = angles * np.array([1.0, -1.0, 1.0]) + np.pi
        stay = np.abs(wrap_angle(angles[1:] - angles[:-1])).sum(axis=1)
        change = np.abs(wrap_angle(other[1:] - angles[:-1])).sum(axis=1)
        use_other = np.concatenate([[False], np.cumsum(change < stay) % 2 == 1])
        return self._as_shown(np.unwrap(np.where(use_other[:, None], other, angles), axis=0))

    def _solve(self, rotations: Floats) -> tuple[Floats, Bools]:
        up, side, nose = self.axes
        # Both orders in use, Y X Z and Z Y X, run against the cycle X Y Z.
        level = length(rotations[..., (side, nose), nose])
        locked = level < GIMBAL_LOCK
        tilt = np.arctan2(-rotations[..., up, nose], level)
        heading = np.where(
            locked,
            np.arctan2(-rotations[..., nose, side], rotations[..., side, side]),
            np.arctan2(rotations[..., side, nose], rotations[..., nose, nose]),
        )
        # Roll is whatever the heading leaves, which stays exact beside the vertical.
        cos, sin = np.cos(heading)[..., None], np.sin(heading)[..., None]
        across = cos * rotations[..., side, :] - sin * rotations[..., nose, :]
        roll = np.where(locked, 0.0, np.arctan2(-across[..., up], across[..., side]))
        return np.stack([heading, tilt, roll], axis=-1), locked

    def _as_shown(self, angles: Floats) -> Floats:
        shown = np.empty_like(angles)
        shown[..., self.shown] = angles * np.array(self.signs) + 0.0
        return shown


# Unity and Godot: x, y, z, applied as y, then x, then z.
EULER_YXZ = AngleOrder(axes=(1, 0, 2), signs=(1.0, 1.0, 1.0), shown=(1, 0, 2))
# Unreal: pitch (nose up), yaw (turn right), roll (right side down).
PITCH_YAW_ROLL = AngleOrder(axes=(2, 1, 0), signs=(1.0, -1.0, -1.0), shown=(1, 0, 2))
