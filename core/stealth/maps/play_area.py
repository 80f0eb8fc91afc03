"""The floor that a map covers: what the player can reach, upright or crouched."""

from dataclasses import dataclass

import numpy as np

from ...navigation.building.cropping import connected_part, near_the_edge, surroundings
from ...navigation.floor import WalkableFloor
from ...navigation.graph import Graph, Navigator
from ...navigation.grid import smallest_cell_size
from ...numerics.arrays import UP, Bools, Points
from ...numerics.tolerances import HEIGHT_SLACK
from ...simulation.scenario import Marker, Scenario
from ...work import Work
from ...world.level import AnimatedLevel
from .cells import obstacle_tops, require_floor

UNDER_THE_EYE = 1e-3  # metres; a camera that is fixed to a ceiling does not stand on the roof


@dataclass(frozen=True, eq=False)
class PlayArea:
    level: AnimatedLevel  # less the mesh that marks where it begins
    floor: WalkableFloor
    reached: Bools  # (n,), of the floor's cells
    notes: list[str]  # why it does not begin where it would


def play_area(
    navigator: Navigator, scenario: Scenario, eyes: Points, cell_size: float, *, draft: bool = False
) -> Work[PlayArea]:
    """From the first figure that stands on a floor, else from under the guards' `eyes` (g, 3).

    With neither, it is every storey. A draft tries no traced links.
    """
    figures = [scenario.reach_from] if scenario.reach_from else scenario.figures
    astray: list[Marker] = []
    for figure in list[Marker | None]([*figures, None]):
        level = scenario.level.without({figure.name}) if figure else scenario.level
        places = figure.feet[None] if figure else eyes
        near = connected_part(level, np.vstack([places, eyes]), scenario.links)
        walked = near
        if cell_size < smallest_cell_size(near.fixed):
            ends = filter(None, (figure, scenario.start, *scenario.stops, scenario.goal))
            mission = np.reshape([marker.feet for marker in ends], (-1, 3))
            walked = surroundings(near, mission, eyes, scenario.links)
        gaits = [scenario.player.gait(), scenario.player.gait(crouched=True)]
        graph = yield from navigator.graph(
            walked, gaits, scenario.links, cell_size, np.vstack([places, eyes])
        )
        require_floor(graph.floor)
        cells = _under_figure(graph.floor, figure) if figure else _under_guards(graph, eyes)
        if figure is None or cells:
            break
        if scenario.reach_from:
            cells = [graph.floor.stand(*figure.place)[0]]
            break
        astray.append(figure)

    if cells:
        search = graph.plain_reach if draft else graph.reach
        reached = yield from search(np.array(cells))
        covered = f"what {figure.place[1] if figure else 'the guards'} can reach"
    else:
        reached, covered = _every_storey(graph), "every storey"
    notes = [
        f"'{one.name}' is not over walkable floor, so the map is of {covered}" for one in astray
    ]
    if walked is not near and near_the_edge(graph.floor.centres[reached], *walked.fixed.extent):
        width, depth, _ = np.ptp(walked.fixed.extent, axis=0)
        notes.append(
            f"The level is too large to map whole, so the map is of {width:.0f} × {depth:.0f} m"
            " round the player, the route and the guards near them"
        )
    kept = graph.real | reached
    return PlayArea(level, graph.floor.only(kept), reached[kept], notes)


def must_crouch(area: PlayArea, feet: Points, height: float) -> Bools:
    """Where (n,) a body `height` tall has no room to stand up."""
    heads = feet + UP * (height - HEIGHT_SLACK)
    return area.level.fixed.solid_blockers.blocked(feet + UP * area.floor.body.height / 2, heads)


def _under_figure(floor: WalkableFloor, figure: Marker) -> list[int]:
    """It may be sunk into its floor, like a cube added at the cursor."""
    height = floor.ground.floor_for(figure.feet)
    found = None if height is None else floor.stand_at(np.append(figure.feet[:2], height))
    return [found[0]] if found else []


def _under_guards(graph: Graph, eyes: Points) -> list[int]:
    """A turret on a pillar says nothing of where the player goes."""
    floor, storeys = graph.floor, _every_storey(graph)
    drops = eyes - UP * (floor.body.step_height + UNDER_THE_EYE)
    return [cell for cell, _ in filter(None, map(floor.stand_at, drops)) if storeys[cell]]


def _every_storey(graph: Graph) -> Bools:
    cells = graph.real.copy()
    cells[graph.real] = ~obstacle_tops(graph.floor.only(graph.real))
    return cells
