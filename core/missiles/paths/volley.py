"""What describes a volley: its settings, its ends over time, and each missile's random draws."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np

from ...errors import EncounterError
from ...numerics.arrays import Bools, Floats, Ints, Points
from ...numerics.polylines import interpolated
from .progress import Progress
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
    """Missiles take the launchers in turn, and the targets too."""

    launchers: tuple[Track, ...]
    targets: tuple[Track, ...]
    facings: tuple[Track, ...] = ()  # each launcher's direction to leave in; none for straight on
    shifts: Points | None = None  # (missiles, 3), from each one's target to where it aims
    vias: Mapping[int, Track] = field(default_factory=dict)  # what a missile goes by way of

    @property
    def is_burst(self) -> bool:
        """Whether the targets are only the nameless places where the flights run out."""
        return not any(target.name for target in self.targets)

    def launcher_of(self, missile: int) -> Track:
        return self.launchers[missile % len(self.launchers)]

    def target_of(self, missile: int) -> Track:
        return self.targets[missile % len(self.targets)]

    def aims(self, missiles: Ints, times: Floats) -> Points:
        """Where each of `missiles` (n,) aims at its `times` (n,) or (n, k)."""
        points = in_turn(self.targets, missiles, times)
        if self.shifts is not None:
            points += self.shifts[missiles if times.ndim == 1 else missiles[:, None]]
        return points


def in_turn(tracks: Sequence[Track], missiles: Ints, times: Floats) -> Points:
    """The value of each of `missiles`' (n,) own track at its `times` (n, ...)."""
    values = np.empty((*times.shape, 3))
    turns = missiles % len(tracks)
    for turn in np.unique(turns):
        values[turns == turn] = tracks[turn].at(times[turns == turn])
    return values


@dataclass(frozen=True, eq=False)
class Course:
    """The axis that the spiral winds about. With the defaults it is straight."""

    arc_height: float = 0.0  # metres above the middle of the way
    guide: Points | None = None  # (g, 3), a polyline whose ends are drawn to launcher and target
    homing: bool = False  # bend after the target, instead of leading it
    edited: Bezier | None = None  # flown in place of the path without variation
    gravity: float = 0.0  # m/s²; lifts the axis into a shell's arc, and sets the pace
    clearance: float | None = None  # metres to keep from the level; None flies through it


@dataclass(frozen=True)
class Ejection:
    """A missile is thrown clear, hangs, and only then ignites and flies its spiral."""

    distance: float = 1.0  # metres
    seconds: float = 0.3
    hang: float = 0.3  # seconds


@dataclass(frozen=True)
class Note:
    """What the director asks of one missile."""

    delay: float = 0.0  # seconds by which it leaves later
    end: float | None = None  # when it is shot down
    has_via: bool = False  # which is in `Ends.vias`


@dataclass(frozen=True, eq=False)
class Timing:
    launch: float = 0.0  # of the first missile
    hit: float = 2.0  # of the first missile; with a speed, the latest that any may hit
    speed: float | None = None  # m/s along the path, from which hits are solved
    stagger: float = 0.0  # seconds between launches
    together: bool = False  # all hit when the first does
    acceleration: float = 0.0  # 1 starts from rest, -1 comes to rest
    salvo_interval: float = 1.0  # seconds from the start of one salvo to that of the next
    progress: Progress | None = None  # from ignition to the hit, in place of `acceleration`
    ejection: Ejection | None = None

    @property
    def unlit(self) -> float:
        """Seconds from a launch to the ignition."""
        return self.ejection.seconds + self.ejection.hang if self.ejection else 0.0

    @property
    def arrives(self) -> bool:
        return self.progress is None or self.progress.arrives


@dataclass(frozen=True)
class Accuracy:
    """Where on its target a missile ends, and how many do not."""

    surface_spread: float | None = None  # 0 to 1, of the target's outline; None hits its origin
    misses: float = 0.0  # share of the missiles
    miss_distance: float = 1.0  # metres by which they clear the target's outline, at least
    miss_time: float = 1.0  # seconds for which they fly on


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
    misses: Bools  # (n,)
    luck: Floats  # (n, 4), from 0 to 1: three for where it hits or passes, one for its berth


@dataclass(frozen=True, eq=False)
class Volley:
    count: int = 1  # in each salvo
    spiral: Spiral = field(default_factory=Spiral)
    course: Course = field(default_factory=Course)
    timing: Timing = field(default_factory=Timing)
    variation: Variation = field(default_factory=Variation)
    roll: Roll = "UPRIGHT"
    spin: float = math.tau  # radians a second, where `roll` is SPIN
    salvos: int = 1
    accuracy: Accuracy = field(default_factory=Accuracy)
    notes: Mapping[int, Note] = field(default_factory=dict)  # by missile number, below `total`

    def __post_init__(self) -> None:
        if not 1 <= self.total <= MAX_MISSILES:
            cure = "change Count" if self.salvos == 1 else "lower Count or Salvos"
            raise EncounterError(f"A volley has 1 to {MAX_MISSILES:,} missiles: {cure}")

    @property
    def total(self) -> int:
        return self.count * self.salvos

    @cached_property
    def delays(self) -> Floats:
        delays = np.zeros(self.total)
        delays[list(self.notes)] = [note.delay for note in self.notes.values()]
        return delays

    @cached_property
    def traits(self) -> Traits:
        vary = self.variation
        draws, luck = random_draws(vary.seed, self.total)
        draws[:: self.count, 2:4] = 0.0  # each salvo starts on time
        ranks = luck[:, 0].argsort().argsort()
        return Traits(
            widen=1.0 + vary.radius * (2.0 * draws[:, 0] - 1.0),
            wind=1.0 + vary.turns * (2.0 * draws[:, 1] - 1.0),
            turn=vary.spread * (np.arange(self.total) % self.count) / self.count,
            launch_delay=vary.timing * LONGEST_DELAY * draws[:, 2],
            hit_delay=vary.timing * LONGEST_DELAY * draws[:, 3],
            waves=draws[:, 4:].reshape(self.total, 2, WANDER_WAVES, 2),
            misses=ranks < math.floor(self.accuracy.misses * self.total + 0.5),
            luck=luck[:, 1:],
        )


def random_draws(seed: int, missiles: int) -> tuple[Floats, Floats]:
    """From 0 to 1: each missile's numbers for its path, and those for where it ends."""
    # A row for each missile, filled in order, so more missiles leave the earlier rows alone.
    draws = np.random.default_rng(seed).random((missiles, 4 + 4 * WANDER_WAVES))
    draws[0, :4] = 0.5, 0.5, 0.0, 0.0
    return draws, np.random.default_rng([seed, 1]).random((missiles, 5))
