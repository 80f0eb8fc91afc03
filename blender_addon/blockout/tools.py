"""Draw Room, and the tools that click an opening, a flight or a crate into place."""

from typing import Any, ClassVar

import numpy as np
from bpy.props import BoolProperty, EnumProperty

from ...core.blockout.cover import Cover, cover_height, cover_width
from ...core.blockout.editing import snap
from ...core.blockout.flights import LEAST_RISE, LEAST_RUN, Flight, flight_frame, flight_width
from ...core.blockout.frames import SAME_PLACE, Frame, rect_between
from ...core.blockout.headway import flight_problem
from ...core.blockout.openings import fitted, nearest_wall, reach_of, usual_gap
from ...core.blockout.rooms import LEAST_SIZE
from ...core.numerics.arrays import UP, Vec3
from ..context import Context
from ..scene.settings import settings
from ..scene.units import metres, player_body
from ..viewport.drawing import ACCENT, ALERT, NEUTRAL, Drawing, circle, faded
from .building import building_of
from .outlines import corners_of, flight_label, highlight, size_label, triangles_of
from .pointing import Pointer, PointingTool
from .settings import COVER_KINDS, OPENING_KINDS
from .storeys import cut_above_plane, drawing_height, floor_of, number_at

GRID_LINES = 4  # to each side of the mouse
MARK_RADIUS = 0.15  # metres


def _mark(drawing: Drawing, place: Vec3, step: float) -> None:
    """A ring, on a round patch of the grid."""
    offsets = np.arange(1 - GRID_LINES, GRID_LINES) * step
    halves = np.sqrt((GRID_LINES * step) ** 2 - offsets**2)
    lines = np.stack([np.column_stack([offsets, sign * halves, 0 * halves]) for sign in (-1, 1)], 1)
    if step:
        both = np.concatenate([lines, lines[..., [1, 0, 2]]])
        drawing.segments(place + both, faded(NEUTRAL, 0.3), width=1, hidden_alpha=0.3)
    drawing.polyline(circle(place, MARK_RADIUS, sides=24), ACCENT, width=3, hidden_alpha=1)


class ENCOUNTER_OT_draw_room(PointingTool):
    """Drag a rectangle for a room. It snaps to the grid and to other rooms"""

    bl_idname = "encounter.draw_room"
    bl_label = "Draw Room"
    adds, hints, takes_two_places = "add_room", "Drag from corner to corner", True

    def begin(self, context: Context) -> None:
        cut_above_plane(context.scene)  # or the room would be a closed box

    def aim(self, pointer: Pointer, drawing: Drawing) -> Vec3 | None:
        scene = pointer.scene
        z = drawing_height(scene) if self.first is None else float(self.first[2])
        if (place := pointer.on_plane(z)) is None:
            drawing.note("Look down at the drawing plane", color=ALERT)
            return None
        place = pointer.snapped(place, to_walls=True)
        _mark(drawing, place, pointer.step)
        if self.first is not None:
            size = np.abs(place - self.first)[:2]
            least = metres(settings(scene), "wall_thickness", scene) + LEAST_SIZE - SAME_PLACE
            color = ACCENT if size.min() >= least else ALERT
            rect = rect_between(complex(*self.first[:2]), complex(*place[:2]))
            floor = corners_of(Frame(z=z), rect)
            top = floor + UP * player_body(scene).height
            drawing.fill(triangles_of(floor), faded(color, 0.22), on_top=True)
            drawing.polyline(floor[[0, 1, 2, 3, 0]], color, width=3, hidden_alpha=0.8)
            drawing.segments(np.stack([floor, top], axis=1), faded(color, 0.6), 1.5)
            drawing.polyline(top[[0, 1, 2, 3, 0]], faded(color, 0.6), width=1.5)
            drawing.label(floor.mean(axis=0), size_label(*size), color, is_centred=True)
        return place

    def arguments(self, place: Vec3, scale: float) -> dict[str, Any]:
        assert self.first is not None
        corner, size = np.minimum(self.first, place), np.abs(place - self.first)[:2]
        return {"corner": (corner / scale).tolist(), "size": (size / scale).tolist()}


class _KindTool(PointingTool):
    kinds: ClassVar[list[tuple[str, str, str]]]

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        about = next(about for name, _, about in cls.kinds if name == properties.kind)
        return f"{cls.hints}. {about}"

    def arguments(self, place: Vec3, scale: float) -> dict[str, Any]:
        return {"location": (place / scale).tolist(), "kind": self.properties.kind}


class ENCOUNTER_OT_draw_opening(_KindTool):
    """Click a wall for a door, a doorway, a window or a vent"""

    bl_idname = "encounter.draw_opening"
    bl_label = "Place Opening"
    adds, hints, kinds = "add_opening", "Click a wall", OPENING_KINDS

    kind: EnumProperty(
        name="Kind", description="What it is for", items=OPENING_KINDS, options={"SKIP_SAVE"}
    )
    use_door: BoolProperty(name="Door", description="Hang a door in it", options={"SKIP_SAVE"})

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        if properties.use_door:
            return f"{cls.hints}. A doorway with a door in it, which Add Key can lock"
        return super().description(context, properties)

    def arguments(self, place: Vec3, scale: float) -> dict[str, Any]:
        return {**super().arguments(place, scale), "use_door": self.use_door}

    def aim(self, pointer: Pointer, drawing: Drawing) -> Vec3 | None:
        if (point := pointer.on_level()[0]) is None:
            return None
        building, body = building_of(pointer.scene), player_body(pointer.scene)
        place, gap = complex(*point[:2]), usual_gap(self.kind, body)
        z = float(point[2])
        rooms = [room for _, room in building.rooms_near(reach_of(place, z, gap.width))]
        if (found := nearest_wall(rooms, place, z)) is None:
            return None
        room, wall = rooms[found[0]], found[1]
        along = wall.seen(place).real
        place += wall.along * (snap(along, pointer.step / 2) - along)
        opening = fitted(gap, place, room, wall, rooms, body)
        label = opening.problem or size_label(opening.gap.width, opening.gap.height)
        highlight(drawing, opening, ALERT if opening.problem else ACCENT, label)
        return np.array([opening.frame.x, opening.frame.y, opening.frame.z])


class ENCOUNTER_OT_draw_cover(_KindTool):
    """Click the floor for a crate that hides the player"""

    bl_idname = "encounter.draw_cover"
    bl_label = "Place Cover"
    adds, hints, kinds = "add_cover", "Click the floor", COVER_KINDS

    kind: EnumProperty(name="Kind", description="Whom it hides", items=COVER_KINDS)

    def aim(self, pointer: Pointer, drawing: Drawing) -> Vec3 | None:
        if (place := pointer.on_floor()) is None:
            return None
        place, body = pointer.snapped(place), player_body(pointer.scene)
        width, height = cover_width(body), cover_height(body, self.kind == "HIGH")
        crate = Cover(Frame(*place.tolist()), width, width, height)
        highlight(drawing, crate, ACCENT, size_label(width, width, height))
        return place


class ENCOUNTER_OT_draw_stairs(PointingTool):
    """Click the foot of a flight, then its head. On one floor, it climbs to the next storey"""

    bl_idname = "encounter.draw_stairs"
    bl_label = "Draw Stairs"
    adds, hints, takes_two_places = "add_stairs", "Click the foot, then the head", True

    use_ramp: BoolProperty(
        name="Ramp", description="A slope in place of steps", options={"SKIP_SAVE"}
    )

    def aim(self, pointer: Pointer, drawing: Drawing) -> Vec3 | None:
        if (place := pointer.on_floor()) is None:
            return None
        place, scene = pointer.snapped(place), pointer.scene
        _mark(drawing, place, pointer.step)
        if self.first is None:
            return place
        if abs(place[2] - self.first[2]) < LEAST_RISE:
            place[2] = floor_of(scene, number_at(scene, place[2]) + 1)
        frame, run, rise = flight_frame(tuple(self.first.tolist()), tuple(place.tolist()))
        if run >= LEAST_RUN:
            body = player_body(scene)
            flight = Flight(frame, run, rise, flight_width(body), body, self.use_ramp)
            around = [piece.part for piece in building_of(scene).near(flight.bounds)]
            problem = flight_problem(flight, around)
            highlight(
                drawing, flight, ALERT if problem else ACCENT, problem or flight_label(flight)
            )
        return place

    def arguments(self, place: Vec3, scale: float) -> dict[str, Any]:
        assert self.first is not None
        start, end = (self.first / scale).tolist(), (place / scale).tolist()
        return {"start": start, "end": end, "use_ramp": self.use_ramp}


CLASSES = (
    *(ENCOUNTER_OT_draw_room, ENCOUNTER_OT_draw_opening),
    *(ENCOUNTER_OT_draw_stairs, ENCOUNTER_OT_draw_cover),
)
