"""The ways through that Find Route has baked, kept as the vertices of a mesh that nothing shows."""

from typing import Any

import bpy
import numpy as np
from bpy.types import Scene

from ...core.stealth.routing.ways import Ways
from ..baking.bakes import Bake
from ..baking.outputs import outputs_of
from ..scene.meshes import column
from ..scene.settings import peek
from .bakes import ROUTE


def write_ways(bake: Bake, ways: Ways) -> None:
    """In metres, whatever the unit scale."""
    mesh: Any = bake.outputs.geometry("ways", lambda: bpy.data.meshes.new("Ways Through"))
    mesh.clear_geometry()
    mesh.vertices.add(len(ways.centres))
    mesh.vertices.foreach_set("co", ways.centres.astype(np.float32).ravel())
    mesh["cell_size"] = ways.size


def _mesh(scene: Scene) -> Any:
    mesh = outputs_of(scene, ROUTE.name).get("ways") if peek(scene, "route") else None
    return mesh if mesh is not None and mesh.get("cell_size") else None


def has_ways(scene: Scene) -> bool:
    return _mesh(scene) is not None


def read_ways(scene: Scene) -> Ways | None:
    if (mesh := _mesh(scene)) is None:
        return None
    return Ways(column(mesh.vertices, "co", 3).astype(np.float64), mesh["cell_size"])
