"""Moving a wall with all that shares it, merging rooms, and snapping."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from .frames import SAME_PLACE, Rect, around, is_parallel, rect_between, sides_of
from .rooms import OUTWARDS, Room, Wall

Key = TypeVar("Key")


@dataclass(frozen=True)
class Side(Generic[Key]):
    """One side of one rectangle of a room."""

    key: Key
    room: Room
    rect: int
    side: int
    sign: int  # 1 if the room grows as the wall goes outwards, else -1

    @property
    def slack(self) -> float:
        """By how much the rectangle can shrink."""
        rect, axis = self.room.rects[self.rect], self.side % 2
        return max(rect[axis + 2] - rect[axis] - self.room.least_width, 0.0)


def sides_on(
    wall: Wall, room: Room, near: Callable[[Room], Iterable[tuple[Key, Room]]]
) -> list[Side[Key]]:
    """All that must move with `wall` of `room` so that no gap opens, on its own storey.

    `near` gives the rooms that touch one, with itself.
    """
    found: dict[tuple[Key, int, int], Side[Key]] = {}
    waiting = [(room, 0.0, wall.length)]
    while waiting:
        source, first, last = waiting.pop()
        for key, other in near(source):
            if min(other.soffit, room.soffit) - max(other.floor, room.floor) < SAME_PLACE:
                continue
            for index, rect in enumerate(other.rects):
                for side, ends in enumerate(sides_of(rect)):
                    start, end = (wall.seen(other.frame.outward(place)) for place in ends)
                    low, high = sorted((start.real, end.real))
                    is_on_line = max(abs(start.imag), abs(end.imag)) < 2 * SAME_PLACE
                    overlaps = min(high, last) - max(low, first) > 2 * SAME_PLACE
                    if is_on_line and overlaps and (key, index, side) not in found:
                        sign = round((OUTWARDS[side] * other.frame.ahead / wall.outwards).real)
                        found[key, index, side] = Side(key, other, index, side, sign)
                        waiting.append((other, low, high))
    return list(found.values())


def allowed(sides: Sequence[Side[Key]], distance: float) -> float:
    """As much of `distance`, outwards, as leaves every room a size."""
    for side in sides:
        if side.sign * distance < -side.slack:
            distance = -side.sign * side.slack
    return distance


def moved(sides: Sequence[Side[Key]], distance: float) -> dict[Key, list[Rect]]:
    rects = {side.key: [list(rect) for rect in side.room.rects] for side in sides}
    for side in sides:
        rects[side.key][side.rect][side.side] += side.sign * distance * (1 if side.side > 1 else -1)
    return {key: [(w, s, e, n) for w, s, e, n in listed] for key, listed in rects.items()}


def lines_across(rooms: Iterable[Room], direction: complex) -> list[float]:
    """How far along `direction`, from the world's origin, lie the walls that are square to it."""
    return [
        (wall.start / direction).real
        for room in rooms
        for wall in room.walls
        if is_parallel(wall.outwards, direction)
    ]


def snap(value: float, step: float, lines: Iterable[float] = (), reach: float = 0.0) -> float:
    """To the grid, unless one of `lines` is nearer than it, or within `reach`."""
    on_grid = round(value / step) * step if step else value
    line = min(lines, key=lambda one: abs(one - value), default=on_grid)
    return line if abs(line - value) <= max(reach, abs(on_grid - value)) else on_grid


def is_square_to(room: Room, other: Room) -> bool:
    return any(is_parallel(room.frame.ahead, other.frame.ahead * turn) for turn in (1, 1j))


def rects_in(room: Room, other: Room) -> list[Rect]:
    """Those of `other`, which is square to `room`, in the frame of `room`."""
    return [
        rect_between(
            *(room.frame.inward(other.frame.outward(complex(*rect[at : at + 2]))) for at in (0, 2))
        )
        for rect in other.rects
    ]


def adjoin(one: Rect, other: Rect) -> bool:
    """Whether they overlap, or share more than a corner."""
    overlaps = [min(one[a + 2], other[a + 2]) - max(one[a], other[a]) for a in (0, 1)]
    return min(overlaps) > -SAME_PLACE and max(overlaps) > SAME_PLACE


def simplified(rects: Sequence[Rect]) -> list[Rect]:
    """With any two that make a rectangle together as one."""
    for index, one in enumerate(rects):
        for place, other in enumerate(rects[:index]):
            both = around([one, other])
            is_flush = any(
                abs(one[a] - other[a]) + abs(one[a + 2] - other[a + 2]) < SAME_PLACE for a in (0, 1)
            )
            if both in (one, other) or (is_flush and adjoin(one, other)):
                return simplified(
                    [*rects[:place], both, *rects[place + 1 : index], *rects[index + 1 :]]
                )
    return list(rects)
