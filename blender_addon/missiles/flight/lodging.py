"""Arrows stay in what they hit, and move with it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from bpy.types import Object

from ....core.missiles.paths.flights import Flight
from ....core.numerics.arrays import Floats
from ....core.work import Work
from ...context import Context
from ...reading.motion import Track, world_matrix
from ...scene.units import Clock, metres_per_unit
from ..reading import SpiralObjects, frames_at
from .sampling import record_on


@dataclass(frozen=True, eq=False)
class Lodging:
    number: int  # of the missile
    parent: Object | None  # what it has hit
    bone: str
    inverse: Floats  # (4, 4), of the space that the parent gives its children at the hit


def lodgings(
    context: Context, cast: SpiralObjects, flights: dict[int, Flight], hit: dict[int, str]
) -> Work[list[Lodging]]:
    """`hit` names what each of those missiles ends on."""
    scene, scale = context.scene, metres_per_unit(context.scene)
    objects: dict[str, Any] = {name: scene.objects.get(name) for name in set(hit.values())}
    bones = {
        obj: cast.bone_of(obj) if obj in cast.targets else "" for obj in objects.values() if obj
    }
    tracks = {obj: Track(world_matrix, obj, bone) for obj, bone in bones.items()}
    frames = frames_at(Clock.of(scene), [flights[number].times[-1] for number in hit])
    rows = (yield from record_on(context, frames, list(tracks.values()))) if hit else ()
    found = []
    for (number, name), row in zip(hit.items(), rows, strict=True):
        parent = objects[name]
        space = np.zeros((4, 4)) if parent is None else tracks[parent].values[row].copy()
        space[:3] /= scale
        if parent is None or not np.linalg.det(space):
            found.append(Lodging(number, None, "", np.eye(4)))
            continue
        if bone := bones[parent]:  # its children hang on its tail
            space[:, 3] += space[:, 1] * parent.pose.bones[bone].bone.length
        found.append(Lodging(number, parent, bone, np.linalg.inv(space)))
    return found
