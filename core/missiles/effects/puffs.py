"""Smoke and fire as puffs, each of which is a closed form of its age: nothing is simulated.

At an age `a`, with `e = 1 - exp(-a / swell)`, a puff is at `place + throw * e + drift * a / life`.
"""

from collections.abc import Mapping
from dataclasses import dataclass, fields

import numpy as np

from ...numerics.arrays import UP, Floats, Ints, Points, Vec3, smoothstep, unit
from ...numerics.polylines import interpolated, running_total, segment_lengths
from ...numerics.rotations import rotations_of
from ..paths.flights import Flight

MAX_PUFFS = 400_000  # in one volley's smoke; past that they are spaced wider, and drawn longer
DRAWS = 14  # random numbers for each puff
SPACING = 0.55  # of the width
FULL_RADIUS = 1.0  # likewise
FLAME_LENGTH = 4.5  # likewise
GLOW_LENGTH = 7.0  # likewise: how far behind the nozzle smoke is still hot
LAUNCH_CLOUD = 6.0  # likewise: how far from the launcher smoke is thicker
# Seconds. A missile that hangs in the air keeps its flame, and its smoke cools.
LONGEST_INTERVAL, LONGEST_BURN = 0.15, 0.3
FLAME_STIFFNESS = 0.7  # how it weighs the missile's axis against the way to the smoke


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
    # Until the next puff is born, `axis` further on, this one is the missile's flame.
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
    most: int = MAX_PUFFS

    def puffs(self, flights: Mapping[int, Flight]) -> Puffs:
        """Behind `flights`, which are by missile number and have all ignited."""
        flown = sum(float(segment_lengths(flight.points).sum()) for flight in flights.values())
        spacing = max(SPACING * self.width, flown / self.most)
        laid = [self._laid(*each, spacing) for each in flights.items()]
        along, births, places, flames, draws = map(np.concatenate, zip(*laid, strict=True))
        counts, width = np.array([len(each[0]) for each in laid]), self.width
        lasts = np.cumsum(counts) - 1
        steps, intervals = np.diff(places, axis=0, append=0.0), np.diff(births, append=0.0)
        steps[lasts], intervals[lasts] = steps[lasts - 1], intervals[lasts - 1]
        firsts = np.repeat(lasts + 1 - counts, counts)
        burns = (GLOW_LENGTH * width * intervals / along[firsts + 1]).clip(max=LONGEST_BURN)
        intervals[lasts] = 0.0

        def waves(knots: Floats, widths: float) -> Floats:
            """Smooth noise along each trail, which takes a new one of its `knots` so often."""
            place = along / max(widths * width, 2 * spacing)
            before = firsts + place.astype(np.intp)
            noise: Floats = knots[before]
            noise += smoothstep(place % 1)[:, None] * (knots[before + 1] - noise)
            return noise

        # Slow waves make a trail billow, meander and break up in patches.
        billows, patches = waves(draws[:, :2], 4).T
        meander, eddies = waves(draws[:, 2:5], 14), waves(draws[:, 5:8], 3.5)
        scatter, (lumps, early, flicker) = draws[:, 8:11], draws[:, 11:].T
        cloud = 1.0 - smoothstep(along / (LAUNCH_CLOUD * width))
        return Puffs(
            missile=np.repeat(list(flights), counts),
            birth=births,
            life=self.life * (0.84 + 0.16 * patches) * (0.94 + 0.06 * early),
            swell=0.25 * self.life * (1 - 0.6 * cloud),
            burn=burns,
            size=FULL_RADIUS * width * (1 + 0.28 * billows) * (0.7 + 0.6 * lumps**2) * (1 + cloud),
            place=places,
            axis=steps,
            throw=(0.48 + 0.8 * cloud[:, None]) * width * scatter,
            drift=width * (2.0 * meander + 0.9 * eddies + 1.5 * UP),
            interval=intervals,
            flame=FLAME_LENGTH * width * (1 + 0.12 * flicker[:, None]) * unit(flames, UP),
        )

    def _laid(self, number: int, flight: Flight, spacing: float) -> tuple[Floats, ...]:
        """Each puff's distance along the trail, birth, place, way of its flame, and draws."""
        lit = slice(flight.ignition, None)
        tails = rotations_of(flight.quaternions[lit]) @ self.tail
        nozzles, times = (
            flight.points[lit] + self.nozzle * tails,
            flight.times[lit] - flight.times[0],
        )
        steps, flame = segment_lengths(nozzles), FLAME_LENGTH * self.width
        flown = running_total(steps)
        spent = running_total(np.maximum(steps, np.diff(times) * spacing / LONGEST_INTERVAL))
        along = np.linspace(0.0, spent[-1], int(spent[-1] / spacing) + 2)
        # The flame leans toward the newest smoke, or the two would part in a tight turn.
        to_smoke = interpolated(flown - flame, flown, nozzles) - nozzles
        flames = to_smoke + FLAME_STIFFNESS * flame * tails
        rows = interpolated(along, spent, np.column_stack([times, nozzles, flames]))
        draws = np.random.default_rng([self.seed, number]).uniform(-1.0, 1.0, (len(along), DRAWS))
        return along, rows[:, 0], rows[:, 1:4], rows[:, 4:], draws
