"""Finding, making and selecting objects."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any, TypeVar, cast

import bpy
import numpy as np
from bpy.types import ID, Object, Scene
from numpy.typing import ArrayLike

from ...core.errors import EncounterError
from ...core.numerics.arrays import Vec3
from ..context import Context
from .units import metres_per_unit

Block = TypeVar("Block", bound=ID)


def original(block: Block) -> Block:
    """The user's own data-block behind an evaluated copy."""
    return cast(Block, block.original)


def alive(obj: Object | None, scene: Scene) -> Object | None:
    """`obj`, unless it was deleted: a pointer keeps a deleted object in the file."""
    if obj is None:
        return None
    obj = original(obj)
    return obj if scene.objects.get(obj.name) == obj or scene in obj.users_scene else None


def unless_removed(change: Callable[..., object], obj: Object, *arguments: Any) -> None:
    """`change(obj, *arguments)`, to put back an object that a script may since have removed."""
    with suppress(ReferenceError):
        change(obj, *arguments)


def named(scene: Scene, name: str) -> Object:
    obj = scene.objects.get(name)
    if obj is None:
        raise EncounterError(f"There is no object '{name}' in this scene: check the name")
    return obj


def lineage(obj: Object | None) -> Iterator[Object]:
    """The object, its parent, and so on."""
    while obj is not None:
        yield obj
        obj = obj.parent


def selected(context: Context) -> list[Object]:
    """The selected objects, with the active one last."""
    objects = context.view_layer.objects
    # The context's list honours temp_override, but is missing outside a window.
    chosen: Iterable[Object] = getattr(context, "selected_objects", objects.selected)
    return sorted(filter(None, chosen), key=lambda obj: obj == objects.active)


def active(context: Context) -> Object | None:
    return getattr(context, "object", None) or context.view_layer.objects.active


def select_only(context: Context, obj: Object) -> None:
    context.view_layer.update()
    for other in selected(context):
        other.select_set(False)
    obj.select_set(True)
    context.view_layer.objects.active = obj


def cursor_of(scene: Scene) -> Vec3:
    """In metres."""
    cursor: Vec3 = np.array(scene.cursor.location) * metres_per_unit(scene)
    return cursor


def new_object(context: Context, name: str, data: Any, offset: ArrayLike = (0, 0, 0)) -> Object:
    """A new object in the active collection, `offset` metres from the 3D cursor."""
    obj = bpy.data.objects.new(name, data)
    shift = np.asarray(offset) / metres_per_unit(context.scene)
    obj.location = (np.array(context.scene.cursor.location) + shift).tolist()
    layer: Any = context.view_layer.active_layer_collection
    usable = layer.is_visible and is_editable(layer.collection)
    if usable and layer.collection.override_library is None and not is_output(layer.collection):
        layer.collection.objects.link(obj)
    else:
        context.scene.collection.objects.link(obj)
    return obj


def new_empty(
    context: Context,
    name: str,
    offset: ArrayLike = (0, 0, 0),
    display: Any = "PLAIN_AXES",
    size: float = 0.5,
) -> Object:
    empty = new_object(context, name, None, offset)
    empty.empty_display_type = display
    empty.empty_display_size = size / metres_per_unit(context.scene)
    return empty


def new_marker(context: Context, name: str, place: Vec3, display: str) -> Object:
    """A small empty at `place` in metres."""
    marker = new_empty(context, name, display=display, size=0.3)
    marker.location = (place / metres_per_unit(context.scene)).tolist()
    return marker


def is_output(block: ID) -> bool:
    """Whether a bake made `block`, or the block that it was copied from."""
    return block.is_property_set("encounter_baked")


def owner_of(block: ID) -> Object | None:
    """The object whose bake that was. A scene-wide bake's outputs have none."""
    if not block.is_property_set("encounter_owner"):  # reading it would store it
        return None
    owner: Object | None = block.encounter_owner  # type: ignore[attr-defined]
    return owner


def is_editable(block: ID) -> bool:
    override = block.override_library
    return block.library is None and not (override is not None and override.is_system_override)


def require_editable(block: ID) -> None:
    if not is_editable(block):
        raise EncounterError(
            f"'{block.name}' is linked from another file: make it an editable library override"
        )
