"""What a bake wants keyed, as plain arrays, before anything is written."""

from dataclasses import dataclass, replace
from typing import Literal

import bpy
import numpy as np
from bpy.types import Object
from numpy.typing import ArrayLike

from ...core.errors import EncounterError
from ...core.numerics.arrays import Floats
from ...core.numerics.polylines import outside_holds
from ...core.numerics.rotations import quaternions_of, rotation_of, rotations_of, without_sign_flips

Interpolation = Literal["CONSTANT", "LINEAR", "BEZIER"]

MAX_NAME_BYTES = 63


@dataclass(frozen=True, eq=False)
class Keys:
    path: str
    frames: Floats  # (k,), ascending, and over 0.01 apart: Blender merges nearer keys
    values: Floats  # (k,), or (k, components), in Blender's units
    interpolation: Interpolation = "LINEAR"

    def stretched(self, stretch: float) -> "Keys":
        """From the frames that play them to those that Time Stretching maps these to."""
        return self if stretch == 1 else replace(self, frames=self.frames * stretch)

    def thinned(self) -> "Keys":
        """The same animation without the keys in the middle of a hold."""
        needed = outside_holds(self.values.astype(np.float32))
        return replace(self, frames=self.frames[needed], values=self.values[needed])


def property_keys(
    name: str, frames: Floats, values: ArrayLike, interpolation: Interpolation = "LINEAR"
) -> Keys:
    """Keys for a float custom property, which is made if it is missing."""
    if len(name.encode()) > MAX_NAME_BYTES:
        raise EncounterError(
            f"'{name}' is longer than the {MAX_NAME_BYTES} bytes of a property name: shorten it"
        )
    path = f'["{bpy.utils.escape_identifier(name)}"]'
    return Keys(path, frames, np.asarray(values, dtype=np.float64), interpolation)


def property_value(name: str, value: float) -> Keys:
    """A float custom property that is set once, and not keyed."""
    return property_keys(name, np.empty(0), [value])


def no_keys(path: str) -> Keys:
    """Only takes a channel from the user's action, so that the NLA shows through."""
    return Keys(path, np.empty(0), np.empty(0))


def presence_keys(first: float, gone: float, size: ArrayLike = (1, 1, 1)) -> Keys:
    """Shows an object on frames `first` to `gone`, by scale: glTF cannot key visibility."""
    frames = np.array([first - 1, first, gone])
    return Keys("scale", frames, np.array([np.zeros(3), size, np.zeros(3)]), "CONSTANT")


def motion_keys(obj: Object, frames: Floats, world: Floats, parents: Floats) -> list[Keys]:
    """Location and rotation keys that put a user's object at `world` (k, 4, 4).

    `world` and `parents`, (k, 4, 4) or one, are as `world_matrix` and `parent_space` give them.
    The object keeps its own scale, mirrored or not.
    """
    if (np.linalg.det(parents) == 0).any():
        raise EncounterError(f"The parent of '{obj.name}' has a scale of 0: give it a size")
    local = np.linalg.inv(parents) @ world
    mirror = np.where(np.array(obj.scale) * np.array(obj.delta_scale) < 0, -1.0, 1.0)
    delta = rotations_of(np.array(obj.delta_rotation_quaternion))
    quaternions = quaternions_of(delta.T @ rotation_of(local[:, :3, :3] * mirror))
    return [
        Keys("location", frames, local[:, :3, 3] - np.array(obj.delta_location)),
        Keys("rotation_quaternion", frames, without_sign_flips(quaternions)),
    ]
