"""Engines cannot play the smoke's nodes, so its missiles get ribbons during an export."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import bpy
from bpy.types import Object

from ....core.export.motions import Motion
from ....core.missiles.effects.trails import flight_through
from ....core.numerics.arrays import Floats, Points
from ...animation.channels import write_curves
from ...animation.fcurves import keyed_span
from ...baking.outputs import Outputs, outputs_of
from ...context import Context
from ...scene.objects import alive
from ...scene.settings import settings
from ...scene.units import Clock
from ..reading import baked_missiles
from .leavings import ribbon_behind
from .trails import Trails, output_name

KIND = "FLIGHT"
SAME_TIME = 1e-4  # seconds


@contextmanager
def ribbons_for_smoke(
    context: Context, obj: Object, motions: Mapping[Object, Motion]
) -> Iterator[list[Object]]:
    """Rigs and skins behind the spiral's missiles, which move as `motions` say."""
    scene, made = context.scene, outputs_of(obj, KIND)
    smoke = alive(made.get("smoke"), scene)
    flights = {}
    for number, missile in baked_missiles(obj).items():
        if missile in motions and missile.type != "CAMERA":
            times, places = _powered(missile, motions[missile].while_present(), Clock.of(scene))
            if len(times) > 1:
                flights[number] = flight_through(times, places)
    if smoke is None or not flights:
        yield []
        return
    stored, outputs = settings(obj).spiral, Outputs(scene, obj, "EXPORT")
    ribbon = ribbon_behind(list(flights.values()), stored, scene, smoke.get("nozzle", 0.0))
    stretch = Clock.of(scene).stretch
    objects: list[Any] = []
    actions = []
    try:
        trails = Trails(context, outputs, ribbon, stored, None)
        section = outputs.collection("ribbons", "Encounter Ribbons")
        for number, flight in flights.items():
            rig, skin = trails.add(number, output_name(obj, "Trail", number), section)
            write_curves(rig, KIND, [keys.stretched(stretch) for keys in trails.keys(flight)])
            objects += [skin, rig]
            actions.append(objects[-1].animation_data.action)
        context.view_layer.update()
        yield objects
    finally:
        outputs.roll_back()
        bpy.data.batch_remove(actions)


def _powered(missile: Object, motion: Motion, clock: Clock) -> tuple[Floats, Points]:
    """From the ignition to the last key. A flyer is present before and after."""
    if (span := keyed_span(missile)) is None:
        return motion.times, motion.positions
    launch, end = clock.seconds_of_keys(span)
    unlit = missile.get("ignition_frame", 0) - missile.get("launch_frame", 0)
    start = launch + max(unlit, 0) / clock.fps
    lit = (motion.times > start - SAME_TIME) & (motion.times < end + SAME_TIME)
    return motion.times[lit], motion.positions[lit]
