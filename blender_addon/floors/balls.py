"""Reads a ball and its settings for core, and keeps its live results."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from bpy.types import Object

from ...core.areas.overlap import Floors, Overlap
from ...core.areas.sampling import Sampling
from ...core.numerics.arrays import Points, Vec3, length, transformed, unit
from ...core.work import finish
from ...core.world.level import AnimatedLevel
from ..context import Context, Depsgraph
from ..live.derived import Derived
from ..reading.level import read_level
from ..reading.motion import world_bounds, world_matrix, world_position
from ..scene.characters import character_of
from ..scene.meshes import read_mesh
from ..scene.settings import settings
from ..scene.units import in_metres, metres, metres_per_unit

# What a redraw may take on: triangles in a tile around the ball.
LIVE_TRIANGLES = 15_000


@dataclass(frozen=True, eq=False)
class Footprint:
    centre: Vec3
    radius: float
    touching: bool
    sampling: Sampling | None


def fitting_radii(balls: list[Object], depsgraph: Depsgraph) -> dict[Object, float]:
    """In metres, from what each one shows: a bounding box misses instances and subdivision."""
    scale = metres_per_unit(depsgraph.scene)
    shapes: dict[Object, list[Points]] = {ball: [np.empty((0, 3))] for ball in balls}
    instance: Any
    for instance in depsgraph.object_instances:
        owner = character_of((instance.parent or instance.object).original)
        if owner in shapes and instance.object.type == "MESH":
            corners = read_mesh(instance.object).triangles.reshape(-1, 3)
            shapes[owner].append(transformed(in_metres(instance.matrix_world, scale), corners))
    return {ball: _radius(ball, np.concatenate(shapes[ball]), depsgraph) for ball in balls}


def _radius(ball: Object, points: Points, depsgraph: Depsgraph) -> float:
    """Along its own axes, since a turned ball's box in the world is too large."""
    axes = world_matrix(ball, depsgraph)[:3, :3].T
    if not len(points):
        return float(np.median(length(axes))) * ball.empty_display_size
    # The middle one of the three sizes is also the width of a capsule or a puck.
    return float(np.median(np.ptp(points @ unit(axes).T, axis=0))) / 2


def _centre(ball: Object, depsgraph: Depsgraph) -> Vec3:
    """The middle of its bounds or of the collection that it instances, else its origin."""
    if (bounds := world_bounds(ball, depsgraph)) is not None:
        return np.asarray(bounds.mean(axis=0))
    collection: Any = ball.instance_collection if ball.instance_type == "COLLECTION" else None
    parts = collection.all_objects if collection else ()
    boxes = [box for part in parts if (box := world_bounds(part, depsgraph)) is not None]
    if not boxes:
        return world_position(ball, depsgraph)
    corners = np.concatenate(boxes) / metres_per_unit(depsgraph.scene)
    middle = (corners.min(axis=0) + corners.max(axis=0)) / 2 - collection.instance_offset[:]
    return transformed(world_matrix(ball, depsgraph), middle)


def read_footprint(ball: Object, depsgraph: Depsgraph) -> Footprint:
    stored = settings(ball.evaluated_get(depsgraph)).footprint
    return Footprint(
        _centre(ball, depsgraph),
        metres(stored, "radius", depsgraph.scene),
        stored.only_touching,
        Sampling(stored.samples, stored.seed) if stored.method == "MONTE_CARLO" else None,
    )


def placed_footprint(context: Context, ball: Object) -> tuple[Footprint, AnimatedLevel]:
    return read_footprint(ball, context.evaluated_depsgraph_get()), read_level(context)


def _overlap(inputs: tuple[Footprint, AnimatedLevel]) -> Overlap:
    footprint, level = inputs
    return finish(
        Floors(level, LIVE_TRIANGLES).overlap(
            footprint.centre,
            footprint.radius,
            touching=footprint.touching,
            sampling=footprint.sampling,
        )
    )


live_overlap = Derived(placed_footprint, _overlap)
