"""The volley as it would be baked now, for the overlay and the panel."""

from dataclasses import dataclass

import numpy as np
from bpy.types import Object

from ....core.errors import EncounterError
from ....core.missiles.avoidance.walls import Strike
from ....core.missiles.paths.flights import Flight
from ....core.missiles.paths.schedule import schedule_of
from ....core.missiles.plans import Plan, Planner, outcome_of
from ....core.work import finish
from ....core.world.level import AnimatedLevel
from ...context import Context
from ...live.derived import Derived
from ...reading.level import read_level
from ...scene.settings import settings
from ...scene.spirals import detached_numbers
from ...scene.units import Clock
from ..live import Shot, shot_of
from ..reading import stops_at_walls
from .refining import Draft, Question, refining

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


def _read_shot(context: Context, obj: Object) -> tuple[int, Shot | None, float]:
    return obj.session_uid, shot_of(context.scene, obj), 1 / Clock.of(context.scene).fps


def _draft(inputs: tuple[int, Shot | None, float]) -> Draft | None:
    """What is quick enough for every step of a drag."""
    uid, shot, tick = inputs
    if shot is None:
        return None
    schedule = finish(schedule_of(shot.volley, shot.ends, MOST_PREVIEWED))
    tick = max(tick, float((schedule.hits - schedule.launches).min()) / MOST_PREVIEWED_TICKS)
    planner = Planner(shot.volley, shot.ends, schedule, tick, np.eye(3))
    return Draft(uid, shot, planner, finish(planner.plan()))


_drafts = Derived(_read_shot, _draft)


def _read_plan(context: Context, obj: Object) -> Question:
    if (draft := _drafts(context, obj)) is None:
        return None
    needs_level = bool(draft.plan.coasts) or draft.shot.volley.course.clearance is not None
    return draft, read_level(context) if needs_level else None


_plans = Derived[Object, Question, None](_read_plan, lambda _: None, refining)


def _read(context: Context, obj: Object) -> _Inputs | None:
    if (draft := _drafts(context, obj)) is None:
        return None
    if (found := _plans.settled(context, obj)).problem is not None:
        raise EncounterError(found.problem)
    stopping = stops_at_walls(settings(obj).spiral)
    detached = detached_numbers(obj, context.scene)
    level, tick = read_level(context), draft.planner.tick
    return _Inputs(draft.plan, not found.is_draft, level, tick, stopping, detached)


def _preview(inputs: _Inputs | None) -> Preview:
    if inputs is None:
        return Preview({}, {})
    outcome = finish(outcome_of(inputs.plan, inputs.level, inputs.stop_at_walls, inputs.tick))
    flights = {n: flight for n, flight in enumerate(outcome.flights) if n not in inputs.detached}
    strikes = {n: strike for n, strike in outcome.strikes.items() if n in flights}
    return Preview(flights, strikes, inputs.is_final)


preview_of = Derived(_read, _preview)
