"""Settings and custom properties, as the export's fields."""

from typing import Any

import numpy as np
from bpy.types import Object, Scene

from ...core.export.json.document import Records, degrees
from ..scene.units import SCALED_UNITS, as_typed, metres
from .contents import name_of


def setting_of(group: Any, name: str, scene: Scene, records: Records) -> object:
    prop, value = group.bl_rna.properties[name], getattr(group, name)
    if prop.type == "POINTER":
        return name_of(value, scene)
    if prop.unit in SCALED_UNITS:
        return records.length(metres(group, name, scene))
    if prop.unit == "ROTATION":
        return degrees(value)
    return as_typed(value) if prop.type == "FLOAT" else value


def numeric_properties(obj: Object) -> dict[str, float]:
    """The object's custom properties that hold one finite number, by name."""
    numbers = _custom_properties(obj, (int, float)).items()
    return {name: float(value) for name, value in numbers if np.isfinite(value)}


def text_properties(obj: Object) -> dict[str, str]:
    texts = _custom_properties(obj, (str,)).items()
    # Blender keeps bytes that are no UTF-8, and hands them over as lone surrogates.
    return {name: text.encode(errors="replace").decode() for name, text in texts}


def _custom_properties(obj: Object, kinds: tuple[type, ...]) -> dict[str, Any]:
    found = sorted((name, value) for name, value in obj.items() if isinstance(value, kinds))
    return {name: value for name, value in found if not _is_setting(obj, name)}


def _is_setting(obj: Any, name: str) -> bool:
    """Before Blender 5, add-ons' settings are listed among the custom properties."""
    prop = obj.bl_rna.properties.get(name)
    return prop is not None and prop.is_runtime
