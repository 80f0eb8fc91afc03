"""Work in a scene of its own, which leaves the user's frame, mode and unkeyed changes alone."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import bpy
from bpy.types import Object, Scene

from ...core.numerics.arrays import Floats
from .motion import Recorder, evaluated_even_if_hidden, go_to_frame


@contextmanager
def scratch_scene(objects: Iterable[Object]) -> Iterator[Any]:
    scene = bpy.data.scenes.new("Encounter Scratch")
    try:
        for obj in objects:
            scene.collection.objects.link(obj)
        yield scene
    finally:
        bpy.data.scenes.remove(scene)


def record_aside(scene: Scene, frames: Floats, recorders: Sequence[Recorder]) -> None:
    """Like `motion.record`, but safe in a handler and in the middle of a drag.

    Only the recorders' objects and what they depend on are evaluated, and without physics.
    """
    objects = {obj for recorder in recorders for obj in recorder.objects}
    with scratch_scene(objects) as aside, evaluated_even_if_hidden(aside, objects):
        aside.render.fps, aside.render.fps_base = scene.render.fps, scene.render.fps_base
        aside.unit_settings.system = scene.unit_settings.system
        aside.unit_settings.scale_length = scene.unit_settings.scale_length
        for frame in frames.tolist():
            go_to_frame(aside, frame)
            for recorder in recorders:
                recorder.read(aside.view_layers[0].depsgraph)
