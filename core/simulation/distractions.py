"""A thrown thing, which makes a noise where it lands and draws the guards that hear it."""

import math
from dataclasses import dataclass

import numpy as np

from ..movement.walking import Ground
from ..numerics.arrays import UP, Floats, Points, Vec3, unit
from ..world.level import AnimatedLevel

THROW_SPEED, THROW_PITCH = 9.0, math.radians(25)  # m/s; on level ground that is about 8.5 m
LONGEST_FLIGHT, FLIGHT_POINTS = 3.0, 73  # seconds
BOUNCE = 0.3  # metres back from a wall, before it drops
NOISE_RADIUS = 8.0  # metres; half of that behind a blocker
NOISE_TIME = 1.0  # seconds
NOISE_HEIGHT = 0.1  # metres over the place


@dataclass(frozen=True, eq=False)
class Distraction:
    times: Floats  # (k,), from the throw until it strikes something
    path: Points  # (k, 3)
    place: Vec3  # on the floor

    @classmethod
    def thrown(
        cls, ground: Ground, level: AnimatedLevel, hand: Vec3, heading: float, time: float
    ) -> "Distraction":
        """In `level`, which has its doors as they now are."""
        ahead = np.array([math.cos(heading), math.sin(heading), 0.0])
        velocity = THROW_SPEED * (math.cos(THROW_PITCH) * ahead + math.sin(THROW_PITCH) * UP)
        times = np.linspace(0, LONGEST_FLIGHT, FLIGHT_POINTS)
        path = hand + np.outer(times, velocity) - np.outer(times**2, UP) * ground.body.gravity / 2
        hits = level.first_hit(path[:-1], path[1:], time)
        if not hits.found.any():
            return cls(time + times, path, path[-1])
        last = int(hits.found.argmax())
        times, path = times[: last + 2], path[: last + 2]
        for values in (times, path):
            values[-1] = values[-2] + hits.fractions[last] * (values[-1] - values[-2])
        place = path[-1] + BOUNCE * unit(hits.normals[last] * (1, 1, 0)) + NOISE_HEIGHT * UP
        place[2] -= 2 * NOISE_HEIGHT * (hits.normals[last, 2] < -0.5)  # under a ceiling
        if (floor := ground.floor_under(place, np.inf, 0.0)) is not None:
            place[2] = floor
        return cls(time + times, path, place)

    def sounds_at(self, time: float) -> bool:
        return bool(0 <= time - self.times[-1] < NOISE_TIME)
