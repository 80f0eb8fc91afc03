"""Simple models, built from boxes, balls and rods. Each faces −Y."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import bmesh
import bpy
from bpy.types import Material, Mesh
from mathutils import Euler, Matrix

from .meshes import new_material

Point = Sequence[float]
Part = tuple[str, str, Point, Point]  # shape, paint, centre, size
Paint = tuple[tuple[float, ...], float, float]  # linear RGB, roughness and glow

PERSON_HEIGHT, PERSON_RADIUS = 1.8, 0.3
CAST_PAINTS: dict[str, Paint] = {
    "Guard": ((0.75, 0.09, 0.06), 0.45, 0),
    "Player": ((0.08, 0.72, 0.30), 0.45, 0),
    "Floor": ((0.3, 0.31, 0.33), 0.9, 0),
    "Steel": ((0.035, 0.04, 0.055), 0.35, 0),
    "Visor": ((1.0, 0.85, 0.55), 0.3, 3),
}


def person(paint: str) -> list[Part]:
    """With its origin between its feet. The peak and the pack show its facing from any side."""
    return [
        ("post", paint, (0, 0, 0.6), (0.56, 0.5, 1.2)),
        ("ball", paint, (0, 0, 1.2), (0.56, 0.5, 0.4)),
        ("ball", paint, (0, 0, 1.58), (0.44, 0.44, 0.44)),
        ("box", "Visor", (0, -0.16, 1.59), (0.32, 0.16, 0.1)),
        ("post", "Visor", (0, -0.19, 1.66), (0.32, 0.42, 0.04)),
        ("box", "Steel", (0, 0.22, 1.0), (0.34, 0.16, 0.44)),
    ]


def shared_material(paint: str, paints: Mapping[str, Paint] = CAST_PAINTS) -> Material:
    name, (color, roughness, glow) = f"Encounter {paint}", paints[paint]
    known = bpy.data.materials.get((name, None))
    return known or new_material(name, color, roughness=roughness, glow=glow)


def build_mesh(name: str, parts: Sequence[Part], material_of: Callable[[str], Material]) -> Mesh:
    mesh = bpy.data.meshes.new(name)
    paints = list(dict.fromkeys(paint for _, paint, _, _ in parts))
    for paint in paints:
        mesh.materials.append(material_of(paint))
    built: Any = bmesh.new()
    for shape, paint, centre, size in parts:
        vertices = _add_shape(built, shape, Matrix.LocRotScale(centre, None, size))
        for face in {face for vertex in vertices for face in vertex.link_faces}:
            face.material_index, face.smooth = paints.index(paint), shape != "box"
    built.to_mesh(mesh)
    built.free()
    mesh.set_sharp_from_angle(angle=math.radians(50))
    return mesh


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
