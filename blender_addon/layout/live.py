"""Live: keeps the layout map up with the scene, first as a draft and then exactly."""

from functools import partial

from bpy.types import Scene

from ...core.layout.layout_map import LayoutMap
from ..context import Context
from ..live.derived import Derived, Found, Pace
from ..maps.layouts import Question, read_question
from ..maps.meshes import is_map_shown
from ..scene.settings import peek
from .baking import LAYOUT

_live = Derived[Scene, Question, LayoutMap](
    partial(read_question, in_bursts=True),
    lambda question: question.answer(draft=True),
    lambda question, _: question.answer(),
    pace=Pace.DRAFT,
)


def is_shown(scene: Scene) -> bool:
    return bool(peek(scene, "layout_map")) and is_map_shown(scene, LAYOUT)


def live_layout(context: Context) -> Found[LayoutMap] | None:
    """The latest, if Live is on and the map is shown. Safe in draw code."""
    scene = context.scene
    if peek(scene, "use_live") and is_shown(scene):
        return _live.latest(context, scene)
    _live.forget(context, scene)
    return None
