"""What shut doors hide of a floor, by the rules of `Doors.by_ray`."""

import hashlib
from functools import cache

import numpy as np

from ..numerics.arrays import Ints
from ..world.doors import Doors
from .gazes import Gazes
from .shadows import shade
from .tiles import Masks, Tiles, View, packed


class DoorShadows:
    def __init__(self, doors: Doors, tiles: Tiles) -> None:
        self._doors, self._tiles = doors, tiles
        self._digests = [
            hashlib.sha1(door.geometry.sight_blockers.triangles.tobytes()).digest()
            + np.array([door.body_radius, door.opens_within]).tobytes()
            for door in doors
        ]
        self._at_door = cache(self._places_at)

    def within_reach(self, gazes: Gazes, stretch: float) -> Ints:
        """The doors that any of `gazes` could see. `stretch` multiplies their radii."""
        reach = gazes.radius.max() * stretch
        low, high = gazes.eyes.min(axis=0) - reach, gazes.eyes.max(axis=0) + reach
        return np.flatnonzero(self._doors.near(low[None], high[None]))

    def keys(self, doors: Ints) -> bytes:
        return b"".join(self._digests[door] for door in doors.tolist())

    def shade(self, doors: Ints, gazes: Gazes, view: View) -> None:
        """Clears what these `doors` hide from the `view` of `gazes`."""
        for index in doors.tolist() if len(view.tiles) else ():
            door = self._doors.each[index]
            frames = np.flatnonzero(gazes.occlusion & (door.gaps(gazes.eyes) > door.body_radius))
            if len(frames):
                lit = view.seen[frames]
                spared = lit & self._at_door(index)[view.tiles]
                shade(
                    lit, door.geometry.sight_blockers, gazes.eyes[frames], self._tiles, view.tiles
                )
                view.seen[frames] = lit | spared

    def _places_at(self, index: int) -> Masks:
        door, tiles = self._doors.each[index], self._tiles
        (low, high), masks = door.geometry.extent, tiles.blank(len(tiles))
        offsets = np.abs(tiles.centres - tiles.centres.clip(low, high)) - tiles.halves
        near = np.flatnonzero((offsets <= 2 * door.reach).all(axis=1))
        masks[near] = packed(door.gaps(tiles.points[near].transpose(0, 2, 1)) <= door.opens_within)
        return masks
