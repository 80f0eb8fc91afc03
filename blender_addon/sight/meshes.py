"""A sector as triangles and materials, and as a mesh of one moment that is the user's own."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import bpy
import numpy as np
from bpy.types import Material, Mesh, Object
from mathutils import Color, Matrix

from ...core.errors import EncounterError
from ...core.numerics.arrays import UP, Floats, Ints, Vec3
from ...core.perception.gazes import Gazes
from ...core.sectors.profiles import Seen
from ...core.sectors.view import FloorView
from ...core.sectors.volume import ribbons, sector_solid, triangles_of
from ..context import Context
from ..reading.motion import parent_space
from ..scene.formats import stamp
from ..scene.meshes import fill_mesh, new_material, welded
from ..scene.objects import is_output, new_object
from ..scene.settings import settings
from ..scene.units import metres_per_unit
from ..viewport.drawing import ALERT, CALM, CAUTION
from ..viewport.palette import preferred
from .watching import verdict, watch

LIFT = 0.01  # metres above the floor, so that the two do not flicker
LAYERS = 8  # sectors made together each lie a little higher, so that overlaps do not either
LINE_WIDTH = 0.004  # of the radius
LOOKS = {"": (0.4, 0.8), " Cover": (0.12, 0.8), " Line": (1.0, 2.0)}  # opacity and glow
FILLS, LINES = ("", " Cover"), (" Line",)
MOOD_COLORS = {"": CALM, " Suspicious": CAUTION, " Alert": ALERT}

Paint = tuple[str, str]  # a mood and a look


@dataclass(frozen=True, eq=False)
class SectorShape:
    guard: Object
    origin: Vec3  # world metres
    parts: dict[str, Floats]  # triangles from `origin`, for each of LOOKS
    alert: bool = False
    follows_guard: bool = False


def floor_parts(view: FloorView, gaze: Gazes) -> dict[str, Floats]:
    """Triangles in the world, for each of LOOKS. The outline lies inside the sector."""
    width = LINE_WIDTH * gaze.radius[0]
    lines = np.concatenate([ribbons(view.outline, width), ribbons(view.hatching, width / 3)])
    return {
        "": triangles_of(view.quads[view.seen == Seen.ALWAYS]) + UP * LIFT,
        " Cover": triangles_of(view.quads[view.seen != Seen.ALWAYS]) + UP * LIFT,
        " Line": lines + UP * LIFT * 2,
    }


def no_floor(guard: Object) -> EncounterError:
    return EncounterError(f"The sector of '{guard.name}' covers no floor: move or widen it")


def stacked(layer: int) -> Vec3:
    return UP * LIFT * (layer % LAYERS) / LAYERS


def floor_mesh(context: Context, guard: Object) -> SectorShape:
    own, judged = watch(context, guard), verdict(context, guard)
    if not len((view := own.sharp_view()).quads):
        raise no_floor(guard)
    origin = np.append(own.gaze.eyes[0, :2], view.floor_height)
    parts = {look: each - origin for look, each in floor_parts(view, own.gaze).items()}
    return SectorShape(guard, origin, parts, alert=judged is not None and judged.seen)


def volume_mesh(context: Context, guard: Object) -> SectorShape:
    gaze = watch(context, guard).gaze
    flat = gaze.angle[0] == 0 or (gaze.limited_vertically[0] and gaze.vertical_angle[0] == 0)
    if flat or gaze.radius[0] <= gaze.inner_radius[0]:
        raise EncounterError(f"The sector of '{guard.name}' is empty: raise its radius or angle")
    return SectorShape(guard, gaze.eyes[0], {" Cover": sector_solid(gaze)}, follows_guard=True)


def fill_painted(
    mesh: Mesh, parts: Sequence[tuple[Paint, Floats]], material: Callable[[Paint], Material]
) -> Ints:
    """From triangles in Blender units. Gives the index of the part that each face is of."""
    vertices, faces = zip(*(welded(triangles) for _, triangles in parts), strict=True)
    owners = np.repeat(np.arange(len(parts)), [*map(len, faces)])
    firsts = np.cumsum([0, *map(len, vertices)])
    fill_mesh(mesh, np.concatenate(vertices), np.concatenate(faces) + firsts[owners, None])
    paints = list(dict.fromkeys(paint for paint, _ in parts))
    mesh.materials.clear()
    for paint in paints:
        mesh.materials.append(material(paint))
    slots = np.array([paints.index(paint) for paint, _ in parts], dtype=np.int32)
    mesh.polygons.foreach_set("material_index", slots[owners])
    return owners


def place(context: Context, shape: SectorShape, layer: int) -> Object:
    scale, name = metres_per_unit(context.scene), f"{shape.guard.name} Sector"
    mesh, mood = bpy.data.meshes.new(name), " Alert" * shape.alert
    fill_painted(mesh, [((mood, look), each / scale) for look, each in shape.parts.items()], _paint)
    obj = new_object(context, name, mesh)
    obj.location = ((shape.origin + stacked(0 if shape.follows_guard else layer)) / scale).tolist()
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


def _paint(paint: Paint) -> Material:
    known = bpy.data.materials.get(f"Sector{''.join(paint)}")
    return new_paint(paint) if known is None or is_output(known) else known


def new_paint(paint: Paint) -> Material:
    mood, look = paint
    linear, (alpha, glow) = Color(preferred(MOOD_COLORS[mood])[:3]), LOOKS[look]
    linear = linear.from_srgb_to_scene_linear()
    return new_material(f"Sector{mood}{look}", (*linear[:], alpha), glow=glow)
