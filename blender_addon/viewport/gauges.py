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
TRACK = 0.22  # how strongly the empty part of the ring shows


def draw_gauge(gauge: Gauge, x: float, y: float, scale: float) -> None:
    """Centred on (x, y). It leaves the font at the size of its sign."""
    gpu.state.blend_set("ALPHA")
    plate, ink = (gauge.color, INK) if gauge.is_solid else (INK, gauge.color)
    inner, outer = (RADIUS - RING_WIDTH / 2) * scale, (RADIUS + RING_WIDTH / 2) * scale
    _band(x, y, 0.0, OUTER_RADIUS * scale, 1.0, plate)
    _band(x, y, inner, outer, 1.0, faded(np.add(plate, TRACK * np.subtract(ink, plate)), 1.0))
    if (share := min(gauge.share, 1.0)) > 0:
        _band(x, y, inner, outer, share, ink)

    blf.size(FONT, SIGN_SIZE * scale)
    width, height = blf.dimensions(FONT, gauge.sign)[0], blf.dimensions(FONT, "!")[1]
    blf.color(FONT, *ink)
    for shift in (-0.5, 0.5):  # bold
        blf.position(FONT, round(x - width / 2 + shift * scale + 0.01), round(y - height / 2), 0)
        blf.draw(FONT, gauge.sign)


def _band(x: float, y: float, inner: float, outer: float, share: float, color: Color) -> None:
    """A `share` of a ring, clockwise from the top. Both edges fade out over a pixel."""
    angles = np.linspace(0.0, 2 * np.pi * share, 2 + int(SIDES * share))
    radii = np.maximum([inner - 0.5, inner + 0.5 * bool(inner), outer - 0.5, outer + 0.5], 0.0)
    points = radii[:, None, None] * np.column_stack([np.sin(angles), np.cos(angles)]) + (x, y)
    colors = np.full((*points.shape[:2], 4), color)
    colors[[0, -1], :, 3] = 0.0
    grid = np.arange(len(radii) * len(angles), dtype=np.int32).reshape(len(radii), -1)
    quads = np.stack([grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]], axis=-1)
    corners: Any = {
        "pos": points.reshape(-1, 2).astype(np.float32),
        "color": colors.reshape(-1, 4).astype(np.float32),
    }
    triangles: Any = np.ascontiguousarray(quads[..., [0, 1, 2, 0, 2, 3]]).reshape(-1, 3)
    shader = gpu.shader.from_builtin("SMOOTH_COLOR")
    batch_for_shader(shader, "TRIS", corners, indices=triangles).draw(shader)
