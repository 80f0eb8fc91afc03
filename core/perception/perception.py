"""All that undisturbed guards would notice of a player: at single places, or over a whole floor."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntFlag
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..movement.body import OFF_THE_FLOOR, Body
from ..numerics.arrays import UP, Bools, Floats, Ints, Points, length
from ..numerics.groups import chunks
from ..work import Work, part
from ..world.level import AnimatedLevel
from .gazes import Gazes
from .senses import QUIET_CROUCH, SLACK, hears, in_ring, sound_range, touches
from .tiles import Tiles
from .underfoot import Quality, underfoot, underfoot_work
from .view_cache import ViewCache
from .watch import BLOCK, CLEARANCE, Watch

# The bits of `Sense`.
Flags: TypeAlias = NDArray[np.uint8]


class Sense(IntFlag):
    SEEN = 1
    HEARD = 2
    IN_RING = 4
    TOUCHED = 8
    # Only `over_time` gives these two. There SEEN and TOUCHED are of a player who stands.
    SEEN_CROUCHED = 16
    TOUCHED_CROUCHED = 32


# Which of the flags of `over_time` give a player away.
STANDING_STILL = np.uint8(Sense.SEEN | Sense.IN_RING | Sense.TOUCHED)
WALKING = np.uint8(STANDING_STILL | Sense.HEARD.value)
CROUCHED = np.uint8(Sense.SEEN_CROUCHED | Sense.IN_RING | Sense.TOUCHED_CROUCHED)


@dataclass(frozen=True, eq=False)
class Watcher:
    """One guard at f moments."""

    name: str
    feet: Points  # (f, 3)
    gazes: Gazes | None = None
    hearing_radius: float = 0.0
    ring_radius: float | None = None
    ring_drop: float = 0.0  # from its feet down to the floor, on which its ring lies
    body_radius: float = 0.0
    body_height: float = 0.0


@dataclass(frozen=True, eq=False)
class Caches:
    sights: ViewCache = field(default_factory=ViewCache)
    sounds: ViewCache = field(default_factory=ViewCache)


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
        return self.sight.frame_time

    @property
    def sight(self) -> Watch:
        gazes = [one.gazes for one in self.watchers if one.gazes is not None]
        return Watch(self.level, gazes, self.times, (self.caches or Caches()).sights)

    def by_guard(self, feet: Points, crouch: ArrayLike, moving: ArrayLike, moments: Ints) -> Flags:
        """How (g, m) each of the watchers notices a player at each of `feet` (m, 3)."""
        flags = np.zeros((len(self.watchers), len(feet)), dtype=np.uint8)
        crouch, times = np.broadcast_to(crouch, len(feet)), self.times[moments]
        factors = self.body.crouch_factor(crouch)
        points = feet + np.outer(np.maximum(self.sight_height * factors, OFF_THE_FLOOR), UP)
        ranges = 1 - underfoot(self.level, "concealment", feet, times)
        loud = np.flatnonzero((crouch < QUIET_CROUCH) & np.asarray(moving) & self._is_heard)
        noise = underfoot(self.level, "noise", feet[loud], times[loud])
        for own, one in zip(flags, self.watchers, strict=True):
            for sense, found in self._nearness(one, feet - one.feet[moments], factors):
                own[found] |= sense.value
            if (gazes := one.gazes) is None:
                continue
            eyes = gazes.eyes[moments]
            near = np.flatnonzero(length(points - eyes) <= gazes.radius[moments] * (1 + CLEARANCE))
            if len(near):
                seen = gazes[moments[near]].sees(
                    points[near], self.level, times[near], ranges[near]
                )
                own[near[seen]] |= Sense.SEEN.value
            if one.hearing_radius and len(loud):
                radii = np.full(len(loud), one.hearing_radius)
                heard = hears(eyes[loud], radii, points[loud], noise, self.level, times[loud])
                own[loud[heard]] |= Sense.HEARD.value
        return flags

    def notices(self, feet: Points, crouch: ArrayLike, moving: ArrayLike, moments: Ints) -> Flags:
        """How (m,) anyone notices a player at each of `feet` (m, 3). 0 is not at all."""
        return np.asarray(np.bitwise_or.reduce(self.by_guard(feet, crouch, moving, moments)))

    def over_time(self, feet: Points, spacing: float, chosen: Bools | None = None) -> Work[Flags]:
        """The flags (f, k) of the k `chosen` of `feet` (n, 3), which lie about `spacing` apart.

        They are on floor that does not move. Passing the others too lets the caches know the tiles.
        """
        chosen = np.ones(len(feet), dtype=bool) if chosen is None else chosen
        flags = np.zeros((len(self), int(chosen.sum())), dtype=np.uint8)
        heights, share = self.body.heights_seen(self.sight_height), 0.6 if self._is_heard else 0.9
        tiles = yield from part(floor_tiles(self.level, feet, heights, spacing), 0.0, 0.0)
        work = self.sight.mark(tiles, chosen, flags, (Sense.SEEN, Sense.SEEN_CROUCHED))
        yield from part(work, 0.0, share)
        if self._is_heard:
            sounds = floor_tiles(self.level, feet, heights[:1], spacing, "noise")
            tiles = yield from part(sounds, share, share)
            yield from part(self._hearing.mark(tiles, chosen, flags, (Sense.HEARD,)), share, 0.9)
        yield from part(self._mark_nearness(feet[chosen], flags), 0.9, 1.0)
        return flags

    @property
    def _is_heard(self) -> bool:
        return any(one.hearing_radius for one in self.watchers)

    @property
    def _hearing(self) -> Watch:
        """Each guard's hearing as two balls, of which the smaller reaches through walls."""
        balls = [
            Gazes.of(
                one.gazes.eyes,
                (1.0, 0.0, 0.0),
                radius=sound_range(np.array(one.hearing_radius), 1.0, muffled),
                angle=2 * np.pi,
                occlusion=not muffled,
            )
            for one in self.watchers
            if one.gazes is not None and one.hearing_radius
            for muffled in (False, True)
        ]
        return Watch(self.level.all_opaque, balls, self.times, (self.caches or Caches()).sounds)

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

    def _mark_nearness(self, feet: Points, flags: Flags) -> Work[None]:
        factors = self.body.crouch_factor(np.array([0.0, 1.0]))[:, None, None]
        by_x = feet[:, 0].argsort()
        xs = feet[by_x, 0]
        for done, one in enumerate(self.watchers):
            reach = max(one.ring_radius or 0.0, one.body_radius + self.body.radius) + 2 * SLACK
            for block in chunks(len(self), BLOCK):
                places = one.feet[block]
                if (places == places[0]).all():
                    places = places[:1]
                low, high = places.min(axis=0) - reach, places.max(axis=0) + reach
                near = by_x[slice(*xs.searchsorted([low[0], high[0]]))]
                near = near[(feet[near, 1] >= low[1]) & (feet[near, 1] <= high[1])]
                marks = np.zeros((len(places), len(near)), dtype=np.uint8)
                for sense, found in self._nearness(one, feet[near] - places[:, None], factors):
                    if sense is Sense.TOUCHED:
                        marks[found[1]] |= Sense.TOUCHED_CROUCHED.value
                        found = found[0]
                    marks[found] |= sense.value
                flags[block, near] |= marks
                yield (done + block.stop / len(self)) / len(self.watchers)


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
