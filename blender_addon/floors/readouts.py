"""A ball's results in words, for its panel and its labels."""

import math
from dataclasses import dataclass

from bpy.types import Object

from ...core.ball.trajectory import Ending, Trajectory
from ..context import Context
from ..scene.settings import peek
from ..viewport.drawing import Color
from .balls import live_overlap, read_footprint

UNTAGGED_COLOR: Color = (0.55, 0.55, 0.58, 1.0)
# A smaller share of the disc is the rounding along a seam.
LEAST_SHARE = 1e-6


@dataclass(frozen=True)
class Row:
    name: str
    area: float  # m²
    share: float
    error: float  # m², the standard error of an estimate, or 0


def live_rows(context: Context, ball: Object) -> list[Row]:
    """What lies under the ball: its surfaces, then untagged blockers, then no floor."""
    overlap = live_overlap(context, ball)
    sampling = read_footprint(ball, context.evaluated_depsgraph_get()).sampling
    names = [surface.name for surface in peek(context.scene, "surfaces") or ()]
    areas, disc = [*overlap.areas[0], overlap.untagged[0], overlap.no_floor[0]], overlap.discs[0]
    rows = []
    for name, area in zip([*names, "Untagged", "No floor"], areas, strict=True):
        if area > LEAST_SHARE * disc:
            error = sampling.standard_errors(area / disc) * disc if sampling else 0.0
            rows.append(Row(name, area, area / disc, float(error)))
    return rows


def square_metres(area: float) -> str:
    """To about four digits, without an exponent."""
    decimals = 0 if area <= 0 else min(max(3 - math.floor(math.log10(area)), 0), 5)
    return f"{area:,.{decimals}f} m²"


def stopping_distance(trajectory: Trajectory) -> str:
    return {
        Ending.STOPS: f"{trajectory.distance:.2f} m",
        Ending.FALLS: "falls off",
        Ending.ROLLS_ON: f"over {trajectory.distance:.0f} m",
    }[trajectory.ending]
