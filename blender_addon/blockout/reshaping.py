"""Moving a wall, Merge Rooms, Rebuild and Convert to Mesh."""

from collections.abc import Sequence

import bpy
from bpy.types import Scene

from ...core.blockout import editing
from ...core.blockout.frames import SAME_PLACE, Rect, rect_between
from ...core.blockout.openings import Opening
from ...core.blockout.rooms import Room, Wall
from ...core.errors import EncounterError
from ...core.numerics.arrays import Vec3
from ..context import Context
from ..reading.rooms import rectangles_of
from ..scene import changes
from ..scene.objects import active, require_editable, select_only, selected
from ..scene.roles import PIECE_ROLES, role_of
from ..scene.settings import settings
from ..scene.units import metres, metres_per_unit
from ..ui.operators import EncounterOperator
from .building import Building, building_of, chosen, rooms_of, settled
from .pieces import Piece
from .seating import NO_SIDE, parent_space

MAGNET = 0.15  # metres within which another room's wall wins over the grid


def store_rects(piece: Piece, rects: Sequence[Rect], scene: Scene) -> None:
    """`rects` are in metres, in the room's frame."""
    assert piece.placement is not None
    stored, scale = piece.stored, metres_per_unit(scene)
    while len(stored.wings) < len(rects) - 1:
        stored.wings.add()
    while len(stored.wings) > len(rects) - 1:
        stored.wings.remove(len(stored.wings) - 1)
    for part, rect in zip(rectangles_of(stored), rects, strict=True):
        ends = (piece.placement.unstretched(complex(*rect[at : at + 2]) / scale) for at in (0, 2))
        west, south, east, north = rect_between(*(complex(*end) for end in ends))
        part.corner, part.size = (west, south), (east - west, north - south)


class WallDrag:
    """Moves a wall, and the walls that share it."""

    def __init__(self, scene: Scene, piece: Piece, wall: Wall) -> None:
        assert isinstance(piece.part, Room)
        building = building_of(scene)

        def near(room: Room) -> list[tuple[Piece, Room]]:
            found = building.rooms_near(room.bounds, piece.carrier)
            return [(one, part) for one, part in found if one.follows]

        self._scene, self._piece, self._wall = scene, piece, wall
        self._sides = editing.sides_on(wall, piece.part, near)
        self._start = (wall.start / wall.outwards).real
        # The grid of a turned room starts at its own origin.
        frame = piece.part.frame
        is_square = abs((frame.ahead**4).imag) < SAME_PLACE and (frame.ahead**4).real > 0
        self._grid_origin = 0.0 if is_square else (complex(frame.x, frame.y) / wall.outwards).real
        lines = editing.lines_across(rooms_of(scene), wall.outwards)
        self._lines = sorted({round(line - self._grid_origin, 4) for line in lines})
        self._distance = 0.0

    def move(self, distance: float) -> None:
        """Outwards, from where the wall was at first."""
        distance = editing.allowed(self._sides, distance)
        if distance != self._distance:
            self._distance = distance
            for piece, rects in editing.moved(self._sides, distance).items():
                store_rects(piece, rects, self._scene)

    def to(self, point: Vec3, is_ctrl_held: bool) -> str:
        along = (complex(*point[:2]) / self._wall.outwards).real - self._grid_origin
        if not is_ctrl_held:
            step = metres(settings(self._scene), "grid_step", self._scene)
            along = editing.snap(along, step, self._lines, MAGNET)
        self.move(along + self._grid_origin - self._start)
        return f"Wall: {self._distance:+.2f} m    Shift: precise    Ctrl: no snapping"

    def end(self, is_cancelled: bool) -> None:
        if is_cancelled:
            self.move(0.0)
        elif abs(self._distance) > SAME_PLACE:
            bpy.ops.ed.undo_push(message="Move Wall")


class ENCOUNTER_OT_merge_rooms(EncounterOperator):
    """Make the selected rooms one, such as an L, without the walls between them"""

    bl_idname = "encounter.merge_rooms"
    bl_label = "Merge Rooms"

    @classmethod
    def refusal(cls, context: Context) -> str | None:
        count = sum(role_of(obj, "room") is not None for obj in selected(context))
        return None if count > 1 else "Select two or more rooms that touch"

    def run(self, context: Context) -> str:
        building = settled(context)
        pieces = chosen(building, selected(context), "room")
        if len(pieces) < 2:
            raise EncounterError("Select two or more rooms that touch")
        *others, kept = pieces
        rects = _joined_rects(kept, others)
        assert isinstance(kept.part, Room)
        merged = Room(kept.part.frame, tuple(rects), thickness=kept.part.thickness)
        gone = [piece.obj for piece in others]
        gone += _openings_between(building, pieces, merged)
        for child in [child for piece in pieces for child in piece.obj.children]:
            if child not in gone and child != kept.obj:
                space = parent_space(child)
                child.parent = kept.obj
                child.matrix_parent_inverse = kept.obj.matrix_world.inverted_safe() @ space
                if opening := role_of(child, "opening"):
                    opening.side = NO_SIDE
        if kept.obj.parent in gone:
            matrix, kept.obj.parent = kept.obj.matrix_world.copy(), None
            kept.obj.matrix_world = matrix
        store_rects(kept, rects, context.scene)
        _remove(gone)
        select_only(context, kept.obj)
        return f"Merged {len(pieces)} rooms into '{kept.obj.name}'"


def _joined_rects(kept: Piece, others: list[Piece]) -> list[Rect]:
    waiting: dict[Piece, list[Rect]] = {}
    for piece in (kept, *others):
        name, room = piece.obj.name, piece.part
        require_editable(piece.obj)
        if piece.is_edited:
            raise EncounterError(f"'{name}' was edited by hand: click Rebuild before you merge it")
        if not isinstance(room, Room) or not isinstance(kept.part, Room):
            raise EncounterError(f"'{name}' is tilted or flat: stand it upright")
        if abs(room.frame.z - kept.part.frame.z) > SAME_PLACE:
            raise EncounterError(f"'{name}' is not level with '{kept.obj.name}': move it there")
        if not editing.is_square_to(kept.part, room):
            raise EncounterError(
                f"'{name}' is not square to '{kept.obj.name}': turn it, or leave it"
            )
        waiting[piece] = editing.rects_in(kept.part, room)
    rects = waiting.pop(kept)
    for rect in rects:
        for piece in [p for p, own in waiting.items() if any(editing.adjoin(rect, o) for o in own)]:
            rects += waiting.pop(piece)
    if waiting:
        name = next(iter(waiting)).obj.name
        raise EncounterError(f"'{name}' does not touch '{kept.obj.name}': drag a wall up to it")
    return editing.simplified(rects)


def _openings_between(
    building: Building, rooms: list[Piece], merged: Room
) -> list[bpy.types.Object]:
    """Those whose wall the merge takes away."""
    found = []
    for piece in chosen(
        building, (child for room in rooms for child in room.obj.children), "opening"
    ):
        if isinstance(piece.part, Opening) and piece.follows and not piece.obj.children:
            place = complex(piece.part.frame.x, piece.part.frame.y)
            if all(
                abs(wall.nearest(place) - place) > merged.thickness / 2 for wall in merged.walls
            ):
                found.append(piece.obj)
    return found


def _remove(objects: list[bpy.types.Object]) -> None:
    meshes = [obj.data for obj in objects if obj.data and obj.data.users == 1]
    bpy.data.batch_remove([*objects, *meshes])
    changes.note_edit(structure=True)


def _has_piece_role(context: Context) -> bool:
    objects = (*selected(context), active(context))
    return any(role_of(obj, role) for obj in objects for role in PIECE_ROLES)


def _chosen_pieces(context: Context) -> list[Piece]:
    objects = selected(context) or filter(None, [active(context)])
    pieces = chosen(settled(context), objects)
    for piece in pieces:
        require_editable(piece.obj)
    return pieces


class ENCOUNTER_OT_rebuild_piece(EncounterOperator):
    """Build the selected pieces from their settings again. The meshes that you edited are kept"""

    bl_idname = "encounter.rebuild_piece"
    bl_label = "Rebuild"

    @classmethod
    def refusal(cls, context: Context) -> str | None:
        return None if _has_piece_role(context) else "Select a room that was edited by hand"

    def run(self, context: Context) -> str:
        kept = []
        for piece in [piece for piece in _chosen_pieces(context) if piece.is_edited]:
            obj, edited = piece.obj, piece.obj.data
            if edited.library is None:
                edited.name, edited.use_fake_user = f"{obj.name} (edited)", True
            obj.data, piece.stored.written = bpy.data.meshes.new(obj.name), ""
            for material in edited.materials:
                obj.data.materials.append(material)
            kept.append(f"'{edited.name}'")
        settled(context)
        return (
            f"Your edits are kept in the mesh {', '.join(kept)}" if kept else "Nothing was edited"
        )


class ENCOUNTER_OT_convert_to_mesh(EncounterOperator):
    """Make the selected pieces plain meshes, for an artist. They are never built again"""

    bl_idname = "encounter.convert_to_mesh"
    bl_label = "Convert to Mesh"

    @classmethod
    def refusal(cls, context: Context) -> str | None:
        return None if _has_piece_role(context) else "Select the rooms, stairs or cover to convert"

    def run(self, context: Context) -> str:
        pieces, building = _chosen_pieces(context), building_of(context.scene)
        for piece in pieces:
            _convert(piece)
        # An opening goes with the last of the rooms that it cuts.
        for piece in chosen(building, context.scene.objects, "opening"):
            rooms = [one for one, _ in building.rooms_near(piece.part.bounds)] if piece.part else []
            walled = [one for one in rooms if one.stored.use_walls]
            if piece.is_ours and {*walled} & {*pieces} and not any(one.is_ours for one in walled):
                _convert(piece)
        return (
            f"Converted {len(pieces)} to plain meshes"
            if len(pieces) != 1
            else (f"'{pieces[0].obj.name}' is a plain mesh now")
        )


def _convert(piece: Piece) -> None:
    piece.stored.is_converted, piece.stored.enabled = True, False
    piece.obj.lock_rotation = (False, False, False)
