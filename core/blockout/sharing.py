"""Which part of the building is one room's, so that all the meshes fit without overlapping.

Rooms are laid down from the largest to the smallest, and each clears its own inside. Where two
want the same place, the one whose centre lines hold it has it. So a shared wall is split down its
middle, and each room shows its own material. The slab between two storeys is the upper room's.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from ..numerics.arrays import Bools, Floats
from .cells import cut_up, snapped
from .flights import Flight
from .frames import Patches
from .openings import Opening
from .rooms import Room
from .shapes import Shape
from .solids import Solid

ROOMS_KEPT = 1024  # so that an undo builds nothing again
AREA_DIGITS = 3


def precedence(room: Room) -> float:
    """Sorts rooms into the order in which they are laid down."""
    return -round(room.area, AREA_DIGITS)


@lru_cache(maxsize=ROOMS_KEPT)
def share_of(
    rooms: tuple[Room, ...], own: int, openings: tuple[Opening, ...], flights: tuple[Flight, ...]
) -> tuple[Solid, Shape]:
    """What `rooms[own]` is made of, in its frame. `rooms` are sorted by `precedence`."""
    mine = rooms[own]
    holes: list[tuple[Patches, float, float]] = [
        (one.frame.patches([one.rect]), one.frame.z + one.span[0], one.frame.z + one.span[1])
        for one in openings
    ]
    for flight in flights:
        if not flight.is_ramp:
            tread, low, high = flight.last_tread()
            holes.append((flight.frame.patches([tread]), low, high))
    groups = [patches for patches, _, _ in holes]
    for room in rooms:
        groups += [room.patches[: len(room.rects)], room.patches[len(room.rects) :]]
        groups += [_wells(flights, room.base, room.floor), _wells(flights, room.soffit, room.top)]
    cells = cut_up(mine.frame, mine.extent, np.vstack(groups))
    ends = np.cumsum([len(group) for group in groups]).tolist()
    covers = (
        cells.covered[end - len(group) : end].any(axis=0)[..., None]
        for group, end in zip(groups, ends, strict=True)
    )
    heights = [z for room in rooms for z in (room.base, room.floor, room.soffit, room.top)]
    heights += [z for _, low, high in holes for z in (low, high)]
    zs = np.unique(snapped(np.clip(heights, mine.base, mine.highest) - mine.frame.z))
    middles: Floats = mine.frame.z + (zs[1:] + zs[:-1]) / 2

    def between(low: float, high: float) -> Bools:
        return (low < middles) & (middles < high)

    size = (*cells.covered.shape[1:], len(middles))
    hollow, filled = np.zeros((2, *size), dtype=bool)
    for _, low, high in holes:
        hollow |= next(covers) & between(low, high)
    strongest = np.zeros(size, dtype=np.int8)
    for index, room in enumerate(rooms):
        inside, walled, floor_well, ceiling_well = (next(covers) for _ in range(4))
        wanted = walled & between(room.base, room.top)
        if room.has_floor:
            wanted |= inside & ~floor_well & between(room.base, room.floor)
        if room.has_ceiling:
            wanted |= inside & ~ceiling_well & between(room.soffit, room.top)
        if room.has_walls:
            kept = ~(inside & ~walled & between(room.floor, room.soffit))
            strongest *= kept
            filled &= kept
        claim = np.int8(2) * inside + between(room.base, room.soffit) + np.int8(1)
        wanted &= claim >= strongest
        np.copyto(strongest, claim, where=wanted)
        filled[wanted] = index == own
    solid = Solid(cells, zs, filled & ~hollow)
    return solid, solid.surface(mine.floor - mine.frame.z)


def _wells(flights: Sequence[Flight], underside: float, upper_side: float) -> Patches:
    rows = [
        (one.frame.x, one.frame.y, one.frame.turn, *well)
        for one in flights
        if (well := one.well(underside, upper_side))
    ]
    return np.array(rows).reshape(-1, 7)
