"""What describes a volley: its settings, its ends over time, and each missile's random draws."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np

from ..errors import EncounterError
from ..numerics.arrays import Floats, Ints, Points
from ..numerics.polylines import interpolated
from .spiral import Spiral
from .splines import Bezier

MAX_MISSILES = 2000
WANDER_WAVES = 3
# Timing variation of 1 holds a missile back by up to this share of its flight.
LONGEST_DELAY = 0.5

Roll: TypeAlias = Literal["UPRIGHT", "BANK", "SPIN"]


@dataclass(frozen=True, eq=False)
class Track:
    """A point or a direction over time. It holds still before and after its samples."""

    name: str
    times: Floats  # (f,), ascending
    values: Points  # (f, 3)

    def __post_init__(self) -> None:
        if not np.isfinite(self.values).all():
            raise EncounterError(f"'{self.name}' has no finite position: check its transform")

    def at(self, times: Floats) -> Points:
        return interpolated(times, self.times, self.values)


@dataclass(frozen=True, eq=False)
class Ends:
    launcher: Track
    targets: tuple[Track, ...]  # dealt out to the missiles in turn
    facing: Track | None = None  # the direction in which missiles leave; None for straight on

    def target_of(self, missile: int) -> Track:
        return self.targets[missile % len(self.targets)]

    def aims(self, missiles: Ints, times: Floats) -> Points:
        """Where the target of each of `missiles` (n,) is at its `times` (n, ...)."""
        points = np.empty((*times.shape, 3))
        dealt = missiles % len(self.targets)
        for target in np.unique(dealt):
            points[dealt == target] = self.targets[target].at(times[dealt == target])
        return points


@dataclass(frozen=True, eq=False)
class Course:
    """The axis that the spiral winds about. With the defaults it is straight."""

    arc_height: float = 0.0  # metres above the middle of the way
    guide: Points | None = None  # (g, 3), a polyline whose ends are drawn to launcher and target
    homing: bool = False  # bend after the target, instead of leading it
    edited: Bezier | None = None  # flown in place of the path without variation


@dataclass(frozen=True)
class Timing:
    launch: float = 0.0  # of the first missile
    hit: float = 2.0  # of the first missile; with a speed, the latest that any may hit
    speed: float | None = None  # m/s along the path, from which hits are solved
    stagger: float = 0.0  # seconds between launches
    together: bool = False  # all hit when the first does
    acceleration: float = 0.0  # 1 starts from rest, -1 comes to rest


@dataclass(frozen=True)
class Variation:
    seed: int = 0
    radius: float = 0.0  # 0 to 1, the share by which a radius may differ
    turns: float = 0.0  # 0 to 1
    timing: float = 0.0  # 0 to 1
    wander: float = 0.0  # metres
    spread: float = math.tau  # radians about the axis over which the phases are spread
    fan_out: float = 0.0  # radians off the axis at launch


@dataclass(frozen=True, eq=False)
class Traits:
    """How each of n missiles differs from the plain path. Only wander touches the first."""

    widen: Floats  # (n,), times the radius
    wind: Floats  # (n,), times the turns
    turn: Floats  # (n,), added to the phase
    launch_delay: Floats  # (n,), as a share of the flight
    hit_delay: Floats  # (n,)
    waves: Floats  # (n, 2 directions, WANDER_WAVES, pace and phase), each from 0 to 1


@dataclass(frozen=True, eq=False)
class Volley:
    count: int = 1
    spiral: Spiral = field(default_factory=Spiral)
    course: Course = field(default_factory=Course)
    timing: Timing = field(default_factory=Timing)
    variation: Variation = field(default_factory=Variation)
    roll: Roll = "UPRIGHT"
    spin: float = math.tau  # radians a second, where `roll` is SPIN

    def __post_init__(self) -> None:
        if not 1 <= self.count <= MAX_MISSILES:
            raise EncounterError(f"A volley has 1 to {MAX_MISSILES:,} missiles: change Count")

    @cached_property
    def traits(self) -> Traits:
        vary = self.variation
        # A row for each missile, filled in order, so more missiles leave the earlier rows alone.
        draws = np.random.default_rng(vary.seed).random((self.count, 4 + 4 * WANDER_WAVES))
        draws[0, :4] = 0.5, 0.5, 0.0, 0.0
        return Traits(
            widen=1.0 + vary.radius * (2.0 * draws[:, 0] - 1.0),
            wind=1.0 + vary.turns * (2.0 * draws[:, 1] - 1.0),
            turn=vary.spread * np.arange(self.count) / self.count,
            launch_delay=vary.timing * LONGEST_DELAY * draws[:, 2],
            hit_delay=vary.timing * LONGEST_DELAY * draws[:, 3],
            waves=draws[:, 4:].reshape(self.count, 2, WANDER_WAVES, 2),
        )
