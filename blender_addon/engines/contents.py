"""Which objects an export is about."""

from collections.abc import Iterator
from dataclasses import dataclass

from bpy.types import Object, Scene

from ..context import Context
from ..reading.presence import in_enabled_collections, is_present
from ..scene.objects import alive, owner_of, selected
from ..scene.records import records_of
from ..scene.roles import ROLES, role_of, roles_of
from ..scene.settings import peek

# The JSON names these, so it holds them too.
POINTERS = {"spiral": ("launcher", "target"), "sector": ("target",), "probe": ("a", "b")}
SCENE_POINTERS = ("player", "route")


@dataclass(frozen=True)
class Contents:
    objects: list[Object]  # by name
    by_role: dict[str, list[Object]]
    missiles: dict[Object, Object]  # each with its spiral
    bullets: dict[Object, Object]  # each with its turret
    trails: list[Object]  # armatures

    @classmethod
    def of(cls, context: Context) -> "Contents":
        scene = context.scene
        present, linked = set(scene.objects), in_enabled_collections(context.view_layer)
        with_settings = (obj for obj in present if peek(obj) is not None)
        stored = sorted((obj for obj in with_settings if is_present(obj, linked)), key=_name)
        by_role = {role: [obj for obj in stored if role_of(obj, role)] for role in ROLES}
        wanted = {obj for obj in stored if roles_of(obj) or records_of(obj)}
        wanted |= {*selected(context), *_pointed_at(scene, by_role)}
        baked = _of_spirals(present)
        return cls(
            sorted(wanted & present, key=_name),
            by_role,
            _launched(baked),
            _launched(_of_turrets(by_role["turret"], present)),
            [obj for obj in baked if obj.type == "ARMATURE" and _is_trail(obj)],
        )

    @property
    def shots(self) -> list[Object]:
        return [*self.missiles, *self.bullets]


def name_of(obj: Object | None, scene: Scene) -> str:
    """Unique even among linked objects, and empty for none."""
    found = alive(obj, scene)
    return "" if found is None else found.name_full


def _name(obj: Object) -> str:
    return obj.name_full


def _pointed_at(scene: Scene, by_role: dict[str, list[Object]]) -> Iterator[Object]:
    yield from (peek(scene, name) for name in SCENE_POINTERS)
    for role, names in POINTERS.items():
        yield from (getattr(role_of(obj, role), name) for obj in by_role[role] for name in names)
    for spiral in by_role["spiral"]:
        stored = role_of(spiral, "spiral")
        for ends in filter(None, (stored.targets, stored.muzzles)):
            yield from ends.all_objects


def _of_spirals(present: set[Object]) -> dict[Object, Object]:
    """What each spiral baked, in whichever collection the user keeps it."""
    owners = {obj: owner for obj in present if (owner := owner_of(obj)) is not None}
    ordered = sorted(owners.items(), key=lambda pair: (_name(pair[1]), _name(pair[0])))
    return {obj: owner for obj, owner in ordered if role_of(owner, "spiral")}


def _of_turrets(turrets: list[Object], present: set[Object]) -> dict[Object, Object]:
    """What each `output` holds. A duplicate points at its original's, and gets nothing."""
    found: dict[Object, Object] = {}
    for turret in turrets:
        collection = role_of(turret, "turret").output
        if collection is not None and owner_of(collection) in (turret, None):
            for obj in sorted(present.intersection(collection.all_objects), key=_name):
                found.setdefault(obj, turret)
    return found


def _is_trail(obj: Object) -> bool:
    return obj.get("missile") is not None and not _flies(obj)


def _flies(obj: Object) -> bool:
    return isinstance(obj.get("launch_frame"), int | float)


def _launched(outputs: dict[Object, Object]) -> dict[Object, Object]:
    return {obj: owner for obj, owner in outputs.items() if _flies(obj)}
