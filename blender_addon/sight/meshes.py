"""A sector as a plain mesh object. It is the user's from then on, and blocks nothing."""

from dataclasses import dataclass

import bpy
import numpy as np
from bpy.types import Material, Object
from mathutils import Color, Matrix

from ...core.errors import EncounterError
from ...core.numerics.arrays import UP, Floats, Vec3
from ...core.sectors.profiles import Seen
from ...core.sectors.volume import ribbons, sector_solid, triangles_of
from ..context import Context
from ..reading.motion import parent_space
from ..scene.formats import stamp
from ..scene.meshes import fill_mesh, new_material, welded
from ..scene.objects import new_object
from ..scene.settings import settings
from ..scene.units import metres_per_unit
from ..viewport.drawing import ALERT, CALM
from ..viewport.palette import preferred
from .watching import verdict, watch

LIFT = 0.01  # metres above the floor, so that the two do not flicker
LAYERS = 8  # sectors made together each lie a little higher, so that overlaps do not either
LINE_WIDTH = 0.004  # of the radius
LOOKS = {"": (0.4, 0.8), " Cover": (0.12, 0.8), " Line": (1.0, 2.0)}  # opacity and glow


@dataclass(frozen=True, eq=False)
class SectorShape:
    guard: Object
    origin: Vec3  # world metres
    parts: dict[str, Floats]  # triangles from `origin`, for each of LOOKS
    alert: bool = False
    follows_guard: bool = False


def floor_mesh(context: Context, guard: Object) -> SectorShape:
    own, judged = watch(context, guard), verdict(context, guard)
    view, width = own.sharp_view(), LINE_WIDTH * own.gaze.radius[0]
    if not len(view.quads):
        raise EncounterError(f"The sector of '{guard.name}' covers no floor: move or widen it")
    origin = np.append(own.gaze.eyes[0, :2], view.floor_height)
    lines = np.concatenate([ribbons(view.outline, width), ribbons(view.hatching, width / 3)])
    parts = {
        "": triangles_of(view.quads[view.seen == Seen.ALWAYS]),
        " Cover": triangles_of(view.quads[view.seen != Seen.ALWAYS]),
        " Line": lines + UP * LIFT / 2,
    }
    parts = {look: triangles + (UP * LIFT - origin) for look, triangles in parts.items()}
    return SectorShape(guard, origin, parts, alert=judged is not None and judged.seen)


def volume_mesh(context: Context, guard: Object) -> SectorShape:
    gaze = watch(context, guard).gaze
    flat = gaze.angle[0] == 0 or (gaze.limited_vertically[0] and gaze.vertical_angle[0] == 0)
    if flat or gaze.radius[0] <= gaze.inner_radius[0]:
        raise EncounterError(f"The sector of '{guard.name}' is empty: raise its radius or angle")
    return SectorShape(guard, gaze.eyes[0], {" Cover": sector_solid(gaze)}, follows_guard=True)


def place(context: Context, shape: SectorShape, layer: int) -> Object:
    scale, name = metres_per_unit(context.scene), f"{shape.guard.name} Sector"
    mesh = bpy.data.meshes.new(name)
    vertices: list[Floats] = []
    faces, slots = [], []
    for slot, (look, triangles) in enumerate(shape.parts.items()):
        points, corners = welded(triangles / scale)
        faces.append(corners + sum(map(len, vertices)))
        vertices.append(points)
        slots += [slot] * len(corners)
        mesh.materials.append(_material(look, shape.alert))
    fill_mesh(mesh, np.concatenate(vertices), np.concatenate(faces))
    mesh.polygons.foreach_set("material_index", slots)

    obj = new_object(context, name, mesh)
    rise = 0.0 if shape.follows_guard else LIFT * (layer % LAYERS) / LAYERS
    obj.location = ((shape.origin + UP * rise) / scale).tolist()
    obj.visible_shadow = False
    stamp(obj)
    settings(obj).blocking = "IGNORE"
    if shape.follows_guard:
        _attach(context, obj, shape.guard)
    return obj


def _attach(context: Context, obj: Object, guard: Object) -> None:
    obj.parent = guard
    if bone := settings(guard).sector.bone:
        obj.parent_type, obj.parent_bone = "BONE", bone
    space = parent_space(obj, context.evaluated_depsgraph_get())
    space[:3] /= metres_per_unit(context.scene)
    obj.matrix_parent_inverse = Matrix(space.tolist()).inverted_safe()


def _material(look: str, alert: bool) -> Material:
    name, (alpha, glow) = f"Sector{' Alert' * alert}{look}", LOOKS[look]
    linear = Color(preferred(ALERT if alert else CALM)[:3]).from_srgb_to_scene_linear()
    return bpy.data.materials.get(name) or new_material(name, (*linear[:], alpha), glow=glow)
