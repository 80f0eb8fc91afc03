"""How a won playtest compares with the best route."""

import time

import numpy as np
from bpy.types import Object

from ...core.errors import EncounterError
from ...core.missions.progress import Progress
from ...core.simulation.scenario import Scenario
from ...core.stealth.routing.route import Route
from ...core.work import Work
from ..context import Context
from ..live.answers import analysis
from ..live.judging import read_rounds
from ..reading.scenario import goal_of
from ..scene.settings import settings
from ..scene.units import metres

SLICE_SECONDS = 0.03
SAME_TIME = 0.05  # seconds


class Challenge:
    """The best route is the one that Find Route gives from where the player starts."""

    def __init__(self, scenario: Scenario, search: Work[Route]) -> None:
        self.scenario, self._search = scenario, search
        self._best: Route | str | None = None  # or why there is none

    def think(self, progress: Progress) -> None:
        """Seeks the best route for a moment. It waits for a win, so as not to slow the game."""
        deadline = time.perf_counter() + SLICE_SECONDS
        try:
            while progress.is_won and self._best is None and time.perf_counter() < deadline:
                next(self._search)
        except StopIteration as end:
            self._best = end.value
        except EncounterError as error:
            self._best = str(error)

    def comparison(self, progress: Progress) -> str | None:
        """Of a win with the best route, once that is known."""
        best, ending = self._best, progress.ending
        if best is None or ending is None or not progress.is_won:
            return None
        if isinstance(best, str):
            return f"There is no route to compare with. {best}"
        times = np.arange(len(best.positions)) * best.frame_time
        seconds = progress.time_of(best.positions, times)
        lag = ending.time - seconds
        yours = f"{abs(lag):.1f} s {'slower' if lag > 0 else 'faster'}"
        yours = yours if abs(lag) >= SAME_TIME else "as fast"
        route = (
            "No route is unseen. The least exposed" if best.seen.any() else "The best unseen route"
        )
        return f"{route} takes {seconds:.1f} s: you were {yours}"


def read_challenge(context: Context, player: Object) -> Work[Challenge | None]:
    """None if there is no goal, or nothing to do to reach it."""
    scene, stored = context.scene, settings(context.scene)
    if (goal := goal_of(scene)) is None:
        return None
    rounds, limit = yield from read_rounds(context, {"start": player, "goal": goal})
    scenario = rounds.scenario
    objectives = filter(None, (*scenario.mission.stops, scenario.mission.goal))
    assert scenario.start is not None
    standing = scenario.start.feet[None], scenario.player.body, scenario.level
    if all(one.is_touched(*standing)[0] for one in objectives):
        return None
    options = metres(stored, "cell_size", scene), limit, stored.route_stance, stored.route_margin

    def search() -> Work[Route]:
        return (yield from (yield from analysis().router(rounds, *options)).route())

    return Challenge(scenario, search())
