"""All that the rules of an encounter read, as one value that never changes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..movement.links import Link
from ..movement.walking import Ground
from ..numerics.arrays import Floats, Vec3
from ..perception.gazes import Gazes
from ..world.level import AnimatedLevel
from .roles import Actor, Player


@dataclass(frozen=True, eq=False)
class Poses:
    """An actor's own animation on the frames: one row, or one for each."""

    matrices: Floats  # (1 or f, 4, 4)
    gazes: Gazes | None


@dataclass(frozen=True, eq=False)
class Marker:
    """A place that the user has marked with an object, such as a route's goal."""

    name: str  # of that object, which then blocks nothing
    feet: Vec3

    @property
    def place(self) -> tuple[Vec3, str]:
        return self.feet, f"'{self.name}'"


@dataclass(frozen=True, eq=False)
class Scenario:
    level: AnimatedLevel
    frame_count: int
    fps: float
    player: Player
    actors: tuple[Actor, ...]
    poses: tuple[Poses, ...]  # of each actor
    reach_from: Marker | None = None  # maps cover what can be reached from here
    start: Marker | None = None
    goal: Marker | None = None
    links: tuple[Link, ...] = ()
    stops: tuple[Marker, ...] = ()  # that a route visits in turn, between its start and its goal
    figures: tuple[Marker, ...] = ()  # the player and the start, which stand in for `reach_from`

    @cached_property
    def times(self) -> Floats:
        """Of the frames, from 0."""
        return np.arange(self.frame_count) / self.fps

    def ground(self) -> Ground:
        return Ground(self.level, self.player.body, self.links)

    @property
    def is_animated(self) -> bool:
        """Whether anything but the player moves of itself, and so is known only over the range."""
        tracks = [actor.origins for actor in self.actors]
        tracks += [actor.target.feet for actor in self.actors if actor.target]
        return self.level.has_movers or any(len(track) > 1 for track in tracks)

    @property
    def frame_time(self) -> float:
        return 1 / self.fps
