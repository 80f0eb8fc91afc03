"""Add Room, Add Opening, Add Stairs and Add Cover."""

from itertools import count
from typing import Any

import bpy
import numpy as np
from bpy.props import BoolProperty, EnumProperty, FloatVectorProperty, StringProperty
from bpy.types import Event, Object

from ...core.blockout.cover import cover_width
from ...core.blockout.editing import snap
from ...core.blockout.flights import LEAST_RISE, LEAST_RUN, flight_frame, flight_width
from ...core.blockout.frames import SAME_PLACE, Frame
from ...core.blockout.openings import REACH, nearest_wall, reach_of
from ...core.blockout.rooms import LEAST_SIZE
from ...core.errors import EncounterError
from ...core.numerics.arrays import Vec3
from ...core.numerics.triangles import ground_areas
from ..context import Context
from ..reading.level import level_reader
from ..scene.formats import stamp
from ..scene.objects import cursor_of, new_object, select_only
from ..scene.roles import give_role, role_of
from ..scene.settings import settings
from ..scene.units import convert_defaults, metres, metres_per_unit, player_body
from ..ui.operators import EncounterOperator, Status
from ..viewport.shading import show_grids
from .building import building_of, settled
from .pieces import EDITED
from .settings import COVER_KINDS, LARGEST, OPENING_KINDS
from .storeys import cut_above_plane, drawing_height, storey_height

USUAL_ROOM = (6.0, 4.0)  # metres
USUAL_SLOPE = 2 / 3
LIFT = 0.01  # metres; enough for the viewport to tell two floors apart from 40 m


def _point(name: str, description: str) -> Any:
    return FloatVectorProperty(
        name=name, description=description, subtype="TRANSLATION", options={"SKIP_SAVE"}
    )


def _switch(name: str, description: str, default: bool) -> Any:
    return BoolProperty(name=name, description=description, default=default, options={"SKIP_SAVE"})


class _AddPiece(EncounterOperator):
    def argument(self, context: Context, name: str, default: Any) -> Vec3:
        """In metres, as `default` is."""
        scale = metres_per_unit(context.scene)
        if not self.properties.is_property_set(name):
            setattr(self, name, (np.asarray(default) / scale).tolist())
        value: Vec3 = np.array(getattr(self, name))
        if not (np.abs(value) < LARGEST).all():
            raise EncounterError(f"The {name} must be numbers under {LARGEST:,.0f}: check it")
        return value * scale

    def add(self, context: Context, role: str, name: str, frame: Frame) -> tuple[Object, Any]:
        scene, mesh = context.scene, bpy.data.meshes.new(name)
        stamp(scene)
        convert_defaults(settings(scene), scene)
        obj: Any = new_object(context, name, mesh)
        obj.location = (np.array([frame.x, frame.y, frame.z]) / metres_per_unit(scene)).tolist()
        obj.rotation_euler.z = frame.turn
        # So that R turns it about the vertical from any view.
        obj.lock_rotation = (role != "cover", role != "cover", False)
        give_role(scene, [obj], role)
        return obj, role_of(obj, role)

    def finish(self, context: Context, obj: Object) -> None:
        select_only(context, obj)
        piece = settled(context).piece_of(obj)
        if piece is not None and piece.problem:
            self.warn(f"'{obj.name}': {piece.problem}")


class ENCOUNTER_OT_add_room(_AddPiece):
    """Add a room by typing its corner and its size"""

    bl_idname = "encounter.add_room"
    bl_label = "Add Room"

    name: StringProperty(
        name="Name", description="What plans and messages call it. If empty, it gets a number",
        options={"SKIP_SAVE"},
    )  # fmt: skip
    corner: _point("Corner", "Where two walls' centre lines meet, at the height of the floor")
    size: FloatVectorProperty(
        name="Size", description="Between the walls' centre lines, along X and Y",
        size=2, subtype="XYZ", unit="LENGTH", options={"SKIP_SAVE"},
    )  # fmt: skip
    use_walls: _switch("Walls", "Off for open ground or a deck", True)
    use_ceiling: _switch("Ceiling", "Off for a yard", True)

    def invoke(self, context: Context, event: Event) -> Status:
        self._corner_and_size(context)
        show_grids(context.space_data)
        cut_above_plane(context.scene)
        asked: Status = context.window_manager.invoke_props_dialog(self)
        return asked

    def _corner_and_size(self, context: Context) -> tuple[Vec3, Vec3]:
        scene = context.scene
        step = metres(settings(scene), "grid_step", scene)
        at_cursor = (
            *(snap(value, step) for value in cursor_of(context.scene)[:2]),
            drawing_height(scene),
        )
        return self.argument(context, "corner", at_cursor), self.argument(
            context, "size", USUAL_ROOM
        )

    def run(self, context: Context) -> None:
        scene, scale = context.scene, metres_per_unit(context.scene)
        corner, size = self._corner_and_size(context)
        corner[:2], size = corner[:2] + np.minimum(size, 0), np.abs(size)
        thickness = metres(settings(scene), "wall_thickness", scene)
        if size.min() < (least := thickness * self.use_walls + LEAST_SIZE) - SAME_PLACE:
            raise EncounterError(
                f"A room of {size[0]:g} × {size[1]:g} m has no inside:"
                f" make it at least {least:g} m each way"
            )
        is_on_ground = _is_on_users_ground(context, corner, size)
        obj, stored = self.add(
            context, "room", self.name or _numbered_name(), Frame(*corner.tolist())
        )
        stored.size, stored.lift = (size / scale).tolist(), is_on_ground * LIFT / scale
        stored.height, stored.wall_thickness = storey_height(scene) / scale, thickness / scale
        stored.use_walls, stored.use_ceiling = self.use_walls, self.use_ceiling
        self.finish(context, obj)


def _numbered_name() -> str:
    return next(name for number in count(1) if (name := f"Room {number}") not in bpy.data.objects)


def _is_on_users_ground(context: Context, corner: Vec3, size: Vec3) -> bool:
    """Whether a mesh that is no piece has a face where the room's floor will be."""
    pieces = building_of(context.scene).pieces
    for uid, placed in level_reader(context).placed.items():
        for mesh in () if uid in pieces else placed.pieces:
            corners = mesh.world_triangles() - corner
            level = corners[(np.abs(corners[..., 2]) < LIFT / 2).all(axis=1)]
            lows, highs = level[..., :2].min(axis=1), level[..., :2].max(axis=1)
            is_under = ((lows < size - SAME_PLACE) & (highs > SAME_PLACE)).all(axis=1)
            if (is_under & (ground_areas(level) > 0)).any():
                return True
    return False


class ENCOUNTER_OT_add_opening(_AddPiece):
    """Cut a doorway, a window or a vent in the wall that is nearest to a place"""

    bl_idname = "encounter.add_opening"
    bl_label = "Add Opening"

    location: _point("Location", "A place at the wall; the 3D cursor by default")
    kind: EnumProperty(
        name="Kind", description="What it is for", items=OPENING_KINDS, options={"SKIP_SAVE"}
    )
    use_door: _switch("Door", "Hang a door in it", False)

    def run(self, context: Context) -> None:
        x, y, z = self.argument(context, "location", cursor_of(context.scene)).tolist()
        building, place = settled(context), complex(x, y)
        rooms = building.rooms_near(reach_of(place, z))
        if nearest_wall([room for _, room in rooms], place, z) is None:
            raise EncounterError(
                f"No room has a wall within {REACH:g} m of ({x:g}, {y:g}, {z:g}) m:"
                " choose a place at a wall"
            )
        obj, stored = self.add(context, "opening", self.kind.title(), Frame(x, y, z))
        stored.kind, settings(obj).blocking = self.kind, "GLASS"
        self.finish(context, obj)
        made = building.piece_of(obj)
        for piece, _ in building.rooms_near(made.part.bounds) if made and made.part else ():
            if not piece.follows and piece.part and piece.stored.use_walls:
                why = EDITED.lower() if piece.is_edited else "not a room that can be changed here"
                self.warn(f"'{obj.name}' does not cut '{piece.obj.name}', which is {why}")
        if self.use_door:
            bpy.ops.encounter.add_door()  # type: ignore[attr-defined]


class ENCOUNTER_OT_add_stairs(_AddPiece):
    """Add a flight between two places on floors, and cut its well"""

    bl_idname = "encounter.add_stairs"
    bl_label = "Add Stairs"

    start: _point("Start", "The middle of one end, on its floor; the 3D cursor by default")
    end: _point("End", "The middle of the other end; one storey up by default")
    use_ramp: _switch("Ramp", "A slope in place of steps", False)

    def run(self, context: Context) -> None:
        scale, height = metres_per_unit(context.scene), storey_height(context.scene)
        start = self.argument(context, "start", cursor_of(context.scene))
        end = self.argument(context, "end", start + np.array([0, height / USUAL_SLOPE, height]))
        frame, run, rise = flight_frame(tuple(start.tolist()), tuple(end.tolist()))
        if rise < LEAST_RISE:
            raise EncounterError("These stairs have no rise: put their end on a higher floor")
        if run < LEAST_RUN:
            raise EncounterError(
                "These stairs go straight up: put their end further from the start"
            )
        obj, stored = self.add(context, "stairs", "Ramp" if self.use_ramp else "Stairs", frame)
        stored.run, stored.rise, stored.use_ramp = run / scale, rise / scale, self.use_ramp
        stored.width = flight_width(player_body(context.scene)) / scale
        self.finish(context, obj)


class ENCOUNTER_OT_add_cover(_AddPiece):
    """Add a crate that hides the player, crouched or upright"""

    bl_idname = "encounter.add_cover"
    bl_label = "Add Cover"

    location: _point("Location", "The middle of its underside; the 3D cursor by default")
    kind: EnumProperty(
        name="Kind", description="Whom it hides", items=COVER_KINDS, options={"SKIP_SAVE"}
    )

    def run(self, context: Context) -> None:
        frame = Frame(*self.argument(context, "location", cursor_of(context.scene)).tolist())
        obj, stored = self.add(context, "cover", f"{self.kind.title()} Cover", frame)
        width = cover_width(player_body(context.scene)) / metres_per_unit(context.scene)
        stored.kind, stored.size = self.kind, (width, width)
        self.finish(context, obj)
