"""Draws labels and notes on dark plates, so that they read on any theme and any level."""

from collections.abc import Sequence
from typing import Any

import blf
import gpu
from bpy_extras.view3d_utils import location_3d_to_region_2d
from gpu_extras.batch import batch_for_shader

from ..context import Context
from .drawing import NEUTRAL, Color, Drawing, Gauge, Note
from .gauges import GAP, OUTER_RADIUS, draw_gauge
from .palette import preferred

FONT = 0
PLATE: Color = (0.06, 0.07, 0.09, 0.78)
# In pixels at UI scale 1.
TEXT_SIZE, LINE_HEIGHT, PADDING, LABEL_GAP, SWATCH_WIDTH, CORNER_GAP = 12, 17, 5, 10, 14, 14

Box = tuple[float, float, float, float]  # left, bottom, right, top


def letter(context: Context, drawings: Sequence[Drawing], metres_per_unit: float) -> None:
    scale = context.preferences.system.ui_scale
    blf.size(FONT, TEXT_SIZE * scale)
    taken: list[Box] = []
    labels = [label for drawing in drawings for label in drawing.labels]
    for label in sorted(labels, key=lambda label: not isinstance(label, Gauge)):
        position = (label.position / metres_per_unit).tolist()
        spot = location_3d_to_region_2d(context.region, context.region_data, position)
        if spot is None:
            continue
        left, bottom, color = spot.x + LABEL_GAP * scale, spot.y, label.color
        if isinstance(label, Gauge):
            radius = OUTER_RADIUS * scale
            x, y = spot.x, spot.y + GAP * scale + radius
            draw_gauge(label, x, y, scale)
            color = preferred(NEUTRAL)
            blf.size(FONT, TEXT_SIZE * scale)
            taken.append((x - radius, y - radius, x + radius, y + radius))
            left, bottom = x + radius + 3 * scale, y - (LINE_HEIGHT + PADDING) * scale / 2
        if rows := [Note(line, (), color) for line in label.text.splitlines()]:
            if label.is_centred:
                _, _, width, height = _box_for(rows, 0, 0, scale)
                left, bottom = spot.x - width / 2, spot.y - height / 2
            box = _clear_of(taken, _box_for(rows, left, bottom, scale))
            taken.append(box)
            _plate(rows, box, scale)
    if notes := [note for drawing in drawings for note in drawing.notes]:
        regions, gap = {region.type: region for region in context.area.regions}, CORNER_GAP * scale
        redo_panel = regions["HUD"].height if "HUD" in regions else 0
        _plate(notes, _box_for(notes, regions["TOOLS"].width + gap, redo_panel + gap, scale), scale)
    gpu.state.blend_set("NONE")


def _indent(row: Note, scale: float) -> float:
    return (len(row.swatches) * SWATCH_WIDTH + PADDING * bool(row.swatches)) * scale


def _box_for(rows: Sequence[Note], left: float, bottom: float, scale: float) -> Box:
    width = max(
        (_indent(row, scale) + blf.dimensions(FONT, row.text)[0] for row in rows), default=0
    )
    height = (len(rows) * LINE_HEIGHT + PADDING) * scale
    return left, bottom, left + width + 2 * PADDING * scale, bottom + height


def _clear_of(taken: Sequence[Box], box: Box) -> Box:
    """`box`, moved up until it covers no earlier label."""
    left, bottom, right, top = box
    for other in sorted(taken, key=lambda other: other[1]):
        if left < other[2] and other[0] < right and bottom < other[3] and other[1] < top:
            bottom, top = other[3] + 1, other[3] + 1 + top - bottom
    return left, bottom, right, top


def _plate(rows: Sequence[Note], box: Box, scale: float) -> None:
    _rectangle(box, PLATE)
    left = box[0] + PADDING * scale
    for index, row in enumerate(rows):
        baseline = box[3] - ((index + 1) * LINE_HEIGHT - 2) * scale
        for place, swatch in enumerate(row.swatches):
            start = left + place * SWATCH_WIDTH * scale
            end, low, high = start + SWATCH_WIDTH * scale, baseline - scale, baseline + 10 * scale
            _rectangle((start, low, end, high), swatch)
        blf.position(FONT, round(left + _indent(row, scale)), round(baseline), 0)
        blf.color(FONT, *row.color)
        blf.draw(FONT, row.text)


def _rectangle(box: Box, color: Color) -> None:
    left, bottom, right, top = box
    corners: Any = [(left, bottom), (right, bottom), (left, top), (right, top)]
    shader = gpu.shader.from_builtin("UNIFORM_COLOR")
    # Drawing text turns blending off again.
    gpu.state.blend_set("ALPHA")
    shader.uniform_float("color", color)
    batch_for_shader(shader, "TRI_STRIP", {"pos": corners}).draw(shader)
