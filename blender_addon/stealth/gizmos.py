"""The exposure map's legend, the labels along the route, and Live's route."""

from typing import Any

import numpy as np
from bpy.types import Scene

from ...core.numerics.arrays import UP, Vec3
from ...core.simulation.patrols import spaced_along
from ...core.stealth.route import Route
from ..context import Context
from ..live.answers import Found
from ..live.results import Live
from ..reading.guards import stances_of
from ..reading.motion import custom_value, world_position
from ..scene.settings import peek, settings
from ..scene.units import Clock
from ..viewport.drawing import ALERT, CAUTION, NEUTRAL, SAFE, Color, Drawing, circle, faded
from ..viewport.overlays import Overlay
from .live import live_answers
from .map_mesh import is_map_shown, shown_measure, shown_suffix
from .map_overlay import baked_map, live_map
from .route_objects import LIFT, WAIT_RING, the_walker, wait_rings

LIVE = "Live", SAFE
EDGE: Color = (0.03, 0.16, 0.08, 0.9)
DASH, MOST_DASHES = 0.3, 2000  # metres

Mark = tuple[Vec3, float, str, Color]  # where, how tall, and what it says


def _read_legend(context: Context, scene: Scene) -> Any:
    live = live_answers(context)
    if live is None and not (peek(scene, "exposure_map") and is_map_shown(scene)):
        return None
    state = None
    if live is not None:
        is_draft = live.exposure.is_draft or live.route.is_draft or live.question is None
        problem = live.rounds.problem or live.exposure.problem
        state = (problem, ALERT) if problem else ("Live: draft", CAUTION) if is_draft else LIVE
    return shown_measure(scene), "crouched" if shown_suffix(scene) else "standing", state


def _draw_legend(shown: Any) -> Drawing | None:
    if shown is None:
        return None
    measure, stance, state = shown
    drawing = Drawing()
    if state is not None:
        drawing.note(state[0], color=state[1])
    drawing.note(f"{measure.title}, {stance}")
    for label, color in measure.legend:
        drawing.note(label, faded(color, 1.0))
    return drawing


def _read_live_route(context: Context, scene: Scene) -> Found[Route] | None:
    live = live_answers(context)
    return live.route if live else None


def _draw_live_route(found: Found[Route] | None) -> Drawing | None:
    """A draft is dashed."""
    if found is None or (route := found.result) is None:
        return None
    drawing, path = Drawing(), route.path + LIFT * UP
    seen = route.positions + LIFT * UP
    if found.is_draft:
        dashes, along = spaced_along(path, 2 * DASH, MOST_DASHES)
        line = np.stack([dashes - along * DASH / 2, dashes + along * DASH / 2], axis=1)
    else:
        line = np.stack([path[:-1], path[1:]], axis=1)
    drawing.segments(line, EDGE, width=8.0, hidden_alpha=0.0)
    drawing.segments(line, SAFE, width=4.5, hidden_alpha=0.45)
    drawing.segments(np.stack([seen[:-1], seen[1:]], axis=1)[route.seen[1:]], ALERT, 7.0, 0.45)
    for place, (first, last) in zip(route.wait_points, route.wait_frames, strict=True):
        if not found.is_draft:
            _mark(
                drawing,
                place + LIFT * UP,
                0,
                f"Wait {(last - first) * route.frame_time:.1f} s",
                SAFE,
            )
    return drawing


def _read_live_walker(context: Context, scene: Scene) -> list[Mark]:
    live = live_answers(context)
    if live is None or (route := live.route.result) is None:
        return []
    seconds = Clock.of(scene).seconds(scene.frame_current)
    sample = int(np.clip(np.rint(seconds / route.frame_time), 0, len(route.seen) - 1))
    crouched = settings(scene).route_stance == "CROUCHED"
    return [_walker_mark(scene, route.positions[sample], bool(route.seen[sample]), crouched)]


def _walker_mark(scene: Scene, feet: Vec3, seen: bool, crouched: bool) -> Mark:
    stances = stances_of(scene)
    height = stances.body.heights_seen(stances.sight_height)[crouched] - 0.1
    return feet + 0.1 * UP, height, *(("Seen", ALERT) if seen else ("Route", NEUTRAL))


def _read_marks(context: Context, scene: Scene) -> list[Mark]:
    walker = the_walker(scene) if peek(scene, "route") else None
    if walker is None or peek(scene, "use_live"):
        return []
    depsgraph = context.evaluated_depsgraph_get()
    marks = [
        (world_position(ring, depsgraph), 0.0, f"Wait {ring['seconds']:.1f} s", SAFE)
        for ring in wait_rings(scene)
        if ring.visible_get()
    ]
    if walker.visible_get():
        seen, crouched = (custom_value(walker, depsgraph, name) > 0 for name in ("seen", "crouch"))
        marks.append(_walker_mark(scene, world_position(walker, depsgraph), seen, crouched))
    return marks


def _mark(drawing: Drawing, place: Vec3, height: float, words: str, color: Color) -> None:
    top = place + height * UP
    drawing.polyline(circle(place, WAIT_RING, sides=32), color, width=3.0, hidden_alpha=0.5)
    drawing.segments([place, top], color, width=3.0, hidden_alpha=0.5)
    drawing.label(top, words, color)


def _draw_marks(marks: list[Mark]) -> Drawing | None:
    drawing = Drawing()
    for mark in marks:
        _mark(drawing, *mark)
    return drawing if marks else None


legend = Live(_read_legend, _draw_legend)

OVERLAYS = (
    Overlay(None, baked_map),
    Overlay(None, live_map),
    Overlay(None, legend),
    Overlay(None, Live(_read_marks, _draw_marks)),
    Overlay(None, Live(_read_live_route, _draw_live_route)),
    Overlay(None, Live(_read_live_walker, _draw_marks)),
)
