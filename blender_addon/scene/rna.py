"""What Blender stores in a struct, as its RNA tells it. Only what is no data is listed by name."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from operator import attrgetter
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

# Each entry is a property's name, or `Struct.name` where other structs store data under that name.
# Blender changes these as the user selects, looks round, plays, or renames.
VIEW_STATE = {
    *("name", "hide", "lock", "show_expanded", "show_options", "show_preview", "show_texture"),
    *("active", "is_active", "use_pin", "use_tweak_mode", "panels", "panel_states", "preview"),
    *("show_group_selector", "show_manage_panel", "animation_visualization", "image_user"),
    *("FCurve.color", "FCurve.color_mode", "ShapeKey.frame", "Mesh.use_paint_bone_selection"),
    *("NlaStrip.strip_time", "NlaStrip.influence"),
}
VIEW_PREFIXES = ("select", "active_", "open_", "paint_", "texture_paint_", "use_paint_mask")
# Blender's own bookkeeping, and other ways to reach a value that is stored once.
DERIVED = {
    *("rna_type", "original", "tag", "use_extra_user", "is_runtime_data", "is_valid", "library"),
    *("library_weak_reference", "override_library", "is_override_data", "use_nodes"),
    *("matrix", "matrix_world", "matrix_local", "matrix_basis", "Object.dimensions", "co_ui"),
    *("texspace_location", "texspace_size", "color_srgb", "location_absolute", "frame_range"),
    *("children", "child", "PoseBone.bone", "Key.user", "reference_key", "edit_bones"),
    *("Bone.collections", "Armature.collections", "BoneCollection.bones", "FCurve.group"),
    *("objects", "all_objects", "collection_objects", "collection_children", "internal_links"),
    *("particles", "child_particles", "bakes", "node_warnings", "point_caches"),
    *("Action.slots", "Action.layers", "Action.fcurves", "Action.groups", "id_root"),
    *("last_slot_identifier", "action_suitable_slots", "action_tweak_storage", "blend_method"),
}
DERIVED_PREFIXES = ("bl_", "action_slot", "use_mesh_mirror_", "uv_layer_")
DTYPES = {"FLOAT": np.float32, "INT": np.int32, "ENUM": np.int32, "BOOLEAN": np.bool_}
PLAIN = {type(None), bool, int, float, str}

Names = tuple[str, ...]


def stored_properties(rna: Any) -> list[Any]:
    """Of a struct's `bl_rna`."""
    lineage, base = [], rna
    while base is not None:
        lineage.append(base.identifier)
        base = base.base

    def is_stored(name: str) -> bool:
        spellings = {name, *(f"{struct}.{name}" for struct in lineage)}
        listed = spellings & VIEW_STATE or spellings & DERIVED
        return not (listed or name.startswith(VIEW_PREFIXES + DERIVED_PREFIXES))

    return [prop for prop in rna.properties if is_stored(prop.identifier)]


def is_block_pointer(prop: Any) -> bool:
    """Whether it points at a data-block which is not part of its own."""
    if prop.type != "POINTER" or prop.is_readonly:
        return False
    base = prop.fixed_type
    while base.base is not None:
        base = base.base
    return bool(base.identifier == "ID")


def plain(value: Any) -> Any:
    """As a number, text, a data-block or a tuple of those."""
    if type(value) in PLAIN or isinstance(value, bpy.types.ID):
        return value
    if type(value) is Matrix:
        return tuple([row[:] for row in value[:]])
    if isinstance(value, set | frozenset):
        return tuple(sorted(value))
    if isinstance(value, bpy.types.bpy_struct):
        return type(value).__name__
    if hasattr(value, "items"):
        return tuple(sorted((name, plain(each)) for name, each in value.items()))
    return repr(value) if isinstance(value, bytes) else tuple(map(plain, value))


@dataclass(frozen=True)
class Layout:
    """One type's built-in properties, sorted by how they are read."""

    names: Names  # of `values`
    values: Callable[[Any], list[Any]]
    structs: Names
    collections: Names
    parts: Callable[[Any], Any]  # those two


@cache
def layout_of(kind: Any, but: Names = ()) -> Layout:
    simple, arrays, others, structs, collections = ([] for _ in range(5))  # type: ignore[var-annotated]
    for prop in stored_properties(kind.bl_rna):
        name = prop.identifier
        if name in but or _is_added(kind, prop):
            continue
        if prop.type == "COLLECTION":
            collections.append(name)
        elif prop.type == "POINTER" and prop.is_readonly:
            if name != "parent" and not name.startswith("bbone_custom_handle"):
                structs.append(name)
        elif prop.is_readonly:
            continue
        elif getattr(prop, "is_array", False):
            (others if prop.array_dimensions[1] else arrays).append(name)
        elif prop.is_enum_flag or (prop.type == "POINTER" and not is_block_pointer(prop)):
            others.append(name)
        else:
            is_bytes = prop.type == "STRING" and prop.subtype == "BYTE_STRING"
            (others if is_bytes else simple).append(name)
    get_simple, get_arrays, get_others = map(_getter, (simple, arrays, others))

    def values(struct: Any) -> list[Any]:
        if not (arrays or others):
            return [*get_simple(struct)]
        sliced = [array[:] for array in get_arrays(struct)]
        return [*get_simple(struct), *sliced, *map(plain, get_others(struct))]

    names, parts = (*simple, *arrays, *others), _getter(structs + collections)
    return Layout(names, values, tuple(structs), tuple(collections), parts)


def _is_added(kind: Any, prop: Any) -> bool:
    """By an add-on, which may take it away. Blender itself adds those of a type of node."""
    if issubclass(kind, bpy.types.Node) and prop.is_runtime:
        return prop.identifier in bpy.types.Node.bl_rna.properties
    return bool(prop.is_runtime)


def _getter(names: list[str]) -> Callable[[Any], Any]:
    if len(names) > 1:
        return attrgetter(*names)
    return (lambda struct: (getattr(struct, names[0]),)) if names else lambda _: ()


@cache
def columns_of(kind: Any) -> dict[str, tuple[int, Any]]:
    """The width and type of each number that a point, a key or the like stores."""
    return {
        prop.identifier: (getattr(prop, "array_length", 0) or 1, _dtype_of(prop))
        for prop in stored_properties(kind.bl_rna)
        if prop.type in DTYPES and not prop.is_readonly
    }


def _dtype_of(prop: Any) -> Any:
    """Blender copies values that are asked for as it stores them, and converts others slowly."""
    is_byte = prop.type == "ENUM" and all(0 <= item.value < 256 for item in prop.enum_items)
    return np.uint8 if is_byte else DTYPES[prop.type]


def read_columns(items: Any, but: Names = ()) -> dict[str, bytes]:
    """All that a collection of points stores, in bulk."""
    found, count, read = {}, len(items), items.foreach_get
    for name, (width, dtype) in columns_of(items[0].__class__).items() if count else ():
        if name not in but:
            read(name, values := np.empty(count * width, dtype))
            found[name] = values.tobytes()
    return found
