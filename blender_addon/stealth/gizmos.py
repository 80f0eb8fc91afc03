"""The exposure map's legend, and the labels along the route."""

from typing import Any

from bpy.types import Scene

from ...core.numerics.arrays import UP, Vec3
from ..context import Context
from ..live.results import Live
from ..reading.guards import stances_of
from ..reading.motion import custom_value, world_position
from ..scene.settings import peek
from ..viewport.drawing import ALERT, NEUTRAL, SAFE, Color, Drawing, circle, faded
from .map_mesh import is_map_shown, shown_measure, shown_suffix
from .route_objects import WAIT_RING, the_walker, wait_rings

Mark = tuple[Vec3, float, str, Color]  # where, how tall, and what it says


def _read_legend(context: Context, scene: Scene) -> Any:
    if not peek(scene, "exposure_map") or not is_map_shown(scene):
        return None
    return shown_measure(scene), "crouched" if shown_suffix(scene) else "standing"


def _draw_legend(shown: Any) -> Drawing | None:
    if shown is None:
        return None
    measure, stance = shown
    drawing = Drawing()
    drawing.note(f"{measure.title}, {stance}")
    for label, color in measure.legend:
        drawing.note(label, faded(color, 1.0))
    return drawing


def _read_marks(context: Context, scene: Scene) -> list[Mark]:
    walker = the_walker(scene) if peek(scene, "route") else None
    if walker is None:
        return []
    depsgraph = context.evaluated_depsgraph_get()
    marks = [
        (world_position(ring, depsgraph), 0.0, f"Wait {ring['seconds']:.1f} s", SAFE)
        for ring in wait_rings(scene)
        if ring.visible_get()
    ]
    if walker.visible_get():
        seen = custom_value(walker, depsgraph, "seen") > 0
        feet = world_position(walker, depsgraph) + 0.1 * UP
        stances = stances_of(scene)
        heights = stances.body.heights_seen(stances.sight_height)
        height = heights[custom_value(walker, depsgraph, "crouch") > 0] - 0.1
        marks.append((feet, height, *(("Seen", ALERT) if seen else ("Route", NEUTRAL))))
    return marks


def _draw_marks(marks: list[Mark]) -> Drawing | None:
    drawing = Drawing()
    for place, height, words, color in marks:
        top = place + height * UP
        drawing.polyline(circle(place, WAIT_RING, sides=32), color, width=3.0, hidden_alpha=0.5)
        drawing.segments([place, top], color, width=3.0, hidden_alpha=0.5)
        drawing.label(top, words, color)
    return drawing if marks else None


legend = Live(_read_legend, _draw_legend)
route_labels = Live(_read_marks, _draw_marks)
