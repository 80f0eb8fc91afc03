"""What a guard notices besides what is in its sector, and how its suspicion grows."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..numerics.arrays import Bools, Floats, Points, length
from ..numerics.tolerances import SLACK
from ..world.level import AnimatedLevel

SUSPICIOUS_FROM = 0.5  # of the meter, and as far as a sound lifts it
NEAREST_SHARE = 0.1  # of the range; a nearer player is noticed no sooner
MUFFLED = 0.5  # of the range of a sound, behind a blocker
QUIET_CROUCH = 0.5  # from here down, steps are silent
QUIET_SPEED = 0.1  # m/s; more than the rounding of the player's place comes to in a step


@dataclass(frozen=True)
class Senses:
    notice_time: float = 0.0  # s in view, at the edge of its range, until it spots the player
    forget_time: float = 4.0  # s in which a full meter drains
    hearing_radius: float = 0.0  # from its eye, on a floor whose noise is 1
    alarm_radius: float = 0.0  # from origin to origin, through walls

    @property
    def has_meter(self) -> bool:
        return self.notice_time > 0 or self.hearing_radius > 0


def next_suspicion(
    suspicion: Floats,
    sees: Bools,
    distance: Floats,
    sight_range: Floats,
    hears: Bools,
    notice_time: Floats,
    forget_time: Floats,
    dt: float,
) -> Floats:
    """The meters (n,) of n guards after `dt` seconds. A time of 0 fills or drains one at once."""
    seconds = np.where(sees, notice_time * nearness_share(distance, sight_range), -forget_time)
    gradual = suspicion + dt / np.where(seconds == 0, 1.0, seconds)
    risen = np.maximum(np.where(seconds == 0, sees, gradual), hears * SUSPICIOUS_FROM)
    return np.where(risen >= 1 - SLACK, 1.0, np.where(risen <= SLACK, 0.0, risen))


def nearness_share(distance: Floats | float, sight_range: Floats | float) -> Floats:
    """The share of its notice time in which a guard spots a player at `distance`."""
    shares = distance / np.where(sight_range > 0, sight_range, np.inf)
    return np.asarray(np.maximum(shares, NEAREST_SHARE))


def sound_range(hearing_radius: Floats, noise: Floats | float, muffled: Bools | bool) -> Floats:
    return np.asarray(hearing_radius * noise * np.where(muffled, MUFFLED, 1.0))


def is_noisy(crouch: Floats | float, ground_speed: Floats | float) -> Bools:
    """Whether a player makes a sound: it must be upright, and move."""
    return np.logical_and(crouch < QUIET_CROUCH, ground_speed > QUIET_SPEED)


def hears(
    eyes: Points,
    radii: Floats,
    points: Points,
    noise: Floats | float,
    level: AnimatedLevel,
    times: ArrayLike = 0.0,
) -> Bools:
    """Whether each of m guards hears steps whose sound is at its one of `points` (m, 3)."""
    distances = length(points - eyes) / (1 + SLACK)
    in_the_open = sound_range(radii, noise, False)
    heard: Bools = (distances <= in_the_open) & (in_the_open > 0)
    rays = np.flatnonzero(heard & (distances > sound_range(radii, noise, True)))
    if len(rays):
        moments = np.asarray(times)[rays] if np.ndim(times) else times
        heard[rays] = ~level.all_opaque.sight_blocked(eyes[rays], points[rays], moments)
    return heard


def in_ring(offsets: Points, radii: Floats | float, player_height: float) -> Bools:
    """Whether a player at `offsets` (..., 3) from a chaser's feet is in its ring."""
    # A ring is on the ground, but it does not reach through every storey.
    level = np.abs(offsets[..., 2]) <= np.maximum(radii, player_height)
    return np.asarray(level & (length(offsets[..., :2]) <= radii + SLACK))


def touches(
    offsets: Points, radii: float, guard_height: float, player_height: Floats | float
) -> Bools:
    """Whether two upright cylinders overlap. `radii` is the sum of theirs."""
    level = (offsets[..., 2] < guard_height - SLACK) & (-offsets[..., 2] < player_height - SLACK)
    return np.asarray(level & (length(offsets[..., :2]) <= radii + SLACK))
