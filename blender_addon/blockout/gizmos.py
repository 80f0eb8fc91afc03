"""Handles: a room's walls, an opening's place and size, a flight's ends, a crate's sides."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from bpy.types import Object
from mathutils import Vector

from ...core.blockout.cover import Cover
from ...core.blockout.flights import Flight
from ...core.blockout.frames import Frame
from ...core.blockout.openings import Opening
from ...core.blockout.rooms import Room
from ...core.numerics.arrays import Vec3
from ..context import Context
from ..scene.units import metres_per_unit, player_body
from ..viewport.drawing import ACCENT, CALM
from ..viewport.handles import Handle, HandleGroup, SlideHandle
from .building import building_of
from .pieces import Piece
from .reshaping import WallDrag
from .seating import parent_space

X, Y, Z = range(3)


def _following(context: Context, obj: Object) -> Piece | None:
    piece = building_of(context.scene).piece_of(obj)
    return piece if piece is not None and piece.follows and not piece.carrier else None


def _along(
    frame: Frame, place: Any, axis: int, data: Any, name: str, value: Callable[[float], Any]
) -> Handle:
    """It slides along one of the frame's axes. `value` is given how far along that it is."""
    origin, direction = frame.to_world((0, 0, 0)), frame.matrix[:3, axis]
    return Handle(
        frame.to_world(place), data, name, lambda point: value(float((point - origin) @ direction)),
        direction, color=CALM,
    )  # fmt: skip


class ENCOUNTER_GGT_room(HandleGroup):
    bl_label = "Room Handles"
    role = "room"

    @staticmethod
    def handles(context: Context, obj: Object) -> list[SlideHandle]:
        piece = _following(context, obj)
        if piece is None or not isinstance(room := piece.part, Room):
            return []
        # Near where the cutaway cuts the wall.
        z = min(room.floor + player_body(context.scene).height, room.top)
        return [
            SlideHandle(
                np.array([wall.middle.real, wall.middle.imag, z if room.has_walls else room.floor]),
                piece.stored,
                partial(WallDrag, piece=piece, wall=wall),
                np.array([wall.outwards.real, wall.outwards.imag, 0.0]),
                ACCENT,
            )
            for wall in room.walls
        ]


class ENCOUNTER_GGT_opening(HandleGroup):
    bl_label = "Opening Handles"
    role = "opening"

    @staticmethod
    def handles(context: Context, obj: Object) -> list[Handle]:
        piece = _following(context, obj)
        if piece is None or not isinstance(opening := piece.part, Opening) or not opening.depth:
            return []
        frame, stored, scale = opening.frame, piece.stored, metres_per_unit(context.scene)
        (low, high), half = opening.span, opening.gap.width / 2
        wide, _, tall = (max(abs(one), 1e-6) * scale for one in obj.scale[:])
        middle, inward = (low + high) / 2, parent_space(obj).inverted_safe()

        def location(point: Vec3) -> Any:
            return (inward @ (Vector((point[0], point[1], frame.z)) / scale))[:]

        def size(place: Any, axis: int, name: str, value: Callable[[float], float]) -> Handle:
            return _along(frame, place, axis, stored, name, value)

        slide = frame.to_world((0, 0, middle)), obj, "location", location, frame.matrix[:3, X]
        found = [
            Handle(*slide, color=ACCENT),
            *(size((x, 0, middle), X, "width", lambda x: 2 * abs(x) / wide) for x in (-half, half)),
            size((0, 0, high), Z, "height", lambda z: (z - low) / tall),
        ]
        if stored.kind != "DOORWAY":
            found.append(size((0, 0, low), Z, "sill", lambda z: z / scale))
        return found


class ENCOUNTER_GGT_stairs(HandleGroup):
    bl_label = "Stairs Handles"
    role = "stairs"

    @staticmethod
    def handles(context: Context, obj: Object) -> list[Handle]:
        piece = _following(context, obj)
        if piece is None or piece.placement is None or not isinstance(flight := piece.part, Flight):
            return []
        frame, stored, run, rise = flight.frame, piece.stored, flight.run, flight.rise
        long, wide, tall = np.abs(piece.placement.stretch) * metres_per_unit(context.scene)
        return [
            _along(frame, (run, 0, 0), X, stored, "run", lambda x: x / long),
            _along(frame, (run, 0, rise), Z, stored, "rise", lambda z: z / tall),
            *(
                _along(frame, (0, y, 0), Y, stored, "width", lambda y: 2 * abs(y) / wide)
                for y in (-flight.width / 2, flight.width / 2)
            ),
        ]


class ENCOUNTER_GGT_cover(HandleGroup):
    bl_label = "Cover Handles"
    role = "cover"

    @staticmethod
    def handles(context: Context, obj: Object) -> list[Handle]:
        piece = _following(context, obj)
        if piece is None or piece.placement is None or not isinstance(cover := piece.part, Cover):
            return []
        frame, stored, z, (x, y) = cover.frame, piece.stored, cover.height / 2, piece.stored.size
        long, wide, _ = np.abs(piece.placement.stretch) * metres_per_unit(context.scene) / 2
        return [
            _along(frame, (cover.length / 2, 0, z), X, stored, "size", lambda at: (at / long, y)),
            _along(frame, (0, cover.width / 2, z), Y, stored, "size", lambda at: (x, at / wide)),
        ]


CLASSES = ENCOUNTER_GGT_room, ENCOUNTER_GGT_opening, ENCOUNTER_GGT_stairs, ENCOUNTER_GGT_cover
