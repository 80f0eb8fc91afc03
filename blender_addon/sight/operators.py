"""Add Sector and Sector to Mesh."""

from bpy.props import EnumProperty

from ...core.work import Work
from ..context import Context
from ..reading.guards import give_sector, unsimulated
from ..reading.hidden import evaluated_even_if_hidden
from ..reading.presence import all_disabled, subjects
from ..scene.objects import new_empty, select_only
from ..scene.roles import roster, selected_characters
from ..ui.casting import CastingOperator
from ..ui.operators import JobOperator
from .meshes import floor_mesh, place, volume_mesh
from .sector_bake import bake_sector_meshes


def without_guards(context: Context) -> str | None:
    context.evaluated_depsgraph_get()
    if not roster(context.scene, "sector"):
        return "Add a sector to a guard first"
    return all_disabled(context.scene, "sector")


class ENCOUNTER_OT_add_sector(CastingOperator):
    """Give each selected object an attack sector. With nothing selected, add a guard"""

    bl_idname = "encounter.add_sector"
    bl_label = "Add Sector"

    def run(self, context: Context) -> None:
        guards = selected_characters(context)
        if not guards:
            guards = [new_empty(context, "Guard")]
            select_only(context, guards[0])
        give_sector(context, guards)


class ENCOUNTER_OT_sector_to_mesh(JobOperator):
    """Make a plain mesh of each selected guard's sector"""

    bl_idname = "encounter.sector_to_mesh"
    bl_label = "Sector to Mesh"

    form: EnumProperty(
        name="Form",
        description="What the mesh is for",
        items=[
            ("FLOOR", "As Drawn", "On the floor, cut by the walls on every frame, for renders"),
            (
                "VOLUME",
                "Trigger Volume",
                "A closed solid, true to 0.2%, that ignores walls and follows the guard",
            ),
            ("STILL", "This Frame", "As drawn on this frame only, and yours to edit"),
        ],
        options={"SKIP_SAVE"},
    )

    @classmethod
    def refusal(cls, context: Context) -> str | None:
        return without_guards(context)

    def work(self, context: Context) -> Work[str | None]:
        guards = subjects(context, "sector")
        if self.form == "FLOOR":
            made = yield from bake_sector_meshes(context, guards)
            if warning := unsimulated(context.scene):
                self.warn(warning)
        else:
            shape_of = floor_mesh if self.form == "STILL" else volume_mesh
            with evaluated_even_if_hidden(context.scene, guards):
                shapes = [shape_of(context, guard) for guard in guards]
                made = [place(context, shape, layer) for layer, shape in enumerate(shapes)]
        context.view_layer.update()
        if shown := [obj for obj in made if obj.visible_get()]:
            select_only(context, shown[-1])
        for obj in shown:
            obj.select_set(True)
        return f"Made {', '.join(obj.name for obj in made)}"
