"""Who takes part in an encounter, and the rules that each one follows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ..errors import EncounterError
from ..movement.body import CROUCHED_SPEED, Body
from ..movement.timestep import STEP
from ..navigation.links.arcs import Gait
from ..numerics.arrays import Floats, Ints, Points, wrap_angle
from ..perception.gazes import Gazes
from ..perception.senses import Senses
from ..world.cycles import ENDLESS, Cycle

HALF_TURN = math.pi - 1e-6


@dataclass(frozen=True, eq=False)
class Patrol:
    """Walks a path. Without one, or at a speed of 0, it stands and sweeps its gaze."""

    path: Points | None = None  # (n, 3)
    speed: float = 1.5  # m/s along the path as drawn
    loop: bool = False  # back to the first point after the last; otherwise back and forth
    start: float = 0.0  # share of the round that is already walked at time 0
    turn_rate: float = 2 * math.pi  # rad/s; 0 turns at once
    pause: float = 0.0  # s, at each end and each of `stops`
    stops: Ints = field(default_factory=lambda: np.zeros(0, dtype=np.intp))  # into `path`
    sweep_angle: float = 0.0  # the full angle that its gaze covers while it stands
    sweep_period: float = 4.0  # s, there and back
    follow_floor: bool = True
    navigates: bool = False  # `path` is waypoints, which it joins by walks round the walls
    corner_radius: float = 0.0  # how far before a corner it starts to turn


@dataclass(frozen=True)
class Chaser:
    """Follows the player. Its three distances are on the ground, from origin to origin."""

    speed: float = 2.0  # m/s; when eased, the speed at a gap of 1 m
    detect_radius: float = 2.0
    stop_distance: float = 0.1
    lose_radius: float = 3.0  # counts as at least `detect_radius`
    memory: float = 2.0  # s for which it makes for the place where it last noticed the player
    eased: bool = False
    returns: bool = True  # to its post, once it has given up
    turn_rate: float = 4 * math.pi  # rad/s; 0 turns at once


@dataclass(frozen=True)
class Turret:
    """Turns to the player while it sees them, and fires."""

    cooldown: float = 0.5  # s; it fires at most once a step
    bullet_speed: float = 50.0  # m/s
    turn_rate: float = 0.0  # rad/s; 0 turns at once
    leads: bool = False
    muzzle_distance: float = 1.0  # from the eye to where a bullet appears
    lifetime: float = 10.0  # s
    bounds: float = 250.0  # a bullet ends this far outside the level and its turret, along X or Y


@dataclass(frozen=True, eq=False)
class Target:
    """What a guard watches, chases and shoots at in place of the player: an upright capsule."""

    name: str
    feet: Points  # (1 or n, 3), by its own animation
    radius: float
    height: float
    sight_height: float
    origin_height: float = 0.0  # of its origin above its feet
    carrier: int | None = None  # the actor that it is, or is fixed to


@dataclass(frozen=True, eq=False)
class Actor:
    """An object with any mix of roles.

    `origins`, `forwards` and `gazes` are its own animation: one row, or one for each step, of
    which the last holds from then on. The roles move it from there and turn it about the vertical.
    """

    name: str
    origins: Points  # (1 or n, 3)
    forwards: Points  # (1 or n, 3)
    gazes: Gazes | None = None
    origin_height: float = 0.0  # of its origin above its lowest point
    carrier: int | None = None  # the actor that it is fixed to; unless it `walks`, it rides
    patrol: Patrol | None = None
    chaser: Chaser | None = None
    turret: Turret | None = None
    reacts: bool = True  # False for a guard with no role that looks for something else
    target: Target | None = None  # None for the player
    senses: Senses = field(default_factory=Senses)
    # Its body is an upright cylinder from its lowest point. With a radius of 0 it has none.
    body_radius: float = 0.0
    body_height: float = 0.0
    cycle: Cycle = ENDLESS  # of its own animation, if it has any
    off_switch: str = ""  # the name of the switch that leaves it blind and deaf while on

    def __post_init__(self) -> None:
        if not (np.isfinite(self.origins).all() and np.isfinite(self.forwards).all()):
            raise EncounterError(f"'{self.name}' has no finite place: check its transform")
        for role in filter(None, (self.patrol, self.chaser, self.turret, self.senses)):
            for setting, value in vars(role).items():
                if isinstance(value, int | float) and not 0 <= value < math.inf:
                    label = setting.replace("_", " ")
                    raise EncounterError(f"Give '{self.name}' a finite {label} of 0 or more")
        path = self.patrol.path if self.patrol else None
        if path is not None and not (len(path) and np.isfinite(path).all()):
            raise EncounterError(f"The patrol path of '{self.name}' is empty: draw points in it")

    def require_armed(self) -> None:
        """A round fires no shot, so a turret that cannot fire stops only a simulation."""
        if self.turret and self.gazes is None:
            raise EncounterError(f"The turret '{self.name}' cannot see: give it a sector")
        if self.turret and self.turret.bullet_speed == 0:
            raise EncounterError(f"The bullets of '{self.name}' stand still: raise Bullet Speed")

    @property
    def walks(self) -> bool:
        return bool(self.chaser or (self.patrol and self.patrol.path is not None))

    @property
    def has_role(self) -> bool:
        """False for a guard that only watches, and that a simulation therefore never moves."""
        turns_to_look = self.senses.has_meter and self.reacts
        return bool(self.patrol or self.chaser or self.turret or turns_to_look)


@dataclass(frozen=True, eq=False)
class Player:
    body: Body = field(default_factory=Body)  # chasers walk with it too
    sight_height: float = 1.5  # of the point that guards look and shoot at, before any crouch
    speed: float = 3.0  # m/s, upright and without drag
    # Of the object that plays it, which is seen no higher: one, or one for each step.
    model_height: float | Floats = math.inf

    def gait(self, *, crouched: bool = False) -> Gait:
        if crouched:
            return Gait(self.body.crouched(), self.speed * CROUCHED_SPEED)
        return Gait(self.body, self.speed)

    @property
    def heights_seen(self) -> tuple[float, float]:
        """Standing, and crouched."""
        return self.body.heights_seen(float(self.sight_heights[0]))

    @property
    def sight_heights(self) -> Floats:
        """Before any crouch: one, or one for each step."""
        return np.asarray(np.minimum(self.sight_height, np.atleast_1d(self.model_height)))


def column(roles: Sequence[Patrol | Chaser | Turret | Senses], setting: str) -> Floats:
    """One setting (n,) of each of `roles`."""
    return np.array([getattr(role, setting) for role in roles], dtype=float)


def shortest_turns(angles: Floats) -> Floats:
    """To face the same ways. A half turn goes to the right, whatever its rounding."""
    turns = wrap_angle(angles)
    return np.where(turns > HALF_TURN, turns - math.tau, turns)


def turn_limits(roles: Sequence[Patrol | Chaser | Turret]) -> Floats:
    """The angle (n,) that each of `roles` may turn in one step."""
    rates = column(roles, "turn_rate")
    return np.where(rates > 0, rates * STEP, np.inf)
