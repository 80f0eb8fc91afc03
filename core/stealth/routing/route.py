"""A route that has been found, and how hard it is."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...navigation.links.off_mesh import OffMeshLinks
from ...numerics.arrays import Bools, Floats, Points, length, true_runs
from ...numerics.polylines import segment_lengths, without_repeats
from ...numerics.tolerances import ROUNDING
from ..search.walks import Walk
from .margins import Tightest
from .walkthrough import Leg

KEY_GAP = 0.02  # frames; keys that are much nearer count as one


@dataclass(frozen=True)
class Totals:
    """A route in figures. Times are in seconds."""

    arrival: float
    latest_start: float | None
    length: float
    seen: float  # for how long


@dataclass(frozen=True, eq=False)
class Route:
    """Times are in frames, each of `frame_time`."""

    walk: Walk
    seen: Bools  # (f,), on each frame until the arrival: whether it is noticed in any way
    wait_points: Points  # (w, 3)
    wait_frames: Floats  # (w, 2), when each begins and ends
    legs: list[Leg]  # to each key, switch and stop that it goes to, and to the goal
    latest_start: int | None  # how long the player may stay at the start; None if it is seen
    margin: int  # that it was planned with: the one asked for, or else the best
    frame_time: float  # seconds
    off_mesh: OffMeshLinks  # the jumps, drops and links that it takes, in order
    hands_off: Floats  # (u, 2), from and until when it is near a locked door, and leaves that shut
    bumps_into: str  # the first guard whose body it touches, if there is no way round

    @cached_property
    def positions(self) -> Points:
        """(f, 3), of the feet."""
        return self.walk.at(np.arange(len(self.seen)))

    @cached_property
    def crouch(self) -> Floats:
        """(f,)."""
        return self.walk.crouch_at(np.arange(len(self.seen)))

    @cached_property
    def path(self) -> Points:
        """(k, 3), its corners."""
        points = without_repeats(self.walk.points)
        steps = np.diff(points, axis=0)
        steps /= length(steps)[:, None]
        turns = length(np.diff(steps, axis=0)) > ROUNDING
        corners: Points = points[np.pad(turns, 1, constant_values=True)]
        return corners

    def key_frames(self, fps: float) -> Floats:
        """At `fps`: every frame until it arrives, and those between at which its motion changes."""
        walk, pace = self.walk, fps * self.frame_time
        frames = np.arange(math.ceil(walk.times[-1] * pace - ROUNDING) + 1, dtype=float)
        lasting = np.append(True, np.diff(walk.times) > ROUNDING)
        times, values = walk.times[lasting], np.column_stack([walk.points, walk.crouch])[lasting]
        rates = np.vstack([np.diff(values, axis=0) / np.diff(times)[:, None], np.zeros(4)])
        changes = times[1:][length(np.diff(rates, axis=0)) > 1e-5] * pace
        changes = changes[np.abs(changes - np.rint(changes)) > KEY_GAP]
        return np.union1d(frames, changes[np.diff(changes, prepend=-1) > KEY_GAP])

    def using_at(self, frames: Floats | float) -> Bools:
        """Whether a player who follows it holds the Use key."""
        return np.asarray(self.hands_off.ravel().searchsorted(frames, side="right") % 2 == 0)

    @property
    def crouched_stretches(self) -> list[Points]:
        """Of a route that is upright elsewhere."""
        walk = self.walk
        runs = true_runs(walk.crouch > 0) if (walk.crouch == 0).any() else ()
        stretches = (without_repeats(walk.points[first : last + 1]) for first, last in runs)
        return [stretch for stretch in stretches if len(stretch) > 1]

    @property
    def length(self) -> float:
        return float(segment_lengths(self.path).sum())

    @property
    def totals(self) -> Totals:
        step, latest = self.frame_time, self.latest_start
        arrival, seen = (len(self.seen) - 1) * step, float(self.seen.sum()) * step
        return Totals(arrival, None if latest is None else latest * step, self.length, seen)


@dataclass(frozen=True, eq=False)
class Difficulty:
    """In seconds."""

    margin: float  # by which the route may be walked early or late
    best_margin: float  # of any route
    tightest: Tightest | None
    legs: Sequence[Leg] = ()  # with their margins
