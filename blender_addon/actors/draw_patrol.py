"""Draw Patrol: the modal operator that turns clicks on the floor into a guard's waypoints."""

import numpy as np
from bpy.types import Event, Object
from bpy_extras import view3d_utils
from mathutils import Vector

from ...core.errors import EncounterError
from ...core.numerics.arrays import Points
from ...core.work import Work
from ..context import Context
from ..live.scheduler import SLICE_SECONDS, redraw
from ..reading.guards import feet_and_height
from ..reading.placing import ground_of
from ..reading.scenario import cast_of
from ..scene.objects import require_editable
from ..scene.roles import give_role, role_of, selected_characters
from ..scene.units import metres_per_unit
from ..ui.viewport_jobs import ViewportJob, navigates
from ..viewport.clipping import visible_ray
from ..viewport.overlays import running_tool
from ..viewport.tools import tool_shown
from .bodies import new_guard
from .patrol_paths import give_path
from .patrol_sketch import PatrolSketch, Place

HINTS = (
    "Click: add a point    Click point 1: close the loop    Backspace: take one back"
    "    Enter: finish    Esc: discard"
)
SNAP_PIXELS = 12


class ENCOUNTER_OT_draw_patrol(ViewportJob):
    """Click points on the floor for the selected guards, or a new one, to walk between"""

    bl_idname = "encounter.draw_patrol"
    bl_label = "Draw Patrol"
    without_viewport = "Draw Patrol needs a 3D viewport and clicks: from a script, use Add Patrol"

    def work(self, context: Context) -> Work[str]:
        cast = set(cast_of(context.scene))
        guards = sorted(cast.intersection(selected_characters(context)), key=lambda obj: obj.name)
        self.depend_on(guards)
        for guard in guards:
            require_editable(guard)
        ground = ground_of(context)
        if not len(ground.level.fixed.triangles) and not ground.level.has_movers:
            raise EncounterError("There is no floor to draw on: add one")
        self.sketch, self._is_loop = PatrolSketch(ground), False
        with tool_shown(self.area):
            self.is_steered = True
            while self.is_steered:
                yield 1.0

        points = np.array(self.sketch.points)
        guards = guards or [new_guard(context, points[0], points[1] - points[0])]
        _send_on_patrol(context, guards, points, closed=self._is_loop)
        who = f"'{guards[0].name}' patrols" if len(guards) == 1 else f"{len(guards)} guards patrol"
        return f"{who} {len(points)} points" + " in a loop" * self._is_loop

    def steer(self, context: Context, event: Event) -> bool:
        sketch, kind, is_first = self.sketch, event.type, running_tool.drawing is None
        if is_first:
            context.window.cursor_modal_set("CROSSHAIR")
            context.workspace.status_text_set(HINTS)
        if kind == "TIMER":
            if not sketch.search(2 * SLICE_SECONDS) and not is_first:
                return False
        elif kind == "MOUSEMOVE":
            sketch.pointed_at = self._floor_under(context, event)
        elif event.value == "PRESS" and not navigates(context, event):
            self._press(context, event)
        running_tool.drawing = sketch.drawing(HINTS)
        redraw()
        return True

    def _press(self, context: Context, event: Event) -> None:
        points, kind = self.sketch.points, event.type
        if kind == "BACK_SPACE" or (kind == "Z" and (event.ctrl or event.oskey)):
            del points[-1:]
        elif kind in ("RET", "NUMPAD_ENTER"):
            self.is_steered = len(points) < 2
            if self.is_steered:
                self.warn("A patrol needs two points: click the floor, or press Esc")
        elif kind == "LEFTMOUSE" and self.region_under(event):
            place = self._floor_under(context, event)
            if place is None:
                self.warn("That is no floor to stand on. To draw under a roof, turn on Cutaway")
            elif len(points) > 2 and place == points[0]:
                self.is_steered, self._is_loop = False, True
            elif place not in points[-1:]:
                points.append(place)

    def _floor_under(self, context: Context, event: Event) -> Place | None:
        """The first or last point if the mouse is on it, or else what shows there."""
        if (region := self.region_under(event)) is None:
            return None
        view, scale = region.data, metres_per_unit(context.scene)
        mouse = Vector((event.mouse_x - region.x, event.mouse_y - region.y))
        for point in (*self.sketch.points[-1:], *self.sketch.points[:1]):
            spot = view3d_utils.location_3d_to_region_2d(region, view, Vector(point) / scale)
            if spot and (spot - mouse).length < SNAP_PIXELS * context.preferences.system.ui_scale:
                return point
        ray = visible_ray(self.area.spaces.active, region, mouse[:])
        return None if ray is None else self.sketch.floor_along(*(ray * scale))


def _send_on_patrol(
    context: Context, guards: list[Object], points: Points, *, closed: bool
) -> None:
    give_role(context.scene, guards, "patrol")
    depsgraph, scale = context.evaluated_depsgraph_get(), metres_per_unit(context.scene)
    shifts = [points[0] - feet_and_height(guard, depsgraph)[0] for guard in guards]
    give_path(context, guards, points, closed=closed)
    for place, (guard, shift) in enumerate(zip(guards, shifts, strict=True)):
        role_of(guard, "patrol").start = place / len(guards)
        if guard.animation_data is None:  # or its keys say where it is
            guard.matrix_world.translation += Vector((shift / scale).tolist())
