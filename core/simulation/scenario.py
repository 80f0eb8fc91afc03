"""All that the rules of an encounter read, as one value that never changes."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..missions.rules import Item, LoseOn, Mission, Objective
from ..missions.travels import Travel
from ..movement.links import Link
from ..movement.walking import Ground
from ..numerics.arrays import Floats, Points, Vec3
from ..perception.gazes import Gazes
from ..world.level import AnimatedLevel
from .roles import Actor, Player

SAMPLES_PER_SECOND = 24.0  # on which maps and routes look at the guards, whatever the frame rate


@dataclass(frozen=True, eq=False)
class Poses:
    """An actor's own animation on the samples. The last row holds from then on."""

    matrices: Floats  # (1 or f, 4, 4)
    gazes: Gazes | None


@dataclass(frozen=True, eq=False)
class Marker:
    """A place that the user has marked with an object, such as a route's goal."""

    name: str  # of that object, which then blocks nothing
    feet: Vec3
    bounds: Points | None = None  # its low and high corner, if it has a size

    def objective(self, ground: Ground) -> Objective:
        low, high = np.array([self.feet] * 2 if self.bounds is None else self.bounds, dtype=float)
        floor = ground.floor_for(np.append((low + high)[:2] / 2, low[2]))
        low[2] = low[2] if floor is None else min(low[2], floor)
        return Objective(self.name, low, np.maximum(low, high))

    @property
    def place(self) -> tuple[Vec3, str]:
        return self.feet, f"'{self.name}'"


@dataclass(frozen=True, eq=False)
class Scenario:
    level: AnimatedLevel
    player: Player
    actors: tuple[Actor, ...]
    poses: tuple[Poses, ...]  # of each actor
    reach_from: Marker | None = None  # maps cover what can be reached from here
    start: Marker | None = None
    goal: Marker | None = None
    links: tuple[Link, ...] = ()
    stops: tuple[Marker, ...] = ()  # that a route visits in turn, between its start and its goal
    figures: tuple[Marker, ...] = ()  # the player and the start, which stand in for `reach_from`
    time_limit: float = 0.0  # seconds over which maps and routes are judged; 0 leaves it to them
    sample_rate: float = SAMPLES_PER_SECOND
    known_until: float = math.inf  # seconds; past that, some keyed motion has not been read
    items: tuple[Item, ...] = ()  # the keys and the switches
    any_order: bool = False  # of the stops
    lose_on: LoseOn = "NEVER"
    travels: Mapping[str, Travel] = field(default_factory=dict)  # see `Mission`

    @cached_property
    def mission(self) -> Mission:
        if self.goal is None:
            return Mission(items=self.items, travels=self.travels)
        ground = Ground(self.level, self.player.body)
        goal, *stops = (marker.objective(ground) for marker in (self.goal, *self.stops))
        return Mission(goal, tuple(stops), self.any_order, self.items, self.lose_on, self.travels)

    def ground(self) -> Ground:
        return Ground(self.level, self.player.body, self.links)
