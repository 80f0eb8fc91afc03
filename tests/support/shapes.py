"""Small levels as plain arrays, for tests that need no Blender."""

import itertools

import numpy as np

from encounter_kit.core.world.geometry import Geometry, Piece

BOX_FACES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]


def quad(a, b, c, d):
    return np.array([[a, b, c], [a, c, d]], dtype=float)


def box(low, high):
    """The 12 outward triangles of a box."""
    corners = np.array(list(itertools.product(*zip(low, high, strict=True))), dtype=float)
    return np.concatenate([quad(*corners[list(face)]) for face in BOX_FACES])


def plane(low, high, z=0.0):
    (x0, y0), (x1, y1) = low, high
    return quad((x0, y0, z), (x1, y0, z), (x1, y1, z), (x0, y1, z))


def turned(points, angle):
    """About the vertical through the origin."""
    cos, sin = np.cos(angle), np.sin(angle)
    return np.asarray(points, dtype=float) @ np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])


def shifted(x=0.0, y=0.0, z=0.0):
    """A matrix for a `Piece`."""
    matrix = np.eye(4)
    matrix[:3, 3] = x, y, z
    return matrix


def geometry(*meshes):
    """Each array of triangles as an object of its own, named "0", "1" and so on."""
    pieces = [Piece(mesh, np.eye(4), owner) for owner, mesh in enumerate(meshes)]
    return Geometry.of(pieces, tuple(str(owner) for owner in range(len(meshes))))


def read_obj(path):
    """The triangles of a Y-up .obj file, on Blender's axes."""
    vertices, corners = [], []
    for kind, *values in filter(None, map(str.split, path.read_text().splitlines())):
        if kind == "v":
            x, y, z = map(float, values[:3])
            vertices.append((x, -z, y))
        elif kind == "f":
            first, *rest = (int(value.split("/")[0]) - 1 for value in values)
            corners += [(first, *pair) for pair in itertools.pairwise(rest)]
    return np.array(vertices)[np.array(corners)]


def height_field(height, half_width, cells):
    """The surface z = height(x, y) over a square about the origin."""
    x, y = np.meshgrid(*[np.linspace(-half_width, half_width, cells + 1)] * 2, indexing="ij")
    grid = np.stack([x, y, height(x, y)], axis=-1)
    a, b, c, d = grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]
    return np.stack([a, b, c, a, c, d], axis=2).reshape(-1, 3, 3)
