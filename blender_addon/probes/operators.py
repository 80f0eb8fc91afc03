"""Add Probe and Probe to Mesh."""

from typing import Any

import numpy as np
from bpy.types import Object

from ...core.errors import EncounterError
from ...core.numerics.arrays import UP, unit
from ...core.work import Work, part
from ..baking.bakes import together
from ..context import Context
from ..reading.guards import LENS_TYPES
from ..reading.hidden import evaluated_even_if_hidden
from ..reading.motion import world_position
from ..reading.presence import subjects
from ..scene.objects import named, new_empty, require_editable, select_only
from ..scene.roles import give_role, role_of, selected_characters
from ..scene.settings import settings
from ..scene.units import metres_per_unit
from ..ui.operators import EncounterOperator, JobOperator
from ..ui.props import object_name
from .mesh import prepare_mesh, write_mesh
from .reading import facing_of

# From the origin, in metres: 60° apart, with a cross product about as long as they are.
TIP_OFFSETS: dict[str, Any] = {"a": (1.5, 0.0, 0.0), "b": (0.75, 0.75 * 3**0.5, 0.0)}
AHEAD, LEFT = 3.0, 1.5  # where a new b is for an object that faces


class ENCOUNTER_OT_add_probe(EncounterOperator):
    """Show where a selected object is for the active one, or the dot and cross products to two"""

    bl_idname = "encounter.add_probe"
    bl_label = "Add Probe"

    origin: object_name("Origin", "The object where both vectors start")
    a: object_name("A", "The object at the first tip")
    b: object_name("B", "The object at the second tip")

    def run(self, context: Context) -> None:
        chosen = self._chosen(context)
        origin = chosen.get("origin") or new_empty(context, "Probe", size=0.2)
        require_editable(origin)
        give_role(context.scene, [origin], "probe")
        stored, offsets = settings(origin).probe, TIP_OFFSETS
        # With a hero and at most one other object, the question is where that is for the hero.
        stored.use_facing = stored.on_ground = "origin" in chosen and len(chosen) < 3 and not self.a
        if origin.type in LENS_TYPES:
            stored.forward_axis = "TRACK_NEGATIVE_Z"
        with evaluated_even_if_hidden(context.scene, [origin]):
            depsgraph = context.evaluated_depsgraph_get()
            start = world_position(origin, depsgraph)
            if stored.use_facing:
                ahead = unit(facing_of(origin, depsgraph)[1] * (1, 1, 0), (1, 0, 0))
                offsets = {"b": AHEAD * ahead + LEFT * np.cross(UP, ahead)}
                if "a" in chosen:
                    chosen.setdefault("b", chosen["a"])
        cursor = np.array(context.scene.cursor.location) * metres_per_unit(context.scene)
        for name, offset in offsets.items():
            place = start - cursor + offset
            label = f"{origin.name} {name.upper()}"
            setattr(
                stored, name, chosen.get(name) or new_empty(context, label, place, "SPHERE", 0.05)
            )
        if origin.visible_get():
            select_only(context, origin)

    def _chosen(self, context: Context) -> dict[str, Object]:
        """The named objects, with the selection in the places that are left."""
        names = {"origin": self.origin, "a": self.a, "b": self.b}
        chosen = {place: named(context.scene, name) for place, name in names.items() if name}
        if len(chosen) == len(names):
            return chosen
        spare = [obj for obj in selected_characters(context) if obj not in chosen.values()]
        if len(spare) + len(chosen) > len(names):
            raise EncounterError("A probe takes three objects: select two tips, then the origin")
        if not chosen and len(spare) == 1 and role_of(spare[0], "probe"):
            return {}  # a second click makes a second probe
        if spare and "origin" not in chosen:
            chosen["origin"] = spare.pop()
        tips = sorted(spare, key=lambda obj: obj.name)
        return chosen | dict(zip((tip for tip in "ab" if tip not in chosen), tips, strict=False))


class ENCOUNTER_OT_probe_to_mesh(JobOperator):
    """Make a mesh of the probe, for renders"""

    bl_idname = "encounter.probe_to_mesh"
    bl_label = "Probe to Mesh"

    def work(self, context: Context) -> Work[str | None]:
        probes, prepared = subjects(context, "probe"), {}
        if not probes:
            raise EncounterError("There is no probe in this scene: add one first")
        for index, obj in enumerate(probes):
            stretch = index / len(probes), (index + 1) / len(probes)
            prepared[obj] = yield from part(prepare_mesh(context, obj), *stretch)
        with together(context):
            made = [write_mesh(context, obj, mesh).name for obj, mesh in prepared.items()]
        return f"Made {', '.join(made)}"
