"""Brings the record of how a bake left each output up to date."""

import json
from typing import Any

from bpy.types import ID, Object

from ..animation import fcurves
from ..baking.traits import Traits, traits_of
from ..scene.objects import is_editable
from ..scene.records import records_of
from ..scene.settings import peek
from .keys import note_all_written

# All that format 1 put on an output, besides the exposure map's figures.
FORMAT_1_PROPERTIES = (
    *("missile", "hit", "launch_frame", "hit_frame", "seconds", "length", "seen", "crouch"),
    *("arrival_frame", "frames_seen", "latest_start_frame", "cell_size", "area"),
)
MAP_FIGURES = ("area_never_seen", "area_always_seen", "mean_exposure")


def upgrade_outputs(owner: ID) -> None:
    for entry in (entry for record in records_of(owner) for entry in record.outputs):
        if not entry.written and entry.block is not None and is_editable(entry.block):
            entry.written = json.dumps(_format_1_traits(owner, entry))
            if isinstance(entry.block, Object):
                note_all_written(fcurves.curves_of(entry.block))


def _format_1_traits(owner: ID, entry: Any) -> Traits:
    """Format 1 did not note how a bake left an output, so it is worked out."""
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
