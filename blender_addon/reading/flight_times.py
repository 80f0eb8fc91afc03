"""When a spiral's first missile flies: as its frames say, or as its keyed Progress does."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from bpy.types import Object

from ...core.errors import EncounterError
from ...core.missiles.paths.progress import Progress, moving_part
from ..animation import fcurves
from ..scene.meshes import column
from ..scene.settings import settings
from ..scene.spirals import PROGRESS
from ..scene.units import Clock, as_typed

SAMPLES_A_FRAME = 8
MOST_SAMPLES = 4096  # a longer curve gets fewer a frame


@dataclass(frozen=True)
class FlightTimes:
    launch: float  # frames
    hit: float
    progress: Progress | None = None

    @classmethod
    def of(cls, obj: Object, clock: Clock) -> "FlightTimes":
        stored = settings(obj).spiral
        if (curve := progress_curve(obj)) is None:
            _refuse_other_animation(obj)
            launch = stored.launch_frame + stored.launch_subframe
            return cls(launch, stored.hit_frame + stored.hit_subframe)
        keys = column(curve.keyframe_points, "co", 2)[:, 0].astype(float)
        step = 2.0 ** np.ceil(np.log2(max(np.ptp(keys) / MOST_SAMPLES, 1 / SAMPLES_A_FRAME)))
        frames = np.union1d(keys, np.arange(np.ceil(keys.min()), keys.max(), step))
        values = np.array([curve.evaluate(frame) for frame in frames.tolist()])
        start, end, progress = moving_part(frames / clock.stretch, values, np.isin(frames, keys))
        unlit = as_typed(stored.eject_time) + as_typed(stored.hang_time) if stored.use_eject else 0
        return cls(start - unlit * clock.fps, end, progress)


def progress_curve(obj: Object) -> Any:
    """The F-curve of Progress, if it has keys that play."""
    for curve in fcurves.curves_of(obj):
        is_muted = curve.mute or (curve.group and curve.group.mute)
        if curve.data_path == PROGRESS and len(curve.keyframe_points) and not is_muted:
            return curve
    return None


def _refuse_other_animation(obj: Any) -> None:
    if obj.animation_data is None:
        return
    strips = (fcurves.curves_in(fcurves.assigned_bag(strip)) for strip in fcurves.strips_of(obj))
    curves = (curve for each in (obj.animation_data.drivers, *strips) for curve in each)
    if any(curve.data_path == PROGRESS and not curve.mute for curve in curves):
        raise EncounterError(
            f"A driver or an NLA strip animates the Progress of '{obj.name}':"
            " key it in the active action instead"
        )
