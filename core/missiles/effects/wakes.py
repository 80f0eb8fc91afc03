"""Each look's trail, made out of a rocket's smoke."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ...numerics.arrays import UP, unit
from ..paths.frames import level_sides, rolled
from .puffs import Puffs

AT_ONCE = 0.01  # seconds to swell
THREADS = 2
THREAD_TWIST = 0.3  # radians from one puff to the next


@dataclass(frozen=True)
class Wake:
    shape: Callable[[Puffs, float, float, int], Puffs]  # of smoke, its width and life, and a seed
    layers: int = 1  # puffs that it makes of each


def _streak(smoke: Puffs, radius: float, life: float) -> Puffs:
    """An even line, which stays where it is drawn and tapers away."""
    ones = np.ones(len(smoke.birth))
    return replace(
        smoke,
        size=radius * ones, life=life * ones, burn=life * ones, swell=AT_ONCE * ones,
        throw=0.0 * smoke.throw, drift=0.0 * smoke.drift,
    )  # fmt: skip


def _tracer(smoke: Puffs, width: float, life: float, seed: int) -> Puffs:
    return _streak(smoke, 0.3 * width, life)


def _arrow(smoke: Puffs, width: float, life: float, seed: int) -> Puffs:
    none = 0.0 * smoke.burn
    streak = _streak(smoke, 0.3 * width, life)
    return replace(streak, burn=none, interval=none, swell=smoke.swell, drift=0.3 * smoke.drift)


def _magic(smoke: Puffs, width: float, life: float, seed: int) -> Puffs:
    """A comet's tail, threads that wind out from it, and sparkles that linger."""
    random, count = np.random.default_rng([seed, 2]), len(smoke.birth)
    tail = _streak(smoke, 0.42 * width, 0.3 * life)
    tail = replace(tail, flame=1.4 * smoke.flame, throw=0.2 * smoke.throw)
    flameless = replace(smoke, interval=np.zeros(count))
    headings, layers = unit(smoke.axis, UP), [tail]
    is_last = np.diff(smoke.missile, append=-1) != 0
    for thread in range(THREADS):
        angles = THREAD_TWIST * np.arange(count) + math.tau * thread / THREADS
        throws = 1.3 * width * rolled(level_sides(headings), headings, angles)
        # Each puff lies along the thread, or its edge would be saw-toothed.
        steps = np.diff(smoke.place + throws, axis=0, append=0.0)
        steps[is_last] = smoke.axis[is_last]
        line = _streak(flameless, 0.075 * width, 0.75 * life)
        swell, drift = np.full(count, 0.04 * life), line.drift + 0.8 * width * UP
        layers.append(replace(line, axis=0.7 * steps, throw=throws, swell=swell, drift=drift))
    lives = life * random.uniform(0.4, 1.0, count)
    sparkles = replace(
        flameless,
        size=width * (0.035 + 0.09 * random.random(count) ** 4), life=lives, burn=2.5 * lives,
        swell=np.full(count, 0.15 * life), axis=1e-3 * smoke.axis,
        throw=1.5 * width * random.normal(size=(count, 3)), drift=smoke.drift - 3.5 * width * UP,
    )  # fmt: skip
    return Puffs.joined([*layers, sparkles])


WAKES = {
    "ROCKET": Wake(lambda smoke, width, life, seed: smoke),
    "MAGIC": Wake(_magic, layers=THREADS + 2),
    "ARROW": Wake(_arrow),
    "TRACER": Wake(_tracer),
}
