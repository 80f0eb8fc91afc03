"""Runs every check on a scenario."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..errors import EncounterError
from ..navigation.floor import OffFloor
from ..navigation.query.falls import Fall, falls_from
from ..navigation.query.obstacles import Unreachable
from ..simulation.rounds import Rounds
from ..simulation.scenario import Scenario
from ..stealth.analysis import Analysis
from ..stealth.routing.layers import Stance
from ..stealth.routing.margins import margin_frames
from ..stealth.routing.moving_parts import fleeting_nodes
from ..stealth.routing.risks import TooManyRuns
from ..stealth.routing.router import Router
from ..stealth.states.reachable_states import Reachable
from ..stealth.states.regions import regions_of
from ..stealth.verdict import Verdict, verdict_of
from ..work import PAUSE, Work, part
from .findings import Finding, Report, at
from .out_of_reach import loose_ends, never_reached, sealed_rooms
from .stuck import ways_to_get_stuck


def check_level(
    analysis: Analysis,
    rounds: Rounds,
    cell_size: float,
    limit: float,
    stance: Stance,
    margin: float,
) -> Work[Report]:
    """From the scenario's start. `margin` is the least, in seconds, that the level should allow."""
    scenario = rounds.scenario
    survey, locks = yield from part(analysis.survey_all(rounds, cell_size, stance), 0.0, 0.2)
    fleeting = yield from fleeting_nodes(survey.course, survey.level)
    regions = yield from regions_of(survey.course, locks, scenario.mission, survey.level, fleeting)
    work = Reachable(regions, scenario.any_order, scenario.goal is not None).search()
    found, report = (yield from part(work, 0.2, 0.3)), Report([])
    if scenario.goal is not None:
        routing = analysis.router(rounds, cell_size, limit, stance)
        report = yield from part(_mission(scenario, routing, margin), 0.3, 0.95)

    findings, told = list(report.findings), {one.name for one in report.findings}
    told |= {scenario.goal.name} if scenario.goal and not report.is_winnable else set()
    for finding in (*loose_ends(scenario, locks), *never_reached(found, survey.level)):
        if finding.name not in told:
            findings.append(finding)
            told.add(finding.name)
    findings += ways_to_get_stuck(found, survey.level)
    yield PAUSE
    floor = survey.layers[-1].floor
    reached = np.isin(floor.keys, survey.course.layers[-1].floor.keys)
    falls = falls_from(floor, reached, scenario.player.body, survey.level)
    yield PAUSE
    findings += [*sealed_rooms(floor, reached, falls), *map(_fall, falls), *_patrols(rounds)]
    return replace(report, findings=findings)


def _mission(scenario: Scenario, routing: Work[Router], margin: float) -> Work[Report]:
    goal, stops = scenario.goal, {one.place[1]: one for one in scenario.stops}
    assert goal is not None
    try:
        router = yield from routing
        best = yield from router.best_margin()
        route = None if best else (yield from router.route())
    except TooManyRuns:
        raise
    except Unreachable as refusal:
        name = refusal.culprit or stops.get(refusal.names[1], goal).name
        return Report([Finding("UNREACHABLE", str(refusal), refusal.place, name)], False)
    except EncounterError as refusal:
        marker = stops.get(refusal.name, goal) if isinstance(refusal, OffFloor) else goal
        return Report([Finding("UNREACHABLE", str(refusal), marker.feet, marker.name)], False)
    if route is None:
        assert best is not None
        gap, findings = 1 / scenario.sample_rate, []
        if best.frames < margin_frames(margin, gap):
            place, cause = (
                (best.tightest.place, best.tightest.cause) if best.tightest else (goal.feet, "")
            )
            words = f"The best margin is {best.frames * gap:.2f} s, under the {margin:.2f} s wanted"
            findings.append(
                Finding("MARGIN", words + f": '{cause}' sets it" * bool(cause), place, cause)
            )
        return Report(findings, True, best.frames * gap, Verdict("UNSEEN"))
    verdict, findings = (yield from verdict_of(scenario, route)), []
    legs = [leg for leg in route.legs if leg.noticed_at is not None]
    if legs and (verdict.word == "SPOTTED" or margin):
        leg = next((one for one in legs if one.cause == verdict.guard), legs[0])
        assert leg.noticed_at is not None
        guard = verdict.guard or leg.cause  # neither, if it is noticed only between two frames
        by = f" by '{guard}'" * bool(guard)
        words = (
            f"{router.none_unseen}: on the way to"
            f" '{leg.name}', the least exposed is {verdict.word.lower()}{by}"
            f" at {at(leg.noticed_at)}"
        )
        findings.append(Finding("MARGIN", words, leg.noticed_at, guard))
    return Report(findings, True, None, verdict)


def _fall(fall: Fall) -> Finding:
    depth = f"{fall.depth:.1f} m" if math.isfinite(fall.depth) else "out of the level"
    edge = f"{math.ceil(fall.length)} m of open edge"
    words = f"A player can fall {depth} over {edge} at {at(fall.place)}"
    return Finding("FALL", words, fall.place)


def _patrols(rounds: Rounds) -> Iterator[Finding]:
    for actor, solo in zip(rounds.scenario.actors, rounds.solos, strict=True):
        for faults in solo.faults:
            for words, places in faults.told(actor.name):
                yield Finding("PATROL", f"{words} at {at(places[0])}", places[0], actor.name)
