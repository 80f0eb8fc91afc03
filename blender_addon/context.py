"""Blender's Context and Depsgraph, less the None that the type stubs allow in every field."""

from typing import TYPE_CHECKING, cast

import bpy
from bpy import types

__all__ = ["Context", "Depsgraph", "current_context"]

if TYPE_CHECKING:

    class Depsgraph(types.Depsgraph):
        scene: types.Scene
        view_layer: types.ViewLayer

    class Context(types.Context):
        scene: types.Scene
        view_layer: types.ViewLayer
        preferences: types.Preferences
        window_manager: types.WindowManager
        workspace: types.WorkSpace
        window: types.Window
        screen: types.Screen
        area: types.Area
        region: types.Region
        region_data: types.RegionView3D

        def evaluated_depsgraph_get(self) -> Depsgraph: ...

else:
    Context, Depsgraph = types.Context, types.Depsgraph


def current_context() -> Context:
    return cast(Context, bpy.context)
