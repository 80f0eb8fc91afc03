"""Look From Cell: shows what is seen from the cell under the mouse, and its longest line."""

import numpy as np
from bpy.types import Event, Scene

from ...core.layout.viewpoints import Viewpoints
from ...core.numerics.arrays import UP, Bools, Floats, length
from ...core.stealth.maps.cells import Cells
from ...core.work import Work
from ..context import Context
from ..live.scheduler import redraw
from ..maps.layouts import read_question
from ..maps.meshes import lift_of, map_of, read_attribute, read_corners
from ..maps.overlays import squares
from ..scene.units import metres_per_unit
from ..ui.viewport_jobs import ViewportJob, navigates
from ..viewport.clipping import visible_ray
from ..viewport.drawing import ACCENT, INK, NEUTRAL, Drawing, circle, faded
from ..viewport.overlays import running_tool
from ..viewport.tools import tool_shown
from .baking import LAYOUT
from .live import is_shown, live_layout

HINTS = "Point at the map to see what is seen from there    Click, or Esc: stop"
SHADES = np.array([faded(INK, 0.78), faded(NEUTRAL, 0.25)])  # unseen, and seen
OVER_THE_MAP = 0.01  # metres
ENDING = "LEFTMOUSE", "RIGHTMOUSE", "RET", "NUMPAD_ENTER"


class ENCOUNTER_OT_look_from_cell(ViewportJob):
    """Point at the layout map to see the floor that is seen from there, and the longest line"""

    bl_idname = "encounter.look_from_cell"
    bl_label = "Look From Cell"
    bl_options = set()
    writes_data = False
    without_viewport = "Look From Cell needs a 3D viewport: from a script, read the map's faces"

    @classmethod
    def refusal(cls, context: Context) -> str | None:
        return None if is_shown(context.scene) else "Click Map Layout, or show its map"

    def work(self, context: Context) -> Work[None]:
        question = yield from read_question(context, context.scene)
        blockers = question.level.fixed.sight_blockers
        self._viewpoints = Viewpoints(*_cells_shown(context, context.scene), blockers)
        self._cell: int | None = None
        self._drawn_cell: int | None = -1
        with tool_shown(self.area):
            self.is_steered = True
            while self.is_steered:
                yield 1.0

    def steer(self, context: Context, event: Event) -> bool:
        if running_tool.drawing is None:
            context.window.cursor_modal_set("CROSSHAIR")
            context.workspace.status_text_set(HINTS)
        if event.type == "MOUSEMOVE":
            self._cell = self._cell_under(context, event)
        elif event.type in ENDING and event.value == "PRESS" and not navigates(context, event):
            self.is_steered = False
        # On the timer, so that the moves of a quick mouse do not queue up.
        elif event.type == "TIMER" and self._cell != self._drawn_cell:
            self._drawn_cell = self._cell
            running_tool.drawing = draw_view(self._viewpoints, self._cell)
            redraw()
        return True

    def _cell_under(self, context: Context, event: Event) -> int | None:
        if (region := self.region_under(event)) is None:
            return None
        pixel = event.mouse_x - region.x, event.mouse_y - region.y
        if (ray := visible_ray(self.area.spaces.active, region, pixel)) is None:
            return None
        return self._viewpoints.cell_along(*(ray * metres_per_unit(context.scene)))


def _cells_shown(context: Context, scene: Scene) -> tuple[Cells, Floats]:
    """With the height (n,) of the eye over each."""
    if (live := live_layout(context)) and live.result:
        return live.result.cells, live.result.attributes["eye_height"]
    obj = map_of(scene, LAYOUT)
    corners = read_corners(obj, scene, ["eye_height"])
    corners = corners - lift_of(corners.mean(axis=1)) * UP
    cells = Cells(corners.mean(axis=1), corners, obj["cell_size"])
    return cells, read_attribute(obj.data, "eye_height")


def draw_view(viewpoints: Viewpoints, cell: int | None) -> Drawing:
    if cell is None:
        return Drawing()
    cells, eyes = viewpoints.cells, viewpoints.eyes
    seen, farthest = viewpoints.view_from(cell)
    drawing = _shade(cells, seen)
    for end in (cell, farthest):
        drawing.segments([cells.centres[end], eyes[end]], NEUTRAL, hidden_alpha=0.6)
    drawing.polyline(circle(cells.centres[cell] + UP * 0.15, 0.3, sides=24), NEUTRAL, 3.0)
    drawing.arrow(eyes[cell], eyes[farthest], ACCENT, head=0.6)
    area, longest = seen.sum() * cells.size**2, length(eyes[farthest] - eyes[cell])
    drawing.label(eyes[cell], f"Sees {area:,.0f} m²\nLongest {longest:,.1f} m", lift=0.4)
    return drawing


def _shade(cells: Cells, seen: Bools) -> Drawing:
    corners = cells.corners + (lift_of(cells.centres) + OVER_THE_MAP) * UP
    drawing = squares(corners, seen.astype(np.intp), SHADES)
    drawing.is_underlay = False
    return drawing
