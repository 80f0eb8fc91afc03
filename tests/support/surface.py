"""What a script or a saved file can rely on, as lines of text."""

import inspect

import bpy


def describe(owner, struct):
    for prop in struct.properties:
        name = f"{owner}.{prop.identifier}"
        if prop.is_hidden:
            continue
        nested = getattr(prop, "fixed_type", None)
        if nested is not None and getattr(nested.base, "identifier", "") == "PropertyGroup":
            yield from describe(name + "[]" * (prop.type == "COLLECTION"), nested)
        elif prop.type == "ENUM":
            # Files store a setting's number; a script uses only its name.
            stored = not owner.startswith("ops.")
            for item in prop.enum_items:
                yield f"{name} {item.identifier}" + f" = {item.value}" * stored
        elif prop.identifier != "name" or prop.is_runtime:
            yield f"{name} {nested.identifier if nested else prop.type}"


def library():
    from encounter_kit import core

    waiting = [(f"core.{name}", getattr(core, name)) for name in core.__all__]
    for name, value in waiting:
        if inspect.ismodule(value):
            waiting += [(f"{name}.{member}", getattr(value, member)) for member in value.__all__]
        elif inspect.isclass(value) and issubclass(value, Exception):
            yield f"{name} < {value.__base__.__name__}"
        elif callable(value):
            parameters = inspect.signature(value).parameters
            yield name
            yield from (f"{name}({place}: {argument})" for place, argument in enumerate(parameters))
            if inspect.isclass(value):
                members = (member for member in vars(value) if not member.startswith("_"))
                waiting += [(f"{name}.{member}", getattr(value, member)) for member in members]
        else:
            yield name


def surface():
    lines = set(library())
    for name in dir(bpy.ops.encounter):
        lines.add(f"ops.{name}")
        # Blender's preset base brings arguments of its own, which differ by version.
        if "preset" not in name:
            lines.update(describe(f"ops.{name}", getattr(bpy.ops.encounter, name).get_rna_type()))
    for owner, kind in (("object", bpy.types.Object), ("scene", bpy.types.Scene)):
        lines.update(describe(owner, kind.bl_rna.properties["encounter"].fixed_type))
    return sorted(lines)
