"""Which objects an export is about."""

from collections.abc import Iterator
from dataclasses import dataclass

from bpy.types import Collection, Object, Scene

from ..context import Context
from ..scene.objects import alive, owner_of, selected
from ..scene.records import records_of
from ..scene.roles import ROLES, role_of, roles_of
from ..scene.settings import peek

# The JSON names these, so it holds them too.
POINTERS = {"spiral": ("launcher", "target"), "sector": ("target",), "probe": ("a", "b")}
SCENE_POINTERS = ("player", "route")


@dataclass(frozen=True)
class Cast:
    objects: list[Object]  # by name
    by_role: dict[str, list[Object]]
    missiles: dict[Object, Object]  # each with its spiral
    bullets: dict[Object, Object]  # each with its turret
    trails: list[Object]  # armatures
    volleys: dict[Collection, Object]  # each with its spiral

    @classmethod
    def of(cls, context: Context) -> "Cast":
        scene = context.scene
        present = set(scene.objects)
        stored = sorted((obj for obj in present if peek(obj) is not None), key=_name)
        by_role = {role: [obj for obj in stored if role_of(obj, role)] for role in ROLES}
        wanted = {obj for obj in stored if roles_of(obj) or records_of(obj)}
        wanted |= {*selected(context), *_pointed_at(scene, by_role)}
        spirals, turrets = (_outputs(by_role[role], role) for role in ("spiral", "turret"))
        baked = _contents(spirals, present)
        return cls(
            sorted(wanted & present, key=_name),
            by_role,
            _launched(baked),
            _launched(_contents(turrets, present)),
            [obj for obj in baked if obj.type == "ARMATURE" and _is_trail(obj)],
            spirals,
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
        targets = role_of(spiral, "spiral").targets
        yield from targets.all_objects if targets else ()


def _outputs(owners: list[Object], role: str) -> dict[Collection, Object]:
    """Each `output` with its owner. A duplicate points at its original's, and gets none."""
    found: dict[Collection, Object] = {}
    for owner in owners:
        collection = role_of(owner, role).output
        if collection is not None and owner_of(collection) in (owner, None):
            found.setdefault(collection, owner)
    return found


def _contents(outputs: dict[Collection, Object], present: set[Object]) -> dict[Object, Object]:
    return {
        obj: owner
        for collection, owner in outputs.items()
        for obj in sorted(present.intersection(collection.all_objects), key=_name)
    }


def _is_trail(obj: Object) -> bool:
    return obj.get("missile") is not None and not _flies(obj)


def _flies(obj: Object) -> bool:
    return isinstance(obj.get("launch_frame"), int | float)


def _launched(outputs: dict[Object, Object]) -> dict[Object, Object]:
    return {obj: owner for obj, owner in outputs.items() if _flies(obj)}
