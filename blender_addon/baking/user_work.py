"""What the user has done to a bake's outputs. It stays through the next bake, or is set aside."""

from collections.abc import Iterable
from typing import Any

import bpy
from bpy.types import ID, Collection, Object, Scene
from mathutils import Matrix

from ..animation import fcurves, groups
from ..animation.fcurves import channel_of
from ..scene import notices
from ..scene.objects import is_editable
from ..scene.settings import peek
from .set_aside import disown, release_children, set_data_aside, set_object_aside
from .traits import Traits, changes, numbered, slots_of, sort_of, traits_of, unbaked_curves

# The sorts of trait that can go from an object to the one that replaces it.
MOVABLE = ("property", "key", "driver", "constraint", "slot")


class UserWork:
    """Made before a bake touches its earlier outputs, which are `written`'s keys."""

    def __init__(self, scene: Scene, written: dict[Any, Traits]) -> None:
        self._scene, self._written = scene, written
        found = ((block, changes(block, traits)) for block, traits in written.items())
        self._changes = {block: changed for block, changed in found if changed}
        self._slots = {block: slots_of(block) for block in self._changes}
        self._shown = {obj: obj.data for obj in written if isinstance(obj, Object) and obj.data}
        self._places = {data: _place_of(obj) for obj, data in self._shown.items()}
        self._names = {data: obj.name for obj, data in reversed(self._shown.items())}
        self._backups: dict[ID, ID] = {}

    def back_up(self, block: Any) -> None:
        """Before a bake gets an earlier mesh, material or the like, which it may overwrite."""
        if not isinstance(block, Object | Collection) and self._is_edited(block):
            self._backups[block] = block.copy()

    def drop_backups(self) -> None:
        for backup in self._backups.values():
            bpy.data.batch_remove([backup])

    def settle(self, blocks: Iterable[Any], heirs: dict[Object, Object]) -> list[Traits]:
        """Once the bake has written `blocks`: puts the user's work back on them, or aside.

        Returns the traits of each as the bake alone would have left it.
        """
        as_baked = {block: traits_of(block) for block in blocks}
        successors = {
            data: heirs.get(obj, obj).data
            for obj, data in self._shown.items()
            if data in self._slots
        }
        for block in self._changes:
            successor = block if block in as_baked else (heirs | successors).get(block)
            if successor not in as_baked:
                continue
            traits = as_baked[successor]
            self._put_materials_back(block, successor, traits)
            if successor == block:
                self._settle_reused(block, traits)
            elif isinstance(block, Object):
                self._hand_over(block, successor)
        self._redirect_users(heirs)
        return list(as_baked.values())

    def remove(self, blocks: Iterable[Any]) -> None:
        """Removes outputs that no record lists, and rescues what the user put in or on them."""
        scene, doomed = self._scene, set(blocks)
        objects = {block for block in doomed if isinstance(block, Object)}
        collections = {block for block in doomed if isinstance(block, Collection)}
        edited = set(filter(self._is_edited, doomed))
        kept, removed = objects & edited, objects - edited
        foreign = set(self._shown.values()) - self._written.keys()
        materials = {each for slots in self._slots.values() for each in slots.values()} - doomed

        release_children(objects, removed)
        for obj in sorted(kept, key=lambda obj: obj.name):
            for holder in filter(is_editable, obj.users_collection):
                holder.objects.unlink(obj)
            set_object_aside(scene, obj, obj.name)
        _empty_into_scene(scene, collections, removed)
        actions = {action for obj in removed for action in _actions_of(obj)}
        users_actions = {action for obj in removed for action in _rescue_keys(obj)}
        if removed or collections:
            bpy.data.batch_remove([*removed, *collections])

        # A mesh goes before its material can: repeat until nothing more falls free.
        remaining: set[Any] = (doomed - objects - collections) | (actions - users_actions)
        while unused := {block for block in remaining | foreign if not block.users}:
            remaining -= unused
            rescued, foreign = unused & (edited | foreign), foreign - unused
            for block in rescued:
                self._set_data_aside(block, block)
            if unused - rescued:
                bpy.data.batch_remove(list(unused - rescued))
        for block in remaining:
            disown(block)
        for block in (*materials, *users_actions):
            notices.keep_if_unused(block)

    def _is_edited(self, block: ID) -> bool:
        """A material in a slot lives on by itself, and needs no mesh to be kept for it."""
        return any(sort_of(name) != "slot" for name in self._changes.get(block, ()))

    def _settle_reused(self, block: Any, traits: Traits) -> None:
        """Takes the user's changes that the bake has spared out of `traits`."""
        written, lost = self._written[block], False
        for name, digest in self._changes[block].items():
            if traits.get(name) != digest:
                lost |= sort_of(name) != "slot"
            elif name in written:
                traits[name] = written[name]
            else:
                del traits[name]
        if (backup := self._backups.pop(block, None)) is not None:
            if lost:
                self._set_data_aside(backup, block)
            else:
                bpy.data.batch_remove([backup])

    def _set_data_aside(self, block: ID, like: Any) -> None:
        name = self._names.get(like, like.name)
        set_data_aside(self._scene, block, name, self._places.get(like))

    def _put_materials_back(self, block: Any, successor: Any, traits: Traits) -> None:
        """A material that the user chose stays, unless the bake now chooses another than before."""
        now = slots_of(successor)
        for name, material in self._slots[block].items():
            if material is None or name not in self._changes[block] or now.get(name) == material:
                continue
            if traits.get(name) != self._written[block].get(name) or not _fill_slot(
                successor, int(name.split()[1]), material
            ):
                notices.tell(f"The bake took your material '{material.name}' off '{block.name}'")

    def _hand_over(self, old: Any, new: Any) -> None:
        added = self._changes[old]
        for name in old.keys():  # noqa: SIM118
            if f"property {name}" in added:
                _copy_property(old, new, name)
        for name, constraint in numbered("constraint", old.constraints).items():
            if name in added:
                new.constraints.copy(constraint).name = constraint.name
        taken = set(map(channel_of, fcurves.curves_of(new)))
        curves = [curve for curve in unbaked_curves(old) if f"key {channel_of(curve)}" in added]
        groups.set_aside(old, [curve for curve in curves if channel_of(curve) in taken])
        for curve in curves:
            if channel_of(curve) not in taken:
                fcurves.copy_curve(curve, fcurves.ensure_assigned_bag(new))
        for driver in old.animation_data.drivers if old.animation_data else ():
            if f"driver {channel_of(driver)}" in added:
                animation = new.animation_data or new.animation_data_create()
                animation.drivers.from_existing(src_driver=driver)
        fcurves.refresh(new)
        for name in [name for name in added if sort_of(name) in MOVABLE]:
            del added[name]

    def _redirect_users(self, heirs: dict[Object, Object]) -> None:
        """Children, constraints, drivers and settings go from an object to its heir."""
        users: Any = bpy.data.user_map(subset=heirs) if heirs else {}
        for old, new in heirs.items():
            # Each remap searches the whole file, so it is spared where only the bake points here.
            if any(user not in self._written and user != self._scene for user in users[old]):
                # Blender 5 would list the heir twice in a collection that holds both.
                for collection in set(old.users_collection).intersection(new.users_collection):
                    collection.objects.unlink(old)
                old.user_remap(new)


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


def _copy_property(old: Any, new: Any, name: str) -> None:
    new[name] = old[name]
    if isinstance(old[name], int | float | str) or hasattr(old[name], "typecode"):
        new.id_properties_ui(name).update_from(old.id_properties_ui(name))


def _empty_into_scene(scene: Scene, collections: set[Collection], removed: set[Object]) -> None:
    for collection in collections:
        for obj in set(collection.objects) - removed:
            if collections.issuperset(obj.users_collection):
                scene.collection.objects.link(obj)
        for nested in set(collection.children) - collections - set(scene.collection.children):
            scene.collection.children.link(nested)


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
