"""The map as an overlay: Live's, and the baked one from so far off that its mesh would flicker."""

from functools import cached_property

import numpy as np
from bpy.types import Scene

from ...core.numerics.arrays import UP, Floats, Ints, Points, length
from ...core.plans.colormap import COLORMAP, WAYS_THROUGH, Measure
from ...core.stealth.analysis import ExposureMap
from ...core.stealth.routing.ways import Ways
from ..context import Context
from ..live.derived import Derived
from ..scene import changes
from ..scene.settings import peek
from ..scene.units import metres_per_unit
from ..viewport.drawing import Drawing
from ..viewport.painter import depth_step
from .live import live_answers
from .map_mesh import (
    SUFFIXES,
    is_map_hidden,
    is_map_shown,
    lift_of,
    read_faces,
    shown_measure,
    shown_suffix,
)

COLORS = np.column_stack([COLORMAP, np.ones(len(COLORMAP))])
GONE = (0.25, 0.25, 0.27, 1.0)  # over the baked map, where Live finds no floor any more
DRAFT_PALING = 0.22
HALVES = [0, 1, 2, 0, 2, 3]


def _squares(corners: Points, bands: Ints, colors: Floats) -> Drawing:
    """Like cells in a level row become one strip, which leaves a tenth to send to the GPU."""
    goes_on = (bands[1:] == bands[:-1]) & (corners[1:, :2] == corners[:-1, :1:-1]).all(axis=(1, 2))
    is_level = corners[:, 0, 2] == corners[:, 3, 2]
    firsts = np.flatnonzero(np.append(True, ~(goes_on & is_level[1:] & is_level[:-1])))
    lasts = np.append(firsts[1:], len(bands)) - 1
    strips = np.concatenate([corners[firsts, :2], corners[lasts, 2:]], axis=1)
    drawing = Drawing(is_underlay=True)
    drawing.fill(strips[:, HALVES], colors[bands[firsts].repeat(2), None])
    return drawing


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
    corners = found.cells.corners + lift_of(centres) * UP
    return _squares(corners, bands, COLORS + (1 - COLORS) * DRAFT_PALING * is_draft)


_live_map = Derived(_read_live, _draw_live)


def live_map(context: Context, scene: Scene) -> Drawing | None:
    return _live_map(context, scene) if live_answers(context) else None


class _Baked:
    """The baked map's faces. Each drawing is made when it is first shown."""

    def __init__(self, faces: tuple[Points, Ints]) -> None:
        self._corners, self._bands = faces
        points = self._corners.reshape(-1, 3)
        self.bounds, self.lift = np.array([points.min(axis=0), points.max(axis=0)]), lift_of(points)

    @cached_property
    def painted(self) -> Drawing:
        return _squares(self._corners, self._bands, COLORS)

    @cached_property
    def gone(self) -> Drawing:
        return _squares(self._corners, self._bands * 0, np.tile(GONE, (len(COLORS), 1)))


_faces = changes.Memory[tuple[int, int], tuple[Points, Ints]]()


def _read_baked(context: Context, scene: Scene) -> tuple[Points, Ints]:
    """Not on every frame: it reads the whole mesh."""
    return _faces.only((scene.session_uid, changes.revisions.edits), lambda: read_faces(scene))


_baked = Derived(_read_baked, _Baked)


def baked_map(context: Context, scene: Scene) -> Drawing | None:
    if not peek(scene, "exposure_map") or not is_map_shown(scene):
        return None
    if (baked := _baked.latest(context, scene).result) is None:
        return None
    if live_map(context, scene) is not None:
        return baked.gone
    return baked.painted if _flickers(context, baked) else None


def _flickers(context: Context, baked: _Baked) -> bool:
    """Whether the viewport can no longer tell the far side of the mesh from the floor under it."""
    view, scale = context.region_data, metres_per_unit(context.scene)
    if view is None or not view.is_perspective:
        return False
    eye = np.array(view.view_matrix.inverted().translation) * scale
    furthest = float(length(np.abs(baked.bounds - eye).max(axis=0)))
    return depth_step(context, furthest / scale) * scale > baked.lift / 2
