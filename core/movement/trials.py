"""Many bodies try a move at once, to learn what the controller can do."""

import numpy as np

from ..numerics.arrays import Bools, Points, length
from ..numerics.groups import chunks
from ..numerics.tolerances import TOUCH
from ..work import PAUSE, Work
from .walking import STRIDE, Ground

AT_ONCE = 250  # bodies; their stride takes about ten milliseconds
ARRIVED = 0.1  # of the radius
STUCK = 0.02  # a body that gains less than this share of a stride gives up
SLOWLY = 0.3  # of the longest stride
PATIENCE = 3  # times the strides of the straight way


def walked(
    ground: Ground,
    starts: Points,
    goals: Points,
    trail: list[Points] | None = None,
    share: float = 1.0,
) -> Work[tuple[Points, Bools]]:
    """Where (n, 3) bodies end that walk from `starts` straight for `goals`, and who met a wall.

    Their strides are this `share` of the longest, and after each all places join `trail`.
    """
    body, feet, brushed = ground.body, starts.astype(float), np.zeros(len(starts), dtype=bool)
    longest = share * STRIDE * body.radius
    for batch in chunks(len(feet), AT_ONCE):
        who = np.arange(batch.start, batch.stop)
        gaps = length((goals - starts)[who, :2])
        strides_left = PATIENCE * np.ceil(gaps / longest) + 1
        while len(who):
            moves = (goals[who] - feet[who])[:, :2] * (longest / np.maximum(gaps, longest))[:, None]
            made = ground.stride(feet[who], moves, np.ones(len(who), bool), body.height)
            brushed[who] |= length((made.feet - feet[who])[:, :2] - moves) > TOUCH
            feet[who] = made.feet
            left = length((goals[who] - feet[who])[:, :2])
            if trail is not None:
                trail.append(feet.copy())
            strides_left -= 1
            going = (left > TOUCH) & (gaps - left > STUCK * longest) & (strides_left > 0)
            going &= ~(made.checked & body.drops)  # it would go over the rim
            who, gaps, strides_left = who[going], left[going], strides_left[going]
            yield PAUSE
    return feet, brushed


def can_walk(ground: Ground, starts: Points, goals: Points) -> Work[Bools]:
    """Whether (n,) each such walk arrives, at a run and slowly."""

    def arrived(ends: Points) -> Bools:
        near = length((ends - goals)[:, :2]) <= ARRIVED * ground.body.radius
        return np.asarray(near & (np.abs(ends - goals)[:, 2] <= ground.body.step + TOUCH))

    ends, brushed = yield from walked(ground, starts, goals)
    # A long stride can carry a body past what stops a short one.
    rows = np.flatnonzero(brushed & arrived(ends))
    ends[rows], _ = yield from walked(ground, starts[rows], goals[rows], share=SLOWLY)
    return arrived(ends)


def fitted(ground: Ground, places: Points) -> Work[tuple[Points, Bools]]:
    """`places` (n, 3) pushed out of the walls, and whether (n,) a body then stands there freely."""
    feet, fits, height = places.astype(float), np.zeros(len(places), bool), ground.body.height
    for batch in chunks(len(feet), AT_ONCE):
        count = batch.stop - batch.start
        made = ground.stride(feet[batch], np.zeros((count, 2)), np.zeros(count, bool), height)
        feet[batch] = made.feet
        fits[batch] = made.standing & (ground.overlaps(made.feet, height) <= TOUCH)
        yield PAUSE
    return feet, fits
