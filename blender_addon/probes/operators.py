"""Add Probe and Probe to Mesh."""

import numpy as np
from bpy.types import Object

from ...core.errors import EncounterError
from ..context import Context
from ..reading.hidden import evaluated_even_if_hidden
from ..reading.motion import world_position
from ..scene.objects import named, new_empty, require_editable, select_only, selected
from ..scene.roles import give_role, role_of, subjects
from ..scene.settings import settings
from ..scene.units import metres_per_unit
from ..ui.operators import EncounterOperator
from ..ui.props import object_name
from .mesh import read_for_mesh, write_mesh

# From the origin, in metres: 60° apart, with a cross product about as long as they are.
TIP_OFFSETS = {"a": (1.5, 0.0, 0.0), "b": (0.75, 0.75 * 3**0.5, 0.0)}


class ENCOUNTER_OT_add_probe(EncounterOperator):
    """Show the dot and cross products from the active object to two other selected ones"""

    bl_idname = "encounter.add_probe"
    bl_label = "Add Probe"

    origin: object_name("Origin", "The object where both vectors start")
    a: object_name("A", "The object at the first tip")
    b: object_name("B", "The object at the second tip")

    def run(self, context: Context) -> None:
        chosen = self._chosen(context)
        origin = chosen.get("origin") or new_empty(context, "Probe", size=0.2)
        require_editable(origin)
        with evaluated_even_if_hidden(context.scene, [origin]):
            start = world_position(origin, context.evaluated_depsgraph_get())
        give_role(context.scene, [origin], "probe")
        cursor = np.array(context.scene.cursor.location) * metres_per_unit(context.scene)
        for name, offset in TIP_OFFSETS.items():
            place = start - cursor + offset
            label = f"{origin.name} {name.upper()}"
            tip = chosen.get(name) or new_empty(context, label, place, "SPHERE", 0.05)
            setattr(settings(origin).probe, name, tip)
        if origin.visible_get():
            select_only(context, origin)

    def _chosen(self, context: Context) -> dict[str, Object]:
        """The named objects, with the selection in the places that are left."""
        names = {"origin": self.origin, "a": self.a, "b": self.b}
        chosen = {place: named(context.scene, name) for place, name in names.items() if name}
        if len(chosen) == len(names):
            return chosen
        spare = [obj for obj in selected(context) if obj not in chosen.values()]
        if len(spare) + len(chosen) > len(names):
            raise EncounterError("A probe takes three objects: select two tips, then the origin")
        if not chosen and len(spare) == 1 and role_of(spare[0], "probe"):
            return {}  # a second click makes a second probe
        if spare and "origin" not in chosen:
            chosen["origin"] = spare.pop()
        tips = sorted(spare, key=lambda obj: obj.name)
        return chosen | dict(zip((tip for tip in "ab" if tip not in chosen), tips, strict=False))


class ENCOUNTER_OT_probe_to_mesh(EncounterOperator):
    """Make a mesh of the probe as it stands on this frame, for renders"""

    bl_idname = "encounter.probe_to_mesh"
    bl_label = "Probe to Mesh"

    def run(self, context: Context) -> str:
        readings = {obj: read_for_mesh(context, obj) for obj in subjects(context, "probe")}
        if not readings:
            raise EncounterError("There is no probe in this scene: add one first")
        made = [write_mesh(context, obj, reading).name for obj, reading in readings.items()]
        return f"Made {', '.join(made)}"
