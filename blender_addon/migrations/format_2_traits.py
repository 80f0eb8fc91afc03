"""How format 2 described an output: by a list of the edits that it knew."""

import zlib
from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import Any

import bpy
import numpy as np
from bpy.types import ID, Armature, Curve, Material, Mesh, NodeTree, Object

from ..animation import fcurves
from ..animation.channels import own_state
from ..animation.fcurves import channel_of, property_name
from ..baking.traits import unbaked_curves
from ..scene.meshes import column
from ..scene.roles import roles_of
from ..scene.settings import peek
from .other_blenders import CONVERTED, got_nodes

Traits = dict[str, str]  # a name, which starts with its sort, such as "slot 0"; and a digest

# For each type of mesh attribute, the name, width and type of its values.
ATTRIBUTE_COLUMNS = {
    "FLOAT": ("value", 1, np.float32),
    "INT": ("value", 1, np.int32),
    "BOOLEAN": ("value", 1, np.bool_),
    "FLOAT2": ("vector", 2, np.float32),
    "FLOAT_VECTOR": ("vector", 3, np.float32),
    "FLOAT_COLOR": ("color", 4, np.float32),
    "BYTE_COLOR": ("color", 4, np.float32),
    "QUATERNION": ("value", 4, np.float32),
}


def traits_of(block: Any) -> Traits:
    if isinstance(block, Object):
        return dict.fromkeys(_of_object(block), "") | _of_slots(block)
    traits = dict.fromkeys(_of_any_block(block), "") | _of_slots(block)
    return traits | {name: _digest(value) for name, value in _of_data(block)}


def changes(block: ID, written: Traits) -> dict[str, str | None]:
    """The traits that differ from `written`. One that is gone is None."""
    now = traits_of(block)
    if now == written:
        return {}
    if got_nodes(block) and not any(sort_of(name) == "node" for name in written):
        now = {name: digest for name, digest in now.items() if name in written}
    # Another version of Blender has other settings, so only those that both sides know count.
    converted = {(name, _digest(old), _digest(new)) for name, old, new in CONVERTED}
    found: dict[str, str | None] = {
        name: digest
        for name, digest in now.items()
        if written.get(name, digest if sort_of(name) == "setting" else None) != digest
        and (name.rpartition(" ")[2], written.get(name), digest) not in converted
    }
    gone = (name for name in written if name not in now and sort_of(name) in ("node", "link"))
    return found | dict.fromkeys(gone)


def sort_of(name: str) -> str:
    return name.partition(" ")[0]


def slots_of(block: Any) -> dict[str, Material | None]:
    """The materials that the block itself holds, by trait."""
    if isinstance(block, Object):
        slots = enumerate(block.material_slots)
        return {f"slot {index}": slot.material for index, slot in slots if slot.link == "OBJECT"}
    return {f"slot {index}": each for index, each in enumerate(getattr(block, "materials", ()))}


def numbered(sort: str, stack: Any) -> dict[str, Any]:
    """Constraints or modifiers by trait, which is their place among those of their type."""
    counts: Counter[str] = Counter()
    named = {}
    for each in stack:
        counts[each.type] += 1
        named[f"{sort} {each.type} {counts[each.type]}"] = each
    return named


def _of_slots(block: ID) -> Traits:
    return {name: material.name for name, material in slots_of(block).items() if material}


def _of_any_block(block: Any) -> Iterator[str]:
    registered = block.bl_rna.properties
    yield from (f"property {name}" for name in block.keys() if name not in registered)  # noqa: SIM118
    if (animation := getattr(block, "animation_data", None)) is not None:
        yield from (f"key {channel_of(curve)}" for curve in unbaked_curves(block))
        yield from (f"driver {channel_of(curve)}" for curve in animation.drivers)
        yield from (f"track {index}" for index in range(len(animation.nla_tracks)))


def _of_object(obj: Any) -> Iterator[str]:
    names = _of_any_block(obj)
    if peek(obj) is not None:
        values = own_state(obj).values
        baked = {f"property {property_name(path)}" for path in values if values[path] is None}
        names = (name for name in names if name not in baked)
        yield from (f"role {role}" for role in roles_of(obj))
    yield from names
    if obj.constraints:
        yield from numbered("constraint", obj.constraints)
    if obj.modifiers:
        yield from numbered("modifier", obj.modifiers)


def _of_data(block: Any) -> Iterator[tuple[str, object]]:
    if isinstance(block, Mesh):
        yield from _of_mesh(block)
    elif isinstance(block, Curve):
        yield "shape points", b"".join(map(_points_of, block.splines))
        yield from _of_settings("curve", block, ID)
    elif isinstance(block, Armature):
        yield "shape bones", column(block.bones, "tail_local", 3).tobytes()
    elif isinstance(block, NodeTree):
        yield from _of_nodes(block)
    elif not isinstance(block, bpy.types.Collection):
        yield from _of_settings("block", block, ID)
        if getattr(block, "node_tree", None) is not None:
            yield from _of_nodes(block.node_tree)
    if (shapes := getattr(block, "shape_keys", None)) is not None:
        yield "shape keys", len(shapes.key_blocks)


def _of_mesh(mesh: Any) -> Iterator[tuple[str, object]]:
    yield "shape counts", (len(mesh.vertices), len(mesh.edges), len(mesh.polygons))
    for attribute in mesh.attributes:
        # Selection is no edit, and the exposure map is repainted without a bake.
        if not attribute.name.startswith(".") and attribute.name != "material_index":
            layout = ATTRIBUTE_COLUMNS.get(attribute.data_type)
            yield (
                f"attribute {attribute.name}",
                layout and column(attribute.data, *layout).tobytes(),
            )
    if len(mesh.vertices) and len(mesh.vertices[0].groups):
        yield "shape weights", [each.weight for vertex in mesh.vertices for each in vertex.groups]


def _points_of(spline: Any) -> bytes:
    return (
        column(spline.points, "co", 4).tobytes() + column(spline.bezier_points, "co", 3).tobytes()
    )


def _of_nodes(tree: Any) -> Iterator[tuple[str, object]]:
    animated = {path for path, _ in fcurves.animated_channels(tree)}
    for node in tree.nodes:
        ramp = getattr(getattr(node, "color_ramp", None), "elements", ())
        yield f"node {node.name}", [(stop.position, *stop.color) for stop in ramp]
        yield from _of_settings(node.name, node, bpy.types.Node)
        for socket in (*node.inputs, *(node.outputs if not node.inputs else ())):
            value = getattr(socket, "default_value", None)
            if value is None or isinstance(value, ID):
                continue
            if not animated or socket.path_from_id("default_value") not in animated:
                yield f"setting {node.name} {socket.identifier}", _plain(value)
    for link in tree.links:
        yield f"link {link.to_node.name} {link.to_socket.identifier} {link.from_node.name}", None


def _of_settings(label: str, struct: Any, base: Any) -> Iterator[tuple[str, object]]:
    """The plain values that `struct` has beyond its `base` type's, less the animated ones."""
    animated = {path for path, _ in fcurves.animated_channels(struct)}
    for name in _settings_of(struct.__class__, base):
        if name not in animated:
            yield f"setting {label} {name}", _plain(getattr(struct, name))


@cache
def _settings_of(kind: Any, base: Any) -> list[str]:
    inherited = set(base.bl_rna.properties.keys())
    return [
        prop.identifier
        for prop in kind.bl_rna.properties
        if prop.identifier not in inherited
        and prop.type in ("BOOLEAN", "INT", "FLOAT", "ENUM")
        and not (prop.is_readonly or prop.is_runtime)
        and not prop.identifier.startswith(("texspace", "paint_", "use_nodes"))
    ]


def _plain(value: Any) -> object:
    if isinstance(value, set):
        return sorted(value)
    return value if isinstance(value, str) or not hasattr(value, "__len__") else value[:]


def _digest(value: object) -> str:
    return f"{zlib.crc32(value if isinstance(value, bytes) else repr(value).encode()):x}"
