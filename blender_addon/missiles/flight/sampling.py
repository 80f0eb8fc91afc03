"""Reads what a bake needs of the scene over time, with physics played from the start."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from bpy.types import Scene

from ....core.missiles.paths.aiming import Shape
from ....core.numerics.arrays import Floats, Ints
from ....core.work import Work
from ....core.world.level import AnimatedLevel
from ...context import Context
from ...reading.level import moving_blockers, read_level
from ...reading.motion import Track, record
from ...reading.samples import record_with_level
from ...reading.scratch import record_aside
from ...scene.units import Clock
from ..reading import Samples, SpiralObjects
from .targets import ShapeRecorder


def record_on(context: Context, frames: Floats, tracks: Sequence[Track[Any]]) -> Work[Ints]:
    """Returns where each of `frames`, in any order, is among the tracks' values."""
    played = _played(context.scene, np.unique(frames))
    yield from record(context, played, tracks)
    return np.searchsorted(played, frames)


def sample_ends(context: Context, cast: SpiralObjects, frames: Floats) -> Work[Samples]:
    scene = context.scene
    if not cast.moves():
        samples = Samples(cast, frames[:1], Clock.of(scene))
        record_aside(scene, frames[:1], samples.tracks)
        return samples
    frames = _played(scene, frames)
    samples = Samples(cast, frames, Clock.of(scene))
    yield from record(context, frames, samples.tracks)
    return samples


def read_shapes(
    context: Context, cast: SpiralObjects, arrivals: Floats, aim: Callable[[int, Shape], None]
) -> Work[None]:
    if cast.moves():
        frames = _played(context.scene, np.unique(arrivals))
        yield from record(context, frames, [ShapeRecorder(cast, arrivals, frames, aim)])
    else:
        everyone = ShapeRecorder(cast, np.full_like(arrivals, arrivals[0]), arrivals[:1], aim)
        record_aside(context.scene, arrivals[:1], [everyone])


def _played(scene: Scene, frames: Floats) -> Floats:
    """Physics is only right when it is played from the start."""
    if scene.rigidbody_world is None:
        return frames
    return np.union1d(frames, np.arange(scene.frame_start, frames[-1]))


def level_over(context: Context, frames: Floats) -> Work[AnimatedLevel]:
    if not moving_blockers(context):
        return read_level(context)
    return (yield from record_with_level(context, frames))
