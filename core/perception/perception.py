"""All that undisturbed guards would notice of a player: at single places, or over a whole floor."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import IntFlag
from functools import cached_property
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..movement.body import Body
from ..numerics.arrays import UP, Bools, Floats, Ints, Points, length
from ..numerics.groups import chunks
from ..numerics.runs import NO_KEYS, Runs
from ..numerics.tolerances import CULL_SLACK, SLACK
from ..work import PAUSE, Work
from ..world.cycles import ENDLESS, Cycle
from ..world.level import AnimatedLevel
from .gazes import Gazes
from .presence import Presence
from .senses import QUIET_CROUCH, in_ring, sound_range, touches
from .tiles import Tiles
from .underfoot import Quality, underfoot_work
from .view_cache import ViewCache
from .watch import BLOCK, Watch

# The bits of `Sense`.
Flags: TypeAlias = NDArray[np.uint8]


class Sense(IntFlag):
    SEEN = 1
    HEARD = 2
    IN_RING = 4
    TOUCHED = 8
    # Only `Noticed` has these two. There SEEN and TOUCHED are of a player who stands.
    SEEN_CROUCHED = 16
    TOUCHED_CROUCHED = 32


# Which of the senses of `Noticed` give a player away.
STANDING_STILL = np.uint8(Sense.SEEN | Sense.IN_RING | Sense.TOUCHED)
WALKING = np.uint8(STANDING_STILL | Sense.HEARD.value)
CROUCHED = np.uint8(Sense.SEEN_CROUCHED | Sense.IN_RING | Sense.TOUCHED_CROUCHED)
SWITCHED_OFF = np.uint8(Sense.SEEN | Sense.SEEN_CROUCHED | Sense.HEARD)  # what a switch takes away


@dataclass(frozen=True, eq=False)
class Watcher:
    """One guard on f samples: all that are asked about singly, and at least those of its cycle."""

    name: str
    feet: Points  # (f, 3)
    gazes: Gazes | None = None
    hearing_radius: float = 0.0
    ring_radius: float | None = None
    ring_drop: float = 0.0  # from its feet down to the floor, on which its ring lies
    body_radius: float = 0.0
    body_height: float = 0.0
    cycle: Cycle = ENDLESS  # of itself, and of any moving part that may come in its way
    off_switch: str = ""


@dataclass(frozen=True, eq=False)
class Caches:
    sights: ViewCache = field(default_factory=ViewCache)
    sounds: ViewCache = field(default_factory=ViewCache)


@dataclass(frozen=True, eq=False)
class Noticed:
    """When each guard notices a player at each of n places: over one round, which repeats."""

    perception: "Perception"
    by_guard: list[dict[Sense, Runs]]

    def joined(self, other: "Noticed", first: int) -> "Noticed":
        """With the places of `other` too, numbered from `first`."""
        by_guard = [dict(senses) for senses in self.by_guard]
        for senses, more in zip(by_guard, other.by_guard, strict=True):
            for sense, runs in more.items():
                senses[sense] = Runs.union(
                    [senses.get(sense, runs[NO_KEYS]), runs.renumbered(first)]
                )
        return Noticed(self.perception, by_guard)

    def ever(self, sense: Sense, count: int) -> Bools:
        """(guards, n)."""
        found = np.zeros((len(self.by_guard), count), dtype=bool)
        for row, senses in zip(found, self.by_guard, strict=True):
            if sense in senses:
                row[senses[sense].rows] = True
        return found

    def runs(self, places: Ints, senses: Flags, *, widely: bool = False) -> Work[Runs]:
        """When a player at each of `places` (m,) is noticed, by `senses` (m,) or (guards, m)."""
        parts, gap, count = [], self.perception.frame_time, len(self.perception)
        each = np.broadcast_to(senses, (len(self.by_guard), len(places)))
        for one, found, wanted in zip(self.perception.watchers, self.by_guard, each, strict=True):
            asked = {sense: np.flatnonzero(wanted & sense.value) for sense in found}
            own = [runs.taken(places[asked[key]], asked[key]) for key, runs in found.items()]
            parts += one.cycle.unrolled(Runs.union(own), gap, count, widely=widely)
            yield PAUSE
        return Runs.union(parts)


@dataclass(frozen=True, eq=False)
class Perception:
    """`moments` are indices into `times`. `crouch` and `moving` are one value, or one each."""

    level: AnimatedLevel
    watchers: Sequence[Watcher]
    times: Floats  # (f,), evenly spaced
    body: Body  # the player's
    sight_height: float  # before any crouch
    caches: Caches | None = None

    def __len__(self) -> int:
        return len(self.times)

    @property
    def frame_time(self) -> float:
        return float(self.times[1] - self.times[0]) if len(self) > 1 else 0.0

    @cached_property
    def unlocked(self) -> "Perception":
        """Of a player who opens every door that it comes to."""
        return replace(self, level=self.level.unlocked(), caches=None)

    def by_guard(self, feet: Points, crouch: ArrayLike, moving: ArrayLike, moments: Ints) -> Flags:
        """How (g, m) each of the watchers notices a player at each of `feet` (m, 3)."""
        flags = np.zeros((len(self.watchers), len(feet)), dtype=np.uint8)
        if not flags.size:
            return flags
        crouch = np.broadcast_to(crouch, len(feet))
        factors, noisy = (
            self.body.crouch_factor(crouch),
            (crouch < QUIET_CROUCH) & np.asarray(moving),
        )
        heights, times = self.sight_height * factors, self.times[moments]
        player = Presence.of(self.level, feet, heights, times, noisy & self._is_heard)
        pairs, gazes = [], []
        for guard, one in enumerate(self.watchers):
            offsets = feet - one.feet.take(moments, axis=0)
            close = np.flatnonzero(length(offsets[:, :2]) <= self._arms_length(one))
            if len(close):
                for sense, found in self._nearness(one, offsets[close], factors[close]):
                    flags[guard, close[found]] |= sense.value
            if one.gazes is not None:
                reach = np.maximum(one.gazes.radius[moments], one.hearing_radius * player.noise)
                distances = length(player.points - one.gazes.eyes.take(moments, axis=0))
                if len(near := np.flatnonzero(distances <= reach * (1 + CULL_SLACK))):
                    pairs.append(np.stack([np.full(len(near), guard), near]))
                    gazes.append(one.gazes[moments[near]])
        if pairs:
            guards, rows = np.concatenate(pairs, axis=1)
            radii = np.array([one.hearing_radius for one in self.watchers])[guards]
            sees, hears = player[rows].to(Gazes.joined(gazes), self.level, radii)
            flags[guards, rows] |= sees * np.uint8(Sense.SEEN) | hears * np.uint8(Sense.HEARD)
        return flags

    def notices(self, feet: Points, crouch: ArrayLike, moving: ArrayLike, moments: Ints) -> Flags:
        """How (m,) anyone notices a player at each of `feet` (m, 3). 0 is not at all."""
        return np.asarray(np.bitwise_or.reduce(self.by_guard(feet, crouch, moving, moments)))

    def seen(self, feet: Points, spacing: float, chosen: Bools | None = None) -> Work[Noticed]:
        """As `noticed`, but by sight alone."""
        chosen = np.ones(len(feet), dtype=bool) if chosen is None else chosen
        heights = self.body.heights_seen(self.sight_height)
        tiles = yield from floor_tiles(self.level, feet, heights, spacing)
        found: list[dict[Sense, Runs]] = [{} for _ in self.watchers]
        gazes = self._rounds_of_gazes
        watch = Watch(self.level, [*gazes.values()], self.times, (self.caches or Caches()).sights)
        each = yield from watch.runs(tiles, tiles.holding(chosen))
        rows = [tiles.rows(layer)[chosen] for layer in (0, 1)]
        for guard, runs in zip(gazes, each, strict=True):
            found[guard][Sense.SEEN], found[guard][Sense.SEEN_CROUCHED] = map(runs.taken, rows)
            yield PAUSE
        return Noticed(self, found)

    def noticed(self, feet: Points, spacing: float, chosen: Bools | None = None) -> Work[Noticed]:
        """At the `chosen` of `feet` (n, 3), which lie about `spacing` apart on fixed floor.

        Passing the others too lets the caches know the tiles.
        """
        chosen = np.ones(len(feet), dtype=bool) if chosen is None else chosen
        found = yield from self.seen(feet, spacing, chosen)
        if self._is_heard:
            for guard, runs in (yield from self._heard(feet, spacing, chosen)).items():
                found.by_guard[guard][Sense.HEARD] = runs
        for one, senses in zip(self.watchers, found.by_guard, strict=True):
            senses |= yield from self._near(one, feet[chosen])
        return found

    def _round_of(self, one: Watcher) -> slice:
        return slice(one.cycle.samples(self.frame_time, len(self)))

    @property
    def _rounds_of_gazes(self) -> dict[int, Gazes]:
        guards = enumerate(self.watchers)
        return {n: one.gazes[self._round_of(one)] for n, one in guards if one.gazes is not None}

    @property
    def _is_heard(self) -> bool:
        return any(one.hearing_radius for one in self.watchers)

    def _heard(self, feet: Points, spacing: float, chosen: Bools) -> Work[dict[int, Runs]]:
        """Each guard's hearing is two balls, of which the smaller reaches through walls."""
        heights = self.body.heights_seen(self.sight_height)[:1]
        tiles = yield from floor_tiles(self.level, feet, heights, spacing, "noise")
        eyes = {n: own.eyes for n, own in self._rounds_of_gazes.items()}
        eyes = {n: own for n, own in eyes.items() if self.watchers[n].hearing_radius}
        balls = [
            Gazes.of(
                own,
                (1.0, 0.0, 0.0),
                radius=sound_range(np.array(self.watchers[guard].hearing_radius), 1.0, muffled),
                angle=2 * np.pi,
                occlusion=not muffled,
            )
            for guard, own in eyes.items()
            for muffled in (False, True)
        ]
        watch = Watch(self.level.all_opaque, balls, self.times, (self.caches or Caches()).sounds)
        each, rows = (yield from watch.runs(tiles, tiles.holding(chosen))), tiles.rows(0)[chosen]
        return {guard: Runs.union(each[2 * n :][:2]).taken(rows) for n, guard in enumerate(eyes)}

    def _arms_length(self, one: Watcher) -> float:
        return max(one.ring_radius or 0.0, one.body_radius + self.body.radius) + 2 * SLACK

    def _nearness(
        self, one: Watcher, offsets: Points, factors: Floats | float
    ) -> Iterator[tuple[Sense, Bools]]:
        """For a player at `offsets` (..., 3) from its feet, whose height is times `factors`."""
        body = self.body
        if one.ring_radius is not None:
            yield Sense.IN_RING, in_ring(offsets + UP * one.ring_drop, one.ring_radius, body.height)
        if one.body_radius:
            radii = one.body_radius + body.radius
            yield Sense.TOUCHED, touches(offsets, radii, one.body_height, body.height * factors)

    def _near(self, one: Watcher, feet: Points) -> Work[dict[Sense, Runs]]:
        """When its ring or its body takes in a player at each of `feet` (n, 3)."""
        factors = self.body.crouch_factor(np.array([0.0, 1.0]))[:, None, None]
        track, parts = one.feet[self._round_of(one)], dict[Sense, list[Runs]]()
        reach = np.array([1, 1, 1]) * self._arms_length(one)
        reach[2] += abs(one.ring_drop) + one.body_height + self.body.height

        def within(rows: Ints, places: Points) -> Ints:
            some = feet.take(rows, axis=0)
            inside = (some >= places.min(axis=0) - reach) & (some <= places.max(axis=0) + reach)
            return rows.compress(inside[:, 0] & inside[:, 1] & inside[:, 2])

        ever = within(np.arange(len(feet)), track)
        for block in chunks(len(track) if len(ever) else 0, BLOCK):
            near = within(ever, track[block])
            for sense, found in self._nearness(one, feet[near] - track[block, None], factors):
                if sense is Sense.TOUCHED:
                    crouched, found = Runs.where(found[1], near, block.start), found[0]
                    parts.setdefault(Sense.TOUCHED_CROUCHED, []).append(crouched)
                parts.setdefault(sense, []).append(Runs.where(found, near, block.start))
            yield PAUSE
        return {sense: Runs.union(some) for sense, some in parts.items()}


def floor_tiles(
    level: AnimatedLevel,
    feet: Points,
    heights: Sequence[float],
    spacing: float,
    quality: Quality = "concealment",
) -> Work[Tiles]:
    """The points at `heights` over `feet` (n, 3), each with the range that its surface leaves."""
    values = yield from underfoot_work(AnimatedLevel(level.fixed), quality, feet)
    ranges = values if quality == "noise" else 1 - values
    return Tiles(feet[:, None] + np.multiply.outer(heights, UP), spacing, ranges)
