"""Finishes a still .glb from Blender's exporter: brings it to metres and gives it clips."""

import json
import struct
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from ..numerics.arrays import Floats, unit
from ..numerics.polylines import interpolated
from ..numerics.rotations import quaternions_of, rotations_of, without_sign_flips

CLIP_NAME = "Encounter"
ID_EXTRA = "encounter_id"
# Godot cannot import a node that rests at a scale of 0. Keys may still be 0.
HIDDEN_SCALE = 1e-4
FLOAT = 5126
WIDTHS = {"SCALAR": 1, "VEC3": 3, "VEC4": 4, "MAT4": 16}


@dataclass(frozen=True, eq=False)
class Channel:
    """Keys for one node, in metres on glTF's axes.

    An object's are in the world. A bone's are offsets from its rest, on its own axes.
    """

    owner: str
    path: Literal["translation", "rotation", "scale"]
    times: Floats  # (n,), ascending
    values: Floats  # (n, 3), or (n, 4) as x, y, z, w
    is_stepped: bool = False
    bone: str = ""


class Glb:
    def __init__(self, data: bytes) -> None:
        (json_length,) = struct.unpack_from("<I", data, 12)
        self.gltf: dict[str, Any] = json.loads(data[20 : 20 + json_length])
        self.buffer = bytearray(data[28 + json_length :])

    def rescale(self, factor: float) -> None:
        """Scales the data itself, since a scaled root node upsets engines' physics."""
        for node in self.gltf.get("nodes", ()):
            if "translation" in node:
                node["translation"] = [value * factor for value in node["translation"]]
        for index in {
            primitive["attributes"]["POSITION"]
            for mesh in self.gltf.get("meshes", ())
            for primitive in mesh["primitives"]
        }:
            positions = self._view(index)
            positions *= factor
            self.gltf["accessors"][index].update(_bounds(positions))
        for index in {skin["inverseBindMatrices"] for skin in self.gltf.get("skins", ())}:
            self._view(index)[:, 12:15] *= factor

    def repeat(self, copies: Mapping[str, Sequence[Mapping[str, str]]]) -> None:
        """Copies root nodes, by name, with all under them. Each copy renames some of its nodes.

        Copies share meshes, and get skins of their own.
        """
        nodes, roots = self.gltf.get("nodes", []), self._roots()
        for root in list(roots):
            family = [root]
            for index in family:
                family += nodes[index].get("children", ())
            for names in copies.get(nodes[root].get("name"), ()):
                twins = {index: len(nodes) + place for place, index in enumerate(family)}
                nodes += [self._twin(nodes[index], twins, names) for index in family]
                roots.append(twins[root])

    def animate(
        self,
        channels: Iterable[Channel],
        duration: float,
        rest_time: float = 0.0,
        clip: str = CLIP_NAME,
    ) -> None:
        """Adds a clip, cut to the time from 0 to `duration`. Objects rest as at `rest_time`."""
        nodes, parents = self._find_nodes()
        for channel in channels:
            if (index := nodes.get((channel.owner, channel.bone))) is not None:
                if not channel.bone:
                    self._move_to_root(index, parents)
                self.key(index, channel, duration, rest_time, clip)

    def key(
        self, index: int, channel: Channel, duration: float, rest_time: float, clip: str = CLIP_NAME
    ) -> None:
        """As `animate`, for one node where it is in the hierarchy."""
        node, (times, values) = self.gltf["nodes"][index], _clipped(channel, duration)
        if channel.bone:
            values = _from_rest(node, channel.path, values)
        else:
            _rest(node, channel, rest_time)
        clips = self.gltf.setdefault("animations", [])
        if not clips or clips[-1]["name"] != clip:
            clips.append({"name": clip, "channels": [], "samplers": []})
        samplers, target = clips[-1]["samplers"], {"node": index, "path": channel.path}
        clips[-1]["channels"].append({"sampler": len(samplers), "target": target})
        samplers.append(
            {
                "input": self._add(times[:, None]),
                "output": self._add(values),
                "interpolation": "STEP" if channel.is_stepped else "LINEAR",
            }
        )

    def place(self, channels: Iterable[Channel]) -> None:
        """Rests objects that the clip moves on the first keys of `channels`."""
        nodes, _ = self._find_nodes()
        for channel in channels:
            if (channel.owner, "") in nodes:
                _rest(self.gltf["nodes"][nodes[channel.owner, ""]], channel, channel.times[0])

    def add_empties(self, names: Iterable[str]) -> None:
        for name in names:
            self.add_node({"name": name}, None)

    def add_node(self, node: dict[str, Any], parent: int | None) -> int:
        nodes, scene = self.gltf.setdefault("nodes", []), self._scene()
        holder, key = (scene, "nodes") if parent is None else (nodes[parent], "children")
        holder.setdefault(key, []).append(len(nodes))
        nodes.append(node)
        return len(nodes) - 1

    def take_meshes(self, names: Sequence[str]) -> list[int | None]:
        """Removes these childless roots, before anything is keyed. Returns the mesh of each."""
        nodes, taken = self.gltf.pop("nodes", []), set(names)
        kept = [index for index, node in enumerate(nodes) if node.get("name") not in taken]
        numbers = {old: new for new, old in enumerate(kept)}
        for holder in (self._scene(), *nodes, *self.gltf.get("skins", ())):
            for key in holder.keys() & {"nodes", "children", "joints"}:
                holder[key] = [numbers[index] for index in holder[key] if index in numbers]
        self.gltf["nodes"] = [nodes[index] for index in kept]
        meshes = {node.get("name"): node.get("mesh") for node in nodes}
        return [meshes.get(name) for name in names]

    def detach(self, names: Iterable[str]) -> None:
        """Takes these objects from their parents, for a reader that places them itself."""
        nodes, parents = self._find_nodes()
        for name in names:
            if (name, "") in nodes:
                self._move_to_root(nodes[name, ""], parents)

    def mark(self, ids: Mapping[str, str]) -> None:
        """Gives each object's node, by name, its id as an extra: importers change names."""
        for (owner, bone), index in self._find_nodes()[0].items():
            if owner in ids and not bone:
                self.gltf["nodes"][index].setdefault("extras", {})[ID_EXTRA] = ids[owner]

    def chunks(self) -> list[bytes]:
        """The file, in pieces to write one after another."""
        binary = []
        if self.buffer:
            self.gltf["buffers"] = [{"byteLength": len(self.buffer)}]
            binary = [struct.pack("<I4s", len(self.buffer), b"BIN\0"), bytes(self.buffer)]
        text = json.dumps(self.gltf, separators=(",", ":"), allow_nan=False).encode()
        text += b" " * (-len(text) % 4)
        total = 20 + len(text) + sum(map(len, binary))
        return [struct.pack("<4sIII4s", b"glTF", 2, total, len(text), b"JSON"), text, *binary]

    def _scene(self) -> dict[str, Any]:
        scene: dict[str, Any] = self.gltf["scenes"][self.gltf.get("scene", 0)]
        return scene

    def _roots(self) -> list[int]:
        roots: list[int] = self._scene().get("nodes", [])
        return roots

    def _twin(
        self, node: dict[str, Any], twins: dict[int, int], names: Mapping[str, str]
    ) -> dict[str, Any]:
        twin = node | {"name": names.get(node["name"], node["name"])}
        if "children" in node:
            twin["children"] = [twins[child] for child in node["children"]]
        if "skin" in node:
            skins = self.gltf["skins"]
            skin, twin["skin"] = skins[node["skin"]], len(skins)
            joints = [twins[joint] for joint in skin["joints"]]
            skins.append({"inverseBindMatrices": skin["inverseBindMatrices"], "joints": joints})
        return twin

    def _find_nodes(self) -> tuple[dict[tuple[str, str], int], dict[int, int]]:
        """Each node by its object's and bone's names, and each node's parent."""
        nodes = self.gltf.get("nodes", ())
        joints = {joint for skin in self.gltf.get("skins", ()) for joint in skin["joints"]}
        parents = {
            child: index for index, node in enumerate(nodes) for child in node.get("children", ())
        }
        found: dict[tuple[str, str], int] = {}
        # Roots first: the contents of an instanced collection repeat their objects' names.
        waiting = list(self._roots())
        for index in waiting:
            waiting += nodes[index].get("children", ())
            owner = index
            while owner in joints and owner in parents:
                owner = parents[owner]
            bone = nodes[index].get("name") if index in joints else ""
            found.setdefault((nodes[owner].get("name"), bone), index)
        return found, parents

    def _move_to_root(self, index: int, parents: dict[int, int]) -> None:
        if index in parents:
            parent = self.gltf["nodes"][parents.pop(index)]
            parent["children"].remove(index)
            if not parent["children"]:
                del parent["children"]
            self._roots().append(index)

    def _view(self, index: int) -> Floats:
        """A float accessor's values (n, width), writable in place."""
        accessor = self.gltf["accessors"][index]
        view = self.gltf["bufferViews"][accessor["bufferView"]]
        start = view.get("byteOffset", 0) + accessor.get("byteOffset", 0)
        width = WIDTHS[accessor["type"]]
        flat = np.frombuffer(self.buffer, "<f4", accessor["count"] * width, start)
        return flat.reshape(-1, width)

    def _add(self, values: Floats) -> int:
        """Stores `values` (n, 1, 3 or 4), and gives their accessor."""
        stored = np.ascontiguousarray(values, dtype="<f4")
        views = self.gltf.setdefault("bufferViews", [])
        views.append({"buffer": 0, "byteOffset": len(self.buffer), "byteLength": stored.nbytes})
        self.buffer += stored.tobytes()
        kind = next(name for name, width in WIDTHS.items() if width == stored.shape[1])
        accessors = self.gltf.setdefault("accessors", [])
        accessors.append(
            {"bufferView": len(views) - 1, "componentType": FLOAT, "count": len(stored)}
            | {"type": kind}
            | (_bounds(stored) if kind == "SCALAR" else {})
        )
        return len(accessors) - 1


def _bounds(values: Floats) -> dict[str, list[float]]:
    return {"min": values.min(axis=0).tolist(), "max": values.max(axis=0).tolist()}


def _clipped(channel: Channel, duration: float) -> tuple[Floats, Floats]:
    """The channel's keys with one at each end of the clip, and none that float32 would merge."""
    inside = channel.times[(channel.times > 0) & (channel.times < duration)]
    exact = np.concatenate([[0.0], inside, [duration]])
    stored = exact.astype(np.float32)
    times = exact[np.append(stored[1:] > stored[:-1], True)]
    return times, _values_at(channel, times)


def _values_at(channel: Channel, times: Floats) -> Floats:
    if channel.is_stepped:
        return channel.values.take(
            np.searchsorted(channel.times, times, "right") - 1, 0, mode="clip"
        )
    values = interpolated(times, channel.times, channel.values)
    return unit(values) if channel.path == "rotation" else values


def _from_rest(bone: dict[str, Any], path: str, offsets: Floats) -> Floats:
    rest = rotations_of(np.roll(bone.get("rotation", (0.0, 0.0, 0.0, 1.0)), 1))
    if path == "rotation":
        turns = rest @ rotations_of(np.roll(offsets, 1, axis=-1))
        return without_sign_flips(np.roll(quaternions_of(turns), -1, axis=-1))
    return offsets if path == "scale" else offsets @ rest.T + bone.get("translation", 0.0)


def _rest(node: dict[str, Any], channel: Channel, time: float) -> None:
    (value,) = _values_at(channel, np.array([time]))
    hidden = channel.path == "scale" and not value.all()
    node[channel.path] = [HIDDEN_SCALE] * 3 if hidden else value.tolist()
