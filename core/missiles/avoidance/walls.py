"""Where flights meet the level."""

from dataclasses import dataclass, replace

import numpy as np

from ...numerics.arrays import Floats, Vec3, length, unit
from ...numerics.groups import chunks
from ...numerics.polylines import interpolated, segment_lengths
from ...work import Work
from ...world.level import AnimatedLevel
from ..paths.flights import CLOSEST_KEYS, Flight

# A launcher or target that stands on a floor or hangs on a wall is not behind it.
CONTACT = 1e-3
REACH = 0.01  # share of a flight's length; nobody places a curve's end exactly
SEGMENTS_A_BATCH = 20_000


@dataclass(frozen=True, eq=False)
class Strike:
    """The first blocker on a flight."""

    time: float
    blocker: str
    normal: Vec3  # unit, facing the missile


def first_strikes(flights: list[Flight], level: AnimatedLevel) -> Work[dict[int, Strike]]:
    """The strikes by missile number, swept along the keys so that no wall is too thin."""
    strikes: dict[int, Strike] = {}
    if not len(level.fixed) and not level.has_movers:
        return strikes
    size = max(SEGMENTS_A_BATCH // max(len(flight.times) for flight in flights), 1)
    for batch in chunks(len(flights), size):
        found = _strikes(flights[batch], level)
        strikes |= {batch.start + row: strike for row, strike in found.items()}
        yield batch.stop / len(flights)
    return strikes


def _strikes(flights: list[Flight], level: AnimatedLevel) -> dict[int, Strike]:
    rows = np.repeat(np.arange(len(flights)), [len(flight.times) for flight in flights])
    points = np.concatenate([flight.points for flight in flights])
    times = np.concatenate([flight.times for flight in flights])
    keys = np.flatnonzero(rows[:-1] == rows[1:])
    spans, gaps = points[keys + 1] - points[keys], times[keys + 1] - times[keys]
    hits = level.first_hit(points[keys], points[keys + 1], times[keys] + gaps / 2)

    strikes: dict[int, Strike] = {}
    for segment in np.flatnonzero(hits.found):
        key, share = keys[segment], hits.fractions[segment]
        row, place = int(rows[key]), points[key] + share * spans[segment]
        if row not in strikes and length(flights[row].points[[0, -1]] - place).min() > CONTACT:
            blocker = level.fixed.owner_names[hits.owners[segment]]
            time = float(times[key] + share * gaps[segment])
            strikes[row] = Strike(time, blocker, hits.normals[segment])
    return strikes


def reach_of(flight: Flight) -> float:
    """How near to its end a thing must be to count as hit."""
    return REACH * float(segment_lengths(flight.points).sum())


def wall_at_end(flight: Flight, level: AnimatedLevel) -> Strike | None:
    end, step, time = flight.points[-1:], reach_of(flight) * flight.last_heading, flight.times[-1]
    hits = level.first_hit(end - step, end + step, time)
    if not hits.found[0]:
        return None
    return Strike(float(time), level.fixed.owner_names[hits.owners[0]], hits.normals[0])


def stopped(flights: list[Flight], ends: dict[int, float], tick: float) -> list[Flight]:
    """`flights`, each ending at its time in `ends` if it has one."""
    return [
        _cut_short(flight, ends[number], tick) if number in ends else flight
        for number, flight in enumerate(flights)
    ]


def _cut_short(flight: Flight, time: float, tick: float) -> Flight:
    kept = max(int(np.searchsorted(flight.times, time - CLOSEST_KEYS * tick)), 1)

    def ended(values: Floats) -> Floats:
        return np.vstack([values[:kept], interpolated(time, flight.times, values)])

    # A wall right at the muzzle is reached a moment late, which keeps the two keys apart.
    times = np.append(flight.times[:kept], max(time, flight.times[0] + CLOSEST_KEYS * tick))
    quaternions = unit(ended(flight.quaternions))
    return replace(flight, times=times, points=ended(flight.points), quaternions=quaternions)
