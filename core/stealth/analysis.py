"""From a scenario to its exposure map, reach and route, redoing only what an edit has touched."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..errors import EncounterError
from ..navigation.cropping import surroundings
from ..navigation.graph import Navigator
from ..navigation.grid import FINE_SPACING, walking_cell_size
from ..navigation.obstacles import why_unreachable
from ..numerics.arrays import UP, Points
from ..numerics.equality import ByIdentity
from ..perception.gazes import Gazes
from ..perception.perception import Caches, Perception
from ..perception.watch import Watch
from ..simulation.rounds import Rounds, RoundsCache
from ..simulation.scenario import Marker, Scenario
from ..work import Work, part
from ..world.level import AnimatedLevel
from .cells import Cells, map_cells, on_lattice, require_floor
from .ends import far_ends
from .exposure import Exposure, exposure
from .reach import ReachMap, reach_map
from .route import Route, find_route

DRAFT_FRAMES = 32  # a draft looks at about this many, evenly spread
LONGEST_DRAFT_GAP = 1.0  # seconds; a longer range gets more frames


@dataclass(frozen=True, eq=False)
class ExposureMap(ByIdentity):
    cells: Cells
    exposure: Exposure  # standing, and crouched
    frame_time: float  # seconds that each frame of `exposure` stands for

    def attributes(self, stance: int) -> dict[str, Any]:
        """A value for each cell, by the names of the baked map's attributes."""
        return {
            "exposure": self.exposure.share_seen[stance],
            "safe_window": self.exposure.safe_frames[stance] * self.frame_time,
            "guards": self.exposure.guard_counts[stance],
        }

    def totals(self, stance: int) -> dict[str, float]:
        """By the names of the baked map's properties."""
        shares, cell_area = self.exposure.share_seen[stance], self.cells.size**2
        return {
            "area_never_seen": float((shares == 0).sum() * cell_area),
            "area_always_seen": float((shares == 1).sum() * cell_area),
            "mean_exposure": float(shares.mean()),
        }

    @property
    def area(self) -> float:
        return len(self.cells.centres) * self.cells.size**2


class Analysis:
    """Its answers are those of a new one, whatever it was asked before."""

    def __init__(self) -> None:
        self._rounds, self._navigator = RoundsCache(), Navigator()
        self._caches = {draft: Caches() for draft in (False, True)}

    def rounds(self, scenario: Scenario) -> Work[Rounds]:
        return self._rounds.rounds(scenario)

    def exposure_map(
        self, rounds: Rounds, cell_size: float, *, draft: bool = False
    ) -> Work[ExposureMap]:
        scenario, start = rounds.scenario, rounds.scenario.reach_from
        watch = self._perception(rounds, [start], draft).sight
        gaits, occupied = [scenario.player.gait()], _occupied(watch, [start])
        links = scenario.links if start else ()
        work = self._navigator.graph(watch.level, gaits, links, cell_size, occupied)
        graph = yield from part(work, 0.0, 0.15)
        require_floor(graph.floor)
        chosen = graph.real
        if start is not None:
            chosen = yield from part(
                graph.plain_reach(graph.floor.stand(*start.place)[0]), 0.15, 0.2
            )
        kept = graph.real | chosen
        floor = graph.floor.only(kept)
        cells, mapped = map_cells(floor, cell_size, chosen[kept])
        every, heights = on_lattice(floor, cell_size), scenario.player.heights_seen
        yield 0.2
        seen = exposure(watch, floor.centres[every], heights, cell_size, mapped[every])
        found = yield from part(seen, 0.2, 1.0)
        return ExposureMap(cells, found, scenario.frame_time * _stride(scenario, draft))

    def reach_map(self, scenario: Scenario, start: Marker, cell_size: float) -> Work[ReachMap]:
        """For a player who crouches wherever that helps. Moving parts are left out."""
        player, level = scenario.player, _without(scenario.level, {start.name})
        gaits = [player.gait(), player.gait(crouched=True)]
        occupied = start.feet[None]
        work = self._navigator.graph(level, gaits, scenario.links, cell_size, occupied)
        graph = yield from part(work, 0.0, 0.3)
        require_floor(graph.floor)
        return (yield from part(reach_map(graph, start.place, cell_size), 0.3, 1.0))

    def route(
        self, rounds: Rounds, cell_size: float, *, crouched: bool, draft: bool = False
    ) -> Work[Route]:
        """Ends that the scenario lacks are chosen far apart."""
        scenario, player = rounds.scenario, rounds.scenario.player
        gait, height = player.gait(crouched=crouched), player.heights_seen[crouched]
        start, goal = markers = scenario.start, scenario.goal
        guards = [*rounds.gazes.values(), *_rings(rounds, height)]
        watch = self._watch(rounds, guards, list(markers), draft)
        occupied = _occupied(watch, list(markers))
        level = surroundings(watch.level, occupied, scenario.links)
        cell_size = walking_cell_size(
            level.fixed, cell_size if cell_size < FINE_SPACING else np.inf
        )
        work = self._navigator.graph(level, [gait], scenario.links, cell_size, occupied)
        graph = yield from part(work, 0.0, 0.1)
        far: Points = np.zeros((2, 3))
        if start is None or goal is None:
            known, floor = start or goal, graph.floor.only(graph.real)
            chosen = far_ends(floor, watch, gait.speed, height, known.place if known else None)
            far = yield from part(chosen, 0.1, 0.15)
            far = far if goal is None else far[::-1]
        first = start.place if start else (far[0], "The start")
        last = goal.place if goal else (far[1], "the goal")
        ends, names = np.array([first[0], last[0]]), (first[1], last[1])
        source, target = graph.floor.stand(*first)[0], graph.floor.stand(*last)[0]
        reach = graph.plain_reach(source) if draft else graph.reach(source, target)
        reached = yield from part(reach, 0.15, 0.2)
        if draft and not reached[target]:  # stunts, and the search for the reason, take too long
            raise EncounterError(f"The draft finds no way from {names[0]} to {names[1]}")
        if not reached[target]:
            why = why_unreachable(graph.directed, gait.body, reached, graph.real, target, names)
            raise (yield from part(why, 0.2, 1.0))
        floor, heights = graph.directed.only(graph.real | reached), player.heights_seen
        search = find_route(floor, watch, ends, gait.speed, height, names, heights, draft)
        return (yield from part(search, 0.2, 1.0))

    def _watch(
        self, rounds: Rounds, guards: list[Gazes], markers: list[Marker | None], draft: bool
    ) -> Watch:
        scenario = rounds.scenario
        frames = slice(None, None, _stride(scenario, draft))
        level = _without(scenario.level, {marker.name for marker in markers if marker})
        return Watch(
            level,
            [gazes[frames] for gazes in guards],
            scenario.times[frames],
            self._caches[draft].sights,
        )

    def _perception(self, rounds: Rounds, markers: list[Marker | None], draft: bool) -> Perception:
        level = _without(rounds.scenario.level, {marker.name for marker in markers if marker})
        return rounds.perception(level, self._caches[draft], _stride(rounds.scenario, draft))


def _stride(scenario: Scenario, draft: bool) -> int:
    longest = int(LONGEST_DRAFT_GAP / scenario.frame_time)
    return max(min(-(-len(scenario.times) // DRAFT_FRAMES), longest), 1) if draft else 1


def _rings(rounds: Rounds, height: float) -> list[Gazes]:
    """Each chaser's detection ring, as a sector all round it at `height` over its feet."""
    return [
        Gazes.of(
            rounds.feet(index) + height * UP,
            (1, 0, 0),
            radius=actor.chaser.detect_radius,
            angle=2 * np.pi,
            occlusion=False,
        )
        for index, actor in enumerate(rounds.scenario.actors)
        if actor.chaser
    ]


def _occupied(watch: Watch, markers: list[Marker | None]) -> Points:
    eyes = [gazes.eyes[0] for gazes in watch.guards]
    return np.reshape([*eyes, *(marker.feet for marker in markers if marker)], (-1, 3))


def _without(level: AnimatedLevel, names: set[str]) -> AnimatedLevel:
    """A cube that marks the goal is neither an obstacle nor a place to hide in."""
    fixed = level.fixed
    owners = [owner for owner, name in enumerate(fixed.owner_names) if name in names]
    theirs = np.isin(fixed.owners, owners)
    poses = tuple(tuple(one for one in pose if one.owner not in owners) for pose in level.poses)
    return replace(level, fixed=fixed.only(~theirs) if theirs.any() else fixed, poses=poses)
