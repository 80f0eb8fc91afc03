"""Which boxes touch which. Boxes are arrays (2, d, n): the low corners, then the high ones."""

from collections.abc import Iterator

import numpy as np

from ..numerics.arrays import Floats, Ints

# Up to this many comparisons, one table of all pairs beats another halving.
ALL_PAIRS = 60_000


def boxes_between(lows: Floats, highs: Floats) -> Floats:
    """Boxes from corners (n, d)."""
    return np.ascontiguousarray(np.stack([lows.T, highs.T]))


def touching_pairs(queries: Floats, boxes: Floats) -> tuple[Ints, Ints]:
    """The indices of each query and box that touch, in the order of the queries.

    It halves the queries and builds no index. A BVH of a million triangles would take longer to
    build, after each edit of the level, than a ball's queries take without one.
    """
    found = [np.empty((2, 0), dtype=np.intp)]
    pending = [(np.arange(queries.shape[2]), np.arange(boxes.shape[2]), boxes)]
    while pending:
        asked, near, candidates = pending.pop()
        lows, highs = queries[:, :, asked]
        if len(asked) > 1 and len(asked) * len(near) > ALL_PAIRS:
            low, high = lows.min(axis=1, keepdims=True), highs.max(axis=1, keepdims=True)
            kept = np.flatnonzero(((candidates[0] <= high) & (candidates[1] >= low)).all(axis=0))
            near, candidates = near[kept], candidates.take(kept, axis=2)
        if len(asked) > 1 and len(asked) * len(near) > ALL_PAIRS:
            # Still too many: halve the queries along x or y, whichever they spread further on.
            order = np.argsort(lows[np.ptp(lows[:2], axis=1).argmax()])
            pending += [(half, near, candidates) for half in np.array_split(asked[order], 2)]
            continue
        touch = (candidates[0, :, None] <= highs[..., None]) & (
            candidates[1, :, None] >= lows[..., None]
        )
        rows, columns = np.nonzero(touch.all(axis=0))
        found.append(np.stack([asked[rows], near[columns]]))
    pairs = np.concatenate(found, axis=1)
    asked, near = pairs[:, np.argsort(pairs[0], kind="stable")]
    return asked, near


def uncrowded(rectangle: Floats, boxes: Floats, most: int) -> Iterator[tuple[Floats, Ints, float]]:
    """Halves `rectangle` (2, 2) until a part is reached by `most` of `boxes`, as far as that helps.

    Gives each part, the boxes that reach it, and the share of the parts that is then done.
    """
    pending, done = [(rectangle, np.arange(boxes.shape[2]), 1.0)], 0.0
    while pending:
        part, near, share = pending.pop()
        if len(near) > most:
            starts, ends = np.clip(boxes[:, :2, near], part[0, :, None], part[1, :, None])
            middle = np.median(starts + ends, axis=1, keepdims=True) / 2
            before, behind = starts < middle, ends > middle
            larger = np.maximum(before.sum(axis=1), behind.sum(axis=1))
            axis = larger.argmin()
            if larger[axis] < 0.9 * len(near):  # else most of them span the whole part
                for side, reached in ((1, before), (0, behind)):
                    half = part.copy()
                    half[side, axis] = middle[axis, 0]
                    pending.append((half, near[reached[axis]], share / 2))
                continue
        done += share
        yield part, near, done
