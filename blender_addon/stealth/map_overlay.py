"""The exposure map as an overlay."""

import numpy as np
from bpy.types import Scene

from ...core.plans.colormap import WAYS_THROUGH, Measure
from ...core.stealth.analysis import ExposureMap
from ...core.stealth.routing.ways import Ways
from ..context import Context
from ..live.derived import Derived
from ..maps.meshes import is_map_shown
from ..maps.overlays import BakedOverlay, draw_cells
from ..scene.settings import peek
from ..viewport.drawing import Drawing
from .bakes import EXPOSURE
from .live import live_answers
from .map_mesh import (
    SUFFIXES,
    is_map_hidden,
    read_faces,
    shown_measure,
    shown_suffix,
)

Shown = tuple[ExposureMap, bool, Measure, int, Ways | None]


def _read_live(context: Context, scene: Scene) -> Shown | None:
    live, measure = live_answers(context), shown_measure(scene)
    if live is None or live.exposure.result is None or is_map_hidden(scene):
        return None
    stance = list(SUFFIXES.values()).index(shown_suffix(scene))
    if measure is WAYS_THROUGH:
        return live.exposure.result, live.ways.is_draft, measure, stance, live.ways.result
    return live.exposure.result, live.exposure.is_draft, measure, stance, None


def _draw_live(shown: Shown | None) -> Drawing | None:
    if shown is None:
        return None
    found, is_draft, measure, stance, ways = shown
    values, centres = found.attributes(stance), found.cells.centres
    values[WAYS_THROUGH.attribute] = ways.holds(centres) if ways else np.zeros(len(centres))
    bands = measure.bands(values[measure.attribute], values["exposure"])
    return draw_cells(found.cells, bands, is_draft)


_live_map = Derived(_read_live, _draw_live)


def live_map(context: Context, scene: Scene) -> Drawing | None:
    return _live_map(context, scene) if live_answers(context) else None


_baked = BakedOverlay(read_faces)


def baked_map(context: Context, scene: Scene) -> Drawing | None:
    if not peek(scene, "exposure_map") or not is_map_shown(scene, EXPOSURE):
        return None
    return _baked(context, scene, is_under_live=live_map(context, scene) is not None)
