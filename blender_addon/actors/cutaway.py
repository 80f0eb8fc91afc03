"""Cutaway: keeps every viewport clipped just above the player's head, or above a storey."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from bpy.types import Scene

from ...core.errors import EncounterError
from ...core.numerics.arrays import UP
from ...core.plans.sections import section
from ...core.world.level import AnimatedLevel
from ..context import Context, current_context
from ..live.derived import Derived
from ..reading.guards import feet_and_height
from ..reading.level import read_level
from ..reading.motion import custom_value
from ..scene.roles import the_player
from ..scene.settings import peek, settings
from ..scene.units import metres, metres_per_unit, player_body
from ..viewport.clipping import cut, cut_of, has_own_region, shown_cut
from ..viewport.drawing import INK, Drawing
from .storeys import chosen_storey

# Shares of the player's height. The cut passes under the lintel of a usual door.
HEADROOM, UNDER_CEILING, TOLERANCE = 1.08, 0.01, 0.004


@dataclass
class _State:
    handler: Any = None
    is_playing: bool = False  # the player may leave the storey that is being drawn
    uncut: int | None = None  # the address of a region that looks through the player's eyes


state = _State()


def _read_height(context: Context, scene: Scene) -> float | None:
    body, player = player_body(scene), the_player(scene)
    if settings(scene).cutaway_at_plane and not state.is_playing:
        return metres(settings(scene), "drawing_height", scene) + HEADROOM * body.height
    if (player is None or settings(scene).cutaway_storey) and (storey := chosen_storey(context)):
        return storey.height + HEADROOM * body.height
    # The search for storeys takes a while, and until it ends the cut stays above the player.
    if player is None:
        return None
    depsgraph = context.evaluated_depsgraph_get()
    feet, crouch = feet_and_height(player, depsgraph)[0], custom_value(player, depsgraph, "crouch")
    waist = feet + UP * body.height * float(body.crouch_factor(np.array(crouch))) / 2
    top = feet + UP * HEADROOM * body.height
    share = read_level(context).first_hit(waist, top[None]).fractions[0]
    if np.isfinite(share):
        return float(waist[2] + share * (top - waist)[2]) - UNDER_CEILING * body.height
    return float(top[2])


# In metres; None until it is known.
cut_height = Derived[Scene, float | None, float | None](_read_height, lambda height: height)


def _read_section(context: Context, scene: Scene) -> tuple[AnimatedLevel, float] | None:
    height = cut_height(context, scene)
    # Under the cut, which may trail by the tolerance.
    under = 2 * TOLERANCE * player_body(scene).height
    return None if height is None else (read_level(context), height - under)


def _draw_section(inputs: tuple[AnimatedLevel, float] | None) -> Drawing | None:
    """Blender leaves a cut wall hollow, and from above a thin one would not show at all."""
    if inputs is None:
        return None
    (level, height), drawing = inputs, Drawing()
    for geometry in (level.fixed, level.moving()):
        drawing.segments(section(geometry, height), INK, width=2.5, hidden_alpha=0.0)
    return drawing


_section = Derived(_read_section, _draw_section)


def section_lines(context: Context, scene: Scene) -> Drawing | None:
    view = getattr(context, "region_data", None)
    is_cut = view is not None and shown_cut(context.space_data, view) < np.inf
    return _section(context, scene) if is_cut else None


def _wanted(context: Context, region: Any) -> float | None:
    """In Blender units."""
    scene = context.scene
    if not peek(scene, "use_cutaway") or region.as_pointer() == state.uncut:
        return None
    try:
        height = cut_height(context, scene)
    except EncounterError:
        return None
    return None if height is None else height / metres_per_unit(scene)


def _is_behind(context: Context, region: Any) -> bool:
    now, wanted = cut_of(region.data), _wanted(context, region)
    if now is None or wanted is None:
        return now != wanted and not has_own_region(region.data)
    scene = context.scene
    return abs(now - wanted) * metres_per_unit(scene) > TOLERANCE * player_body(scene).height


def _viewports() -> Iterator[tuple[Any, Any, Any]]:
    for window in current_context().window_manager.windows:
        for area in window.screen.areas:
            for region in area.regions if area.type == "VIEW_3D" else ():
                if region.type == "WINDOW" and not bpy.app.background:
                    yield window, area, region


def catch_up() -> None:
    for window, area, region in _viewports():
        with bpy.context.temp_override(window=window):
            if _is_behind(current_context(), region):
                cut(window, area, region, _wanted(current_context(), region))


def _check() -> None:
    """On each redraw, which may not itself change the view."""
    context = current_context()
    if _is_behind(context, context.region) and not bpy.app.timers.is_registered(catch_up):
        bpy.app.timers.register(catch_up)


def register() -> None:
    state.handler = bpy.types.SpaceView3D.draw_handler_add(_check, (), "WINDOW", "POST_PIXEL")


def unregister() -> None:
    bpy.types.SpaceView3D.draw_handler_remove(state.handler, "WINDOW")
    if bpy.app.timers.is_registered(catch_up):
        bpy.app.timers.unregister(catch_up)
    for window, area, region in _viewports():
        if cut_of(region.data) is not None:
            cut(window, area, region, None)
