"""The exposure map as a mesh: a face a cell, coloured by one of its attributes."""

from typing import Any

import numpy as np
from bpy.types import Object, Scene

from ...core.numerics.arrays import UP, Ints, Points
from ...core.plans.colormap import COLORMAP, MEASURES, WAYS_THROUGH, Measure
from ...core.stealth.analysis import ExposureMap
from ..baking.bakes import Bake, registered_kinds
from ..baking.outputs import retouching
from ..maps.meshes import (
    LAYOUT_NAME,
    cells_object,
    is_map_shown,
    is_whole,
    lift_of,
    map_of,
    read_attribute,
    read_corners,
    set_attribute,
)
from ..scene.meshes import column
from ..scene.objects import is_editable
from ..scene.settings import settings
from ..scene.units import metres_per_unit
from .bakes import EXPOSURE
from .ways import read_ways

SUFFIXES = {"STANDING": "", "CROUCHED": "_crouched"}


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
    return map_of(scene, EXPOSURE)


def is_map_hidden(scene: Scene) -> bool:
    """Whether the user has hidden the exposure map, and Live's with it, or shows the layout."""
    if is_map_shown(scene, registered_kinds[LAYOUT_NAME]):
        return True
    return the_map(scene) is not None and not is_map_shown(scene, EXPOSURE)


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
    if obj is not None and is_editable(obj.data) and is_whole(obj, _names_shown(scene)):
        with retouching(scene, EXPOSURE.name, obj.data):
            _paint(obj, scene)


def read_faces(scene: Scene) -> tuple[Points, Ints]:
    """The corners (n, 4, 3) of the baked map's cells in metres, and their rows of COLORMAP."""
    obj = the_map(scene)
    return read_corners(obj, scene, _names_shown(scene)), _bands(obj.data, scene)


def read_cells(obj: Any, scene: Scene) -> tuple[Points, float, Ints]:
    """The map's centres (n, 3) and their spacing in metres, and each one's index into COLORMAP."""
    corners, bands = read_faces(scene)
    centres = corners.mean(axis=1)
    return centres - lift_of(centres) * UP, obj["cell_size"], bands


def _names_shown(scene: Scene) -> list[str]:
    measure = shown_measure(scene)
    names = ["exposure"] if measure is WAYS_THROUGH else [measure.attribute, "exposure"]
    return [name + shown_suffix(scene) for name in names]


def _bands(mesh: Any, scene: Scene) -> Ints:
    values = [read_attribute(mesh, name) for name in _names_shown(scene)]
    if shown_measure(scene) is WAYS_THROUGH:
        centres = column(mesh.polygons, "center", 3).astype(np.float64) * metres_per_unit(scene)
        ways = read_ways(scene)
        values.insert(0, ways.holds(centres) * 1.0 if ways else np.zeros(len(centres)))
    return shown_measure(scene).bands(*values)


def _paint(obj: Any, scene: Scene) -> None:
    set_attribute(obj.data, "material_index", _bands(obj.data, scene))
    obj.data.update()
