"""Which object is a guard, a ball, a floor and so on."""

from collections.abc import Iterable
from typing import Any

from bpy.types import Object, Scene

from ..context import Context
from . import changes
from .characters import character_of
from .formats import stamp
from .objects import active, alive, is_output, owner_of, require_editable, selected
from .records import baker_of, records_of
from .settings import peek, settings
from .units import convert_defaults

MISSION_ROLES = ("door", "key", "switch")
ROLES = (
    *("spiral", "sector", "probe", "floor", "footprint"),
    *("patrol", "chaser", "turret", "link", "gait"),
    *MISSION_ROLES,
)
PIECE_ROLES = ("room", "opening", "stairs", "cover")  # these shape a mesh, and play no part
ANY_ROLE = "any"

_roster = changes.Memory[tuple[int, int], dict[str, list[Object]]]()


def role_of(obj: Object | None, role: str) -> Any:
    """The settings of `role` if `obj` has it, else None."""
    stored = None if obj is None else peek(obj, role)
    return stored if stored is not None and stored.enabled else None


def roles_of(obj: Object) -> list[str]:
    if (stored := peek(obj)) is None:
        return []
    return [
        role for role in ROLES if stored.is_property_set(role) and getattr(stored, role).enabled
    ]


def objects_with(scene: Scene, role: str) -> list[Object]:
    """Sorted by name, so that results do not depend on the order of the Outliner."""
    return sorted((obj for obj in scene.objects if role_of(obj, role)), key=lambda obj: obj.name)


def roster(scene: Scene, role: str = ANY_ROLE) -> list[Object]:
    """In the scene's order, and without a scan: for wherever the depsgraph is fresh."""
    key = scene.session_uid, changes.revisions.structure
    return _roster.only(key, lambda: _by_role(scene))[role]


def _by_role(scene: Scene) -> dict[str, list[Object]]:
    found: dict[str, list[Object]] = {name: [] for name in (*ROLES, ANY_ROLE)}
    for obj in scene.objects:
        roles = roles_of(obj)
        for name in [*roles, ANY_ROLE] if roles else ():
            found[name].append(obj)
    return found


def in_use(scene: Scene, *roles: str) -> bool:
    """Whether the `roster` of any of `roles` has an object."""
    return any(roster(scene, role) for role in roles)


def give_role(scene: Scene, objects: Iterable[Object], role: str) -> list[Object]:
    """Gives `role` to all of `objects` or to none. Returns those that never had it before."""
    objects = list(objects)
    for obj in objects:
        require_editable(obj)
    stamp(scene)
    first_timers = [obj for obj in objects if peek(obj, role, "enabled") is None]
    for obj in objects:
        stamp(obj)
        stored = getattr(settings(obj), role)
        convert_defaults(stored, scene)
        stored.enabled = True
    return first_timers


def subject(context: Context, role: str) -> Object | None:
    return with_role(active(context), role, context.scene)


def selected_characters(context: Context) -> list[Object]:
    """The selection, with each rig once in place of its meshes, and the active one last.

    A mesh that has a role of its own stays itself, so that it is not cast twice.
    """
    picked = (obj if roles_of(obj) else character_of(obj) for obj in reversed(selected(context)))
    return [*dict.fromkeys(picked)][::-1]


def the_player(scene: Scene) -> Object | None:
    return alive(peek(scene, "player"), scene)


def players(scene: Scene) -> list[Object]:
    """The player; and while that is a route's empty, the one that it stands in for."""
    player = the_player(scene)
    replaced = alive(peek(scene, "own_player"), scene) if player and is_output(player) else None
    return [*filter(None, (player, replaced))]


def note_player(scene: Scene) -> None:
    if (player := peek(scene, "player")) is not None and not is_output(player):
        settings(scene).own_player = player


def with_role(obj: Object | None, role: str, scene: Scene) -> Object | None:
    """`obj` if it has `role`, or else its character, or the object that baked it, if that has."""
    if obj is None or role_of(obj, role):
        return obj
    character = character_of(obj)
    bakers = (baker_of(character, record.name) for record in records_of(character))
    owners = owner_of(obj) or character, *bakers
    return alive(next((owner for owner in owners if role_of(owner, role)), None), scene)
