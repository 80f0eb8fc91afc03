"""A rig's idle, walk and run, on the spot, for an engine to play."""

from typing import Any

import numpy as np

from ....core.export.motions import BoneClip
from ....core.numerics.arrays import unit
from ....core.work import Work, part
from ...context import Context
from ...reading.motion import world_matrix
from ...reading.scenario import forward_of
from ...scene.roles import role_of
from ...scene.units import Clock, metres_per_unit
from .planning import measure_clips, sources_of
from .puppet import puppet_of
from .tracks import Layer


def clips_of(context: Context, rig: Any) -> Work[list[BoneClip]]:
    if not role_of(rig, "gait"):
        return []
    scene, sources, clips = context.scene, sources_of(rig), []
    world = world_matrix(rig, context.evaluated_depsgraph_get())
    forward = unit(forward_of(rig, world) * (1, 1, 0), (0, -1, 0))
    bones = [bone.bone for bone in rig.pose.bones]
    names = [bone.name for bone in bones]
    # The rig itself comes last, as the parent of its roots.
    parents = [names.index(bone.parent.name) if bone.parent else -1 for bone in bones]
    rests = np.array([*(bone.matrix_local for bone in bones), np.eye(4)])
    to_parents = np.linalg.inv(rests[:-1]) @ rests[parents]
    with puppet_of(scene, rig, [*sources.values()]) as puppet:
        measured = yield from part(measure_clips(puppet, rig, sources, world, forward), 0.0, 0.5)
        for name, source in sources.items():
            start, end = source.action.frame_range
            length = max(end - start, 1.0)
            frames = np.arange(np.ceil(length) + 1)
            times = np.linspace(0.0, length, len(frames))
            layer = Layer(name, source, (frames, start + times), (frames, np.ones(len(frames))))
            placed, _ = yield from part(puppet.poses([layer], frames, range(len(bones))), 0.5, 1.0)
            spaces = np.concatenate([placed, np.tile(np.eye(4), (len(frames), 1, 1, 1))], axis=1)
            offsets = to_parents @ np.linalg.pinv(spaces[:, parents]) @ placed
            offsets[..., :3, 3] *= metres_per_unit(scene)
            speed = round(measured[name].speed, 4) if name in measured else 0.0
            clips.append(BoneClip(name, speed, times / Clock.of(scene).fps, names, offsets))
    return clips
