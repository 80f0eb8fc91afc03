"""Declares settings. Each gets a tooltip and a unit, can be overridden, and redraws at once.

Further keywords go to `bpy.props`. `update` runs after the change; `structure=True` is for a
setting that changes which objects, roles or surfaces there are.
"""

from collections.abc import Callable, Sequence
from typing import Any

import bpy
from bpy.types import Object, PropertyGroup

from ..context import Context
from ..scene import changes
from ..scene.characters import character_of
from .translation import TRANSLATION_CONTEXT

DIGITS_SHOWN = 4
OVERRIDABLE = {"LIBRARY_OVERRIDABLE"}
FIXED: dict[str, Any] = {"options": set()}  # for a setting that is read once, so cannot be keyed
# In the order of Blender's own `track_axis`, so the stored numbers agree with it.
TRACK_AXES = [
    (f"TRACK_{prefix}{axis}", f"{sign}{axis}", f"The object's own {sign}{axis} axis")
    for prefix, sign in (("", "+"), ("NEGATIVE_", "−"))
    for axis in "XYZ"
]


def completed(declared: Any) -> Any:
    """Adds what every property needs, however it was declared. Anything else is left alone."""
    if (keywords := getattr(declared, "keywords", None)) is not None:
        keywords["translation_context"] = TRANSLATION_CONTEXT
        # With a unit, precision counts all digits, and Blender's 2 would show 10.5 m as 10 m.
        if "unit" in keywords or keywords.get("subtype") in ("DISTANCE", "ANGLE", "TRANSLATION"):
            keywords.setdefault("precision", DIGITS_SHOWN)
        # Without this option, a // path warns from 4.5 on. Before that, the option is unknown.
        if keywords.get("subtype") in ("FILE_PATH", "DIR_PATH") and bpy.app.version >= (4, 5, 0):
            options = keywords.get("options", {"ANIMATABLE"})
            keywords["options"] = {*options, "PATH_SUPPORTS_BLEND_RELATIVE"}
    return declared


def _declare(
    kind: Any,
    name: str,
    description: str,
    *,
    update: Callable[[Any, Context], None] | None = None,
    structure: bool = False,
    **options: Any,
) -> Any:
    # Only a property with an update function tags the depsgraph when a script sets it.
    def changed(self: Any, context: Context) -> None:
        changes.note_edit(structure=structure)
        if update is not None and not changes.revisions.migrating:
            update(self, context)

    return kind(name=name, description=description, update=changed, override=OVERRIDABLE, **options)


def object_name(name: str, description: str) -> Any:
    """An operator's argument that names an object. It is not remembered for the next call."""
    return bpy.props.StringProperty(name=name, description=description, options={"SKIP_SAVE"})


def number(name: str, description: str, default: float, **options: Any) -> Any:
    return _declare(bpy.props.FloatProperty, name, description, default=default, **options)


def length(name: str, description: str, default: float, **options: Any) -> Any:
    """In Blender units, 0 or more unless `min` says otherwise. `default` is in metres."""
    return number(name, description, default, **{"min": 0.0, "subtype": "DISTANCE", **options})


def speed(name: str, description: str, default: float, **options: Any) -> Any:
    """In Blender units a second. `default` is in m/s."""
    return number(name, description, default, **{"min": 0.0, "unit": "VELOCITY", **options})


def angle(name: str, description: str, default: float, **options: Any) -> Any:
    return number(name, description, default, **{"subtype": "ANGLE", "step": 100, **options})


def seconds(name: str, description: str, default: float, **options: Any) -> Any:
    shown = {"min": 0.0, "subtype": "TIME_ABSOLUTE", "unit": "TIME_ABSOLUTE"}
    return number(name, description, default, **{**shown, **options})


def share(name: str, description: str, default: float, **options: Any) -> Any:
    return number(name, description, default, min=0.0, max=1.0, subtype="FACTOR", **options)


def vector(name: str, description: str, default: Sequence[float], **options: Any) -> Any:
    kind = bpy.props.FloatVectorProperty
    return _declare(kind, name, description, default=default, size=len(default), **options)


def color(name: str, description: str, default: Sequence[float], **options: Any) -> Any:
    """As shown on screen (sRGB), which is how overlays take it."""
    return vector(name, description, default, subtype="COLOR_GAMMA", min=0.0, max=1.0, **options)


def integer(name: str, description: str, default: int, **options: Any) -> Any:
    return _declare(bpy.props.IntProperty, name, description, default=default, **options)


def flag(name: str, description: str, default: bool, **options: Any) -> Any:
    return _declare(bpy.props.BoolProperty, name, description, default=default, **options)


def text(name: str, description: str, default: str = "", **options: Any) -> Any:
    return _declare(bpy.props.StringProperty, name, description, default=default, **options)


def choice(name: str, description: str, items: Sequence[Any], **options: Any) -> Any:
    """Files store an item's position, so new items go at the end."""
    return _declare(bpy.props.EnumProperty, name, description, items=items, **options)


def track_axis(
    name: str, description: str, default: str = "TRACK_NEGATIVE_Y", **options: Any
) -> Any:
    return choice(name, description, TRACK_AXES, default=default, **options)


def pointer(name: str, description: str, kind: type, **options: Any) -> Any:
    return _declare(
        bpy.props.PointerProperty, name, description, type=kind, structure=True, **options
    )


def object_pointer(name: str, description: str, *types: str, **options: Any) -> Any:
    """Offers the scene's other objects, of these `types` if any are given.

    Choosing a rigged character's mesh chooses the character.
    """
    update = options.pop("update", None)

    def chosen(self: Any, context: Context) -> None:
        # Blender does not say which setting it calls this for.
        for prop in self.bl_rna.properties:
            obj = getattr(self, prop.identifier) if prop.name == name else None
            if isinstance(obj, Object) and character_of(obj) not in (obj, self.id_data):
                setattr(self, prop.identifier, character_of(obj))
        if update is not None:
            update(self, context)

    def offered(self: Any, obj: Object) -> bool:
        return obj != self.id_data and bool(obj.users_scene) and (not types or obj.type in types)

    return pointer(
        name, description, Object, poll=offered, update=update if types else chosen, **options
    )


def items(name: str, description: str, kind: type) -> Any:
    collection: Any = bpy.props.CollectionProperty
    override = {*OVERRIDABLE, "USE_INSERTION"}
    return collection(name=name, description=description, type=kind, override=override)


def internal(kind: Any, description: str, **options: Any) -> Any:
    """The add-on's own bookkeeping: saved, but not shown or keyed, and no change to redraw for."""
    return kind(description=description, options={"HIDDEN"}, override=OVERRIDABLE, **options)


class RoleSettings(PropertyGroup):
    enabled: flag("Enabled", "The object has this role", False, structure=True, **FIXED)
