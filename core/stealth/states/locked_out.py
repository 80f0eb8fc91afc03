"""Why a mission cannot be won although its floor is joined up: the door, and its key."""

from ...navigation.query.obstacles import Unreachable
from ...numerics.arrays import length
from ...world.doors import Door
from ...world.level import AnimatedLevel
from ..routing.stages import GONE, Locks, bits_of
from .reachable_states import Reachable


def why_not_won(found: Reachable, level: AnimatedLevel) -> Unreachable:
    regions, met = found.regions, 0
    for situation in found.sources:
        met |= situation.state
    missing = [*bits_of(found.all_stops & ~met), len(regions.things) - 1]
    if refusal := why_not_touched(found, missing[0], level):
        return refusal
    place, names = regions.things[missing[0]].feet, _names(found, missing[0])
    reason = "no one way takes in all that it needs, because a drop or a door has no way back"
    return Unreachable(names, place, place, reason, f"{names[1]} can be reached, but {reason}")


def why_not_touched(found: Reachable, thing: int, level: AnimatedLevel) -> Unreachable | None:
    """The first door that is never passed on the way to it, or the goal, if either is there."""
    regions, reached = found.regions, {situation.region for situation in found.sources}
    # Each region, with the move into the first such door on the way there.
    doorways: dict[int, tuple[int, int] | None] = dict.fromkeys(sorted(reached))
    for region in (queue := list(doorways)):
        if regions.gives[region] >> thing & 1:
            move, names = doorways[region], _names(found, thing)
            if move and regions.of_node[move[0]] not in found.in_play:
                place, reason = regions.course.points[move[0]], "the mission ends at the goal"
                words = f"{names[1]} lies past the goal, where the mission ends"
                return Unreachable(names, place, place, reason, words)
            return move and locked_out(found, move, names, level)
        for other, move in regions.exits[region].items():
            if other not in doorways:
                doorways[other] = doorways[region] or move
                queue.append(other)
    return None


def locked_out(
    found: Reachable, move: tuple[int, int], names: tuple[str, str], level: AnimatedLevel
) -> Unreachable:
    door, reason = locked_door(found, move, level)
    words = f"{names[1]} cannot be reached from {names[0]}: the door {reason}"
    return Unreachable(
        names, found.regions.course.points[move[0]], door.foot, reason, words, door.name
    )


def locked_door(found: Reachable, move: tuple[int, int], level: AnimatedLevel) -> tuple[Door, str]:
    """The one that stops a `move` from one node to another, and why it does."""
    regions, locks, touched = found.regions, found.regions.locks, 0
    needs, beyond = regions.course.needs[move[1]], regions.course.points[move[1]]
    doors = [door for door in level.doors if locks.bit(door.needs) & needs]
    door = min(doors, key=lambda one: float(length(one.foot - beyond)))
    for region in {situation.region for situation in found.sources}:
        touched |= regions.gives[region]
    return door, f"'{door.name}' {_lack(door, locks, touched)}"


def _lack(door: Door, locks: Locks, touched: int) -> str:
    if (bit := locks.bit(door.needs)) == GONE:
        return f"needs '{door.needs}', which is gone"
    if not bit & touched:
        return f"needs '{door.needs}', which cannot be reached"
    if seconds := locks.items[bit.bit_length() - 1].duration:
        return f"shuts too soon, as '{door.needs}' stays on for only {seconds:g} s"
    return f"needs '{door.needs}', from which there is no way to it"


def _names(found: Reachable, thing: int) -> tuple[str, str]:
    return found.regions.course.names[0], f"'{found.regions.things[thing].name}'"
