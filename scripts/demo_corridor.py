"""Finds a long, clear stretch of floor in any level, for the demo command to play on."""

import math
from dataclasses import dataclass

import numpy as np
from mathutils import Vector
from mathutils.bvhtree import BVHTree

STARTS, HEADINGS = 400, 16
DOWN = Vector((0, 0, -1))
# How upright a floor to start on must be, and by how many metres a person's way may rise or fall
# in one step or to one side. Rolling ground will do where no level stretch is long enough.
LEVEL, ROLLING = (0.99, 0.05), (0.9, 0.5)
LONG_ENOUGH = 8.0  # metres, for a real person


@dataclass(frozen=True)
class Corridor:
    start: Vector  # on the floor
    along: Vector
    length: float
    size: float  # of a person who fits the level, as a share of a real one
    rises: tuple[float, ...] = (0.0,)  # of the floor over `start`, evenly along it

    def at(self, share: float, side: float = 0.0, up: float = 0.0) -> Vector:
        """`side` (to the left) and `up` are metres for a real person."""
        across = Vector((-self.along.y, self.along.x, 0))
        rise = float(np.interp(share, np.linspace(0, 1, len(self.rises)), self.rises))
        on_floor = self.start + self.along * share * self.length - DOWN * rise
        return on_floor + (across * side - DOWN * up) * self.size


def find_corridor(triangles: np.ndarray) -> Corridor | None:
    """The longest of many seeded walks on `triangles` (n, 3, 3), favouring those between walls."""
    level = _longest(triangles, *LEVEL)
    if level is not None and level.length >= LONG_ENOUGH * level.size:
        return level
    return _longest(triangles, *ROLLING) or level


def _longest(triangles: np.ndarray, upright: float, bump: float) -> Corridor | None:
    corners = triangles.reshape(-1, 3)
    normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    areas = np.linalg.norm(normals, axis=1)
    weights = np.where(np.abs(normals[:, 2]) > upright * areas, areas, 0.0)
    if not weights.any():
        return None
    tree = BVHTree.FromPolygons(corners.tolist(), np.arange(len(corners)).reshape(-1, 3).tolist())
    extent = float(np.ptp(corners[:, :2], axis=0).max())
    size = min(1.0, extent / 25) if extent < 400 else extent / 100
    random = np.random.default_rng(0)
    floors = triangles[random.choice(len(triangles), STARTS, p=weights / weights.sum())]
    starts = (floors * random.dirichlet((1, 1, 1), STARTS)[..., None]).sum(axis=1)
    angles = np.arange(HEADINGS) * math.tau / HEADINGS
    walks = (
        _walk(tree, Vector(start), Vector((math.cos(angle), math.sin(angle), 0)), size, bump)
        for start in starts
        for angle in angles
    )
    best = max(walks, key=lambda walk: walk.length * (1 + _enclosure(tree, walk)))
    return best if best.length > 0 else None


def _walk(tree: BVHTree, start: Vector, along: Vector, size: float, bump: float) -> Corridor:
    """As far as the floor has no `bump` and a person has room, up to 24 m."""
    probe, rises = Corridor(start, along, 0.5 * size, size), [0.0]
    while len(rises) <= 48:
        lift = -DOWN * rises[-1]
        heads = [probe.at(len(rises), side, 1.9) + lift for side in (-0.9, 0, 0.9)]
        bumps = [1.9 * size - (tree.ray_cast(head, DOWN)[3] or math.inf) for head in heads]
        ahead = tree.ray_cast(
            probe.at(len(rises) - 1, 0, 0.3 + 2 * bump) + lift, along, 1.5 * size
        )[3]
        if ahead is not None or max(map(abs, bumps)) > bump * size:
            break
        rises.append(rises[-1] + bumps[1] * (bump > LEVEL[1]))
    return Corridor(start, along, (len(rises) - 1) * probe.length, size, tuple(rises))


def _enclosure(tree: BVHTree, walk: Corridor) -> float:
    """The share of sideways looks that meet the face of a wall, not the inside of a solid."""
    hits = []
    for share in (0.1, 0.3, 0.5, 0.7, 0.9) if walk.length else (0,):
        for side in (-1, 1):
            eye = walk.at(share, 0, 1)
            look = walk.at(share, side, 1) - eye
            normal = tree.ray_cast(eye, look, 6 * walk.size)[1]
            hits.append(0 if normal is None else -math.copysign(1, normal.dot(look)))
    return 0.9 * sum(hits) / len(hits)
