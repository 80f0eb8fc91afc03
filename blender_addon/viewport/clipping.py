"""Hides all that is above a height in one viewport, with Blender's own clipping region."""

import math
from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

import bpy
import numpy as np
from bpy_extras import view3d_utils
from mathutils import Quaternion, Vector

from ...core.numerics.arrays import Floats, Points
from .borrowing import view_kept
from .drawing import Drawing

# To each side and down. No region drawn by hand is so wide, which is how a cut is known as one.
REACH = 50_000.0  # Blender units
SIDE_ON = Quaternion((1, 0, 0), math.pi / 2)
LEVEL = 0.999  # of a plane's normal along Z
NUDGE = np.int32(8)  # a low bit of a float32, worth a millionth
CLIPPED_SHADINGS = ("SOLID", "WIREFRAME")

_cuts: WeakKeyDictionary[Drawing, tuple[object, Drawing]] = WeakKeyDictionary()


def cut_of(view: Any) -> float | None:
    """The height, in Blender units, at which `cut` has clipped a RegionView3D."""
    if not view.use_clip_planes:
        return None
    planes = [plane[:] for plane in view.clip_planes[:4]]
    tops = [offset for _, _, z, offset in planes if z < -LEVEL]
    widths = [offset for x, _, _, offset in planes if abs(x) > LEVEL]
    return float(tops[0]) if tops and sum(widths) > REACH else None


def shown_cut(space: Any, view: Any) -> float:
    """As `cut_of`, but inf where there is none or the shading ignores it."""
    height = cut_of(view) if space.shading.type in CLIPPED_SHADINGS else None
    return math.inf if height is None else height


def visible_ray(space: Any, region: Any, pixel: Any) -> Points | None:
    """The two ends, in Blender units, of the part of the line of sight that is under the cut."""
    view = region.data
    start = np.array(view3d_utils.region_2d_to_origin_3d(region, view, pixel)[:])
    along = np.array(view3d_utils.region_2d_to_vector_3d(region, view, pixel)[:])
    if start[2] > (height := shown_cut(space, view)):
        if along[2] >= 0:
            return None
        start += along * (height - start[2]) / along[2]
    return np.array([start, start + along * 2 * space.clip_end])


def under_cut(drawings: list[Drawing], height: float, below: float = -math.inf) -> list[Drawing]:
    """Less all that is above `height`, in metres: Blender does not clip overlays.

    What is under `below` belongs to a lower storey, and does not show through this one's floor.
    """
    if height == math.inf:
        return drawings
    for drawing in drawings:
        if drawing not in _cuts or _cuts[drawing][0] != (height, below):
            _cuts[drawing] = (height, below), _cut_drawing(drawing, height, below)
    return [_cuts[drawing][1] for drawing in drawings]


def _cut_drawing(drawing: Drawing, height: float, below: float) -> Drawing:
    lines, fills = [], []
    for one in drawing.lines:
        segments = _cut_segments(one.segments, height)
        is_lower = segments[..., 2].min(axis=1) < below
        for kept, alpha in ((~is_lower, one.hidden_alpha), (is_lower, 0.0)):
            if kept.any():
                lines.append(replace(one, segments=segments[kept], hidden_alpha=alpha))
    for fill in drawing.fills:
        lowest = fill.triangles[..., 2].min(axis=1)
        if (kept := (lowest <= height) & ((lowest >= below) | (not fill.on_top))).any():
            fills.append(replace(fill, triangles=fill.triangles[kept], colors=fill.colors[kept]))
    labels = [one for one in drawing.labels if below <= one.position[2] - one.lift <= height]
    return replace(drawing, lines=lines, fills=fills, labels=labels)


def _cut_segments(segments: Floats, height: float) -> Floats:
    """An upright one is kept whole: it is the pole of a label."""
    kept = segments[segments[..., 2].min(axis=1) <= height]
    is_upright = (kept[:, 0, :2] == kept[:, 1, :2]).all(axis=1)
    rows, ends = np.nonzero((kept[..., 2] > height) & ~is_upright[:, None])
    high, low = kept[rows, ends], kept[rows, 1 - ends]
    kept[rows, ends] = low + (high - low) * (height - low[:, 2:]) / (high - low)[:, 2:]
    return np.asarray(kept)


def has_own_region(view: Any) -> bool:
    return bool(view.use_clip_planes) and cut_of(view) is None


def cut(window: Any, area: Any, region: Any, height: float | None) -> None:
    """None shows everything again. A region that the user has drawn is left alone."""
    view = region.data
    if has_own_region(view):
        return
    with bpy.context.temp_override(window=window, area=area, region=region):
        if view.use_clip_planes:
            bpy.ops.view3d.clip_border("INVOKE_DEFAULT")  # which then clears it
        if height is not None:
            _draw_region(region, height)
    # Anti-aliasing blends the old cut with the new until the view changes, however little.
    bits = np.array(view.view_distance, dtype=np.float32).view(np.int32)
    view.view_distance = float((bits ^ NUDGE).view(np.float32))
    region.tag_redraw()


def _draw_region(region: Any, height: float) -> None:
    """Setting the planes is not enough: drawing and selecting use a box that only the operator
    makes. So it is given a border in a view from the side."""
    view = region.data
    with view_kept(view):
        view.view_perspective, view.view_rotation = "ORTHO", SIDE_ON
        view.view_location, view.view_distance = (0, 0, height), 1.0
        view.update()
        pixel = 2 / view.window_matrix[0][0] / region.width
        span = round(REACH / pixel)
        # A view that is locked to an object is not centred on its location.
        centre = view.perspective_matrix @ Vector((0, 0, height))
        top = round((centre.y + 1) / 2 * region.height)
        bpy.ops.view3d.clip_border(xmin=-span, xmax=span, ymin=top - span, ymax=top)
    view.update()
