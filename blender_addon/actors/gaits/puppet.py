"""A copy of a rig on which actions are tried out, so that the user's own is left as it is."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from typing import Any

import bpy
import numpy as np
from bpy.types import Action, Object, Scene

from ....core.numerics.arrays import Floats
from ....core.work import Work
from ...animation import fcurves
from ...animation.channels import SCRATCH
from ...animation.fcurves import Source
from ...context import Depsgraph
from ...reading.motion import Track
from ...reading.scratch import step_aside
from ...scene.meshes import column
from ...scene.units import Clock
from .tracks import Layer, add_tracks

BONE_CHANNELS = (
    "location",
    "rotation_quaternion",
    "rotation_euler",
    "rotation_axis_angle",
    "scale",
)
TRAVEL = 1e-4  # of a bone's location from the start of a cycle to its end; less is rounding


def bone_curves(rig: Any, source: Source) -> list[tuple[int, Any]]:
    """The curves that move this rig's bones, each with the index of its bone."""
    bones = {bone.path_from_id(): index for index, bone in enumerate(rig.pose.bones)}
    paths = ((curve, *curve.data_path.rpartition(".")[::2]) for curve in source.curves())
    return [(bones[bone], c) for c, bone, name in paths if bone in bones and name in BONE_CHANNELS]


def source_for(rig: Object, action: Action) -> Source | None:
    """The slot of the action that moves most of this rig's bones, if it moves any."""
    best = max(Source.all_in(action), key=lambda one: len(bone_curves(rig, one)), default=None)
    return best if best and bone_curves(rig, best) else None


def travel_of(rig: Object, source: Source) -> Iterator[tuple[int, Any, float]]:
    """Root motion: each bone and curve that ends elsewhere than it starts, and by how much."""
    start, end = source.action.frame_range
    for bone, curve in bone_curves(rig, source):
        travel = curve.evaluate(end) - curve.evaluate(start)
        if curve.data_path.endswith(".location") and abs(travel) > TRAVEL:
            yield bone, curve, travel


@dataclass(frozen=True)
class Puppet:
    scene: Scene
    rig: Any
    on_the_spot: dict[Source, Source]

    def poses(
        self, layers: Sequence[Layer], frames: Floats, bones: Sequence[int]
    ) -> Work[tuple[Floats, Floats]]:
        """Of `bones`, on frames of keys: matrices (f, n, 4, 4) in the rig's space, and as keyed."""
        tracks = self.rig.animation_data.nla_tracks
        for track in list(tracks):
            tracks.remove(track)
        add_tracks(self.rig, [replace(one, source=self.on_the_spot[one.source]) for one in layers])
        poses = Track(_read_bones, self.rig, list(bones))
        yield from step_aside(self.scene, frames / Clock.of(self.scene).stretch, [poses])
        placed, keyed = poses.array().swapaxes(0, 1)
        return placed, keyed


@contextmanager
def puppet_of(scene: Scene, rig: Object, sources: Sequence[Source]) -> Iterator[Puppet]:
    with ExitStack() as undo:
        on_the_spot = {}
        for source in set(sources):
            on_the_spot[source] = source
            if any(travel_of(rig, source)):
                on_the_spot[source] = source.copy(SCRATCH)
                undo.callback(bpy.data.actions.remove, on_the_spot[source].action)
                _take_travel_out(rig, source, on_the_spot[source])
        copy: Any = rig.copy()
        undo.callback(bpy.data.objects.remove, copy)
        animation = copy.animation_data or copy.animation_data_create()
        animation.action, animation.use_nla = None, True
        yield Puppet(scene, copy, on_the_spot)


def _take_travel_out(rig: Object, source: Source, copy: Source) -> None:
    start, end = source.action.frame_range
    copies = {fcurves.channel_of(curve): curve for curve in copy.curves()}
    for _, curve, travel in travel_of(rig, source):
        points = copies[fcurves.channel_of(curve)].keyframe_points
        for name in ("co", "handle_left", "handle_right"):
            places = column(points, name, 2)
            places[:, 1] -= travel * (places[:, 0] - start) / (end - start)
            points.foreach_set(name, places.ravel())


def _read_bones(rig: Object, depsgraph: Depsgraph, bones: list[int]) -> Floats:
    pose: Any = rig.evaluated_get(depsgraph).pose
    columns = [column(pose.bones, name, 16)[bones] for name in ("matrix", "matrix_basis")]
    return np.reshape(columns, (2, -1, 4, 4)).swapaxes(-1, -2)
