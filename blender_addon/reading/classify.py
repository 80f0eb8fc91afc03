"""Decides which objects are part of the level, and why the others are not."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum
from typing import Any

import numpy as np
from bpy.types import Collection, Object, Scene, ViewLayer
from mathutils import Vector

from ...core.numerics.triangles import winding_number
from ..scene.meshes import read_mesh
from ..scene.objects import is_output, lineage
from ..scene.roles import players, role_of
from ..scene.settings import peek
from ..scene.spirals import in_name_order
from ..scene.units import metres_per_unit
from .presence import in_enabled_collections, is_present

SHAPED_TYPES = {"MESH", "CURVE", "SURFACE", "FONT", "META", "CURVES", "POINTCLOUD"}
ACTOR_ROLES = ("spiral", "sector", "footprint", "patrol", "chaser", "turret", "link")
WIDEST_ACTOR = 3.0  # metres
FLATTEST_ACTOR = 0.15  # its least size, as a share of its greatest
ENCLOSED = 0.75  # of all directions, since a model may be open below


class Part(Enum):
    """What an object is to the level. The values are what the panel calls them."""

    SOLID = "blocking"
    GLASS = "see-through"
    ACTOR = "actors"
    KEY = "keys"
    CUTTER = "cutters"
    OUTPUT = "baked"
    IGNORED = "ignored"
    OUTSIDE = "outside the collection"

    @property
    def counts(self) -> bool:
        return self in (Part.SOLID, Part.GLASS)


MARKED_PARTS = {"SOLID": Part.SOLID, "GLASS": Part.GLASS, "IGNORE": Part.IGNORED}


@dataclass
class Classification:
    """Every object of the scene that has, or may instance, a shape, by session_uid."""

    parts: dict[int, Part] = field(default_factory=dict)
    names: dict[int, str] = field(default_factory=dict)
    disabled: set[int] = field(default_factory=set)  # would count, if they were enabled
    keyed_off: set[int] = field(default_factory=set)  # disabled on this frame only
    door_of: dict[int, int] = field(default_factory=dict)  # for each blocker that is part of one
    _keys: set[int] = field(default_factory=set)
    _doors: set[int] = field(default_factory=set)
    _cutters: set[int] = field(default_factory=set)
    _by_collection: bool = False

    @classmethod
    def take(cls, scene: Scene, view_layer: ViewLayer) -> "Classification":
        chosen = peek(scene, "blockers")
        members = None if chosen is None else {obj.session_uid for obj in chosen.all_objects}
        objects = list(scene.objects)
        classification = cls(_cutters=_cutters(objects), _by_collection=members is not None)
        actors = _actors(scene, objects)
        linked = in_enabled_collections(view_layer)
        classification._find_doors_and_keys(objects, linked)
        for obj in objects:
            if has_shape(obj):
                uid = obj.session_uid
                classification.names[uid] = obj.name
                part = classification.parts[uid] = classification._part_of(obj, actors, members)
                if part.counts and not is_present(obj, linked):
                    classification.disabled.add(uid)
                elif part.counts and obj.hide_viewport:
                    classification.keyed_off.add(uid)
                if part.counts and (door := _nearest(obj, classification._doors)):
                    classification.door_of[uid] = door
        return classification

    def _find_doors_and_keys(self, objects: list[Object], linked: set[int]) -> None:
        stored = [obj for obj in objects if peek(obj) is not None]
        doors = [obj for obj in stored if role_of(obj, "door") and is_present(obj, linked)]
        needed = filter(None, (peek(door, "door", "needs") for door in doors))
        keys = (*needed, *(obj for obj in stored if role_of(obj, "key")))
        self._doors = {obj.session_uid for obj in doors}
        self._keys = {obj.session_uid for obj in keys if not role_of(obj, "switch")} - self._doors

    def part_of_instance(self, source: Object) -> Part:
        """What an instanced object's own marks make of it. Its instancer has a say too."""
        marked = MARKED_PARTS.get(peek(source, "blocking"))
        return marked or (Part.CUTTER if self._is_cutter(source) else Part.SOLID)

    def _part_of(self, obj: Object, actors: set[int], members: set[int] | None) -> Part:
        if marked := MARKED_PARTS.get(peek(obj, "blocking")):
            return marked
        if role_of(obj, "floor"):
            return Part.SOLID
        if is_output(obj):
            return Part.OUTPUT
        if any(member.session_uid in actors or is_output(member) for member in lineage(obj)):
            return Part.ACTOR
        if _nearest(obj, self._keys):
            return Part.KEY
        if self._is_cutter(obj):
            return Part.CUTTER
        if _nearest(obj, self._doors):
            return Part.SOLID
        return Part.SOLID if members is None or obj.session_uid in members else Part.OUTSIDE

    def _is_cutter(self, obj: Object) -> bool:
        # In a collection of blockers, an unrendered wire box is a collision proxy.
        looks_like_one = obj.hide_render and obj.display_type in {"WIRE", "BOUNDS"}
        return obj.session_uid in self._cutters or (looks_like_one and not self._by_collection)


def _nearest(obj: Object, uids: set[int]) -> int | None:
    """The first of them among the object and its ancestors."""
    found = (one.session_uid for one in lineage(obj) if one.session_uid in uids)
    return next(found, None) if uids else None


def has_shape(obj: Object) -> bool:
    """Of its own, or by instancing. From 5.2 on, an empty can have Geometry Nodes."""
    if obj.type in SHAPED_TYPES or obj.instance_type != "NONE":
        return True
    return obj.type == "EMPTY" and len(obj.modifiers) > 0


def _actors(scene: Scene, objects: list[Object]) -> set[int]:
    """The player, whatever has an actor's role, and whatever such a role points at."""
    actors: list[Object | None] = [*players(scene)]
    for obj in objects:
        if peek(obj) is not None:
            for stored in filter(None, (role_of(obj, role) for role in ACTOR_ROLES)):
                actors += [obj, *_pointed_at(stored)]
            if _looks_out_of_parent(obj, scene):
                actors.append(obj.parent)
            if spiral := role_of(obj, "spiral"):
                muzzles = filter(None, in_name_order(spiral.muzzles) or [spiral.launcher])
                actors += [end.parent for end in muzzles if _is_inside_parent(end, 0.0, scene)]
    found = [obj for obj in actors if obj is not None]
    # A rigged character is one actor, whichever of its meshes has the role.
    rigs = [obj.parent for obj in found if obj.parent and obj.parent.type == "ARMATURE"]
    return {obj.session_uid for obj in (*found, *rigs)}


def is_scenery(obj: Object, scene: Scene) -> bool:
    """Whether a mesh looks like a floor or a wall rather than like a body."""
    least, _, most = sorted(size * metres_per_unit(scene) for size in obj.dimensions[:])
    is_slab = most >= 1 and least < FLATTEST_ACTOR * most
    return bool(role_of(obj, "floor")) or most > WIDEST_ACTOR or is_slab


def _looks_out_of_parent(guard: Object, scene: Scene) -> bool:
    """Whether its eye is fixed inside its parent mesh, which is then its body."""
    sector = role_of(guard, "sector")
    walks = role_of(guard, "chaser") or getattr(role_of(guard, "patrol"), "path", None)
    return bool(sector) and not walks and _is_inside_parent(guard, sector.eye_height, scene)


def _is_inside_parent(obj: Object, height: float, scene: Scene) -> bool:
    """Whether the point at this `height` above its origin is, and the parent is no scenery."""
    body = obj.parent
    if body is None or body.type != "MESH" or is_scenery(body, scene):
        return False
    point = obj.matrix_world.translation + Vector((0, 0, height))
    inside = np.array(body.matrix_world.inverted_safe() @ point)
    return abs(winding_number(read_mesh(body).triangles, inside)) > ENCLOSED


def _pointed_at(stored: Any) -> Iterator[Object]:
    for prop in stored.bl_rna.properties:
        if prop.identifier == "notes":
            yield from filter(None, (note.via for note in stored.notes))
        # What a flyer looks at is still a wall to go round.
        elif prop.type == "POINTER" and prop.identifier not in ("output", "look_at", "off_switch"):
            value = getattr(stored, prop.identifier)
            if isinstance(value, Object):
                yield value
            elif isinstance(value, Collection):
                yield from value.all_objects


def _cutters(objects: list[Object]) -> set[int]:
    """What Boolean modifiers cut with, also inside instanced collections."""
    cutters: set[int] = set()
    waiting, opened = list(objects), set()
    while waiting:
        obj: Any = waiting.pop()
        if (instanced := obj.instance_collection) is not None and instanced not in opened:
            opened.add(instanced)
            waiting += instanced.all_objects
        for modifier in obj.modifiers:
            if modifier.type == "BOOLEAN" and modifier.operation != "UNION":
                if modifier.operand_type == "OBJECT":
                    operands = [modifier.object]
                else:
                    operands = modifier.collection.all_objects if modifier.collection else []
                cutters.update(operand.session_uid for operand in operands if operand)
    return cutters
