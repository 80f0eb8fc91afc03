"""What a player cannot get to, and what opens nothing."""

from collections.abc import Iterator

import numpy as np

from ..navigation.floor import NO_CELL, WalkableFloor
from ..navigation.query.falls import Fall, edges_of
from ..numerics.arrays import UP, Bools, length
from ..simulation.scenario import Scenario
from ..stealth.routing.stages import Locks
from ..stealth.states.locked_out import locked_door, why_not_touched
from ..stealth.states.reachable_states import Reachable
from ..world.level import AnimatedLevel
from .findings import Finding, at

SMALLEST_ROOM = 3.0  # m² of cells
WALLED = 0.6  # of its edge; with less, it is the top of something
HIGHEST_CEILING = 50.0  # metres


def loose_ends(scenario: Scenario, locks: Locks) -> Iterator[Finding]:
    names = {item.name for item in scenario.items}
    for door in scenario.level.doors:
        if door.needs and door.needs not in names:
            words = f"The door '{door.name}' needs '{door.needs}', which is gone, so it never opens"
            yield Finding("UNREACHABLE", words, door.foot, door.name)
    stops = {stop.name for stop in scenario.stops}
    for item in scenario.items:
        if item not in locks.items and item.name not in stops:
            kind = "switch" if item.is_switch else "key"
            words = f"The {kind} '{item.name}' opens nothing: choose it as what a door needs"
            yield Finding("UNUSED", words, item.feet, item.name)


def never_reached(found: Reachable, level: AnimatedLevel) -> Iterator[Finding]:
    """Each thing that is never touched, and each door that is come to but never passed."""
    regions, reached = found.regions, {situation.region for situation in found.sources}
    for number, thing in enumerate(regions.things):
        if not any(regions.gives[region] >> number & 1 for region in reached):
            why = why_not_touched(found, number, level)
            words = str(why or f"'{thing.name}' cannot be reached from {regions.course.names[0]}")
            yield Finding("UNREACHABLE", words, thing.feet, thing.name)
    for region in sorted(found.in_play):
        for other, move in regions.exits[region].items():
            if other not in reached and regions.needs[other] & ~regions.needs[region]:
                door, reason = locked_door(found, move, level)
                yield Finding("UNREACHABLE", f"The door {reason}", door.foot, door.name)


def sealed_rooms(floor: WalkableFloor, reached: Bools, falls: list[Fall]) -> Iterator[Finding]:
    """Floor between walls to which no way leads. Roofs and the bottoms of pits are not meant."""
    edges, islands, area = edges_of(floor, ~reached), floor.islands, floor.grid.spacing**2
    sides, walls = (
        np.bincount(islands[edges.cells], weights, islands.max() + 1)
        for weights in (None, edges.walled)
    )
    is_room = (np.bincount(islands) * area >= SMALLEST_ROOM) & (walls > WALLED * sides)
    for fall in falls:
        is_room[islands[fall.landings[fall.landings != NO_CELL]]] = False
    top = floor.centres[reached, 2].max() + floor.body.step
    for island in np.flatnonzero(is_room).tolist():
        places = floor.centres[islands == island]
        place = places[length(places - places.mean(axis=0)).argmin()]
        sky = place + UP * floor.body.step, (place + UP * HIGHEST_CEILING)[None]
        if place[2] <= top or floor.geometry.solid_blockers.blocked(*sky)[0]:
            words = f"No way leads to the {len(places) * area:,.0f} m² of floor round {at(place)}"
            yield Finding("UNREACHABLE", words, place)
