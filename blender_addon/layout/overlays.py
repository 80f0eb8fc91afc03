"""The layout map's overlays, and its legend."""

from collections.abc import Callable

from bpy.types import Scene

from ...core.layout.layout_map import LayoutMap
from ...core.layout.scales import Scale
from ...core.numerics.arrays import UP, Vec3
from ..context import Context
from ..live.derived import Derived
from ..maps.layouts import teams_of
from ..maps.meshes import MOST_LIFT, map_of
from ..maps.overlays import BakedOverlay, Status, draw_cells, draw_legend, live_status
from ..reading.guards import feet_and_height
from ..viewport.drawing import CALM, CAUTION, Drawing, circle
from ..viewport.overlays import Overlay
from .baking import LAYOUT, NO_SPAWN, baked_totals, read_faces, shown_scale
from .live import is_shown, live_layout


def _draw_live(shown: tuple[LayoutMap, Scale, bool]) -> Drawing:
    found, scale, is_draft = shown
    bands = scale.bands(found.attributes[scale.attribute], found.attributes["meeting"])
    return draw_cells(found.cells, bands, is_draft)


def _read_live(context: Context, scene: Scene) -> tuple[LayoutMap, Scale, bool]:
    live = live_layout(context)
    assert live is not None and live.result is not None
    return live.result, shown_scale(scene, live.result.totals), live.is_draft


_live, _baked = Derived(_read_live, _draw_live), BakedOverlay(read_faces)


def _live_map(context: Context, scene: Scene) -> Drawing | None:
    live = live_layout(context)
    return _live(context, scene) if live and live.result else None


def _baked_map(context: Context, scene: Scene) -> Drawing | None:
    return _baked(context, scene, is_under_live=_live_map(context, scene) is not None)


def _read_legend(context: Context, scene: Scene) -> tuple[Scale, Status | None]:
    live = live_layout(context)
    totals = live.result.totals if live and live.result else baked_totals(map_of(scene, LAYOUT))
    scale = shown_scale(scene, totals)
    if scale.attribute == "walk_time" and "longest_walk" not in totals:
        return scale, (NO_SPAWN, CAUTION)
    return scale, live_status(live.problem, live.is_draft or not live.result) if live else None


def _draw_legend(shown: tuple[Scale, Status | None]) -> Drawing:
    scale, status = shown
    return draw_legend(scale.title, scale.legend, status)


def _read_spawns(context: Context, scene: Scene) -> list[tuple[str, Vec3]]:
    depsgraph = context.evaluated_depsgraph_get()
    spawns = (obj for team in teams_of(scene) for obj in team)
    return [(obj.name, feet_and_height(obj, depsgraph)[0]) for obj in spawns]


def _draw_spawns(spawns: list[tuple[str, Vec3]]) -> Drawing:
    drawing = Drawing()
    for name, feet in spawns:
        drawing.polyline(circle(feet + UP * MOST_LIFT, 0.5, sides=32), CALM, 3.0)
        drawing.label(feet, name, lift=1.0)
    return drawing


def _while_shown(draw: Callable[[Context, Scene], Drawing | None]) -> Overlay:
    return Overlay(None, lambda context, scene: draw(context, scene) if is_shown(scene) else None)


OVERLAYS = (
    _while_shown(_baked_map),
    Overlay(None, _live_map),
    _while_shown(Derived(_read_legend, _draw_legend)),
    _while_shown(Derived(_read_spawns, _draw_spawns)),
)
