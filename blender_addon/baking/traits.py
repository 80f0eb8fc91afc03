"""All that Blender stores for a data-block, so that the user's work shows against what a bake left.

Traits are the same on every frame, after a rename, and whatever is selected.
"""

import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import compress
from typing import Any

import bpy
import numpy as np
from bpy import types
from bpy.types import ID, Object

from ..animation import fcurves, groups
from ..animation.channels import own_state
from ..animation.fcurves import channel_of
from ..reading.digests import digest_of
from ..scene.meshes import column
from ..scene.rna import PLAIN, Layout, Names, layout_of, plain, read_columns, stored_properties
from ..scene.settings import peek

Row = tuple[Names, tuple[Any, ...]]  # the names and the values of one struct
# By path, such as "", ".display" or ".modifiers[NodesModifier 1]". One that ends in a bracket is
# a member, which the user can add or remove. Whether any other is there is up to Blender.
Traits = dict[str, Row]

KEEPS_SETTINGS_APART = bpy.app.version >= (5, 0, 0)
ANIMATED = "<animated>"  # in place of a value
SETTING = ("setting",)  # the names of the row of an add-on's setting
ACTION, CURVES, DRIVERS, SLOTS = ".action", ".curves", ".animation_data.drivers", ".slots"
IN_BULK = ("points", "bezier_points", "data", "keyframe_points", "sampled_points", "vertex_groups")
# What is read in another way than by walking into it.
READ_APART = (
    *("animation_data", "pose", "material_slots", "materials", "inputs", "outputs", "links"),
    *("properties", "events"),
)
SELECTION = (".select_", ".hide_", ".vs.", ".es.", ".uv_select_", ".sculpt_")  # mesh attributes
OPTIONAL = (".", "sharp_", "material_index", "uv_seam")  # Edit Mode adds and drops them, if empty


def traits_of(blocks: Iterable[Any]) -> dict[Any, Traits]:
    blocks = list(blocks)
    reader = _Reader({obj.data for obj in blocks if isinstance(obj, Object) and obj.vertex_groups})
    return {block: reader.read(block) for block in blocks}


def geometry_of(obj: Any) -> Traits:
    """Only what a mesh object has on its vertices, edges and faces, which is quicker."""
    return _Reader({obj.data} if obj.vertex_groups else set()).read_geometry(obj.data)


def digest_of_copies(blocks: Iterable[Any], but: Names = ()) -> str:
    """Changes with whatever copies would hold, `but` these values of the first block."""
    described = []
    for index, traits in enumerate(traits_of(blocks).values()):
        for path, row in traits.items():
            # A copy has no roles, follows its original's data, and is keyed by its bake.
            if not path.startswith((property_path("encounter"), ACTION, CURVES)):
                left_out = ("data", *(() if index or path else but))
                kept = (v for name, v in zip(*row, strict=True) if name not in left_out)
                described.append([path, *kept])
    return digest_of(described)[:8]


def members(path: str, items: Iterable[Any]) -> dict[str, Any]:
    """By path. A name can change, so each goes by its place among those of its type."""
    counts: Counter[str] = Counter()
    found = {}
    for item in items:
        counts[kind := type(item).__name__] += 1
        has_channel = kind == "FCurve" and not _drives_a_node(item)
        label = channel_of(item) if has_channel else f"{kind} {counts[kind]}"
        found[f"{path}[{label}]"] = item
    return found


def _drives_a_node(curve: Any) -> bool:
    """Its path then holds the node's name."""
    return curve.driver is not None and curve.data_path.startswith("nodes[")


def property_path(name: str) -> str:
    return f'["{name}"]'


def slots_of(block: Any) -> dict[str, Any]:
    """The materials that the block itself holds, by path."""
    if not isinstance(block, Object):
        return {f"{SLOTS}[{n}]": each for n, each in enumerate(getattr(block, "materials", ()))}
    slots = enumerate(block.material_slots)
    return {f"{SLOTS}[{n}]": slot.material for n, slot in slots if slot.link == "OBJECT"}


def unbaked_curves(block: Any) -> list[Any]:
    taken_over = isinstance(block, Object) and peek(block) is not None
    curves = own_state(block).curves if taken_over else fcurves.curves_of(block)
    return [curve for curve in curves if not groups.is_baked(curve)]


class _Reader:
    """Good until the file, or the add-ons that are enabled, change."""

    def __init__(self, skinned: set[Any]) -> None:
        self._skinned = skinned
        self._registered: dict[type, tuple[set[str], dict[str, str]]] = {}
        self._rest_poses: dict[Any, Traits] = {}
        self._traits: Traits = {}
        self._animated: dict[Any, set[str]] = {}

    def read(self, block: Any) -> Traits:
        self._traits, self._animated = {}, {}
        self._struct("", block, ())
        if isinstance(block, Object) and block.type == "ARMATURE":
            self._pose(block)
        return self._traits

    def read_geometry(self, mesh: Any) -> Traits:
        self._geometry(mesh)
        return self._traits

    def _row(self, path: str, values: dict[str, Any]) -> None:
        self._traits[path] = tuple(values), tuple(values.values())

    def _struct(self, path: str, struct: Any, within: tuple[type, ...]) -> None:
        kind = struct.__class__
        layout, is_block, read_rest = _plan_for(kind)
        if is_block and (animation := getattr(struct, "animation_data", None)) is not None:
            self._animation(path, struct, animation)
        names, values = layout.names, layout.values(struct)
        if struct in self._animated:
            for name in self._animated[struct].intersection(names):
                values[names.index(name)] = ANIMATED
        if layout.structs or layout.collections:
            parts = layout.parts(struct)
            names += layout.structs
            values += [part is not None for part in parts[: len(layout.structs)]]
            if kind not in within and kind is not types.Scene:
                self._parts(path, layout, parts, (*within, kind))
        self._traits[path] = names, tuple(values)
        if read_rest is not None:
            read_rest(self, path, struct)

    def _parts(self, path: str, layout: Layout, parts: Any, within: tuple[type, ...]) -> None:
        for name, part in compress(zip(layout.structs + layout.collections, parts), parts):  # noqa: B905
            if name in layout.structs:
                self._struct(f"{path}.{name}", part, within)
            else:
                self._collection(f"{path}.{name}", part, within)

    def _collection(self, path: str, items: Any, within: tuple[type, ...]) -> None:
        if path.rpartition(".")[2] in IN_BULK:
            self._row(f"{path}[all]", _digests(items))
            return
        for member, item in members(path, items).items():
            if item is None or isinstance(item, ID):
                self._row(member, {"value": item})
            else:
                self._struct(member, item, within)

    def _block(self, path: str, block: Any) -> None:
        self._custom_properties(path, block)
        self._add_on_settings(path, block)
        for slot, material in slots_of(block).items():
            self._row(path + slot, {"material": material})
        if isinstance(block, types.Mesh):
            self._geometry(block)
        elif isinstance(block, types.NodeTree):
            self._links(path, block)
        elif isinstance(block, types.Action) and not path:
            for index, source in enumerate(fcurves.Source.all_in(block)):
                self._curves(f"{CURVES} {index}", source.curves())
        elif isinstance(block, types.Scene):
            self._collection(".timeline_markers", block.timeline_markers, ())

    def _animation(self, path: str, block: Any, animation: Any) -> None:
        """Notes which values are animated, before they are read."""
        for data_path in {curve.data_path for curve in fcurves.played_curves(block)}:
            try:
                holder, name = _holder_of(block, data_path)
            except ValueError:  # the curve of something that is gone
                continue
            self._animated.setdefault(holder, set()).add(name)
        for curve in filter(_drives_a_node, animation.drivers):
            self._animated[curve] = {"data_path"}
        if not isinstance(block, Object):
            self._struct(f"{path}.animation_data", animation, ())
            return
        # Which action an object plays is no trait: a bake swaps a shared one for a copy.
        self._animated[animation] = {"action"}
        self._struct(f"{path}.animation_data", animation, ())
        if (action := animation.action) is not None:
            self._struct(ACTION, action, ())
        self._curves(CURVES, unbaked_curves(block))

    def _curves(self, path: str, curves: list[Any]) -> None:
        for member, curve in members(path, curves).items() if curves else ():
            self._row(member, {"keys": fcurves.whole_digest(curve)})

    def _registered_on(self, kind: Any) -> tuple[set[str], dict[str, str]]:
        """The names that add-ons have given the type, and the type of each that the user sets."""
        if kind not in self._registered:
            added = {prop.identifier for prop in kind.bl_rna.properties if prop.is_runtime}
            shown = (prop for prop in stored_properties(kind.bl_rna) if not prop.is_hidden)
            settings = [p for p in shown if p.is_runtime and p.identifier not in READ_APART]
            # Blender calls a read-out set, as soon as its group has been looked at.
            settings = [p for p in settings if not p.is_readonly or hasattr(p, "fixed_type")]
            self._registered[kind] = added, {prop.identifier: prop.type for prop in settings}
        return self._registered[kind]

    def _custom_properties(self, path: str, struct: Any) -> None:
        added, animated = self._registered_on(type(struct))[0], self._animated.get(struct, ())
        for name, value in struct.items():
            if name in added:
                continue
            member = property_path(name)
            if member in animated:
                # The bake that keys it has made it, or its curve tells that the user has.
                continue
            if hasattr(value, "to_dict"):
                self._group(path + member, value)
                continue
            has_ui = type(value) in (float, int, str, bool) or hasattr(value, "typecode")
            shown = struct.id_properties_ui(name).as_dict() if has_ui else {}
            values: tuple[Any, ...] = value, *shown.values()
            if not PLAIN.issuperset(map(type, values)):
                values = plain(values)
            self._traits[path + member] = ("value", *shown), values
        # From 5.0 on, the settings of an add-on that is off lie apart from custom properties.
        if KEEPS_SETTINGS_APART and (apart := struct.bl_system_properties_get()):
            # A file from 4.x has a dead copy of each custom property there.
            names = set(apart.keys()).difference(added, struct.keys())
            self._group(path, {name: apart[name] for name in names})

    def _group(self, path: str, group: Any) -> None:
        """By the same paths as `_add_on_settings`, which it may hold while an add-on is off."""
        for name, value in group.items():
            if hasattr(value, "to_dict"):
                self._group(path + property_path(name), value)
            else:
                self._row(path + property_path(name), {"value": plain(value)})

    def _add_on_settings(self, path: str, struct: Any) -> None:
        """Only those that were set: merely looking at a group of them stores it."""
        kinds = self._registered_on(type(struct))[1]
        for name in filter(struct.is_property_set, kinds):
            member, value = path + property_path(name), getattr(struct, name)
            if kinds[name] == "COLLECTION":
                for index, item in enumerate(value):
                    self._add_on_settings(f"{member}[{index}]", item)
            elif isinstance(value, types.PropertyGroup):
                self._add_on_settings(member, value)
            elif name not in self._animated.get(struct, ()):
                self._traits[member] = SETTING, (plain(value),)

    def _geometry(self, mesh: Any) -> None:
        starts = column(mesh.polygons, "loop_start", dtype=np.int32)
        shape = {"faces": zlib.crc32(starts.tobytes()), "weights": 0}
        if mesh in self._skinned:
            weights = [(v.index, g.group, g.weight) for v in mesh.vertices for g in v.groups]
            shape["weights"] = zlib.crc32(np.array(weights).tobytes())
        self._row(".shape", shape)
        driven = {data_path.partition(".data[")[0] for data_path in self._animated.get(mesh, ())}
        for attribute in mesh.attributes:
            name = attribute.name
            if name.startswith(SELECTION):
                continue
            digest: object = ANIMATED
            if f'attributes["{name}"]' not in driven:
                values = b"".join(read_columns(attribute.data).values())
                if name.startswith(OPTIONAL) and not values.strip(b"\0"):
                    continue
                digest = zlib.crc32(values)
            self._row(f".attributes[{name}]", {"domain": attribute.domain, "values": digest})

    def _sockets(self, path: str, node: Any) -> None:
        self._row(
            f"{path}.sockets",
            {
                socket.identifier: ANIMATED if socket in self._animated else plain(value)
                for socket in node.inputs or node.outputs
                if (value := getattr(socket, "default_value", ANIMATED)) is not ANIMATED
            },
        )

    def _links(self, path: str, tree: Any) -> None:
        nodes = {node: member for member, node in members("", tree.nodes).items()}
        for link in tree.links:
            source, sink = link.from_node, link.to_node
            start = f"{nodes[source]} {_socket_label(link.from_socket, source.outputs)}"
            end = f"{nodes[sink]} {_socket_label(link.to_socket, sink.inputs)}"
            self._row(f"{path}.links[{start} {end}]", {"is_muted": link.is_muted})

    def _node_inputs(self, path: str, modifier: Any) -> None:
        """From 5.2 on each input is a struct; before, an ID property of the modifier."""
        values = {}
        if hasattr(modifier, "properties"):
            inputs = getattr(modifier.properties, "inputs", None)
            for name in _names_in(inputs) if inputs else ():
                socket = getattr(inputs, name)
                for part in _names_in(socket):
                    is_animated = part in self._animated.get(socket, ())
                    value = ANIMATED if is_animated else plain(getattr(socket, part))
                    values[name if part == "value" else f"{name}_{part}"] = value
        else:
            for name, value in modifier.items():
                is_animated = property_path(name) in self._animated.get(modifier, ())
                values[name] = ANIMATED if is_animated else plain(value)
        self._row(f"{path}.inputs", values)

    def _bone(self, path: str, bone: Any) -> None:
        self._custom_properties(path, bone)
        # Rounded, as Edit Mode works the matrix out anew.
        rest = np.append(np.array(bone.matrix_local), bone.length).round(4).tolist()
        self._row(f"{path}.rest", {"place": tuple(rest), "has_parent": bool(bone.parent)})

    def _pose(self, rig: Any) -> None:
        """A new rig has none until it is evaluated, and then the same as any of its armature."""
        if rig.pose is not None:
            self._struct(".pose", rig.pose, ())
            return
        if rig.data not in self._rest_poses:
            rig.data = rig.data  # builds it
            reader = _Reader(set())
            reader._struct(".pose", rig.pose, ())
            self._rest_poses[rig.data] = reader._traits
        self._traits |= self._rest_poses[rig.data]


@cache
def _plan_for(kind: Any) -> tuple[Layout, bool, Callable[[_Reader, str, Any], None] | None]:
    """A type's layout, whether it is a data-block, and what reads the rest of it."""
    readers = {
        ID: _Reader._block,
        types.Node: _Reader._sockets,
        types.NodesModifier: _Reader._node_inputs,
        types.PoseBone: _Reader._custom_properties,
        types.Bone: _Reader._bone,
    }
    read_rest = next((each for base, each in readers.items() if issubclass(kind, base)), None)
    # A mesh's own collections are all views of its attributes.
    views = layout_of(kind).collections if kind is types.Mesh else ()
    return layout_of(kind, READ_APART + views), issubclass(kind, ID), read_rest


def _socket_label(socket: Any, sockets: Any) -> str:
    """The same in every Blender, which renames sockets, and drops suffixes such as `_INT`."""
    stem = socket.identifier.partition("_")[0]
    alike = (each for each in sockets if each.identifier.partition("_")[0] == stem)
    return f"{stem} {[each for each in alike if each.enabled or each == socket].index(socket)}"


def _names_in(struct: Any) -> list[str]:
    return [prop.identifier for prop in stored_properties(struct.bl_rna)]


def _digests(points: Any) -> dict[str, int]:
    return {name: zlib.crc32(values) for name, values in read_columns(points).items()}


def _holder_of(block: Any, data_path: str) -> tuple[Any, str]:
    """The struct that has an animated value, and its name there."""
    if isinstance(block, types.Mesh) and data_path.startswith("attributes["):
        return block, data_path
    if data_path.endswith('"]'):
        cut = data_path.rfind('["')
        head, name = data_path[:cut], property_path(fcurves.property_name(data_path[cut:]) or "")
    else:
        head, _, name = data_path.rpartition(".")
    return block.path_resolve(head) if head else block, name


def blocks_in(values: Iterable[Any]) -> Iterator[ID]:
    for value in values:
        if isinstance(value, tuple):
            yield from blocks_in(value)
        elif isinstance(value, ID):
            yield value
