"""Reads a guard's sector as `Gazes`, and the point of a target that guards look at."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from bpy.types import Object, Scene
from numpy.typing import ArrayLike

from ...core.movement.body import Body
from ...core.numerics.arrays import UP, Floats, Points, Vec3, unit
from ...core.perception.gazes import Gazes, with_heading
from ...core.sectors.profiles import Stances
from ..context import Context, Depsgraph
from ..scene.meshes import column
from ..scene.objects import alive
from ..scene.records import record_of
from ..scene.roles import give_role, role_of, the_player
from ..scene.settings import settings
from ..scene.units import metres, metres_per_unit, player_body
from .motion import custom_value, local_bounds, world_bounds, world_matrix, world_position
from .presence import present

AXES = {
    f"TRACK_{prefix}{name}": sign * axis
    for name, axis in zip("XYZ", np.eye(3), strict=True)
    for prefix, sign in (("", 1.0), ("NEGATIVE_", -1.0))
}


EYE_SHARE = 0.9  # of the way up a model
EMPTY_EYE_HEIGHT = 1.6  # metres
LEVEL_BOX = 1e-3  # metres by which the lower corners of an upright bounding box may differ
MODEL_FRONT = "TRACK_NEGATIVE_Y"
UPRIGHT = 0.98  # the cosine of about 11°
FEET_SHARE = 0.1  # of a model's height, within which its origin is at its feet
LENS_TYPES = {"CAMERA", "LIGHT"}
SENSE_SETTINGS = ("notice_time", "forget_time", "hearing_radius", "alarm_radius")
SUSPICION, STATE = "suspicion", "guard_state"  # the custom properties that Simulate keys

GazeValues = tuple[float, ...]


def give_sector(context: Context, objects: Iterable[Object]) -> None:
    """Makes guards of `objects`. The eye of each new one is fitted to it."""
    guards = give_role(context.scene, objects, "sector")
    # All are measured first: each write would have the scene evaluated again.
    heights = [usual_eye_height(context, guard) for guard in guards]
    for guard, height in zip(guards, heights, strict=True):
        settings(guard).sector.eye_height = height
        fit_forward_axis(guard)


def fit_forward_axis(guard: Object) -> None:
    """Has a guard look out of its front, unless an axis was chosen."""
    sector, front = settings(guard).sector, front_of(guard, np.array(guard.matrix_world))
    if front != MODEL_FRONT and not sector.is_property_set("forward_axis"):
        sector.forward_axis = front


def front_of(obj: Object, matrix: Floats) -> str:
    """The name of the axis that it faces along when it has this world `matrix`."""
    if obj.type in LENS_TYPES:
        return "TRACK_NEGATIVE_Z"
    # Importers stand a Y-up model on its feet by turning it 90° about X. A mesh that hangs from
    # its origin like that is a ceiling camera instead, which does look down.
    if unit(matrix[:3, 1])[2] < UPRIGHT:
        return MODEL_FRONT
    box: Any = obj.bound_box
    stands = obj.type == "MESH" and abs(box[0][1]) < FEET_SHARE * box[6][1]
    return "TRACK_Z" if stands or obj.type == "ARMATURE" else MODEL_FRONT


def usual_eye_height(context: Context, guard: Object) -> float:
    """In Blender units. A rig is as tall as the meshes on it."""
    if guard.type in LENS_TYPES:
        return 0.0
    depsgraph, scale = context.evaluated_depsgraph_get(), metres_per_unit(context.scene)
    parts = guard.children if guard.type == "ARMATURE" else [guard]
    boxes = [box for part in parts if (box := world_bounds(part, depsgraph)) is not None]
    if not boxes:
        return EMPTY_EYE_HEIGHT / scale
    heights = np.array(boxes)[..., 2] - world_position(guard, depsgraph)[2]
    return float(heights.min() + EYE_SHARE * np.ptp(heights)) / scale


def forward_and_top(axes: list[list[float]], name: str) -> tuple[list[float], list[float]]:
    """Of an object's three world `axes`, the one with that name, and the top of its head."""
    forward = axes["XYZ".index(name[-1])]
    if not any(forward):
        # Games hide an actor by scaling it to 0. It then looks along the world's axis.
        forward = np.abs(AXES[name]).tolist()
    forward = [-part for part in forward] if "NEGATIVE" in name else forward
    return forward, axes[1 if name.endswith("Z") else 2]


def gaze_values(guard: Object, depsgraph: Depsgraph) -> GazeValues:
    """The guard's sector on the depsgraph's frame, as numbers that are cheap to compare."""
    scene, sector = depsgraph.scene, settings(guard.evaluated_get(depsgraph)).sector
    *axes, eye = world_matrix(guard, depsgraph, sector.bone)[:3].T.tolist()
    eye[2] += metres(sector, "eye_height", scene)
    forward, top = forward_and_top(axes, sector.forward_axis)
    return (
        *eye,
        *forward,
        *top,
        metres(sector, "radius", scene),
        metres(sector, "inner_radius", scene),
        sector.angle,
        sector.vertical_angle,
        sector.shape == "CONE",
        sector.use_occlusion,
    )


def gazes_of(values: ArrayLike) -> Gazes:
    """`gaze_values`, one or many. The guard's scale changes nothing but a mirror."""
    rows = np.array(values, dtype=np.float64, ndmin=2)
    eyes, forwards, tops = rows[:, 0:3], unit(rows[:, 3:6]), rows[:, 6:9]
    radius, inner_radius, angle, vertical_angle = rows[:, 9:13].T
    cone, occlusion = rows[:, 13:].T > 0
    forwards[~cone] = with_heading(forwards[~cone], tops[~cone])
    return Gazes(eyes, forwards, radius, inner_radius, angle, vertical_angle, cone, occlusion)


def read_gaze(guard: Object, depsgraph: Depsgraph) -> Gazes:
    return gazes_of(gaze_values(guard, depsgraph))


def target_of(guard: Object, scene: Scene) -> Object | None:
    target = alive(settings(guard).sector.target, scene) or the_player(scene)
    return None if target == guard else target


def unsimulated(scene: Scene) -> str | None:
    """A warning, if a guard has a patrol that it does not walk yet."""
    for guard in present(scene, "patrol"):
        if role_of(guard, "sector") and record_of(guard, "SIMULATION") is None:
            return f"'{guard.name}' does not walk its patrol yet: run Simulate first"
    return None


def feet_and_height(obj: Object, depsgraph: Depsgraph) -> tuple[Vec3, float]:
    """The point under the origin at the object's lowest, and its height: inf for an empty."""
    matrix, bounds = world_matrix(obj, depsgraph), local_bounds(obj, depsgraph)
    feet, up = matrix[:3, 3], matrix[2, :3]
    if bounds is None:
        return feet, np.inf
    heights = sorted((bounds @ up).tolist())
    # The corners of a tilted box are at more than two heights, and stand clear of a round mesh.
    if obj.type == "MESH" and heights[3] - heights[0] > LEVEL_BOX:
        mesh: Any = obj.evaluated_get(depsgraph).data
        if not mesh.is_editmode:
            exact = column(mesh.attributes["position"].data, "vector", 3) @ up
            heights = [float(exact.min()), float(exact.max())]
    feet[2] += heights[0]
    return feet, heights[-1] - heights[0]


def body_size(
    guard: Object, bounds: Points | None, matrix: Floats, forward: Vec3, player: Body
) -> tuple[float, float]:
    """The radius and height of a guard with these local `bounds`; without any, the player's.

    Only its width counts, so that a gun or a tail does not make it fat.
    """
    if guard.type in LENS_TYPES:
        return 0.0, 0.0
    if bounds is None:
        return player.radius, player.height
    corners = bounds @ matrix[:3, :3].T
    side = unit(np.cross(UP, forward), (1.0, 0.0, 0.0))
    radius = float(np.ptp(corners @ side)) / 2
    if guard.type == "ARMATURE":  # at rest, its arms are spread
        radius = min(radius, max(float(np.ptp(corners @ forward)) / 2, player.radius))
    return radius, float(np.ptp(corners[:, 2]))


def stances_of(scene: Scene) -> Stances:
    return Stances(metres(settings(scene), "sight_height", scene), player_body(scene))


def feet_and_sight_point(
    target: Object, depsgraph: Depsgraph, stances: Stances
) -> tuple[Vec3, Vec3]:
    feet, height = feet_and_height(target, depsgraph)
    crouch = np.array(custom_value(target, depsgraph, "crouch"))
    return feet, feet + UP * min(stances.sight_height, height) * stances.body.crouch_factor(crouch)
