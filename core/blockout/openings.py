"""Holes in walls: which wall one is in, how deep it goes, and whether the body passes."""

import cmath
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from ..movement.body import Body
from .flights import too_narrow
from .frames import SAME_PLACE, Bounds, Frame, Rect, is_parallel
from .rooms import Room, Wall
from .shapes import Shape, block, outline

REACH = 1.0  # metres from a wall's face, within which an opening finds it
GLASS_THICKNESS = 0.04  # metres
VENT_SPARE_WIDTH, VENT_SPARE_HEIGHT = 0.4, 0.15  # metres past a crouched body
NO_WALL = "In no wall: move it to one, or delete it"


@dataclass(frozen=True)
class Gap:
    """An opening as it is asked for."""

    kind: str  # DOORWAY, WINDOW or VENT
    width: float
    height: float
    sill: float = 0.0
    is_glazed: bool = False


def usual_gap(kind: str, body: Body) -> Gap:
    if kind == "WINDOW":
        return Gap(kind, 1.6, 1.1, 1.0, is_glazed=True)
    if kind == "VENT":
        height = body.crouched().height + VENT_SPARE_HEIGHT
        return Gap(kind, 2 * body.radius + VENT_SPARE_WIDTH, height)
    return Gap(kind, 1.0, 2.1)


@dataclass(frozen=True)
class Opening:
    """An opening as its wall allows it."""

    frame: Frame  # on the floor, on the wall's centre line. X runs along the wall
    gap: Gap
    depth: float  # 0 where it is in no wall
    problem: str | None

    @property
    def rect(self) -> Rect:
        return -self.gap.width / 2, -self.depth / 2, self.gap.width / 2, self.depth / 2

    @property
    def span(self) -> tuple[float, float]:
        """Its sill and its head, above the frame."""
        return self.gap.sill, self.gap.sill + self.gap.height

    @cached_property
    def bounds(self) -> Bounds:
        return self.frame.bounds(self.rect, *self.span)

    @cached_property
    def outline(self) -> Shape:
        return outline(self.gap.width, self.depth or GLASS_THICKNESS, *self.span)

    @cached_property
    def shape(self) -> Shape:
        if self.gap.is_glazed and self.depth and self.gap.height:
            return block(self.gap.width, min(GLASS_THICKNESS, self.depth / 2), *self.span)
        return self.outline


def reach_of(place: complex, z: float, width: float = 0.0) -> Bounds:
    """Holds some of every wall that an opening there can be in, or can meet."""
    x, y, far = place.real, place.imag, REACH + width
    return x - far, y - far, z - REACH, x + far, y + far, z + REACH


def nearest_wall(rooms: Sequence[Room], place: complex, z: float) -> tuple[int, Wall] | None:
    """With the index of its room. Of a wall that two share, the side on which `place` lies."""
    best, least = None, None
    for index, room in enumerate(rooms):
        # A point on a floor is in the storey above it, and not at the top of the one below.
        off = max(room.frame.z - room.slab / 2 - z, z - room.top + room.slab / 2, 0.0)
        for wall in room.walls if room.has_walls else ():
            distance = abs(complex(abs(wall.nearest(place) - place), off))
            rank = round(distance + wall.past_ends(place), 3), wall.seen(place).imag < -SAME_PLACE
            if distance <= REACH + room.thickness / 2 and (least is None or rank < least):
                best, least = (index, wall), rank
    return best


def fitted(
    gap: Gap, place: complex, room: Room, wall: Wall, others: Sequence[Room], body: Body
) -> Opening:
    """As near to `place` as it goes between the wall's corners, and under the ceiling."""
    width = max(min(gap.width, wall.length - room.thickness), SAME_PLACE)
    centre = wall.nearest(place, (width + room.thickness) / 2)
    headroom = (room.soffit if room.has_ceiling else room.top) - room.frame.z
    head = min(gap.sill + gap.height, headroom)
    sill = min(max(gap.sill, room.floor - room.frame.z), head)
    gap = Gap(gap.kind, width, head - sill, sill, gap.is_glazed)
    frame = Frame(centre.real, centre.imag, room.frame.z, cmath.phase(wall.along))
    low, high = frame.z + sill + SAME_PLACE, frame.z + head - SAME_PLACE
    beside = [one for one in others if one.has_walls and one.floor < high and one.soffit > low]
    half_depth, clear = _passage(frame, width, room.thickness / 2, beside)
    return Opening(frame, gap, 2 * half_depth, _problem(gap, clear, body))


def _passage(frame: Frame, width: float, half: float, rooms: Sequence[Room]) -> tuple[float, float]:
    """Half the depth of all the walls that touch there, and the width that others leave clear."""
    half_depth, blocked = half, []
    for room in rooms:
        reach = room.thickness / 2
        for wall in room.walls:
            start, end = frame.inward(wall.start), frame.inward(wall.end)
            if is_parallel(wall.along, frame.ahead):
                spans = (
                    min(start.real, end.real) < width / 2 and max(start.real, end.real) > -width / 2
                )
                if spans and abs(start.imag) <= half + reach + SAME_PLACE:
                    half_depth = max(half_depth, abs(start.imag) + reach)
            elif (
                min(start.imag, end.imag) < half + reach
                and max(start.imag, end.imag) > -half - reach
            ):
                share = min(max(start.imag / (start.imag - end.imag), 0.0), 1.0)
                meets = (start + (end - start) * share).real
                blocked.append((meets - reach, meets + reach))
    clear, edge = 0.0, -width / 2
    for first, last in sorted([*blocked, (width / 2, width / 2)]):
        clear, edge = max(clear, min(first, width / 2) - edge), max(edge, last)
    return half_depth, clear


def _problem(gap: Gap, clear: float, body: Body) -> str | None:
    if gap.kind == "WINDOW":
        return None
    if narrow := too_narrow(clear, body):
        return narrow if too_narrow(gap.width, body) else f"A wall ends in it. {narrow}"
    needed, stance = (body.crouched(), "crouched") if gap.kind == "VENT" else (body, "tall")
    if gap.height < needed.height - SAME_PLACE:
        return f"Too low: {gap.height:.2f} m, and the player is {needed.height:.2f} m {stance}"
    if gap.sill > (climb := max(body.step, body.jump_height)) + SAME_PLACE:
        return f"Too high up: {gap.sill:.2f} m, and the player gets up {climb:.2f} m"
    return None
