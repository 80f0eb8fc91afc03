"""Builds shader and geometry node trees from expressions."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import bpy

COLUMN_WIDTH, ROW_HEIGHT = 220, 240

Input: TypeAlias = "Socket | float | tuple[float, ...]"


@dataclass(frozen=True)
class Socket:
    """A node's output. Arithmetic on it adds Math or Vector Math nodes."""

    graph: "Graph"
    output: Any

    def __getitem__(self, name: str) -> "Socket":
        """Another output of the same node."""
        return Socket(self.graph, self.output.node.outputs[name])

    def __add__(self, other: Input) -> "Socket":
        return self.graph.math("ADD", self, other)

    def __sub__(self, other: Input) -> "Socket":
        return self.graph.math("SUBTRACT", self, other)

    def __rsub__(self, other: Input) -> "Socket":
        return self.graph.math("SUBTRACT", other, self)

    def __mul__(self, other: Input) -> "Socket":
        return self.graph.math("MULTIPLY", self, other)

    def __truediv__(self, other: Input) -> "Socket":
        return self.graph.math("DIVIDE", self, other)

    def __lt__(self, other: Input) -> "Socket":
        return self.graph.math("LESS_THAN", self, other)

    def __gt__(self, other: Input) -> "Socket":
        return self.graph.math("GREATER_THAN", self, other)

    def remap(self, given: tuple[Input, Input], to: tuple[Input, Input]) -> "Socket":
        """Smoothly from one range to the other. The ends hold."""
        return self.graph.node(
            "ShaderNodeMapRange", self, *given, *to, interpolation_type="SMOOTHSTEP"
        )


def new_modifier_tree(name: str) -> Any:
    """An empty geometry node group that takes and gives geometry."""
    tree: Any = bpy.data.node_groups.new(name, "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    return tree


class Graph:
    def __init__(self, tree: Any) -> None:
        self.tree = tree
        tree.nodes.clear()

    def node(self, kind: str, *inputs: Any, **named: Any) -> Socket:
        """A new node's first output. Capitalised keywords are inputs, with _ for a space."""
        node = self.tree.nodes.new(kind)
        for name, value in named.items():
            if name.islower():
                setattr(node, name, value)
        shown = [socket for socket in node.inputs if socket.enabled]
        for socket, value in zip(shown, inputs, strict=False):
            self._feed(socket, value)
        for name, value in named.items():
            if not name.islower():
                self._feed(next(s for s in shown if s.name == name.replace("_", " ")), value)
        return Socket(self, next((socket for socket in node.outputs if socket.enabled), None))

    def math(self, operation: str, *inputs: Input) -> Socket:
        on_vectors = any(
            value.output.type in ("VECTOR", "RGBA")
            if isinstance(value, Socket)
            else isinstance(value, tuple)
            for value in inputs
        )
        kind = "ShaderNodeVectorMath" if on_vectors else "ShaderNodeMath"
        return self.node(kind, *inputs, operation=operation)

    def read(self, attribute: str, kind: str = "FLOAT") -> Socket:
        return self.node("GeometryNodeInputNamedAttribute", attribute, data_type=kind)

    def store(self, geometry: Socket, name: str, value: Input, domain: str = "POINT") -> Socket:
        kind = "GeometryNodeStoreNamedAttribute"
        return self.node(kind, geometry, Name=name, Value=value, domain=domain)

    def vector(self, x: Input, y: Input, z: Input) -> Socket:
        return self.node("ShaderNodeCombineXYZ", x, y, z)

    def ramp(self, share: Input, colors: Sequence[tuple[float, Sequence[float]]]) -> Socket:
        """The colour at `share`, from rising positions and the RGB at each."""
        color = self.node("ShaderNodeValToRGB", share)
        stops = color.output.node.color_ramp.elements
        stops.remove(stops[1])
        for index, (position, rgb) in enumerate(colors):
            stop = stops.new(position) if index else stops[0]
            stop.position, stop.color = position, (*rgb, 1.0)
        return color

    def arrange(self) -> None:
        """Lays the nodes out in columns, each to the left of all that it feeds."""
        columns = dict.fromkeys(self.tree.nodes, 0)
        # A link is made after all links into the node that it comes from.
        for link in reversed(self.tree.links):
            columns[link.from_node] = max(columns[link.from_node], columns[link.to_node] + 1)
        rows: Counter[int] = Counter()
        places: list[int] = []
        for column in columns.values():
            places += [-COLUMN_WIDTH * column, -ROW_HEIGHT * rows[column]]
            rows[column] += 1
        self.tree.nodes.foreach_set("location", places)
        self.tree.nodes.foreach_set("select", [False] * len(columns))

    def _feed(self, socket: Any, value: Any) -> None:
        if isinstance(value, Socket):
            self.tree.links.new(value.output, socket)
        elif isinstance(value, list):
            for each in value:
                self._feed(socket, each)
        elif socket.type == "VECTOR" and not isinstance(value, tuple):
            socket.default_value = (value,) * 3
        else:
            socket.default_value = value
