"""The add-on's two basic questions, for scripts: plain numbers in, checked, and answers out."""

import math

import numpy as np
from numpy.typing import ArrayLike

from .areas.polygons import Polygons
from .errors import EncounterError
from .numerics.arrays import Bools, Floats, as_points, flat
from .numerics.groups import chunks
from .perception.gazes import Gazes

CORNERS_A_BATCH = 200_000


def disc_overlap(outline: ArrayLike, centres: ArrayLike, radius: float) -> Floats:
    """The exact area (...) of a polygon within `radius` of each of `centres` (..., 2 or 3).

    `outline` (n, 2 or 3) may be concave and run either way round, but must not cross itself.
    Everything is seen from above.
    """
    corners = flat(_ground_points(outline, "The outline"))
    middles = flat(_ground_points(centres, "The centres"))
    if corners.ndim != 1 or len(corners) < 3:
        raise EncounterError("The outline must be a list of three corners or more")
    if not 0 <= radius < math.inf:
        raise EncounterError(f"The radius must be finite and 0 or more, not {radius}")
    polygon = Polygons(corners, np.array([len(corners)]))
    if polygon.areas()[0] < 0:
        polygon = Polygons(corners[::-1], polygon.counts)
    areas, size = np.zeros(middles.size), max(CORNERS_A_BATCH // len(corners), 1)
    for batch in chunks(middles.size if radius > 0 else 0, size):
        some = middles.ravel()[batch]
        about_each = polygon.take(np.zeros(len(some), dtype=np.intp)).moved(-some)
        areas[batch] = about_each.areas_in_discs(np.full(len(some), float(radius)))
    return areas.reshape(middles.shape)[()]


def in_sector(
    points: ArrayLike,
    eye: ArrayLike,
    forward: ArrayLike,
    *,
    radius: float = 10.0,
    inner_radius: float = 0.0,
    angle: float = math.radians(120),
    vertical_angle: float = math.pi,
    cone: bool = False,
) -> Bools:
    """Whether each of `points` (..., 3) is in a guard's fan or cone, walls aside.

    Angles are full openings, and limits are inclusive.
    """
    asked, origin = as_points(points), as_points(eye, "The eye")
    heading = as_points(forward, "The forward direction")
    if origin.ndim != 1 or heading.ndim != 1 or not heading.any():
        raise EncounterError("A sector takes one eye, and one forward direction that is not zero")
    if not (radius >= 0 and inner_radius >= 0):
        raise EncounterError("A sector's radii must be 0 or more")
    if not (0 <= angle <= math.tau and 0 <= vertical_angle <= math.pi):
        raise EncounterError("Give angles in radians: up to 2π across, and up to π vertically")
    gaze = Gazes.of(
        origin,
        heading,
        radius=radius,
        inner_radius=inner_radius,
        angle=angle,
        vertical_angle=vertical_angle,
        cone=cone,
    )
    return gaze.contains(asked.reshape(-1, 3)).reshape(asked.shape[:-1])[()]


def _ground_points(values: ArrayLike, what: str) -> Floats:
    try:
        points = np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError):
        raise EncounterError(f"{what} must be numbers, two or three to a point") from None
    if points.shape[-1:] not in ((2,), (3,)) or not np.isfinite(points).all():
        raise EncounterError(f"{what} must be finite numbers, two or three to a point")
    return points
