"""Mutes baked missiles' animation during frame sampling, where it is most of the cost."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from bpy.types import Object, Scene

from ..scene.objects import is_editable, is_output
from ..scene.roles import objects_with, role_of

# Disabling anything makes Blender rebuild its relations twice, which fewer would not repay.
FEWEST_OUTPUTS = 40
FEWEST_FRAMES = 10


@contextmanager
def playback_suspended(
    scene: Scene, needed: set[Object], frame_count: int, *, aside: bool = False
) -> Iterator[None]:
    """Disables collections that hold only outputs. What depends on one still has it evaluated.

    A scene that is stepped `aside` holds no outputs but those that `needed` objects point at.
    """
    if aside and not any(role_of(obj, "spiral") or role_of(obj, "turret") for obj in needed):
        yield
        return
    idle = [
        collection
        for collection in filter(is_output, scene.collection.children_recursive)
        if all(is_output(obj) and obj not in needed for obj in collection.all_objects)
    ]
    if frame_count < FEWEST_FRAMES or sum(len(each.objects) for each in idle) < FEWEST_OUTPUTS:
        yield
        return
    # Blender evaluates whatever a visible object points at, so the spirals rest too.
    blocks: list[Any] = [*idle, *(set(objects_with(scene, "spiral")) - needed)]
    with ExitStack() as restore:
        for layer in scene.view_layers:
            for obj in filter(None, layer.objects.selected):
                restore.callback(obj.select_set, True, view_layer=layer)
            restore.callback(layer.update)
        for block in blocks:
            if is_editable(block) and not block.hide_viewport:
                restore.callback(setattr, block, "hide_viewport", False)
                block.hide_viewport = True
        yield
