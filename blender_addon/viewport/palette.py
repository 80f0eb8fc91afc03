"""Overlay colours as preferences. Features draw in the defaults, which are swapped when shown.

So a changed colour needs no drawing to be computed again.
"""

from dataclasses import replace
from typing import Any, TypeAlias
from weakref import WeakKeyDictionary

import numpy as np
from bpy.props import FloatVectorProperty

from ...core.numerics.arrays import Floats
from ..context import current_context
from ..scene.preferences import stored_preferences
from .drawing import ACCENT, ALERT, CALM, CAUTION, NEUTRAL, PATH, SAFE, Color, Drawing

PALETTE: dict[str, tuple[Color, str, str]] = {
    "color_calm": (CALM, "Calm", "Sectors that see nobody, clear missile paths, a probe's b"),
    "color_caution": (CAUTION, "Caution", "Blocked sight, a chaser's range, warnings"),
    "color_alert": (ALERT, "Alert", "Being seen, obstacles, missiles that hit a wall, a probe's a"),
    "color_safe": (SAFE, "Safe", "The unseen route, and the player while hidden"),
    "color_path": (PATH, "Path", "Patrols and links"),
    "color_accent": (ACCENT, "Accent", "A ball's path, bullets, a probe's cross product"),
    "color_neutral": (NEUTRAL, "Neutral", "Text and guide lines"),
}

Swaps: TypeAlias = dict[tuple[float, ...], tuple[float, ...]]  # default RGB to chosen RGB

_recolored: WeakKeyDictionary[Drawing, tuple[Swaps, Drawing]] = WeakKeyDictionary()


def _redraw(self: Any, context: Any) -> None:
    for window in context.window_manager.windows:
        for area in window.screen.areas:
            area.tag_redraw()


class PalettePreferences:
    __annotations__ = {
        name: FloatVectorProperty(
            name=label,
            description=description,
            default=color[:3],
            subtype="COLOR_GAMMA",
            min=0.0,
            max=1.0,
            update=_redraw,
        )
        for name, (color, label, description) in PALETTE.items()
    }

    def draw_section(self, layout: Any) -> None:
        layout.label(text="Overlay Colors", icon="COLOR")
        column = layout.column(align=True)
        for name in PALETTE:
            column.prop(self, name)


def chosen_swaps() -> Swaps:
    """Empty while every colour is at its default."""
    stored = stored_preferences(current_context())
    return {
        color[:3]: tuple(getattr(stored, name))
        for name, (color, _, _) in PALETTE.items()
        if stored is not None and stored.is_property_set(name)
    }


def preferred(color: Color) -> Color:
    """For a colour that is not shown through a `Drawing`: a handle's, or a new material's."""
    return _swapped(color, chosen_swaps())


def recolored(drawing: Drawing, swaps: Swaps) -> Drawing:
    if not swaps:
        return drawing
    if drawing not in _recolored or _recolored[drawing][0] != swaps:
        _recolored[drawing] = swaps, _swapped_drawing(drawing, swaps)
    return _recolored[drawing][1]


def _swapped(color: Color, swaps: Swaps) -> Color:
    red, green, blue = swaps.get(tuple(color[:3]), color[:3])
    return red, green, blue, color[3]


def _swapped_corners(colors: Floats, swaps: Swaps) -> Floats:
    swapped = np.array(colors)
    for default, chosen in swaps.items():
        swapped[(colors[..., :3] == default).all(axis=-1), :3] = chosen
    return swapped


def _swapped_drawing(drawing: Drawing, swaps: Swaps) -> Drawing:
    return replace(
        drawing,
        lines=[replace(lines, color=_swapped(lines.color, swaps)) for lines in drawing.lines],
        fills=[
            replace(fill, colors=_swapped_corners(fill.colors, swaps)) for fill in drawing.fills
        ],
        labels=[replace(label, color=_swapped(label.color, swaps)) for label in drawing.labels],
        notes=[
            replace(
                note,
                color=_swapped(note.color, swaps),
                swatches=tuple(_swapped(swatch, swaps) for swatch in note.swatches),
            )
            for note in drawing.notes
        ],
    )
