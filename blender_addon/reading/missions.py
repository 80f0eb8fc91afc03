"""Which objects are a mission's doors, keys and switches, and what each one works."""

from bpy.types import Object, Scene

from ...core.missions.rules import Item
from ...core.numerics.arrays import Points
from ..scene.objects import alive, lineage
from ..scene.roles import role_of
from ..scene.settings import peek
from ..scene.units import as_typed
from .presence import present_by_name, takes_part


def doors_of(scene: Scene) -> list[Object]:
    return present_by_name(scene, "door")


def is_on_a_door(obj: Object) -> bool:
    """Whether it is a door or a part of one, which stands as when shut, whatever keys it has."""
    return any(role_of(one, "door") for one in lineage(obj))


def item_needed(door: Object, scene: Scene) -> Object | None:
    """The key or switch that opens it, if that is there."""
    return _if_there(peek(door, "door", "needs"), scene)


def off_switch_of(guard: Object, scene: Scene) -> Object | None:
    return _if_there(role_of(guard, "sector") and peek(guard, "sector", "off_switch"), scene)


def _if_there(obj: Object | None, scene: Scene) -> Object | None:
    found = alive(obj, scene)
    return found if found is not None and takes_part(found, scene) else None


def lost_item(door: Object, scene: Scene) -> str:
    """The name of what it needs, if that was deleted or disabled."""
    stored = role_of(door, "door")
    if item_needed(door, scene) is not None:
        return ""
    return str(stored.needs.name if peek(door, "door", "needs") else stored.needed_name)


def name_needed(door: Object, scene: Scene) -> str:
    """Of one that is lost, a name that no item has: the door stays locked."""
    if item := item_needed(door, scene):
        return item.name
    if name := lost_item(door, scene):
        taken = {item.name for item in items_of(scene)}
        while name in taken:
            name += " (deleted)"
    return name


def items_of(scene: Scene) -> dict[Object, bool]:
    """The keys and switches in name order, each with whether it is a switch.

    With neither role, what a door needs is a key, and what turns a guard off is a switch.
    """
    found = {off_switch_of(guard, scene): True for guard in present_by_name(scene, "sector")}
    found |= {item_needed(door, scene): False for door in doors_of(scene)}
    found |= dict.fromkeys(present_by_name(scene, "key"), False)
    found |= dict.fromkeys(present_by_name(scene, "switch"), True)
    return {obj: found[obj] for obj in sorted(filter(None, found), key=lambda obj: obj.name)}


def duration_of(item: Object) -> float:
    stored = role_of(item, "switch")
    return as_typed(stored.duration) if stored else 0.0


def item_within(obj: Object, is_switch: bool, bounds: Points) -> Item:
    return Item(obj.name, bounds[0], bounds[1], is_switch, duration_of(obj))


def mission_inputs(scene: Scene) -> list[object]:
    """For a fingerprint, in `AnyOrder`. The shapes of doors are part of `LEVEL`."""
    guards = ((guard, off_switch_of(guard, scene)) for guard in present_by_name(scene, "sector"))
    return [
        *((one, item_needed(one, scene), bool(lost_item(one, scene))) for one in doors_of(scene)),
        *((item, is_switch, duration_of(item)) for item, is_switch in items_of(scene).items()),
        *((guard, switch) for guard, switch in guards if switch),
    ]
