"""What each guard makes of what it senses. An engine's run-time ports this module.

It asks nothing of the level. `Encounter` senses before it, and moves and fires by its states.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from ..numerics.arrays import Bools, Floats, Points, length
from ..numerics.tolerances import SLACK
from ..perception.senses import SUSPICIOUS_FROM, next_suspicion
from .events import Event, Kind
from .roles import Actor, Chaser, column

LONGEST_SEARCH = 10.0  # s after its last clue, for which a chaser tries to get to the place
ARRIVED = 0.5  # metres, past its stop distance


class GuardState(IntEnum):
    """Files and engines hold these numbers."""

    CALM = 0
    SUSPICIOUS = 1
    ALERT = 2
    RETURNING = 3


# numpy compares with plain numbers several times faster.
CALM, SUSPICIOUS, ALERT, RETURNING = map(int, GuardState)


@dataclass(frozen=True, eq=False)
class Sensed:
    """By each (n,) actor on one step."""

    sees: Bools
    hears: Bools
    in_ring: Bools
    distances: Floats  # from its eye to the player's sight point
    ranges: Floats  # of its sight, after concealment
    lured: Bools  # by a distraction, which counts as heard

    @property
    def notices(self) -> Bools:
        return self.sees | self.in_ring


class Decisions:
    """Of n actors. One without a meter spots at once, and forgets at once."""

    def __init__(self, actors: Sequence[Actor]) -> None:
        count, senses = len(actors), [actor.senses for actor in actors]
        chasers = [actor.chaser or Chaser(speed=0.0) for actor in actors]
        self.states = np.full(count, CALM, dtype=np.int8)
        self.suspicion: Floats = np.zeros(count)
        self.places = np.zeros((count, 3))  # where each last knew the player to be
        self.diverted = np.zeros(count, dtype=bool)  # from its routine, until it is calm again
        self._lured = np.zeros(count, dtype=bool)  # it then acts as if it had a meter
        self._has_spotted = np.zeros(count, dtype=bool)  # with its own senses, in this alert
        self._clue_times, self._hunt_until, self._wait_until = np.full((3, count), -np.inf)

        self._has_meter = column(senses, "has_meter") > 0
        self._notice_times = column(senses, "notice_time")
        self._forget_times = column(senses, "forget_time")
        self._alarm_radii = column(senses, "alarm_radius")
        self._reacts = np.array([actor.reacts for actor in actors], dtype=bool)
        self._targets = np.array([actor.target.name if actor.target else "" for actor in actors])
        self._turns = np.array([actor.has_role for actor in actors], dtype=bool)
        self._chases = np.array([actor.chaser is not None for actor in actors], dtype=bool)
        self._walks_over = column(chasers, "speed") > 0
        self._memories = column(chasers, "memory")
        self._arrivals = column(chasers, "stop_distance") + ARRIVED
        self._returns = column(chasers, "returns") > 0

    @property
    def alert(self) -> Bools:
        return np.asarray(self.states == ALERT)

    @property
    def intent(self) -> Bools:
        """Who faces its place, or makes for it."""
        return np.asarray(self.alert | (self.states == SUSPICIOUS))

    def settle(self, back: Bools) -> None:
        """Calms those who were returning, and are `back` (n,) at their routine."""
        done = back & (self.states == RETURNING)
        self.states[done], self.diverted[done] = CALM, False

    def step(
        self, sensed: Sensed, origins: Points, places: Points, time: float, dt: float
    ) -> list[Event]:
        """`places` (n, 3) are the feet of what each one looks for."""
        notices, was_alert = sensed.notices, self.alert
        if not ((notices | sensed.hears | self.intent).any() or self.suspicion.any()):
            return []
        self._lured = (self._lured | sensed.lured) & ~was_alert & (self.intent | sensed.lured)
        ponders = self._has_meter | self._lured
        self.suspicion = next_suspicion(
            self.suspicion,
            sensed.sees,
            sensed.distances,
            sensed.ranges,
            sensed.hears,
            self._notice_times,
            self._forget_times * ponders,
            dt,
        )
        self.suspicion[sensed.in_ring | (sensed.sees & was_alert)] = 1.0
        spots = notices & (self.suspicion == 1)
        told = self._told(spots, origins)
        self.suspicion[told] = 1.0

        clue = notices | sensed.hears | told
        self.places[clue], self._clue_times[clue] = places[clue], time
        alert, half_full = was_alert | spots | told, self.suspicion >= SUSPICIOUS_FROM - SLACK
        self._hunt_until[alert & clue] = time + self._memories[alert & clue]
        holds = clue | np.where(self._chases, time < self._hunt_until - SLACK, half_full)
        lost, spotted = alert & ~holds, spots & ~self._has_spotted
        alerted = told & ~was_alert & ~spots
        roused = ~alert & half_full & (self.states != SUSPICIOUS)
        self._has_spotted = (self._has_spotted | spots) & ~lost
        self.states[alert] = ALERT
        self.states[lost | roused] = SUSPICIOUS
        self.diverted |= self.intent & (ponders | told) & self._turns
        self._give_up(ponders & self._walks_over, origins, time)

        own = _events(time, {"LOST": lost, "SPOTTED": spotted, "SUSPICIOUS": roused})
        return sorted(own, key=lambda event: event.actor) + _events(time, {"ALERTED": alerted})

    def _told(self, spots: Bools, origins: Points) -> Bools:
        """Who is within the alarm of another that `spots` their target. Being told raises none."""
        callers = np.flatnonzero(spots & (self._alarm_radii > 0))
        if not len(callers):
            return np.zeros_like(spots)
        near = length(origins - origins[callers, None]) <= self._alarm_radii[callers, None] + SLACK
        near &= self._targets == self._targets[callers, None]
        near[np.arange(len(callers)), callers] = False
        return np.asarray(near.any(axis=0) & self._reacts)

    def _give_up(self, searches: Bools, origins: Points, time: float) -> None:
        """Suspicion ends with an empty meter. A chaser first gets to the place, and waits there."""
        suspicious = self.states == SUSPICIOUS
        if not suspicious.any():
            return
        on_its_way = suspicious & searches
        on_its_way &= time - self._clue_times < LONGEST_SEARCH - SLACK
        on_its_way &= length((self.places - origins)[:, :2]) > self._arrivals
        self._wait_until[on_its_way] = time + self._memories[on_its_way]
        done = suspicious & (self.suspicion == 0) & (time >= self._wait_until - SLACK)
        done &= ~on_its_way
        returns = np.where(self._chases, self._returns, self.diverted)
        self.states[done] = np.where(returns, RETURNING, CALM)[done]
        self.diverted[done & ~returns] = False


def _events(time: float, kinds: dict[Kind, Bools]) -> list[Event]:
    return [
        Event(time, kind, actor)
        for kind, actors in kinds.items()
        for actor in actors.nonzero()[0].tolist()
    ]
