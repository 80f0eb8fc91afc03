"""Names on the goal, doors, keys and switches, and a line from each item to what it works."""

from typing import NamedTuple

import numpy as np
from bpy.types import Object, Scene

from ...core.numerics.arrays import UP, Points, length
from ..context import Context
from ..live.derived import Derived
from ..reading.missions import (
    doors_of,
    duration_of,
    item_needed,
    items_of,
    lost_item,
    off_switch_of,
)
from ..reading.motion import world_box
from ..reading.presence import present_by_name
from ..reading.scenario import goal_of
from ..scene.roles import MISSION_ROLES, in_use
from ..viewport.drawing import ACCENT, ALERT, INK, PATH, Color, Drawing, circle, faded
from ..viewport.overlays import Overlay, running_tool

DASH, MOST_DASHES = 0.15, 200  # metres
SAG = 0.08  # of a line's length, by which it arches clear of what lies between its ends
LABEL_GAP, GOAL_RING = 0.1, 0.4  # metres


class Sign(NamedTuple):
    box: Points
    text: str
    color: Color
    source: Points | None = None  # the box of the key or switch that works it


def _read(context: Context, scene: Scene) -> list[Sign]:
    depsgraph, items = context.evaluated_depsgraph_get(), items_of(scene)
    colors = {item: PATH if is_switch else ACCENT for item, is_switch in items.items()}
    signs = []

    def add(obj: Object, text: str, color: Color, item: Object | None = None) -> None:
        if _shows(context, obj):
            is_wired = item is not None and _shows(context, item) and not running_tool.drawing
            source = world_box(item, depsgraph) if item and is_wired else None
            signs.append(Sign(world_box(obj, depsgraph), text, color, source))

    for key, color in colors.items():
        add(key, key.name + f", {duration_of(key):g} s" * bool(duration_of(key)), color)
    for door in doors_of(scene):
        if item := item_needed(door, scene):
            add(door, f"Needs {item.name}" * _has_size(context, item), colors[item], item)
        elif lost := lost_item(door, scene):
            add(door, f"Locked for good: {lost} is gone", ALERT)
    for guard in present_by_name(scene, "sector"):
        if switch := off_switch_of(guard, scene):
            add(guard, "", colors[switch], switch)
    return signs


def _shows(context: Context, obj: Object) -> bool:
    return obj.visible_get() and _has_size(context, obj)


def _has_size(context: Context, obj: Object) -> bool:
    """A key that was taken has none."""
    shown = obj.evaluated_get(context.evaluated_depsgraph_get())
    return any(shown.matrix_world.to_scale()[:])


def _draw(signs: list[Sign]) -> Drawing:
    drawing = Drawing()
    for box, text, color, source in signs:
        middle, height = box.mean(axis=0), float(box[1, 2] - box[0, 2])
        if text:
            drawing.label(middle - UP * height / 2, text, color, height + LABEL_GAP)
        if source is not None:
            span = float(length(middle - source.mean(axis=0)))
            shares = np.linspace(0, 1, 2 * int(np.clip(span / DASH / 2, 2, MOST_DASHES)))[:, None]
            dashes = source.mean(axis=0) * (1 - shares) + middle * shares
            dashes += UP * 4 * shares * (1 - shares) * min(SAG * span, 0.5)
            drawing.segments(dashes, faded(INK, 0.35), 4.5, hidden_alpha=0.5)
            drawing.segments(dashes, color, 2.5, hidden_alpha=0.6)
    return drawing


_signs = Derived(_read, _draw)


def _drawing(context: Context, scene: Scene) -> Drawing | None:
    return _signs(context, scene) if in_use(scene, *MISSION_ROLES) else None


def _read_goal(context: Context, scene: Scene) -> Sign | None:
    if (goal := goal_of(scene)) is None or not goal.visible_get():
        return None
    text = "" if goal.show_name else goal.name
    return Sign(world_box(goal, context.evaluated_depsgraph_get()), text, ACCENT)


def _draw_goal(sign: Sign | None) -> Drawing:
    """A map of the floor would hide an empty."""
    drawing = Drawing()
    if sign is not None:
        height = float(sign.box[1, 2] - sign.box[0, 2])
        feet = sign.box.mean(axis=0) - UP * height / 2
        ring = circle(feet + UP * LABEL_GAP, GOAL_RING, sides=32)
        drawing.polyline(ring, sign.color, width=4, hidden_alpha=0.7)
        if sign.text:
            drawing.label(feet, sign.text, sign.color, height + GOAL_RING)
    return drawing


_goal = Derived(_read_goal, _draw_goal)


def _goal_drawing(context: Context, scene: Scene) -> Drawing | None:
    """A playtest has a beacon there."""
    return _goal(context, scene) if goal_of(scene) and not running_tool.drawing else None


OVERLAYS = Overlay(None, _drawing), Overlay(None, _goal_drawing)
