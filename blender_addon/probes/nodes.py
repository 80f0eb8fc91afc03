"""The node groups that show a baked probe, and its labels, as they are on the current frame.

Both take a flipbook, in which each point has the material `slot` of what it stands for.
"""

from typing import Any

from bpy.types import NodeTree

from ...core.probes.figure import SIDES
from ..scene.flipbook import shown_now
from ..scene.node_graph import Graph, Socket, new_modifier_tree
from .framing import framed

TEXT_NODE = "Text"
PLATE_SLOT = 0
# In lines: a letter's own plate, which overlaps its neighbours'.
PLATE_SIZE, PLATE_CENTRE = (1.05, 1.1), (0.3, 0.25, -0.02)


def new_figure_nodes() -> NodeTree:
    """Faces stay. A loose point is a rod, or a cone, of that `radius` along its `span`."""
    tree = new_modifier_tree("Probe Figure")
    graph = Graph(tree)
    given = graph.node("NodeGroupInput")
    pose, span, radius = (
        shown_now(graph, given),
        graph.read("span", "FLOAT_VECTOR"),
        graph.read("radius"),
    )
    parts = [graph.node("GeometryNodeDeleteGeometry", pose, radius > 0.0)]
    for is_cone in (0.0, 1.0):
        shape = graph.node(
            "GeometryNodeMeshCone",
            Vertices=SIDES, Radius_Top=1.0 - is_cone, Radius_Bottom=1.0, Depth=1.0,
        )  # fmt: skip
        placed = graph.node(
            "GeometryNodeInstanceOnPoints",
            pose,
            (radius > 0.0) * graph.math("COMPARE", graph.read("is_cone"), is_cone, 0.1),
            shape,
            Rotation=graph.node("FunctionNodeAxesToRotation", span),
            Scale=graph.vector(radius, radius, graph.math("LENGTH", span)),
        )
        parts.append(graph.node("GeometryNodeRealizeInstances", placed))
    return _finished(graph, given, parts)


def new_label_nodes() -> NodeTree:
    """A point is a line of text. Those of one pose share their `text_start` and `text_length`."""
    tree = new_modifier_tree("Probe Labels")
    size: Any = tree.interface.new_socket("Size", socket_type="NodeSocketFloat")
    size.description, size.default_value, size.min_value = "Scales the text", 1.0, 0.0
    tree.interface.new_socket(
        "Answer Offset", description="Moves the answer", socket_type="NodeSocketVector"
    )
    graph = Graph(tree)
    given = graph.node("NodeGroupInput")
    pose, line = shown_now(graph, given), graph.read("line")

    def of_line(value: Socket, index: Socket | int = line, kind: str = "FLOAT") -> Socket:
        return graph.node("GeometryNodeSampleIndex", pose, value, index, data_type=kind)

    stretch = (of_line(graph.read(name, "INT"), 0, "INT") for name in ("text_start", "text_length"))
    all_text = graph.node("FunctionNodeInputString", name=TEXT_NODE)
    letters = graph.node(
        "GeometryNodeStringToCurves", graph.node("FunctionNodeSliceString", all_text, *stretch)
    )
    letters = graph.store(letters, "line", letters["Line"], "INSTANCE")
    filled = graph.node(
        "GeometryNodeRealizeInstances", graph.node("GeometryNodeFillCurve", letters)
    )
    filled = graph.store(filled, "slot", of_line(graph.read("slot")))
    plate = graph.node("GeometryNodeMeshGrid", *PLATE_SIZE, 2, 2)
    plates = graph.node(
        "GeometryNodeInstanceOnPoints",
        graph.node("GeometryNodeInstancesToPoints", letters),
        Instance=graph.node("GeometryNodeSetPosition", plate, Offset=PLATE_CENTRE),
    )
    plates = graph.store(graph.node("GeometryNodeRealizeInstances", plates), "slot", PLATE_SLOT)

    position = graph.node("GeometryNodeInputPosition")
    on_screen = position + graph.vector(0.0, line, 0.0)
    on_screen += of_line(graph.read("offset", "FLOAT_VECTOR"), kind="FLOAT_VECTOR")
    camera = graph.node(
        "GeometryNodeObjectInfo",
        graph.node("GeometryNodeInputActiveCamera"),
        transform_space="RELATIVE",
    )
    text = graph.node("GeometryNodeJoinGeometry", [filled, plates])
    place = position + given["Answer Offset"] * graph.read("is_answer")
    anchor = graph.node(
        "FunctionNodeRotateVector",
        place - camera["Location"],
        graph.node("FunctionNodeInvertRotation", camera["Rotation"]),
    )
    across = graph.node("ShaderNodeSeparateXYZ", position)
    ends = graph.node("GeometryNodeAttributeStatistic", text, Attribute=across)
    widest = graph.vector(ends["Max"] + PLATE_CENTRE[0], 1e6, 0.0)
    extent = graph.math("MINIMUM", graph.read("extent", "FLOAT_VECTOR"), widest)
    low, wanted = graph.read("low", "FLOAT_VECTOR"), graph.read("size") * given["Size"]
    is_label = 1.0 - graph.read("is_answer")
    shift, fitting = framed(
        graph, anchor, low, extent, wanted, lambda value: of_line(value, 0) * is_label
    )
    on_screen = on_screen * of_line(fitting) + of_line(shift, kind="FLOAT_VECTOR")
    turned = graph.node("FunctionNodeRotateVector", on_screen, camera["Rotation"])
    placed = turned + of_line(place, kind="FLOAT_VECTOR")
    text = graph.node("GeometryNodeSetPosition", text, Position=placed)
    return _finished(graph, given, [text])


def _finished(graph: Graph, given: Socket, parts: list[Socket]) -> NodeTree:
    """Made geometry gets the mesh's material slots by being joined to one of its points."""
    first = graph.node(
        "GeometryNodeSeparateGeometry", given, graph.node("GeometryNodeInputIndex") < 1
    )
    joined = graph.node("GeometryNodeJoinGeometry", [*parts, graph.store(first, "spare", 1.0)])
    alone = graph.node("GeometryNodeDeleteGeometry", joined, graph.read("spare"))
    painted = graph.node("GeometryNodeSetMaterialIndex", alone, Material_Index=graph.read("slot"))
    graph.node("NodeGroupOutput", painted)
    graph.arrange()
    made: NodeTree = graph.tree
    return made
