"""From a scenario to its exposure map, reach and route, redoing only what an edit has touched."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..navigation.building.cropping import connected_part, surroundings
from ..navigation.graph import Navigator
from ..navigation.grid import FINE_SPACING, walking_cell_size
from ..numerics.arrays import Points
from ..numerics.equality import ByIdentity, same
from ..perception.perception import Caches, Perception
from ..simulation.rounds import Rounds, RoundsCache
from ..simulation.scenario import Marker, Scenario
from ..work import Work, part
from .ends import far_ends
from .maps.cells import Cells, map_cells, on_lattice, require_floor
from .maps.exposure import Exposure, exposure
from .maps.play_area import must_crouch, play_area
from .maps.reach import ReachMap, reach_map
from .routing.course import Course
from .routing.course_building import course_through
from .routing.layers import CROUCHES, Layer, Place, Stance, reachable
from .routing.planner import planner_for
from .routing.route import Mission

DRAFT_FRAMES = 32  # a draft looks at about this many, evenly spread
LONGEST_DRAFT_GAP = 1.0  # seconds; a longer range gets more frames


@dataclass(frozen=True, eq=False)
class ExposureMap(ByIdentity):
    cells: Cells
    exposure: Exposure  # standing, and crouched
    frame_time: float  # seconds that each frame of `exposure` stands for
    notes: list[str]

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
        self._courses: dict[bool, tuple[object, Course]] = {}  # with what each was made from

    def rounds(self, scenario: Scenario) -> Work[Rounds]:
        return self._rounds.rounds(scenario)

    def exposure_map(
        self, rounds: Rounds, cell_size: float, *, draft: bool = False
    ) -> Work[ExposureMap]:
        scenario, player = rounds.scenario, rounds.scenario.player
        work = play_area(self._navigator, scenario, _eyes(rounds), cell_size, draft=draft)
        area = yield from part(work, 0.0, 0.2)
        stride = _stride(scenario, draft)
        watch = rounds.perception(area.level, self._caches[draft], stride).sight
        cells, mapped = map_cells(area.floor, cell_size, area.reached)
        every = on_lattice(area.floor, cell_size)
        feet = area.floor.centres[every]
        yield 0.2
        low = must_crouch(area, feet, player.body.height)
        yield 0.2
        seen = exposure(watch, feet, player.heights_seen, cell_size, mapped[every], low)
        found = yield from part(seen, 0.2, 1.0)
        return ExposureMap(cells, found, scenario.frame_time * stride, area.notes)

    def reach_map(self, scenario: Scenario, start: Marker, cell_size: float) -> Work[ReachMap]:
        """For a player who crouches wherever that helps. Moving parts are left out."""
        player, occupied = scenario.player, start.feet[None]
        level = connected_part(scenario.level.without({start.name}), occupied, scenario.links)
        gaits = [player.gait(), player.gait(crouched=True)]
        work = self._navigator.graph(level, gaits, scenario.links, cell_size, occupied)
        graph = yield from part(work, 0.0, 0.3)
        require_floor(graph.floor)
        return (yield from part(reach_map(graph, start.place, cell_size), 0.3, 1.0))

    def floor_cells(self, scenario: Scenario, eyes: Points, cell_size: float) -> Work[Cells]:
        """Those that an exposure map has, when the guards' `eyes` (g, 3) are there."""
        area = yield from play_area(self._navigator, scenario, eyes, cell_size)
        return map_cells(area.floor, cell_size, area.reached)[0]

    def mission(
        self,
        rounds: Rounds,
        cell_size: float,
        stance: Stance = "MIXED",
        margin: float = 0.0,
        *,
        draft: bool = False,
    ) -> Work[Mission]:
        """From the start, by the stops, to the goal. Missing ends are chosen far apart."""
        scenario = rounds.scenario
        markers = [scenario.start, *scenario.stops, scenario.goal]
        placed = [*filter(None, markers)]
        level = scenario.level.without({marker.name for marker in placed})
        perception = rounds.perception(level, self._caches[draft], _stride(scenario, draft))
        occupied = np.vstack([_eyes(rounds), *(marker.feet for marker in placed)])
        level = surroundings(level, occupied, scenario.links)
        cell_size = walking_cell_size(
            level.fixed, cell_size if cell_size < FINE_SPACING else np.inf
        )
        crouches, graphs = CROUCHES[stance], []
        gaits = [scenario.player.gait(crouched=crouched) for crouched in crouches]
        for done, gait in enumerate(gaits):
            work = self._navigator.graph(level, [gait], scenario.links, cell_size, occupied)
            graphs.append((yield from part(work, *np.array([done, done + 1]) * 0.15 / len(gaits))))
        places = [marker.place if marker else None for marker in markers]
        if None in (scenario.start, scenario.goal):
            layer = Layer(graphs[0].floor.only(graphs[0].real), gaits[0].speed, crouches[0])
            known = places[0] or places[-1]
            far = yield from part(far_ends(layer, perception, known), 0.15, 0.2)
            far = far if scenario.goal is None else far[::-1]
            places[0] = places[0] or (far[0], "The start")
            places[-1] = places[-1] or (far[1], "the goal")
        visited = [*filter(None, places)]
        reach = reachable(graphs, gaits[-1].body, visited, draft=draft)
        reached = yield from part(reach, 0.2, 0.25)
        yield 0.25
        layers = [
            Layer(graph.directed.only(graph.real | cells), gait.speed, crouched)
            for graph, cells, gait, crouched in zip(graphs, reached, gaits, crouches, strict=True)
        ]
        yield 0.25
        on_steps = None if draft else rounds.perception_on_steps(perception.level)
        yield 0.25
        course = yield from part(self._course(layers, perception, visited, draft), 0.25, 0.35)
        planner = yield from part(planner_for(layers, course, perception, on_steps), 0.35, 1.0)
        return Mission(planner, margin)

    def _course(
        self, layers: list[Layer], perception: Perception, places: list[Place], draft: bool
    ) -> Work[Course]:
        """It does not depend on the guards, so dragging one leaves it as it is."""
        level = perception.level
        poses = level.poses, level.pose_at(perception.times)
        inputs = level.fixed, poses, perception.times, places, layers
        known, course = self._courses.get(draft, (None, None))
        if course is None or not same(inputs, known):
            course = yield from course_through(layers, perception, places)
            self._courses[draft] = inputs, course
        return course


def _stride(scenario: Scenario, draft: bool) -> int:
    longest = int(LONGEST_DRAFT_GAP / scenario.frame_time)
    return max(min(-(-len(scenario.times) // DRAFT_FRAMES), longest), 1) if draft else 1


def _eyes(rounds: Rounds) -> Points:
    return np.reshape([gazes.eyes[0] for gazes in rounds.gazes.values()], (-1, 3))
