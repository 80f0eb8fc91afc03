"""Marks the nearest point to a goal that cannot be reached, with the reason."""

from functools import lru_cache

from bpy.types import Scene

from ...core.navigation.query.obstacles import WALL, Unreachable
from ...core.numerics.arrays import UP
from ..context import Context
from ..live.answers import answers
from ..scene import changes
from ..scene.settings import peek
from ..viewport.drawing import ALERT, Drawing, circle
from ..viewport.overlays import Overlay

RING, POLE, LIFT = 0.4, 1.5, 0.15  # metres

# What Find Route last ran into, by its scene and the revision of edits for which that holds.
_refusal = changes.Memory[tuple[int, int], Unreachable]()


def mark_obstacle(context: Context, refusal: Unreachable) -> None:
    """Until the next edit."""
    context.evaluated_depsgraph_get()
    _refusal.clear()
    _refusal[context.scene.session_uid, changes.revisions.edits] = refusal


def _shown(context: Context, scene: Scene) -> Drawing | None:
    if peek(scene, "use_live"):
        error = answers(scene.session_uid).route.error
        return _draw(error) if isinstance(error, Unreachable) else None
    refusal = _refusal.get((scene.session_uid, changes.revisions.edits))
    return _draw(refusal) if refusal else None


@lru_cache(maxsize=2)
def _draw(refusal: Unreachable) -> Drawing:
    drawing, place, words = Drawing(), refusal.place + LIFT * UP, refusal.reason
    drawing.polyline(circle(place, RING, sides=32), ALERT, width=3.0, hidden_alpha=0.6)
    drawing.segments([place, place + POLE * UP], ALERT, width=3.0, hidden_alpha=0.6)
    if words != WALL:
        drawing.arrow(place, refusal.beyond + LIFT * UP, ALERT, head=0.25)
    drawing.label(place, words[0].upper() + words[1:], ALERT, POLE)
    return drawing


OBSTACLE_MARK = Overlay(None, _shown)
