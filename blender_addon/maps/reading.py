"""Reads the scenario for a map that takes all that moves to be out of the way."""

from collections.abc import Mapping

from bpy.types import Object

from ...core.simulation.scenario import Scenario
from ...core.stealth.time_limit import WALK_STEP
from ...core.work import Work
from ..context import Context
from ..reading.scenario import read_scenario


def read_with_movers(
    context: Context, markers: Mapping[str, Object | None], *, in_bursts: bool = False
) -> Work[Scenario]:
    """For long enough that all which ever moves is known to, and a lift goes both ways."""
    scenario = yield from read_scenario(context, markers, 0.0, in_bursts=in_bursts)
    cycle = scenario.level.cycle
    if until := cycle.lead + 2 * min(cycle.period, max(cycle.longest_round, WALK_STEP)):
        scenario = yield from read_scenario(context, markers, until, in_bursts=in_bursts)
    return scenario
