"""Small tagged levels, and an oracle for their areas that shares no code with the product."""

from itertools import pairwise

import numpy as np
import shapely

from encounter_kit.core.areas.overlap import Floors
from encounter_kit.core.work import finish
from encounter_kit.core.world.geometry import Geometry, Piece, Surface
from encounter_kit.core.world.level import AnimatedLevel

SURFACES = (Surface("ice", 0.1), Surface("mud", 2.0), Surface("stone", 0.5))
ICE, MUD, STONE = range(3)


def level(*floors, table=SURFACES):
    """Each (triangles, surface) as an object of its own."""
    pieces = [
        Piece(mesh, np.eye(4), owner, surface) for owner, (mesh, surface) in enumerate(floors)
    ]
    return Geometry.of(pieces, tuple(map(str, range(len(pieces)))), table)


def measure(geometry, centres, radii, **options):
    return finish(Floors(AnimatedLevel(geometry)).overlap(centres, radii, **options))


def ring_area_in_disc(ring, radius):
    """Exact, by integrating each edge's height over x, held within the circle."""

    def under_circle(x):
        height = np.sqrt((radius - x) * (radius + x))
        return (x * height + radius**2 * np.arctan2(x, height)) / 2

    total = 0.0
    for (x0, y0), (x1, y1) in pairwise(ring):
        dx, dy = x1 - x0, y1 - y0
        if abs(dx) < 1e-14 * radius:
            continue
        meets = np.roots([dx * dx + dy * dy, 2 * (x0 * dx + y0 * dy), x0**2 + y0**2 - radius**2])
        stops = np.sort(np.clip([0, 1, *meets.real, (-radius - x0) / dx, (radius - x0) / dx], 0, 1))
        for t0, t1 in pairwise(stops):
            left, right = np.clip([x0 + t0 * dx, x0 + t1 * dx], -radius, radius)
            x, y = x0 + dx * (t0 + t1) / 2, y0 + dy * (t0 + t1) / 2
            if np.hypot(x, y) < radius:
                total -= y * (right - left)
            else:
                total -= np.sign(y) * (under_circle(right) - under_circle(left))
    return abs(total)


def area_in_disc(shape, radius):
    """Of a shapely shape, within `radius` of the origin."""
    return sum(
        ring_area_in_disc(np.array(part.exterior.coords), radius)
        - sum(ring_area_in_disc(np.array(hole.coords), radius) for hole in part.interiors)
        for part in shapely.get_parts(shape)
        if part.geom_type == "Polygon" and not part.is_empty
    )


def shapely_areas(geometry, centre, radius):
    """The area of each surface, then the untagged area: each face less all that lie above it.

    Of coplanar faces, the one that comes last in the geometry counts.
    """
    triangles = geometry.triangles - centre
    frame = shapely.box(-radius, -radius, radius, radius)
    grid = radius * 1e-13

    def where_positive(shape, plane):
        steepness = np.hypot(*plane[:2])
        if abs(plane[2]) >= 2 * radius * steepness:
            return shape if plane[2] >= 0 else shapely.Polygon()
        ahead = plane[:2] / steepness
        foot, side = -ahead * plane[2] / steepness, 4 * radius * np.array([-ahead[1], ahead[0]])
        far = foot + 4 * radius * ahead
        return both(shape, shapely.Polygon([foot - side, foot + side, far + side, far - side]))

    def both(first, second):
        shared = shapely.intersection(first, second, grid_size=grid)
        return shapely.MultiPolygon([part for part in shapely.get_parts(shared) if part.area > 0])

    faces = []
    plans = shapely.polygons(triangles[..., :2])
    for index in np.flatnonzero(shapely.intersects(plans, frame) & (shapely.area(plans) > 1e-9)):
        corners = triangles[index]
        plane = np.linalg.solve(np.column_stack([corners[:, :2], np.ones(3)]), corners[:, 2])
        shape = where_positive(both(plans[index], frame), (0, 0, radius) - plane)
        if not shape.is_empty:
            faces.append((index, shape, plane))
    areas = np.zeros(len(geometry.surface_table) + 1)
    for index, shape, plane in faces:
        for other, cover, other_plane in faces:
            if other == index or not shape.intersects(cover):
                continue
            if np.abs(other_plane - plane).max() > 1e-5:
                cover = where_positive(cover, other_plane - plane)
            elif other < index:
                continue
            shape = shapely.difference(shape, cover, grid_size=grid)
            shape = shapely.MultiPolygon([p for p in shapely.get_parts(shape) if p.area > 0])
        areas[geometry.surfaces[index]] += area_in_disc(shape, radius)
    return areas


def with_untagged(overlap):
    """The areas in the order of `shapely_areas`."""
    return np.column_stack([overlap.areas, overlap.untagged])
