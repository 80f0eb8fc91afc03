"""Chase cameras. They are the user's own, and follow a new bake until their keys are edited."""

import hashlib
from typing import Any

import bpy
import numpy as np
from bpy.types import Object, Scene

from ....core.errors import EncounterError
from ....core.missiles.chase import SETTLING, chase
from ....core.numerics.arrays import Floats, Points
from ....core.numerics.polylines import interpolated, segment_lengths
from ....core.world.level import AnimatedLevel
from ...animation import fcurves
from ...context import Context
from ...reading.keyed import keyed_motion
from ...reading.level import read_level
from ...reading.motion import Track, world_position
from ...reading.scratch import record_aside
from ...scene.objects import is_editable, new_object
from ...scene.units import Clock, metres_per_unit
from ..reading import baked_missiles

LENS = 24.0  # mm; wide enough to hold a missile that spirals
DISTANCE = 0.2  # share of the flight's length
READINGS = 200
PATHS = ("location", "rotation_quaternion")


def add_chase_camera(context: Context, spiral: Object, missile: Object, distance: float) -> Object:
    """`distance` is in Blender units; 0 suits it to the flight."""
    scene = context.scene
    (frames, points), level = _read_flight(scene, missile), read_level(context)
    distance = distance or DISTANCE * float(segment_lengths(points).sum()) / metres_per_unit(scene)
    lens: Any = bpy.data.cameras.new("Chase Camera")
    lens.lens, lens.clip_start = LENS, distance / 100
    lens.clip_end = max(lens.clip_end / metres_per_unit(scene), 100 * distance)
    camera = new_object(context, "Chase Camera", lens)
    camera["chase_spiral"], camera["chase_missile"] = spiral, missile["missile"]
    camera["chase_distance"] = distance
    _key(camera, scene, frames, points, level)
    return camera


def cameras_of(spiral: Object, scene: Scene) -> list[Object]:
    cameras = (obj for obj in scene.objects if obj.type == "CAMERA" and is_editable(obj))
    return [camera for camera in cameras if camera.get("chase_spiral") == spiral]


def follow_bake(context: Context, spiral: Object) -> list[str]:
    """Keys the spiral's chase cameras anew. Gives a warning for each that is left as it is."""
    scene, warnings, missiles = context.scene, [], baked_missiles(spiral)
    for camera in cameras_of(spiral, scene):
        missile = missiles.get(camera.get("chase_missile", -1))
        distance = camera.get("chase_distance")
        if missile is None:
            warnings.append(f"'{camera.name}' has lost its missile, and keeps its old keys")
        elif camera.get("chase_keys") != _digest(camera):
            warnings.append(f"'{camera.name}' has been edited, and keeps its old keys")
        elif not (isinstance(distance, int | float) and 0 < distance < np.inf):
            warnings.append(f"'{camera.name}' keeps its old keys: set its chase_distance above 0")
        else:
            try:
                _key(camera, scene, *_read_flight(scene, missile), read_level(context))
            except EncounterError as error:
                warnings.append(str(error))
    return warnings


def _read_flight(scene: Scene, missile: Object) -> tuple[Floats, Points]:
    """Frames and places in metres, as the missile plays now."""
    clock = Clock.of(scene)
    frames = np.linspace(*(fcurves.keyed_span(missile) or (0.0, 0.0)), READINGS) / clock.stretch
    # From its keys where possible: Blender would play the whole volley's smoke along with it.
    if motion := keyed_motion(missile, scene):
        points = interpolated(clock.seconds(frames), motion.times, motion.positions)
    else:
        track = Track(world_position, missile)
        record_aside(scene, frames, [track])
        points = track.array()
    if not segment_lengths(points).any():
        raise EncounterError(f"'{missile.name}' has no keyed flight to follow: bake it again")
    return frames, points


def _key(camera: Any, scene: Scene, frames: Floats, points: Points, level: AnimatedLevel) -> None:
    margin = SETTLING * (frames[-1] - frames[0])
    keyed = np.arange(np.floor(frames[0] - margin), np.ceil(frames[-1] + margin) + 1)
    scale, stretch = metres_per_unit(scene), Clock.of(scene).stretch
    places, turns = chase(frames, points, camera["chase_distance"] * scale, level, keyed)
    camera.rotation_mode = "QUATERNION"
    bag = fcurves.ensure_assigned_bag(camera)
    fcurves.remove_curves(bag, _curves(camera))
    for path, values in zip(PATHS, (places / scale, turns), strict=True):
        for index, component in enumerate(values.T):
            fcurves.set_keys(
                fcurves.new_curve(bag, path, index, "Chase"), keyed * stretch, component, "LINEAR"
            )
    fcurves.refresh(camera)
    camera["chase_keys"] = _digest(camera)


def _curves(camera: Object) -> list[Any]:
    return [curve for curve in fcurves.curves_of(camera) if curve.data_path in PATHS]


def _digest(camera: Object) -> str:
    curves = _curves(camera)
    state = repr([camera.rotation_mode, *(len(curve.modifiers) for curve in curves)]).encode()
    return hashlib.sha1(b"".join([state, *map(fcurves.keys_digest, curves)])).hexdigest()
