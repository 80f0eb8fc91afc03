"""What the user has done to a bake's outputs. It stays through the next bake, or is set aside."""

from collections.abc import Iterable
from typing import Any

import bpy
from bpy.types import ID, Collection, Object, Scene
from mathutils import Matrix

from ..animation import fcurves, groups
from ..scene import notices
from ..scene.settings import peek
from .edits import Place, edits_between, set_value, value_at
from .heirs import hand_over, redirect_users
from .pointers import Users
from .set_aside import disown, release_children, set_data_aside, set_object_aside, set_outputs_aside
from .traits import ACTION, CURVES, SLOTS, Traits, slots_of, traits_of


class UserWork:
    """Made before a bake touches its earlier outputs, which are `written`'s keys.

    No bake touches those that are `shared`, so they are only looked at when they are left unused.
    """

    def __init__(self, scene: Scene, written: dict[Any, Traits], shared: dict[Any, Traits]) -> None:
        self._scene, self._written, self._shared = scene, written | shared, shared
        found = ((b, edits_between(written[b], now)) for b, now in traits_of(written).items())
        self._edits = {block: edits for block, edits in found if edits}
        self._slots = {block: slots_of(block) for block in self._edits}
        self._shown = {obj: obj.data for obj in written if isinstance(obj, Object) and obj.data}
        self._places = {data: _place_of(obj) for obj, data in self._shown.items()}
        self._names = {data: obj.name for obj, data in reversed(self._shown.items())}
        self._backups: dict[Any, Any] = {}

    def back_up(self, block: Any) -> None:
        """Before a bake gets an earlier output, which it may overwrite."""
        if not isinstance(block, Collection) and self._is_edited(block):
            self._backups[block] = _backup_of(block)

    def drop_backups(self) -> None:
        backups = list(self._backups.values())
        actions = {action for b in backups if isinstance(b, Object) for action in _actions_of(b)}
        if backups:
            bpy.data.batch_remove([*backups, *actions])
        self._backups.clear()

    def settle(self, blocks: Iterable[Any], heirs: dict[Object, Object]) -> dict[Any, Traits]:
        """Once the bake has written `blocks`: puts the user's work back on them, or aside.

        Returns the traits of each as the bake alone would have left it.
        """
        as_baked = traits_of(blocks)
        successors = heirs | {
            data: heirs.get(obj, obj).data
            for obj, data in self._shown.items()
            if data in self._slots
        }
        for block, edits in self._edits.items():
            successor = block if block in as_baked else successors.get(block)
            if successor not in as_baked:
                continue
            traits = as_baked[successor]
            self._put_materials_back(block, successor, traits)
            if successor == block:
                self._settle_reused(block, traits)
            elif isinstance(block, Object):
                hand_over(block, successor, edits, self._written[block], traits)
        self.drop_backups()
        redirect_users(self._scene, heirs, self._written.keys() - self._edits.keys())
        return as_baked

    def remove(self, blocks: Iterable[Any]) -> None:
        """Removes outputs that no record lists, and rescues what the user put in or on them."""
        scene, doomed = self._scene, set(blocks)
        placed = {block for block in doomed if isinstance(block, Object | Collection)}
        edited, users = set(filter(self._is_edited, doomed)), Users(doomed)
        needed = users.needed(placed & edited)
        kept = placed & edited | needed.keys()
        removed = {block for block in placed - kept if isinstance(block, Object)}
        foreign = set(self._shown.values()) - self._written.keys()
        materials = {each for slots in self._slots.values() for each in slots.values()} - doomed

        release_children(users.children(), kept, removed)
        emptied = {block for block in placed - needed.keys() if isinstance(block, Collection)}
        _empty_into_scene(scene, emptied, placed)
        set_outputs_aside(scene, kept, needed)
        actions = {action for obj in removed for action in _actions_of(obj)}
        users_actions = {action for obj in removed for action in _rescue_keys(obj)}
        if placed - kept:
            bpy.data.batch_remove(placed - kept)

        # A mesh goes before its material can: repeat until nothing more falls free.
        remaining: set[Any] = (doomed - placed) | (actions - users_actions)
        while unused := {block for block in remaining | foreign if not block.users}:
            remaining -= unused
            for block, now in traits_of(unused & self._shared.keys()).items():
                if edits_between(self._shared[block], now):
                    edited.add(block)
            rescued, foreign = unused & (edited | foreign), foreign - unused
            for block in rescued:
                self._set_data_aside(block, block)
            if unused - rescued:
                bpy.data.batch_remove(list(unused - rescued))
        for block in remaining - self._shared.keys():
            disown(block)
        for block in (*materials, *users_actions):
            notices.keep_if_unused(block)

    def _is_edited(self, block: ID) -> bool:
        """The user's material in a slot lives on by itself, and needs no mesh to be kept for it."""
        chosen = (self._material_at(block, place) for place in self._edits.get(block, ()))
        return any(material is None or material in self._written for material in chosen)

    def _material_at(self, block: ID, place: Place) -> Any:
        return self._slots[block].get(place[0])

    def _can_put_back(self, block: ID, path: str) -> bool:
        """A slot that the user has filled, or linked to the object."""
        slots = self._slots[block]
        return path in slots and (slots[path] is not None or isinstance(block, Object))

    def _settle_reused(self, block: Any, traits: Traits) -> None:
        """Takes the user's edits that the bake has spared out of `traits`."""
        edits = self._edits[block]
        spared = {place for place, value in edits.items() if value_at(traits, place) == value}
        for place in spared:
            if place[0] in traits or not place[1]:
                set_value(traits, place, value_at(self._written[block], place))
        # Materials have been put back, and writing keys sets aside those that are in its way.
        lost = any(
            not self._can_put_back(block, place[0]) and not place[0].startswith((ACTION, CURVES))
            for place in edits.keys() - spared
        )
        if lost and (backup := self._backups.pop(block, None)) is not None:
            if isinstance(backup, Object):
                set_object_aside(self._scene, backup, block.name)
            else:
                self._set_data_aside(backup, block)

    def _set_data_aside(self, block: ID, like: Any) -> None:
        name = self._names.get(like, like.name)
        set_data_aside(self._scene, block, name, self._places.get(like))

    def _put_materials_back(self, block: Any, successor: Any, traits: Traits) -> None:
        """A material that the user chose stays, unless the bake now chooses another than before."""
        now, edited = slots_of(successor), {path for path, _ in self._edits[block]}
        for path, material in self._slots[block].items():
            is_there = path in now and now[path] == material
            if is_there or path not in edited or not self._can_put_back(block, path):
                continue
            index = int(path.removeprefix(SLOTS).strip("[]"))
            is_as_before = traits.get(path) == self._written[block].get(path)
            if not (is_as_before and _fill_slot(successor, index, material)) and material:
                notices.tell(f"The bake took your material '{material.name}' off '{block.name}'")


def _backup_of(block: Any) -> Any:
    backup = block.copy()
    if isinstance(block, Object):
        # Its roles stay with the original, whose action the bake is about to rewrite.
        backup.property_unset("encounter")
        if action := _actions_of(backup) & _actions_of(block):
            fcurves.assign(backup, action.pop().copy())
    return backup


def _place_of(obj: Object) -> Matrix | None:
    return obj.matrix_world.copy() if obj.matrix_world.determinant() else None


def _fill_slot(block: Any, index: int, material: Any) -> bool:
    if not isinstance(block, Object):
        while len(block.materials) <= index:
            block.materials.append(None)
        block.materials[index] = material
    elif index < len(block.material_slots):
        block.material_slots[index].link = "OBJECT"
        block.material_slots[index].material = material
    else:
        return False
    return True


def _empty_into_scene(scene: Scene, collections: set[Any], outputs: set[Any]) -> None:
    for collection in collections:
        for obj in set(collection.objects) - outputs:
            if collections.issuperset(obj.users_collection):
                scene.collection.objects.link(obj)
            collection.objects.unlink(obj)
        for nested in set(collection.children) - outputs:
            if nested not in set(scene.collection.children):
                scene.collection.children.link(nested)
            collection.children.unlink(nested)


def _actions_of(obj: Any) -> set[Any]:
    active = obj.animation_data.action if obj.animation_data else None
    return {active, peek(obj, "own_action"), peek(obj, "stand_in_action")} - {None}


def _rescue_keys(obj: Any) -> set[Any]:
    """Sets the curves aside that the user has reworked. Returns the actions that they made."""
    baked = list(filter(groups.is_baked, fcurves.curves_of(obj)))
    groups.set_aside(obj, groups.reworked(baked))
    actions = _actions_of(obj)
    return set() if baked and len(actions) == 1 else set(filter(_has_no_bake, actions))


def _has_no_bake(action: Any) -> bool:
    curves = (curve for source in fcurves.Source.all_in(action) for curve in source.curves())
    return not any(map(groups.is_baked, curves))
