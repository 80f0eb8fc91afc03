"""Engines cannot play the smoke's nodes, so its missiles get ribbons during an export."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import bpy
from bpy.types import Object

from ....core.export.motions import Motion
from ....core.missiles.effects.trails import flight_through
from ...animation.channels import write_curves
from ...baking.outputs import Outputs, outputs_of
from ...context import Context
from ...scene.objects import alive
from ...scene.settings import settings
from ...scene.units import Clock
from .leavings import ribbon_behind
from .trails import Trails, output_name

KIND = "FLIGHT"


@contextmanager
def ribbons_for_smoke(
    context: Context, obj: Object, motions: Mapping[Object, Motion]
) -> Iterator[list[Object]]:
    """Rigs and skins behind the spiral's missiles, which move as `motions` say."""
    scene, made = context.scene, outputs_of(obj, KIND)
    smoke = alive(made.get("smoke"), scene)
    missiles = (block for key, block in made.items() if key.startswith("missile "))
    flown = {each: motions[each].while_present() for each in missiles if each in motions}
    flights = {
        int(missile.get("missile", 0)): flight_through(motion.times, motion.positions)
        for missile, motion in flown.items()
        if len(motion.times) > 1
    }
    if smoke is None or not flights:
        yield []
        return
    stored, outputs = settings(obj).spiral, Outputs(scene, obj, "EXPORT")
    ribbon = ribbon_behind(list(flights.values()), stored, scene, smoke.get("nozzle", 0.0))
    stretch = Clock.of(scene).stretch
    objects: list[Any] = []
    actions = []
    try:
        trails = Trails(context, outputs, ribbon, stored.trail_color, None)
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
