"""Chase cameras. They are the user's own, and follow their missile until their keys are edited."""

import hashlib
from typing import Any

import bpy
import numpy as np
from bpy.types import Object, Scene

from ....core.errors import EncounterError
from ....core.missiles.chase import SETTLING, chase
from ....core.numerics.arrays import Floats, Points
from ....core.numerics.polylines import interpolated, segment_lengths
from ....core.work import Work
from ....core.world.level import AnimatedLevel
from ...animation import fcurves
from ...context import Context, current_context
from ...live import scheduler
from ...reading.keyed import keyed_motion
from ...reading.level import read_level
from ...reading.motion import Track, world_position
from ...reading.scratch import record_aside
from ...scene import changes
from ...scene.formats import is_newer
from ...scene.objects import is_editable, new_object
from ...scene.rendering import is_rendering
from ...scene.roles import in_use
from ...scene.units import Clock, metres_per_unit
from ..reading import baked_missiles

LENS = 24.0  # mm; wide enough to hold a missile that spirals
DISTANCE = 0.2  # share of the flight's length
READINGS = 200
PATHS = ("location", "rotation_quaternion")
KEY_EDITORS = ("TRANSFORM_OT", "ACTION_OT", "GRAPH_OT", "POSE_OT")

# Each camera with its missile, from one edit to the next: playback must not search the scene.
_chases = changes.Memory[tuple[int, ...], list[tuple[Object, Object | None]]]()


def add_chase_camera(context: Context, spiral: Object, number: int, distance: float) -> Object:
    """`distance` is in Blender units; 0 suits it to the flight."""
    scene, missile = context.scene, baked_missiles(spiral)[number]
    (frames, points), level = _read_flight(scene, missile), read_level(context)
    distance = distance or DISTANCE * float(segment_lengths(points).sum()) / metres_per_unit(scene)
    lens: Any = bpy.data.cameras.new("Chase Camera")
    lens.lens, lens.clip_start = LENS, distance / 100
    lens.clip_end = max(lens.clip_end / metres_per_unit(scene), 100 * distance)
    camera = new_object(context, "Chase Camera", lens)
    camera["chase_spiral"], camera["chase_missile"] = spiral, number
    camera["chase_distance"] = distance
    _key(camera, scene, frames, points, level)
    camera["chase_flight"] = fcurves.location_digest(missile)
    return camera


def cameras_of(spiral: Object, scene: Scene) -> list[Object]:
    return [camera for camera in _chase_cameras(scene) if camera["chase_spiral"] == spiral]


def follow_bakes(context: Context, spirals: list[Object]) -> list[str]:
    """Keys the spirals' chase cameras anew. Gives a warning for each that is left as it is."""
    cameras = (each for each in _chase_cameras(context.scene) if each["chase_spiral"] in spirals)
    return list(filter(None, [_follow(context, each, _missile_of(each)) for each in cameras]))


def follow_edits(scene: Scene) -> None:
    """Keys anew each camera whose missile's keys have been moved or changed."""
    context = current_context()
    if scene != context.scene or not in_use(scene, "spiral") or is_rendering():
        return
    key = scene.session_uid, changes.revisions.edits, changes.revisions.structure
    chases = _chases.only(key, lambda: [(one, _missile_of(one)) for one in _chase_cameras(scene)])
    for camera, missile in chases:
        if missile is None or camera.get("chase_flight") == fcurves.location_digest(missile):
            continue
        if scheduler.running_jobs or _keys_are_held(context):
            scheduler.start(follow_edits, _later(), scheduler.Urgency.DRAFT, scheduler.REST_SECONDS)
        elif not (is_newer(scene) or is_newer(camera["chase_spiral"])):
            _follow(context, camera, missile)


def _later() -> Work[None]:
    yield 0.0
    current_context().evaluated_depsgraph_get()
    follow_edits(current_context().scene)


def _keys_are_held(context: Context) -> bool:
    """A drag of keys points into their curves, so replacing one would crash Blender."""
    windows: Any = context.window_manager.windows
    running = (operator for window in windows for operator in window.modal_operators)
    return any(operator.bl_idname.startswith(KEY_EDITORS) for operator in running)


def _chase_cameras(scene: Scene) -> list[Object]:
    cameras = (obj for obj in scene.objects if obj.type == "CAMERA" and is_editable(obj))
    return [camera for camera in cameras if isinstance(camera.get("chase_spiral"), Object)]


def _missile_of(camera: Any) -> Object | None:
    return baked_missiles(camera["chase_spiral"]).get(camera.get("chase_missile", -1))


def _follow(context: Context, camera: Any, missile: Object | None) -> str | None:
    """Keys it anew, or says why not."""
    scene, distance = context.scene, camera.get("chase_distance")
    if missile is None:
        return f"'{camera.name}' has lost its missile, and keeps its old keys"
    if camera.get("chase_keys") != _digest(camera):
        return f"'{camera.name}' has been edited, and keeps its old keys"
    if not (isinstance(distance, int | float) and 0 < distance < np.inf):
        return f"'{camera.name}' keeps its old keys: set its chase_distance above 0"
    # First, because reading the level runs the handlers, which would come back here.
    camera["chase_flight"] = fcurves.location_digest(missile)
    try:
        _key(camera, scene, *_read_flight(scene, missile), read_level(context))
    except EncounterError as error:
        return str(error)
    return None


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
