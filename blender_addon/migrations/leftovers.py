"""Blender 5 leaves a 4.x file's settings behind as custom properties, which count as users."""

import bpy

STORED_NAMES = ("encounter_baked", "encounter_owner", "encounter_written", "encounter_id")
HOLDERS = (
    *("scenes", "collections", "objects", "meshes", "curves", "armatures", "materials"),
    *("actions", "node_groups", "cameras", "lights"),
)


def drop_leftover_copies() -> None:
    for kind in HOLDERS if bpy.app.version >= (5, 0, 0) else ():
        for block in getattr(bpy.data, kind):
            # A plain value named "encounter" is the user's own.
            has_group = hasattr(block.get("encounter"), "to_dict")
            for name in (*STORED_NAMES, *["encounter"] * has_group):
                if name in block and hasattr(block, name) and block.is_property_set(name):
                    del block[name]
