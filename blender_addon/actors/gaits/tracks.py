"""The NLA tracks that play a gait. Their strips play the user's actions, which are only read."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from bpy.types import Object

from ....core.numerics.arrays import Floats
from ....core.numerics.polylines import outside_holds
from ...animation import fcurves
from ...animation.fcurves import GAIT_TRACKS, Source, is_gait_track
from ...reading.digests import digest_of
from ...scene import notices
from ...scene.settings import peek, settings

STRIP_SETTINGS = (
    *("frame_start", "frame_end", "blend_type", "extrapolation", "mute", "use_reverse"),
    *("use_animated_time", "use_animated_influence", "use_animated_time_cyclic"),
)


@dataclass(frozen=True, eq=False)
class Layer:
    """One action. Frames are those of keys."""

    name: str  # of its clip
    source: Source
    time: tuple[Floats, Floats]  # frames, and the action's frame on each
    influence: tuple[Floats, Floats]


def add_tracks(rig: Any, layers: Sequence[Layer]) -> None:
    """On top of the user's own."""
    animation = rig.animation_data or rig.animation_data_create()
    for layer in layers:
        track, frames = animation.nla_tracks.new(), layer.time[0]
        track.name = GAIT_TRACKS[layer.name]
        strip = track.strips.new(layer.name.title(), int(frames[0]), layer.source.action)
        layer.source.assign_to(strip)
        strip.use_sync_length, strip.extrapolation = False, "HOLD"
        strip.frame_end_raw = max(frames[-1], strip.frame_start + 1)
        strip.use_animated_time = strip.use_animated_influence = True
        for path, (keyed, values) in (("strip_time", layer.time), ("influence", layer.influence)):
            curve, needed = strip.fcurves.find(path), outside_holds(values)
            curve.keyframe_points.clear()
            fcurves.set_keys(curve, keyed[needed], values[needed], "LINEAR")
    fcurves.refresh(rig)


def note_tracks(rig: Object) -> None:
    """So that a track that the user changes from now on is known to be theirs."""
    settings(rig).gait.written = " ".join(map(_checksum, _tracks_of(rig)))


def remove_tracks(rig: Any) -> None:
    if not (tracks := _tracks_of(rig)):
        return
    written = (peek(rig, "gait", "written") or "").split()
    for track in tracks:
        if _checksum(track) in written:
            rig.animation_data.nla_tracks.remove(track)
        else:
            track.name, track.mute = f"{track.name.split()[-1]} Set Aside", True
            notices.tell(
                f"Your changes to the gait of '{rig.name}' are in its track '{track.name}'"
            )
    settings(rig).gait.property_unset("written")
    fcurves.refresh(rig)


def _tracks_of(rig: Any) -> list[Any]:
    return list(filter(is_gait_track, rig.animation_data.nla_tracks if rig.animation_data else ()))


def _checksum(track: Any) -> str:
    values: list[object] = []
    for strip in track.strips:
        values += [getattr(strip, name) for name in STRIP_SETTINGS]
        values += [len(strip.modifiers), *map(fcurves.whole_digest, strip.fcurves)]
    return digest_of(values)[:16]
