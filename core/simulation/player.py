"""The player: as the actors meet it on one step, and as keys steer it in live play."""

import math
from collections import deque
from copy import copy
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..areas.overlap import Floors
from ..movement.body import CROUCHED_SPEED
from ..movement.links import link_at
from ..movement.timestep import STEP
from ..movement.walkers import Walkers
from ..movement.walking import Ground
from ..numerics.arrays import UP, Bools, Floats, Points, Vec3, dot, length, wrap_angle
from ..numerics.tolerances import TOUCH

CROUCH_TIME = 0.15  # s, from standing to crouched
TURN_RATE = 4 * math.pi  # rad/s
VELOCITY_STEPS = 6  # a shot leads by its target's velocity over this many steps
ONLY = np.zeros(1, dtype=np.intp)


@dataclass(frozen=True, eq=False)
class Capsule:
    """The player, or another target, on one step."""

    feet: Vec3
    radius: float
    height: float
    crouch: float
    sight_point: Vec3
    move: Vec3  # since the step before
    velocity: Vec3  # smoothed, for leading a shot

    @property
    def axis(self) -> tuple[float, float]:
        """The heights above its feet of the centres of its two round ends."""
        low = min(self.radius, self.height / 2)
        return low, self.height - low

    def entry(self, starts: Points, moves: Points) -> Floats:
        """The share (n,) of each move (n, 3) at which it enters the capsule, or inf.

        `starts` (n, 3) are relative to the feet.
        """
        low, high = self.axis
        side = _ball_entry(starts[:, :2], moves[:, :2], self.radius)
        heights = starts[:, 2] + moves[:, 2] * np.minimum(side, 1.0)
        side[(heights < low) | (heights > high)] = np.inf
        ends = [_ball_entry(starts - UP * z, moves, self.radius) for z in (low, high)]
        return np.minimum(side, np.minimum(*ends))


class Hands(NamedTuple):
    """What the player does on one step, besides moving."""

    using: bool = True  # a player that no keys steer uses all that it touches
    throw: float | None = None  # the heading along which it throws a distraction


class Quarry(NamedTuple):
    """The player or another target, and the actors (n,) that look for it."""

    who: Bools
    body: Capsule


class Footsteps:
    """Makes the capsule of one body on each step, from where it has been."""

    def __init__(self) -> None:
        self._places: deque[Vec3] = deque(maxlen=VELOCITY_STEPS + 1)

    def capsule(
        self, feet: Vec3, radius: float, height: float, sight_height: float, crouch: float = 0.0
    ) -> Capsule:
        places = self._places
        move = feet - places[-1] if places else np.zeros(3)
        places.append(feet)
        velocity = (feet - places[0]) / (max(len(places) - 1, 1) * STEP)
        return Capsule(feet, radius, height, crouch, feet + UP * sight_height, move, velocity)


class Steered:
    """A player on foot, moved one step at a time by a direction, a crouch key and a jump key."""

    def __init__(self, ground: Ground, feet: Vec3, heading: float, speed: float) -> None:
        """It starts on the floor under `feet`; above none, it keeps its height."""
        self.ground = ground = copy(ground)  # to have locked doors of its own
        self.speed = speed
        self._floors = Floors(ground.level)
        self.heading = heading  # never wrapped, so that it can be keyed
        self.crouch = 0.0
        self._held = False  # the jump key, on the step before
        floor = ground.floor_for(feet)
        self.has_floor = floor is not None
        start = np.array([[feet[0], feet[1], feet[2] if floor is None else floor]])
        self._walker = Walkers(ground, start)

    @property
    def feet(self) -> Vec3:
        return np.array(self._walker.feet[0])

    @property
    def height(self) -> float:
        return self._height(self.crouch)

    @property
    def is_airborne(self) -> bool:
        """In a jump or a fall, or on a link."""
        return bool(self._walker.busy[0])

    @property
    def falls(self) -> int:
        """How often it has fallen too far, and was put back."""
        return int(self._walker.falls[0])

    def step(self, direction: Floats, crouching: bool, time: float, jumping: bool = False) -> None:
        """Walks along `direction` (2,), whose length past 1 makes it no faster.

        At the end of a link, `jumping` takes the link instead.
        """
        self._bend(crouching, int(self.ground.level.pose_at(time)))
        strength = float(length(direction))
        move = np.zeros(2)
        if strength > 0:
            speed = self.speed * (1 + (CROUCHED_SPEED - 1) * self.crouch)
            move = direction / max(strength, 1.0) * speed * STEP / (1 + self._drag(time))
            turn = wrap_angle(np.arctan2(direction[1], direction[0]) - self.heading)
            self.heading += float(np.clip(turn, -TURN_RATE * STEP, TURN_RATE * STEP))
        if jumping and not self.is_airborne:
            if (link := link_at(self.ground.links, self.feet, self.ground.body)) is None:
                self._walker.jump(ONLY)
            elif not self._held:  # or it would go there and back for as long as the key is down
                self._walker.travel(0, link.path_from(self.feet), link.duration)
        self._held = jumping
        self._walker.walk(ONLY, move[None], time, self.height)

    def _bend(self, crouching: bool, pose: int) -> None:
        wanted = min(max(self.crouch + (1 if crouching else -1) * STEP / CROUCH_TIME, 0.0), 1.0)
        if wanted < self.crouch:
            now, risen = (
                self.ground.overlaps(self._walker.feet, self._height(crouch), pose)[0]
                for crouch in (self.crouch, wanted)
            )
            if risen > now + TOUCH:
                return
        self.crouch = wanted

    def _height(self, crouch: float) -> float:
        return self.ground.body.height * float(self.ground.body.crouch_factor(np.array(crouch)))

    def _drag(self, time: float) -> float:
        radius = self.ground.body.radius
        return float(self._floors.drag(self._walker.feet + UP * radius, radius, time)[0])


def view_directions(view_rotation: Floats) -> Floats:
    """Right and ahead (2, 2) on the ground, for a view (3, 3) that looks down its own -Z."""
    right = view_rotation[:2, 0]
    if length(right) < 1e-3:  # rolled onto its side
        right = np.array([-view_rotation[1, 2], view_rotation[0, 2]])
    x, y = right / length(right)
    return np.array([[x, y], [-y, x]])


def _ball_entry(starts: Floats, moves: Floats, radius: float) -> Floats:
    outside, approach = dot(starts, starts) - radius**2, -dot(starts, moves)
    margin = approach**2 - dot(moves, moves) * outside
    meets = (approach > 0) & (margin >= 0)
    shares = outside / np.where(meets, approach + np.sqrt(np.abs(margin)), 1.0)
    return np.where(outside <= 0, 0.0, np.where(meets & (shares <= 1), shares, np.inf))
