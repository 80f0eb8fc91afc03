"""Blender converts a file that another version saved. What that does to an output is no edit."""

from typing import Any

import bpy
from bpy.types import ID

from ..baking.edits import is_member
from ..baking.traits import Traits, traits_of
from ..baking.written import BLENDER, load_written, store_written
from ..scene.objects import is_editable
from ..scene.records import records_of

# A property, its value as it was saved, and as this Blender opens it.
CONVERTED: tuple[tuple[str, object, object], ...] = (
    (
        ("subsurface_method", "RANDOM_WALK", "RANDOM_WALK_LEGACY"),
        ("use_backface_culling_lightprobe_volume", True, False),
    )
    if bpy.app.version >= (5, 0, 0)
    else (("subsurface_method", "RANDOM_WALK", ""),)
)


def got_nodes(block: Any) -> bool:
    """Blender 5 gives nodes to a material that used none, in a frame that says so."""
    nodes = getattr(getattr(block, "node_tree", None), "nodes", ())
    return any(node.label.startswith("Versioning: ") for node in nodes)


def adopt_new_settings(owner: ID) -> None:
    for record in records_of(owner):
        if record.written and record.blender != BLENDER and is_editable(owner):
            written = load_written(record)
            for block, now in traits_of(filter(is_editable, written)).items():
                _adopt(block, written[block], now)
            store_written(record, written)


def _adopt(block: ID, traits: Traits, now: Traits) -> None:
    """What this Blender stores, and the one that baked did not, counts as baked the way it is."""
    has_new_nodes = ".node_tree" not in traits and got_nodes(block)
    for path, row in now.items():
        if path in traits:
            known = dict(zip(*traits[path], strict=True))
            for name, value in zip(*row, strict=True):
                is_converted = (name, known.get(name), value) in CONVERTED
                if name not in known or is_converted or (has_new_nodes and name == "node_tree"):
                    known[name] = value
            traits[path] = row[0], tuple(known[name] for name in row[0])
        elif not is_member(path) or (has_new_nodes and path.startswith(".node_tree")):
            traits[path] = row
