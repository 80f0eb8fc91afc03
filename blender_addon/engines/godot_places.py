"""How stops, keys and switches move: by their own animation, or with a guard that carries them."""

from collections.abc import Sequence

import numpy as np
from bpy.types import Object

from ...core.export.godot.places import Drift
from ...core.export.motions import GLTF
from ...core.work import Work
from ..context import Context
from ..reading.motion import world_box
from ..reading.samples import Samples
from ..reading.scenario import Moments, carrier_of, cast_of
from ..scene.objects import lineage
from ..scene.roles import role_of
from .cycles import Cycles


def read_drifts(
    context: Context, objects: Sequence[Object], ids: dict[Object, str]
) -> Work[dict[str, Drift]]:
    """By id. A door stands as on the first frame, and so does what is on it."""
    cast, samples = cast_of(context.scene), Samples(context)
    numbers, drifts, loose = {obj: row for row, obj in enumerate(cast)}, {}, []
    for obj in objects:
        if (carrier := carrier_of(obj, numbers)) is not None:
            drifts[ids[obj]] = Drift(carrier_id=ids[cast[carrier]])
        elif not any(role_of(one, "door") for one in lineage(obj)):
            loose.append(obj)
    cycles = Cycles.of(loose, context.scene)
    times = Moments(cycles.span).times
    boxes = {obj: samples.over_time(world_box, obj, times) for obj in cycles.by_object}
    yield from samples.record()
    for obj, series in boxes.items():
        middles = GLTF.point(series.array().mean(axis=1))
        shifts = np.broadcast_to(middles - middles[0], (len(times), 3))
        drifts[ids[obj]] = Drift(times, shifts, cycles.record(obj))
    return drifts
