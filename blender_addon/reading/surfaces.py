"""Which surface each face of the level has: by material, else by tag, else by collection."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from bpy.types import Object, Scene

from ...core.numerics.arrays import Ints
from ...core.world.geometry import UNTAGGED, Surface
from ..scene.meshes import MeshArrays
from ..scene.objects import is_editable, original
from ..scene.roles import role_of
from ..scene.settings import peek
from ..scene.units import as_typed


def _surface(stored: Any) -> Surface:
    drag, noise, concealment = map(as_typed, (stored.drag, stored.noise, stored.concealment))
    return Surface(stored.name, drag, stored.priority, noise, concealment)


@dataclass(frozen=True)
class SurfaceRules:
    """The scene's surfaces, and indices into them by a name or a session_uid."""

    table: tuple[Surface, ...] = ()
    by_name: dict[str, int] = field(default_factory=dict)
    by_alias: dict[str, int] = field(default_factory=dict)
    by_material: dict[int, int] = field(default_factory=dict)
    by_collection_member: dict[int, int] = field(default_factory=dict)

    @classmethod
    def of(cls, scene: Scene) -> "SurfaceRules":
        stored = list(peek(scene, "surfaces") or ())
        rules = cls(tuple(map(_surface, stored)))
        for index, surface in sorted(enumerate(stored), key=lambda pair: pair[1].priority):
            rules.by_name[surface.name] = index
            rules.by_alias.update(dict.fromkeys(surface.aliases.keys(), index))
            if surface.material is not None:
                rules.by_material[surface.material.session_uid] = index
            if surface.collection is not None:
                members = (obj.session_uid for obj in surface.collection.all_objects)
                rules.by_collection_member.update(dict.fromkeys(members, index))
        return rules

    def of_faces(self, owner: Object, evaluated: Object, mesh: MeshArrays) -> Ints | int:
        """The surface of each triangle, or of all. `owner` is the instancer, or the object."""
        if not self.table:
            return UNTAGGED
        default = self.surface_of(owner, original(evaluated))
        if not self.by_material:
            return default
        of_slot = [
            self.by_material.get(original(slot.material).session_uid, default)
            if slot.material
            else default
            for slot in evaluated.material_slots
        ]
        if len(set(of_slot)) < 2:
            return of_slot[0] if of_slot else default
        return np.take(of_slot, mesh.material_slots, mode="clip")

    def tag_of(self, obj: Object) -> int:
        if not (floor := role_of(obj, "floor")):
            return UNTAGGED
        # A linked floor cannot follow a renaming, after which another surface may take the name.
        first, second = (self.by_name, self.by_alias)[:: 1 if is_editable(obj) else -1]
        return first.get(floor.surface, second.get(floor.surface, UNTAGGED))

    def surface_of(self, *candidates: Object) -> int:
        for obj in candidates:
            if (tagged := self.tag_of(obj)) != UNTAGGED:
                return tagged
        for obj in candidates if self.by_collection_member else ():
            if obj.session_uid in self.by_collection_member:
                return self.by_collection_member[obj.session_uid]
        return UNTAGGED
