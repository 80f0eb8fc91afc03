"""Keeps the traits of a bake's outputs in its record. The packing is part of the file format.

Outputs are much alike, so each row and each list of names is stored once. A data-block is stored
as its place among the record's pointers, which outlast a rename and Append.
"""

import base64
import json
import zlib
from typing import Any

import bpy
from bpy.types import ID

from .traits import Row, Traits

BLENDER = "{}.{}".format(*bpy.app.version)


def store_written(record: Any, written: dict[Any, Traits]) -> None:
    """For the outputs that the record lists."""
    listed = [entry.block for entry in record.outputs]
    places = {block: index for index, block in enumerate(listed)}
    record.pointed_at.clear()

    def pointer(block: ID) -> dict[str, int]:
        if block not in places:
            places[block] = len(listed) + len(record.pointed_at)
            record.pointed_at.add().block = block
        return {"": places[block]}

    rows: dict[Row, int] = {}
    names: dict[tuple[str, ...], int] = {}
    outputs = []
    for traits in (written.get(block, {}) for block in listed):
        paths = names.setdefault(tuple(traits), len(names))
        outputs.append([paths, *[rows.setdefault(row, len(rows)) for row in traits.values()]])
    table = [(names.setdefault(row[0], len(names)), row[1]) for row in rows]
    text = json.dumps([list(names), table, outputs], separators=(",", ":"), default=pointer)
    record.written = base64.b64encode(zlib.compress(text.encode(), 1)).decode() if listed else ""
    record.blender = BLENDER


def load_written(record: Any) -> dict[Any, Traits]:
    if not record.written:
        return {}
    blocks = [entry.block for entries in (record.outputs, record.pointed_at) for entry in entries]
    text = zlib.decompress(base64.b64decode(record.written))
    names, table, outputs = json.loads(text, object_hook=lambda pointer: blocks[pointer[""]])
    names = [tuple(each) for each in names]
    rows = [(names[index], _as_tuples(values)) for index, values in table]
    return {
        block: dict(zip(names[paths], map(rows.__getitem__, indices), strict=True))
        for block, (paths, *indices) in zip(blocks, outputs, strict=False)
        if block is not None and indices
    }


def _as_tuples(values: list[Any]) -> tuple[Any, ...]:
    return tuple([_as_tuples(value) if type(value) is list else value for value in values])
