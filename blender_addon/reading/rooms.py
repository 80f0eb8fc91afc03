"""Reads the blockout's rooms, whose names plans and messages use."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from bpy.types import Object, Scene

from ...core.blockout.frames import SAME_PLACE, SAME_TURN, Frame, Rect, rect_between
from ...core.blockout.rooms import Room, name_place
from ...core.numerics.arrays import Vec3
from ..context import current_context
from ..scene.roles import role_of
from ..scene.units import in_metres, metres, metres_per_unit
from .presence import in_enabled_collections, is_present

LEAST_SCALE = 1e-6


@dataclass(frozen=True, eq=False)
class Placement:
    """Of an upright piece."""

    frame: Frame
    stretch: tuple[
        float, float, float
    ]  # its scale along the frame's axes; Y is negative if mirrored

    @classmethod
    def of(cls, obj: Object, stored: Any, scene: Scene) -> "Placement | None":
        """None if it is tilted, sheared or flat."""
        matrix = in_metres(obj.matrix_world, 1.0)
        if stored.is_property_set("applied"):
            matrix = matrix @ np.reshape(stored.applied, (4, 4))
        if not np.isfinite(matrix).all():
            return None
        (xx, yx, zx, _), (xy, yy, zy, _), (xz, yz, zz, _), _ = matrix.tolist()
        x, y, z = in_metres(matrix, metres_per_unit(scene))[:3, 3].tolist()
        frame = Frame(x, y, z, math.atan2(xy, xx))
        along, across = math.hypot(xx, xy), complex(yx, yy) / frame.ahead
        if min(along, abs(across.imag), zz) < LEAST_SCALE:
            return None
        leans = xz / along, yz / across.imag, across.real / across.imag, math.hypot(zx, zy) / zz
        return None if max(map(abs, leans)) > SAME_TURN else cls(frame, (along, across.imag, zz))

    def stretched(self, x: float, y: float) -> complex:
        return complex(x * self.stretch[0], y * self.stretch[1])

    def unstretched(self, place: complex) -> tuple[float, float]:
        return place.real / self.stretch[0], place.imag / self.stretch[1]


def rectangles_of(stored: Any) -> list[Any]:
    """The settings that have a `corner` and a `size`."""
    return [stored, *stored.wings]


def read_room(stored: Any, placement: Placement, scene: Scene) -> Room | None:
    """None if it has no size."""
    scale = metres_per_unit(scene)
    rects: list[Rect] = []
    for part in rectangles_of(stored):
        corner, size = (placement.stretched(*pair) * scale for pair in (part.corner, part.size))
        if min(abs(size.real), abs(size.imag)) > 4 * SAME_PLACE and math.isfinite(
            abs(corner + size)
        ):
            rects.append(rect_between(corner, corner + size))
    height = metres(stored, "height", scene) * placement.stretch[2]
    if not rects or height < 4 * SAME_PLACE:
        return None
    return Room(
        placement.frame,
        tuple(rects),
        height,
        metres(stored, "wall_thickness", scene),
        metres(stored, "slab_thickness", scene),
        metres(stored, "lift", scene),
        stored.use_floor,
        stored.use_walls,
        stored.use_ceiling,
    )


def _named_rooms(scene: Scene) -> list[tuple[str, Room]]:
    found, linked = [], in_enabled_collections(current_context().view_layer)
    for obj in scene.objects:
        stored = is_present(obj, linked) and role_of(obj, "room")
        placement = stored and Placement.of(obj, stored, scene)
        if placement and (room := read_room(stored, placement, scene)):
            found.append((obj.name, room))
    return found


def room_names(scene: Scene) -> list[tuple[str, Vec3]]:
    """Each with the place on its floor where a plan writes it."""
    named = _named_rooms(scene)
    rooms = [room for _, room in named]
    return [(name, name_place(room, rooms)) for name, room in named]


def room_at(scene: Scene, point: Vec3) -> str | None:
    """The name of the smallest room that `point` is in."""
    around = [
        (room.area, name)
        for name, room in _named_rooms(scene)
        if room.frame.z - room.slab / 2 <= point[2] < room.soffit
        and room.holds(complex(*point[:2]))
    ]
    return min(around)[1] if around else None
