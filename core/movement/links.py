"""Ladders, vents and teleporters: ways between two places that the user has marked."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..numerics.arrays import Points, Vec3, length
from .body import Body

LINK_REACH = 2.0  # radii: a body this near to a link's end can take it


@dataclass(frozen=True, eq=False)
class Link:
    name: str
    start: Vec3
    end: Vec3
    duration: float = 1.0  # seconds
    one_way: bool = False

    def directions(self) -> list["Link"]:
        """Itself, and the way back if there is one."""
        return [self] if self.one_way else [self, replace(self, start=self.end, end=self.start)]

    def path_from(self, feet: Vec3) -> Points:
        """(3, 3). It climbs or descends at the lower end, as on a ladder."""
        low, high = (feet, self.end) if feet[2] <= self.end[2] else (self.end, feet)
        return np.array([feet, (low[0], low[1], high[2]), self.end])


def link_at(links: Sequence[Link], feet: Vec3, body: Body) -> Link | None:
    """The nearest that a body at `feet` can take, in the direction in which it would."""
    ways = [way for link in links for way in link.directions()]
    near = [
        way
        for way in ways
        if length((way.start - feet)[:2]) <= LINK_REACH * body.radius
        and abs(way.start[2] - feet[2]) <= 2 * body.step
    ]
    return min(near, key=lambda way: float(length(way.start - feet)), default=None)
