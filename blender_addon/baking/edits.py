"""How an output's traits differ from those that a bake left."""

from typing import Any

from .traits import ANIMATED, SETTING, Traits

# A path and the name of a value. With no name, a whole member that was added or removed.
Place = tuple[str, str]
Edits = dict[Place, Any]  # what is there now: a value, a member's row, or None


def edits_between(written: Traits, now: Traits) -> Edits:
    """Another version of Blender has other values, so only those that both sides know count."""
    edits: Edits = {}
    if now == written:
        return edits
    for path, row in now.items():
        if (before := written.get(path)) is None:
            if is_member(path):
                edits[path, ""] = row
        elif row != before:
            known = dict(zip(*before, strict=True))
            for name, value in zip(*row, strict=True):
                if value != known.get(name, value) and value != ANIMATED:
                    edits[path, name] = value
    # A setting goes out of sight when its add-on is disabled.
    gone = (path for path, row in written.items() if path not in now and row[0] != SETTING)
    return edits | {(path, ""): None for path in gone if is_member(path)}


def is_member(path: str) -> bool:
    return path.endswith("]")


def value_at(traits: Traits, place: Place) -> Any:
    row, name = traits.get(place[0]), place[1]
    if row is None or not name:
        return row
    return row[1][row[0].index(name)] if name in row[0] else None


def set_value(traits: Traits, place: Place, value: Any) -> None:
    path, name = place
    if name:
        names, values = traits[path]
        index = names.index(name)
        traits[path] = names, (*values[:index], value, *values[index + 1 :])
    elif value is None:
        del traits[path]
    else:
        traits[path] = value
