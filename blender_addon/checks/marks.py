"""A pin at each finding."""

from typing import Any

import numpy as np
from bpy.types import Scene

from ...core.numerics.arrays import UP, Vec3
from ..context import Context
from ..live.derived import Derived
from ..scene.settings import peek
from ..scene.units import metres_per_unit
from ..viewport.drawing import ALERT, CAUTION, Drawing, circle
from ..viewport.overlays import Overlay
from .settings import KINDS

LABELS = {kind: label for kind, label, *_ in KINDS}
RING, POLE, LIFT, MOST_PINS = 0.45, 2.2, 0.15, 50  # metres


def title_of(entry: Any) -> str:
    return LABELS[entry.kind] + (f": {entry.object.name}" if entry.object else "")


def _read(context: Context, scene: Scene) -> list[tuple[Vec3, str, bool]]:
    chosen, scale = peek(scene, "finding_index"), metres_per_unit(scene)
    return [
        (np.array(entry.location) * scale, title_of(entry), number == chosen)
        for number, entry in enumerate(peek(scene, "findings") or ())
        if number < MOST_PINS or number == chosen
    ]


def _draw(pins: list[tuple[Vec3, str, bool]]) -> Drawing | None:
    drawing = Drawing()
    for place, title, is_chosen in pins:
        color, width, hidden = (ALERT, 5.0, 0.9) if is_chosen else (CAUTION, 2.5, 0.4)
        base = place + LIFT * UP
        drawing.polyline(circle(base, RING, sides=32), color, width, hidden)
        drawing.segments([base, base + POLE * UP], color, width, hidden)
        drawing.label(base, title, color, POLE)
    return drawing if pins else None


FINDING_MARKS = Overlay(None, Derived(_read, _draw))
