"""A spiral of its own for one missile of a volley."""

from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ....core.errors import EncounterError
from ....core.missiles.paths.flights import Flight
from ....core.missiles.paths.tracing import acceleration_of, traced
from ....core.numerics.polylines import running_total, segment_lengths
from ....core.work import finish
from ...animation import fcurves
from ...context import Context
from ...reading.flight_times import progress_curve
from ...scene.objects import new_object
from ...scene.roles import give_role
from ...scene.settings import settings
from ...scene.spirals import PROGRESS, launch_height
from ...scene.units import Clock, metres_per_unit
from ..curve import pin_ends, write_edited
from ..reading import (
    SpiralObjects,
    frames_at,
    frames_to_read,
    notes_of,
    read_volley,
    stops_at_walls,
)
from .bake import Flown
from .notes import write_note
from .sampling import sample_ends

# What the curve now holds, or has no meaning for one missile.
RESET = (
    *("count", "salvos", "muzzles", "targets", "guide", "timing", "wander", "fan_out"),
    *("enabled", "output", "written", "pinned_ends", "flyer", "look_at", "suggested"),
)


def detached_spiral(context: Context, flown: Flown, row: int) -> Object:
    """A new spiral that stands in for `flown.flights[row]`, with that flight as its curve."""
    scene, source = context.scene, flown.spiral
    number, flight = flown.numbers[row], flown.flights[row]
    if (powered := flight.powered) is None:
        raise EncounterError(
            f"Missile {number + 1} ends before it ignites, so it has no path to edit"
        )
    original, cast = settings(source).spiral, SpiralObjects.of(source, scene)
    traits, name = read_volley(original, scene).traits, f"{source.name} Solo {number + 1:03}"
    curve: Any = bpy.data.curves.new(name, "CURVE")
    curve.dimensions = "3D"
    obj = new_object(context, name, curve)
    obj.location = (0, 0, 0)
    stored = settings(obj).spiral
    for prop in original.bl_rna.properties:
        setting = prop.identifier
        if not prop.is_readonly and setting not in RESET and original.is_property_set(setting):
            setattr(stored, setting, getattr(original, setting))

    stored.launcher = cast.launchers[number % len(cast.launchers)]
    stored.launch_height = launch_height(original, scene) / metres_per_unit(scene)
    stored.launcher_bone = "" if original.muzzles else original.launcher_bone
    if cast.targets:
        stored.target = cast.targets[number % len(cast.targets)]
    stored.radius = original.radius * traits.widen[number]
    stored.turns = original.turns * traits.wind[number]
    stored.phase = original.phase + traits.turn[number]
    launch, hit = frames_at(Clock.of(scene), flight.times[[0, -1]]).tolist()
    stored.launch_frame = round(launch)
    stored.hit_frame = max(round(hit), stored.launch_frame + 1)
    stored.launch_subframe = launch - stored.launch_frame
    stored.hit_subframe = hit - stored.hit_frame
    if stored.use_eject or progress_curve(source):
        _key_progress(obj, powered, Clock.of(scene))
        stored.gravity = 0.0
    elif not stored.gravity:
        stored.acceleration = acceleration_of(flight)
    stored.misses = float(traits.misses[number])
    ends_on_wall = stored.misses or (stops_at_walls(original) and number in flown.strikes)
    stored.pinned_hit = flown.hit[row] if ends_on_wall else ""
    stored.detached_from, stored.detached_number, stored.is_pinned = source, number, True
    write_edited(obj, traced(powered), np.diag([*[metres_per_unit(scene)] * 3, 1.0]))
    frames = frames_to_read(read_volley(stored, scene), Clock.of(scene))
    samples = finish(sample_ends(context, SpiralObjects.of(obj, scene), frames))
    pin_ends(obj, samples.pinned_ends(obj), samples.curve_matrix)
    if number in (notes := notes_of(original)) and notes[number].end_frame:
        write_note(stored, 0, end_frame=notes[number].end_frame)
    give_role(scene, [obj], "spiral")
    return obj


def _key_progress(obj: Object, flight: Flight, clock: Clock) -> None:
    flown = running_total(segment_lengths(flight.points))
    curve = fcurves.new_curve(fcurves.ensure_assigned_bag(obj), PROGRESS, 0, None)
    frames = frames_at(clock, flight.times) * clock.stretch
    fcurves.set_keys(curve, frames, flown / flown[-1], "LINEAR")
