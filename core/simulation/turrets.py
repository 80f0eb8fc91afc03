"""Turrets: where they aim, and when they fire."""

import math
from collections.abc import Sequence

import numpy as np

from ..missiles.paths.intercept import intercept_times
from ..movement.timestep import STEP
from ..numerics.arrays import Bools, Floats, Ints, Points, unit
from ..numerics.tolerances import SAME_TIME
from .bullets import Bullets
from .events import Event
from .player import Capsule
from .roles import Actor, column, shortest_turns, turn_limits

ON_TARGET = math.radians(0.5)  # it holds its fire until it has turned this near to its aim


class Turrets:
    """The m turrets among n actors. Arguments have a row for every actor."""

    def __init__(self, actors: Sequence[Actor], bullets: Bullets) -> None:
        for actor in actors:
            actor.require_armed()
        self.actors = np.flatnonzero([actor.turret is not None for actor in actors])
        self._bullets = bullets
        self._turrets = [actor.turret for actor in actors if actor.turret]
        self._turn_limits = turn_limits(self._turrets)
        self._cooldowns = np.maximum(column(self._turrets, "cooldown"), STEP)
        self._speeds = column(self._turrets, "bullet_speed")
        self._muzzles = column(self._turrets, "muzzle_distance")
        self._leads = column(self._turrets, "leads") > 0
        self._ready_at = np.zeros(len(self.actors))

    def turn(self, sees: Bools, eyes: Points, headings: Floats, player: Capsule) -> Bools:
        """Turns `headings`, in place, of those that see. Returns who (m,) is on target."""
        on_target = np.zeros(len(self.actors), dtype=bool)
        rows = np.flatnonzero(sees[self.actors])
        if len(rows):
            who, limits = self.actors[rows], self._turn_limits[rows]
            aims = self._aims(rows, eyes[who], player)
            wanted = shortest_turns(np.arctan2(aims[:, 1], aims[:, 0]) - headings[who])
            headings[who] += np.minimum(np.maximum(wanted, -limits), limits)
            on_target[rows] = np.abs(wanted) <= limits + ON_TARGET
        return on_target

    def due(self, on_target: Bools, time: float) -> Ints:
        """The turrets that fire now. Their cooldown starts over."""
        rows = np.flatnonzero(on_target & (self._ready_at <= time + SAME_TIME))
        # One that fires as soon as it can keeps the part of a step by which it was late.
        ready_at = self._ready_at[rows]
        kept_up = ready_at > time - STEP + SAME_TIME
        self._ready_at[rows] = np.where(kept_up, ready_at, time) + self._cooldowns[rows]
        return rows

    def fire(self, rows: Ints, eyes: Points, player: Capsule, time: float) -> list[Event]:
        who = self.actors[rows]
        aims = unit(self._aims(rows, eyes[who], player), (0.0, 0.0, -1.0))
        turrets = [self._turrets[row] for row in rows]
        return self._bullets.fire(who, turrets, eyes[who], aims, player, time)

    def _aims(self, rows: Ints, eyes: Points, player: Capsule) -> Points:
        target = player.sight_point.copy()
        # A point on or above the top of the head could only be grazed.
        target[2] = min(target[2], player.feet[2] + player.height - player.axis[0] / 2)
        aims: Points = target - eyes
        leads = self._leads[rows]
        if leads.any():
            times = intercept_times(aims, player.velocity, self._speeds[rows], self._muzzles[rows])
            # A player who outruns the bullet is shot at directly.
            aims += player.velocity * np.where(leads & np.isfinite(times), times, 0.0)[:, None]
        return aims
