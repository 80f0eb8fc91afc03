"""Sends the lines and fills of drawings to the GPU, once for each drawing."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

import gpu
import numpy as np
from gpu_extras.batch import batch_for_shader
from mathutils import Matrix

from ...core.numerics.arrays import Floats, Vec3
from ..context import Context
from .drawing import Drawing

# Overlays are drawn as if this share of their distance nearer, to win against the floor they
# lie on. It moves nothing on screen.
DEPTH_PULL, MOST_PULL = 0.002, 0.05
DEPTH_LEVELS = 2**24
STEPS_PULLED = 6  # from far off, the pull must outdo this many steps of the depth buffer


@dataclass(frozen=True)
class _Batches:
    origin: Vec3  # taken off before float32 rounding, for levels far from the world's origin
    fills: list[Any]
    lines: list[Any]


_batches: WeakKeyDictionary[Drawing, _Batches] = WeakKeyDictionary()


def paint(context: Context, drawings: Sequence[Drawing], metres_per_unit: float) -> None:
    ordered = sorted(drawings, key=lambda drawing: not drawing.is_underlay)
    shown = [(each, _batches_of(each)) for each in ordered if each.lines or each.fills]
    view = np.array(gpu.matrix.get_model_view_matrix(), dtype=np.float64)
    view = _nearer(context) @ view @ np.diag([*[1 / metres_per_unit] * 3, 1.0])
    gpu.state.blend_set("ALPHA")
    gpu.state.depth_mask_set(False)
    gpu.matrix.push()
    try:
        for painter in (_paint_fills, _paint_lines):
            for drawing, batches in shown:
                placed = view.copy()
                placed[:3, 3] += view[:3, :3] @ batches.origin
                gpu.matrix.load_matrix(Matrix(placed.tolist()))
                painter(context, drawing, batches)
    finally:
        gpu.matrix.pop()
        gpu.state.blend_set("NONE")
        gpu.state.depth_test_set("NONE")


def forget() -> None:
    _batches.clear()


def depth_step(context: Context, distance: float) -> float:
    """The least gap that a perspective view tells apart at `distance`, both in Blender units."""
    projection: Any = context.region_data.window_matrix
    nearest = projection[2][3] / (projection[2][2] - 1)
    return float(distance**2 / (nearest * DEPTH_LEVELS))


def _nearer(context: Context) -> Floats:
    view: Any = context.region_data
    if view.is_perspective:
        distance = max(view.view_distance, 1e-6)
        pull = np.clip(
            STEPS_PULLED * depth_step(context, distance) / distance, DEPTH_PULL, MOST_PULL
        )
        return np.diag([*[1 - pull] * 3, 1.0])
    shift = np.eye(4)
    shift[2, 3] = DEPTH_PULL * view.view_distance
    return shift


def _batches_of(drawing: Drawing) -> _Batches:
    if drawing not in _batches:
        shapes = [fill.triangles for fill in drawing.fills]
        origin = (*shapes, *(lines.segments for lines in drawing.lines))[0][0, 0]
        smooth, polyline = map(gpu.shader.from_builtin, ("SMOOTH_COLOR", "POLYLINE_UNIFORM_COLOR"))
        fills = [
            batch_for_shader(
                smooth, "TRIS", {"pos": _rows(fill.triangles - origin), "color": _rows(fill.colors)}
            )
            for fill in drawing.fills
        ]
        lines = [
            batch_for_shader(polyline, "LINES", {"pos": _rows(lines.segments - origin)})
            for lines in drawing.lines
        ]
        _batches[drawing] = _Batches(origin, fills, lines)
    return _batches[drawing]


def _rows(values: Floats) -> Any:
    # float64 draws garbage, with no error.
    return np.ascontiguousarray(values.reshape(-1, values.shape[-1]), dtype=np.float32)


def _paint_fills(context: Context, drawing: Drawing, batches: _Batches) -> None:
    shader = gpu.shader.from_builtin("SMOOTH_COLOR")
    for fill, batch in zip(drawing.fills, batches.fills, strict=True):
        gpu.state.depth_test_set("NONE" if fill.on_top else "LESS_EQUAL")
        batch.draw(shader)


def _paint_lines(context: Context, drawing: Drawing, batches: _Batches) -> None:
    shader = gpu.shader.from_builtin("POLYLINE_UNIFORM_COLOR")
    shader.bind()
    shader.uniform_float("viewportSize", gpu.state.viewport_get()[2:])
    for lines, batch in zip(drawing.lines, batches.lines, strict=True):
        shader.uniform_float("lineWidth", lines.width * context.preferences.system.ui_scale)
        passes: tuple[tuple[Any, float], ...] = (("GREATER", lines.hidden_alpha), ("LESS_EQUAL", 1))
        for depth_test, strength in passes:
            if strength > 0:
                gpu.state.depth_test_set(depth_test)
                shader.uniform_float("color", (*lines.color[:3], lines.color[3] * strength))
                batch.draw(shader)
