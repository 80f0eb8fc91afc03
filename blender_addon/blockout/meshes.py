"""Writes a piece's mesh, and tells whether the user has worked on it since."""

import zlib
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...core.blockout.shapes import Shape
from ...core.numerics.arrays import Floats, Ints, Points, transformed
from ...core.numerics.groups import first_rows
from ..baking.traits import geometry_of
from ..scene.meshes import column

UV_MAP = "UVMap"
APART, NONE = ("position", "material_index"), "-"


@dataclass(frozen=True, eq=False)
class MeshData:
    """As Blender holds it."""

    vertices: Points
    corners: Ints
    starts: Ints
    paints: Ints
    uvs: Floats

    @classmethod
    def read(cls, mesh: Any) -> "MeshData":
        uvs = mesh.uv_layers.get(UV_MAP)
        return cls(
            column(mesh.vertices, "co", 3),
            column(mesh.loops, "vertex_index", dtype=np.int32),
            column(mesh.polygons, "loop_start", dtype=np.int32),
            column(mesh.polygons, "material_index", dtype=np.int32),
            column(uvs.uv, "vector", 2) if uvs else np.zeros((0, 2), np.float32),
        )

    @classmethod
    def of(cls, shape: Shape, uvs: Floats, to_local: Floats) -> "MeshData":
        order, counts, paints = slice(None), shape.counts, shape.paints
        if np.linalg.det(to_local) < 0:  # mirrored, so every face is wound the other way
            order = slice(None, None, -1)
        return cls(
            transformed(to_local, shape.vertices).astype(np.float32),
            shape.corners[order].astype(np.int32),
            first_rows(counts[order]).astype(np.int32),
            paints[order].astype(np.int32),
            uvs[order].astype(np.float32),
        )

    def is_like(self, other: "MeshData", tolerance: float) -> bool:
        """`tolerance` is for the vertices."""
        return (
            self.vertices.shape == other.vertices.shape
            and self.uvs.shape == other.uvs.shape
            and np.array_equal(self.corners, other.corners)
            and np.abs(self.vertices - other.vertices).max(initial=0) <= tolerance
            and np.abs(self.uvs - other.uvs).max(initial=0) <= 1e-3
        )

    def write(self, mesh: Any, wires: Ints) -> None:
        mesh.clear_geometry()
        for items, count, name, values in (
            (mesh.vertices, len(self.vertices), "co", self.vertices),
            (mesh.edges, len(wires), "vertices", wires.astype(np.int32)),
            (mesh.loops, len(self.corners), "vertex_index", self.corners),
            (mesh.polygons, len(self.starts), "loop_start", self.starts),
        ):
            items.add(count)
            items.foreach_set(name, values.ravel())
        mesh.polygons.foreach_set("material_index", self.paints)
        if len(self.starts):
            mesh.uv_layers.new(name=UV_MAP, do_init=False).uv.foreach_set(
                "vector", self.uvs.ravel()
            )
        mesh.shade_flat()
        mesh.update(calc_edges=bool(len(self.starts)))


def _digests(obj: Any) -> list[str]:
    """Of the vertices, of the faces' materials, and of all else that a rebuild would wipe."""
    rest, mesh = geometry_of(obj), obj.data
    vertices, paints = (rest.pop(f".attributes[{name}]", None) for name in APART)
    parts = vertices, paints, (sorted(rest.items()), bool(mesh.shape_keys), mesh.has_custom_normals)
    return [f"{zlib.crc32(repr(part).encode()):x}" if part else NONE for part in parts]


def record(obj: Any, stored: Any) -> None:
    stored.written = " ".join(_digests(obj))


def is_as_written(obj: Any, stored: Any, *, anywhere: bool = False) -> bool:
    """With `anywhere`, its vertices may have moved."""
    if len(then := stored.written.split()) != 3:
        return not obj.data.vertices
    now = _digests(obj)
    # Emptying the material slots puts every face in the first, which is no work on the mesh.
    return (anywhere or now[0] == then[0]) and now[1] in (then[1], NONE) and now[2] == then[2]
