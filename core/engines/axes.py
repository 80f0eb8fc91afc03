"""Points, directions and rotations between Blender and each engine, both ways."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from ..errors import EncounterError
from ..numerics.arrays import UP, Floats, Points, Vec3, as_points, length
from ..numerics.rotations import quaternions_of, rotation_of, rotations_of
from .angles import EULER_YXZ, PITCH_YAW_ROLL, AngleOrder
from .rotator import UNITS_PER_TURN


@dataclass(frozen=True, eq=False)
class Engine:
    """An engine's axes and units. Get one from `Engine.named`.

    On Blender's side are metres and rotation matrices (..., 3, 3); on the engine's side are the
    numbers that its inspector shows.
    """

    name: str
    label: str
    basis: Floats  # (3, 3), takes a Blender direction to the engine's
    units_per_metre: float
    angle_order: AngleOrder
    units_per_turn: int = 360

    @classmethod
    def named(cls, name: str, *, unreal3_unit: float = 0.01) -> "Engine":
        """`UNITY`, `GODOT`, `UNREAL` or `UNREAL3`, whose unit (in metres) differs by game."""
        if name not in ENGINES:
            raise EncounterError(f"There is no engine {name!r}: choose {', '.join(ENGINES)}")
        if name != "UNREAL3":
            return ENGINES[name]
        if not 0 < unreal3_unit < math.inf:
            raise EncounterError("Unreal 3's unit must be longer than 0: most games use 0.01 m")
        return replace(ENGINES[name], units_per_metre=1 / unreal3_unit)

    @property
    def is_unreal(self) -> bool:
        return self.angle_order is PITCH_YAW_ROLL

    @property
    def is_left_handed(self) -> bool:
        return bool(np.linalg.det(self.basis) < 0)

    @property
    def has_whole_angles(self) -> bool:
        return self.units_per_turn == UNITS_PER_TURN

    @property
    def up(self) -> Vec3:
        return self.direction(UP)

    def point(self, points: ArrayLike) -> Points:
        return self.direction(points) * self.units_per_metre

    def point_to_blender(self, points: ArrayLike) -> Points:
        return self.direction_to_blender(points) / self.units_per_metre

    def direction(self, directions: ArrayLike) -> Points:
        return as_points(directions) @ self.basis.T + 0.0

    def direction_to_blender(self, directions: ArrayLike) -> Points:
        return as_points(directions) @ self.basis + 0.0

    def quaternion(self, rotations: ArrayLike) -> Floats:
        """(..., 4) as x, y, z, w, with w never negative."""
        quaternions = np.roll(quaternions_of(self._rotations(rotations)), -1, axis=-1)
        return np.where(quaternions[..., 3:] < 0, -quaternions, quaternions) + 0.0

    def quaternion_to_blender(self, quaternions: ArrayLike) -> Floats:
        values = np.asarray(quaternions, dtype=float)
        if values.shape[-1:] != (4,) or not (np.isfinite(values).all() and length(values).all()):
            raise EncounterError("A quaternion must be four finite numbers, not all 0")
        return self._to_blender(rotations_of(np.roll(values, 1, axis=-1)))

    def angles(self, rotations: ArrayLike) -> Floats:
        """(..., 3): x, y, z in Unity and Godot, and pitch, yaw, roll in Unreal.

        They are degrees, but for Unreal 3's whole numbers, 65536 to a turn.
        """
        return self._in_units(self.angle_order.angles(self._rotations(rotations)))

    def steady_angles(self, rotations: ArrayLike) -> Floats:
        """As `angles`, for a motion (n, 3, 3): they count on past half a turn, and never jump."""
        motion = self._rotations(rotations)
        if motion.ndim != 3:
            raise EncounterError("A motion must be a sequence of rotations: use angles for one")
        return self._in_units(self.angle_order.steady_angles(motion))

    def angles_to_blender(self, angles: ArrayLike) -> Floats:
        radians = as_points(angles, "Angles") * (2 * np.pi / self.units_per_turn)
        return self._to_blender(self.angle_order.rotations(radians))

    def scale(self, transforms: ArrayLike) -> Points:
        """The scale of transforms (..., 3 or 4, 3 or 4): all negative where one is mirrored."""
        axes = _matrices(transforms)[..., :3, :3]
        signs = np.where(np.linalg.det(axes) < 0, -1.0, 1.0)[..., None]
        scales: Points = (length(np.swapaxes(axes, -1, -2)) * signs) @ np.abs(self.basis).T
        return scales

    def _rotations(self, transforms: ArrayLike) -> Floats:
        return self.basis @ rotation_of(_matrices(transforms)) @ self.basis.T

    def _to_blender(self, rotations: Floats) -> Floats:
        return self.basis.T @ rotations @ self.basis

    def _in_units(self, radians: Floats) -> Floats:
        angles = radians * (self.units_per_turn / (2 * np.pi))
        return np.rint(angles) + 0.0 if self.has_whole_angles else angles


def _matrices(values: ArrayLike) -> Floats:
    matrices = np.asarray(values, dtype=float)
    if matrices.shape[-2:] not in ((3, 3), (4, 4)) or not np.isfinite(matrices).all():
        raise EncounterError("A rotation must be a 3 × 3 or 4 × 4 matrix of finite numbers")
    return matrices


_UNITY_BASIS = np.array([[-1.0, 0, 0], [0, 0, 1], [0, -1, 0]])
_GODOT_BASIS = np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]])
_UNREAL_BASIS = np.diag([1.0, -1.0, 1.0])

ENGINES = {
    engine.name: engine
    for engine in (
        Engine("UNITY", "Unity", _UNITY_BASIS, 1.0, EULER_YXZ),
        Engine("GODOT", "Godot", _GODOT_BASIS, 1.0, EULER_YXZ),
        Engine("UNREAL", "Unreal", _UNREAL_BASIS, 100.0, PITCH_YAW_ROLL),
        Engine("UNREAL3", "Unreal 3", _UNREAL_BASIS, 100.0, PITCH_YAW_ROLL, UNITS_PER_TURN),
    )
}
