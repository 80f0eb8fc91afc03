"""Keeps settings and baked properties on library overrides, where Blender would drop them."""

from typing import Any

import bpy

from ..scene.settings import peek, settings
from .channels import baked_properties


def _keep_whole(*_: object) -> None:
    for obj in bpy.data.objects if len(bpy.data.libraries) else ():
        if obj.override_library is not None and peek(obj) is not None:
            _mirror_groups(obj, obj.override_library.reference)
            # An override saves the curves of a new custom property, but not the property.
            for name, curve in baked_properties(obj).items():
                if obj.get(name) is None:
                    obj[name] = curve.evaluate(0.0)


def _mirror_groups(obj: Any, reference: Any) -> None:
    """Gives the linked original, in memory only, each group of settings that its override has.

    From 5.0 on, saving loses a whole group that Blender has nothing to compare with.
    """
    if reference is not None:
        for prop in settings(reference).bl_rna.properties:
            if prop.type == "POINTER" and peek(obj, prop.identifier) is not None:
                getattr(settings(reference), prop.identifier)


HANDLERS = {"save_pre": _keep_whole, "load_post": _keep_whole}
