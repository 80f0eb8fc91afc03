"""A room: rectangles on its walls' centre lines, and the walls round their outline."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from itertools import groupby, pairwise

import numpy as np

from ..numerics.arrays import Vec3
from .frames import SAME_PLACE, Bounds, Frame, Patches, Rect, around, grown, rect_between, sides_of

STOREY_HEIGHT, WALL_THICKNESS, SLAB_THICKNESS = 3.2, 0.2, 0.2  # metres
LEAST_SIZE = 0.1  # metres between the faces of two opposite walls
PARTS_KEPT = 4096
OUTWARDS = (-1 + 0j, -1j, 1 + 0j, 1j)  # of each side, in the order of a Rect


@dataclass(frozen=True)
class Wall:
    """A straight stretch of a centre line, on the ground of the world."""

    start: complex
    end: complex  # with the room on the left
    side: int  # into OUTWARDS

    @property
    def length(self) -> float:
        return abs(self.end - self.start)

    @property
    def along(self) -> complex:
        return (self.end - self.start) / self.length

    @property
    def outwards(self) -> complex:
        return self.along * -1j

    @property
    def middle(self) -> complex:
        return (self.start + self.end) / 2

    def seen(self, place: complex) -> complex:
        """How far `place` is along the wall, and as the imaginary part, how far into the room."""
        return (place - self.start) / self.along

    def past_ends(self, place: complex) -> float:
        along = self.seen(place).real
        return max(-along, along - self.length, 0.0)

    def nearest(self, place: complex, margin: float = 0.0) -> complex:
        """The nearest place on it that is `margin` from both ends, or else its middle."""
        margin = min(margin, self.length / 2)
        return self.start + self.along * min(
            max(self.seen(place).real, margin), self.length - margin
        )


@dataclass(frozen=True)
class Room:
    frame: Frame  # at the height of its floor
    rects: tuple[Rect, ...]  # more than one once rooms are merged
    height: float = STOREY_HEIGHT  # to the top of its ceiling, which is the floor above
    thickness: float = WALL_THICKNESS
    slab: float = SLAB_THICKNESS
    lift: float = 0.0  # of its floor's top, over ground that is there already
    has_floor: bool = True
    has_walls: bool = True
    has_ceiling: bool = True

    @property
    def base(self) -> float:
        return self.frame.z - self.slab * self.has_floor

    @property
    def floor(self) -> float:
        return self.frame.z + self.lift * self.has_floor

    @property
    def soffit(self) -> float:
        """The underside of its ceiling."""
        return max(self.top - self.slab, self.floor)

    @property
    def top(self) -> float:
        return self.frame.z + self.height

    @property
    def highest(self) -> float:
        return self.top if self.has_walls or self.has_ceiling else self.floor

    @property
    def least_width(self) -> float:
        return self.thickness * self.has_walls + LEAST_SIZE

    @cached_property
    def area(self) -> float:
        """Within the centre lines."""
        return sum((start.conjugate() * end).imag for start, end, _ in self._outline) / 2

    @cached_property
    def extent(self) -> Rect:
        return grown(around(self.rects), self.thickness / 2 * self.has_walls)

    @cached_property
    def bounds(self) -> Bounds:
        return self.frame.bounds(self.extent, self.base - self.frame.z, self.highest - self.frame.z)

    @cached_property
    def precedence(self) -> tuple[float, ...]:
        """Sorts rooms into the order in which they are laid down, from the largest."""
        return tuple(round(value, 3) for value in (-self.area, *self.bounds))

    def holds(self, place: complex) -> bool:
        return self._covers(self.frame.inward(place), SAME_PLACE)

    @cached_property
    def walls(self) -> tuple[Wall, ...]:
        """Its outline, also where its walls are off."""
        outward = self.frame.outward
        return tuple(Wall(outward(start), outward(end), side) for start, end, side in self._outline)

    @cached_property
    def patches(self) -> Patches:
        """Its rectangles, and then its walls."""
        walls = [grown(rect_between(*ends), self.thickness / 2) for *ends, _ in self._outline]
        return self.frame.patches([*self.rects, *walls * self.has_walls])

    def _covers(self, place: complex, margin: float = 0.0) -> bool:
        return any(
            west - margin <= place.real <= east + margin
            and south - margin <= place.imag <= north + margin
            for west, south, east, north in self.rects
        )

    @cached_property
    def _outline(self) -> list[tuple[complex, complex, int]]:
        if len(self.rects) == 1:
            return [(*ends, side) for side, ends in enumerate(sides_of(self.rects[0]))]
        found = []
        for side, outwards in enumerate(OUTWARDS):
            axis = side % 2
            stops = _distinct([value for rect in self.rects for value in rect[1 - axis :: 2]])
            for line in _distinct([rect[side] for rect in self.rects]):
                places = [complex(stop, line) if axis else complex(line, stop) for stop in stops]
                stretches = pairwise(places if side in (1, 2) else places[::-1])
                for is_wall, run in groupby(stretches, partial(self._borders, outwards=outwards)):
                    if is_wall:
                        joined = list(run)
                        found.append((joined[0][0], joined[-1][1], side))
        return found

    def _borders(self, ends: tuple[complex, complex], outwards: complex) -> bool:
        middle, step = sum(ends) / 2, outwards * 2 * SAME_PLACE
        return self._covers(middle - step) and not self._covers(middle + step)


@lru_cache(maxsize=PARTS_KEPT)
def part_within(room: Room, bounds: Bounds) -> Room | None:
    """A room that is the same as `room` within `bounds`, and ends soon past them."""
    corners = [room.frame.inward(complex(x, y)) for x in bounds[::3] for y in bounds[1::3]]
    seen = around([rect_between(corner, corner) for corner in corners])
    west, south, east, north = grown(seen, room.thickness / 2 + LEAST_SIZE)
    cut = [(max(w, west), max(s, south), min(e, east), min(n, north)) for w, s, e, n in room.rects]
    rects = tuple(
        rect for rect in cut if min(rect[2] - rect[0], rect[3] - rect[1]) > 4 * SAME_PLACE
    )
    if rects == room.rects:
        return room
    return replace(room, rects=rects) if rects else None


def name_place(room: Room, rooms: Sequence[Room]) -> Vec3:
    """The middle of its largest rectangle, or else a place in it that no smaller room takes."""
    west, south, east, north = max(room.rects, key=lambda r: (r[2] - r[0]) * (r[3] - r[1]))
    level = [one for one in rooms if abs(one.frame.z - room.frame.z) < SAME_PLACE]
    inner = [one for one in level if one.area < room.area]
    places = [
        room.frame.outward(complex(west + (east - west) * x, south + (north - south) * y))
        for x, y in ((0.5, 0.5), (0.5, 0.06), (0.1, 0.5), (0.9, 0.5), (0.5, 0.94))
    ]
    place = next((at for at in places if not any(one.holds(at) for one in inner)), places[0])
    return np.array([place.real, place.imag, room.floor])


def _distinct(values: list[float]) -> list[float]:
    ranked = sorted(values)
    return [ranked[0], *(high for low, high in pairwise(ranked) if high - low > SAME_PLACE)]
