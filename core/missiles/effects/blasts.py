"""Each look's blast, as puffs."""

from collections.abc import Callable

import numpy as np

from ...numerics.arrays import UP, Floats, Points, Vec3, dot, unit
from ..paths.flights import Flight
from ..paths.frames import level_sides, rolled
from .puffs import Puffs

BLAST_SECONDS = 1.8  # until the last puff has gone
# It is born this long before the hit, so that it already shows on the hit frame.
HEAD_START = 0.015
LOBES, PUFFS_A_LOBE, RAYS, SPARKS, ARMS, PUFFS_AN_ARM = 9, 5, 7, 18, 3, 14
RING_PUFFS, SPARKLES, DUST = 40, 60, 16


def blast(look: str, number: int, flight: Flight, normal: Vec3, radius: float, seed: int) -> Puffs:
    """At the end of missile `number`'s flight, thrown off a surface with this unit normal."""
    return Puffs.joined(SHAPES[look](_Site(number, flight, normal, radius, seed)))


class _Site:
    def __init__(self, number: int, flight: Flight, normal: Vec3, radius: float, seed: int) -> None:
        self.random, self.normal = np.random.default_rng([seed, number, 1]), normal
        self._number, self._flight = number, flight
        self._radius = radius * self.random.uniform(0.85, 1.15)

    def outward(self, count: int) -> Points:
        directions = unit(self.random.normal(size=(count, 3)))
        behind = np.minimum(dot(directions, self.normal), 0.0)
        return unit(directions - 1.6 * behind[:, None] * self.normal + 0.1 * self.normal)

    def part(self, throw: Points, axis: Points, drift: Points, **scalars: Floats | float) -> Puffs:
        """In radii, and in seconds from the hit."""
        count, flight, radius = len(throw), self._flight, self._radius
        each = {name: np.broadcast_to(value, count) for name, value in scalars.items()}
        return Puffs(
            missile=np.full(count, self._number),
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

    def flash(self, size: float, life: float) -> list[Puffs]:
        """A ball of light, and its rays."""
        out = 0.1 * self.outward(1)
        ball = self.part(
            out, out, out, delay=0.0, start=0.0, swell=0.012, size=size, life=life, burn=9.0
        )
        out = self.outward(RAYS) * self.random.uniform(0.5, 1.0, (RAYS, 1))
        rays = self.part(
            1.1 * out, 0.7 * out, 0.0 * out,
            delay=0.0, start=0.5, swell=0.03, size=0.04, life=life + 0.01, burn=9.0,
        )  # fmt: skip
        return [ball, rays]

    def sparks(self) -> Puffs:
        between = self.random.uniform
        out = self.outward(SPARKS) * between(0.5, 1.0, (SPARKS, 1))
        return self.part(
            3.4 * out, 0.1 * out, 0.5 * (out - UP),
            delay=0.0, start=0.0, swell=0.17, size=0.013, life=between(0.3, 0.6, SPARKS), burn=0.75,
        )  # fmt: skip

    def dust(self) -> Puffs:
        between = self.random.uniform
        out = self.outward(DUST) * (ways := between(0.1, 0.8, DUST))[:, None]
        return self.part(
            out, 0.12 * out, 0.3 * out + 0.25 * UP,
            delay=0.0, start=0.0, swell=0.07,
            size=0.2 - 0.21 * ways, life=between(0.25, 0.55, DUST), burn=0.0,
        )  # fmt: skip


def _fireball(site: _Site) -> list[Puffs]:
    """With a flash, sparks, and arms of smoke."""
    random, between, outward, part = site.random, site.random.uniform, site.outward, site.part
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
    flash, sparks = site.flash(0.62, 0.12), site.sparks()
    out = np.repeat(outward(ARMS) * between(0.65, 1.0, (ARMS, 1)), PUFFS_AN_ARM, axis=0)
    way = np.tile(np.linspace(0.3, 1.0, PUFFS_AN_ARM), ARMS)
    arcs = 2.5 * way[:, None] * out - 0.4 * way[:, None] ** 3 * UP
    arms = part(
        arcs + 0.03 * random.normal(size=arcs.shape), 0.07 * out, 0.3 * out + 0.5 * UP,
        delay=0.22 * way**2, start=0.9, swell=0.08,
        size=(0.2 - 0.16 * way) * between(0.75, 1.25, len(way)),
        life=BLAST_SECONDS * (0.7 - 0.3 * way), burn=0.75 - 0.5 * way,
    )  # fmt: skip
    return [fireball, *flash, sparks, arms]


def _spell(site: _Site) -> list[Puffs]:
    """A flash, two rings that race out over the surface, and sparkles that rise."""
    between, normal = site.random.uniform, site.normal
    angles = np.linspace(0.0, 2 * np.pi, RING_PUFFS, endpoint=False)
    out = rolled(level_sides(normal), normal, angles)
    rings = [
        site.part(
            reach * out + lift * normal, 0.07 * reach * np.cross(normal, out), 0.1 * out,
            delay=delay, start=0.25, swell=0.13, size=0.022, life=0.5, burn=0.7,
        )
        for reach, lift, delay in ((1.5, 0.1, 0.0), (0.9, 0.5, 0.07))
    ]  # fmt: skip
    out = site.outward(SPARKLES) * between(0.2, 1.0, (SPARKLES, 1))
    lives = BLAST_SECONDS * between(0.3, 0.8, SPARKLES)
    sparkles = site.part(
        1.9 * out, 1e-3 * out, 0.3 * out + 0.6 * UP,
        delay=0.0, start=0.0, swell=0.14,
        size=0.008 + 0.022 * between(0.0, 1.0, SPARKLES) ** 3, life=lives, burn=2.5 * lives,
    )  # fmt: skip
    return [*site.flash(0.4, 0.2), *rings, sparkles]


SHAPES: dict[str, Callable[[_Site], list[Puffs]]] = {
    "ROCKET": _fireball,
    "MAGIC": _spell,
    "ARROW": lambda site: [site.dust()],
    "TRACER": lambda site: [*site.flash(0.22, 0.08), site.sparks(), site.sparks(), site.dust()],
}
