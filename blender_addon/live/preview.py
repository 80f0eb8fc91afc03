"""Where Live shows a guard on this frame, when no keys put it there."""

import numpy as np
from bpy.types import Object

from ...core.numerics.arrays import Floats
from ...core.numerics.rotations import rotation_of
from ..baking.bakes import has_bake, registered_kinds
from ..context import Context
from ..reading.motion import world_matrix
from ..reading.roles import SIMULATION_NAME
from ..scene.settings import peek
from ..scene.units import Clock
from . import scheduler
from .answers import answers
from .staleness import is_stale

SAME_PLACE = 1e-3


def previewed_move(context: Context, obj: Object) -> Floats | None:
    """(4, 4) from where the object is to where its round has it, unless that is the same."""
    scene, simulation = context.scene, registered_kinds[SIMULATION_NAME]
    rounds = answers(scene.session_uid).rounds.result
    if rounds is None or not peek(scene, "use_live"):
        return None
    if scheduler.running_jobs or (
        has_bake(scene, simulation) and not is_stale(context, simulation, scene)
    ):
        return None
    scenario = rounds.scenario
    index = next((n for n, actor in enumerate(scenario.actors) if actor.name == obj.name), None)
    if index is None or not (
        (actor := scenario.actors[index]).has_role or actor.carrier is not None
    ):
        return None
    wanted = rounds.pose(index, float(Clock.of(scene).seconds(scene.frame_current)))
    shown = world_matrix(obj, context.evaluated_depsgraph_get())
    if actor.carrier is None and not (actor.patrol and actor.patrol.path is not None):
        wanted[:, 3] = shown[:, 3]  # so that it does not lag behind a drag
    if np.abs(wanted - shown).max() < SAME_PLACE or not np.linalg.det(shown):
        return None
    move = np.eye(4)
    move[:3, :3] = rotation_of(wanted[:3, :3] @ np.linalg.inv(shown[:3, :3]))
    move[:3, 3] = wanted[:3, 3] - move[:3, :3] @ shown[:3, 3]
    return move
