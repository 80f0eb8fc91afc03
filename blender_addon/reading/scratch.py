"""Work in a scene of its own, which leaves the user's frame, mode and unkeyed changes alone.

Stepping costs in proportion to the scene, so one that holds only what moves is also far quicker.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Protocol

import bpy
from bpy.types import Object, Scene

from ...core.numerics.arrays import Floats
from ...core.work import Work, finish
from ..context import Depsgraph
from ..scene.changes import unheard
from ..scene.units import Clock
from .hidden import evaluated_even_if_hidden

# What evaluating an object can depend on.
SCENE_SETTINGS = {
    "render": ("fps", "fps_base", "use_simplify", "simplify_subdivision"),
    "unit_settings": ("system", "scale_length"),
}


class Reader(Protocol):
    @property
    def objects(self) -> Iterable[Object]:
        """What must be evaluated, even where it is hidden."""

    def read(self, depsgraph: Depsgraph) -> None: ...


@contextmanager
def scratch_scene(objects: Iterable[Object]) -> Iterator[Any]:
    scene = bpy.data.scenes.new("Encounter Scratch")
    try:
        for obj in objects:
            scene.collection.objects.link(obj)
        yield scene
    finally:
        bpy.data.scenes.remove(scene)


def go_to_frame(scene: Scene, frame: float) -> None:
    whole, fraction = divmod(frame, 1)
    scene.frame_set(int(whole), subframe=fraction)


def step_aside(scene: Scene, frames: Floats, readers: Sequence[Reader]) -> Work[None]:
    """Evaluates only the readers' objects and what they depend on, and without physics."""
    objects = {obj for reader in readers for obj in reader.objects}
    with scratch_scene(objects) as aside, evaluated_even_if_hidden(aside, objects):
        with unheard():
            for group, names in SCENE_SETTINGS.items():
                for name in names:
                    setattr(getattr(aside, group), name, getattr(getattr(scene, group), name))
        for done, frame in enumerate((frames * Clock.of(scene).stretch).tolist()):
            with unheard():
                go_to_frame(aside, frame)
            for reader in readers:
                reader.read(aside.view_layers[0].depsgraph)
            yield (done + 1) / len(frames)


def record_aside(scene: Scene, frames: Floats, readers: Sequence[Reader]) -> None:
    """Like `motion.record`, but safe in a handler and in the middle of a drag."""
    finish(step_aside(scene, frames, readers))
