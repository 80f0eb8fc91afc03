"""The base of the tools that place a piece with the mouse."""

from dataclasses import dataclass
from typing import Any, ClassVar

import bpy
import numpy as np
from bpy.types import Event, Scene

from ...core.blockout.editing import lines_across, snap
from ...core.errors import EncounterError
from ...core.numerics.arrays import Points, Vec3
from ..context import Context
from ..live.scheduler import redraw
from ..reading.level import read_level
from ..scene.formats import stamp
from ..scene.settings import settings
from ..scene.units import metres, metres_per_unit
from ..ui.operators import EncounterOperator, Status
from ..ui.viewport_jobs import navigates, region_under
from ..viewport.clipping import visible_ray
from ..viewport.drawing import Drawing
from ..viewport.overlays import running_tool
from ..viewport.shading import show_grids
from .building import rooms_of, settled
from .reshaping import MAGNET
from .storeys import ON_FLOOR, drawing_height

DRAG_PIXELS = 8  # a press and a release that are further apart are a drag
LEAST_UPRIGHT = 0.7  # of a floor's normal
FARTHEST = 5000.0  # metres from the eye
COMMON_HINTS = "Shift: keep going    Ctrl: no snapping    Page Up, Page Down: storey    Esc: stop"


@dataclass(frozen=True, eq=False)
class Pointer:
    """What the mouse is over, in metres."""

    context: Context
    ray: Points
    snaps: bool

    @property
    def scene(self) -> Scene:
        return self.context.scene

    @property
    def step(self) -> float:
        return metres(settings(self.scene), "grid_step", self.scene) * self.snaps

    def on_plane(self, height: float) -> Vec3 | None:
        start, way = self.ray[0], self.ray[1] - self.ray[0]
        if abs(way[2]) < 1e-6 * np.abs(way).max():
            return None
        point: Vec3 = start + way * (height - start[2]) / way[2]
        is_behind = (point - start) @ way < 0
        return None if is_behind or np.abs(point - start).max() > FARTHEST else point

    def on_level(self) -> tuple[Vec3 | None, bool]:
        """What shows there, or else the drawing plane; and whether that is a floor."""
        hits = read_level(self.context).first_hit(self.ray[0], self.ray[1:])
        if not hits.found[0]:
            return self.on_plane(drawing_height(self.scene)), True
        point = self.ray[0] + hits.fractions[0] * (self.ray[1] - self.ray[0])
        return point, bool(hits.normals[0, 2] > LEAST_UPRIGHT)

    def on_floor(self) -> Vec3 | None:
        point, is_floor = self.on_level()
        plane = drawing_height(self.scene)
        # From above, the inside of a cut wall shows down to the underside of its slab.
        is_in_wall = point is not None and any(
            abs(point[2] - room.base) < 1e-3 < room.floor - room.base
            for room in rooms_of(self.scene)
        )
        if point is None or not is_floor or is_in_wall or abs(point[2] - plane) < ON_FLOOR:
            return self.on_plane(plane)
        return point

    def snapped(self, point: Vec3, *, to_walls: bool = False) -> Vec3:
        rooms = rooms_of(self.scene) if to_walls and self.snaps else []
        x, y = (
            snap(float(value), self.step, lines_across(rooms, direction), MAGNET)
            for value, direction in zip(point[:2], (1, 1j), strict=True)
        )
        return np.array([x, y, point[2]])


class PointingTool(EncounterOperator):
    """It only gathers places. The Add operator that it calls makes the undo step, and the redo
    panel in which the figures can be typed."""

    bl_options: set[Any] = set()
    adds: ClassVar[str]  # the Add operator
    hints: ClassVar[str]
    takes_two_places: ClassVar[bool] = False
    first: Vec3 | None

    def aim(self, pointer: Pointer, drawing: Drawing) -> Vec3 | None:
        """Draws what a click would make. Returns the place that the click means, if it has one."""
        raise NotImplementedError

    def arguments(self, place: Vec3, scale: float) -> dict[str, Any]:
        """For the Add operator."""
        raise NotImplementedError

    def begin(self, context: Context) -> None:
        """Sets the view up for it."""

    def run(self, context: Context) -> None:
        raise EncounterError(
            f"{self.bl_label} needs a 3D viewport and clicks: from a script, use {self.adds}"
        )

    def invoke(self, context: Context, event: Event) -> Status:
        areas = [context.area, *(context.screen.areas if context.screen else ())]
        self._area: Any = next((area for area in areas if area and area.type == "VIEW_3D"), None)
        if self._area is None or bpy.app.background:
            return self.execute(context)
        try:
            with self.prepared(context):
                stamp(context.scene)
                settled(context)
        except EncounterError as error:
            return self.fail(error)
        self.first, self._pressed_at = None, np.zeros(2)
        space: Any = self._area.spaces.active
        space.overlay.show_overlays = True
        settings(context.scene).show_overlays = True
        show_grids(space)
        self.begin(context)
        context.window.cursor_modal_set("CROSSHAIR")
        context.workspace.status_text_set(f"{self.hints}    {COMMON_HINTS}")
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> Status:
        try:
            status = self._handle(context, event)
        except EncounterError as error:
            status = self.fail(error)
        except BaseException:
            self.cancel(context)
            raise
        if status & {"FINISHED", "CANCELLED"}:
            self.cancel(context)
        return status

    def cancel(self, context: Context) -> None:
        running_tool.drawing = None
        context.window.cursor_modal_restore()
        context.workspace.status_text_set(None)
        redraw()

    def _handle(self, context: Context, event: Event) -> Status:
        kind, is_press = event.type, event.value == "PRESS"
        if self._area not in context.screen.areas[:] or self._area.type != "VIEW_3D":
            return {"CANCELLED"}
        if is_press and kind in ("ESC", "RIGHTMOUSE", "RET", "NUMPAD_ENTER"):
            return {"CANCELLED"}
        if kind.startswith("TIMER"):
            return {"PASS_THROUGH"}
        region = region_under(self._area, event)
        if region is None:
            # A click in the sidebar or a header is meant for what is there.
            is_click = is_press and kind == "LEFTMOUSE"
            return {"CANCELLED", "PASS_THROUGH"} if is_click else {"RUNNING_MODAL"}
        if navigates(context, event):
            return {"PASS_THROUGH"}
        if is_press and kind in ("PAGE_UP", "PAGE_DOWN"):
            settings(context.scene).storey += 1 if kind == "PAGE_UP" else -1
        mouse = np.array([event.mouse_x - region.x, event.mouse_y - region.y])
        place = self._aim_at(context, region, mouse, snaps=not event.ctrl)
        if kind != "LEFTMOUSE" or place is None:
            return {"RUNNING_MODAL"}
        if is_press and self.takes_two_places and self.first is None:
            self.first, self._pressed_at = place, mouse
            return {"RUNNING_MODAL"}
        is_drag = self.first is not None and np.abs(mouse - self._pressed_at).max() > DRAG_PIXELS
        if not (is_press or is_drag):
            return {"RUNNING_MODAL"}
        is_added = self._add(context, place)
        self.first = None
        return {"FINISHED"} if is_added and not event.shift else {"RUNNING_MODAL"}

    def _aim_at(self, context: Context, region: Any, mouse: Any, *, snaps: bool) -> Vec3 | None:
        drawing, place = Drawing(), None
        if (ray := visible_ray(self._area.spaces.active, region, mouse.tolist())) is not None:
            place = self.aim(Pointer(context, ray * metres_per_unit(context.scene), snaps), drawing)
        drawing.note(self.hints)
        drawing.note(COMMON_HINTS)
        running_tool.drawing = drawing
        redraw()
        return place

    def _add(self, context: Context, place: Vec3) -> bool:
        add = getattr(bpy.ops.encounter, self.adds)  # type: ignore[attr-defined]
        try:
            add("EXEC_DEFAULT", True, **self.arguments(place, metres_per_unit(context.scene)))
        except RuntimeError as refusal:
            self.warn(str(refusal).removeprefix("Error: ").strip())
            return False
        return True
