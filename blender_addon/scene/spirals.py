"""What baking and exporting both ask of a spiral, such as whether its curve was edited."""

import base64
from typing import Any

import numpy as np
from bpy.types import Collection, Object, Scene

from ...core.numerics.arrays import Floats
from .characters import character_of
from .meshes import column
from .objects import alive
from .roles import roster
from .settings import settings
from .units import metres

PROGRESS = "encounter.spiral.progress"  # its keys time the missiles, and leave the curve still
POSITIONS = ("co", "handle_left", "handle_right")
# Edit Mode aligns handles anew, which moves them by this share of a float32 coordinate at most.
REALIGNMENT = 1e-5


def is_edited(obj: Object) -> bool:
    written = settings(obj).spiral.written
    if not written or obj.type != "CURVE":
        return False
    before, now = np.frombuffer(base64.b64decode(written), "<f4"), curve_state(obj)
    if now is None or now.size != before.size:
        return True
    return bool(np.abs(now.ravel() - before).max() > REALIGNMENT * np.abs(now[:, :9]).max())


def in_name_order(collection: Collection | None) -> list[Object]:
    return sorted(collection.all_objects if collection else (), key=lambda member: member.name)


def ends_in(collection: Collection | None, scene: Scene, others: list[Object]) -> list[Object]:
    """The muzzles or targets in a collection, in the order in which missiles take them."""
    members = dict.fromkeys(map(character_of, in_name_order(collection)))
    return [obj for obj in members if alive(obj, scene) and obj not in others]


def detached_numbers(obj: Object, scene: Scene) -> list[int]:
    """The missiles for which other spirals stand in. Deleting such a spiral brings one back."""
    others = (settings(other).spiral for other in roster(scene, "spiral"))
    return sorted({other.detached_number for other in others if other.detached_from == obj})


def launcher_bone(stored: Any) -> str:
    is_rig = stored.muzzles is None and stored.launcher and stored.launcher.type == "ARMATURE"
    return str(stored.launcher_bone) if is_rig else ""


def launch_height(stored: Any, scene: Scene) -> float:
    """Metres above the launcher's origin. Muzzles, a bone and a flyer are where they are."""
    is_exact = stored.muzzles or launcher_bone(stored) or stored.launcher == stored.flyer
    return 0.0 if is_exact else metres(stored, "launch_height", scene)


def target_bone(stored: Any, target: Object | None) -> str:
    return str(stored.target_bone) if target and target.type == "ARMATURE" else ""


def leaves_along_bone(stored: Any) -> bool:
    """A model's front is -Y, but a bone points along +Y. A chosen axis overrules either."""
    return bool(launcher_bone(stored)) and not stored.is_property_set("launcher_axis")


def muzzle_axis(stored: Any) -> str:
    return "TRACK_Y" if leaves_along_bone(stored) else str(stored.launcher_axis)


def first_points(obj: Any) -> Any:
    return obj.data.splines[0].bezier_points if len(obj.data.splines) else ()


def curve_state(obj: Any) -> Floats | None:
    """All that the user can edit on each point (k, 11), or None if the splines are not ours."""
    points = first_points(obj)
    if len(obj.data.splines) != 1 or not len(points) or obj.data.splines[0].use_cyclic_u:
        return None
    positions = [column(points, name, 3) for name in POSITIONS]
    return np.column_stack([*positions, column(points, "tilt"), column(points, "radius")])
