"""What would notice the player on each node of a course, on each frame."""

from collections.abc import Sequence

import numpy as np

from ...numerics.arrays import Bools, Floats, Points
from ...numerics.groups import chunks
from ...perception.perception import CROUCHED, STANDING_STILL, WALKING, Flags, Perception, Sense
from ...work import Work, part
from .course import Course
from .layers import Layer, twins

# A node is safe where it has no flag: none of `Sense`, nor this one.
OTHER = np.uint8(128)  # a moving part is in the way, or a replay was noticed nearby
TOUCHED = np.uint8(Sense.TOUCHED | Sense.TOUCHED_CROUCHED)
TOUCH_WEIGHT = 16  # a route that must be seen still goes a long way round a guard's body
FRAME_BATCH = 64


def senses_for(crouch: Floats) -> Flags:
    """Those that notice a player who moves, upright or crouched."""
    return np.where(crouch > 0, CROUCHED, WALKING)


def weights(risks: Flags) -> Flags:
    """How bad each is, for when every route is noticed."""
    return np.where(risks & TOUCHED, np.uint8(TOUCH_WEIGHT), risks != 0)


def risks_at(perception: Perception, feet: Points, crouch: Floats, spacing: float) -> Work[Flags]:
    """(frames, n), for a player who moves at `feet` (n, 3)."""
    return np.asarray((yield from perception.over_time(feet, spacing)) & senses_for(crouch))


def course_risks(
    layers: Sequence[Layer], course: Course, perception: Perception
) -> Work[tuple[Course, Flags]]:
    """The course with a rest wherever keeping still helps, and its risks (frames, nodes).

    `layers` are whole, so that what an exposure map has seen of them is not worked out again.
    """
    count, frames = course.cell_count, np.arange(len(perception))
    floors, senses = [layer.floor for layer in layers], senses_for(course.crouch[:count])
    # Cells of both stances at one spot are looked at once.
    spots = np.arange(sum(map(len, floors)))
    upright, crouched = twins(floors, [floor.centres for floor in floors])
    spots[len(floors[0]) + crouched] = upright
    kept, spots = np.unique(spots, return_inverse=True)
    feet = np.vstack([floor.centres for floor in floors])[kept]
    used = [
        first + floor.keys.searchsorted(layer.floor.keys)
        for first, floor, layer in zip((0, len(floors[0])), floors, course.layers, strict=False)
    ]
    used_spots, columns = np.unique(spots[np.concatenate(used)], return_inverse=True)
    chosen: Bools = np.isin(np.arange(len(feet)), used_spots)
    found = yield from part(perception.over_time(feet, course.spacing, chosen), 0.0, 0.95)

    own = np.unique(np.concatenate(course.places))  # these are off their cells' centres
    rows, moments = own.repeat(len(frames)), np.tile(frames, len(own))
    flags = perception.notices(course.points[rows], course.crouch[rows], True, moments)
    flags = flags.reshape(len(own), -1)
    yield 0.95
    only_heard = np.zeros(found.shape[1], dtype=bool)
    for block in chunks(len(frames), FRAME_BATCH):
        only_heard |= (found[block] & WALKING == Sense.HEARD.value).any(axis=0)
        yield 0.95
    noisy = only_heard[columns]
    noisy[own] = (flags & WALKING == Sense.HEARD.value).any(axis=1)
    course = course.with_rests(np.flatnonzero(noisy & (senses == WALKING)))

    senses = senses_for(course.crouch)
    senses[count + len(course.hops) :] = STANDING_STILL
    risks, moved = np.empty((len(frames), len(senses)), np.uint8), course.is_place(course.cells)
    senses[moved & (senses == CROUCHED)] = STANDING_STILL  # these were asked for as they crouch
    for block in chunks(len(frames), FRAME_BATCH):
        risks[block] = found[block].take(columns[course.cells], axis=1)
        risks[block, moved] = flags[own.searchsorted(course.cells[moved]), block].T
        risks[block] &= senses
        if course.has_doors:
            risks[block] |= course.shut[course.poses[block]] * OTHER
        yield 1.0
    return course, risks
