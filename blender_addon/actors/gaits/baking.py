"""The gaits' part in a simulation's bake."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from bpy.types import Object

from ....core.numerics.arrays import Floats
from ....core.numerics.polylines import interpolated
from ....core.numerics.rotations import rotations_of
from ....core.work import Work, part
from ...animation.keys import Keys
from ...context import Context
from ...reading.motion import parent_space
from ...scene.objects import is_editable
from ...scene.roles import role_of
from ...scene.units import Clock
from .planning import Gait, plan_gait
from .tracks import add_tracks, note_tracks, remove_tracks


def plan_gaits(
    context: Context, clock: Clock, keys: Mapping[Object, list[Keys]]
) -> Work[dict[Object, Gait]]:
    """For those that have a gait, of the actors that are about to get these keys."""
    rigs, gaits = [obj for obj in keys if role_of(obj, "gait")], {}
    for index, rig in enumerate(rigs):
        space = parent_space(rig, context.evaluated_depsgraph_get())
        work = plan_gait(context, clock, rig, space @ _keyed_motion(rig, keys[rig], clock))
        gaits[rig] = yield from part(work, index / len(rigs), (index + 1) / len(rigs))
    return gaits


def _keyed_motion(rig: Object, keys: list[Keys], clock: Clock) -> Floats:
    """In its parent's space (f, 4, 4): one that is carried takes no steps."""
    channels = {channel.path: channel for channel in keys}
    places, turns = (
        interpolated(clock.frames, channels[path].frames, channels[path].values)
        for path in ("location", "rotation_quaternion")
    )
    matrices = np.tile(np.eye(4), (len(places), 1, 1))
    delta = rotations_of(np.array(rig.delta_rotation_quaternion))
    matrices[:, :3, :3] = (
        delta @ rotations_of(turns) * np.multiply(rig.scale[:], rig.delta_scale[:])
    )
    matrices[:, :3, 3] = places
    return matrices


def write_gaits(objects: Iterable[Any], gaits: Mapping[Object, Gait]) -> None:
    """In place of any earlier ones on `objects`."""
    for obj in filter(is_editable, objects):
        remove_tracks(obj)
    for rig, gait in gaits.items():
        add_tracks(rig, gait.layers)
        note_tracks(rig)
