"""Has Blender evaluate and list objects that are hidden."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import bpy
from bpy.types import Object, Scene, ViewLayer

from ..animation.fcurves import animated_channels
from ..scene.changes import unheard

BOUNDED_TYPES = {"MESH", "CURVE", "SURFACE", "FONT", "META"}


def has_keyed_visibility(obj: Object) -> bool:
    return ("hide_viewport", 0) in animated_channels(obj)


@contextmanager
def evaluated_even_if_hidden(scene: Scene, objects: Iterable[Object]) -> Iterator[None]:
    """Blender skips what is disabled in viewports, unless something visible depends on it."""
    skipped = [obj for obj in objects if not obj.visible_get() or has_keyed_visibility(obj)]
    if not skipped:
        yield
        return
    witness: Any = bpy.data.objects.new("Encounter Witness", None)
    try:
        scene.collection.objects.link(witness)
        # Each variable makes the witness depend on one more part of a hidden object.
        driver = witness.driver_add("location", 0).driver
        driver.type = "SUM"
        for obj in skipped:
            witness.constraints.new("COPY_LOCATION").target = obj
            paths = {path for path, _ in animated_channels(obj)}
            if obj.type in BOUNDED_TYPES:
                paths.add("dimensions")
            for path in paths:
                target = driver.variables.new().targets[0]
                target.id, target.data_path = obj, path + ("[0]" if _is_array(obj, path) else "")
        yield
    finally:
        bpy.data.objects.remove(witness)


def is_one_mesh(obj: Object) -> bool:
    """Whether its evaluated mesh is all that it shows."""
    scatters = any(modifier.type in ("NODES", "PARTICLE_SYSTEM") for modifier in obj.modifiers)
    return obj.type == "MESH" and obj.instance_type == "NONE" and not scatters


@dataclass(frozen=True)
class OwnInstance:
    """What `depsgraph.object_instances` would give for a mesh, were it not hidden with H."""

    object: Object
    matrix_world: Any
    show_self: bool = True


@contextmanager
def revealed(objects: Sequence[Object], view_layer: ViewLayer) -> Iterator[None]:
    """Takes H back for the while, since Blender lists no instances of what it hides.

    It has the scene evaluated, so it is not for draw code.
    """

    def hide(is_hidden: bool) -> None:
        with unheard():
            for obj in objects:
                obj.hide_set(is_hidden, view_layer=view_layer)
            view_layer.update()

    hide(False)
    try:
        yield
    finally:
        hide(True)


def _is_array(obj: Object, path: str) -> bool:
    try:
        return hasattr(obj.path_resolve(path), "__len__")
    except ValueError:
        return False
