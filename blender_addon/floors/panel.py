"""The active floor's and ball's panels, and the Floors panel with the scene's surfaces."""

from typing import Any

from bpy.types import Object, UIList

from ...core.ball.trajectory import Ending
from ...core.world.geometry import UNTAGGED
from ..baking.bakes import has_bake
from ..context import Context
from ..reading.surfaces import SurfaceRules
from ..scene.settings import settings
from ..ui.pages import FLOORS
from ..ui.panels import (
    EncounterPanel,
    Layout,
    RolePanel,
    RoleSection,
    bake_row,
    fields,
    paragraph,
    problems_shown,
    readout,
)
from ..ui.translation import OwnLayout
from .bakes import FLOOR_AREAS, OVERLAP, ROLL
from .balls import live_overlap
from .preview import live_trajectory
from .readouts import live_rows, square_metres, stopping_distance
from .settings import active_surface


class ENCOUNTER_UL_surfaces(UIList):
    def draw_item(
        self, context: Context, layout: Any, data: Any, item: Any, icon: int, owner: Any, name: str
    ) -> None:
        layout = OwnLayout(layout)
        row = layout.row(align=True)
        swatch = row.row()
        swatch.ui_units_x = 1
        swatch.prop(item, "color", text="")
        row.prop(item, "name", text="", emboss=False)


class ENCOUNTER_UL_floor_pairs(UIList):
    def draw_item(
        self, context: Context, layout: Any, data: Any, item: Any, icon: int, owner: Any, name: str
    ) -> None:
        layout = OwnLayout(layout)
        names = (floor.name if floor else "(deleted)" for floor in (item.first, item.second))
        layout.label(text=" + ".join(names), icon="ERROR" if item.doubled else "SELECT_INTERSECT")


class ENCOUNTER_PT_floor(RolePanel):
    bl_label = "Floor"
    role, icon = "floor", "MESH_PLANE"
    manual = "floors#surfaces"

    def show(self, context: Context, layout: Layout, obj: Object, stored: Any) -> None:
        in_scene = settings(context.scene)
        layout.prop_search(stored, "surface", in_scene, "surfaces")
        if (index := SurfaceRules.of(context.scene).tag_of(obj)) != UNTAGGED:
            if (surface := in_scene.surfaces[index]).name != stored.surface:
                readout(layout, "In This Scene", surface.name)
            fields(layout, surface, "drag", "noise", "concealment")
        else:
            warning = f"This scene has no surface '{stored.surface}': choose or add one"
            paragraph(layout.box(), warning, "ERROR")


class ENCOUNTER_PT_footprint(RolePanel):
    bl_label = "Footprint"
    role, icon = "footprint", "SPHERE"
    manual = "floors"

    def show(self, context: Context, layout: Layout, obj: Object, stored: Any) -> None:
        layout.prop(stored, "radius")
        with problems_shown(layout):
            rows = live_rows(context, obj)
            column = layout.box().column(align=True)
            if not rows:
                paragraph(column, "A radius of 0 covers no floor", "INFO")
            for row in rows:
                readout(column, row.name, f"{square_metres(row.area)}  {row.share:.0%}")
                if row.error:
                    readout(column, "", f"± {square_metres(row.error)}")
            readout(column, "Drag", f"{live_overlap(context, obj).drag[0]:.3g} /s")
        bake_row(context, layout, OVERLAP, obj)


class ENCOUNTER_PT_footprint_roll(RoleSection):
    bl_label = "Roll"
    bl_parent_id = "ENCOUNTER_PT_footprint"
    bl_options = set()
    role = "footprint"

    def show(self, context: Context, layout: Layout, obj: Object, stored: Any) -> None:
        column = layout.column(align=True)
        column.prop(stored, "velocity", index=0, text="Velocity X")
        column.prop(stored, "velocity", index=1, text="Y")
        fields(layout, stored, "start_frame", "bounce")
        layout.prop(stored, "use_slopes")
        layout.prop(stored, "use_collisions")
        with problems_shown(layout):
            trajectory = live_trajectory(context, obj)
            if trajectory is not None and trajectory.distance > 0:
                readout(layout, "Stops After", stopping_distance(trajectory))
                if trajectory.ending is not Ending.STOPS and not live_overlap(context, obj).drag[0]:
                    paragraph(layout, "To slow it, give its floor a surface with a drag", "INFO")
        if not any(stored.velocity[:2]):
            paragraph(layout, "Drag the yellow dot out of the ball to aim it", "INFO")
        bake_row(context, layout, ROLL, obj)


class ENCOUNTER_PT_footprint_method(RoleSection):
    bl_label = "Method"
    bl_parent_id = "ENCOUNTER_PT_footprint"
    role = "footprint"

    def show(self, context: Context, layout: Layout, obj: Object, stored: Any) -> None:
        layout.prop(stored, "only_touching")
        layout.prop(stored, "method")
        if stored.method == "MONTE_CARLO":
            fields(layout, stored, "samples", "seed")


class ENCOUNTER_PT_floors(EncounterPanel):
    bl_label = "Floors"
    pages = (FLOORS,)
    manual = "floors"

    def fill(self, context: Context, layout: Layout) -> None:
        stored, row = settings(context.scene), layout.row()
        row.template_list(
            "ENCOUNTER_UL_surfaces", "", stored, "surfaces", stored, "surface_index", rows=3
        )
        buttons = row.column(align=True)
        buttons.operator_menu_enum("encounter.add_surface", "preset", text="", icon="ADD")
        buttons.operator("encounter.remove_surface", text="", icon="REMOVE")
        if (surface := active_surface(context.scene)) is not None:
            label = f"Tag Floor as {surface.name}"
            tag = layout.operator("encounter.tag_floor", text=label, icon=ENCOUNTER_PT_floor.icon)
            tag.surface = surface.name
            fields(layout, surface, "drag", "noise", "concealment")
            for name in ("priority", "material", "collection"):
                layout.prop(surface, name)


class ENCOUNTER_PT_floor_areas(EncounterPanel):
    bl_label = "Floor Areas"
    bl_parent_id = "ENCOUNTER_PT_floors"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def is_shown(cls, context: Context) -> bool:
        scene = context.scene
        return active_surface(scene) is not None or has_bake(scene, FLOOR_AREAS)

    def fill(self, context: Context, layout: Layout) -> None:
        stored = settings(context.scene)
        bake_row(context, layout, FLOOR_AREAS, context.scene)
        if not has_bake(context.scene, FLOOR_AREAS):
            return
        column = layout.column(align=True)
        for surface in stored.surfaces:
            readout(column, surface.name, square_metres(surface.area))
        pairs = stored.floor_pairs
        if not pairs:
            layout.label(text="No floors overlap", icon="CHECKMARK")
            return
        layout.template_list(
            "ENCOUNTER_UL_floor_pairs", "", stored, "floor_pairs", stored, "floor_pair_index",
            rows=min(len(pairs), 5),
        )  # fmt: skip
        if 0 <= stored.floor_pair_index < len(pairs):
            pair, column = pairs[stored.floor_pair_index], layout.column(align=True)
            readout(column, "Overlap", square_metres(pair.overlap))
            readout(column, "Doubled", square_metres(pair.doubled))


CLASSES = (
    ENCOUNTER_UL_surfaces,
    ENCOUNTER_UL_floor_pairs,
    ENCOUNTER_PT_floor,
    ENCOUNTER_PT_footprint,
    ENCOUNTER_PT_footprint_roll,
    ENCOUNTER_PT_footprint_method,
    ENCOUNTER_PT_floors,
    ENCOUNTER_PT_floor_areas,
)
