"""Add > Encounter, and the Play page's Add Role."""

from typing import Any

import bpy
from bpy.types import Menu

from ..context import Context
from ..features import FEATURES
from ..ui.translation import layout_of

ICONS = dict(entry for feature in FEATURES for entry in feature.add_menu)
GUARD_ROLES = ("sector", "patrol", "chaser", "turret", "gait")


def add_button(layout: Any, name: str) -> None:
    layout.operator(f"encounter.{name}", icon=ICONS[f"encounter.{name}"])


class ENCOUNTER_MT_add_role(Menu):
    """Make a guard of your own model, or give the selected guards more to do"""

    bl_label = "Add Role"

    def draw(self, context: Context) -> None:
        layout = layout_of(self)
        layout.operator_context = "INVOKE_REGION_WIN"
        for role in GUARD_ROLES:
            add_button(layout, f"add_{role}")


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
