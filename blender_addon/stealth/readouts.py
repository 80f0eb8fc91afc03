"""The figures that the Exposure, Route and Reach panels share."""

from collections.abc import Callable

from bpy.types import Scene

from ..baking.bakes import has_bake
from ..live.answers import Answers
from ..scene.settings import settings
from ..ui.panels import (
    Layout,
    readout,
)
from .bakes import EXPOSURE, ROUTE


def area_words(square_metres: float) -> str:
    return f"{square_metres:,.{int(square_metres < 99.95)}f} m²"


def shown_time_limit(scene: Scene, live: Answers | None) -> float:
    """Of the answers on show; 0 if there are none."""
    if live is not None:
        return live.time_limit
    is_baked = has_bake(scene, EXPOSURE) or has_bake(scene, ROUTE)
    return float(settings(scene).judged_time) if is_baked else 0.0


def total_row(
    layout: Layout,
    label: str,
    shown: Callable[[float], str],
    value: float,
    baked: float | None,
    draft: bool,
) -> None:
    """With how it differs from the `baked` one, where that shows."""
    change = "" if baked is None else shown(abs(value - baked))
    if baked is not None and change != shown(0.0):
        change = f"  ({'+' if value > baked else '−'}{change.partition(' ')[0]})"
    else:
        change = ""
    readout(layout, label, "≈ " * draft + shown(value) + change)
