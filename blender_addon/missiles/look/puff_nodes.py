"""The node group that turns a mesh of points into smoke and fire, as core's `puffs` does."""

from bpy.types import NodeTree

from ...scene.node_graph import Graph, Input, Socket, new_modifier_tree

INPUTS = (
    ("Wind", "NodeSocketVector", "How far the smoke is blown in a second"),
    ("Thickness", "NodeSocketFloat", "Scales every puff"),
)
SMOKE, FIRE, FLAME = range(3)  # material slots
# The dot hides it: it changes with the frame, and is no edit of the user's.
CLOCKS = ".clock"
STRIDE = "viewport_stride"
BIRTH_SIZE = 0.2  # of a puff's swollen radius
FADES_FROM = 0.5  # of its life
FLAME_RADIUS = 0.085  # of the flame's length


def new_puff_nodes() -> NodeTree:
    tree = new_modifier_tree("Missile Puffs")
    for name, kind, description in INPUTS:
        tree.interface.new_socket(name, description=description, socket_type=kind)
    thickness = tree.interface.items_tree["Thickness"]
    thickness.default_value, thickness.min_value = 1.0, 0.0

    graph = Graph(tree)
    given = graph.node("NodeGroupInput")
    graph.node("NodeGroupOutput", _instances(graph, _living(graph, given), given))
    graph.arrange()
    made: NodeTree = tree
    return made


def _living(graph: Graph, mesh: Socket) -> Socket:
    """The puffs that are born and not yet gone, with their `age` in seconds."""
    clock = graph.node(
        "GeometryNodeFieldAtIndex",
        Index=graph.read("clock_index", "INT"),
        Value=graph.read(CLOCKS),
    )
    mesh = graph.store(mesh, "age", clock - graph.read("birth"))
    age = graph.read("age")
    # Motion blur pairs instances by their id. A flame has its missile's, whichever puff carries it.
    of_puff = graph.node("GeometryNodeInputIndex") * 2.0
    of_flame = graph.read("clock_index", "INT") * 2.0 + 1.0
    identity = graph.node(
        "GeometryNodeSwitch", _is_flame(graph), of_puff, of_flame, input_type="INT"
    )
    mesh = graph.node("GeometryNodeSetID", mesh, ID=identity)
    is_drawn = graph.math("MODULO", graph.node("GeometryNodeInputIndex"), _stride(graph)) < 0.5
    is_drawn = graph.math("MAXIMUM", is_drawn, _is_flame(graph))
    is_alive = (age > 0.0) * (age < graph.read("life"))
    return graph.node("GeometryNodeMeshToPoints", mesh, is_alive * is_drawn)


def _stride(graph: Graph) -> Socket:
    """One puff in so many is drawn."""
    return graph.math("MAXIMUM", graph.read(STRIDE) * graph.node("GeometryNodeIsViewport"), 1.0)


def _is_flame(graph: Graph) -> Socket:
    return graph.read("age") < graph.read("interval") * 1.001


def _instances(graph: Graph, points: Socket, given: Socket) -> Socket:
    """A missile's youngest puff is its flame, moved on to where the nozzle is now."""
    age, axis = graph.read("age"), graph.read("axis", "FLOAT_VECTOR")
    throw, flame = graph.read("throw", "FLOAT_VECTOR"), graph.read("flame", "FLOAT_VECTOR")
    interval = graph.read("interval")
    is_flame, is_hot = _is_flame(graph), age < graph.read("burn")

    def either(of_puff: Socket, of_flame: Input) -> Socket:
        return graph.node("GeometryNodeSwitch", is_flame, of_puff, of_flame, input_type="VECTOR")

    spent = age / graph.read("life")
    swollen = 1.0 - graph.math("EXPONENT", age / graph.read("swell") * -1.0)
    drifted = graph.read("drift", "FLOAT_VECTOR") * spent + given["Wind"] * age
    offset = either(throw * swollen + drifted, axis * (age / interval))

    left = spent.remap((FADES_FROM, 1.0), (1.0, 0.0))
    full = graph.read("size") * given["Thickness"] * (swollen * (1 - BIRTH_SIZE) + BIRTH_SIZE)
    radius = full * (spent * 0.7 + 1.0) * left
    # It thins faster than it shortens, so that a trail ends in wisps and not in beads.
    least_length = graph.math("LENGTH", axis) * 1.6 * graph.math("POWER", left, 0.3)
    least_length *= graph.math("POWER", _stride(graph), 0.6)
    scale = graph.vector(radius, radius, graph.math("MAXIMUM", radius, least_length))
    return graph.node(
        "GeometryNodeInstanceOnPoints",
        graph.node("GeometryNodeSetPosition", points, Offset=offset),
        Instance=_shapes(graph, given),
        Pick_Instance=True,
        Instance_Index=graph.math("MAXIMUM", is_flame * FLAME, is_hot),
        Rotation=graph.node(
            "FunctionNodeAxesToRotation", either(axis, flame), either(throw, (0, 0, 1))
        ),
        Scale=either(scale, graph.math("LENGTH", flame)),
    )


def _shapes(graph: Graph, mesh: Socket) -> Socket:
    """One instance for each material slot. A shape gets the slots by joining one of the points."""
    is_first = graph.node("GeometryNodeInputIndex") < 1
    first, is_point = (
        graph.node("GeometryNodeSeparateGeometry", mesh, is_first),
        graph.read("life"),
    )

    def with_slots(shape: Socket) -> Socket:
        joined = graph.node("GeometryNodeJoinGeometry", [shape, first])
        alone = graph.node("GeometryNodeDeleteGeometry", joined, is_point)
        return graph.node("GeometryNodeSetShadeSmooth", alone)

    puff, flame = with_slots(_cauliflower(graph)), with_slots(_teardrop(graph))
    # Of several links into one socket, the last comes first.
    shapes = [
        graph.node("GeometryNodeSetMaterialIndex", shape, Material_Index=slot)
        for shape, slot in ((flame, FLAME), (puff, FIRE), (puff, SMOKE))
    ]
    return graph.node("GeometryNodeGeometryToInstance", shapes)


def _cauliflower(graph: Graph) -> Socket:
    """A ball of round lobes. In the viewport it is coarser, and of a kind that is quick to make."""
    ball = graph.node(
        "GeometryNodeSwitch",
        graph.node("GeometryNodeIsViewport"),
        graph.node("GeometryNodeMeshIcoSphere", 1.0, 4),
        graph.node("GeometryNodeMeshUVSphere", 14, 9, 1.0),
        input_type="GEOMETRY",
    )
    place = graph.node("GeometryNodeInputPosition")
    to_lobe = graph.node("ShaderNodeTexVoronoi", place, Scale=1.5)
    return graph.node(
        "GeometryNodeSetPosition", ball, Position=place * (1.18 - to_lobe * to_lobe * 0.55)
    )


def _teardrop(graph: Graph) -> Socket:
    """From Z = 0 to 1."""
    ball = graph.node("GeometryNodeMeshUVSphere", 10, 10, 1.0)
    place = graph.node("GeometryNodeInputPosition")
    along = graph.math("POWER", graph.math("DOT_PRODUCT", place, (0, 0, 0.5)) + 0.5, 2.0)
    round_z = place * (FLAME_RADIUS, FLAME_RADIUS, 0.0) * (1.25 - along)
    return graph.node(
        "GeometryNodeSetPosition", ball, Position=round_z + graph.vector(0.0, 0.0, along)
    )
