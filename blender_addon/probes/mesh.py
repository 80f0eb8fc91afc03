"""The probe as a mesh, which renders."""

from functools import partial

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Color, Matrix

from ...core.errors import EncounterError
from ...core.probes.figure import Part
from ...core.work import Work
from ..baking.bakes import Bake, BakeKind
from ..context import Context
from ..reading.hidden import evaluated_even_if_hidden
from ..scene.meshes import fill_mesh, new_material
from ..scene.objects import require_editable
from ..scene.units import metres_per_unit
from ..viewport.palette import preferred
from .overlay import COLORS
from .reading import Reading, read_probe, tip_of

AREA_ALPHA = 0.35


def _inputs(context: Context, obj: Object) -> list[object]:
    reading = read_probe(context, obj)
    points = (reading.origin, *(stroke.points for stroke in reading.figure().strokes))
    # Rounded, because the last digits differ between versions of numpy.
    return [values.round(6) + 0.0 for values in points]


PROBE_MESH = BakeKind("PROBE_MESH", "Probe Mesh", "encounter.probe_to_mesh", _inputs, ("probe",))


def read_for_mesh(context: Context, obj: Object) -> Reading:
    require_editable(obj)
    tips = [tip_of(obj, name, context.scene) for name in "ab"]
    with evaluated_even_if_hidden(context.scene, [obj, *tips]):
        reading = read_probe(context, obj)
    if not (reading.probe.a.any() or reading.probe.b.any()):
        raise EncounterError(f"Both tips of '{obj.name}' are on its origin: move them away")
    return reading


def bake_mesh(context: Context, obj: Object) -> Work[Object]:
    yield 0.0
    return write_mesh(context, obj, read_for_mesh(context, obj))


def write_mesh(context: Context, obj: Object, reading: Reading) -> Object:
    vertices, triangles, parts = reading.figure().solid()
    scale, name = metres_per_unit(context.scene), f"{obj.name} Mesh"
    used = list(dict.fromkeys(parts))
    with Bake(context, PROBE_MESH, obj) as bake:
        outputs = bake.outputs
        mesh = outputs.geometry("mesh", lambda: bpy.data.meshes.new(name))
        fill_mesh(mesh, vertices / scale, triangles)
        mesh.materials.clear()
        for part in used:
            mesh.materials.append(outputs.data(part, partial(_material, part)))
        slots = np.array([used.index(part) for part in parts], dtype=np.int32)
        mesh.polygons.foreach_set("material_index", slots)
        made = outputs.object("object", name, mesh, context.scene.collection)
        # The user may have parented it, or turned it.
        made.matrix_world = Matrix.Translation((reading.origin / scale).tolist())
    return made


def _material(part: Part) -> bpy.types.Material:
    linear = Color(preferred(COLORS[part])[:3]).from_srgb_to_scene_linear()
    alpha = AREA_ALPHA if part == "area" else 1.0
    name = f"Probe {part.replace('_', ' ').title()}"
    return new_material(name, (linear.r, linear.g, linear.b, alpha), glow=0.4)
