"""Points along Bezier and NURBS splines."""

import numpy as np

from .arrays import Floats, Points


def bezier_points(
    controls: Points, lefts: Points, rights: Points, closed: bool, per_span: int
) -> Points:
    """From control points and their handles, each (k, 3), to (spans · per_span + 1, 3)."""
    starts = np.arange(len(controls) - (not closed))
    ends = (starts + 1) % len(controls)
    spans = np.stack([controls[starts], rights[starts], lefts[ends], controls[ends]], axis=1)
    t = np.arange(per_span) / per_span
    weights = np.stack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3], axis=1)
    return np.concatenate([(weights @ spans).reshape(-1, 3), controls[ends[-1:]]])


def nurbs_knots(count: int, order: int, closed: bool, endpoint: bool, bezier: bool) -> Floats:
    """The knots that Blender gives `count` points under its Cyclic, Endpoint and Bezier options."""
    repeats = order - 1 if bezier else 1
    opening = np.repeat([0, 1], [closed, order - closed]) if endpoint else np.zeros(min(2, repeats))
    inner = opening[-1] + 1 + np.arange(count + order) // repeats
    knots = np.r_[opening, inner].astype(np.float64)
    if not closed and not endpoint:
        return np.asarray(knots[: count + order])
    # The end mirrors the start: once more round a closed spline, or clamped like it.
    ending = knots[count] + knots[: 2 * order - 1 if closed else order]
    return np.concatenate([knots[:count], ending])


def nurbs_points(weighted: Floats, knots: Floats, order: int, per_span: int) -> Points:
    """From points (k, 4) as x, y, z and weight, which wrap around where the knots go on."""
    degree, count = order - 1, len(knots) - order
    controls = np.c_[weighted[:, :3] * weighted[:, 3:], weighted[:, 3]]
    controls = controls[np.arange(count) % len(controls)]
    t = np.linspace(knots[degree], knots[count], (count - degree) * per_span + 1)
    last_span = np.searchsorted(knots, knots[count]) - 1
    span = np.minimum(np.searchsorted(knots, t, side="right") - 1, last_span)
    # De Boor's algorithm, for all parameters at once.
    blend = [controls[span - degree + j] for j in range(degree + 1)]
    for level in range(1, degree + 1):
        for j in range(degree, level - 1, -1):
            low, high = knots[span - degree + j], knots[span + 1 + j - level]
            share = ((t - low) / (high - low))[:, None]
            blend[j] = (1 - share) * blend[j - 1] + share * blend[j]
    points: Points = blend[degree][:, :3] / blend[degree][:, 3:]
    return points
