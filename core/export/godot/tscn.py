"""Builds a Godot scene file."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count

import numpy as np

from ...numerics.arrays import Floats
from ...numerics.polylines import outside_holds
from .literals import Code, built, literal, numbers, transform
from .loops import loop_of

ADD_ON = "addons/encounter_kit"
NOT_IN_NAMES = re.compile(r'[.:@/"%\\\x00-\x1f\x7f-\x9f]')
UID_DIGITS = "abcdefghijklmnopqrstuvwxy012345678"
SAME_VALUE = 1e-5  # metres and radians, above the rounding of an export


@dataclass(eq=False)
class Node:
    """A `Node` among its properties is written as the path to that node."""

    name: str
    kind: str | Code  # a class, or a scene to instance
    properties: dict[str, object] = field(default_factory=dict)
    path: tuple[str, ...] = ()
    children: dict[str, "Node"] = field(default_factory=dict)

    def add(self, name: str, kind: str | Code, **properties: object) -> "Node":
        """Under `name`, or the nearest that Godot allows and no sibling has."""
        name = free_name(name, self.children)
        self.children[name] = Node(name, kind, properties, (*self.path, name))
        return self.children[name]


@dataclass(frozen=True, eq=False)
class Track:
    """A property over time. Values are (n,), or (n, 3) for a vector, or (n, 4, 4)."""

    name: str
    times: Floats
    values: np.ndarray[tuple[int, ...], np.dtype[np.generic]]

    @property
    def changes(self) -> bool:
        return bool(np.ptp(self.values.astype(float), axis=0).max() > SAME_VALUE)

    def is_back_at(self, time: float) -> bool:
        """Whether it is then as it began."""
        row = min(int(self.times.searchsorted(time - SAME_VALUE)), len(self.times) - 1)
        gap = np.diff(self.values[[0, row]].astype(float), axis=0)
        if self.name.startswith("rotation"):
            gap = np.sin(gap / 2)
        return bool(np.abs(gap).max() <= SAME_VALUE)

    def keys(self) -> dict[str, object]:
        is_stepped = self.values.dtype.kind in "bi"
        kept = outside_holds(self.values.astype(float)) & self.changes
        kept[0] = True
        times, values = self.times[kept], self.values[kept].astype(float)
        written: Sequence[object] = self.values[kept].tolist()
        if is_stepped:  # halfway between two samples, where rounding cannot matter
            times = np.append(0.0, (times[1:] + times[:-1]) / 2)
        elif values.ndim > 1:
            written = [transform(v) if v.ndim > 1 else numbers("Vector3", v) for v in values]
        return {
            "times": numbers("PackedFloat32Array", times),
            "update": int(is_stepped),
            "values": written,
        }


class Resources:
    """What a file refers to. Ids are digests, so equals are shared and an edit renumbers none."""

    def __init__(self, duration: float = 0.0) -> None:
        """`duration` is that of the frame range."""
        self._duration = duration
        self._external: dict[tuple[str, str], str] = {}
        self._blocks: dict[str, str] = {}

    def file(self, kind: str, path: str) -> Code:
        """`path` is from the project's folder."""
        key = self._external.setdefault((kind, path), _digest(path))
        return built("ExtResource", key)

    def script(self, name: str) -> Code:
        return self.file("Script", f"{ADD_ON}/{name}.gd")

    def add(self, kind: str, properties: Mapping[str, object]) -> Code:
        key = f"{kind}_{_digest(literal(properties))}"
        if key not in self._blocks:
            self._blocks[key] = _block("sub_resource", {"type": kind, "id": key}, properties)
        return built("SubResource", key)

    def animation(self, tracks: Sequence[Track], cycle: Mapping[str, float]) -> Code:
        """`cycle` is as in the export's rules."""
        end = max(float(track.times[-1]) for track in tracks)
        properties: dict[str, object] = {"length": round(end + 1e-3, 6)}
        for index, track in enumerate(tracks):
            properties |= {
                f"tracks/{index}/type": "value",
                f"tracks/{index}/path": built("NodePath", f".:{track.name}"),
                f"tracks/{index}/interp": 1,
                f"tracks/{index}/keys": track.keys(),
            }
        is_back = all(track.is_back_at(self._duration) for track in tracks)
        if loop := loop_of(cycle, self._duration, ends_as_begun=is_back):
            properties["metadata/cycle"] = loop
        return self.add("Animation", properties)

    def blocks(self) -> list[str]:
        return [
            _block("ext_resource", {"type": kind, "path": f"res://{path}", "id": key}, {})
            for (kind, path), key in self._external.items()
        ] + [*self._blocks.values()]


def scene_text(root: Node, resources: Resources, path: str = "", comment: str = "") -> bytes:
    """With its `path`, it gets an id that stays the same when it is written again."""
    header = _block("gd_scene", {"format": 3} | ({"uid": _uid(path)} if path else {}), {})
    blocks = [header + (f"; {comment}\n" if comment else ""), *resources.blocks()]
    waiting = [root]
    while waiting:
        blocks.append(_node_block(node := waiting.pop()))
        waiting += reversed(node.children.values())
    return "\n".join(blocks).encode(errors="replace")


def resource_text(properties: Mapping[str, object], resources: Resources) -> bytes:
    header = _block("gd_resource", {"type": "Resource", "format": 3}, {})
    return "\n".join([header, *resources.blocks(), _block("resource", {}, properties)]).encode()


def free_name(wanted: str, taken: Mapping[str, object] | set[str]) -> str:
    name = NOT_IN_NAMES.sub("_", wanted).strip() or "_"
    names = (f"{name}_{number}" if number > 1 else name for number in count(1))
    return next(one for one in names if one not in taken)


def _node_block(node: Node) -> str:
    header: dict[str, object] = {"name": node.name}
    if isinstance(node.kind, str):
        header["type"] = node.kind
    if node.path:
        header["parent"] = "/".join(node.path[:-1]) or "."
    links = {name: value for name, value in node.properties.items() if isinstance(value, Node)}
    if links:
        header["node_paths"] = built("PackedStringArray", *links)
    if isinstance(node.kind, Code):
        header["instance"] = node.kind
    paths = {
        name: built("NodePath", "/".join([".."] * len(node.path) + [*other.path]))
        for name, other in links.items()
    }
    return _block("node", header, node.properties | paths)


def _block(tag: str, header: Mapping[str, object], properties: Mapping[str, object]) -> str:
    fields = "".join(f" {name}={literal(value)}" for name, value in header.items())
    lines = (f"{name} = {literal(v)}\n" for name, v in properties.items() if v is not None)
    return f"[{tag}{fields}]\n{''.join(lines)}"


def _digest(text: str) -> str:
    return hashlib.sha1(text.encode(errors="replace")).hexdigest()[:12]


def _uid(path: str) -> str:
    number = int.from_bytes(hashlib.sha1(path.encode()).digest()[:8], "big") >> 1
    digits = ""
    while number:
        number, digit = divmod(number, len(UID_DIGITS))
        digits = UID_DIGITS[digit] + digits
    return f"uid://{digits}"
