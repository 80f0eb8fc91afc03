"""A mission: its goal, stops, keys and switches, and what it takes to touch one."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, Self, TypeAlias

import numpy as np

from ..movement.body import Body
from ..numerics.arrays import UP, Bools, Points, Vec3, length, unit
from ..world.level import AnimatedLevel
from .travels import Travel

ARMS_LENGTH = 0.25  # metres past the body; a solid marker cannot be stood on
HANDS_REACH = 0.5  # the same for a key or a switch, which may lie on a table
SUNK = 0.05  # metres by which one may be inside its wall or table

LoseOn: TypeAlias = Literal["NEVER", "CAUGHT", "HIT", "SPOTTED"]
# The events that lose a mission. Each choice takes in the ones before it.
LOSING: dict[LoseOn, tuple[str, ...]] = {
    "NEVER": (),
    "CAUGHT": ("CAUGHT",),
    "HIT": ("CAUGHT", "HIT"),
    "SPOTTED": ("CAUGHT", "HIT", "SPOTTED"),
}


@dataclass(frozen=True, eq=False)
class Objective:
    """The bounds of a stop or a goal, from the floor under it upwards."""

    name: str
    low: Vec3
    high: Vec3

    @property
    def feet(self) -> Vec3:
        return np.append((self.low + self.high)[:2] / 2, self.low[2])

    def shifted(self, shift: Vec3) -> Self:
        return replace(self, low=self.low + shift, high=self.high + shift)

    def reach(self, body: Body) -> tuple[float, float, float]:
        """How far from the bounds the feet may be: to the side, under them, and over them."""
        return body.radius + ARMS_LENGTH, body.height / 2, body.step

    def is_touched(self, feet: Points, body: Body, level: AnimatedLevel) -> Bools:
        """By a body at each of `feet` (n, 3). Nothing is touched through a wall or a floor."""
        beside, under, over = self.reach(body)
        offsets = feet - feet.clip(self.low, self.high)
        touched = (length(offsets[:, :2]) <= beside) & (offsets[:, 2] >= -under)
        touched &= offsets[:, 2] <= over
        if len(rows := np.flatnonzero(touched)):
            chests = feet[rows] + UP * min(body.crouch_height, body.height) * 0.9
            ends = chests.clip(self.low, self.high + UP * SUNK)
            ends += unit(chests - ends) * np.minimum(length(chests - ends), SUNK)[:, None]
            # A low body reaches under a table, and a tall one over its edge.
            heads = feet[rows] + UP * body.height * 0.9
            walls = level.fixed.solid_blockers
            blocked = walls.blocked(chests, ends)
            tops = heads.clip(self.low, self.high) + UP * SUNK
            tops[:, :2] = ends[:, :2]
            blocked &= walls.blocked(chests, heads) | walls.blocked(heads, tops)
            for rays, door in level.doors.by_ray(~blocked, chests, ends, looking=False):
                if not ((door.extent[0] <= self.high) & (door.extent[1] >= self.low)).all():
                    blocked[rays] |= door.solid_blockers.blocked(chests[rays], ends[rays])
            touched[rows] = ~blocked
        return np.asarray(touched)


@dataclass(frozen=True, eq=False)
class Item(Objective):
    """A key or a switch, by its own bounds."""

    is_switch: bool = False
    duration: float = 0.0  # seconds for which a switch stays on; 0 is for ever

    def reach(self, body: Body) -> tuple[float, float, float]:
        return body.radius + HANDS_REACH, body.height + HANDS_REACH, body.step


@dataclass(frozen=True, eq=False)
class Mission:
    goal: Objective | None = None  # without one it can be neither won nor lost
    stops: tuple[Objective, ...] = ()
    any_order: bool = False
    items: tuple[Item, ...] = ()
    lose_on: LoseOn = "NEVER"
    travels: Mapping[str, Travel] = field(default_factory=dict)  # by name, of those that move


NO_MISSION = Mission()
