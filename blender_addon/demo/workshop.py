"""Builds the demo's objects from boxes, balls and rods."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import bmesh
import bpy
from bpy.types import Collection, Material, Object, Scene
from mathutils import Euler, Matrix

from ..animation.fcurves import curves_of
from ..reading.curves import new_poly_curve
from ..scene.meshes import new_material

Point = Sequence[float]
Part = tuple[str, str, Point, Point]  # shape, paint, centre, size

# Linear RGB, roughness and glow.
PAINTS: dict[str, tuple[tuple[float, ...], float, float]] = {
    "Ground": ((0.115, 0.13, 0.165), 0.85, 0),
    "Wall": ((0.52, 0.55, 0.60), 0.8, 0),
    "Deck": ((0.22, 0.25, 0.31), 0.8, 0),
    "Crate": ((0.72, 0.42, 0.16), 0.7, 0),
    "Ice": ((0.42, 0.70, 0.86), 0.15, 0),
    "Mud": ((0.20, 0.105, 0.05), 0.95, 0),
    "Glass": ((0.55, 0.85, 1.0, 0.3), 0.05, 0),
    "Guard": ((0.75, 0.09, 0.06), 0.45, 0),
    "Player": ((0.08, 0.72, 0.30), 0.45, 0),
    "Steel": ((0.035, 0.04, 0.055), 0.35, 0),
    "Visor": ((1.0, 0.85, 0.55), 0.3, 3),
    "Gold": ((1.0, 0.62, 0.06), 0.3, 1),
    "Ball": ((0.92, 0.92, 0.92), 0.3, 0),
}


class Workshop:
    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._materials: dict[str, Material] = {}
        self._collection: Collection = scene.collection

    def start_collection(self, name: str) -> None:
        self._collection = bpy.data.collections.new(name)
        self._scene.collection.children.link(self._collection)

    def place(self, name: str, data: Any, at: Point = (0, 0, 0), heading: float = 0) -> Object:
        """`heading` turns the model's front, −Y, by degrees."""
        obj = bpy.data.objects.new(name, data)
        obj.location, obj.rotation_euler = at, (0, 0, math.radians(heading))
        self._collection.objects.link(obj)
        return obj

    def block(self, name: str, paint: str, low: Point, high: Point) -> Object:
        """A scaled cube between two corners, as in any blockout."""
        centre = [(a + b) / 2 for a, b in zip(low, high, strict=True)]
        obj = self.model(name, [("box", paint, (0, 0, 0), (1, 1, 1))], centre)
        obj.scale = [b - a for a, b in zip(low, high, strict=True)]
        return obj

    def model(self, name: str, parts: Sequence[Part], at: Point, heading: float = 0) -> Object:
        mesh = bpy.data.meshes.new(name)
        paints = list(dict.fromkeys(paint for _, paint, _, _ in parts))
        for paint in paints:
            mesh.materials.append(self._material(paint))
        built: Any = bmesh.new()
        for shape, paint, centre, size in parts:
            vertices = _add_shape(built, shape, Matrix.LocRotScale(centre, None, size))
            for face in {face for vertex in vertices for face in vertex.link_faces}:
                face.material_index, face.smooth = paints.index(paint), shape != "box"
        built.to_mesh(mesh)
        built.free()
        mesh.set_sharp_from_angle(angle=math.radians(50))
        return self.place(name, mesh, at, heading)

    def path(self, name: str, corners: Sequence[Point], *, closed: bool = False) -> Object:
        return self.place(name, new_poly_curve(name, corners, closed=closed))

    def _material(self, paint: str) -> Material:
        if paint not in self._materials:
            color, roughness, glow = PAINTS[paint]
            self._materials[paint] = new_material(paint, color, roughness=roughness, glow=glow)
        return self._materials[paint]


def _add_shape(built: Any, shape: str, matrix: Matrix) -> Any:
    """A shape of size 1. A post stands along Z, and a rod lies along Y."""
    if shape == "box":
        return bmesh.ops.create_cube(built, size=1, matrix=matrix)["verts"]
    if shape == "ball":
        made = bmesh.ops.create_uvsphere(
            built, u_segments=20, v_segments=12, radius=0.5, matrix=matrix
        )
        return made["verts"]
    if shape == "rod":
        matrix = matrix @ Euler((math.pi / 2, 0, 0)).to_matrix().to_4x4()
    return bmesh.ops.create_cone(
        built, cap_ends=True, segments=16, radius1=0.5, radius2=0.5, depth=1, matrix=matrix
    )["verts"]


def key_locations(obj: Object, places: Mapping[int, Point], interpolation: str = "LINEAR") -> None:
    for frame, place in places.items():
        obj.location = place
        obj.keyframe_insert("location", frame=frame)
    for curve in curves_of(obj):
        for key in curve.keyframe_points:
            key.interpolation = interpolation
