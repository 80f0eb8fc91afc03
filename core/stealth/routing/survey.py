"""From a scenario to the course of its mission, with no regard to guards, doors or the time."""

from dataclasses import dataclass, replace

import numpy as np

from ...navigation.building.cropping import surroundings
from ...navigation.graph import Navigator
from ...navigation.grid import FINE_SPACING, walking_cell_size
from ...numerics.equality import ByIdentity, same
from ...simulation.rounds import Rounds
from ...work import PAUSE, Work
from ...world.level import AnimatedLevel
from ..ends import far_ends
from .course import Course
from .course_building import course_through
from .layers import CROUCHES, Layer, Stance, reachable

TRIAL = 10.0  # seconds, for a mission whose ends nobody has placed


@dataclass(frozen=True, eq=False)
class Survey(ByIdentity):
    level: AnimatedLevel  # less the meshes that mark the places
    layers: list[Layer]  # with the floor that cannot be reached too
    course: Course
    course_inputs: object


def survey_inputs(rounds: Rounds) -> object:
    """All that `survey` reads."""
    scenario = rounds.scenario
    places = scenario.start, scenario.stops, scenario.goal, scenario.links
    # Ends that nobody has placed are put out of sight, and then it is never the same.
    chosen = None if scenario.start and scenario.goal else object()
    return scenario.level.contents, places, scenario.player, rounds.first_eyes, chosen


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
    scenario, eyes = rounds.scenario, rounds.first_eyes
    markers = [scenario.start, *scenario.stops, scenario.goal]
    placed = [*filter(None, markers)]
    level = scenario.level.without({marker.name for marker in placed})
    feet = np.reshape([marker.feet for marker in placed], (-1, 3))
    near = surroundings(level, feet, eyes, scenario.links)
    cell_size = walking_cell_size(near.fixed, cell_size if cell_size < FINE_SPACING else np.inf)
    crouches, graphs, occupied = CROUCHES[stance], [], np.vstack([eyes, feet])
    gaits = [scenario.player.gait(crouched=crouched) for crouched in crouches]
    for gait in gaits:
        graphs.append(
            (yield from navigator.graph(near, [gait], scenario.links, cell_size, occupied))
        )

    places = [marker.place if marker else None for marker in markers]
    if scenario.start is None or scenario.goal is None:
        layer = Layer(graphs[0].floor.only(graphs[0].real), gaits[0].speed, crouches[0])
        guards, seconds = (yield from rounds.perception(level, np.zeros(1))), scenario.time_limit
        far = yield from far_ends(
            layer, guards, places[0] or places[-1], min(seconds or TRIAL, TRIAL)
        )
        far = far if scenario.goal is None else far[::-1]
        places[0] = places[0] or (far[0], "The start")
        places[-1] = places[-1] or (far[1], "the goal")
    visited = [*filter(None, places)]
    reached = yield from reachable(graphs, gaits[-1].body, visited, draft=draft)
    whole, used = [], []
    for graph, cells, gait, crouched in zip(graphs, reached, gaits, crouches, strict=True):
        yield PAUSE
        whole.append(Layer(graph.floor.only(graph.real | cells), gait.speed, crouched))
        used.append(Layer(graph.directed.only(cells), gait.speed, crouched))
    inputs = level.contents, visited, frame_time, used
    if earlier and same(inputs, earlier.course_inputs):
        return replace(earlier, layers=whole)
    return Survey(
        level, whole, (yield from course_through(used, level, visited, frame_time)), inputs
    )
