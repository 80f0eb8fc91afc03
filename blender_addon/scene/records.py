"""The record that each bake leaves on an object or scene, in `encounter.bakes`."""

from typing import Any

from bpy.types import ID, Object

from .formats import stamp
from .settings import peek, settings


def records_of(block: ID) -> list[Any]:
    return list(peek(block, "bakes") or ())


def record_of(block: ID, kind: str) -> Any:
    """The record, or None. Adding or removing another record voids it."""
    return next((record for record in records_of(block) if record.name == kind), None)


def partner_of(block: ID, kind: str) -> Object | None:
    """The other object that this one's bake keys, or the reverse. Both must say so, since a
    duplicate of either carries the record too.
    """

    def noted(on: ID | None) -> Any:
        record = on and record_of(on, kind)
        return record.partner if record and record.is_property_set("partner") else None

    partner: Object | None = noted(block)
    return partner if noted(partner) == block else None


def baker_of(obj: Object, kind: str) -> Object:
    """Whose bake of this kind the record on `obj` is: its own, or its partner's."""
    record = record_of(obj, kind)
    return (partner_of(obj, kind) if record and record.displaced else None) or obj


def ensure_record(block: ID, kind: str) -> Any:
    stamp(block)
    if (record := record_of(block, kind)) is None:
        record = settings(block).bakes.add()
        record.name = kind
    return record


def remove_record(block: ID, kind: str) -> None:
    records = settings(block).bakes
    try:
        records.remove(records.find(kind))
    except TypeError:
        # A library override cannot remove what its library holds.
        records[kind].fingerprint = ""
