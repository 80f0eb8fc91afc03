"""Stairs and ramps, and the wells that they need."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..movement.body import Body
from .frames import SAME_PLACE, Bounds, Frame, Rect
from .shapes import Shape, prism

FLIGHT_WIDTH = 1.4  # metres
USUAL_RISER = 0.2  # metres; lower where the body's step is
LEAST_RISE = LEAST_RUN = 0.05  # metres
MOST_RISERS = 1000
SPARE_HEADROOM = 0.3  # metres over the head, where a well begins


@dataclass(frozen=True)
class Flight:
    frame: Frame  # at the middle of its foot. It climbs along X
    run: float
    rise: float
    width: float
    body: Body
    is_ramp: bool = False

    @property
    def risers(self) -> int:
        tallest = min(USUAL_RISER, self.body.step)
        return min(max(math.ceil((self.rise - SAME_PLACE) / tallest), 1), MOST_RISERS)

    @property
    def slope(self) -> float:
        return math.atan2(self.rise, self.run)

    @property
    def top(self) -> float:
        return self.frame.z + self.rise

    def stretch(self, start: float = 0.0) -> Rect:
        return start, -self.width / 2, self.run, self.width / 2

    @cached_property
    def bounds(self) -> Bounds:
        """With its headroom."""
        return self.frame.bounds(self.stretch(), 0.0, self.rise + self.body.height + LEAST_RISE)

    @cached_property
    def shape(self) -> Shape:
        profile = [(0.0, 0.0), (self.run, 0.0), (self.run, self.rise)]
        count = 0 if self.is_ramp else self.risers
        for step in reversed(range(count)):
            front = self.run * step / count
            profile += [(front, self.rise * (step + up) / count) for up in (1, 0) if step + up]
        return prism(profile, self.width)

    def well(self, underside: float, upper_side: float) -> Rect | None:
        """What must go of a slab between these heights, for the body to climb upright."""
        if upper_side < self.frame.z + LEAST_RISE or underside >= self.bounds[5]:
            return None
        clear = underside - self.frame.z - self.body.height - SPARE_HEADROOM
        # The body stands on the highest tread under it, and its back trails behind that.
        start = self.run * (clear / self.rise - 1 / self.risers) - 2 * self.body.radius
        return self.stretch(max(start, 0.0))

    def last_tread(self) -> tuple[Rect, float, float]:
        """With the heights that it spans. It would flicker in a threshold that it lies in."""
        count = self.risers
        return self.stretch(self.run * (1 - 1 / count)), self.top - self.rise / count, self.top

    @cached_property
    def steepest(self) -> float:
        """The slope up to which the body climbs it.

        To get on to a tread, it must be clear of every riser ahead that is too high to step on.
        """
        body, riser = self.body, self.rise / self.risers
        if self.is_ramp:
            return body.max_slope
        treads_ahead = np.arange(1, self.risers)
        tops = (treads_ahead + 1) * riser
        # The capsule's round lower end begins a step above its feet.
        under_waist = (body.step + body.radius - tops).clip(0, body.radius)
        widths = np.sqrt(body.radius**2 - under_waist**2)
        reaches = np.where(under_waist > 0, np.minimum(widths, body.legs_at(tops)), widths)
        return math.atan2(riser, (reaches / treads_ahead).max(initial=0.0))

    def problem(self) -> str | None:
        if self.slope > self.steepest:
            slope, most = map(math.degrees, (self.slope, self.steepest))
            return f"Too steep: {slope:.1f}°, and the player climbs {most:.1f}°"
        return too_narrow(self.width, self.body)


def flight_width(body: Body) -> float:
    return max(FLIGHT_WIDTH, 4 * body.radius)


def too_narrow(width: float, body: Body) -> str | None:
    if width < 2 * body.radius - SAME_PLACE:
        return f"Too narrow: {width:.2f} m, and the player is {2 * body.radius:.2f} m wide"
    return None


def flight_frame(start: tuple[float, ...], end: tuple[float, ...]) -> tuple[Frame, float, float]:
    """The frame, run and rise of a flight between two points, whichever is the higher."""
    foot, head = sorted((start, end), key=lambda point: point[2])
    x, y, rise = (high - low for low, high in zip(foot, head, strict=True))
    return Frame(foot[0], foot[1], foot[2], math.atan2(y, x)), math.hypot(x, y), rise
