"""Asks each feature for its drawings on every redraw, and has them painted."""

import math
import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import bpy
from bpy.types import Scene

from ...core.errors import EncounterError
from ..context import Context, current_context
from ..scene.formats import is_newer
from ..scene.roles import ROLES, in_use, roster
from ..scene.settings import peek, settings
from ..scene.units import metres, metres_per_unit
from . import lettering, painter
from .clipping import shown_cut, under_cut
from .drawing import Drawing
from .palette import chosen_swaps, recolored

SUNKEN = 0.5  # metres by which a floor may lie under the drawing plane, and be of its storey


@dataclass(frozen=True)
class Overlay:
    """`drawing(context, subject)` runs on every redraw, so it is a `Live`, or picks from one."""

    role: str | None  # the subject is each visible object with this role; for None, the scene
    drawing: Callable[[Context, Any], Drawing | None]


@dataclass
class _State:
    overlays: Sequence[Overlay] = ()
    handlers: list[Any] = field(default_factory=list)
    shown: list[Drawing] = field(default_factory=list)  # from a redraw's 3D pass, for its 2D pass
    reported: set[str] = field(default_factory=set)


@dataclass
class _RunningTool:
    drawing: Drawing | None = None  # what a playtest or Draw Patrol shows while it runs
    switched_off: frozenset[str] = frozenset()  # the guards that a playtest has, by name


_state, running_tool = _State(), _RunningTool()


def drawings(context: Context) -> list[Drawing]:
    """All that the viewport shows. What cannot be drawn is left to its panel to explain."""
    scene, space = context.scene, context.space_data
    unused = peek(scene) is None and not in_use(scene, *ROLES)
    if unused or peek(scene, "show_overlays") is False or is_newer(scene):
        return []
    viewport: Any = space if space is not None and space.type == "VIEW_3D" else None
    found = []
    for overlay in _state.overlays:
        subjects: Sequence[Any] = [scene]
        if overlay.role is not None:
            subjects = [o for o in roster(scene, overlay.role) if o.visible_get(viewport=viewport)]
        for subject in subjects:
            try:
                found.append(overlay.drawing(context, subject))
            except EncounterError:
                continue
            except Exception:
                # A defect must not take the other overlays along, nor flood the console.
                if (report := traceback.format_exc()) not in _state.reported:
                    _state.reported.add(report)
                    print(report)
    swaps = chosen_swaps()
    return [recolored(drawing, swaps) for drawing in found if drawing is not None]


def _storey_below(scene: Scene, cut: float) -> float:
    """The height under which the storey switch leaves things to the storey below."""
    if not peek(scene, "cutaway_at_plane"):
        return -math.inf
    plane = metres(settings(scene), "drawing_height", scene)
    return plane - SUNKEN if plane < cut else -math.inf


def _draw_in_view() -> None:
    context: Any = current_context()
    _state.shown = drawings(context) if context.space_data.overlay.show_overlays else []
    if _state.shown:
        scale = metres_per_unit(context.scene)
        cut = shown_cut(context.space_data, context.region_data) * scale
        _state.shown = under_cut(_state.shown, cut, _storey_below(context.scene, cut))
        painter.paint(context, _state.shown, scale)


def _draw_on_screen() -> None:
    shown, _state.shown = _state.shown, []
    if shown:
        context = current_context()
        lettering.letter(context, shown, metres_per_unit(context.scene))


def register(overlays: Sequence[Overlay]) -> None:
    _state.overlays = overlays
    add = bpy.types.SpaceView3D.draw_handler_add
    _state.handlers = [
        add(_draw_in_view, (), "WINDOW", "POST_VIEW"),
        add(_draw_on_screen, (), "WINDOW", "POST_PIXEL"),
    ]


def unregister() -> None:
    while _state.handlers:
        bpy.types.SpaceView3D.draw_handler_remove(_state.handlers.pop(), "WINDOW")
    _state.overlays, _state.shown = (), []
    painter.forget()
