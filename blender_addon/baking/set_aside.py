"""Where the user's work on an output goes when a bake cannot keep it in place."""

from typing import Any

import bpy
from bpy.types import ID, Object, Scene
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
    """Out of sight, and out of the level and the cast, so that it changes no result."""
    disown(obj)
    stamp(obj)
    settings(obj).blocking = "IGNORE"
    for role in roles_of(obj):
        role_of(obj, role).enabled = False
    obj.name = f"{name} Edited"
    collection = _collection(scene)
    collection.objects.link(obj)
    notices.tell(f"Your changes to a baked result are in '{obj.name}', in '{collection.name}'")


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


def release_children(parents: set[Object], removed: set[Object]) -> None:
    """Unparents the children that stay, where they are."""
    for child in bpy.data.objects if parents else ():
        if child.parent not in parents or child in removed or not is_editable(child):
            continue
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
