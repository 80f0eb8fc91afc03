"""Writes a piece's mesh, and tells whether the user has worked on it since."""

import hashlib
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...core.blockout.shapes import Shape
from ...core.numerics.arrays import Floats, Ints, Points, transformed
from ...core.numerics.groups import first_rows
from ..scene.meshes import column

UV_MAP = "UVMap"
OWN_ATTRIBUTES = {"position", "material_index", "sharp_face", UV_MAP}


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


def digests(obj: Any, data: MeshData) -> list[str]:
    """Of the vertices, of the faces' materials, and of all else that a rebuild would wipe."""
    mesh = obj.data
    added = sorted(name for name in mesh.attributes.keys() if not name.startswith("."))  # noqa: SIM118
    rest = (
        [name for name in added if name not in OWN_ATTRIBUTES and name != "uv_seam"],
        len(mesh.edges),
        bool(column(mesh.edges, "use_seam", dtype=bool).any()),
        bool(column(mesh.polygons, "use_smooth", dtype=bool).any()),
        bool(len(obj.vertex_groups) or mesh.shape_keys or mesh.has_custom_normals),
    )
    layout = b"".join(part.tobytes() for part in (data.corners, data.starts, data.uvs))
    parts = data.vertices.tobytes(), data.paints.tobytes(), layout + repr(rest).encode()
    return [hashlib.sha1(part).hexdigest()[:16] for part in parts]


def record(obj: Any, stored: Any, data: MeshData) -> None:
    stored.written = " ".join(digests(obj, data))


def is_as_written(obj: Any, stored: Any, data: MeshData, *, anywhere: bool = False) -> bool:
    """With `anywhere`, its vertices may have moved."""
    if len(then := stored.written.split()) != 3:
        return not len(data.vertices)
    now = digests(obj, data)
    # Emptying the material slots puts every face in the first, which is no work on the mesh.
    is_painted = now[1] != then[1] and bool(data.paints.any())
    return (anywhere or now[0] == then[0]) and not is_painted and now[2] == then[2]
