"""What would notice the player on each node of a course, on each frame."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...errors import EncounterError
from ...numerics.arrays import Bools, Floats, Ints, Points
from ...numerics.groups import chunks
from ...numerics.runs import Runs, keys_of
from ...perception.perception import (
    CROUCHED,
    STANDING_STILL,
    WALKING,
    Flags,
    Noticed,
    Perception,
    Sense,
)
from ...work import PAUSE, Work
from .course import Course
from .doors import shut_runs
from .layers import Layer, twins

OTHER = np.uint8(128)  # beside the flags of `Sense`: a moving part is in the way
TOUCHED = np.uint8(Sense.TOUCHED | Sense.TOUCHED_CROUCHED)
TOUCH_WEIGHT = 16  # a route that must be seen still goes a long way round a guard's body
MOST_RUNS = 4_000_000  # a search takes about 300 bytes for each
NODE_FRAMES_AT_ONCE = 30_000_000


@dataclass(frozen=True, eq=False)
class Risks:
    """Of the m nodes of a course."""

    noticed: Noticed
    places: Ints  # (m,), of each in `noticed`
    senses: Flags  # (m,), that notice a player on it
    shut: Runs
    needless: Bools  # (m,), the crouched nodes that no best walk has use for

    def runs(self, senses: np.uint8 = ~OTHER) -> Work[Runs]:
        """When each is noticed by any of `senses`, or shut."""
        frames, needless = len(self.noticed.perception), np.flatnonzero(self.needless)
        parts = [self.shut, Runs(keys_of(needless, 0), keys_of(needless, frames))]
        wanted = self.senses * ~self.needless & senses
        for batch in chunks(len(self.places), NODE_FRAMES_AT_ONCE // frames):
            parts.append(
                (
                    yield from self.noticed.runs(self.places[batch], wanted[batch], widely=True)
                ).renumbered(batch.start)
            )
            if (count := sum(map(len, parts))) > MOST_RUNS:
                raise EncounterError(
                    f"Cells come into the guards' view at least {count:,} times, over the limit of"
                    f" {MOST_RUNS:,} for a route: shorten the Time Limit"
                )
        return Runs.union(parts)


def senses_for(crouch: Floats) -> Flags:
    """Those that notice a player who moves, upright or crouched."""
    return np.where(crouch > 0, CROUCHED, WALKING)


def weights(risks: Flags) -> Flags:
    """How bad each is, for when every route is noticed."""
    return np.where(risks & TOUCHED, np.uint8(TOUCH_WEIGHT), risks != 0)


def risks_at(perception: Perception, feet: Points, crouch: Floats, spacing: float) -> Work[Runs]:
    """When a player who moves at each of `feet` (n, 3) is noticed."""
    noticed = yield from perception.noticed(feet, spacing)
    return (yield from noticed.runs(np.arange(len(feet)), senses_for(crouch), widely=True))


def course_risks(
    layers: Sequence[Layer], course: Course, perception: Perception
) -> Work[tuple[Course, Risks]]:
    """The course with a rest wherever steps are ever heard, and its risks.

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
    spots, own = spots[np.concatenate(used)], np.unique(np.concatenate(course.places))
    feet = np.vstack([floor.centres for floor in floors])[kept]
    # The places' own cells are off their centres.
    feet, spots[own] = np.vstack([feet, course.points[own]]), len(feet) + np.arange(len(own))
    chosen = np.bincount(spots, minlength=len(feet)) > 0
    places = (np.cumsum(chosen) - 1)[spots]
    yield PAUSE
    noticed = yield from perception.noticed(feet, course.spacing, chosen)

    count = course.cell_count
    heard = noticed.ever(Sense.HEARD, int(chosen.sum())).any(axis=0)[places]
    course = course.with_rests(np.flatnonzero(heard & (course.crouch[:count] == 0)))
    senses = senses_for(course.crouch)
    senses[count + len(course.off_mesh) :] = STANDING_STILL
    helps = heard | _seen_less_crouched(noticed, int(chosen.sum()))[places]
    shut, needless = (yield from shut_runs(course)), _needless(course, helps)
    return course, Risks(noticed, places[course.cells], senses, shut, needless)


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
    needless[ones[same_steps & ~course.shut[:, others].any(axis=0)]] = True
    needless[:count] &= ~helps
    needless[np.concatenate([*course.places, course.off_mesh.sources, course.off_mesh.targets])] = (
        False
    )
    needless[-1] = True
    # In the time that it takes to stand up and to crouch again, a crouched player gets this far.
    for _ in range(
        math.ceil(bends.costs.max(initial=0.0) / (course.spacing * course.pace.min())) + 1
    ):
        needless[ones] &= needless[course.neighbours[ones]].all(axis=1)
    return needless[:-1]
