"""What a player must touch to meet a mission's stops and its goal."""

from collections.abc import Sequence

import numpy as np
from bpy.types import Object

from ...core.missions.rules import Objective
from ...core.movement.walking import Ground
from ...core.numerics.arrays import Points
from ...core.work import finish
from ..context import Context, Depsgraph
from ..scene.units import Clock
from .motion import Track, record, world_bounds, world_position


def read_objectives(context: Context, markers: Sequence[Object], ground: Ground) -> list[Objective]:
    """As they are on the first frame."""
    tracks = [Track(_bounds, marker) for marker in markers]
    finish(record(context, Clock.of(context.scene).frames[:1], tracks))
    objectives = []
    for marker, track in zip(markers, tracks, strict=True):
        low, high = track.array()[0]
        floor = ground.floor_for(np.append((low + high)[:2] / 2, low[2]))
        low[2] = low[2] if floor is None else min(low[2], floor)
        objectives.append(Objective(marker.name, low, high))
    return objectives


def _bounds(marker: Object, depsgraph: Depsgraph) -> Points:
    corners = world_bounds(marker, depsgraph)
    corners = world_position(marker, depsgraph)[None] if corners is None else corners
    return np.array([corners.min(axis=0), corners.max(axis=0)])
