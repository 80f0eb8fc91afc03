"""Brings the record of how a bake left each output up to date."""

import json
from typing import Any

import bpy
from bpy.props import StringProperty
from bpy.types import ID, Object

from ..baking.traits import CURVES, DRIVERS, SLOTS, Traits, members, property_path, traits_of
from ..baking.written import store_written
from ..scene.objects import is_editable
from ..scene.records import records_of
from ..scene.settings import peek
from . import format_2_traits

HIDDEN: Any = {"options": {"HIDDEN"}, "override": {"LIBRARY_OVERRIDABLE"}}
UNKNOWN = "<unknown>"  # a value that the bake left, and that differs from any
# All that format 1 put on an output, besides the exposure map's figures.
FORMAT_1_PROPERTIES = (
    *("missile", "hit", "launch_frame", "hit_frame", "seconds", "length", "seen", "crouch"),
    *("arrival_frame", "frames_seen", "latest_start_frame", "cell_size", "area"),
)
MAP_FIGURES = ("area_never_seen", "area_always_seen", "mean_exposure")


class Format2OutputFields:
    written: StringProperty(description="Format 2: how the bake left it, as JSON", **HIDDEN)


def upgrade_outputs(owner: ID) -> None:
    """The outputs count as baked the way they are now, but for the edits that their format knew."""
    for record in records_of(owner):
        entries = [entry for entry in record.outputs if entry.block and is_editable(entry.block)]
        if record.written or not entries:
            continue
        written = traits_of(entry.block for entry in entries)
        for entry in entries:
            noted = json.loads(entry.written) if entry.written else _format_1_traits(owner, entry)
            for name in format_2_traits.changes(entry.block, noted):
                _take_edit_out(entry.block, written[entry.block], name, noted.get(name))
            entry.property_unset("written")
        store_written(record, written)


def _take_edit_out(block: Any, traits: Traits, name: str, noted: str | None) -> None:
    sort, _, rest = name.partition(" ")
    if sort == "slot":
        path = f"{SLOTS}[{rest}]"
        if noted is None:
            del traits[path]
        elif noted in bpy.data.materials:  # or else it was only renamed
            traits[path] = ("material",), (bpy.data.materials[noted],)
    elif isinstance(block, Object):
        added = _path_of_addition(block, name)
        for path in [path for path in traits if path.startswith(added)]:
            del traits[path]
    else:
        # It noted too little to tell which values the edit changed.
        for path, (names, _) in traits.items():
            if not path.startswith(SLOTS):
                traits[path] = names, (UNKNOWN,) * len(names)


def _path_of_addition(obj: Any, name: str) -> str:
    sort, _, rest = name.partition(" ")
    if sort in ("constraint", "modifier"):
        stack = getattr(obj, f"{sort}s")
        added = format_2_traits.numbered(sort, stack)[name]
        return next(path for path, each in members(f".{sort}s", stack).items() if each == added)
    return {
        "property": property_path(rest),
        "key": f"{CURVES}[{rest}]",
        "driver": f"{DRIVERS}[{rest}]",
        "track": ".animation_data.nla_tracks",
        "role": property_path("encounter") + property_path(rest),
    }[sort]


def _format_1_traits(owner: ID, entry: Any) -> dict[str, str]:
    """Format 1 did not note how a bake left an output, so it is worked out."""
    block, traits = entry.block, format_2_traits.traits_of(entry.block)
    if not isinstance(block, Object) or entry.name.startswith("part "):
        return traits
    projectile = isinstance(owner, Object) and peek(owner, "spiral", "projectile")
    known = {*FORMAT_1_PROPERTIES, *(projectile.keys() if projectile else ())}

    def is_ours(name: str) -> bool:
        sort, _, rest = name.partition(" ")
        if sort == "property":
            return rest in known or rest.startswith(MAP_FIGURES)
        return sort == "modifier" or (sort == "slot" and bool(projectile))

    return {name: digest for name, digest in traits.items() if is_ours(name)}
