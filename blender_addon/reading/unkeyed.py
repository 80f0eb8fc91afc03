"""Keeps what the user changed on an animated value but has not keyed: any frame change drops it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import bpy
from bpy.types import ID

from ..animation.fcurves import animated_channels, property_name
from ..scene.objects import is_editable, is_output

ANIMATABLE = (
    *("objects", "shape_keys", "cameras", "lights", "curves"),
    *("armatures", "materials", "worlds", "node_groups"),
)


@contextmanager
def unkeyed_changes_kept(blocks: Iterable[ID] | None = None) -> Iterator[None]:
    """Of `blocks`, or of all. The `with` block must end on the frame on which it began."""
    found = [
        (block, path, _value(block, path))
        for block in (_animated_blocks() if blocks is None else blocks)
        for path in {path for path, _ in animated_channels(block)}
    ]
    try:
        yield
    finally:
        for block, path, value in found:
            if value != _value(block, path):
                _assign(block, path, value)


def _animated_blocks() -> Iterator[ID]:
    for block in (block for kind in ANIMATABLE for block in getattr(bpy.data, kind)):
        for holder in filter(None, (block, getattr(block, "node_tree", None))):
            if holder.animation_data and is_editable(block) and not is_output(block):
                yield holder


def _value(block: ID, path: str) -> object:
    try:
        value: Any = block.path_resolve(path)
    except ValueError:  # a curve whose bone or property is gone
        return None
    return value if isinstance(value, str) or not hasattr(value, "__len__") else tuple(value)


def _assign(block: ID, path: str, value: object) -> None:
    prop: Any = block.path_resolve(path, False)
    holder: Any = prop.data
    if path.endswith('"]'):
        holder[property_name(path[path.rindex('["') :])] = value
        block.update_tag()
    elif not path.endswith("]"):
        setattr(holder, path.rpartition(".")[2], value)
