"""Patrols as timetables: where each guard is, and faces, after a given time on its round."""

from dataclasses import dataclass

import numpy as np

from ..movement.timestep import STEP
from ..movement.walking import Ground
from ..numerics.arrays import (
    Bools,
    Floats,
    Points,
    length,
    unit,
)
from ..numerics.polylines import running_total
from ..numerics.tolerances import SAME_POINT, SAME_TIME
from ..work import finish
from .patrol_lines import Line, PathFaults
from .patrol_ways import way_of
from .roles import Patrol

SLOWEST = 1e-3  # m/s; a slower patrol stands, or its round would outlast a float's precision


@dataclass(frozen=True, eq=False)
class Round:
    """One round of a patrol, in m legs. On each leg it either walks straight or stands."""

    times: Floats  # (m + 1,), from 0
    points: Points  # (m + 1, 3), where its feet are
    headings: Floats  # (m,)
    standing: Bools  # (m,)
    faults: PathFaults

    @classmethod
    def of(cls, patrol: Patrol, ground: Ground, heading: float = 0.0) -> "Round":
        """Of a patrol with a path. It keeps `heading` where that gives it none."""
        return cls.along(patrol, finish(way_of(patrol, ground)).line, heading)

    @classmethod
    def along(cls, patrol: Patrol, line: Line, heading: float = 0.0) -> "Round":
        drawn, points, stops, faults = line.drawn, line.points, line.stops, line.faults
        if len(drawn) == 1:
            still = np.ones(1, dtype=bool)
            return cls(np.array([0.0, STEP]), points[[0, 0]], np.array([heading]), still, faults)

        order = np.arange(len(drawn))
        if not patrol.loop:
            order = np.concatenate([order, order[-2::-1]])
        visits = 1 + (stops[order] & (patrol.pause >= STEP))
        # The round starts by walking, so the pause at its first point comes last.
        visits[0], visits[-1] = 1, visits[0]
        order = np.repeat(order, visits)
        legs = np.diff(drawn[order], axis=0)
        standing = order[1:] == order[:-1]
        durations = np.where(standing, patrol.pause, length(legs) / max(patrol.speed, SLOWEST))
        steered = length(legs[:, :2]) > SAME_POINT
        latest = np.maximum.accumulate(np.where(steered, np.arange(len(legs)), -1))
        headings = np.where(latest >= 0, np.arctan2(legs[:, 1], legs[:, 0])[latest], heading)
        return cls(running_total(durations), points[order], headings, standing, faults)


class Timetable:
    """The rounds of n patrols, laid end to end so that one search places them all."""

    def __init__(self, patrols: list[Patrol], rounds: list[Round]) -> None:
        self._periods = np.array([one.times[-1] for one in rounds])
        self._offsets = np.cumsum(self._periods + 1.0) - (self._periods + 1.0)
        self._starts = np.array([patrol.start for patrol in patrols]) * self._periods
        self._walks = np.array(
            [
                p.speed >= SLOWEST and not r.standing.all()
                for p, r in zip(patrols, rounds, strict=True)
            ]
        )
        self._times = np.concatenate(
            [one.times[:-1] + offset for one, offset in zip(rounds, self._offsets, strict=True)]
        )
        self._points = np.concatenate([one.points[:-1] for one in rounds])
        self._velocities = np.concatenate(
            [np.diff(one.points, axis=0) / np.diff(one.times)[:, None] for one in rounds]
        )
        self._headings = np.concatenate([one.headings for one in rounds])
        self._standing = np.concatenate([one.standing for one in rounds])

    @property
    def periods(self) -> Floats:
        """(n,), and 0 for one that stands."""
        return np.where(self._walks, self._periods, 0.0)

    def at(self, clocks: Floats) -> tuple[Points, Floats, Floats]:
        """At `clocks` (..., n): feet, headings, and the time that each has stood, 0 if it walks."""
        times = (self._starts + clocks * self._walks) % self._periods + self._offsets
        legs = self._times.searchsorted(times + SAME_TIME, side="right") - 1
        elapsed = times - self._times[legs]
        feet = self._points[legs] + self._velocities[legs] * elapsed[..., None]
        stood = np.where(self._walks, elapsed * self._standing[legs], clocks)
        return feet, self._headings[legs], stood


def spaced_along(points: Points, spacing: float, most: int) -> tuple[Points, Points]:
    """Up to `most` places (k, 3) about `spacing` apart on a line, and its direction at each."""
    legs = np.diff(points, axis=0)
    ends = np.cumsum(length(legs))
    count = min(max(round(ends[-1] / spacing), 2), most)
    distances = (np.arange(count) + 0.5) * ends[-1] / count
    leg = ends.searchsorted(distances)
    along = unit(legs[leg])
    return points[leg + 1] - along * (ends[leg] - distances)[:, None], along
