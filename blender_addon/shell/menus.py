"""Add > Encounter."""

from typing import Any

import bpy
from bpy.types import Menu

from ..context import Context
from ..features import FEATURES
from ..ui.translation import layout_of


class ENCOUNTER_MT_add(Menu):
    bl_label = "Encounter"

    def draw(self, context: Context) -> None:
        layout = layout_of(self)
        # The Add menu would run them without their dialog, or their progress.
        layout.operator_context = "INVOKE_REGION_WIN"
        for feature in FEATURES:
            for operator, icon in feature.add_menu:
                layout.operator(operator, icon=icon)
        layout.separator()
        layout.operator("encounter.add_demo", icon="SCENE_DATA")


def _add_entry(menu: Any, context: object = None) -> None:
    layout_of(menu).menu("ENCOUNTER_MT_add", icon="GHOST_ENABLED")


def register() -> None:
    bpy.types.VIEW3D_MT_add.append(_add_entry)


def unregister() -> None:
    bpy.types.VIEW3D_MT_add.remove(_add_entry)
