"""Reads a ball and its settings for core, and keeps its live results."""

from dataclasses import dataclass

import numpy as np
from bpy.types import Object

from ...core.arrays import Floats, Vec3, length
from ...core.floors.overlap import Floors, Overlap
from ...core.floors.roll import Roll
from ...core.floors.sampling import Sampling
from ...core.floors.way import Way
from ...core.stage import Stage
from ...core.work import finish
from ..context import Context, Depsgraph
from ..scene.level import read_level
from ..scene.live import Live
from ..scene.motion import world_bounds, world_matrix, world_position
from ..scene.records import record_of
from ..scene.settings import settings
from ..scene.units import as_typed, metres, metres_per_unit

# What a redraw may take on: triangles in a tile around the ball, and straight legs of its roll.
LIVE_TRIANGLES = 15_000
LIVE_LEGS = 24


@dataclass(frozen=True, eq=False)
class Footprint:
    centre: Vec3
    radius: float
    touching: bool
    sampling: Sampling | None


def fitting_radius(ball: Object, depsgraph: Depsgraph) -> float:
    """In metres, from its own axes, since a turned ball's box in the world is too large."""
    scales = length(world_matrix(ball, depsgraph)[:3, :3].T)
    if world_bounds(ball, depsgraph) is None:
        return float(np.median(scales)) * ball.empty_display_size
    # The middle one of the three sizes is also the width of a capsule or a puck.
    sizes: Floats = np.ptp(np.array(ball.evaluated_get(depsgraph).bound_box), axis=0) * scales
    return float(np.median(sizes)) / 2


def read_footprint(ball: Object, depsgraph: Depsgraph) -> Footprint:
    stored, bounds = (
        settings(ball.evaluated_get(depsgraph)).footprint,
        world_bounds(ball, depsgraph),
    )
    return Footprint(
        world_position(ball, depsgraph) if bounds is None else bounds.mean(axis=0),
        metres(stored, "radius", depsgraph.scene),
        stored.only_touching,
        Sampling(stored.samples, stored.seed) if stored.method == "MONTE_CARLO" else None,
    )


def roll_from(ball: Object, start: Vec3, radius: float, scale: float) -> Roll:
    stored = settings(ball).footprint
    velocity = np.array([*map(as_typed, stored.velocity[:2]), 0.0]) * scale
    return Roll(start, velocity, radius, as_typed(stored.bounce))


def read_roll(context: Context, ball: Object) -> Roll:
    """From where the ball is, or once it is baked to roll, from where that began."""
    footprint = read_footprint(ball, context.evaluated_depsgraph_get())
    baked = record_of(ball, "ROLL") is not None
    start = np.array(settings(ball).footprint.roll_start) if baked else footprint.centre
    return roll_from(ball, start, footprint.radius, metres_per_unit(context.scene))


def placed_footprint(context: Context, ball: Object) -> tuple[Footprint, Stage]:
    return read_footprint(ball, context.evaluated_depsgraph_get()), read_level(context)


def _overlap(inputs: tuple[Footprint, Stage]) -> Overlap:
    footprint, stage = inputs
    return finish(
        Floors(stage, LIVE_TRIANGLES).overlap(
            footprint.centre,
            footprint.radius,
            touching=footprint.touching,
            sampling=footprint.sampling,
        )
    )


def _placed_roll(context: Context, ball: Object) -> tuple[Roll, Stage]:
    return read_roll(context, ball), read_level(context)


def _way(inputs: tuple[Roll, Stage]) -> Way:
    roll, stage = inputs
    return finish(roll.way(Floors(stage, LIVE_TRIANGLES), max_legs=LIVE_LEGS))


live_overlap = Live(placed_footprint, _overlap)
live_way = Live(_placed_roll, _way)
