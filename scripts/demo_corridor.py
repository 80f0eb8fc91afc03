"""Finds a long, clear stretch of floor in any level, for the demo command to play on."""

import math
from dataclasses import dataclass

import numpy as np
from mathutils import Vector
from mathutils.bvhtree import BVHTree

STARTS, HEADINGS = 400, 16
DOWN = Vector((0, 0, -1))


@dataclass(frozen=True)
class Corridor:
    start: Vector  # on the floor
    along: Vector
    length: float
    size: float  # of a person who fits the level, as a share of a real one

    def at(self, share: float, side: float = 0.0, up: float = 0.0) -> Vector:
        """`side` (to the left) and `up` are metres for a real person."""
        across = Vector((-self.along.y, self.along.x, 0))
        return (
            self.start + self.along * share * self.length + (across * side - DOWN * up) * self.size
        )


def find_corridor(triangles: np.ndarray) -> Corridor | None:
    """The longest of many seeded walks on `triangles` (n, 3, 3), favouring those between walls."""
    corners = triangles.reshape(-1, 3)
    normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    areas = np.linalg.norm(normals, axis=1)
    weights = np.where(np.abs(normals[:, 2]) > 0.99 * areas, areas, 0.0)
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
        _walk(tree, Vector(start), Vector((math.cos(angle), math.sin(angle), 0)), size)
        for start in starts
        for angle in angles
    )
    best = max(walks, key=lambda walk: walk.length * (1 + _enclosure(tree, walk)))
    return best if best.length > 0 else None


def _walk(tree: BVHTree, start: Vector, along: Vector, size: float) -> Corridor:
    """As far as the floor stays level and a person has room, up to 24 m."""
    probe, steps = Corridor(start, along, 0.5 * size, size), 0
    while steps < 48:
        heads = [probe.at(steps + 1, side, 1.9) for side in (-0.9, 0, 0.9)]
        drops = [tree.ray_cast(head, DOWN)[3] or math.inf for head in heads]
        ahead = tree.ray_cast(probe.at(steps, 0, 0.4), along, 1.5 * size)[3]
        if ahead is not None or any(abs(drop - 1.9 * size) > 0.05 * size for drop in drops):
            break
        steps += 1
    return Corridor(start, along, steps * probe.length, size)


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
