"""Reads the level's placed meshes from the depsgraph, and again only those that changed."""

import copy
import hashlib
import itertools
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from bpy.types import Object, ViewLayer

from ...core.errors import EncounterError
from ...core.world.geometry import Piece
from ..context import Depsgraph
from ..scene import changes
from ..scene.meshes import MeshArrays, read_mesh
from ..scene.objects import original
from ..scene.units import in_metres, metres_per_unit
from .classify import Classification, Part
from .hidden import OwnInstance, is_one_mesh, revealed
from .surfaces import SurfaceRules

MAX_TRIANGLES = 5_000_000

_serials = itertools.count()


@dataclass(frozen=True, eq=False)
class Placed:
    """All that one object of the scene puts into the level: its own mesh and its instances."""

    pieces: tuple[Piece, ...]
    meshes: tuple[MeshArrays, ...]

    @property
    def triangle_count(self) -> int:
        return sum(len(piece.triangles) for piece in self.pieces)

    @cached_property
    def digest(self) -> bytes:
        digest = hashlib.sha1()
        for piece, mesh in zip(self.pieces, self.meshes, strict=True):
            # Adding 0 turns a negative zero, which an undone move can leave, into a plain one.
            digest.update(mesh.digest + (piece.matrix + 0.0).tobytes() + bytes([piece.opaque]))
            digest.update(np.asarray(piece.surfaces, dtype=np.int32).tobytes())
        return digest.digest()


class LevelReader:
    """One view layer's level. It keeps no reference to Blender data, only session_uids."""

    def __init__(self) -> None:
        self.serial = next(_serials)
        self.classification = Classification()
        self.rules = SurfaceRules()
        self.placed: dict[int, Placed] = {}  # replaced, never altered, when something changes
        self.unread: set[int] = set()  # hidden with H, and as last seen until `read_hidden`
        self.owner_names: tuple[str, ...] = ()
        self.meshes_read = 0
        self._scale = 0.0
        self._structure = -1
        self._tracker = changes.Tracker()
        self._owner_index: dict[int, int] = {}
        self._meshes: defaultdict[int, dict[int, MeshArrays]] = defaultdict(dict)
        self._instancers: defaultdict[int, set[int]] = defaultdict(set)

    def refresh(self, depsgraph: Depsgraph, *, everything: bool = False) -> None:
        """Brings `placed` up to date. `everything` also checks what Blender did not report."""
        tracker = self._tracker
        for uid in tracker.reshaped:
            self._meshes.pop(uid, None)
        stale = set(tracker.touched)
        for source in tracker.touched.keys() & self._instancers.keys():
            stale |= self._instancers[source]
        # Whenever its relations change, Blender reports every object, though few have moved.
        steady = set() if everything else self.placed.keys() - tracker.moved - tracker.reshaped
        parts_before, scale_before = self.classification.parts, self._scale
        everything |= tracker.collections_changed
        if everything or self._structure != changes.revisions.structure:
            stale |= self._recount(depsgraph, everything)
        else:
            self._rename()
        parts = self.classification.parts
        stale = {uid for uid in stale if uid in self.placed or (uid in parts and parts[uid].counts)}
        if stale:
            steady = {uid for uid in steady & stale if parts.get(uid) is parts_before.get(uid)}
            self._place(depsgraph, stale, steady if self._scale == scale_before else set())
        tracker.clear()
        self._structure = changes.revisions.structure

    def read_hidden(self, depsgraph: Depsgraph) -> None:
        """Reads what is `unread`. Not for draw code."""
        if unread := set(self.unread):
            with revealed(self._hidden_among(unread, depsgraph.view_layer), depsgraph.view_layer):
                self._place(depsgraph, unread, set())

    def for_scratch_scene(self, is_rigid: bool) -> "LevelReader":
        """A reader of the same level that starts empty, and leaves this one as it is."""
        aside = copy.copy(self)
        aside.placed, aside.unread, aside._meshes = {}, set(), defaultdict(dict)
        aside._tracker = changes.Tracker(
            changes.Cause(0) if is_rigid else changes.Cause.FRAME_ASIDE
        )
        return aside

    def refresh_only(self, depsgraph: Depsgraph, uids: set[int]) -> None:
        for uid in self._tracker.reshaped:
            self._meshes.pop(uid, None)
        self._tracker.clear()
        self._place(depsgraph, uids, set())

    def require_within_limit(self) -> None:
        count = sum(placed.triangle_count for placed in self.placed.values())
        if count > MAX_TRIANGLES:
            raise EncounterError(
                f"The level has {count:,} triangles, over the limit of {MAX_TRIANGLES:,}:"
                " choose a collection of simpler blockers in the Level panel"
            )

    def _recount(self, depsgraph: Depsgraph, everything: bool) -> set[int]:
        """Classifies the objects anew, and returns those whose pieces that may have changed."""
        scene = original(depsgraph.scene)
        old, old_rules, old_scale = self.classification, self.rules, self._scale
        self.classification = new = Classification.take(scene, depsgraph.view_layer)
        self.rules, self._scale = SurfaceRules.of(scene), metres_per_unit(scene)
        for uid in new.names:
            self._owner_index.setdefault(uid, len(self._owner_index))
        for uid in old.parts.keys() - new.parts.keys():
            self._meshes.pop(uid, None)
        self._name_owners()
        if everything or self.rules != old_rules or self._scale != old_scale:
            return old.parts.keys() | new.parts.keys()
        switched = (old.disabled | old.keyed_off) ^ (new.disabled | new.keyed_off)
        return {uid for uid, _ in old.parts.items() ^ new.parts.items()} | switched

    def _rename(self) -> None:
        """A rename comes as a bare update of the object."""
        names = self.classification.names
        touched = self._tracker.touched.items()
        if renamed := {uid: name for uid, name in touched if names.get(uid, name) != name}:
            names.update(renamed)
            self._name_owners()

    def _name_owners(self) -> None:
        names = tuple(self.classification.names.get(uid, "") for uid in self._owner_index)
        # Only a blocker's name matters: adding or renaming an actor must not rebuild the level.
        blockers = (
            self._owner_index[uid] for uid, part in self.classification.parts.items() if part.counts
        )
        known = self.owner_names
        if any(index >= len(known) or known[index] != names[index] for index in blockers):
            self.owner_names = names

    def _place(self, depsgraph: Depsgraph, stale: set[int], steady: set[int]) -> None:
        """The `steady` have the same mesh, place and part as when they were last read."""
        found: defaultdict[int, list[tuple[Piece, MeshArrays]]] = defaultdict(list)
        shared: dict[int, MeshArrays] = {}
        kept: set[int] = set()
        self.unread -= stale
        for instance, owner in self._instances(depsgraph, stale):
            uid = owner.session_uid
            if uid in steady and self._is_as_placed(instance, owner):
                kept.add(uid)
            elif (entry := self._piece_of(instance, owner, shared)) is not None:
                found[uid].append(entry)
        placed = dict(self.placed)
        for uid in stale - kept - self.unread:
            if uid not in found:
                placed.pop(uid, None)
                continue
            fresh = Placed(*zip(*found[uid], strict=True))
            if uid not in placed or placed[uid].digest != fresh.digest:
                placed[uid] = fresh
        if placed != self.placed:
            self.placed = placed

    def _instances(self, depsgraph: Depsgraph, uids: set[int]) -> Iterator[tuple[Any, Object]]:
        """All that these objects show, each with its owner. Some hidden ones stay `unread`."""
        unlisted = set(uids)
        instance: Any
        for instance in depsgraph.object_instances:
            owner = (instance.parent or instance.object).original
            if (uid := owner.session_uid) in uids:
                unlisted.discard(uid)
                yield instance, owner
        for obj in self._hidden_among(unlisted, depsgraph.view_layer):
            if is_one_mesh(obj):
                evaluated = obj.evaluated_get(depsgraph)
                yield OwnInstance(evaluated, evaluated.matrix_world), obj
            else:
                self.unread.add(obj.session_uid)

    def _hidden_among(self, uids: set[int], layer: ViewLayer) -> list[Object]:
        """The blockers that only H keeps from showing."""
        parts, disabled = self.classification.parts, self.classification.disabled
        uids = {uid for uid in uids - disabled if uid in parts and parts[uid].counts}
        found = (obj for obj in layer.objects if obj.session_uid in uids) if uids else ()
        return [obj for obj in found if obj.hide_get(view_layer=layer) and not obj.hide_viewport]

    def _is_as_placed(self, instance: Any, owner: Object) -> bool:
        if owner.type != "MESH" or owner.is_instancer or len(owner.modifiers):
            return False
        placed = self.placed[owner.session_uid]
        surfaces = self.rules.of_faces(owner, instance.object, placed.meshes[0])
        known = placed.pieces[0].surfaces
        return isinstance(surfaces, int) and isinstance(known, int) and surfaces == known

    def _piece_of(
        self, instance: Any, owner: Object, shared: dict[int, MeshArrays]
    ) -> tuple[Piece, MeshArrays] | None:
        evaluated, uid = instance.object, owner.session_uid
        parts = [self.classification.parts.get(uid, Part.OUTSIDE)]
        source = evaluated.original
        if source != owner:
            self._instancers[source.session_uid].add(uid)
            parts.append(self.classification.part_of_instance(source))
        if evaluated.type != "MESH" or not instance.show_self or not all(p.counts for p in parts):
            return None
        # Linked copies and instances share one evaluated mesh, which is read once.
        address, known = evaluated.data.as_pointer(), self._meshes[source.session_uid]
        if address not in known:
            if address not in shared:
                shared[address] = read_mesh(evaluated)
                self.meshes_read += 1
            known[address] = shared[address]
        mesh, matrix = known[address], in_metres(instance.matrix_world, self._scale)
        if not len(mesh.triangles) or not np.isfinite(matrix).all():
            return None
        surfaces = self.rules.of_faces(owner, evaluated, mesh)
        opaque = Part.GLASS not in parts
        return Piece(mesh.triangles, matrix, self._owner_index[uid], surfaces, opaque), mesh
