"""A map as a mesh: a face for each cell, with the cell's values as its attributes."""

from functools import partial
from typing import Any

import bpy
import numpy as np
from bpy.types import Scene
from mathutils import Matrix

from ...core.errors import EncounterError
from ...core.numerics.arrays import UP, Floats, Ints, Points, transformed
from ...core.plans.colormap import Rgb
from ...core.stealth.maps.cells import Cells
from ..baking.bakes import Bake, BakeKind, registered_kinds
from ..baking.outputs import outputs_of
from ..context import current_context
from ..scene.meshes import column
from ..scene.objects import alive
from ..scene.units import in_metres, metres_per_unit
from .paints import flat_material

LAYOUT_NAME = "LAYOUT"  # of the bake whose map, while it is shown, is the one that Live draws
# Metres over the floor, and the viewport's depth step at a distance of 1 m, with a margin.
LEAST_LIFT, MOST_LIFT, DEPTH_STEP = 0.03, 0.12, 1.2e-5


def cells_object(
    bake: Bake, scene: Scene, name: str, cells: Cells, paints: list[tuple[str, Rgb]]
) -> Any:
    """The bake's map: a face for each cell, and a material for each of the named `paints`."""
    mesh: Any = bake.outputs.geometry("mesh", lambda: bpy.data.meshes.new(name))
    _set_faces(mesh, (cells.corners + lift_of(cells.centres) * UP) / metres_per_unit(scene))
    mesh.materials.clear()
    for band, named_color in enumerate(paints):
        make = partial(flat_material, *named_color)
        mesh.materials.append(bake.outputs.data(f"material {band}", make))
    obj: Any = bake.outputs.object("map", name, mesh, scene.collection)
    obj.matrix_world, obj.visible_shadow, obj.display.show_shadows = Matrix(), False, False
    obj.lock_location = obj.lock_rotation = obj.lock_scale = True, True, True
    return obj


def map_of(scene: Scene, kind: BakeKind) -> Any:
    """The `cells_object` of the scene's bake, unless it was deleted."""
    return alive(outputs_of(scene, kind.name).get("map"), scene)


def is_map_shown(scene: Scene, kind: BakeKind) -> bool:
    obj = map_of(scene, kind)
    return obj is not None and obj.visible_get()


def show_map(scene: Scene, shown: bool, kind: BakeKind) -> None:
    """As the Outliner's eye does. The maps lie on the same floor, so showing one hides the rest."""
    view_layer = current_context().view_layer
    view_layer.update()
    if (chosen := map_of(scene, kind)) is None:
        return
    for other in registered_kinds.values() if shown else [kind]:
        if (obj := map_of(scene, other)) is not None and obj.name in view_layer.objects:
            obj.hide_set(not shown or obj != chosen)
    if shown and chosen.hide_viewport:
        chosen.hide_viewport = False


def is_whole(obj: Any, attributes: list[str]) -> bool:
    """Whether the user has left the map fit to be read and painted."""
    mesh = obj.data
    found = map(mesh.attributes.get, attributes)
    usable = all(attribute and attribute.domain == "FACE" for attribute in found)
    return usable and not mesh.is_editmode and len(mesh.polygons) > 0 and "cell_size" in obj


def read_corners(obj: Any, scene: Scene, attributes: list[str]) -> Points:
    """The corners (n, 4, 3) of the cells in metres, if the map still has these `attributes`."""
    if not is_whole(obj, attributes) or len(obj.data.loops) != 4 * len(obj.data.polygons):
        raise EncounterError(f"'{obj.name}' is being edited, or has lost data: map it again")
    vertices = column(obj.data.attributes["position"].data, "vector", 3)
    corners = vertices[column(obj.data.attributes[".corner_vert"].data, "value", dtype=np.int32)]
    placed = transformed(in_metres(obj.matrix_world, metres_per_unit(scene)), corners)
    return placed.reshape(-1, 4, 3)


def read_attribute(mesh: Any, name: str) -> Floats:
    attribute = mesh.attributes[name]
    dtype = np.int32 if attribute.data_type == "INT" else np.float32
    return column(attribute.data, "value", dtype=dtype).astype(np.float64)


def set_attribute(mesh: Any, name: str, values: Floats | Ints) -> None:
    kind, dtype = ("INT", np.int32) if values.dtype.kind == "i" else ("FLOAT", np.float32)
    attribute = mesh.attributes.get(name) or mesh.attributes.new(name, kind, "FACE")
    attribute.data.foreach_set("value", values.astype(dtype))


def lift_of(centres: Points) -> float:
    """Enough that the map does not flicker against the floor when all of it is in view.

    From further off, the overlay draws it.
    """
    spans = np.ptp(centres[:, :2], axis=0)
    return float(np.clip(DEPTH_STEP * (spans @ spans), LEAST_LIFT, MOST_LIFT))


def _set_faces(mesh: Any, quads: Points) -> None:
    corners = np.arange(4 * len(quads), dtype=np.int32)
    mesh.clear_geometry()
    mesh.vertices.add(len(corners))
    mesh.edges.add(len(corners))
    mesh.loops.add(len(corners))
    mesh.polygons.add(len(quads))
    mesh.attributes["position"].data.foreach_set("vector", quads.astype(np.float32).ravel())
    following = np.roll(corners.reshape(-1, 4), -1, axis=1).ravel()
    mesh.attributes[".edge_verts"].data.foreach_set(
        "value", np.stack([corners, following], 1).ravel()
    )
    for name in (".corner_vert", ".corner_edge"):
        mesh.attributes[name].data.foreach_set("value", corners)
    mesh.polygons.foreach_set("loop_start", corners[::4].copy())
    mesh.shade_flat()
