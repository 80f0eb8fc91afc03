"""Materials that keep the legend's colours in Solid shading and in a render."""

from typing import Any

from bpy.types import Material

from ...core.plans.colormap import Rgb
from ..scene.meshes import new_material, principled

# Solid shading's studio light leaves a floor about this much darker than its colour.
STUDIO_DIMMING = 1.7


def flat_material(name: str, color: Rgb) -> Material:
    linear = tuple(
        part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4 for part in color
    )
    material: Any = new_material(name, linear, roughness=1.0, glow=1.0)
    material.diffuse_color = (*(part * STUDIO_DIMMING for part in linear), 1.0)
    inputs = principled(material).inputs
    inputs["Base Color"].default_value = (0, 0, 0, 1)
    inputs["Specular IOR Level"].default_value = 0
    # A map of a million glowing faces must not become a million lamps.
    if hasattr(material, "cycles"):
        material.cycles.emission_sampling = "NONE"
    made: Material = material
    return made
