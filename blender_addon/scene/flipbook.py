"""A mesh that holds every pose, and shows one at a time through Geometry Nodes.

Each element has the attributes `since` and `until`: the frames between which it shows.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from bpy.types import NodeTree

from ...core.numerics.arrays import Floats
from ...core.numerics.equality import same
from .node_graph import Graph, Socket

ALWAYS = 1e9  # frames


def pages(values: Sequence[object], frames: Floats) -> list[tuple[int, float, float]]:
    """Each stretch of like `values`: its first index, `since` and `until`. The ends hold."""
    firsts = [0, *(i for i in range(1, len(frames)) if not same(values[i - 1], values[i]))]
    bounds = [-ALWAYS, *((frames[i - 1] + frames[i]) / 2 for i in firsts[1:]), ALWAYS]
    return [(first, *span) for first, span in zip(firsts, pairwise(bounds), strict=True)]


def shown_now(graph: Graph, mesh: Socket, domain: str = "POINT") -> Socket:
    frame = graph.node("GeometryNodeInputSceneTime")["Frame"]
    is_now = (1.0 - (frame < graph.read("since"))) * (frame < graph.read("until"))
    return graph.node("GeometryNodeSeparateGeometry", mesh, is_now, domain=domain)


def give_nodes(
    obj: Any, name: str, tree: NodeTree | None, earlier: Sequence[NodeTree | None]
) -> None:
    """Has `tree` come before the user's own modifiers, in place of the `earlier` ones."""
    trees = set(filter(None, (tree, *earlier)))
    own = [each for each in obj.modifiers if getattr(each, "node_group", None) in trees]
    if tree is not None and not own:
        obj.modifiers.new(name, "NODES").node_group = tree
        obj.modifiers.move(len(obj.modifiers) - 1, 0)
    for modifier in own:
        if tree is None:
            obj.modifiers.remove(modifier)
        elif modifier.node_group != tree:
            modifier.node_group = tree
