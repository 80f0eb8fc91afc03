"""Brings the bakes of format 1 up to date when a file opens.

What comes by Append, or was open before the add-on was enabled, follows when a bake touches it.
"""

import json
from typing import Any

import bpy
from bpy.types import ID, Object

from ..animation import fcurves, groups
from ..animation.upgrade import upgrade_keys
from ..scene import notices
from ..scene.formats import is_newer
from ..scene.objects import is_editable
from ..scene.records import records_of
from ..scene.settings import peek
from .traits import Traits, traits_of

# All that format 1 put on an output, besides the exposure map's figures.
FORMAT_1_PROPERTIES = (
    *("missile", "hit", "launch_frame", "hit_frame", "seconds", "length", "seen", "crouch"),
    *("arrival_frame", "frames_seen", "latest_start_frame", "cell_size", "area"),
)
MAP_FIGURES = ("area_never_seen", "area_always_seen", "mean_exposure")


def written_traits(owner: ID, entry: Any) -> Traits:
    """How the bake left an output. Format 1 did not note that, so there it is worked out."""
    if entry.written:
        stored: Traits = json.loads(entry.written)
        return stored
    block, traits = entry.block, traits_of(entry.block)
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


def _upgrade_outputs(owner: ID) -> None:
    for entry in (entry for record in records_of(owner) for entry in record.outputs):
        if not entry.written and entry.block is not None and is_editable(entry.block):
            entry.written = json.dumps(written_traits(owner, entry))
            if isinstance(entry.block, Object):
                groups.note_all_written(fcurves.curves_of(entry.block))


def _after_load(*_: object) -> None:
    owners = [
        block
        for block in (*bpy.data.objects, *bpy.data.scenes)
        if records_of(block) and is_editable(block) and not is_newer(block)
    ]
    for owner in owners:
        if isinstance(owner, Object):
            upgrade_keys(owner)
    for owner in owners:
        _upgrade_outputs(owner)
    for message in notices.take():
        print(f"Warning: {message}")


HANDLERS = {"load_post": _after_load}
