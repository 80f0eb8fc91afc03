"""The layout map: what is seen from each cell, how soon it is reached, and how much passes it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..errors import EncounterError
from ..movement.body import CROUCHED_SPEED
from ..navigation.floor import NO_CELL
from ..navigation.graph import Navigator
from ..numerics.arrays import Floats, Ints
from ..numerics.equality import ByIdentity
from ..simulation.scenario import Marker, Scenario
from ..stealth.maps.cells import Cells, map_cells
from ..stealth.routing.course_building import slowness
from ..work import Work, part
from .floor import LayoutFloor, layout_floor, patches, samples
from .sight import Sight, sight_of
from .traffic import traffic_on
from .viewpoints import Viewpoints
from .walks import Walks, hugging_walls, walks_on

Teams = Sequence[Sequence[Marker]]  # the spawns of each side

NOT_REACHED = -1.0  # the walk time of floor when there is no spawn
DRAFT_SAMPLES = 700  # or half as many, among more than MANY_TRIANGLES
MANY_TRIANGLES = 4000
TRAFFIC_HALVINGS, DRAFT_TRAFFIC_HALVINGS = 7, 3
TOTALS = (
    *("area", "mean_visible_area", "most_visible_area", "longest_sight", "peak_traffic"),
    *("longest_walk", "first_meeting"),
)


@dataclass(frozen=True, eq=False)
class LayoutMap(ByIdentity):
    cells: Cells
    attributes: dict[str, Floats]  # (n,) each, by their names on the baked map
    totals: dict[str, float]  # those of TOTALS that it has, which the baked map has as properties
    notes: list[str]


def layout_map(
    navigator: Navigator, scenario: Scenario, teams: Teams, cell_size: float, *, draft: bool = False
) -> Work[LayoutMap]:
    """With all that moves out of the way, so every door is open."""
    player, spawns = scenario.player, [spawn for team in teams for spawn in team]
    if not 0 < player.speed < math.inf:
        raise EncounterError("The walk speed must be more than 0")
    work = layout_floor(navigator, scenario, spawns, cell_size, draft=draft)
    found = yield from part(work, 0.0, 0.1)
    floor, blockers = found.walkable, found.level.fixed.sight_blockers
    cells, mapped = map_cells(floor, cell_size, np.ones(len(floor), dtype=bool))

    speeds = np.where(found.low, CROUCHED_SPEED, 1.0) * player.speed
    drags = yield from slowness(floor, found.level, floor.centres)
    places = floor.centres if draft else (yield from hugging_walls(floor))
    walks = yield from walks_on(floor, drags / speeds, places)
    times, sides = yield from _first_arrivals(walks, found, teams)
    work_on_traffic = traffic_on(walks, DRAFT_TRAFFIC_HALVINGS if draft else TRAFFIC_HALVINGS)
    traffic = yield from part(work_on_traffic, 0.1, 0.35)

    heights = np.where(found.low[mapped], *player.body.heights_seen(player.sight_height)[::-1])
    eyes = Viewpoints(cells, heights, blockers).eyes
    few = DRAFT_SAMPLES // (2 if len(blockers.triangles) > MANY_TRIANGLES else 1)
    rows, labels = samples(floor, np.flatnonzero(mapped), few if draft else len(eyes))
    work_on_sight = sight_of(blockers, eyes[rows], np.bincount(labels) * cell_size**2)
    sampled = yield from part(work_on_sight, 0.35, 1.0)
    sight = Sight(sampled.areas[labels], sampled.longest[labels])

    around = floor.neighbours
    meets = ((around != NO_CELL) & (sides[around] != sides[:, None])).any(axis=1)
    # A large cell stands for several of the floor's, and must not lose a thin line between them.
    blocks = patches(floor, round(cell_size / floor.grid.spacing))
    attributes = {
        "visible_area": sight.areas,
        "longest_sight": sight.longest,
        "walk_time": times[mapped],
        "traffic": _greatest(traffic, blocks)[mapped],
        "meeting": _greatest(meets * 1.0, blocks)[mapped],
        "eye_height": heights,
    }
    totals = {
        "area": len(eyes) * cell_size**2,
        "mean_visible_area": float(sight.areas.mean()),
        "most_visible_area": float(sight.areas.max()),
        "longest_sight": float(sight.longest.max()),
        "peak_traffic": float(attributes["traffic"].max()),
    }
    if spawns:
        totals["longest_walk"] = float(times[mapped].max())
    if meets.any():
        totals["first_meeting"] = float(times[meets].min())
    return LayoutMap(cells, attributes, totals, found.notes)


def _first_arrivals(walks: Walks, found: LayoutFloor, teams: Teams) -> Work[tuple[Floats, Ints]]:
    """When (n,) the first player gets to each cell, and of which team it is."""
    times, sides = np.full(len(walks.floor), np.inf), np.zeros(len(walks.floor), dtype=np.intp)
    team_of = np.arange(len(teams)).repeat([len(team) for team in teams])
    for side in range(len(teams)):
        own = team_of == side
        arrivals = yield from walks.times_from(found.spawn_cells[own], found.spawn_feet[own])
        sides[arrivals < times], times = side, np.minimum(times, arrivals)
    return np.where(np.isfinite(times), times, NOT_REACHED), sides


def _greatest(values: Floats, labels: Ints) -> Floats:
    """For each of `values` (n,), the greatest with the same label."""
    greatest = np.zeros(labels.max() + 1)
    np.maximum.at(greatest, labels, values)
    return greatest[labels]
