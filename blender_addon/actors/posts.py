"""A guard's post: what a move of the guard means for its path and for its baked keys."""

from typing import Any

import numpy as np
from bpy.types import Object, Scene
from mathutils import Matrix

from ...core.errors import EncounterError
from ...core.numerics.arrays import UP, Points, Vec3, length
from ..animation.channels import baked_curves
from ..animation.fcurves import animated_channels
from ..baking.bakes import BakeKind, clear_bake, require_clearable
from ..context import Context
from ..reading.cast import Cast
from ..reading.curves import read_polyline
from ..reading.dragged import Drag, apply_drag, drag_of
from ..reading.guards import feet_and_height
from ..reading.roles import SIMULATION_NAME, path_of
from ..scene.objects import lineage, require_editable
from ..scene.roles import role_of, roster
from ..scene.units import metres_per_unit

AT_HOME = 0.5  # metres on the ground from a point of its path


def post_advice(context: Context, obj: Object) -> str | None:
    """What to say of a guard that is not where the rules will put it."""
    shift = _shift_of(context, obj)
    if path_of(obj, context.scene) is not None:
        return None if shift is None else _off_its_path(obj.name, shift)
    if drag_of(obj, context.evaluated_depsgraph_get()) is None:
        return None
    return "It is off its baked keys, and will go back to them when the frame changes"


def misplaced_patrols(cast: Cast) -> list[str]:
    """Warnings about the guards that a simulation is about to take from where they were put."""
    warnings = []
    for member, actor in zip(cast.members, cast.scenario.actors, strict=True):
        if actor.patrol is None or actor.patrol.path is None:
            continue
        shift = member.drag.shift if member.drag else None
        if not baked_curves(member.obj, SIMULATION_NAME):
            shift = _from_path(actor.origins[0] - UP * actor.origin_height, actor.patrol.path)
        if shift is not None and length(shift) > AT_HOME:
            warnings.append(_off_its_path(actor.name, shift))
    return warnings


def move_posts(context: Context, kind: BakeKind, guards: list[Object]) -> None:
    scene, depsgraph = context.scene, context.evaluated_depsgraph_get()
    moves = [(obj, drag_of(obj, depsgraph), _shift_of(context, obj)) for obj in guards]
    for obj, _, shift in moves:
        require_clearable(kind, obj)
        require_editable((path := path_of(obj, scene)) or obj)
        if shift is not None and path is not None:
            _require_free(obj, path)
    for obj, drag, shift in moves:
        if drag is not None:
            keep_drag(scene, kind, obj, drag)
        if shift is not None and (path := path_of(obj, scene)) is not None:
            offset = Matrix.Translation((shift / metres_per_unit(scene)).tolist())
            placed = offset @ path.matrix_world
            _own_path(scene, obj, path).matrix_world = placed


def keep_drag(scene: Scene, kind: BakeKind, obj: Object, drag: Drag) -> None:
    """Takes the simulation's keys off the guard, and moves its own place as the user did."""
    clear_bake(scene, kind, obj)
    apply_drag(obj, drag, metres_per_unit(scene))


def _require_free(guard: Object, path: Object) -> None:
    if any(name == "location" for name, _ in animated_channels(path)):
        raise EncounterError(f"The location of '{path.name}' is animated: move its keys instead")
    if path in [*lineage(guard)]:
        raise EncounterError(f"'{guard.name}' is parented to '{path.name}': move that instead")


def _own_path(scene: Scene, guard: Object, path: Object) -> Object:
    """A copy of the path, if another guard walks it too."""
    if sum(role_of(obj, "patrol").path == path for obj in roster(scene, "patrol")) < 2:
        return path
    copy: Any = path.copy()
    copy.name, copy.data = f"{guard.name} Path", path.data and path.data.copy()
    for collection in guard.users_collection:
        collection.objects.link(copy)
    role_of(guard, "patrol").path = copy
    own: Object = copy
    return own


def _shift_of(context: Context, obj: Object) -> Vec3 | None:
    """How far its path must move to follow it."""
    depsgraph, path = context.evaluated_depsgraph_get(), path_of(obj, context.scene)
    line = path and read_polyline(path, depsgraph)
    if baked_curves(obj, SIMULATION_NAME):
        drag = drag_of(obj, depsgraph)
        return drag.shift if drag and drag.shift.any() else None
    return _from_path(feet_and_height(obj, depsgraph)[0], line.controls) if line else None


def _from_path(feet: Vec3, points: Points) -> Vec3 | None:
    """From the path's first point to `feet`, unless they are at one of its points."""
    offsets: Points = feet - points
    return offsets[0] if np.min(length(offsets[:, :2])) > AT_HOME else None


def _off_its_path(name: str, shift: Vec3) -> str:
    return (
        f"'{name}' walks its path wherever it is put. To patrol {length(shift):.1f} m away,"
        " move the path, or click Move Post Here"
    )
