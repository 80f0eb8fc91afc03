"""Prototype materials. The grid is a packed image, so it shows in Solid shading and in engines."""

from typing import Any

import bpy
import numpy as np
from bpy.types import Material

from ..scene.meshes import new_material, principled

# sRGB
COLORS = {
    "Floor": (0.46, 0.49, 0.55),
    "Wall": (0.93, 0.92, 0.89),
    "Stairs": (0.45, 0.64, 0.84),
    "Cover": (0.98, 0.66, 0.28),
}
GLASS = (0.35, 0.75, 1.0, 0.4)  # linear
PAINTS = {
    "room": ("Floor", "Wall"),
    "opening": ("Glass",),
    "stairs": ("Stairs",),
    "cover": ("Cover",),
}
PIXELS, LINE_PIXELS = 128, 2  # of a metre, and of its border at each side
LINE_SHADE, CHECKER_SHADE = 0.8, 0.965


def material_of(paint: str) -> Material:
    name = f"Blockout {paint}"
    if (known := bpy.data.materials.get((name, None))) is not None:
        return known
    if paint == "Glass":
        return new_material(name, GLASS, roughness=0.05)
    linear = tuple(((part + 0.055) / 1.055) ** 2.4 for part in COLORS[paint])
    material: Any = new_material(name, linear, roughness=0.9)
    tree, shader = material.node_tree, principled(material)
    texture = tree.nodes.new("ShaderNodeTexImage")
    texture.image, texture.location = _grid(name, COLORS[paint]), (-350, 300)
    tree.links.new(texture.outputs["Color"], shader.inputs["Base Color"])
    tree.nodes.active = texture
    made: Material = material
    return made


def _grid(name: str, color: tuple[float, ...]) -> Any:
    steps = np.arange(PIXELS)
    is_line, half = np.minimum(steps, steps[::-1]) < LINE_PIXELS, steps < PIXELS // 2
    shades = np.where(half ^ half[:, None], CHECKER_SHADE, 1.0)
    shades[is_line | is_line[:, None]] = LINE_SHADE
    pixels = np.ones((PIXELS, PIXELS, 4), dtype=np.float32)
    pixels[..., :3] = shades[..., None] * color
    image: Any = bpy.data.images.new(name, PIXELS, PIXELS)
    image.pixels.foreach_set(pixels.ravel())
    image.pack()
    return image
