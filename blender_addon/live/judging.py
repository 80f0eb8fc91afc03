"""Reads the scenario for as long as its maps, routes and checks are judged."""

import math
from collections.abc import Mapping

from bpy.types import Object

from ...core.checks.findings import Report
from ...core.checks.level_check import check_level
from ...core.errors import EncounterError
from ...core.simulation.rounds import Rounds
from ...core.stealth.routing.margins import LONGEST_MARGIN
from ...core.stealth.time_limit import automatic_limit
from ...core.work import Work, part
from ..context import Context
from ..reading.scenario import figures_of, read_scenario
from ..scene.objects import alive
from ..scene.settings import settings
from ..scene.units import metres
from .answers import analysis

READING_STEP = 12.0  # seconds


def reading_time(time_limit: float) -> float:
    """A margin looks past the limit. It is rounded up, so that a small change reads nothing new."""
    return math.ceil((time_limit + LONGEST_MARGIN + 1) / READING_STEP) * READING_STEP


def is_known(rounds: Rounds, time_limit: float) -> bool:
    return rounds.scenario.known_until >= time_limit + LONGEST_MARGIN


def judge_level(context: Context) -> Work[Report]:
    """All the checks, from the route's start or else the player."""
    scene, stored = context.scene, settings(context.scene)
    if not (figures := figures_of(scene)):
        raise EncounterError("There is nowhere to start from: add a player, or choose a Start")
    markers = {"start": figures[-1], "goal": alive(stored.route_goal, scene)}
    rounds, limit = yield from part(read_rounds(context, markers), 0.0, 0.15)
    options = metres(stored, "cell_size", scene), limit, stored.route_stance, stored.route_margin
    return (yield from part(check_level(analysis(), rounds, *options), 0.15, 1.0))


def read_rounds(
    context: Context, markers: Mapping[str, Object | None]
) -> Work[tuple[Rounds, float]]:
    """With the time limit. An automatic one comes from what is read, so it may read twice."""
    stored = settings(context.scene)
    options = metres(stored, "cell_size", context.scene), stored.route_stance
    limit = stored.time_limit or stored.judged_time
    while True:
        scenario = yield from part(read_scenario(context, markers, reading_time(limit)), 0.0, 0.5)
        rounds = yield from analysis().rounds(scenario)
        # Until its keys have been read, a door would be taken for a wall.
        if is_known(rounds, limit := scenario.time_limit or automatic_limit(rounds, 0.0)):
            limit = yield from analysis().time_limit(rounds, *options)
        if is_known(rounds, limit):
            return rounds, limit
