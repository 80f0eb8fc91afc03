"""The exposure map's overlays, and its legend."""

from typing import Any

from bpy.types import Scene

from ...core.plans.colormap import WAYS_THROUGH
from ..context import Context
from ..live.derived import Derived
from ..maps.overlays import draw_legend, live_status
from ..scene.settings import peek
from ..viewport.drawing import CAUTION, Drawing
from ..viewport.overlays import Overlay
from .live import live_answers
from .map_mesh import is_map_hidden, shown_measure, shown_stance, the_map
from .map_overlay import baked_map, live_map
from .route_marks import ROUTE_OVERLAYS
from .ways import has_ways

NO_WAYS = "Ways Through needs a route: click Find Route", CAUTION


def _read_legend(context: Context, scene: Scene) -> Any:
    live = live_answers(context)
    if is_map_hidden(scene) or (
        live is None and not (peek(scene, "exposure_map") and the_map(scene))
    ):
        return None
    state = None
    if live is not None:
        is_draft = live.exposure.is_draft or live.route.is_draft or live.is_behind
        problem = live.rounds.problem or live.exposure.problem
        state = live_status(problem, is_draft)
    elif shown_measure(scene) is WAYS_THROUGH and not has_ways(scene):
        state = NO_WAYS
    return shown_measure(scene), shown_stance(scene), state


def _draw_legend(shown: Any) -> Drawing | None:
    if shown is None:
        return None
    measure, stance, state = shown
    return draw_legend(f"{measure.title}, {stance}", measure.legend, state)


legend = Derived(_read_legend, _draw_legend)

OVERLAYS = (
    Overlay(None, baked_map),
    Overlay(None, live_map),
    Overlay(None, legend),
    *ROUTE_OVERLAYS,
)
