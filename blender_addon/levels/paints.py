"""Flat materials that look the same in every shading mode, and in a render."""

from typing import Any

import bpy
from bpy.types import Material

from ...core.levels.ramp import Rgb


def flat_material(name: str, color: Rgb) -> Material:
    linear = [
        part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4 for part in color
    ]
    material: Any = bpy.data.materials.new(name)
    material.diffuse_color, material.roughness, material.specular_intensity = (*linear, 1), 1, 0
    if bpy.app.version < (5, 0, 0):
        material.use_nodes = True
    shader = next(node for node in material.node_tree.nodes if node.type == "BSDF_PRINCIPLED")
    shader.inputs["Base Color"].default_value = (0, 0, 0, 1)
    shader.inputs["Specular IOR Level"].default_value = 0
    shader.inputs["Emission Color"].default_value = (*linear, 1)
    shader.inputs["Emission Strength"].default_value = 1
    # A map of a million glowing faces must not become a million lamps.
    if hasattr(material, "cycles"):
        material.cycles.emission_sampling = "NONE"
    made: Material = material
    return made
