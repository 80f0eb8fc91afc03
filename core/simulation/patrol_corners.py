"""Rounds a patrol's corners, as far as the walls allow."""

import numpy as np

from ..movement.timestep import STEP
from ..movement.walking import Ground
from ..numerics.arrays import UP, Bools, Floats, Points, length, unit
from ..numerics.polylines import interpolated, running_total, segment_lengths
from .patrol_lines import Line
from .roles import Patrol

CLEARANCE = 0.8  # body radii that a rounded corner keeps from a wall
NARROWINGS = (0.5, 0.25, 0.0, 0.0)  # of a corner that does not fit
UNMOVED = 1e-3  # metres


def with_round_corners(line: Line, patrol: Patrol, ground: Ground) -> Line:
    """Each point becomes the mean of the line round it. It still pauses on the very spot."""
    along = running_total(segment_lengths(line.drawn))
    if len(along) < 3:
        return line
    step = ground.body.step if patrol.follow_floor else np.inf
    pinned = (line.stops & (patrol.pause >= STEP)) | _ends_of(line.blocked(step))
    pinned[[0, -1]] |= not patrol.loop
    widest = min(patrol.corner_radius, along[-1] / 8)
    reaches = np.where(pinned, 0.0, widest)
    for share in NARROWINGS:
        reaches = _evened(reaches, along, patrol.loop)
        drawn = _means(line.drawn, along, reaches, patrol.loop)
        rounded = Line.laid(drawn, line.stops, ground, on_floor=patrol.follow_floor)
        shifts = (drawn - line.drawn) * (1, 1, 0)
        is_bad = _grazes(line.points, shifts, ground)
        # Laying it adds points, so the blocked ones are found again by how far along they are.
        laid = running_total(segment_lengths(rounded.drawn))[_ends_of(rounded.blocked(step))]
        is_bad[running_total(segment_lengths(drawn))[:-1].searchsorted(laid)] = True
        is_bad &= length(shifts) > UNMOVED
        if not is_bad.any():
            return rounded
        reaches = np.where(is_bad, np.minimum(reaches, share * widest), reaches)
    return line


def _ends_of(legs: Bools) -> Bools:
    return np.asarray(np.append(legs, False) | np.append(False, legs))


def _evened(reaches: Floats, along: Floats, loop: bool) -> Floats:
    """Lowered so that they grow by no more than the way along the line, which would kink it."""
    if loop:
        laps = np.concatenate([along - along[-1], along, along + along[-1]])
        return _evened(np.tile(reaches, 3), laps, False)[len(along) : 2 * len(along)]
    onward = np.minimum.accumulate(reaches - along) + along
    back = np.minimum.accumulate((reaches + along)[::-1])[::-1] - along
    return np.asarray(np.minimum(onward, back).clip(0))


def _means(points: Points, along: Floats, reaches: Floats, loop: bool) -> Points:
    places = along[:, None] + reaches[:, None] * np.linspace(-1, 1, 65)[1::2]
    return np.asarray(interpolated(places % along[-1] if loop else places, along, points).mean(1))


def _grazes(feet: Points, shifts: Points, ground: Ground) -> Bools:
    """Whether each shift takes a body too near to a wall."""
    body, blockers = ground.body, ground.level.fixed.solid_blockers
    ends = feet + shifts + unit(shifts, (1.0, 0.0, 0.0)) * CLEARANCE * body.radius
    heights = (1.5 * body.step, body.height / 2)
    return np.asarray(np.any([blockers.blocked(feet + UP * z, ends + UP * z) for z in heights], 0))
