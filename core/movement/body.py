"""The size and legs of whoever walks the level."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ..numerics.arrays import Floats
from ..numerics.tolerances import HEIGHT_SLACK

OFF_THE_FLOOR = 1e-3  # metres; the floor would hide a point that lies in it
LEAST_STEP = 0.1  # metres; a ramp is a flight of small steps, which every body must be able to take
GRAVITY = 9.81
CROUCHED_SPEED = 0.5  # of the walking speed


@dataclass(frozen=True)
class Body:
    """An upright capsule whose position is the point between its feet."""

    radius: float = 0.3
    height: float = 1.8
    crouch_height: float = 1.0
    step_height: float = 0.35  # the tallest ledge that it walks up or down
    max_slope: float = math.radians(46)  # just over 45°, so that such a ramp is no coin toss
    jump_height: float = 0.0
    max_drop: float = 0.0  # the longest fall that it takes
    gravity: float = GRAVITY  # m/s²

    @property
    def step(self) -> float:
        return max(self.step_height, LEAST_STEP)

    @property
    def longest_fall(self) -> float:
        """How far below the place that it left it may land."""
        return max(self.max_drop, self.step)

    @property
    def drops(self) -> bool:
        """Whether it walks off ledges."""
        return bool(self.max_drop > self.step)

    @property
    def leaves_floor(self) -> bool:
        return bool(self.jump_height > 0) or self.drops

    @property
    def jump_speed(self) -> float:
        """Upwards, as it leaves the floor."""
        return math.sqrt(2 * self.gravity * self.jump_height)

    def legs_at(self, heights: Floats) -> Floats:
        """Its radius at most, against a thing that ends at `heights` above its feet.

        The legs narrow, or the second stair ahead would stop it on a steep flight.
        """
        return (heights / (2 * math.tan(self.max_slope) + 1e-9)).clip(self.radius / 2, self.radius)

    @property
    def feeler_heights(self) -> Floats:
        """Of the level rays that find a wall in its way, from over a step to its head."""
        lowest = self.step + 2 * HEIGHT_SLACK
        return np.linspace(lowest, max(0.95 * self.height, lowest), 4)

    def crouched(self) -> "Body":
        return replace(self, height=min(self.crouch_height, self.height))

    def on_foot(self) -> "Body":
        return replace(self, jump_height=0.0, max_drop=0.0, gravity=GRAVITY)

    def crouch_factor(self, crouch: Floats) -> Floats:
        """What is left of any height on the body at `crouch`, from 0 (standing) to 1."""
        lowest = min(self.crouch_height / self.height, 1.0) if self.height > 0 else 1.0
        factor: Floats = 1.0 + (lowest - 1.0) * crouch.clip(0.0, 1.0)
        return factor

    def heights_seen(self, sight_height: float) -> tuple[float, float]:
        """Of the point that guards look at: standing, and crouched."""
        crouched = sight_height * float(self.crouch_factor(np.array(1.0)))
        return max(sight_height, OFF_THE_FLOOR), max(crouched, OFF_THE_FLOOR)
