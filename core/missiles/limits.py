"""Refuses a volley of too many keys before it is flown, by flying a few of its missiles."""

import numpy as np

from ..errors import EncounterError
from ..work import Work, part
from .effects.trails import MAX_JOINT_KEYS, Trail
from .paths.flights import CLOSEST_KEYS, MAX_KEYS, fly
from .paths.schedule import schedule_of
from .paths.volley import Ends, Volley

SAMPLE = 16  # missiles
FEWEST_TO_SAMPLE = 4 * SAMPLE  # a smaller volley is counted as it is flown
DOUBT = 3.0  # standard errors; a volley this close to a limit is left to the exact count


def check_size(volley: Volley, ends: Ends, tick: float, trail_share: float | None) -> Work[None]:
    """`tick` is as for `fly`, and `trail_share` as for `Trail.behind`, or None without trails."""
    if volley.total <= FEWEST_TO_SAMPLE:
        return
    chosen = np.sort(np.random.default_rng(0).choice(volley.total, SAMPLE, replace=False))
    schedule = yield from part(schedule_of(volley, ends, only=chosen), 0.0, 0.5)
    most_keys = (schedule.hits - schedule.launches)[chosen].max() / (CLOSEST_KEYS * tick)
    if trail_share is None and most_keys * volley.total < MAX_KEYS:
        return
    flights = yield from part(fly(volley, ends, schedule, tick, np.eye(3), chosen), 0.5, 1.0)
    keys = [len(flight.times) for flight in flights]
    _check(volley, keys, MAX_KEYS, "keys", "lower Count or Turns, or hit sooner")
    if trail_share is not None:
        keys = [*map(Trail.behind(flights, trail_share, width=1.0).key_count, flights)]
        cure = "lower Count or Turns, or turn Trails off"
        _check(volley, keys, MAX_JOINT_KEYS, "trail keys", cure)


def _check(volley: Volley, sample: list[int], limit: int, what: str, cure: str) -> None:
    each = int(np.mean(sample))
    if (each - DOUBT * np.std(sample, ddof=1) / np.sqrt(len(sample))) * volley.total > limit:
        raise EncounterError(
            f"{volley.total:,} missiles of about {each:,} {what} each make "
            f"{volley.total * each:,}, over the limit of {limit:,} {what}: {cure}"
        )
