"""Unreal 3's rotator. Unlike the rest of core it is on Unreal's axes: X forward, Y right, Z up."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from ..errors import EncounterError
from ..numerics.arrays import Floats, Points, Vec3, as_points
from .angles import PITCH_YAW_ROLL

UNITS_PER_TURN = 65536
HALF_TURN = UNITS_PER_TURN // 2


@dataclass(frozen=True)
class Rotator:
    """Three integers, 65536 to a turn, each wrapped into -32768 to 32767.

    UnrealScript's vector(R), rotator(V) and GetAxes are `to_vector`, `from_vector` and `axes`.
    """

    pitch: int = 0
    yaw: int = 0
    roll: int = 0

    # Without this, numpy would apply `array >> rotator` to each element.
    __array_ufunc__ = None

    def __post_init__(self) -> None:
        for name in ("pitch", "yaw", "roll"):
            value = getattr(self, name)
            if not isinstance(value, Real) or not math.isfinite(value) or value % 1:
                raise EncounterError(
                    f"A rotator's {name} must be a whole number, 65536 to a turn, not {value!r}:"
                    " use Rotator.from_degrees for degrees"
                )
            wrapped = (round(float(value)) + HALF_TURN) % UNITS_PER_TURN - HALF_TURN
            object.__setattr__(self, name, wrapped)

    @classmethod
    def from_degrees(cls, pitch: float = 0.0, yaw: float = 0.0, roll: float = 0.0) -> "Rotator":
        """The nearest rotator to these angles, as Unreal 4 and 5 give them."""
        degrees = as_points((pitch, yaw, roll), "A rotator's angles")
        return cls(*np.rint(degrees * UNITS_PER_TURN / 360))

    @classmethod
    def from_vector(cls, vector: ArrayLike) -> "Rotator":
        """The rotator that faces along `vector` (3,), with roll 0. A zero vector gives zeros."""
        direction = as_points(vector, "A direction")
        if direction.ndim != 1:
            raise EncounterError("A rotator comes from one vector: convert a batch one at a time")
        x, y, z = direction + 0.0  # -0.0 would turn a vertical vector's yaw half round
        pitch, yaw = math.atan2(z, math.hypot(x, y)), math.atan2(y, x)
        return cls.from_degrees(math.degrees(pitch), math.degrees(yaw))

    def to_degrees(self) -> tuple[float, float, float]:
        pitch, yaw, roll = (units * 360 / UNITS_PER_TURN for units in self)
        return pitch, yaw, roll

    def to_vector(self) -> Vec3:
        """The unit vector that it faces along."""
        return self.axes()[0, :]

    def axes(self) -> Floats:
        """Its forward, right and up vectors, as the rows of a (3, 3) array."""
        units = np.array(tuple(self))
        axes = PITCH_YAW_ROLL.rotations(units * (2 * np.pi / UNITS_PER_TURN)).T
        in_quarter_turns = not (units % (UNITS_PER_TURN // 4)).any()
        return np.rint(axes) + 0.0 if in_quarter_turns else axes

    def __rrshift__(self, vectors: ArrayLike) -> Points:
        """`vectors >> rotator`: (..., 3) from the rotator's local space to the world."""
        return as_points(vectors, "A rotated vector") @ self.axes()

    def __rlshift__(self, vectors: ArrayLike) -> Points:
        """`vectors << rotator`: (..., 3) from the world to the rotator's local space."""
        return as_points(vectors, "A rotated vector") @ self.axes().T

    def __iter__(self) -> Iterator[int]:
        return iter((self.pitch, self.yaw, self.roll))

    def __add__(self, other: "Rotator") -> "Rotator":
        if not isinstance(other, Rotator):
            return NotImplemented
        return Rotator(*(mine + theirs for mine, theirs in zip(self, other, strict=True)))

    def __sub__(self, other: "Rotator") -> "Rotator":
        return self + -other if isinstance(other, Rotator) else NotImplemented

    def __neg__(self) -> "Rotator":
        return self * -1

    def __mul__(self, factor: float) -> "Rotator":
        """Each angle scaled, and cut towards 0 as UnrealScript does."""
        if not isinstance(factor, Real):
            return NotImplemented
        return Rotator(*np.trunc(np.array(tuple(self)) * float(factor)))

    __rmul__ = __mul__
