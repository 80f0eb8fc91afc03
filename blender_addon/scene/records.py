"""The record that each bake leaves on an object or scene, in `encounter.bakes`."""

from typing import Any

from bpy.types import ID

from .formats import stamp
from .settings import peek, settings


def records_of(block: ID) -> list[Any]:
    return list(peek(block, "bakes") or ())


def record_of(block: ID, kind: str) -> Any:
    """The record, or None. Adding or removing another record voids it."""
    return next((record for record in records_of(block) if record.name == kind), None)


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
