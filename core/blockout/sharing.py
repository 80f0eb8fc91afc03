"""Which part of the building is one room's, so that all the meshes fit without overlapping.

Rooms are laid down from the largest to the smallest, and each clears its own inside. Where two
want the same place, the one whose centre lines hold it has it. So a shared wall is split down its
middle, and each room shows its own material. The slab between two storeys is the upper room's.
"""

from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import islice

import numpy as np

from ..numerics.arrays import Bools, Floats
from .cells import cut_up, snapped
from .flights import Flight
from .frames import SAME_PLACE, Patches
from .openings import Opening
from .rooms import Room
from .shapes import Shape
from .solids import Solid

ROOMS_KEPT = 1024  # so that an undo builds nothing again
NO_PATCHES = np.zeros((0, 7))


def shapes(other: Room, room: Room) -> bool:
    """False if `other` is the storey below, of which `room` takes what it wants."""
    return other.soffit > room.base + SAME_PLACE or other.top > room.soffit


@lru_cache(maxsize=ROOMS_KEPT)
def share_of(
    rooms: tuple[Room, ...], own: int, openings: tuple[Opening, ...], flights: tuple[Flight, ...]
) -> tuple[Solid, Shape]:
    """What `rooms[own]` is made of, in its frame. `rooms` are sorted by their `precedence`."""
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
    covers = iter(cells.covered_by([len(group) for group in groups])[..., None])
    heights = [z for room in rooms for z in (room.base, room.floor, room.soffit, room.top)]
    heights += [z for _, low, high in holes for z in (low, high)]
    zs = np.unique(snapped(np.clip(heights, mine.base, mine.highest) - mine.frame.z))
    middles: Floats = mine.frame.z + (zs[1:] + zs[:-1]) / 2

    @cache
    def between(low: float, high: float) -> Bools:
        return (low < middles) & (middles < high)

    size = (*cells.covered.shape[1:], len(middles))
    hollow, filled = np.zeros((2, *size), dtype=bool)
    for _, low, high in holes:
        hollow |= next(covers) & between(low, high)
    strongest = np.zeros(size, dtype=np.int8)
    for index, room in enumerate(rooms):
        inside, walled, floor_well, ceiling_well = islice(covers, 4)
        wanted = walled & between(room.base, room.top)
        if room.has_floor:
            wanted |= (inside > floor_well) & between(room.base, room.floor)
        if room.has_ceiling:
            wanted |= (inside > ceiling_well) & between(room.soffit, room.top)
        if room.has_walls and between(room.floor, room.soffit).any():
            cleared = (inside > walled) & between(room.floor, room.soffit)
            strongest[cleared] = filled[cleared] = False
        claim = inside + (np.int8(2) * between(room.base, room.soffit) + np.int8(1))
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
    return np.array(rows) if rows else NO_PATCHES
