"""Handles that drag the probe's tips."""

from collections.abc import Sequence

import numpy as np
from bpy.types import Object

from ...core.numerics.arrays import UP, Vec3
from ...core.probes.figure import Part
from ..context import Context
from ..reading.motion import parent_space, world_position
from ..scene.settings import settings
from ..viewport.drawing import Color
from ..viewport.handles import Handle, HandleGroup
from .overlay import COLORS
from .reading import tips_of


class ENCOUNTER_GGT_probe(HandleGroup):
    bl_label = "Probe Tips"
    role = "probe"

    @staticmethod
    def handles(context: Context, obj: Object) -> Sequence[Handle]:
        tips, on_ground = tips_of(obj, context.scene), settings(obj).probe.on_ground
        parts: tuple[Part, ...] = ("a", "b")
        return [_tip_handle(context, tips[p], COLORS[p], on_ground) for p in parts if p in tips]


def _tip_handle(context: Context, tip: Object, color: Color, on_ground: bool) -> Handle:
    depsgraph = context.evaluated_depsgraph_get()
    start, location = world_position(tip, depsgraph), np.array(tip.location)
    space, free = parent_space(tip, depsgraph)[:3, :3], ~np.array(tip.lock_location)

    def location_at(point: Vec3) -> Vec3:
        moved: Vec3 = location + free * (np.linalg.pinv(space) @ (point - start))
        return moved

    return Handle(
        start, tip, "location", location_at, normal=UP if on_ground else None, color=color
    )
