"""Draws a `Gauge`: a ring that fills clockwise round a sign, the same size at any distance."""

from typing import Any

import blf
import gpu
import numpy as np
from gpu_extras.batch import batch_for_shader

from .drawing import INK, Color, Gauge, faded

FONT = 0
# In pixels at UI scale 1.
RADIUS, RING_WIDTH, RIM, SIGN_SIZE, GAP = 13.0, 4.0, 2.5, 17.0, 8.0
OUTER_RADIUS = RADIUS + RING_WIDTH / 2 + RIM
SIDES = 48


def draw_gauge(gauge: Gauge, x: float, y: float, scale: float) -> None:
    """Centred on (x, y). It leaves the font at the size of its sign."""
    gpu.state.blend_set("ALPHA")
    plate, ink = (gauge.color, INK) if gauge.is_solid else (INK, gauge.color)
    rim = _arc(x, y, OUTER_RADIUS * scale, 1.0)
    shader = gpu.shader.from_builtin("UNIFORM_COLOR")
    shader.uniform_float("color", plate)
    corners: Any = np.stack([rim[:-1], rim[1:], np.broadcast_to(rim[0], rim[1:].shape)], axis=1)
    batch_for_shader(shader, "TRIS", {"pos": corners.reshape(-1, 3)}).draw(shader)
    _line(rim, plate, 1.5 * scale)  # smooths the edge
    _line(_arc(x, y, RADIUS * scale, 1.0), faded(ink, 0.25), RING_WIDTH * scale)
    if (share := min(gauge.share, 1.0)) > 0:
        _line(_arc(x, y, RADIUS * scale, share), ink, RING_WIDTH * scale)

    blf.size(FONT, SIGN_SIZE * scale)
    width, height = blf.dimensions(FONT, gauge.sign)[0], blf.dimensions(FONT, "!")[1]
    blf.color(FONT, *ink)
    for shift in (-0.5, 0.5):  # bold
        blf.position(FONT, round(x - width / 2 + shift * scale + 0.01), round(y - height / 2), 0)
        blf.draw(FONT, gauge.sign)


def _arc(x: float, y: float, radius: float, share: float) -> Any:
    angles = np.linspace(0.0, 2 * np.pi * share, 2 + int(SIDES * share))
    points = [x + radius * np.sin(angles), y + radius * np.cos(angles), 0 * angles]
    return np.column_stack(points).astype(np.float32)


def _line(points: Any, color: Color, width: float) -> None:
    shader = gpu.shader.from_builtin("POLYLINE_UNIFORM_COLOR")
    shader.bind()
    shader.uniform_float("viewportSize", gpu.state.viewport_get()[2:])
    shader.uniform_float("lineWidth", width)
    shader.uniform_float("color", color)
    batch_for_shader(shader, "LINE_STRIP", {"pos": points}).draw(shader)
