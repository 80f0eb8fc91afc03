"""Bursts: missiles that need no target, and fly out in a ring, a fan or a sphere."""

import math
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from ...numerics.arrays import UP, Floats, Points, unit
from .schedule import schedule_by_time
from .volley import Track, Volley, in_turn

Pattern: TypeAlias = Literal["RING", "FAN", "SPHERE"]

GOLDEN_ANGLE = math.pi * (3.0 - math.sqrt(5.0))


@dataclass(frozen=True)
class Burst:
    pattern: Pattern
    distance: float = 10.0  # metres that each missile flies
    angle: float = math.pi / 2  # between the outermost missiles of a fan

    def directions(self, count: int) -> Floats:
        """Unit directions (count, 3), as parts to the launcher's right, front and top."""
        places, heights = np.arange(count), np.zeros(count)
        if self.pattern == "RING":
            bearings = math.tau * places / count
        elif self.pattern == "FAN":
            bearings = self.angle * (places - (count - 1) / 2) / max(count - 1, 1)
        else:
            # A Fibonacci lattice, which gives each direction an equal share of the sphere.
            bearings, heights = GOLDEN_ANGLE * places, 1.0 - (2.0 * places + 1.0) / count
        widths = np.sqrt(1.0 - heights**2)
        return np.column_stack([widths * np.sin(bearings), widths * np.cos(bearings), heights])

    def targets(
        self,
        volley: Volley,
        launchers: tuple[Track, ...],
        fronts: tuple[Track, ...],
        tops: tuple[Track, ...],
    ) -> tuple[Track, ...]:
        """For each missile, a nameless target where its flight ends. Gravity lowers it."""
        schedule, missiles = schedule_by_time(volley), np.arange(volley.total)
        starts, front, top = (
            in_turn(tracks, missiles, schedule.launches) for tracks in (launchers, fronts, tops)
        )
        front = unit(front, (0.0, -1.0, 0.0))
        right = unit(np.cross(front, unit(top, UP)))
        axes = np.stack([right, front, np.cross(right, front)], axis=1)
        parts = self.directions(volley.count)[missiles % volley.count]
        stops: Points = starts + self.distance * np.einsum("ni,nij->nj", parts, axes)
        stops[:, 2] -= volley.course.gravity * (schedule.hits - schedule.launches) ** 2 / 2.0
        return tuple(Track("", np.zeros(1), stop[None]) for stop in stops)
