"""An id for each object, by which an engine finds it whatever its importer does to names.

An id is a digest of the name. Once it is stored on the object, it outlives that name.
"""

import hashlib
from collections.abc import Iterable, Mapping
from itertools import count
from typing import Any

import bpy
from bpy.types import Object, Scene

from ..scene.objects import is_editable
from ..ui import props

STORED_AS = "encounter_id"
DIGITS = 12


def object_ids(scene: Scene) -> dict[Object, str]:
    """A duplicate copies a stored id. The original keeps it, and the copy gets its own."""
    objects = sorted(scene.objects, key=lambda obj: obj.name_full)
    stored = {obj: found for obj in objects if (found := _stored_id(obj))}
    owners: dict[str, Object] = {}
    for obj in sorted(stored, key=lambda obj: (stored[obj] != _id_of(obj), obj.session_uid)):
        owners.setdefault(stored[obj], obj)
    ids = {obj: found for found, obj in owners.items()}
    for obj in objects:
        if obj not in ids:
            ids[obj] = next(one for salt in count() if (one := _id_of(obj, salt)) not in owners)
            owners[ids[obj]] = obj
    return ids


def remember_ids(ids: Mapping[Object, str], objects: Iterable[Any]) -> None:
    for obj in objects:
        if is_editable(obj) and _stored_id(obj) != ids[obj]:
            obj.encounter_id = ids[obj]


def register() -> None:
    stored = props.internal(bpy.props.StringProperty, "What exports call it, whatever its name")
    setattr(Object, STORED_AS, props.completed(stored))


def unregister() -> None:
    delattr(Object, STORED_AS)


def _stored_id(obj: Any) -> str:
    return str(obj.encounter_id) if obj.is_property_set(STORED_AS) else ""


def _id_of(obj: Object, salt: int = 0) -> str:
    return hashlib.sha1(f"{salt} {obj.name_full}".encode()).hexdigest()[:DIGITS]
