"""Before format 3, a detached missile did not note the ends that its curve fits."""

from contextlib import suppress
from typing import Any

import numpy as np
from bpy.types import Object

from ...core.errors import EncounterError
from ...core.numerics.arrays import transformed
from ..context import current_context
from ..reading.motion import Track, world_matrix
from ..reading.scratch import record_aside
from ..scene.settings import peek, settings
from ..scene.spirals import launcher_bone, target_bone


def pin_detached_ends(obj: Object) -> None:
    if not peek(obj, "spiral", "is_pinned") or peek(obj, "spiral", "pinned_ends") is not None:
        return
    stored, scene = settings(obj).spiral, next(iter(obj.users_scene), current_context().scene)
    launch = stored.launch_frame + stored.launch_subframe
    start = end = stored.launcher, launcher_bone(stored), launch
    if stored.pattern == "TARGET":
        hit = stored.hit_frame + stored.hit_subframe
        end = stored.target, target_bone(stored, stored.target), hit

    def matrix(part: Object, bone: str, frame: float) -> Any:
        track = Track(world_matrix, part, bone)
        record_aside(scene, np.array([frame]), [track])
        return track.values[0]

    # The panel names a missing end or bone, or a scale of 0.
    with suppress(EncounterError, np.linalg.LinAlgError):
        if start[0] and end[0]:
            places = np.array([matrix(*each)[:3, 3] for each in (start, end)])
            stored.pinned_ends = transformed(np.linalg.inv(matrix(obj, "", launch)), places)
