"""A map as an overlay: Live's, and a baked one from so far off that its mesh would flicker."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
from bpy.types import Scene

from ...core.numerics.arrays import UP, Floats, Ints, Points, length
from ...core.plans.colormap import COLORMAP, Rgb
from ...core.stealth.maps.cells import Cells
from ..context import Context
from ..live.derived import Derived
from ..scene import changes
from ..scene.units import metres_per_unit
from ..viewport.drawing import ALERT, CAUTION, SAFE, Color, Drawing, faded
from ..viewport.painter import depth_step
from .meshes import lift_of

Faces = tuple[Points, Ints]  # the corners (n, 4, 3) of cells in metres, and their rows of COLORMAP
Status = tuple[str, Color]

COLORS = np.column_stack([COLORMAP, np.ones(len(COLORMAP))])
GONE = (0.25, 0.25, 0.27, 1.0)  # over the baked map, where Live finds no floor any more
DRAFT_PALING = 0.22
HALVES = [0, 1, 2, 0, 2, 3]


def squares(corners: Points, bands: Ints, colors: Floats) -> Drawing:
    """Like cells in a level row become one strip, which leaves a tenth to send to the GPU."""
    goes_on = (bands[1:] == bands[:-1]) & (corners[1:, :2] == corners[:-1, :1:-1]).all(axis=(1, 2))
    is_level = corners[:, 0, 2] == corners[:, 3, 2]
    firsts = np.flatnonzero(np.append(True, ~(goes_on & is_level[1:] & is_level[:-1])))
    lasts = np.append(firsts[1:], len(bands)) - 1
    strips = np.concatenate([corners[firsts, :2], corners[lasts, 2:]], axis=1)
    drawing = Drawing(is_underlay=True)
    drawing.fill(strips[:, HALVES], colors[bands[firsts].repeat(2), None])
    return drawing


def draw_cells(cells: Cells, bands: Ints, is_draft: bool) -> Drawing:
    corners = cells.corners + lift_of(cells.centres) * UP
    return squares(corners, bands, COLORS + (1 - COLORS) * DRAFT_PALING * is_draft)


def live_status(problem: str | None, is_draft: bool) -> Status:
    return (problem, ALERT) if problem else ("Live: draft", CAUTION) if is_draft else ("Live", SAFE)


def draw_legend(
    title: str, entries: Sequence[tuple[str, Rgb]], status: Status | None = None
) -> Drawing:
    drawing = Drawing()
    if status is not None:
        drawing.note(status[0], color=status[1])
    drawing.note(title)
    for label, color in entries:
        drawing.note(label, faded(color, 1.0))
    return drawing


class _Baked:
    """The baked map's faces. Each drawing is made when it is first shown."""

    def __init__(self, faces: Faces) -> None:
        self._corners, self._bands = faces
        points = self._corners.reshape(-1, 3)
        self.bounds, self.lift = np.array([points.min(axis=0), points.max(axis=0)]), lift_of(points)

    @cached_property
    def painted(self) -> Drawing:
        return squares(self._corners, self._bands, COLORS)

    @cached_property
    def gone(self) -> Drawing:
        return squares(self._corners, self._bands * 0, np.tile(GONE, (len(COLORS), 1)))


class BakedOverlay:
    """What is drawn over a baked map that is shown."""

    def __init__(self, read_faces: Callable[[Scene], Faces]) -> None:
        faces = changes.Memory[tuple[int, int], Faces]()

        def read(context: Context, scene: Scene) -> Faces:
            """Not on every frame: it reads the whole mesh."""
            key = scene.session_uid, changes.revisions.edits
            return faces.only(key, lambda: read_faces(scene))

        self._baked = Derived(read, _Baked)

    def __call__(self, context: Context, scene: Scene, *, is_under_live: bool) -> Drawing | None:
        if (baked := self._baked.latest(context, scene).result) is None:
            return None
        if is_under_live:
            return baked.gone
        return baked.painted if _flickers(context, baked) else None


def _flickers(context: Context, baked: _Baked) -> bool:
    """Whether the viewport can no longer tell the far side of the mesh from the floor under it."""
    view, scale = context.region_data, metres_per_unit(context.scene)
    if view is None or not view.is_perspective:
        return False
    eye = np.array(view.view_matrix.inverted().translation) * scale
    furthest = float(length(np.abs(baked.bounds - eye).max(axis=0)))
    return depth_step(context, furthest / scale) * scale > baked.lift / 2
