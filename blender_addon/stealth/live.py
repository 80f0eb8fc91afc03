"""Live: keeps the map and the route up with the scene, first as a draft and then exactly."""

from contextlib import closing
from dataclasses import replace

from ...core.errors import EncounterError
from ...core.numerics.equality import same
from ...core.simulation.rounds import Rounds
from ...core.simulation.scenario import Scenario
from ...core.stealth.routing.layers import Stance
from ...core.stealth.routing.route import Mission, Route
from ...core.work import Result, Work
from ..context import Context, current_context
from ..live import scheduler
from ..live.answers import Answers, Found, analysis, answers
from ..reading.scenario import read_scenario
from ..scene import changes
from ..scene.roles import the_player
from ..scene.settings import peek, settings
from ..scene.units import metres
from .bakes import pointed_at


def live_answers(context: Context) -> Answers | None:
    """The latest, if Live is on. Safe in draw code, which is what keeps them coming."""
    uid = context.scene.session_uid
    if not peek(context.scene, "use_live"):
        scheduler.cancel((_draft, uid))
        if scheduler.is_busy((_answer, uid)):
            scheduler.cancel((_answer, uid))
            answers(uid).question = None
        return None
    changes.catch_up(context)
    scheduler.start_if_edited(
        (_draft, uid), answers(uid).revision, _draft(uid), scheduler.Urgency.DRAFT
    )
    return answers(uid)


def _draft(uid: int) -> Work[None]:
    """Once the scenario is read, an edit no longer stops it: a drag would never get a picture."""
    live, read = answers(uid), (yield from _found(_read(uid)))
    if read.result is None and read.problem is None:
        scheduler.redraw()
        return
    live.revision = changes.revisions.edits
    if read.result is None:
        scheduler.cancel((_answer, uid))
        live.question, live.exposure, live.route = None, Found(), Found()
        live.ways, live.difficulty = Found(), Found()
        live.rounds = Found(problem=read.problem)
        scheduler.show_result()
        return
    scenario, stored = read.result, settings(current_context().scene)
    cell_size = metres(stored, "cell_size", stored.id_data)
    options = cell_size, stored.route_stance, stored.route_margin
    level = scenario.level
    over_time = level.fixed, level.poses, level.pose_of_sample
    question = over_time, {**vars(scenario), "level": None}, options
    if same(question, live.question):
        return
    scheduler.cancel((_answer, uid))
    live.question = None
    yield 0.0
    live.rounds = yield from _found(analysis().rounds(scenario))
    if (rounds := live.rounds.result) is not None:
        yield from _answer(live, rounds, *options, draft=True)
        exact = _answer(live, rounds, *options, draft=False)
        scheduler.start((_answer, uid), exact, scheduler.Urgency.EXACT)
    live.question = question
    scheduler.show_result()


def _answer(
    live: Answers, rounds: Rounds, cell_size: float, stance: Stance, margin: float, *, draft: bool
) -> Work[None]:
    work = analysis().exposure_map(rounds, cell_size, draft=draft)
    live.exposure = replace((yield from _found(work)), is_draft=draft)
    live.route, live.ways = replace(live.route, is_draft=True), replace(live.ways, is_draft=True)
    live.difficulty = Found()
    scheduler.show_result()
    if rounds.scenario.start is None or rounds.scenario.goal is None:
        live.route, live.ways = Found(), Found()
        return

    def search() -> Work[tuple[Mission, Route]]:
        mission = yield from analysis().mission(rounds, cell_size, stance, margin, draft=draft)
        return mission, (yield from mission.route())

    found = yield from _found(search())
    mission, route = found.result or (None, None)
    live.route = Found(route, found.problem, draft, found.error)
    scheduler.show_result()
    if mission is None or route is None:
        live.ways = Found(is_draft=draft)
        return
    if not draft or peek(current_context().scene, "exposure_shown") == "WAYS_THROUGH":
        live.ways = Found((yield from mission.ways(route)), is_draft=draft)
        scheduler.show_result()
    if not draft:
        live.difficulty = Found((yield from mission.difficulty(route)))
        scheduler.show_result()


def _found(work: Work[Result | None]) -> Work[Found[Result]]:
    try:
        return Found((yield from work))
    except EncounterError as error:
        return Found(problem=str(error), error=error.with_traceback(None))


def _read(uid: int) -> Work[Scenario | None]:
    """None if the scene was edited before all of it was read."""
    context = current_context()
    scene = context.scene
    if scene.session_uid != uid:
        return None
    markers = {
        "reach_from": pointed_at(scene, "exposure_start"),
        "start": pointed_at(scene, "route_start") or the_player(scene),
        "goal": pointed_at(scene, "route_goal"),
    }
    with closing(read_scenario(context, markers, in_bursts=True)) as work:
        while True:
            try:
                share = next(work)
            except StopIteration as end:
                scenario: Scenario = end.value.scenario
                return scenario
            revision = changes.revisions.edits
            yield share
            changes.catch_up(context)
            if changes.revisions.edits != revision or context.scene.session_uid != uid:
                return None
