"""Where the user's work on an output goes when a bake cannot keep it in place."""

from typing import Any

import bpy
from bpy.types import ID, Collection, Object, Scene
from mathutils import Matrix

from ..scene import notices
from ..scene.formats import stamp
from ..scene.objects import is_editable
from ..scene.roles import role_of, roles_of
from ..scene.settings import settings

COLLECTION_NAME = "Encounter Set Aside"
OBJECT_DATA = {"MESH", "CURVE", "ARMATURE", "CAMERA", "LIGHT"}


def disown(block: ID) -> None:
    block.property_unset("encounter_baked")
    block.property_unset("encounter_owner")


def set_object_aside(scene: Scene, obj: Any, name: str) -> None:
    _retire(obj, f"{name} Edited")
    (collection := _collection(scene)).objects.link(obj)
    _tell_of_edits(obj, collection)


def set_outputs_aside(scene: Scene, blocks: set[Any], needed: dict[Any, ID]) -> None:
    """Objects and collections: edited ones, and those `needed` by what points at them."""
    if not blocks:
        return
    home = _collection(scene)
    # A collection that is pointed at keeps its contents.
    whole = {block for block in needed if isinstance(block, Collection)}
    inside = {each for block in whole for each in (*block.objects, *block.children)}
    for holder in (scene.collection, *bpy.data.collections):
        for items in (holder.objects, holder.children) if is_editable(holder) else ():
            for block in blocks.intersection(items) if holder not in whole else ():
                items.unlink(block)
    for block in sorted(blocks, key=lambda block: block.name):
        _retire(block, f"{block.name} {'Kept' if block in needed else 'Edited'}")
        if block in inside:
            continue
        (home.objects if isinstance(block, Object) else home.children).link(block)
        if block in needed:
            notices.tell(
                f"'{needed[block].name}' points at a baked result that has gone:"
                f" it is kept as '{block.name}', in '{home.name}'"
            )
        else:
            _tell_of_edits(block, home)


def data_set_aside() -> set[Any]:
    """The meshes and the like of all objects that were set aside."""
    homes = (each for each in bpy.data.collections if each.name.startswith(COLLECTION_NAME))
    return {obj.data for home in homes for obj in home.all_objects}


def _retire(block: Any, name: str) -> None:
    """Out of the level and the cast, so that it changes no result."""
    disown(block)
    block.name = name
    if isinstance(block, Object):
        stamp(block)
        settings(block).blocking = "IGNORE"
        for role in roles_of(block):
            role_of(block, role).enabled = False


def _tell_of_edits(block: ID, home: Collection) -> None:
    notices.tell(f"Your changes to a baked result are in '{block.name}', in '{home.name}'")


def set_data_aside(scene: Scene, block: Any, name: str, place: Matrix | None) -> None:
    """A mesh or the like gets an object at `place`, and anything else a fake user."""
    disown(block)
    if block.id_type in OBJECT_DATA:
        holder = bpy.data.objects.new(name, block)
        holder.matrix_world = place or Matrix()
        set_object_aside(scene, holder, name)
    else:
        block.name, block.use_fake_user = f"{name} Edited", True
        notices.tell(f"Your changes to '{name}' are in '{block.name}', which has a fake user")


def release_children(children: list[Any], kept: set[Any], removed: set[Object]) -> None:
    """Unparents the children of outputs, where they are, unless both are set aside together."""
    for child in children:
        if child in removed or {child, child.parent} <= kept or not is_editable(child):
            continue
        if child not in kept:
            notices.tell(f"'{child.name}' has lost its baked parent '{child.parent.name}'")
        world, parent_world = child.matrix_world.copy(), child.parent.matrix_world.copy()
        in_place = child.matrix_parent_inverse != Matrix()
        child.parent = None
        # A missile that is not in flight has a scale of 0, which is none of the child's own.
        if parent_world.determinant():
            child.matrix_world = world
        elif not in_place:
            child.location += parent_world.translation


def _collection(scene: Any) -> Any:
    for collection in filter(is_editable, scene.collection.children):
        if collection.name.startswith(COLLECTION_NAME):
            return collection
    collection = bpy.data.collections.new(COLLECTION_NAME)
    collection.hide_render = True
    scene.collection.children.link(collection)
    for view_layer in scene.view_layers:
        view_layer.layer_collection.children[collection.name].hide_viewport = True
    return collection
