"""From Blender's units and frames to core's metres and seconds, and back."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from bpy.types import Scene
from numpy.typing import ArrayLike

from ...core.movement.body import Body
from ...core.numerics.arrays import Floats
from .settings import peek, settings

SCALED_UNITS = {"LENGTH", "VELOCITY", "ACCELERATION"}


def metres_per_unit(scene: Scene) -> float:
    units = scene.unit_settings
    # Blender greys the scale out, and ignores it, where there is no unit system.
    return 1.0 if units.system == "NONE" else as_typed(units.scale_length)


@lru_cache(maxsize=1024)
def as_typed(value: float) -> float:
    """The shortest decimal with the same float32, so that a typed 0.1 is 0.1 in core."""
    return float(str(np.float32(value)))


def metres(group: Any, name: str, scene: Scene) -> float:
    """A length or speed setting in metres. One that was never set has its default, in metres."""
    value = as_typed(getattr(group, name))
    if group.is_property_set(name) or value != as_typed(group.bl_rna.properties[name].default):
        return value * metres_per_unit(scene)
    return value


def convert_defaults(group: Any, scene: Scene) -> None:
    """Stores, in the scene's units, each length and speed of `group` that was never set."""
    scale = metres_per_unit(scene)
    for prop in group.bl_rna.properties:
        if prop.unit in SCALED_UNITS and not group.is_property_set(prop.identifier):
            default = np.array(getattr(group, prop.identifier))
            setattr(group, prop.identifier, (default / scale).tolist())


def in_metres(matrix: Any, scale: float) -> Floats:
    """A Blender world matrix as (4, 4) that takes local coordinates to world metres."""
    # numpy reads tuples seven times faster than it reads a Matrix.
    converted = np.array([row[:] for row in matrix], dtype=np.float64)
    if scale != 1:
        converted[:3] *= scale
    return converted


def player_body(scene: Scene) -> Body:
    if peek(scene) is None:
        return Body()
    stored = settings(scene)
    return Body(
        radius=metres(stored, "player_radius", scene),
        height=metres(stored, "player_height", scene),
        crouch_height=metres(stored, "crouch_height", scene),
        step_height=metres(stored, "step_height", scene),
        max_slope=stored.max_slope,
        jump_height=metres(stored, "jump_height", scene),
        max_drop=metres(stored, "max_drop", scene),
        gravity=metres(stored, "gravity", scene),
    )


@dataclass(frozen=True)
class Clock:
    """A scene's frame range. Time 0 is its first frame."""

    first: int
    last: int
    fps: float
    stretch: float = 1.0  # Time Stretching: a key at `frame * stretch` plays on `frame`

    @classmethod
    def of(cls, scene: Scene) -> "Clock":
        fps = scene.render.fps / as_typed(scene.render.fps_base)
        stretch = scene.render.frame_map_old / scene.render.frame_map_new
        return cls(scene.frame_start, scene.frame_end, fps, stretch)

    @property
    def start(self) -> tuple[int, float, float]:
        """All that the level's own clock depends on. The last frame means nothing to it."""
        return self.first, self.fps, self.stretch

    @property
    def duration(self) -> float:
        return (self.last - self.first) / self.fps

    @property
    def frames(self) -> Floats:
        return np.arange(self.first, self.last + 1, dtype=np.float64)

    def seconds(self, frames: ArrayLike) -> Floats:
        return (np.asarray(frames, dtype=np.float64) - self.first) / self.fps

    def seconds_of_keys(self, frames: ArrayLike) -> Floats:
        """When keys at these frames play."""
        return self.seconds(np.asarray(frames, dtype=np.float64) / self.stretch)

    def frames_at(self, seconds: ArrayLike) -> Floats:
        return np.asarray(seconds, dtype=np.float64) * self.fps + self.first
