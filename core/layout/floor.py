"""The floor that a layout is judged on, and patches of it for sampling."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..navigation.building.cropping import connected_part, near_the_edge, surroundings
from ..navigation.floor import NO_CELL, WalkableFloor
from ..navigation.graph import Navigator
from ..navigation.grid import smallest_cell_size
from ..numerics.arrays import Bools, Ints, Points, length
from ..numerics.groups import greatest_of_each
from ..simulation.scenario import Marker, Scenario
from ..stealth.maps.cells import obstacle_tops, require_floor
from ..stealth.maps.play_area import PlayArea, must_crouch
from ..work import Work
from ..world.level import AnimatedLevel


@dataclass(frozen=True, eq=False)
class LayoutFloor:
    """The n cells that can be got to from k spawns, with their jumps, drops and links."""

    level: AnimatedLevel  # or the part of it that is round the spawns
    walkable: WalkableFloor
    low: Bools  # (n,), where there is no room to stand up
    spawn_cells: Ints  # (k,)
    spawn_feet: Points  # (k, 3)
    notes: list[str]


def layout_floor(
    navigator: Navigator,
    scenario: Scenario,
    spawns: Sequence[Marker],
    cell_size: float,
    *,
    draft: bool,
) -> Work[LayoutFloor]:
    """With no spawn, it is every storey. A draft tries no traced links."""
    player, links = scenario.player, scenario.links
    places = np.reshape([spawn.feet for spawn in spawns], (-1, 3))
    level = near = connected_part(scenario.level, places, links)
    if cell_size < smallest_cell_size(near.fixed):
        level = surroundings(near, places, places[:0], links)
    gaits = [player.gait(), player.gait(crouched=True)]
    graph = yield from navigator.graph(level, gaits, links, cell_size, places)
    require_floor(graph.floor)

    stood = [_stand(graph.floor, spawn) for spawn in spawns]
    cells = np.array([cell for cell, _ in stood], dtype=np.intp)
    if spawns:
        kept = yield from (graph.plain_reach if draft else graph.reach)(cells)
    else:
        kept = graph.real.copy()
        kept[graph.real] = ~obstacle_tops((yield from graph.whole()))
    floor, notes = graph.directed.only(kept), []
    if level is not near and near_the_edge(floor.centres, *level.fixed.extent):
        notes.append("The level is too large to map whole, so the map ends round the spawns")
    low = must_crouch(PlayArea(level, floor, kept[kept], notes), floor.centres, player.body.height)
    feet = np.reshape([feet for _, feet in stood], (-1, 3))
    return LayoutFloor(level, floor, low, (np.cumsum(kept) - 1)[cells], feet, notes)


def _stand(floor: WalkableFloor, spawn: Marker) -> tuple[int, Points]:
    """It may be sunk into its floor, like a cube added at the cursor."""
    feet, name = spawn.place
    height = floor.ground.floor_for(feet)
    return floor.stand(feet if height is None else np.append(feet[:2], height), name)


def patches(floor: WalkableFloor, side: int) -> Ints:
    """A label (n,), equal for cells that are joined within a block of `side` × `side` squares."""
    blocks = (floor.squares + side // 2) // side
    block = blocks[:, 0] * (np.ptp(blocks[:, 1]) + 1) + blocks[:, 1]
    inside = block[floor.neighbours] == block[:, None]
    return replace(floor, neighbours=np.where(inside, floor.neighbours, NO_CELL)).islands


def samples(floor: WalkableFloor, cells: Ints, most: int) -> tuple[Ints, Ints]:
    """About `most` of `cells` (c,) at most, as rows, and which of those stands for each (c,).

    None stands for a cell across a wall from it.
    """
    if len(cells) <= most:
        return np.arange(len(cells)), np.arange(len(cells))
    side = math.ceil(math.sqrt(len(floor) / most))
    labels = np.unique(patches(floor, side)[cells], return_inverse=True)[1]
    centres = floor.centres[cells]
    sums = np.column_stack([np.bincount(labels, axis) for axis in centres.T])
    middles = sums / np.bincount(labels)[:, None]
    # Ties that all fell to one side would shift the whole floor.
    ties = np.random.default_rng(0).random(len(cells)) * floor.grid.spacing / 2
    return greatest_of_each(labels, ties - length(centres - middles[labels])), labels
