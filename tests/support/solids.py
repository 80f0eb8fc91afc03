"""Checks on meshes, as lists of faces of points, that share no code with the blockout."""

from collections import Counter, defaultdict

import numpy as np
import shapely


def is_closed(faces):
    """Of faces of vertex indices: each edge is walked as often one way as the other."""
    edges = Counter(edge for face in faces for edge in zip(face, [*face[1:], face[0]], strict=True))
    is_simple = all(len(set(face)) == len(face) > 2 for face in faces)
    return is_simple and all(edges[b, a] == count for (a, b), count in edges.items())


def area_vector(points):
    return np.cross(points - points[0], np.roll(points, -1, axis=0) - points[0]).sum(axis=0) / 2


def volume(polygons):
    return sum(area_vector(points) @ points[0] for points in polygons) / 3


def doubled_area(polygons):
    """How much is covered twice by faces in one plane that look the same way, and so flickers."""
    planes = defaultdict(list)
    for points in polygons:
        vector = area_vector(points)
        if (size := np.linalg.norm(vector)) > 1e-4:
            normal = vector / size
            # The odd shifts keep round numbers off the edges of the bins.
            key = *np.round(normal + 0.000137, 3), round(normal @ points[0] + 0.000137, 3)
            planes[key].append((normal, points))
    total = 0.0
    for found in planes.values():
        normal = found[0][0]
        across = np.cross(normal, np.eye(3)[np.abs(normal).argmin()])
        axes = np.array([across, np.cross(normal, across)]).T / np.linalg.norm(across)
        flat = [shapely.make_valid(shapely.Polygon(points @ axes)) for _, points in found]
        total += sum(one.area for one in flat) - shapely.union_all(flat).area
    return total
