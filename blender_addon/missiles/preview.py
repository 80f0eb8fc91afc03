"""The volley as it would be baked now, for the overlay and the panel."""

from dataclasses import dataclass

import numpy as np
from bpy.types import Object

from ...core.missiles.flights import Flight, fly
from ...core.missiles.schedule import schedule_of
from ...core.missiles.walls import Strike, first_strikes
from ...core.work import finish
from ...core.world.level import AnimatedLevel
from ..context import Context
from ..live.results import Live
from ..reading.level import read_level
from ..scene.units import Clock
from .live import Shot, shot_of

# More paths than these are only a blur, and would make the sliders lag.
MOST_PREVIEWED = 200
MOST_PREVIEWED_TICKS = 100


@dataclass(frozen=True, eq=False)
class Preview:
    flights: list[Flight]
    strikes: dict[int, Strike]  # against the level as it is on this frame
    tick: float


def _read_shot(context: Context, obj: Object) -> tuple[Shot | None, float]:
    return shot_of(context.scene, obj), 1 / Clock.of(context.scene).fps


def _fly(inputs: tuple[Shot | None, float]) -> tuple[list[Flight], float]:
    shot, tick = inputs
    if shot is None:
        return [], tick
    schedule = finish(schedule_of(shot.volley, shot.ends, MOST_PREVIEWED))
    tick = max(tick, float((schedule.hits - schedule.launches).min()) / MOST_PREVIEWED_TICKS)
    return finish(fly(shot.volley, shot.ends, schedule, tick, np.eye(3))), tick


def _strike(inputs: tuple[tuple[list[Flight], float], AnimatedLevel]) -> Preview:
    (flights, tick), level = inputs
    return Preview(flights, finish(first_strikes(flights, level)) if flights else {}, tick)


_flights = Live(_read_shot, _fly)
preview_of: Live[Object, tuple[tuple[list[Flight], float], AnimatedLevel], Preview] = Live(
    lambda context, obj: (_flights(context, obj), read_level(context)), _strike
)
