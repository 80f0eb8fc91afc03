"""Builds the demo's objects from boxes, balls and rods."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import bpy
from bpy.types import Collection, Material, Object, Scene

from ..animation.fcurves import curves_of
from ..reading.curves import new_poly_curve
from ..scene.figures import CAST_PAINTS, Paint, Part, Point, build_mesh
from ..scene.meshes import new_material
from ..scene.roles import give_role, role_of

PAINTS: dict[str, Paint] = {
    **CAST_PAINTS,
    "Wall": ((0.52, 0.55, 0.60), 0.8, 0),
    "Deck": ((0.22, 0.25, 0.31), 0.8, 0),
    "Crate": ((0.72, 0.42, 0.16), 0.7, 0),
    "Ice": ((0.42, 0.70, 0.86), 0.15, 0),
    "Mud": ((0.20, 0.105, 0.05), 0.95, 0),
    "Gravel": ((0.42, 0.38, 0.33), 1.0, 0),
    "Grass": ((0.07, 0.24, 0.06), 1.0, 0),
    "Gold": ((1.0, 0.62, 0.06), 0.3, 1),
    "Ball": ((0.92, 0.92, 0.92), 0.3, 0),
}


class Workshop:
    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._materials: dict[str, Material] = {}
        self._collection: Collection = scene.collection

    def start_collection(self, name: str) -> Collection:
        self._collection = bpy.data.collections.new(name)
        self._scene.collection.children.link(self._collection)
        return self._collection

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

    def piece(self, role: str, name: str, at: Point, **values: Any) -> Object:
        """Of the blockout, which builds all the new ones together on the next update."""
        obj = self.place(name, bpy.data.meshes.new(name), at)
        give_role(self._scene, [obj], role)
        for setting, value in values.items():
            setattr(role_of(obj, role), setting, value)
        return obj

    def model(self, name: str, parts: Sequence[Part], at: Point, heading: float = 0) -> Object:
        return self.place(name, build_mesh(name, parts, self._material), at, heading)

    def path(self, name: str, corners: Sequence[Point], *, closed: bool = False) -> Object:
        return self.place(name, new_poly_curve(name, corners, closed=closed))

    def _material(self, paint: str) -> Material:
        if paint not in self._materials:
            color, roughness, glow = PAINTS[paint]
            self._materials[paint] = new_material(paint, color, roughness=roughness, glow=glow)
        return self._materials[paint]


def key_locations(obj: Object, places: Mapping[int, Point], interpolation: str = "LINEAR") -> None:
    for frame, place in places.items():
        obj.location = place
        obj.keyframe_insert("location", frame=frame)
    for curve in curves_of(obj):
        for key in curve.keyframe_points:
            key.interpolation = interpolation
