"""The built-in blast, as puffs: a flash, sparks, a fireball, and arms of smoke."""

import numpy as np

from ...numerics.arrays import UP, Floats, Points, Vec3, dot, unit
from ..paths.flights import Flight
from .puffs import Puffs

BLAST_SECONDS = 1.8  # until the last puff has gone
# It is born this long before the hit, so that it already shows on the hit frame.
HEAD_START = 0.015
LOBES, PUFFS_A_LOBE, RAYS, SPARKS, ARMS, PUFFS_AN_ARM = 9, 5, 7, 18, 3, 14


def blast(number: int, flight: Flight, normal: Vec3, radius: float, seed: int) -> Puffs:
    """At the end of missile `number`'s flight, thrown off a surface with this unit normal."""
    random = np.random.default_rng([seed, number, 1])
    between = random.uniform
    radius *= between(0.85, 1.15)

    def outward(count: int) -> Points:
        directions = unit(random.normal(size=(count, 3)))
        behind = np.minimum(dot(directions, normal), 0.0)
        return unit(directions - 1.6 * behind[:, None] * normal + 0.1 * normal)

    # Each part is in radii, and in seconds from the hit.
    def part(throw: Points, axis: Points, drift: Points, **scalars: Floats | float) -> Puffs:
        count = len(throw)
        each = {name: np.broadcast_to(value, count) for name, value in scalars.items()}
        return Puffs(
            missile=np.full(count, number),
            birth=each["delay"] + flight.times[-1] - flight.times[0] - HEAD_START,
            life=each["life"],
            swell=each["swell"],
            burn=each["burn"],
            size=radius * each["size"],
            place=flight.points[-1] + radius * each["start"][:, None] * throw,
            axis=radius * axis,
            throw=radius * (1.0 - each["start"][:, None]) * throw,
            drift=radius * drift,
            interval=np.zeros(count),
            flame=np.zeros((count, 3)),
        )

    # Lobes of a few puffs each, large at the heart and smaller further out.
    count = LOBES * PUFFS_A_LOBE
    out: Points = np.repeat(outward(LOBES) * between(0.6, 1.15, (LOBES, 1)), PUFFS_A_LOBE, axis=0)
    way = np.tile(np.linspace(0.3, 1.0, PUFFS_A_LOBE), LOBES)
    out = way[:, None] * (0.85 * out + 0.14 * random.normal(size=out.shape))
    fireball = part(
        out, 0.01 * out, 0.7 * out + 1.1 * UP + 0.15 * random.normal(size=out.shape),
        delay=0.02 * way, start=0.0, swell=0.075,
        size=(0.5 - 0.26 * way) * between(0.8, 1.2, count),
        life=BLAST_SECONDS * between(0.6, 1.0, count),
        burn=(1.15 - 0.55 * way) * np.repeat(between(0.65, 1.2, LOBES), PUFFS_A_LOBE),
    )  # fmt: skip
    out = 0.1 * outward(1)
    flash = part(out, out, out, delay=0.0, start=0.0, swell=0.012, size=0.62, life=0.12, burn=9.0)
    out = outward(RAYS) * between(0.5, 1.0, (RAYS, 1))
    rays = part(
        1.1 * out, 0.7 * out, 0.0 * out,
        delay=0.0, start=0.5, swell=0.03, size=0.04, life=0.13, burn=9.0,
    )  # fmt: skip
    out = outward(SPARKS) * between(0.5, 1.0, (SPARKS, 1))
    sparks = part(
        3.4 * out, 0.1 * out, 0.5 * (out - UP),
        delay=0.0, start=0.0, swell=0.17, size=0.013, life=between(0.3, 0.6, SPARKS), burn=0.75,
    )  # fmt: skip
    out = np.repeat(outward(ARMS) * between(0.65, 1.0, (ARMS, 1)), PUFFS_AN_ARM, axis=0)
    way = np.tile(np.linspace(0.3, 1.0, PUFFS_AN_ARM), ARMS)
    arcs = 2.5 * way[:, None] * out - 0.4 * way[:, None] ** 3 * UP
    arms = part(
        arcs + 0.03 * random.normal(size=arcs.shape), 0.07 * out, 0.3 * out + 0.5 * UP,
        delay=0.22 * way**2, start=0.9, swell=0.08,
        size=(0.2 - 0.16 * way) * between(0.75, 1.25, len(way)),
        life=BLAST_SECONDS * (0.7 - 0.3 * way), burn=0.75 - 0.5 * way,
    )  # fmt: skip
    return Puffs.joined([fireball, flash, rays, sparks, arms])
