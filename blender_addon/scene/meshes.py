"""Meshes to arrays and back."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import bpy
import numpy as np
from bpy.types import Material, Mesh, Object
from numpy.typing import NDArray

from ...core.numerics.arrays import Floats, Ints, Points


@dataclass(frozen=True, eq=False)
class MeshArrays:
    triangles: Floats  # (n, 3, 3), float32, in the mesh's own space
    material_slots: Ints  # (n,)

    @cached_property
    def digest(self) -> bytes:
        return hashlib.sha1(self.triangles.tobytes() + self.material_slots.tobytes()).digest()


def column(items: Any, name: str, width: int = 1, dtype: Any = np.float32) -> NDArray[Any]:
    """One attribute of every item of a Blender collection, as (n,) or (n, width)."""
    values = np.empty(len(items) * width, dtype=dtype)
    items.foreach_get(name, values)
    return values if width == 1 else values.reshape(-1, width)


def read_mesh(evaluated: Object) -> MeshArrays:
    mesh: Any = evaluated.data
    if not mesh.is_editmode:
        return _arrays_of(mesh)
    # In Edit Mode the evaluated mesh is an empty shell around the BMesh.
    try:
        return _arrays_of(evaluated.to_mesh())
    finally:
        evaluated.to_mesh_clear()


def _arrays_of(mesh: Any) -> MeshArrays:
    if not len(mesh.polygons):
        return MeshArrays(np.empty((0, 3, 3), np.float32), np.empty(0, np.int32))
    positions = column(mesh.attributes["position"].data, "vector", 3)
    triangles = positions[column(mesh.loop_triangles, "vertices", 3, np.int32)]
    slots = np.zeros(len(triangles), np.int32)
    if len(mesh.materials) > 1:
        slots = column(mesh.loop_triangles, "material_index", dtype=np.int32)
    if not np.isfinite(positions).all():
        sound = np.isfinite(triangles).all(axis=(1, 2))
        triangles, slots = triangles[sound], slots[sound]
    return MeshArrays(triangles, slots)


def fill_mesh(mesh: Mesh, vertices: Points, faces: Ints) -> Mesh:
    """Replaces the geometry by `vertices` (v, 3), in Blender units, and `faces` (f, corners)."""
    mesh.clear_geometry()
    mesh.vertices.add(len(vertices))
    mesh.vertices.foreach_set("co", np.ravel(vertices).astype(np.float32))
    mesh.loops.add(faces.size)
    mesh.loops.foreach_set("vertex_index", np.ravel(faces).astype(np.int32))
    mesh.polygons.add(len(faces))
    mesh.polygons.foreach_set("loop_start", np.arange(len(faces), dtype=np.int32) * faces.shape[1])
    mesh.update(calc_edges=True)
    mesh.shade_flat()
    return mesh


def welded(triangles: Floats) -> tuple[Points, Ints]:
    """Vertices and faces for `fill_mesh` from loose triangles (n, 3, 3), less collapsed ones."""
    corners = triangles.reshape(-1, 3).astype(np.float32) + np.float32(0)  # no negative zeros
    vertices, indices = np.unique(corners, axis=0, return_inverse=True)
    faces = indices.reshape(-1, 3)
    return vertices, faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)]


def new_material(
    name: str, color: tuple[float, ...], *, roughness: float = 0.6, glow: float = 0.0
) -> Material:
    """A material of one linear RGB or RGBA colour, in Solid shading as in a render."""
    rgba = (*color, 1.0)[:4]
    material: Any = bpy.data.materials.new(name)
    material.diffuse_color, material.roughness = rgba, roughness
    if material.node_tree is None:
        material.use_nodes = True
    inputs = principled(material).inputs
    inputs["Base Color"].default_value = inputs["Emission Color"].default_value = rgba
    inputs["Roughness"].default_value = roughness
    inputs["Emission Strength"].default_value = glow
    inputs["Alpha"].default_value = rgba[3]
    if rgba[3] < 1:
        material.surface_render_method = "BLENDED"
    made: Material = material
    return made


def principled(material: Any) -> Any:
    # By type: the node's name follows the interface language.
    return next(node for node in material.node_tree.nodes if node.type == "BSDF_PRINCIPLED")
