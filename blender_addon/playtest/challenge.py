"""A playtest's mission: the route's stops and goal, and how a win compares with the best route."""

import time

import numpy as np
from bpy.types import Object

from ...core.errors import EncounterError
from ...core.missions.progress import Progress
from ...core.missions.rules import Mission, Objective
from ...core.simulation.scenario import Scenario
from ...core.stealth.routing.route import Route
from ...core.work import Work
from ..context import Context
from ..live.answers import analysis
from ..live.judging import read_rounds
from ..reading.objectives import read_objectives
from ..reading.scenario import stops_of
from ..scene.objects import alive
from ..scene.settings import settings
from ..scene.units import metres

SLICE_SECONDS = 0.03
SAME_TIME = 0.05  # seconds


class Challenge:
    """The best route is the one that Find Route gives from where the player starts."""

    def __init__(
        self, objectives: list[Objective], scenario: Scenario, search: Work[Route]
    ) -> None:
        self._mission = Mission(objectives[-1], tuple(objectives[:-1]))
        self._level, self._body, self._search = scenario.level, scenario.player.body, search
        self._best: Route | str | None = None  # or why there is none
        self.restart()

    def restart(self) -> None:
        self.progress = Progress(self._mission, self._level, self._body)

    def think(self) -> None:
        """Seeks the best route for a moment. It waits for a win, so as not to slow the game."""
        deadline = time.perf_counter() + SLICE_SECONDS
        try:
            while self.progress.is_won and self._best is None and time.perf_counter() < deadline:
                next(self._search)
        except StopIteration as end:
            self._best = end.value
        except EncounterError as error:
            self._best = str(error)

    @property
    def comparison(self) -> str | None:
        """Of a win with the best route, once that is known."""
        best = self._best
        if best is None or not self.progress.is_won:
            return None
        if isinstance(best, str):
            return f"There is no route to compare with. {best}"
        times = np.arange(len(best.positions)) * best.frame_time
        seconds = self.progress.time_of(best.positions, times)
        lag = self.progress.deeds[-1].time - seconds
        yours = f"{abs(lag):.1f} s {'slower' if lag > 0 else 'faster'}"
        yours = yours if abs(lag) >= SAME_TIME else "as fast"
        route = (
            "No route is unseen. The least exposed" if best.seen.any() else "The best unseen route"
        )
        return f"{route} takes {seconds:.1f} s: you were {yours}"


def read_challenge(context: Context, player: Object) -> Work[Challenge | None]:
    """None if there is no goal, or nothing to do to reach it."""
    scene, stored = context.scene, settings(context.scene)
    if (goal := alive(stored.route_goal, scene)) is None:
        return None
    rounds, limit = yield from read_rounds(context, {"start": player, "goal": goal})
    scenario = rounds.scenario
    objectives = read_objectives(context, [*stops_of(scene), goal], scenario.ground())
    assert scenario.start is not None
    standing = scenario.start.feet[None], scenario.player.body, scenario.level
    if all(one.is_touched(*standing)[0] for one in objectives):
        return None
    options = metres(stored, "cell_size", scene), limit, stored.route_stance, stored.route_margin

    def search() -> Work[Route]:
        return (yield from (yield from analysis().router(rounds, *options)).route())

    return Challenge(objectives, scenario, search())
