"""What would notice the player on each node of a course, on each frame."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from ...errors import EncounterError
from ...numerics.arrays import Bools, Floats, Ints, Points
from ...numerics.groups import chunks
from ...numerics.runs import Runs, keys_of
from ...perception.perception import (
    CROUCHED,
    STANDING_STILL,
    SWITCHED_OFF,
    WALKING,
    Flags,
    Noticed,
    Perception,
    Sense,
)
from ...work import PAUSE, Work
from .course import COPY, DOCK, REST, SPOT, Course
from .layers import Layer, twins
from .moving_parts import shut_runs
from .stages import GONE

OTHER = np.uint8(128)  # beside the flags of `Sense`: a moving part is in the way
TOUCHED = np.uint8(Sense.TOUCHED | Sense.TOUCHED_CROUCHED)
TOUCH_WEIGHT = 16  # a route that must be seen still goes a long way round a guard's body
MOST_RUNS = 4_000_000  # a search takes about 300 bytes for each
MOST_STATES = 40_000_000  # runs times stages; 13 bytes each
MOST_SWITCHES_MIXED = 3  # of guards; with more, each counts alone or all together
NODE_FRAMES_AT_ONCE = 30_000_000


class TooManyRuns(EncounterError):
    """This says nothing of whether there is a route."""


@dataclass(frozen=True, eq=False)
class Risks:
    """Of the m nodes of a course."""

    course: Course
    noticed: Noticed
    places: Ints  # (m,), of each in `noticed`
    senses: Flags  # (m,), that notice a player on it
    shut: Runs
    needless: Bools  # (m,), the crouched nodes that no best walk has use for
    aboard: dict[int, Flags]  # (guards, frames), of each spot and dock

    def runs(self, senses: np.uint8 = ~OTHER) -> Work[Runs]:
        """When each is noticed by any of `senses`, or shut."""
        course, perception = self.course, self.noticed.perception
        frames, needless = len(perception), np.flatnonzero(self.needless)
        parts = [self.shut, Runs(keys_of(needless, 0), keys_of(needless, frames))]
        wanted = self.senses * ~self.needless & senses
        for node in course.copies_of(np.array([*self.aboard], dtype=np.intp))[1].tolist():
            flags = self.aboard[int(course.originals[node])] & senses
            flags &= left_on(course, perception, course.needs[[node]])
            parts.append(Runs.where(flags.any(axis=0)[:, None], np.array([node])))
        for batch in chunks(len(self.places), NODE_FRAMES_AT_ONCE // frames):
            by_guard = wanted[batch] & left_on(course, perception, course.needs[batch])
            found = yield from self.noticed.runs(self.places[batch], by_guard, widely=True)
            parts.append(found.renumbered(batch.start))
            if (count := sum(map(len, parts))) > (
                most := min(MOST_RUNS, MOST_STATES // len(course.stages))
            ):
                raise TooManyRuns(
                    f"Cells come into the guards' view at least {count:,} times, over the limit of"
                    f" {most:,} for a route: shorten the Time Limit"
                )
        return Runs.union(parts)


def off_bits(course: Course, perception: Perception) -> Ints:
    """(guards,), of the switch that turns each off."""
    bits = [course.stages.locks.bit(one.off_switch) for one in perception.watchers]
    return np.array(bits, dtype=np.int64) % GONE


def left_on(course: Course, perception: Perception, holds: Ints) -> Flags:
    """The senses (guards, m) that each has, for a player who `holds` (m,) those bits."""
    is_off = off_bits(course, perception)[:, None] & holds != 0
    return np.asarray(~(SWITCHED_OFF * is_off))


def senses_for(crouch: Floats) -> Flags:
    """Those that notice a player who moves, upright or crouched."""
    return np.where(crouch > 0, CROUCHED, WALKING)


def weights(risks: Flags) -> Flags:
    """How bad each is, for when every route is noticed."""
    return np.where(risks & TOUCHED, np.uint8(TOUCH_WEIGHT), risks != 0)


def risks_at(
    course: Course, perception: Perception, feet: Points, crouch: Floats, holds: int
) -> Work[Runs]:
    """When a player who moves at each of `feet` (n, 3) is noticed."""
    noticed = yield from perception.noticed(feet, course.spacing)
    senses = senses_for(crouch) & left_on(course, perception, np.array([holds]))
    return (yield from noticed.runs(np.arange(len(feet)), senses, widely=True))


def course_risks(
    layers: Sequence[Layer], course: Course, perception: Perception
) -> Work[tuple[Course, Risks]]:
    """The course with a rest wherever steps are ever heard, its copies, and its risks.

    `layers` are whole, so that what an exposure map has seen of them is not worked out again.
    """
    floors = [layer.floor for layer in layers]
    # Cells of both stances at one spot are looked at once.
    spots = np.arange(sum(map(len, floors)))
    upright, crouched = twins(floors, [floor.centres for floor in floors])
    spots[len(floors[0]) + crouched] = upright
    kept, spots = np.unique(spots, return_inverse=True)
    used = [
        first + floor.keys.searchsorted(layer.floor.keys)
        for first, floor, layer in zip((0, len(floors[0])), floors, course.layers, strict=False)
    ]
    spots, feet = spots[np.concatenate(used)], np.vstack([floor.centres for floor in floors])[kept]
    # The places' own cells are off their centres, and so are those beside a key on a table.
    moved = np.flatnonzero((course.points[: len(spots)] != feet[spots]).any(axis=1))
    own = np.unique(np.concatenate([*course.places, moved]))
    feet, spots[own] = np.vstack([feet, course.points[own]]), len(feet) + np.arange(len(own))
    chosen = np.bincount(spots, minlength=len(feet)) > 0
    places = (np.cumsum(chosen) - 1)[spots]
    yield PAUSE
    noticed = yield from perception.noticed(feet, course.spacing, chosen)

    count, rows, behind_doors = course.cell_count, int(chosen.sum()), places.copy()
    if len(near := np.flatnonzero(course.at_lock[:count])):
        opened = yield from perception.unlocked.noticed(course.points[near], course.spacing)
        noticed, places[near] = noticed.joined(opened, rows), rows + np.arange(len(near))
        rows += len(near)
    heard = noticed.ever(Sense.HEARD, rows).any(axis=0)[places]
    course = course.with_rests(np.flatnonzero(heard & (course.crouch[:count] == 0)))
    aboard = yield from _risks_aboard(course, perception.unlocked)
    watched = np.zeros((len(perception.watchers), len(course.cells)), dtype=bool)
    if off_bits(course, perception).any():
        for sense in (Sense.SEEN, Sense.SEEN_CROUCHED, Sense.HEARD):
            watched |= noticed.ever(sense, rows)[:, places[course.cells]]
        for node, flags in aboard.items():
            watched[:, node] = (flags & SWITCHED_OFF).any(axis=1)
    helps = heard | _seen_less_crouched(noticed, rows)[places]
    senses, needless = senses_for(course.crouch), _needless(course, helps)
    senses[course.kinds == REST], senses[[*aboard]] = STANDING_STILL, 0
    course = _with_shut_doors(_with_copies(course, off_bits(course, perception), watched))
    places = np.where(course.by_shut_door, behind_doors[course.cells], places[course.cells])
    senses, needless = senses[course.originals], needless[course.originals]
    shut = yield from shut_runs(course)
    return course, Risks(course, noticed, places, senses, shut, needless, aboard)


def _risks_aboard(course: Course, perception: Perception) -> Work[dict[int, Flags]]:
    """A spot is for standing still. Steps from one to the next are left to the replay."""
    found, frames = {}, np.arange(len(perception))
    spots, docks = (np.flatnonzero(course.kinds == kind).tolist() for kind in (SPOT, DOCK))
    for spot, dock in zip(spots, docks, strict=True):
        feet = course.place_of(spot, frames.astype(float))
        found[dock] = perception.by_guard(feet, course.crouch[spot], True, frames)
        found[spot] = found[dock] & ~np.uint8(Sense.HEARD)
        yield PAUSE
    return found


def _with_copies(course: Course, bits: Ints, watched: Bools) -> Course:
    """For each set of switches, of the nodes that a guard of each has `watched` (guards, m)."""
    switches = np.unique(bits[bits > 0]).tolist()
    sizes = range(1, len(switches) + 1) if len(switches) <= MOST_SWITCHES_MIXED else (1,)
    sets = [some for size in sizes for some in combinations(switches, size)]
    under = {bit: watched[bits == bit].any(axis=0) for bit in switches}
    copies = [
        (np.flatnonzero(np.all([under[bit] for bit in some], axis=0)), sum(some)) for some in sets
    ]
    if len(switches) > MOST_SWITCHES_MIXED:
        needs = np.sum([bit * nodes.astype(np.int64) for bit, nodes in under.items()], axis=0)
        copies += [
            (np.flatnonzero(needs == some), some)
            for some in np.unique(needs).tolist()
            if some.bit_count() > 1
        ]
    for nodes, some in copies:
        first, course = len(course.cells), course.with_nodes(nodes, COPY)
        course.needs[first:] |= some
    return course


def _with_shut_doors(course: Course) -> Course:
    """With a copy of each node beside a locked door, for a player who walks by."""
    own = course.originals
    beside = np.flatnonzero(course.at_lock & (course.needs[own] == 0) & ~course.is_aboard(own))
    if len(beside):
        course = course.with_nodes(beside, COPY)
        course.at_lock[len(own) :] = False
    return course


def _seen_less_crouched(noticed: Noticed, count: int) -> Bools:
    """The places (n,) at which a guard ever notices a player only because it is upright."""
    found = np.zeros(count, dtype=bool)
    pairs = (Sense.SEEN, Sense.SEEN_CROUCHED), (Sense.TOUCHED, Sense.TOUCHED_CROUCHED)
    for senses in noticed.by_guard:
        for upright, low in ((senses[one], senses[other]) for one, other in pairs if one in senses):
            begun = np.append(0, low.ends)[low.begins.searchsorted(upright.begins, side="right")]
            found[upright.rows[begun < upright.ends]] = True
    return found


def _needless(course: Course, helps: Bools) -> Bools:
    """The crouched nodes (m,) so far from where crouching `helps` (n,) that one may as well run."""
    count, bends = course.cell_count, course.bends
    needless = np.zeros(len(course.cells) + 1, dtype=bool)  # the last answers for NO_CELL
    ones, others = bends.sources, bends.targets
    ones, others = ones[course.crouch[ones] > 0], others[course.crouch[ones] > 0]
    # Standing up must leave it every step, and a door may be open at one height only.
    same_steps = (np.isfinite(course.durations[ones]) == np.isfinite(course.durations[others])).all(
        1
    )
    is_open = ~course.shut[:, others].any(axis=0) & (course.needs[ones] == course.needs[others])
    needless[ones[same_steps & is_open]] = True
    needless[:count] &= ~helps
    needless[np.concatenate([*course.places, course.off_mesh.sources, course.off_mesh.targets])] = (
        False
    )
    needless[course.cells[course.kinds == DOCK]], needless[-1] = False, True
    # In the time that it takes to stand up and to crouch again, a crouched player gets this far.
    for _ in range(
        math.ceil(bends.costs.max(initial=0.0) / (course.spacing * course.pace.min())) + 1
    ):
        needless[ones] &= needless[course.neighbours[ones]].all(axis=1)
    return needless[:-1]
