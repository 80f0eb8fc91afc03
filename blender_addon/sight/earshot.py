"""Rings on the floor for how far the selected guard hears, and how far its alarm carries."""

import numpy as np
from bpy.types import Object

from ...core.numerics.arrays import Vec3, length
from ...core.perception.senses import MUFFLED
from ..context import Context
from ..live.derived import Derived
from ..reading.roles import read_senses
from ..scene.roles import role_of
from ..scene.units import metres_per_unit
from ..viewport.drawing import ACCENT, INK, NEUTRAL, Drawing, circle, faded
from ..viewport.handles import Handle
from .watching import watch

DASH = 0.25  # metres
MOST_DASHES = 150
# Handles and names sit behind the guard, clear of its sector and of each other.
BEARINGS = {"hearing_radius": np.radians(125), "alarm_radius": np.radians(235)}
COLORS = {"hearing_radius": NEUTRAL, "alarm_radius": ACCENT}

Rings = tuple[Vec3, float, dict[str, float]]  # the centre, the heading, and radii above 0


def _read_rings(context: Context, guard: Object) -> Rings | None:
    senses = read_senses(guard, context.scene)
    radii = {name: getattr(senses, name) for name in BEARINGS if getattr(senses, name)}
    if not radii:
        return None
    own = watch(context, guard)
    centre = np.append(own.gaze.eyes[0, :2], own.view.floor_height)
    return centre, float(own.gaze.headings[0]), radii


def _outwards(heading: float, name: str) -> Vec3:
    bearing = heading + BEARINGS[name]
    return np.array([np.cos(bearing), np.sin(bearing), 0.0])


def _draw_rings(rings: Rings | None) -> Drawing | None:
    if rings is None:
        return None
    (centre, heading, radii), drawing = rings, Drawing()
    for name, radius in radii.items():
        color, is_hearing = COLORS[name], name == "hearing_radius"
        if is_hearing:
            for tint, width in ((faded(INK, 0.35), 4.0), (color, 1.6)):
                drawing.polyline(circle(centre, radius), tint, width, hidden_alpha=0.3)
        dashed = radius * MUFFLED if is_hearing else radius
        count = int(np.clip(np.pi * dashed / DASH, 12, MOST_DASHES))
        dashes = circle(centre, dashed, sides=2 * count)[:-1]
        drawing.segments(dashes, faded(INK, 0.35), 4.0 - is_hearing, hidden_alpha=0.3)
        drawing.segments(dashes, color, 2.0 - is_hearing, hidden_alpha=0.3)
        place = centre + _outwards(heading, name) * radius
        drawing.label(place, "Hearing" if is_hearing else "Alarm", color)
    return drawing


_rings = Derived(_read_rings, _draw_rings)


def earshot_rings(context: Context, guard: Object) -> Drawing | None:
    return _rings(context, guard) if guard.select_get() else None


def earshot_handles(context: Context, guard: Object) -> list[Handle]:
    if (rings := _read_rings(context, guard)) is None:
        return []
    (centre, heading, radii), scale = rings, metres_per_unit(context.scene)

    def radius_at(point: Vec3) -> float:
        return float(length((point - centre)[:2])) / scale

    def handle(name: str, radius: float) -> Handle:
        axis, sector = _outwards(heading, name), role_of(guard, "sector")
        return Handle(centre + axis * radius, sector, name, radius_at, axis, color=COLORS[name])

    return [handle(name, radius) for name, radius in radii.items()]
