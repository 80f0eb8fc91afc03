"""Plays the scene through once, and keeps all that an export says about time."""

from dataclasses import dataclass

from bpy.types import Object

from ...core.errors import EncounterError
from ...core.export.motions import Curve, Motion
from ...core.numerics.arrays import Floats
from ...core.perception.gazes import Gazes
from ...core.work import Work, part
from ..animation.fcurves import animated_channels, curves_of, property_name
from ..context import Context
from ..reading.closures import may_move
from ..reading.guards import gaze_values, gazes_of, read_gaze
from ..reading.hidden import evaluated_even_if_hidden
from ..reading.keyed import all_keys_are, keyed_motion
from ..reading.motion import PropertyTrack, Recorder, Track, record
from ..scene.units import Clock
from .contents import Contents
from .fields import numeric_properties
from .poses import Pose, engine_matrix, read_pose

# A pose takes about 250 bytes of JSON, so this is half a gigabyte.
MAX_POSES = 2_000_000


@dataclass(frozen=True)
class Recording:
    times: Floats  # of each frame
    poses: dict[Object, Pose]  # on the current frame
    gazes: dict[Object, tuple[Gazes, Gazes]]  # on the current frame, and on each
    motions: dict[Object, Motion]  # of what moves
    curves: list[Curve]


def record_cast(context: Context, contents: Contents, extras: list[Object]) -> Work[Recording]:
    """`extras` are further objects whose motion is wanted."""
    scene, clock = context.scene, Clock.of(context.scene)
    shots, frame_count = contents.shots, len(clock.frames)
    apart = {*shots, *contents.by_role["spiral"]}
    others = dict.fromkeys((*contents.objects, *extras))
    movers = [obj for obj in others if obj not in apart and may_move(obj)]
    motions, keys = {}, 0
    _check_size(len(movers), frame_count, keys)
    for done, shot in enumerate(shots):
        if (motion := keyed_motion(shot, scene)) is not None:
            motions[shot] = motion
            keys += len(motion.times)
        elif may_move(shot):
            movers.append(shot)
        _check_size(len(movers), frame_count, keys)
        yield 0.2 * done / len(shots)

    guards = contents.by_role["sector"]
    posed = dict.fromkeys((*contents.objects, *(obj for obj in extras if obj not in motions)))
    with evaluated_even_if_hidden(scene, posed):
        depsgraph = context.evaluated_depsgraph_get()
        poses = {obj: read_pose(obj, depsgraph) for obj in posed}
        gazes_now = {guard: read_gaze(guard, depsgraph) for guard in guards}

    paths = {obj: Track(engine_matrix, obj) for obj in movers}
    gazes = {guard: Track(gaze_values, guard) for guard in guards}
    values = {
        (obj, name): PropertyTrack(obj, name)
        for obj in contents.objects
        for name in _animated_properties(obj)
    }
    if paths or gazes or values:
        tracks: list[Recorder] = [*paths.values(), *gazes.values(), *values.values()]
        yield from part(record(context, clock.frames, tracks), 0.2, 1.0)

    times = clock.seconds(clock.frames)
    for obj, path in paths.items():
        motion = Motion.sampled(obj.name_full, times, path.array())
        if not motion.is_still:
            motions[obj] = motion
    return Recording(
        times,
        poses,
        {obj: (gazes_now[obj], gazes_of(gazes[obj].values)) for obj in guards},
        motions,
        [
            Curve(obj.name_full, name, times, track.array(), _is_stepped(obj, name))
            for (obj, name), track in values.items()
        ],
    )


def _check_size(movers: int, frames: int, keys: int) -> None:
    if (count := movers * frames + keys) > MAX_POSES:
        raise EncounterError(
            f"That is at least {count:,} poses to export, over the limit of {MAX_POSES:,}:"
            " shorten the frame range, or select fewer objects"
        )


def _animated_properties(obj: Object) -> list[str]:
    animated = {property_name(path) for path, _ in animated_channels(obj)}
    return [name for name in numeric_properties(obj) if name in animated]


def _is_stepped(obj: Object, name: str) -> bool:
    curves = [curve for curve in curves_of(obj) if property_name(curve.data_path) == name]
    return not isinstance(obj[name], float) or (bool(curves) and all_keys_are(curves, "CONSTANT"))
