"""Works out a rig's gait along its motion: the NLA's layers, and keys for its legs."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from bpy.types import Object, Scene

from ....core.errors import EncounterError
from ....core.gaits.blending import Blend, wrapped
from ....core.gaits.clips import Clip
from ....core.numerics.arrays import Floats, Vec3, unit
from ....core.work import Work, part
from ...animation import fcurves
from ...animation.fcurves import Source
from ...animation.keys import Keys, no_keys
from ...context import Context
from ...reading.scenario import forward_of
from ...scene.roles import role_of
from ...scene.units import Clock, metres
from .posing import Posing, joints_of
from .puppet import Puppet, bone_curves, puppet_of, source_for
from .tracks import Layer

CLIPS = tuple(fcurves.GAIT_TRACKS)
CLIP_SAMPLES = 120
JUMP_FRAMES = 0.02  # Blender merges keys that are much nearer


@dataclass(frozen=True, eq=False)
class Gait:
    layers: list[Layer]
    keys: list[Keys]


def sources_of(rig: Object) -> dict[str, Source]:
    """Of a rig with a gait: those of `CLIPS` that it has."""
    stored, sources = role_of(rig, "gait"), {}
    if rig.type != "ARMATURE":
        raise EncounterError(f"'{rig.name}' is not a rig: remove its Gait")
    if stored.walk is None:
        raise EncounterError(f"'{rig.name}' has no Walk: choose an action under Gait")
    if rig.animation_data and not rig.animation_data.use_nla:
        raise EncounterError(f"The NLA of '{rig.name}' is off: turn it on in the NLA editor")
    for name in CLIPS:
        if (action := getattr(stored, name)) is not None:
            if (source := source_for(rig, action)) is None:
                raise EncounterError(
                    f"'{action.name}' moves no bone of '{rig.name}': choose another {name.title()}"
                )
            sources[name] = source
    return sources


def gait_inputs(rig: Object) -> Iterator[object]:
    """For a fingerprint, which does not look into an action that is only pointed at."""
    if stored := role_of(rig, "gait"):
        yield stored
        for action in filter(None, (getattr(stored, name) for name in CLIPS)):
            curves = (curve for source in Source.all_in(action) for curve in source.curves())
            yield from (action.frame_range[:], *map(fcurves.whole_digest, curves))


def plan_gait(context: Context, clock: Clock, rig: Object, world: Floats) -> Work[Gait]:
    """`world` (f, 4, 4) is its motion on the clock's frames."""
    sources = sources_of(rig)
    forward = unit(forward_of(rig, world[0]) * (1, 1, 0), (0, -1, 0))
    forwards = world[:, :3, :3] @ (np.linalg.pinv(world[0, :3, :3]) @ forward)
    headings = np.arctan2(forwards[:, 1], forwards[:, 0])
    with puppet_of(context.scene, rig, [*sources.values()]) as puppet:
        clips = yield from part(measure_clips(puppet, rig, sources, world[0], forward), 0.0, 0.3)
        blend = Blend.along(
            world[:, :3, 3], headings, 1 / clock.fps, clips["walk"], clips.get("run")
        )
        layers = list(_layers(sources, blend, clock))
        posing = Posing(context, clock, rig, sources, blend, world, headings)
        keys = yield from part(posing.keys(puppet, layers), 0.3, 1.0)
    # The rig's own action lies over the NLA, so it must let go of what the clips move.
    paths = {curve.data_path for one in sources.values() for _, curve in bone_curves(rig, one)}
    unkeyed = sorted(paths - {channel.path for channel in keys})
    return Gait(layers, [*keys, *map(no_keys, unkeyed)])


def measure_clips(
    puppet: Puppet, rig: Any, sources: dict[str, Source], matrix: Floats, forward: Vec3
) -> Work[dict[str, Clip]]:
    """The walk and any run. Their joints are all the bones' heads, and then their tails."""
    clips: dict[str, Clip] = {}
    frames, bones = np.arange(CLIP_SAMPLES + 1.0), rig.pose.bones
    for name in (name for name in ("walk", "run") if name in sources):
        action = sources[name].action
        start, end = action.frame_range
        times = np.linspace(start, end, len(frames))
        layer = Layer(name, sources[name], (frames, times), (frames, np.ones(len(frames))))
        placed, _ = yield from puppet.poses([layer], frames, range(len(bones)))
        joints = joints_of(matrix @ placed, np.array([bone.bone.length for bone in bones]))
        joints -= matrix[:3, 3]
        seconds = max(end - start, 1.0) / Clock.of(puppet.scene).fps
        clip = Clip.of(joints, seconds, forward, clips["walk"].lead if clips else None)
        clips[name] = replace(clip, speed=_given_speed(rig, name, puppet.scene) or clip.speed)
        if not clips[name].speed:
            raise EncounterError(
                f"No foot of '{rig.name}' steps forwards in '{action.name}':"
                f" choose another {name.title()}, or set {name.title()} Speed"
            )
    return clips


def _given_speed(rig: Object, name: str, scene: Scene) -> float:
    return metres(role_of(rig, "gait"), f"{name}_speed", scene)


def _layers(sources: dict[str, Source], blend: Blend, clock: Clock) -> Iterator[Layer]:
    frames = clock.frames * clock.stretch
    for name, source in sources.items():
        start, end = source.action.frame_range
        clip = {"walk": blend.walk, "run": blend.run}.get(name)
        if clip is None:
            laps, weights = (clock.frames - clock.first) / max(end - start, 1.0), frames * 0 + 1
        else:
            laps, weights = (
                clip.laps(blend.phases),
                blend.walking if name == "walk" else blend.running,
            )
        keyed, shares = wrapped(frames, laps, JUMP_FRAMES)
        yield Layer(name, source, (keyed, start + shares * (end - start)), (frames, weights))
