"""Add Sector and Sector to Mesh."""

from bpy.props import EnumProperty

from ..context import Context
from ..reading.guards import give_sector
from ..reading.hidden import evaluated_even_if_hidden
from ..reading.presence import all_disabled, subjects
from ..scene.objects import new_empty, select_only
from ..scene.roles import roster, selected_characters
from ..ui.casting import CastingOperator
from ..ui.operators import EncounterOperator
from .meshes import floor_mesh, place, volume_mesh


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


class ENCOUNTER_OT_sector_to_mesh(EncounterOperator):
    """Make a plain mesh of each selected guard's sector, as it is on this frame"""

    bl_idname = "encounter.sector_to_mesh"
    bl_label = "Sector to Mesh"

    form: EnumProperty(
        name="Form",
        description="What the mesh is for",
        items=[
            ("FLOOR", "As Drawn", "On the floor and clipped by walls, for renders"),
            ("VOLUME", "Trigger Volume", "A closed solid that ignores walls and follows the guard"),
        ],
    )

    @classmethod
    def refusal(cls, context: Context) -> str | None:
        return without_guards(context)

    def run(self, context: Context) -> None:
        shape_of = floor_mesh if self.form == "FLOOR" else volume_mesh
        guards = subjects(context, "sector")
        with evaluated_even_if_hidden(context.scene, guards):
            shapes = [shape_of(context, guard) for guard in guards]
            made = [place(context, shape, layer) for layer, shape in enumerate(shapes)]
        select_only(context, made[-1])
        for obj in made:
            obj.select_set(True)
