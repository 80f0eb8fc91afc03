"""Keeps an opening in its wall, as a child of that wall's room.

It remembers where it was put. A wall that moves takes it along, and a corner that pushes it aside
lets it go back. Once the user moves it, it goes to the wall that is then nearest.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from bpy.types import Scene
from mathutils import Matrix, Vector

from ...core.blockout.frames import SAME_PLACE, SAME_TURN, Bounds, Frame
from ...core.blockout.openings import NO_WALL, Gap, Opening, fitted, nearest_wall, reach_of
from ...core.blockout.rooms import Room, Wall
from ...core.numerics.arrays import Vec3
from ..scene.objects import lineage
from ..scene.units import in_metres, metres, metres_per_unit, player_body
from .pieces import Piece, is_animated

RoomsNear = Callable[[Bounds, int], list[tuple[Piece, Room]]]
NO_SIDE = -1
NO_CHANGE = 1e-5  # Blender units; about what float32 loses across a building


def seat(
    piece: Piece, home: Piece | None, near: RoomsNear, scene: Scene, *, put_back: bool
) -> bool:
    """Reads the opening, and moves it into its wall. Returns whether the object was changed.

    `home` is its parent, if that is a room. With `put_back`, a transform was applied.
    """
    obj, scale = piece.obj, metres_per_unit(scene)
    may_move = piece.is_ours and not piece.is_edited and not is_animated(obj)
    matrix = in_metres(obj.matrix_world, 1.0)
    if may_move and obj.parent is None and piece.stored.is_property_set("pose"):
        # Its room was deleted, at which Blender lets a child jump.
        obj.location, obj.rotation_euler.z = piece.stored.pose[:3], piece.stored.pose[3]
        piece.stored.property_unset("pose")
        matrix, put_back = in_metres(obj.matrix_basis, 1.0), True
    elif put_back := put_back and may_move and piece.matrix is not None:
        matrix, obj.scale = np.asarray(piece.matrix), piece.own_scale
    piece.carrier = home.carrier if home else 0
    piece.remember_place()
    piece.part = None
    if (home is not None and home.part is None) or not np.isfinite(matrix).all():
        return put_back
    position, gap = matrix[:3, 3] * scale, _gap_of(piece, scene)
    place = complex(*position[:2])
    found = _former_wall(piece, home, position, scale) if home else None
    if found is None:
        rooms = near(reach_of(place, position[2]), piece.carrier)
        rooms.sort(key=lambda pair: pair[0] is not home)
        if nearest := nearest_wall([room for _, room in rooms], place, position[2]):
            found = rooms[nearest[0]][0], nearest[1], place
    if found is None:
        frame = Frame(
            place.real, place.imag, float(position[2]), math.atan2(matrix[1, 0], matrix[0, 0])
        )
        piece.part = Opening(frame, gap, 0.0, NO_WALL)
        if may_move and piece.stored.side != NO_SIDE:
            piece.stored.side = NO_SIDE
            piece.stored.property_unset("pose")
        return put_back and _move(piece, frame, scale)
    host, wall, wished = found
    assert isinstance(host.part, Room)
    around = reach_of(wall.nearest(wished), host.part.frame.z + gap.sill, gap.width)
    others = [room for _, room in near(around, piece.carrier)]
    piece.part = fitted(gap, wished, host.part, wall, others, player_body(scene))
    if not may_move:
        return False
    is_adopted = host is not home and (home or obj.parent is None) and _adopt(host.obj, obj)
    has_moved = _move(piece, piece.part.frame, scale)
    _remember(piece, host, wall, wished, scale)
    return has_moved or bool(is_adopted) or put_back


def _gap_of(piece: Piece, scene: Scene) -> Gap:
    stored, (along, _, up) = piece.stored, map(abs, piece.obj.scale)
    width, height, sill = (metres(stored, name, scene) for name in ("width", "height", "sill"))
    is_glazed = stored.kind == "WINDOW" and stored.use_glass
    return Gap(stored.kind, width * along, height * up, sill, is_glazed)


def _own_side(home: Piece, side: int) -> int:
    """Between the frame's sides and the object's, which differ in a mirrored room."""
    assert home.placement is not None
    return side ^ 2 if side % 2 and home.placement.stretch[1] < 0 else side


def _in_room(home: Piece, place: complex, z: float, scale: float) -> tuple[float, float, float]:
    """In the room's own units, so that it holds while the room is moved, turned or scaled."""
    assert home.placement is not None
    frame = home.placement.frame
    return *home.placement.unstretched(frame.inward(place) / scale), (z - frame.z) / scale


def _former_wall(
    piece: Piece, home: Piece, position: Vec3, scale: float
) -> tuple[Piece, Wall, complex] | None:
    """With the place that is wished for, unless the user has moved the opening."""
    stored, room = piece.stored, home.part
    assert isinstance(room, Room) and home.placement is not None
    now = _in_room(home, complex(*position[:2]), position[2], scale)
    has_moved = math.dist(now, stored.placed) * scale > 2 * SAME_PLACE and not is_animated(
        piece.obj
    )
    walls = [wall for wall in room.walls if _own_side(home, wall.side) == stored.side]
    if has_moved or not walls or not room.has_walls:
        return None
    wished = room.frame.outward(home.placement.stretched(*stored.wished) * scale)
    wall = min(walls, key=lambda one: (round(one.past_ends(wished), 3), abs(one.seen(wished).imag)))
    return home, wall, wished


def _remember(piece: Piece, host: Piece, wall: Wall, wished: complex, scale: float) -> None:
    assert piece.part is not None and piece.matrix is not None
    frame, stored, matrix = piece.part.frame, piece.stored, piece.matrix
    on_line = wall.start + wall.along * wall.seen(wished).real
    stored_as: dict[str, tuple[float, ...]] = {
        "wished": _in_room(host, on_line, frame.z, scale)[:2],
        "placed": _in_room(host, complex(frame.x, frame.y), frame.z, scale),
    }
    if piece.obj.parent == host.obj:
        stored_as["pose"] = *matrix[:3, 3].tolist(), math.atan2(matrix[1, 0], matrix[0, 0])
    # Only what differs: setting one has Blender report the mesh as changed.
    if stored.side != (side := _own_side(host, wall.side)):
        stored.side = side
    for name, value in stored_as.items():
        if not stored.is_property_set(name) or math.dist(value, getattr(stored, name)) > NO_CHANGE:
            setattr(stored, name, value)


def parent_space(obj: Any) -> Matrix:
    """What its location is measured in."""
    return obj.parent.matrix_world @ obj.matrix_parent_inverse if obj.parent else Matrix()


def _adopt(room: Any, obj: Any) -> bool:
    """Its location keeps its meaning, since G may be in the middle of setting it."""
    if obj in lineage(room):
        return False
    space = parent_space(obj)
    obj.parent = room
    obj.matrix_parent_inverse = room.matrix_world.inverted_safe() @ space
    return True


def _move(piece: Piece, frame: Frame, scale: float) -> bool:
    obj, space = piece.obj, parent_space(piece.obj)
    inward = space.inverted_safe()
    place = Vector((frame.x, frame.y, frame.z)) / scale
    ahead = inward.to_3x3() @ Vector((frame.ahead.real, frame.ahead.imag, 0))
    turn = math.atan2(ahead.y, ahead.x)
    is_off = (space @ obj.location - place).length * scale > SAME_PLACE / 4
    # It is the same from both sides. Half a turn would swing round whatever hangs in it.
    excess = math.remainder(obj.rotation_euler.z - turn, math.pi)
    is_turned = abs(excess) > SAME_TURN
    if is_off:
        obj.location = inward @ place
    if is_turned:
        obj.rotation_euler = (0, 0, obj.rotation_euler.z - excess)
    piece.remember_place()
    piece.matrix = in_metres(space @ obj.matrix_basis, 1.0)
    return bool(is_off or is_turned)
