"""The volley as it would be baked now, for the overlay and the panel."""

from dataclasses import dataclass, replace

import numpy as np
from bpy.types import Object

from ....core.missiles.avoidance.walls import Strike
from ....core.missiles.paths.flights import Flight
from ....core.missiles.paths.schedule import schedule_of
from ....core.missiles.plans import Plan, Planner, outcome_of
from ....core.work import finish
from ....core.world.level import AnimatedLevel
from ...context import Context
from ...live.results import Live
from ...reading.level import read_level
from ...scene.settings import settings
from ...scene.spirals import detached_numbers
from ...scene.units import Clock
from ..live import Shot, shot_of
from ..reading import stops_at_walls
from .refining import refined

# More paths than these are only a blur, and would make the sliders lag.
MOST_PREVIEWED = 200
MOST_PREVIEWED_TICKS = 100


@dataclass(frozen=True, eq=False)
class Preview:
    flights: dict[int, Flight]  # by missile number
    strikes: dict[int, Strike]  # against the level as it is on this frame
    is_final: bool = True  # False while detours and hits on surfaces are still being worked out


@dataclass(frozen=True, eq=False)
class _Inputs:
    plan: Plan
    is_final: bool
    level: AnimatedLevel
    tick: float
    stop_at_walls: bool
    detached: list[int]


def _read_shot(context: Context, obj: Object) -> tuple[Shot | None, float]:
    return shot_of(context.scene, obj), 1 / Clock.of(context.scene).fps


def _draft(inputs: tuple[Shot | None, float]) -> tuple[Shot, Planner, Plan] | None:
    """What is quick enough for every step of a drag: no level, and targets as points."""
    shot, tick = inputs
    if shot is None:
        return None
    schedule = finish(schedule_of(shot.volley, shot.ends, MOST_PREVIEWED))
    tick = max(tick, float((schedule.hits - schedule.launches).min()) / MOST_PREVIEWED_TICKS)
    planner = Planner(shot.volley, shot.ends, schedule, tick, np.eye(3))
    return shot, planner, finish(planner.plan())


_drafts = Live(_read_shot, _draft)


def _read(context: Context, obj: Object) -> _Inputs | None:
    if (draft := _drafts(context, obj)) is None:
        return None
    (shot, planner, plan), level, is_final = draft, read_level(context), True
    needs_level = bool(plan.coasts) or shot.volley.course.clearance is not None
    if needs_level or shot.shapes:
        planner = replace(planner, level=level if needs_level else None)
        better, is_final = refined(obj, planner, bool(shot.shapes))
        plan = better or plan
    stopping = stops_at_walls(settings(obj).spiral)
    detached = detached_numbers(obj, context.scene)
    return _Inputs(plan, is_final, level, planner.tick, stopping, detached)


def _preview(inputs: _Inputs | None) -> Preview:
    if inputs is None:
        return Preview({}, {})
    outcome = finish(outcome_of(inputs.plan, inputs.level, inputs.stop_at_walls, inputs.tick))
    flights = {n: flight for n, flight in enumerate(outcome.flights) if n not in inputs.detached}
    strikes = {n: strike for n, strike in outcome.strikes.items() if n in flights}
    return Preview(flights, strikes, inputs.is_final)


preview_of = Live(_read, _preview)
