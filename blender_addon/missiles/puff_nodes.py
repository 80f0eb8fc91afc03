"""The node group that turns a mesh of points into smoke and fire, by `core.missiles.puffs`."""

from typing import Any

import bpy
from bpy.types import NodeTree

from .node_graph import Graph, Socket

INPUTS = (
    ("Wind", "NodeSocketVector", "How far the smoke is blown in a second"),
    ("Thickness", "NodeSocketFloat", "Scales every puff"),
)
SMOKE, FIRE, FLAME = range(3)  # material slots
# The dot hides it: it changes with the frame, and is no edit of the user's.
CLOCKS = ".clock"
BIRTH_SIZE = 0.2  # of a puff's swollen radius
FADES_FROM = 0.5  # of its life
FLAME_RADIUS = 0.085  # of the flame's length


def new_puff_nodes() -> NodeTree:
    tree: Any = bpy.data.node_groups.new("Missile Puffs", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    for name, kind, description in INPUTS:
        tree.interface.new_socket(name, description=description, socket_type=kind)
    thickness = tree.interface.items_tree["Thickness"]
    thickness.default_value, thickness.min_value = 1.0, 0.0

    graph = Graph(tree)
    given = graph.node("NodeGroupInput")
    points = _living(graph, given)
    parts = [_puffs(graph, points, given), _flames(graph, points, given)]
    graph.node("NodeGroupOutput", graph.node("GeometryNodeJoinGeometry", parts))
    graph.arrange()
    made: NodeTree = tree
    return made


def _read(graph: Graph, name: str, kind: str = "FLOAT") -> Socket:
    return graph.node("GeometryNodeInputNamedAttribute", name, data_type=kind)


def _stored(graph: Graph, points: Socket, name: str, value: Socket) -> Socket:
    kind = "FLOAT_VECTOR" if value.output.type == "VECTOR" else "FLOAT"
    return graph.node(
        "GeometryNodeStoreNamedAttribute", points, data_type=kind, Name=name, Value=value
    )


def _living(graph: Graph, mesh: Socket) -> Socket:
    """The puffs that are born and not yet gone, with their `age` in seconds."""
    clock = graph.node(
        "GeometryNodeFieldAtIndex",
        Index=_read(graph, "clock_index", "INT"),
        Value=_read(graph, CLOCKS),
    )
    mesh = _stored(graph, mesh, "age", clock - _read(graph, "birth"))
    age = _read(graph, "age")
    return graph.node("GeometryNodeMeshToPoints", mesh, (age > 0.0) * (age < _read(graph, "life")))


def _puffs(graph: Graph, points: Socket, given: Socket) -> Socket:
    age, axis = _read(graph, "age"), _read(graph, "axis", "FLOAT_VECTOR")
    spent = age / _read(graph, "life")
    swollen = 1.0 - graph.math("EXPONENT", age / _read(graph, "swell") * -1.0)
    points = _stored(
        graph, points, "thrown", thrown := _read(graph, "throw", "FLOAT_VECTOR") * swollen
    )
    offset = thrown + _read(graph, "drift", "FLOAT_VECTOR") * spent + given["Wind"] * age
    points = graph.node("GeometryNodeSetPosition", points, Offset=offset)
    points = _stored(
        graph, points, "heat", graph.math("MAXIMUM", 1.0 - age / _read(graph, "burn"), 0)
    )
    points = _stored(graph, points, "spent", spent)

    left = spent.remap((FADES_FROM, 1.0), (1.0, 0.0))
    full = _read(graph, "size") * given["Thickness"] * (swollen * (1 - BIRTH_SIZE) + BIRTH_SIZE)
    full = full * (spent * 0.7 + 1.0)
    # It thins faster than it shortens, so that a trail ends in wisps and not in beads.
    least_length = graph.math("LENGTH", axis) * 1.6 * graph.math("POWER", left, 0.3)
    scale = graph.vector(radius := full * left, radius, graph.math("MAXIMUM", radius, least_length))
    rotation = graph.node(
        "FunctionNodeAxesToRotation", axis, _read(graph, "throw", "FLOAT_VECTOR") + axis * 0.001
    )
    shape = _with_slots(graph, _cauliflower(graph), given)
    looks = [
        graph.node("GeometryNodeSetMaterialIndex", shape, Material_Index=slot)
        for slot in (FIRE, SMOKE)
    ]
    return graph.node(
        "GeometryNodeInstanceOnPoints",
        points,
        Instance=graph.node("GeometryNodeGeometryToInstance", looks),
        Pick_Instance=True,
        Instance_Index=_read(graph, "heat") > 0.0,
        Rotation=rotation,
        Scale=scale,
    )


def _cauliflower(graph: Graph) -> Socket:
    """A ball of round lobes, coarser in the viewport."""
    detail = 4.0 - graph.node("GeometryNodeIsViewport")
    ball = graph.node("GeometryNodeMeshIcoSphere", 1.0, detail)
    place = graph.node("GeometryNodeInputPosition")
    to_lobe = graph.node("ShaderNodeTexVoronoi", place, Scale=1.5)
    return graph.node(
        "GeometryNodeSetPosition", ball, Position=place * (1.18 - to_lobe * to_lobe * 0.55)
    )


def _with_slots(graph: Graph, shape: Socket, mesh: Socket) -> Socket:
    """`shape`, smooth, with the object's material slots, which it gets by joining one point."""
    first = graph.node(
        "GeometryNodeSeparateGeometry", mesh, graph.node("GeometryNodeInputIndex") < 1
    )
    joined = graph.node("GeometryNodeJoinGeometry", [shape, first])
    alone = graph.node("GeometryNodeDeleteGeometry", joined, _read(graph, "life") > 0.0)
    return graph.node("GeometryNodeSetShadeSmooth", alone)


def _flames(graph: Graph, points: Socket, given: Socket) -> Socket:
    """One on each missile's youngest puff, moved on to where the nozzle is now."""
    age, interval = _read(graph, "age"), _read(graph, "interval")
    carriers = graph.node("GeometryNodeSeparateGeometry", points, age < interval * 1.001)
    nozzles = graph.node(
        "GeometryNodeSetPosition",
        carriers,
        Offset=_read(graph, "axis", "FLOAT_VECTOR") * (age / interval),
    )
    # A teardrop from Z = 0 to 1.
    ball = graph.node("GeometryNodeMeshUVSphere", 10, 10, 1.0)
    place = graph.node("GeometryNodeInputPosition")
    along = graph.math("POWER", graph.math("DOT_PRODUCT", place, (0, 0, 0.5)) + 0.5, 2.0)
    girth = (1.25 - along) * FLAME_RADIUS
    drop = graph.node(
        "GeometryNodeSetPosition",
        ball,
        Position=place * graph.vector(girth, girth, 0.0) + graph.vector(0.0, 0.0, along),
    )
    drop = graph.node(
        "GeometryNodeSetMaterialIndex", _with_slots(graph, drop, given), Material_Index=FLAME
    )
    flame = _read(graph, "flame", "FLOAT_VECTOR")
    flicker = graph.math("SINE", _read(graph, "birth") * 977.0) * 0.15 + 1.0
    return graph.node(
        "GeometryNodeInstanceOnPoints",
        nozzles,
        Instance=drop,
        Rotation=graph.node("FunctionNodeAlignRotationToVector", Vector=flame),
        Scale=graph.vector(1.0, 1.0, flicker) * graph.math("LENGTH", flame),
    )
