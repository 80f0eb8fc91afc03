"""Add Demo."""

from typing import Any

import bpy
from mathutils import Vector

from ...core.work import Work
from ..context import Context
from ..ui.operators import JobOperator
from ..ui.pages import PLAY, turn_to
from ..viewport.shading import show_grids
from .encounter import build_demo

# All that the demo makes, so that Esc can take it back.
MADE_KINDS = (
    *("scenes", "collections", "objects", "meshes", "curves", "armatures"),
    *("materials", "images", "actions", "lights", "cameras", "worlds"),
)
VIEW_CENTRE, VIEW_DISTANCE_PER_MM = (3.9, 0.3, 0.0), 0.72


def _blocks() -> set[Any]:
    return {block for kind in MADE_KINDS for block in getattr(bpy.data, kind)}


class ENCOUNTER_OT_add_demo(JobOperator):
    """Build a small level with every feature in use, in a new scene"""

    bl_idname = "encounter.add_demo"
    bl_label = "Add Demo"

    def work(self, context: Context) -> Work[str]:
        window, users_scene, users_blocks = context.window, context.scene, _blocks()
        window.scene = bpy.data.scenes.new("Encounter Demo")
        try:
            yield from build_demo(context)
        except BaseException:
            window.scene = users_scene
            bpy.data.batch_remove(list(_blocks() - users_blocks))
            raise
        _look_at_level(context)
        turn_to(PLAY, None)
        return (
            "Press Space to watch, or click Playtest to sneak to the key, the lever and the prize"
        )


def _look_at_level(context: Context) -> None:
    """Frames the level in the part of each viewport that the sidebar leaves free."""
    camera: Any = context.scene.camera
    for area in context.window.screen.areas:
        if area.type == "VIEW_3D":
            space: Any = area.spaces.active
            space.show_region_ui = True
            show_grids(space)
            view = space.region_3d
            view.view_perspective = "PERSP"
            view.view_distance = VIEW_DISTANCE_PER_MM * space.lens
            view.view_location = Vector(VIEW_CENTRE)
            view.view_rotation = camera.rotation_euler.to_quaternion()
