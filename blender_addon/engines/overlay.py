"""The engine's axes, drawn at the active object."""

import numpy as np
from bpy.types import Object, Scene

from ...core.numerics.arrays import Floats, Vec3, length
from ...core.numerics.rotations import rotation_of
from ..context import Context
from ..live.derived import Derived
from ..reading.motion import world_bounds
from ..scene.objects import active
from ..scene.settings import peek, settings
from ..viewport.drawing import Color, Drawing
from .poses import read_in_engine

# Every engine colours its X, Y and Z like this.
AXIS_COLORS: tuple[Color, ...] = (
    (1.0, 0.33, 0.36, 1.0),
    (0.55, 0.87, 0.2, 1.0),
    (0.35, 0.62, 1.0, 1.0),
)
SHORTEST_METRES, LONGEST_METRES = 1.0, 5.0


def _read(context: Context, obj: Object) -> tuple[str, Vec3, Floats]:
    """The engine's name, the tripod's foot, and its arms as rows."""
    engine, pose = read_in_engine(context, obj)
    arms = engine.direction_to_blender(np.eye(3))
    if settings(context.scene).engine_tripod == "LOCAL":
        arms = arms @ rotation_of(pose.axes).T
    bounds = world_bounds(obj, context.evaluated_depsgraph_get())
    reach = 0.0 if bounds is None else float(length(bounds - pose.position).max())
    return engine.label, pose.position, arms * np.clip(1.2 * reach, SHORTEST_METRES, LONGEST_METRES)


def _draw(tripod: tuple[str, Vec3, Floats]) -> Drawing:
    label, foot, arms = tripod
    picture = Drawing()
    for axis, arm, color in zip("XYZ", arms, AXIS_COLORS, strict=True):
        picture.arrow(foot, foot + arm, color, head=0.12 * float(length(arm)))
        picture.label(foot + arm, f"{label} {axis}", color)
    return picture


_live_tripod = Derived(_read, _draw)


def tripod_drawing(context: Context, scene: Scene) -> Drawing | None:
    obj = active(context)
    if peek(scene, "engine_tripod") in (None, "NONE") or obj is None or not obj.visible_get():
        return None
    return _live_tripod(context, obj)
