"""Live: keeps the map and the route up with the scene, first as a draft and then exactly."""

import math
import time
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import cast

from bpy.types import Scene

from ...core.simulation.rounds import Rounds
from ...core.simulation.scenario import Scenario
from ...core.stealth.routing.distinct import distinct_routes
from ...core.stealth.routing.layers import Stance
from ...core.stealth.routing.route import Route
from ...core.stealth.routing.router import Router
from ...core.stealth.routing.ways import ways_along
from ...core.stealth.verdict import verdict_of
from ...core.work import Result, Work
from ..context import Context
from ..live import scheduler
from ..live.answers import Answers, analysis, answers
from ..live.derived import Derived, Found, Pace, found_by
from ..live.judging import is_known, reading_time
from ..reading.scenario import read_scenario
from ..scene import changes
from ..scene.settings import peek, settings
from ..scene.units import metres
from .answers import mission_markers

ROUTE_PATIENCE = 0.05  # seconds


@dataclass(frozen=True, eq=False)
class _Question:
    live: Answers = field(compare=False)
    scenario: Scenario = field(compare=False)
    parts: object  # of the scenario, whose level is a new one each time
    options: tuple[float, Stance, float, int]


def _read(context: Context, scene: Scene) -> Work[_Question]:
    stored = settings(scene)
    until = reading_time(stored.time_limit or answers(scene.session_uid).read_for)
    scenario = yield from read_scenario(context, mission_markers(scene), until, in_bursts=True)
    parts = scenario.level.contents, {**vars(scenario), "level": None}
    options = (
        metres(stored, "cell_size", scene),
        stored.route_stance,
        stored.route_margin,
        stored.route_count,
    )
    return _Question(answers(scene.session_uid), scenario, parts, options)


def _draft(question: _Question) -> Work[Rounds]:
    question.live.is_behind = True
    yield 0.0
    rounds = yield from analysis().rounds(question.scenario)
    question.live.rounds = Found(rounds)
    yield from _answer(question, rounds, draft=True)
    question.live.is_behind = False
    return rounds


def _exact(question: _Question, rounds: Rounds) -> Work[Rounds]:
    yield from _answer(question, rounds, draft=False)
    return rounds


_live = Derived[Scene, _Question, Rounds](_read, _draft, _exact, pace=Pace.DRAFT)


def live_answers(context: Context) -> Answers | None:
    """The latest, if Live is on. Safe in draw code, which is what keeps them coming."""
    scene = context.scene
    if not peek(scene, "use_live"):
        _live.forget(context, scene)
        return None
    live, problem = answers(scene.session_uid), _live.latest(context, scene).problem
    if problem is not None and live.rounds.problem != problem:
        vars(live).update(vars(Answers(rounds=Found(problem=problem))))
    return live


def _answer(question: _Question, rounds: Rounds, *, draft: bool) -> Work[None]:
    live, (cell_size, stance, margin, count) = question.live, question.options
    limit = yield from analysis().time_limit(rounds, cell_size, stance, draft=draft)
    live.time_limit = limit
    if not is_known(rounds, limit):
        live.read_for = limit
        changes.note_edit()  # so that the keys are read again, for long enough
        scheduler.redraw()
        return
    work = analysis().exposure_map(rounds, cell_size, limit, draft=draft)
    live.exposure = replace((yield from found_by(work)), is_draft=draft)
    live.route, live.ways = replace(live.route, is_draft=True), replace(live.ways, is_draft=True)
    live.difficulty, live.verdict, live.distinct = Found(), Found(), Found()
    scheduler.show_result()
    if rounds.scenario.start is None or rounds.scenario.goal is None:
        live.route, live.ways = Found(), Found()
        return

    def search() -> Work[tuple[Router, Route]]:
        options = cell_size, limit, stance, margin
        router = yield from analysis().router(rounds, *options, draft=draft)
        if not draft and (rough := (yield from router.rough_route())):
            live.route = Found(rough, is_draft=True)
            scheduler.show_result()
        return router, (yield from router.route())

    found = yield from found_by(_unless_dragged(search(), ROUTE_PATIENCE if draft else math.inf))
    if found.result is None and found.problem is None:
        return
    router, route = found.result or (None, None)
    live.route = Found(route, found.problem, draft, found.error)
    scheduler.show_result()
    if router is None or route is None:
        live.ways = Found(is_draft=draft)
        return
    walks = [route.walk] * (not route.seen.any())
    live.ways = Found((yield from ways_along(router.course, walks)), is_draft=draft or count > 1)
    scheduler.show_result()
    if draft:
        return
    live.verdict = Found((yield from verdict_of(rounds.scenario, route)))
    live.difficulty = Found((yield from router.difficulty(route)))
    scheduler.show_result()
    live.distinct = Found(distinct := (yield from distinct_routes(router, route, count)))
    walks += [one.route.walk for one in distinct.routes[1:]]
    live.ways = Found((yield from ways_along(router.course, walks)))
    scheduler.show_result()


def _unless_dragged(work: Work[Result], patience: float) -> Work[Result | None]:
    """A slow route gives way to the next edit, so that the map keeps up with a drag."""
    revision, deadline = changes.revisions.edits, time.perf_counter() + patience
    with closing(work):
        while changes.revisions.edits == revision or time.perf_counter() < deadline:
            try:
                yield next(work)
            except StopIteration as end:
                return cast(Result, end.value)
    return None
