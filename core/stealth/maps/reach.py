"""Where the player can get to, and whether it can get back."""

from dataclasses import dataclass

import numpy as np

from ...navigation.graph import Graph
from ...navigation.query.falls import Fall, falls_from
from ...numerics.arrays import Ints, Vec3
from ...simulation.scenario import Scenario
from ...work import Work
from .cells import Cells, map_cells

AREAS = "area_unreachable", "area_one_way", "area_two_way"


@dataclass(frozen=True, eq=False)
class ReachMap:
    cells: Cells
    reach: Ints  # (n,), into AREAS
    falls: list[Fall]

    @property
    def totals(self) -> dict[str, float]:
        """By the names of the baked map's properties."""
        areas = np.bincount(self.reach, minlength=len(AREAS)) * self.cells.size**2
        return dict(zip(AREAS, areas.tolist(), strict=True))


def reach_map(
    graph: Graph, scenario: Scenario, start: tuple[Vec3, str], cell_size: float
) -> Work[ReachMap]:
    """Of all floor, and of the tops of walls and the like where the player gets on to them."""
    cell, _ = graph.floor.stand(*start)
    reached = yield from graph.reach(cell)
    back = yield from graph.ways_back(cell, reached)
    cells, mapped = map_cells(graph.floor, cell_size, graph.real | reached)
    falls = falls_from(graph.floor, reached, scenario.player.body, scenario.level)
    return ReachMap(cells, (reached.astype(np.intp) + back)[mapped], falls)
