"""From a scenario to its exposure map, reach and route, redoing only what an edit has touched."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..errors import EncounterError
from ..navigation.building.cropping import connected_part
from ..navigation.graph import Navigator
from ..numerics.arrays import Floats, Points
from ..numerics.equality import ByIdentity, same
from ..perception.perception import Caches
from ..simulation.encounter import step_times
from ..simulation.rounds import Rounds, RoundsCache
from ..simulation.scenario import Marker, Scenario
from ..work import PAUSE, Work, part
from .maps.cells import Cells, map_cells, on_lattice, require_floor
from .maps.exposure import Exposure, exposure
from .maps.play_area import must_crouch, play_area
from .maps.reach import ReachMap, reach_map
from .routing.course import Course
from .routing.layers import Stance
from .routing.margins import LONGEST_MARGIN, Guess
from .routing.moving_parts import with_moving_parts
from .routing.planner import planner_for
from .routing.router import Router
from .routing.stages import Locks
from .routing.survey import Survey, survey, survey_all, survey_inputs
from .time_limit import automatic_limit

DRAFT_FRAMES = 32  # a draft looks at about this many of the longest round, evenly spread
LONGEST_DRAFT_GAP = 1.0  # seconds; a longer round gets more frames


@dataclass(frozen=True, eq=False)
class ExposureMap(ByIdentity):
    cells: Cells
    exposure: Exposure  # standing, and crouched
    frame_time: float  # seconds that each frame of `exposure` stands for
    time_limit: float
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
        # By whether it is a draft: the last one, and what it was made from.
        self._surveys: dict[bool, tuple[object, Survey | EncounterError]] = {}
        self._moving: dict[bool, tuple[object, Course]] = {}
        self._walk = 0.0  # the seconds of the last unhindered walk
        self._best_margin = Guess()

    def rounds(self, scenario: Scenario) -> Work[Rounds]:
        return self._rounds.rounds(scenario)

    def time_limit(
        self, rounds: Rounds, cell_size: float, stance: Stance = "MIXED", *, draft: bool = False
    ) -> Work[float]:
        """The scenario's, or else automatic. A draft takes the walk to be as it last was."""
        scenario = rounds.scenario
        if scenario.time_limit:
            return scenario.time_limit
        if not draft:
            walk = 0.0
            if (scenario.start and scenario.goal) or scenario.stops:
                with suppress(EncounterError):  # the route says why
                    course = (yield from self._survey(rounds, cell_size, stance, False)).course
                    walk = course.quickest_frames * course.frame_time
            self._walk = walk
        return automatic_limit(rounds, self._walk)

    def exposure_map(
        self, rounds: Rounds, cell_size: float, time_limit: float, *, draft: bool = False
    ) -> Work[ExposureMap]:
        scenario = rounds.scenario
        work = play_area(self._navigator, scenario, rounds.first_eyes, cell_size, draft=draft)
        area = yield from part(work, 0.0, 0.2)
        cells, mapped = map_cells(area.floor, cell_size, area.reached)
        every = on_lattice(area.floor, cell_size)
        yield PAUSE
        low = must_crouch(area, cells.centres, scenario.player.body.height)
        gap = _frame_time(rounds, draft)
        times = _frames(time_limit, gap)
        guards = yield from rounds.perception(
            area.level, times, self._caches[draft], one_round=True
        )
        seen = yield from part(
            guards.seen(area.floor.centres[every], cell_size, mapped[every]), 0.2, 0.9
        )
        found = yield from part(exposure(seen, low), 0.9, 1.0)
        return ExposureMap(cells, found, gap, time_limit, area.notes)

    def reach_map(self, scenario: Scenario, start: Marker, cell_size: float) -> Work[ReachMap]:
        """For a player who crouches wherever that helps. Doors and moving parts count as open."""
        player, occupied = scenario.player, start.feet[None]
        level = connected_part(scenario.level.without({start.name}), occupied, scenario.links)
        gaits = [player.gait(), player.gait(crouched=True)]
        work = self._navigator.graph(level, gaits, scenario.links, cell_size, occupied)
        graph = yield from part(work, 0.0, 0.3)
        require_floor(graph.floor)
        return (yield from part(reach_map(graph, scenario, start.place, cell_size), 0.3, 1.0))

    def floor_cells(self, scenario: Scenario, eyes: Points, cell_size: float) -> Work[Cells]:
        """Those that an exposure map has, when the guards' `eyes` (g, 3) are there."""
        area = yield from play_area(self._navigator, scenario, eyes, cell_size)
        return map_cells(area.floor, cell_size, area.reached)[0]

    def router(
        self,
        rounds: Rounds,
        cell_size: float,
        time_limit: float,
        stance: Stance = "MIXED",
        margin: float = 0.0,
        *,
        draft: bool = False,
    ) -> Work[Router]:
        """From the start, by the stops, to the goal. Missing ends are chosen far apart."""
        found = yield from part(self._survey(rounds, cell_size, stance, draft), 0.0, 0.3)
        level, gap = found.level, _frame_time(rounds, draft)
        course, times = found.course, _frames(time_limit + LONGEST_MARGIN, gap)
        if level.has_movers:
            inputs = level, times
            if not same(inputs, self._moving.get(draft, (None,))[0]):
                self._moving[draft] = inputs, (yield from with_moving_parts(course, level, times))
            course = self._moving[draft][1]
        on_steps, caches = None, self._caches[draft]
        on_frames = yield from rounds.perception(
            level, times, caches, one_round=draft and not course.tracks
        )
        if not draft:
            on_steps = yield from rounds.perception(level, step_times(times[-1], 0), on_steps=True)
        work = planner_for(
            found.layers, course, on_frames, on_steps, len(_frames(time_limit, gap)) - 1
        )
        planner = yield from part(work, 0.3, 1.0)
        return Router(planner, margin, rounds.keyed.lead + rounds.longest, self._best_margin)

    def survey_all(
        self, rounds: Rounds, cell_size: float, stance: Stance
    ) -> Work[tuple[Survey, Locks]]:
        return survey_all(self._navigator, rounds, cell_size, stance)

    def _survey(
        self, rounds: Rounds, cell_size: float, stance: Stance, draft: bool
    ) -> Work[Survey]:
        """The time limit and the route share it. A change to a round leaves it as it is."""
        inputs = survey_inputs(rounds), cell_size, stance, (gap := _frame_time(rounds, draft))
        known, found = self._surveys.get(draft, (None, None))
        if found is None or not same(inputs, known):
            try:
                earlier = found if isinstance(found, Survey) else None
                options = cell_size, stance, gap, earlier
                found = yield from survey(self._navigator, rounds, *options, draft=draft)
            except EncounterError as error:
                found = error
            self._surveys[draft] = inputs, found
        if isinstance(found, EncounterError):
            raise found.with_traceback(None)
        return found


def _frame_time(rounds: Rounds, draft: bool) -> float:
    """The seconds between two samples. A draft's are a whole number of the exact ones."""
    rate, varies_for = rounds.scenario.sample_rate, rounds.keyed.lead + rounds.longest
    wanted = min(varies_for / DRAFT_FRAMES or LONGEST_DRAFT_GAP, LONGEST_DRAFT_GAP)
    return (max(round(wanted * rate), 1) if draft else 1) / rate


def _frames(seconds: float, gap: float) -> Floats:
    return np.arange(max(round(seconds / gap), 2)) * gap
