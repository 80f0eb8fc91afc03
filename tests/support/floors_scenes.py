"""Tagged floors and balls in Blender."""

import bpy

from support.scenes import empty, evaluated_at, select


def tag(floor, surface, **arguments):
    select(floor)
    bpy.ops.encounter.tag_floor(surface=surface, **arguments)
    return floor


def ball(location=(0, 0, 1), radius=1.0, name="Ball", **fields):
    obj = empty(name, location)
    select(obj)
    bpy.ops.encounter.add_footprint()
    for field, value in {"radius": radius, **fields}.items():
        setattr(obj.encounter.footprint, field, value)
    return obj


def baked(obj, frame=1):
    """The ball's keyed properties on a frame."""
    items = evaluated_at(obj, frame).items()
    return {name: value for name, value in items if isinstance(value, float)}


def overlap(obj, frame=1):
    select(obj)
    bpy.ops.encounter.bake_overlap()
    return baked(obj, frame)
