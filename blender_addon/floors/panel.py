"""The Floors panel: the surfaces, the active floor or ball, and the sub-panels of each."""

from typing import Any

from bpy.types import Object, UIList

from ..context import Context
from ..scene.bakes import has_bake
from ..scene.objects import active
from ..scene.roles import role_of, subject
from ..scene.settings import settings
from ..ui.panels import (
    EncounterPanel,
    Layout,
    bake_row,
    paragraph,
    problems_shown,
    readout,
    role_header,
)
from .bakes import FLOOR_AREAS, OVERLAP, ROLL
from .balls import live_overlap, live_way
from .readouts import live_rows, square_metres, stopping_distance
from .settings import active_surface


class ENCOUNTER_UL_surfaces(UIList):
    def draw_item(
        self, context: Context, layout: Any, data: Any, item: Any, icon: int, owner: Any, name: str
    ) -> None:
        row = layout.row(align=True)
        swatch = row.row()
        swatch.ui_units_x = 1
        swatch.prop(item, "color", text="")
        row.prop(item, "name", text="", emboss=False)


class ENCOUNTER_UL_floor_pairs(UIList):
    def draw_item(
        self, context: Context, layout: Any, data: Any, item: Any, icon: int, owner: Any, name: str
    ) -> None:
        names = (floor.name if floor else "(deleted)" for floor in (item.first, item.second))
        layout.label(text=" + ".join(names), icon="ERROR" if item.doubled else "SELECT_INTERSECT")


class ENCOUNTER_PT_floors(EncounterPanel):
    bl_label = "Floors"

    def fill(self, context: Context, layout: Layout) -> None:
        if (ball := subject(context, "footprint")) is not None:
            self._ball(context, layout, ball)
            return
        obj, surface = active(context), active_surface(context.scene)
        if obj is not None and (floor := role_of(obj, "floor")):
            stored = settings(context.scene)
            role_header(layout, obj, "floor", "MESH_PLANE")
            layout.prop_search(floor, "surface", stored, "surfaces")
            if floor.surface in stored.surfaces:
                layout.prop(stored.surfaces[floor.surface], "drag")
            else:
                warning = f"This scene has no surface '{floor.surface}': choose or add one"
                paragraph(layout.box(), warning, "ERROR")
        column = layout.column(align=True)
        row = column.row(align=True)
        if surface is None:
            row.operator("encounter.tag_floor", text="Tag Floor…", icon="MESH_PLANE")
        else:
            label = f"Tag Floor as {surface.name}"
            row.operator(
                "encounter.tag_floor", text=label, icon="MESH_PLANE"
            ).surface = surface.name
            row.operator("encounter.tag_floor", text="", icon="ADD")
        column.operator("encounter.add_footprint", icon="SPHERE")

    def _ball(self, context: Context, layout: Layout, ball: Object) -> None:
        role_header(layout, ball, "footprint", "SPHERE")
        layout.prop(settings(ball).footprint, "radius")
        with problems_shown(layout):
            rows = live_rows(context, ball)
            column = layout.box().column(align=True)
            if not rows:
                paragraph(column, "A radius of 0 covers no floor", "INFO")
            for row in rows:
                readout(column, row.name, f"{square_metres(row.area)}  {row.share:.0%}")
                if row.error:
                    readout(column, "", f"± {square_metres(row.error)}")
            readout(column, "Drag", f"{live_overlap(context, ball).drag[0]:.3g} /s")
        bake_row(context, layout, OVERLAP, ball)


class FloorsSubPanel(EncounterPanel):
    bl_parent_id = "ENCOUNTER_PT_floors"
    bl_options = {"DEFAULT_CLOSED"}


class BallSubPanel(FloorsSubPanel):
    @classmethod
    def is_shown(cls, context: Context) -> bool:
        return subject(context, "footprint") is not None


class ENCOUNTER_PT_roll(BallSubPanel):
    bl_label = "Roll"

    def fill(self, context: Context, layout: Layout) -> None:
        ball: Any = subject(context, "footprint")
        stored = settings(ball).footprint
        column = layout.column(align=True)
        column.prop(stored, "velocity", index=0, text="Velocity X")
        column.prop(stored, "velocity", index=1, text="Y")
        layout.prop(stored, "bounce")
        if any(stored.velocity[:2]):
            with problems_shown(layout):
                readout(layout, "Stops After", stopping_distance(live_way(context, ball)))
        else:
            paragraph(layout, "Drag the yellow dot out of the ball to aim it", "INFO")
        bake_row(context, layout, ROLL, ball)


class ENCOUNTER_PT_overlap_method(BallSubPanel):
    bl_label = "Method"

    def fill(self, context: Context, layout: Layout) -> None:
        ball: Any = subject(context, "footprint")
        stored = settings(ball).footprint
        layout.prop(stored, "only_touching")
        layout.prop(stored, "method")
        if stored.method == "MONTE_CARLO":
            column = layout.column(align=True)
            column.prop(stored, "samples")
            column.prop(stored, "seed")


class ENCOUNTER_PT_surfaces(FloorsSubPanel):
    bl_label = "Surfaces"

    def fill(self, context: Context, layout: Layout) -> None:
        stored, row = settings(context.scene), layout.row()
        row.template_list(
            "ENCOUNTER_UL_surfaces", "", stored, "surfaces", stored, "surface_index", rows=3
        )
        buttons = row.column(align=True)
        buttons.operator("encounter.add_surface", text="", icon="ADD")
        buttons.operator("encounter.remove_surface", text="", icon="REMOVE")
        if (surface := active_surface(context.scene)) is not None:
            for name in ("drag", "priority", "material", "collection"):
                layout.prop(surface, name)


class ENCOUNTER_PT_floor_areas(FloorsSubPanel):
    bl_label = "Floor Areas"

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
    ENCOUNTER_PT_floors,
    ENCOUNTER_PT_roll,
    ENCOUNTER_PT_overlap_method,
    ENCOUNTER_PT_surfaces,
    ENCOUNTER_PT_floor_areas,
)
