"""From a scenario to the course of its mission, with no regard to guards or the time."""

from dataclasses import dataclass, replace

import numpy as np

from ...errors import EncounterError
from ...missions.rules import Mission
from ...movement.body import Body
from ...navigation.building.cropping import surroundings
from ...navigation.graph import Graph, Navigator
from ...navigation.grid import FINE_SPACING, walking_cell_size
from ...navigation.links.arcs import Gait
from ...numerics.arrays import Bools
from ...numerics.equality import ByIdentity, same
from ...simulation.rounds import Rounds
from ...simulation.scenario import Marker, Scenario
from ...work import PAUSE, Work
from ...world.level import AnimatedLevel
from ..ends import far_ends
from .course import Course
from .course_building import course_through
from .itinerary import locks_of, with_stages
from .layers import CROUCHES, Layer, Place, Stance, all_reachable, reachable
from .moving_parts import with_doors
from .reaching import closest_stand
from .stages import Locks

TRIAL = 10.0  # seconds, for a mission whose ends nobody has placed


@dataclass(frozen=True, eq=False)
class Survey(ByIdentity):
    level: AnimatedLevel  # less the meshes that mark the places
    layers: list[Layer]  # with the floor that cannot be reached too
    course: Course
    course_inputs: object


@dataclass(frozen=True, eq=False)
class _Floors:
    """In each stance."""

    level: AnimatedLevel
    gaits: list[Gait]
    crouches: tuple[bool, ...]
    graphs: list[Graph]

    def layers(self, reached: list[Bools]) -> Work[tuple[list[Layer], list[Layer]]]:
        """All of the real floor, and what is `reached` of it."""
        whole, used = [], []
        for graph, cells, gait, crouched in zip(
            self.graphs, reached, self.gaits, self.crouches, strict=True
        ):
            yield PAUSE
            whole.append(Layer(graph.floor.only(graph.real | cells), gait.speed, crouched))
            used.append(Layer(graph.directed.only(cells), gait.speed, crouched, graph.lifts))
        return whole, used


def survey_inputs(rounds: Rounds) -> object:
    """All that `survey` reads."""
    scenario = rounds.scenario
    places = scenario.start, scenario.stops, scenario.goal, scenario.links, _rules(scenario)
    # Ends that nobody has placed are put out of sight, and then it is never the same.
    chosen = None if scenario.start and scenario.goal else object()
    return scenario.level.contents, places, scenario.player, rounds.first_eyes, chosen


def _rules(scenario: Scenario) -> object:
    switches = sorted({actor.off_switch for actor in scenario.actors} - {""})
    return scenario.items, scenario.any_order, switches, sorted(scenario.travels)


def _floors(
    navigator: Navigator, rounds: Rounds, cell_size: float, stance: Stance
) -> Work[_Floors]:
    scenario, eyes = rounds.scenario, rounds.first_eyes
    placed = [*filter(None, (scenario.start, *scenario.stops, scenario.goal))]
    level = scenario.level.without({marker.name for marker in placed})
    feet = np.reshape([one.feet for one in placed] + [one.feet for one in scenario.items], (-1, 3))
    near = surroundings(level, feet, eyes, scenario.links)
    cell_size = walking_cell_size(near.fixed, cell_size if cell_size < FINE_SPACING else np.inf)
    crouches, graphs, occupied = CROUCHES[stance], [], np.vstack([eyes, feet[: len(placed)]])
    gaits = [scenario.player.gait(crouched=crouched) for crouched in crouches]
    for gait in gaits:
        graphs.append(
            (yield from navigator.graph(near, [gait], scenario.links, cell_size, occupied))
        )
    return _Floors(level, gaits, crouches, graphs)


def _locks(scenario: Scenario) -> Locks:
    locks = locks_of(scenario.items, scenario.level, (one.off_switch for one in scenario.actors))
    for thing in (*locks.items, *scenario.stops, scenario.goal):
        if thing and thing.name in scenario.travels:
            raise EncounterError(
                f"'{thing.name}' moves, and a route goes only to what stands still: try this"
                " mission in a playtest, or put an empty in its place"
            )
    return locks


def survey_all(
    navigator: Navigator, rounds: Rounds, cell_size: float, stance: Stance
) -> Work[tuple[Survey, Locks]]:
    """Of all that can be reached from the start, on the way or not. Its course has no stages."""
    scenario, locks = rounds.scenario, _locks(rounds.scenario)
    assert scenario.start is not None
    found, start = (yield from _floors(navigator, rounds, cell_size, stance)), scenario.start.place
    whole, used = yield from found.layers(
        (yield from all_reachable(found.graphs, start, draft=False))
    )
    body, gap = scenario.player.body, 1 / scenario.sample_rate
    things = locks.things(scenario.mission)
    course = yield from course_through(used, body, found.level, [start], gap, things)
    return Survey(
        found.level, whole, (yield from with_doors(course, found.level, locks)), None
    ), locks


def survey(
    navigator: Navigator,
    rounds: Rounds,
    cell_size: float,
    stance: Stance,
    frame_time: float,
    earlier: Survey | None,
    *,
    draft: bool,
) -> Work[Survey]:
    """It keeps the course of an `earlier` one if only a guard has moved."""
    scenario, locks = rounds.scenario, _locks(rounds.scenario)
    found = yield from _floors(navigator, rounds, cell_size, stance)
    level, gaits, graphs, body = found.level, found.gaits, found.graphs, scenario.player.body
    markers = [scenario.start, *scenario.stops, scenario.goal]
    places = [marker.place if marker else None for marker in markers]
    if scenario.start is None or scenario.goal is None:
        layer = Layer(graphs[0].floor.only(graphs[0].real), gaits[0].speed, found.crouches[0])
        guards, seconds = (yield from rounds.perception(level, np.zeros(1))), scenario.time_limit
        far = yield from far_ends(
            layer, guards, places[0] or places[-1], min(seconds or TRIAL, TRIAL)
        )
        far = far if scenario.goal is None else far[::-1]
        places[0] = places[0] or (far[0], "The start")
        places[-1] = places[-1] or (far[1], "the goal")
    visited = [*filter(None, places)]
    floor, errands = graphs[-1].floor, list[int]()
    for item in locks.items:
        errands += np.flatnonzero(item.is_touched(floor.centres, body, level) & graphs[-1].real)[
            :1
        ].tolist()
    goal = scenario.goal or Marker(visited[-1][1], visited[-1][0])
    mission = replace(scenario, goal=goal).mission

    def by(places: list[Place]) -> Work[list[Bools]]:
        cells, order = np.array(errands, dtype=np.intp), scenario.any_order
        return reachable(graphs, gaits[-1].body, places, cells, any_order=order, draft=draft)

    try:
        reached = yield from by(visited)
    except EncounterError:
        moved = yield from _in_reach(found, visited, mission, body, draft=draft)
        if same(moved, visited):
            raise
        visited, reached = moved, (yield from by(moved))
    whole, used = yield from found.layers(reached)
    inputs = level.contents, visited, frame_time, used, markers, _rules(scenario)
    if earlier and same(inputs, earlier.course_inputs):
        return replace(earlier, layers=whole)
    course = yield from course_through(used, body, level, visited, frame_time, locks.items)
    course = yield from with_doors(course, level, locks)
    return Survey(level, whole, (yield from with_stages(course, locks, mission, level)), inputs)


def _in_reach(
    found: _Floors, places: list[Place], mission: Mission, body: Body, *, draft: bool
) -> Work[list[Place]]:
    """A stop or a goal that cannot be stood on, as on a table, is moved to where it is touched."""
    assert mission.goal is not None
    reached = yield from all_reachable(found.graphs, places[0], draft=draft)
    floor, moved = found.graphs[0].floor.only(reached[0]), places[:1]
    for (feet, name), thing in zip(places[1:], (*mission.stops, mission.goal), strict=True):
        own, beside = found.graphs[-1].floor.stand_at(feet), None
        if own is None or not reached[-1][own[0]]:
            beside = yield from closest_stand(floor, thing, body, found.level)
        moved.append((feet if beside is None else beside, name))
    return moved
