"""The bands of colour in which a layout map shows each measure. They suit the level's size."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..numerics.arrays import Floats, Ints
from ..plans.colormap import COLORMAP, Rgb

MEETING = 0  # the one blue of COLORMAP, which the other bands do not use
BOUNDS = np.arange(len(COLORMAP) - 2)
ROUND_STEPS = 1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10
TRAFFIC_BOUNDS = 0.01, 0.02, 0.04, 0.07, 0.1
SHOWN_TOTALS = (
    ("area", "Floor", "{:,.0f} m²"),
    ("mean_visible_area", "Mean View", "{:,.0f} m²"),
    ("longest_sight", "Longest Sight", "{:,.1f} m"),
    ("longest_walk", "Longest Walk", "{:,.1f} s"),
    ("first_meeting", "First Meeting", "{:,.1f} s"),
    ("peak_traffic", "Peak Traffic", "{:.0%}"),
)


@dataclass(frozen=True)
class Scale:
    attribute: str
    title: str
    bounds: tuple[float, ...]
    unit: str
    factor: float = 1.0  # from a value to that unit
    shows_meeting: bool = False

    @property
    def legend(self) -> list[tuple[str, Rgb]]:
        marks = [f"{bound * self.factor:,g}" for bound in self.bounds]
        spans = [f"Up to {marks[0]}", *map("–".join, pairwise(marks)), f"Over {marks[-1]}"]
        entries = list(zip((span + self.unit for span in spans), COLORMAP[1:], strict=True))
        return entries + [("Where they meet", COLORMAP[MEETING])] * self.shows_meeting

    def bands(self, values: Floats, meeting: Floats) -> Ints:
        """The index into COLORMAP of each cell."""
        bands = 1 + np.searchsorted(self.bounds, values)
        return np.where((meeting > 0) & self.shows_meeting, MEETING, bands)


def scale_for(attribute: str, totals: Mapping[str, float]) -> Scale:
    """For the map that has these `totals`."""
    if attribute == "visible_area":
        # Each is twice the last, so that a closet and a hall both show.
        doublings = math.floor(math.log2(max(totals.get("most_visible_area", 0), 1) / 30))
        bounds = 25 * 2.0 ** (doublings - BOUNDS[::-1])
        return Scale(attribute, "Visible area", tuple(map(_rounded, bounds)), " m²")
    if attribute == "longest_sight":
        return Scale(attribute, "Longest sight line", _even(totals.get("longest_sight", 0)), " m")
    if attribute == "walk_time":
        bounds_of_time, meets = _even(totals.get("longest_walk", 0)), "first_meeting" in totals
        return Scale(attribute, "Walk time", bounds_of_time, " s", shows_meeting=meets)
    return Scale(attribute, "Share of all walks", TRAFFIC_BOUNDS, "%", 100)


def _even(top: float) -> tuple[float, ...]:
    """Round steps, the last of which is under `top`."""
    wanted = max(top, 1) / (len(BOUNDS) + 0.5)
    digit = 10.0 ** math.floor(math.log10(wanted))
    step = max(step for step in ROUND_STEPS if step * digit <= wanted * 1.001) * digit
    return tuple((step * (BOUNDS + 1)).tolist())


def _rounded(value: float) -> float:
    return float(f"{value:.2g}")
