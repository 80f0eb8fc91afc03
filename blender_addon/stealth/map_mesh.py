"""The exposure map as a mesh: a face a cell, coloured by one of its attributes."""

from functools import partial
from typing import Any

import bpy
import numpy as np
from bpy.types import Object, Scene
from mathutils import Matrix

from ...core.errors import EncounterError
from ...core.numerics.arrays import UP, Floats, Ints, Points, transformed
from ...core.plans.colormap import COLORMAP, MEASURES, WAYS_THROUGH, Measure, Rgb
from ...core.stealth.analysis import ExposureMap
from ...core.stealth.maps.cells import Cells
from ..baking.bakes import Bake, BakeKind
from ..baking.outputs import retouching
from ..context import current_context
from ..scene.meshes import column
from ..scene.objects import is_editable
from ..scene.settings import settings
from ..scene.units import in_metres, metres_per_unit
from .bakes import EXPOSURE, made
from .paints import flat_material
from .ways import read_ways

# Metres over the floor, and the viewport's depth step at a distance of 1 m, with a margin.
LEAST_LIFT, MOST_LIFT, DEPTH_STEP = 0.03, 0.12, 1.2e-5
SUFFIXES = {"STANDING": "", "CROUCHED": "_crouched"}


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


def write_map(bake: Bake, scene: Scene, found: ExposureMap, guards: list[Object]) -> Object:
    cells, result = found.cells, found.exposure
    paints = [(f"Exposure {band}", color) for band, color in enumerate(COLORMAP)]
    obj = cells_object(bake, scene, "Exposure Map", cells, paints)
    stored, cell_area = settings(scene), cells.size**2
    stored.coverage.clear()
    for guard in guards:
        stored.coverage.add().guard = guard
    obj["cell_size"], obj["area"], obj["time_limit"] = cells.size, found.area, found.time_limit
    for row, suffix in enumerate(SUFFIXES.values()):
        for name, values in found.attributes(row).items():
            set_attribute(obj.data, name + suffix, values)
        for name, total in found.totals(row).items():
            obj[name + suffix] = total
        stored.coverage.foreach_set(f"area{suffix}", result.covered[row] * cell_area)
        stored.coverage.foreach_set(f"area_alone{suffix}", result.covered_alone[row] * cell_area)
    stored.exposure_map = obj
    _paint(obj, scene)
    result_object: Object = obj
    return result_object


def the_map(scene: Scene) -> Any:
    return made(scene, EXPOSURE, "map")


def is_map_shown(scene: Scene, kind: BakeKind = EXPOSURE) -> bool:
    obj = made(scene, kind, "map")
    return obj is not None and obj.visible_get()


def is_map_hidden(scene: Scene) -> bool:
    """Whether the user has hidden the baked exposure map, and with it Live's."""
    return the_map(scene) is not None and not is_map_shown(scene)


def show_map(scene: Scene, shown: bool, kind: BakeKind = EXPOSURE) -> None:
    """As the Outliner's eye does."""
    obj, view_layer = made(scene, kind, "map"), current_context().view_layer
    view_layer.update()
    if obj is not None and obj.name in view_layer.objects:
        obj.hide_set(not shown)
        if shown and obj.hide_viewport:
            obj.hide_viewport = False


def shown_suffix(scene: Scene) -> str:
    return SUFFIXES[settings(scene).exposure_stance]


def shown_stance(scene: Scene) -> str:
    """In a word. The ways through are those of the route's stance."""
    is_routes = shown_measure(scene) is WAYS_THROUGH
    return str(getattr(settings(scene), "route_stance" if is_routes else "exposure_stance")).lower()


def shown_measure(scene: Scene) -> Measure:
    return MEASURES[settings(scene).exposure_shown]


def paint(scene: Scene) -> None:
    """Colours the map by the measure and the stance that are chosen."""
    obj = the_map(scene)
    if obj is not None and is_editable(obj.data) and _is_whole(obj, scene):
        with retouching(scene, EXPOSURE.name, obj.data):
            _paint(obj, scene)


def read_faces(scene: Scene) -> tuple[Points, Ints]:
    """The corners (n, 4, 3) of the baked map's cells in metres, and their rows of COLORMAP."""
    obj = the_map(scene)
    if not _is_whole(obj, scene) or len(obj.data.loops) != 4 * len(obj.data.polygons):
        raise EncounterError(f"'{obj.name}' is being edited, or has lost data: map exposure again")
    vertices = column(obj.data.attributes["position"].data, "vector", 3)
    corners = vertices[column(obj.data.attributes[".corner_vert"].data, "value", dtype=np.int32)]
    placed = transformed(in_metres(obj.matrix_world, metres_per_unit(scene)), corners)
    return placed.reshape(-1, 4, 3), _bands(obj.data, scene)


def read_cells(obj: Any, scene: Scene) -> tuple[Points, float, Ints]:
    """The map's centres (n, 3) and their spacing in metres, and each one's index into COLORMAP."""
    corners, bands = read_faces(scene)
    centres = corners.mean(axis=1)
    return centres - lift_of(centres) * UP, obj["cell_size"], bands


def lift_of(centres: Points) -> float:
    """Enough that the map does not flicker against the floor when all of it is in view.

    From further off, the overlay draws it.
    """
    spans = np.ptp(centres[:, :2], axis=0)
    return float(np.clip(DEPTH_STEP * (spans @ spans), LEAST_LIFT, MOST_LIFT))


def _names_shown(scene: Scene) -> list[str]:
    measure = shown_measure(scene)
    names = ["exposure"] if measure is WAYS_THROUGH else [measure.attribute, "exposure"]
    return [name + shown_suffix(scene) for name in names]


def _is_whole(obj: Any, scene: Scene) -> bool:
    mesh = obj.data
    found = [mesh.attributes.get(name) for name in _names_shown(scene)]
    usable = all(attribute and attribute.domain == "FACE" for attribute in found)
    return usable and not mesh.is_editmode and len(mesh.polygons) > 0 and "cell_size" in obj


def _bands(mesh: Any, scene: Scene) -> Ints:
    def read(name: str) -> Floats:
        attribute = mesh.attributes[name]
        dtype = np.int32 if attribute.data_type == "INT" else np.float32
        return column(attribute.data, "value", dtype=dtype).astype(np.float64)

    values = [read(name) for name in _names_shown(scene)]
    if shown_measure(scene) is WAYS_THROUGH:
        centres = column(mesh.polygons, "center", 3).astype(np.float64) * metres_per_unit(scene)
        ways = read_ways(scene)
        values.insert(0, ways.holds(centres) * 1.0 if ways else np.zeros(len(centres)))
    return shown_measure(scene).bands(*values)


def _paint(obj: Any, scene: Scene) -> None:
    set_attribute(obj.data, "material_index", _bands(obj.data, scene))
    obj.data.update()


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


def set_attribute(mesh: Any, name: str, values: Floats | Ints) -> None:
    kind, dtype = ("INT", np.int32) if values.dtype.kind == "i" else ("FLOAT", np.float32)
    attribute = mesh.attributes.get(name) or mesh.attributes.new(name, kind, "FACE")
    attribute.data.foreach_set("value", values.astype(dtype))
