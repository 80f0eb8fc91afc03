"""The volley as it would be baked now, for the overlay and the panel."""

from dataclasses import dataclass, replace

import numpy as np
from bpy.types import Object

from ....core.errors import EncounterError
from ....core.missiles.avoidance.walls import Strike
from ....core.missiles.paths.flights import Flight
from ....core.missiles.paths.schedule import schedule_of
from ....core.missiles.plans import Outcome, Plan, Planner, outcome_of
from ....core.work import Work, finish
from ....core.world.level import AnimatedLevel
from ...context import Context
from ...live.derived import Derived
from ...reading.level import read_level
from ...scene.settings import settings
from ...scene.spirals import detached_numbers
from ...scene.units import Clock
from ..live import Shot, shot_of
from ..reading import stops_at_walls
from .refining import Draft, Question, planning, refining

# More paths than these are only a blur, and would make the sliders lag. The other missiles are
# flown once the scene is at rest, and as many again are drawn of those that meet a wall.
MOST_PREVIEWED = 200
MOST_PREVIEWED_TICKS = 100


@dataclass(frozen=True, eq=False)
class Preview:
    flights: dict[int, Flight]  # by missile number
    strikes: dict[int, Strike]  # against the level as it is on this frame
    is_final: bool = True  # False until detours, hits on surfaces and every missile are worked out


@dataclass(frozen=True, eq=False)
class _Inputs:
    draft: Draft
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
    return _Inputs(draft, draft.plan, not found.is_draft, level, tick, stopping, detached)


def _preview(inputs: _Inputs | None) -> Preview:
    if inputs is None:
        return Preview({}, {})
    outcome = finish(outcome_of(inputs.plan, inputs.level, inputs.stop_at_walls, inputs.tick))
    is_whole = len(outcome.flights) == inputs.draft.shot.volley.total
    return _shown(outcome, inputs.detached, inputs.is_final and is_whole)


def _completing(inputs: _Inputs | None, preview: Preview) -> Work[Preview] | None:
    return _complete(inputs) if inputs and inputs.is_final and not preview.is_final else None


def _complete(inputs: _Inputs) -> Work[Preview]:
    shot = inputs.draft.shot
    schedule = yield from schedule_of(shot.volley, shot.ends)
    planner = replace(inputs.draft.planner, schedule=schedule, level=inputs.level)
    plan = yield from planning(inputs.draft, planner)
    outcome = yield from outcome_of(plan, inputs.level, inputs.stop_at_walls, inputs.tick)
    return _shown(outcome, inputs.detached, is_final=True)


def _shown(outcome: Outcome, detached: list[int], is_final: bool) -> Preview:
    strikes = {n: strike for n, strike in outcome.strikes.items() if n not in detached}
    first = range(min(len(outcome.flights), MOST_PREVIEWED))
    drawn = {*first, *sorted(strikes)[:MOST_PREVIEWED]}.difference(detached)
    return Preview({n: outcome.flights[n] for n in sorted(drawn)}, strikes, is_final)


_previews = Derived(_read, _preview, _completing)


def preview_of(context: Context, obj: Object) -> Preview:
    _previews.settled(context, obj)
    return _previews(context, obj)
