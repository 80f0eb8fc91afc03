"""The objects, collections and data that a bake makes, and replaces when it runs again.

The owner lists its outputs and each points back. Only where both agree is an output touched, so
a duplicate of either is left alone. Outputs are reused by key: what hangs on them stays there.

Nothing points back at a scene: Blender would count each pointer as a user, evaluate that scene
from any other that shows the output, and bring it along on Append. A scene's output is its own
where no other scene lists it.
"""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import bpy
from bpy.types import ID, Collection, Object, Scene

from ..animation import fcurves
from ..animation.channels import is_baked
from ..scene.objects import is_editable, is_output, owner_of
from ..scene.records import ensure_record, record_of

Block = TypeVar("Block", bound=ID)


def outputs_of(owner: ID, kind: str) -> dict[str, Any]:
    """What the last bake of this kind made, by key, in the order that it was made."""
    record = record_of(owner, kind)
    listed = ((entry.name, entry.block) for entry in (record.outputs if record else ()))
    pointed_at = owner if isinstance(owner, Object) else None
    return {
        key: block
        for key, block in listed
        if block and is_output(block) and owner_of(block) == pointed_at and is_editable(block)
    }


def own_outputs(owner: ID, kind: str) -> tuple[dict[str, Any], list[Any]]:
    """The outputs that are this owner's to replace, and those that a copied scene lists too."""
    listed = outputs_of(owner, kind)
    others = [scene for scene in bpy.data.scenes if isinstance(owner, Scene) and scene != owner]
    theirs = {block for scene in others for block in outputs_of(scene, kind).values()}
    own = {key: block for key, block in listed.items() if block not in theirs}
    return own, [block for block in listed.values() if block in theirs]


def leave_to_other_scenes(scene: Scene, blocks: Iterable[Any]) -> None:
    for block in blocks:
        if isinstance(block, Collection) and block in set(scene.collection.children):
            scene.collection.children.unlink(block)
        elif isinstance(block, Object) and block in set(scene.collection.objects):
            scene.collection.objects.unlink(block)


class Outputs:
    def __init__(self, scene: Scene, owner: ID, kind: str) -> None:
        self._scene, self._owner, self._kind = scene, owner, kind
        self._earlier, self._shared = own_outputs(owner, kind)
        self._in_scene = set(scene.objects) if self._earlier else set()
        self._current: dict[str, Any] = {}
        self._members: set[ID] = set()
        self._new: list[ID] = []
        self._fresh_collections: set[Collection] = set()
        self._replaced: list[tuple[Object, Object]] = []

    def __contains__(self, block: ID) -> bool:
        return block in self._members

    def data(self, key: str, make: Callable[[], Block]) -> Block:
        """The earlier mesh, material or other block under `key`, or else a new one."""
        if key not in self._current:
            self._current[key] = self._earlier.pop(key, None) or self._adopted(make())
            self._members.add(self._current[key])
        block: Block = self._current[key]
        return block

    def geometry(self, key: str, make: Callable[[], Block]) -> Block:
        """Like `data`, for a mesh or curve that is about to be rewritten.

        One that the user has linked to an object of their own is left to them.
        """
        earlier = self._earlier.get(key)
        # The record's own pointer is one user, and the output that shows it another.
        if earlier is not None and earlier.users > 2:
            del self._earlier[key]
        return self.data(key, make)

    def collection(self, key: str, name: str, parent: Collection | None = None) -> Collection:
        """Linked under `parent`, or the scene, unless the user has moved it elsewhere."""
        collection = self.data(key, lambda: bpy.data.collections.new(name))
        if collection not in self._scene.collection.children_recursive:
            (parent or self._scene.collection).children.link(collection)
        return collection

    def object(
        self,
        key: str,
        name: str,
        data: Any,
        collection: Collection,
        make: Callable[[], Object] | None = None,
    ) -> Object:
        """`make` gives a new object that is more than its data, such as a copy of the user's."""
        earlier = self._earlier.get(key)
        if earlier is not None and type(earlier.data) is not type(data):
            # An object cannot change its type.
            del self._earlier[key]
            self._replaced.append((earlier, self.object(key, name, data, collection, make)))
            return self._replaced[-1][1]
        obj = self.data(key, make or (lambda: bpy.data.objects.new(name, data)))
        if obj.data != data:
            obj.data = data
        if obj == earlier and self._left_behind(obj, collection):
            for holder in filter(is_output, obj.users_collection):
                holder.objects.unlink(obj)
            collection.objects.link(obj)
        # It may have left the scene inside a collection, and be back in it with that collection.
        if obj != earlier or (obj not in self._in_scene and obj.name not in collection.objects):
            collection.objects.link(obj)
        return obj

    def commit(self) -> None:
        """Records what was asked for, and removes the earlier outputs that were not."""
        entries = ensure_record(self._owner, self._kind).outputs
        entries.clear()
        for key, block in self._current.items():
            entry = entries.add()
            entry.name, entry.block = key, block
        leave_to_other_scenes(self._scene, self._shared)
        for old, new in self._replaced:
            for child in old.children:
                child.parent, child.matrix_parent_inverse = new, child.matrix_parent_inverse.copy()
        remove_outputs(self._scene, [*self._earlier.values(), *(old for old, _ in self._replaced)])

    def roll_back(self) -> None:
        bpy.data.batch_remove(self._new)

    def _left_behind(self, obj: Object, collection: Collection) -> bool:
        """Shift+D on an owner and its outputs puts the copies into the original's collection."""
        if collection not in self._fresh_collections:
            return False
        return any(owner_of(holder) not in (None, self._owner) for holder in obj.users_collection)

    def _adopted(self, block: Any) -> Any:
        block.encounter_baked = True
        block.property_unset("encounter_owner")
        if isinstance(self._owner, Object):
            block.encounter_owner = self._owner
        self._new.append(block)
        if isinstance(block, Collection):
            self._fresh_collections.add(block)
        return block


def remove_outputs(scene: Scene, blocks: Iterable[Any]) -> None:
    """Removes outputs that no record lists, and rescues what the user put in or on them."""
    doomed = set(blocks)
    objects = {block for block in doomed if isinstance(block, Object)}
    collections = {block for block in doomed if isinstance(block, Collection)}
    if objects:
        for child in bpy.data.objects:
            if child.parent in objects and child not in objects and is_editable(child):
                world = child.matrix_world.copy()
                child.parent, child.matrix_world = None, world
    for collection in collections:
        for obj in set(collection.objects) - objects:
            if collections.issuperset(obj.users_collection):
                scene.collection.objects.link(obj)
        for nested in set(collection.children) - collections - set(scene.collection.children):
            scene.collection.children.link(nested)
    actions = {
        obj.animation_data.action
        for obj in objects
        if obj.animation_data and all(map(is_baked, fcurves.curves_of(obj)))
    }
    if objects or collections:
        bpy.data.batch_remove([*objects, *collections])
    # A mesh goes before its material can: repeat until nothing more falls free.
    remaining: set[Any] = (doomed - objects - collections) | (actions - {None})
    while unused := {block for block in remaining if not block.users}:
        remaining -= unused
        bpy.data.batch_remove(list(unused))
    for block in remaining:
        block.property_unset("encounter_baked")
        block.property_unset("encounter_owner")
