"""Traps and soft-locks: the moves after which a mission can no longer be won."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from ..navigation.links.off_mesh import DROP, JUMP, LINK, RIDE
from ..numerics.arrays import Vec3, length
from ..numerics.groups import components
from ..stealth.routing.stages import GONE, bits_of
from ..stealth.states.reachable_states import Reachable, Situation
from ..stealth.states.regions import Regions
from ..world.level import AnimatedLevel
from .findings import Finding, at

MOVES = {JUMP: "jump", DROP: "drop", LINK: "take the link", RIDE: "take the lift"}


def ways_to_get_stuck(found: Reachable, level: AnimatedLevel) -> Iterator[Finding]:
    """One for each area that a player can be stuck in, by the fewest moves."""
    regions, winnable = found.regions, found.winnable
    ending = "there is then no way " + ("to win" if found.has_goal else "back")
    movers = set[str]()  # each is told of once
    if found.wins and found.first not in winnable:
        way = (one.region for one in found.way_to(found.wins[0]))
        region = next(one for one in way if one in regions.fleeting)
        place = regions.course.points[np.argmax(regions.of_node == region)]
        movers.add(name := _mover_at(level, place))
        words = f"Wait until '{name}' has stopped for good: {ending}"
        yield Finding("SOFT_LOCK", words, place, name)
    areas, hopeful, told = _areas(regions), _with_every_key(found), set[int]()
    for stuck, sources in found.sources.items():
        before = next((one for one in sources if one in winnable), None)
        if stuck in winnable or before is None or areas[stuck.region] in told:
            continue
        if (move := regions.exits[before.region].get(stuck.region)) is None:
            continue  # the end of a dash, whose doorway is told of
        told.add(areas[stuck.region])
        course, name = regions.course, ""
        place, link = course.points[move[1]], move[1] - course.cell_count
        how = MOVES.get(int(course.off_mesh.kinds[link]), "go") if link >= 0 else "go"
        if stuck.region not in hopeful:
            words = f"A player can {how} to {at(place)}, and never get out"
            if regions.fleeting & {before.region, stuck.region}:
                if (name := _mover_at(level, place)) in movers:
                    continue
                movers.add(name)
                words += f" once '{name}' has stopped for good"
            yield Finding("TRAP", words, place, name)
            continue
        steps = [*_deeds(found, found.way_to(before))]
        if timers := bits_of(regions.needs[before.region] & regions.locks.timed):
            name = regions.things[timers[0]].name
            steps += [f"press '{name}'", f"go through its door to {at(place)}", "let it shut"]
        else:
            steps.append(f"{how} to {at(place)}")
            if lacking := _lacking(found, stuck, areas):
                name = regions.things[lacking[0]].name
                steps[-1] += " without " + " and ".join(
                    f"'{regions.things[n].name}'" for n in lacking
                )
        words = ", then ".join(steps)
        yield Finding("SOFT_LOCK", f"{words[0].upper()}{words[1:]}: {ending}", place, name)


def _mover_at(level: AnimatedLevel, place: Vec3) -> str:
    """The moving part that ever comes nearest."""
    lows, highs, owners = level.swept
    return level.fixed.owner_names[int(owners[length(place.clip(lows, highs) - place).argmin()])]


def _areas(regions: Regions) -> list[int]:
    """A label for each region, equal for those that a player can go back and forth between."""
    exits, needs = regions.exits, regions.needs
    pairs = [
        (one, other)
        for one, beyond in enumerate(exits)
        for other in beyond
        if one in exits[other] and not needs[one] and not needs[other]
        if not regions.fleeting & {one, other}
    ]
    labels: list[int] = components(
        len(exits), *np.array(pairs, dtype=np.intp).reshape(-1, 2).T
    ).tolist()
    return labels


def _with_every_key(found: Reachable) -> set[int]:
    """The regions from which a player who had done everything could still get to the end."""
    regions, sources = found.regions, dict[int, list[int]]()
    for one, beyond in enumerate(regions.exits):
        for other in beyond:
            if not regions.needs[other] & GONE and other not in regions.fleeting:
                sources.setdefault(other, []).append(one)
    hopeful = {win.region for win in found.wins}
    for region in (queue := list(hopeful)):
        queue += (fresh := set(sources.get(region, ())) - hopeful)
        hopeful |= fresh
    return hopeful


def _deeds(found: Reachable, way: list[Situation]) -> Iterator[str]:
    things, items = found.regions.things, found.regions.locks.items
    for before, after in pairwise(way):
        for thing in bits_of(after.state & ~before.state):
            verb = "reach" if thing >= len(items) else "press" if items[thing].is_switch else "take"
            yield f"{verb} '{things[thing].name}'"


def _lacking(found: Reachable, stuck: Situation, areas: list[int]) -> list[int]:
    """The fewest things with which it could have gone on from there."""
    states = (one.state for one in found.winnable if areas[one.region] == areas[stuck.region])
    return bits_of(
        min((state & ~stuck.state for state in states), key=lambda n: (n.bit_count(), n), default=0)
    )
