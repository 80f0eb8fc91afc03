"""Reads a guard's sector as `Gazes`, and the point of a target that guards look at."""

from collections.abc import Sequence
from dataclasses import fields

import numpy as np
from bpy.types import Object, Scene

from ...core.arrays import UP, Vec3, unit
from ...core.sight.gazes import Gazes
from ..context import Depsgraph
from .motion import custom_value, world_bounds, world_matrix, world_position
from .objects import alive
from .roles import the_player
from .settings import settings
from .units import metres, player_body

AXES = {
    f"TRACK_{prefix}{name}": sign * axis
    for name, axis in zip("XYZ", np.eye(3), strict=True)
    for prefix, sign in (("", 1.0), ("NEGATIVE_", -1.0))
}


def read_gaze(guard: Object, depsgraph: Depsgraph) -> Gazes:
    """The guard's one gaze on the depsgraph's frame. Its scale changes nothing but a mirror."""
    scene, sector = depsgraph.scene, settings(guard.evaluated_get(depsgraph)).sector
    matrix = world_matrix(guard, depsgraph, sector.bone)
    axis = AXES[sector.forward_axis]
    return Gazes.of(
        matrix[:3, 3] + UP * metres(sector, "eye_height", scene),
        unit(matrix[:3, :3] @ axis, axis),
        radius=metres(sector, "radius", scene),
        inner_radius=metres(sector, "inner_radius", scene),
        angle=sector.angle,
        vertical_angle=sector.vertical_angle,
        cone=sector.shape == "CONE",
        occlusion=sector.use_occlusion,
    )


def stacked(gazes: Sequence[Gazes]) -> Gazes:
    """Several frames' or guards' gazes as one batch."""
    return Gazes(
        *(
            np.concatenate([getattr(gaze, column.name) for gaze in gazes])
            for column in fields(Gazes)
        )
    )


def target_of(guard: Object, scene: Scene) -> Object | None:
    return alive(settings(guard).sector.target, scene) or the_player(scene)


def feet_and_height(obj: Object, depsgraph: Depsgraph) -> tuple[Vec3, float]:
    """The point under the origin at the object's lowest, and its height: inf for an empty."""
    feet, bounds = world_position(obj, depsgraph), world_bounds(obj, depsgraph)
    if bounds is None:
        return feet, np.inf
    feet[2] = bounds[:, 2].min()
    return feet, float(np.ptp(bounds[:, 2]))


def sight_point(target: Object, depsgraph: Depsgraph) -> Vec3:
    scene = depsgraph.scene
    feet, height = feet_and_height(target, depsgraph)
    crouch = np.array(custom_value(target, depsgraph, "crouch"))
    standing = min(metres(settings(scene), "sight_height", scene), height)
    return feet + UP * standing * player_body(scene).crouch_factor(crouch)
