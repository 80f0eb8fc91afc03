"""The objects, collections and data that a bake makes, and replaces when it runs again.

The owner lists its outputs and each points back. Only where both agree is an output touched, so
a duplicate of either is left alone. Outputs are reused by key: what hangs on them stays there.
Whatever else the user does to one, `UserWork` keeps, with no help from the bake that asks for it.

Nothing points back at a scene: Blender would count each pointer as a user, evaluate that scene
from any other that shows the output, and bring it along on Append. A scene's output is its own
where no other scene lists it.

An output that several objects' bakes share points back at none. It is never written to again,
and goes with the last of them.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from typing import Any, TypeVar

import bpy
from bpy.types import ID, Collection, Object, Scene

from ..scene.objects import is_editable, is_output, owner_of
from ..scene.records import ensure_record, record_of, records_of
from .traits import Traits
from .user_work import UserWork
from .written import load_written, store_written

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


def _shared_outputs(owner: ID, kind: str) -> list[Any]:
    record = record_of(owner, kind) if isinstance(owner, Object) else None
    blocks = (entry.block for entry in (record.outputs if record else ()))
    return [b for b in blocks if b and is_output(b) and owner_of(b) is None and is_editable(b)]


def leave_to_other_scenes(scene: Scene, blocks: Iterable[Any]) -> None:
    for block in blocks:
        if isinstance(block, Collection) and block in set(scene.collection.children):
            scene.collection.children.unlink(block)
        elif isinstance(block, Object) and block in set(scene.collection.objects):
            scene.collection.objects.unlink(block)


def _unlist_from_duplicates(owner: Object, blocks: set[ID]) -> None:
    """A Shift+D copy of the owner lists them too, which would pass for the user's use of them."""
    users: Any = bpy.data.user_map(subset=blocks, value_types={"OBJECT"})
    for obj in filter(is_editable, set().union(*users.values()) - {owner}):
        for record in records_of(obj):
            if any(entry.block in blocks for entry in record.outputs):
                for entry in (*record.outputs, *record.pointed_at):
                    entry.block = None


@contextmanager
def retouching(scene: Scene, kind: str, block: ID) -> Iterator[None]:
    """For a change of the add-on's own to an output, between bakes."""
    owner = owner_of(block) or scene
    written = load_written(record_of(owner, kind))
    user_work = UserWork(scene, {block: written[block]} if block in written else {}, {})
    user_work.back_up(block)
    yield
    if block in written:
        store_written(record_of(owner, kind), written | user_work.settle([block], {}))


class Outputs:
    def __init__(self, scene: Scene, owner: ID, kind: str) -> None:
        self._scene, self._owner, self._kind = scene, owner, kind
        self._earlier, self._other_scenes = own_outputs(owner, kind)
        if self._earlier and isinstance(owner, Object):
            _unlist_from_duplicates(owner, set(self._earlier.values()))
        self._in_scene = set(scene.objects) if self._earlier else set()
        self._current: dict[str, Any] = {}
        self._members: set[ID] = set()
        self._new: list[ID] = []
        self._fresh_collections: set[Collection] = set()
        self._heirs: dict[Object, Object] = {}
        self._written: dict[ID, dict[Any, Traits]] = {}  # by owner
        self._shared: dict[Any, Traits] = {}
        self._shared_earlier = _shared_outputs(owner, kind)
        self._user_work = UserWork(
            scene,
            self._written_by(owner, self._earlier.values()),
            self._written_by(owner, self._shared_earlier),
        )
        self._by_stem = {key.rpartition(" ")[0]: key for key in self._earlier}

    def __contains__(self, block: ID) -> bool:
        return block in self._members

    def made_earlier(self, block: ID) -> bool:
        return block in outputs_of(self._owner, self._kind).values()

    def data(self, key: str, make: Callable[[], Block]) -> Block:
        """The earlier mesh, material or other block under `key`, or else a new one."""
        if key not in self._current:
            if (earlier := self._earlier.pop(key, None)) is not None:
                self._user_work.back_up(earlier)
            self._current[key] = earlier or self._adopted(make())
            self._members.add(self._current[key])
        block: Block = self._current[key]
        return block

    def shared(
        self, key: str, make: Callable[[], Block], fits: Callable[[Block], bool] = bool
    ) -> Block:
        """Like `data`, for a material or node group that this kind of bake needs only once.

        It takes another object's if that `fits`. Write to it only what makes it fit.
        """
        if key in self._current or key in self._earlier:
            return self.data(key, make)
        for owner in chain([self._owner], self._scene.objects):
            record = record_of(owner, self._kind)
            block = getattr(record and record.outputs.get(key), "block", None)
            if block is None or not (is_output(block) and is_editable(block)):
                continue
            if fits(block):
                self._shared |= self._written_by(owner, [block])
                self._current[key] = block
                break
            if owner == self._owner:
                make = block.copy  # with the user's changes
        return self.data(key, make)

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
        is_new = collection in self._fresh_collections and collection.users == 0
        if is_new or collection not in self._scene.collection.children_recursive:
            (parent or self._scene.collection).children.link(collection)
        return collection

    def object(
        self,
        key: str,
        name: str,
        data: Any,
        collection: Collection,
        make: Callable[[], Object] | None = None,
        *,
        variant: str = "",
    ) -> Object:
        """`make` gives a new object that is more than its data, such as a copy of the user's.

        With another `variant`, which is one word, a new object is made. It inherits the earlier
        one's name, and what the user added to it or pointed at it.
        """
        earlier_key = self._by_stem.get(key, key) if variant else key
        key = f"{key} {variant}" if variant else key
        earlier = self._earlier.get(earlier_key)
        # An object cannot change its type.
        if earlier is not None and (earlier_key != key or type(earlier.data) is not type(data)):
            del self._earlier[earlier_key]
            self._heirs[earlier] = self.object(key, name, data, collection, make)
            return self._heirs[earlier]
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
        record = ensure_record(self._owner, self._kind)
        record.outputs.clear()
        record.pointed_at.clear()
        own = (block for block in self._current.values() if block not in self._shared)
        written = self._user_work.settle(own, self._heirs) | self._shared
        for block in self._shared:
            block.property_unset("encounter_owner")
        record = record_of(self._owner, self._kind)
        for key, block in self._current.items():
            entry = record.outputs.add()
            entry.name, entry.block = key, block
        store_written(record, written)
        names = [old.name for old in self._heirs]
        self.remove_earlier()
        for name, heir in zip(names, self._heirs.values(), strict=True):
            heir.name = name

    def remove_earlier(self) -> None:
        """Those that were not asked for. The record must no longer list them."""
        leave_to_other_scenes(self._scene, self._other_scenes)
        let_go = (block for block in self._shared_earlier if block not in self._shared)
        self._user_work.remove([*self._earlier.values(), *self._heirs, *let_go])

    def roll_back(self) -> None:
        self._user_work.drop_backups()
        bpy.data.batch_remove(self._new)

    def _written_by(self, owner: ID, blocks: Iterable[Any]) -> dict[Any, Traits]:
        if (blocks := list(blocks)) and owner not in self._written:
            self._written[owner] = load_written(record_of(owner, self._kind))
        return {block: traits for block in blocks if (traits := self._written[owner].get(block))}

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
