"""Nodes that keep a block of text inside the active camera's picture."""

from collections.abc import Callable
from typing import Any

from ..scene.node_graph import Graph, Socket

SAFE = 0.95  # of the picture's width and height
HORIZONTAL, VERTICAL, ORTHOGRAPHIC = 1.0, 2.0, 1.0  # as Blender numbers sensor fits and lenses


def framed(
    graph: Graph,
    anchor: Socket,
    low: Socket,
    extent: Socket,
    size: Socket,
    of_heading: Callable[[Socket], Socket],
) -> tuple[Socket, Socket]:
    """The shift along the camera's axes, and the size, at which a block fits into the picture.

    `anchor` is in the camera's space. At size 1, the block starts at `low` from there.
    `of_heading` gives a value of the block that the others keep under, and 0 for that block.
    """
    lens = _driven(graph, "camera.data.lens")
    is_flat = graph.math("COMPARE", _driven(graph, "camera.data.type"), ORTHOGRAPHIC, 0.1)
    fit = _driven(graph, "camera.data.sensor_fit")
    is_wide, is_tall = (graph.math("COMPARE", fit, way, 0.1) for way in (HORIZONTAL, VERTICAL))
    wide, tall = (
        _driven(graph, f"render.resolution_{axis}") * _driven(graph, f"render.pixel_aspect_{axis}")
        for axis in "xy"
    )
    sensors = (_driven(graph, f"camera.data.sensor_{side}") for side in ("width", "height"))
    fitted = _mix(is_tall, _mix(is_wide, graph.math("MAXIMUM", wide, tall), wide), tall)

    # The text stands a little in front of its anchor, where the picture is narrower.
    depth = graph.math("DOT_PRODUCT", anchor + low * size, (0.0, 0.0, -1.0))
    span = _mix(is_tall, *sensors) / lens * depth
    span = _mix(is_flat, span, _driven(graph, "camera.data.ortho_scale"))
    across, upward = (_driven(graph, f"camera.data.shift_{axis}") for axis in "xy")
    middle = graph.vector(across, upward, 0.0) * span
    half = graph.vector(wide, tall, 0.0) * (span / fitted * (SAFE / 2))

    room = graph.node("ShaderNodeSeparateXYZ", half * 2.0 / extent)
    fitting = graph.math("MINIMUM", size, graph.math("MINIMUM", room, room["Y"]))
    corner = anchor + low * fitting
    highest, is_shown = middle + half - extent * fitting, (lens > 0.0) * (depth > 0.0)

    def up(vector: Socket) -> Socket:
        return graph.math("DOT_PRODUCT", vector, (0.0, 1.0, 0.0))

    # A heading that is pushed down from the top keeps its share of the picture's height.
    taken = up(extent * fitting) / up(half) * (up(corner) > up(highest))
    highest -= half * (0.0, 1.0, 0.0) * of_heading(taken)
    inside = graph.math("MAXIMUM", graph.math("MINIMUM", corner, highest), middle - half)
    return (inside - corner) * (1.0, 1.0, 0.0) * is_shown, _mix(is_shown, size, fitting)


def _mix(share: Socket, off: Socket, on: Socket) -> Socket:
    return off + (on - off) * share


def _driven(graph: Graph, path: str) -> Socket:
    """A number of the scene's, or 0 without a camera. Before Blender 4.5 no node reads a lens."""
    value = graph.node("ShaderNodeValue", label=path)
    driver: Any = value.output.driver_add("default_value").driver
    driver.type = "AVERAGE"
    variable = driver.variables.new()
    variable.type = "CONTEXT_PROP"
    target = variable.targets[0]
    target.context_property, target.data_path = "ACTIVE_SCENE", path
    target.use_fallback_value = True
    return value
