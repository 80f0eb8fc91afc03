"""Works out all that a review shows from the scene as it is. It reads no bake."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from ...core.checks.findings import Report
from ...core.errors import EncounterError
from ...core.review.contents import Contents
from ...core.review.page import Review
from ...core.review.standing import standing_of
from ...core.review.timeline import level_at, timeline_of, without_markers
from ...core.stealth.routing.distinct import distinct_routes
from ...core.work import Work, part
from ..context import Context
from ..live.answers import analysis
from ..live.judging import judge_level, read_rounds
from ..maps.layouts import read_question
from ..maps.plans import plan_guards, plan_of
from ..reading.guards import stances_of
from ..reading.scenario import figures_of
from ..scene.formats import require_known_format
from ..scene.objects import alive
from ..scene.settings import settings
from ..scene.units import metres


def read_review(context: Context, report: Report | None = None) -> Work[Review]:
    """`report` is that of `judge_level`, if the caller has it already."""
    scene, stored = context.scene, settings(context.scene)
    require_known_format(scene)
    cell_size, figures = metres(stored, "cell_size", scene), figures_of(scene)
    markers = {
        "reach_from": alive(stored.exposure_start, scene),
        "start": figures[-1] if figures else None,
        "goal": alive(stored.route_goal, scene),
    }
    rounds, limit = yield from part(read_rounds(context, markers), 0.0, 0.05)
    contents, notes, route = Contents(), list(rounds.notes), None

    @contextmanager
    def lacking(what: str) -> Iterator[None]:
        try:
            yield
        except EncounterError as error:
            notes.append(f"{what}. {error}")

    if report is None:
        with lacking("The level was not checked"):
            report = yield from part(judge_level(context), 0.05, 0.2)
    if report is not None and report.is_winnable:
        work = analysis().router(rounds, cell_size, limit, stored.route_stance, stored.route_margin)
        router = yield from part(work, 0.2, 0.25)
        route = yield from part(router.route(), 0.25, 0.3)
        difficulty = yield from part(router.difficulty(route), 0.3, 0.35)
        contents.add_route(route, difficulty, rounds.scenario.stops)
        others = distinct_routes(router, route, stored.route_count)
        contents.add_other_routes((yield from part(others, 0.35, 0.4)))
    if rounds.guards:
        with lacking("There is no exposure map"):
            mapping = analysis().exposure_map(rounds, cell_size, limit)
            exposure = yield from part(mapping, 0.4, 0.45)
            contents.add_exposure(exposure, len(rounds.guards))
            notes += exposure.notes
    with lacking("There is no layout map"):
        question = yield from read_question(context, scene)
        layout = yield from part(question.answer(), 0.45, 0.6)
        contents.add_layout(layout)
        notes += layout.notes

    level = without_markers(rounds.scenario)
    guards = yield from plan_guards(context, rounds, level_at(level, 0.0), 0.0, limit)
    built = level.fixed.joined(level.at(0.0))
    plan = yield from part(plan_of(context, rounds, built, guards, contents.shadings), 0.6, 0.65)
    playing = timeline_of(rounds, route, limit, plan.storeys, stances_of(scene))
    timeline = yield from part(playing, 0.65, 1.0)
    return Review(
        replace(plan, route=contents.route),
        timeline,
        standing_of(report or Report([]), rounds.scenario.lose_on),
        contents.legs,
        report.findings if report else None,
        contents.totals,
        [*dict.fromkeys(notes)],
    )
