"""A door that hangs in a blockout doorway, and keeps to its size."""

from typing import Any

import numpy as np
from bpy.types import Object, Scene
from mathutils import Matrix

from ...core.numerics.arrays import Floats
from ..context import Context
from ..scene.objects import is_editable
from ..scene.roles import give_role, objects_with, role_of
from ..scene.units import metres
from .models import leaf, new_model


def _door_in(doorway: Object, scene: Scene) -> Object | None:
    hung = (obj for obj in doorway.children if role_of(obj, "door") and scene in obj.users_scene)
    return next(hung, None)


def nearest_empty_doorway(scene: Scene) -> list[Object]:
    """To the 3D cursor; none if each has its door."""
    empty = [
        obj
        for obj in objects_with(scene, "opening")
        if role_of(obj, "opening").kind == "DOORWAY" and not _door_in(obj, scene)
    ]
    cursor = scene.cursor.location
    return sorted(empty, key=lambda obj: (obj.matrix_world.translation - cursor).length)[:1]


def leaf_of(context: Context, doorway: Object) -> Object:
    """Made now, if it has none."""
    scene, gap = context.scene, role_of(doorway, "opening")
    if door := _door_in(doorway, scene):
        return door
    door = new_model(context, "Door", leaf(*(metres(gap, n, scene) for n in ("width", "height"))))
    # As Ctrl+P leaves it, so that it does not jump away when the doorway is deleted.
    place, turn, _ = doorway.matrix_world.decompose()
    door.matrix_basis = Matrix.LocRotScale(place[:], turn, None)
    door.parent, door.matrix_parent_inverse = doorway, door.matrix_basis.inverted()
    give_role(scene, [door], "door")
    role_of(door, "door").fitted_to = gap.width, gap.height, 0
    refit(door)
    return door


def refit(door: Object) -> bool:
    """Stretches it by as much as its doorway has changed. Returns whether that has."""
    stored, gap = role_of(door, "door"), role_of(door.parent, "opening")
    if gap is None or not stored.is_property_set("fitted_to") or not is_editable(door):
        return False
    before, now = np.array(stored.fitted_to), _size_of(door.parent)
    if np.allclose(before, now, atol=1e-5) or not (np.isfinite(now).all() and now[:2].all()):
        return False
    door.scale.x *= now[0] / before[0]
    door.scale.z *= now[1] / before[1]
    door.location.z += now[2] - before[2]
    stored.fitted_to = now.tolist()
    return True


def _size_of(doorway: Any) -> Floats:
    """Its width, height and sill in its own space. Scaling its room leaves them as they are."""
    gap, (wide, _, tall) = role_of(doorway, "opening"), doorway.scale
    size = np.abs([gap.width * wide, gap.height * tall, gap.sill])
    with np.errstate(all="ignore"):
        return np.asarray(size / np.abs(doorway.matrix_world.to_scale()[:])[[0, 2, 2]])
