"""Smoke and fire as puffs, each of which is a closed form of its age: nothing is simulated.

At an age `a`, with `e = 1 - exp(-a / swell)`, a puff is at `place + throw * e + drift * a / life`.
"""

from collections.abc import Mapping
from dataclasses import dataclass, fields

import numpy as np

from ..numerics.arrays import UP, Floats, Ints, Points, Vec3, smoothstep, unit
from ..numerics.polylines import interpolated, running_total, segment_lengths
from ..numerics.rotations import rotations_of
from .flights import Flight

MAX_PUFFS = 400_000  # in one volley's smoke; past that they are spaced wider, and drawn longer
SPACING = 0.55  # of the width
FULL_RADIUS = 1.0  # likewise
FLAME_LENGTH = 5.0  # likewise
GLOW_LENGTH = 7.0  # likewise: how far behind the nozzle smoke is still hot
LAUNCH_CLOUD = 6.0  # likewise: how far from the launcher smoke is thicker


@dataclass(frozen=True, eq=False)
class Puffs:
    """n puffs, in metres and seconds."""

    missile: Ints  # (n,), whose clock it follows
    birth: Floats  # (n,), since that missile's launch
    life: Floats  # (n,)
    swell: Floats  # (n,), the time constant with which it grows and is thrown
    burn: Floats  # (n,), for how long it glows
    size: Floats  # (n,), its radius when it has swollen
    place: Points  # (n, 3)
    axis: Points  # (n, 3), along which it lies, and half its least length
    throw: Points  # (n, 3)
    drift: Points  # (n, 3)
    # Until the next puff is born, `axis` further on, this one carries the missile's flame.
    interval: Floats  # (n,), 0 for none
    flame: Points  # (n, 3), from the nozzle to the tip

    @classmethod
    def joined(cls, parts: list["Puffs"]) -> "Puffs":
        columns = ([getattr(part, field.name) for part in parts] for field in fields(cls))
        return cls(*map(np.concatenate, columns))


@dataclass(frozen=True, eq=False)
class Smoke:
    """What all smoke trails of a volley share."""

    width: float
    life: float
    tail: Vec3  # unit, on the projectile's own axes
    nozzle: float  # metres from the projectile's origin, along `tail`
    seed: int

    def puffs(self, flights: Mapping[int, Flight]) -> Puffs:
        """Behind `flights`, which are by missile number."""
        flown = sum(float(segment_lengths(flight.points).sum()) for flight in flights.values())
        spacing = max(SPACING * self.width, flown / MAX_PUFFS)
        return Puffs.joined([self._behind(*each, spacing) for each in flights.items()])

    def _behind(self, number: int, flight: Flight, spacing: float) -> Puffs:
        random, width = np.random.default_rng([self.seed, number]), self.width
        tails = rotations_of(flight.quaternions) @ self.tail
        nozzles = flight.points + self.nozzle * tails
        flown = running_total(segment_lengths(nozzles))
        count = int(flown[-1] / spacing) + 2
        along = np.linspace(0.0, flown[-1], count)
        births = np.interp(along, flown, flight.times - flight.times[0])
        places = interpolated(along, flown, nozzles)
        steps, intervals = np.diff(places, axis=0), np.diff(births)
        steps = np.vstack([steps, steps[-1]])

        # Slow waves along the trail make it billow, meander and break up in patches.
        billows, patches = _waves(random, along / (4 * width), 2).T
        meander = _waves(random, along / (14 * width), 3)
        eddies = _waves(random, along / (3.5 * width), 3)
        lumps, early = random.random((2, count))
        scatter = random.normal(size=(count, 3))
        cloud = 1.0 - smoothstep(along / (LAUNCH_CLOUD * width))
        sizes = FULL_RADIUS * width * (1 + 0.28 * billows) * (0.7 + 0.6 * lumps**2) * (1 + cloud)
        return Puffs(
            missile=np.full(count, number),
            birth=births,
            life=self.life * (0.84 + 0.16 * patches) * (1 - 0.12 * early),
            swell=np.full(count, 0.25 * self.life) * (1 - 0.6 * cloud),
            burn=GLOW_LENGTH * width * np.gradient(births, along),
            size=sizes,
            place=places,
            axis=steps,
            throw=(0.28 + 0.5 * cloud[:, None]) * width * scatter,
            drift=width * (2.0 * meander + 0.9 * eddies + 1.5 * UP),
            interval=np.append(intervals, 0.0),
            flame=FLAME_LENGTH * width * unit(interpolated(along, flown, tails)),
        )


def _waves(random: np.random.Generator, along: Floats, count: int) -> Floats:
    """Smooth noise (n, count) from -1 to 1, with a new value at each whole number of `along`."""
    # Where puffs are further apart than the waves are long, each gets a value of its own.
    along = along * min(1.0, len(along) / along[-1])
    knots = random.uniform(-1.0, 1.0, (int(along[-1]) + 2, count))
    before = along.astype(np.intp)
    waves: Floats = knots[before] + smoothstep(along - before)[:, None] * (
        knots[before + 1] - knots[before]
    )
    return waves
