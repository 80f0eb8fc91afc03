"""Spirals in a real Blender scene."""

from itertools import pairwise

import bpy
import numpy as np
from mathutils.geometry import interpolate_bezier

from support.scenes import animate, cube, empty, fcurves, link, plane, select

# Ribbons that end on the target's origin, whatever is in the way. It is quick to bake.
PLAIN = {"hit_surface": False, "avoid_level": False, "trail_style": "RIBBON", "impact": "NONE"}


def add_spiral(launcher=(0, 0, 0), target=(0, 30, 0), **settings):
    """A plain spiral between two objects, or between new empties at two places."""
    ends = [
        end if isinstance(end, bpy.types.Object) else empty(name, end)
        for name, end in (("Launcher", launcher), ("Target", target))
    ]
    bpy.ops.encounter.add_spiral(launcher=ends[0].name, target=ends[1].name)
    obj = bpy.context.view_layer.objects.active
    for name, value in (PLAIN | settings).items():
        setattr(obj.encounter.spiral, name, value)
    return obj, obj.encounter.spiral


def bake(obj):
    select(obj)
    assert bpy.ops.encounter.bake_flight() == {"FINISHED"}
    return sorted(obj.encounter.spiral.output.objects, key=lambda missile: missile.name)


def outputs(obj, word, kind=None):
    """The objects in the bake's child collection with `word` in its name."""
    collection = next(c for c in obj.encounter.spiral.output.children if word in c.name)
    chosen = (member for member in collection.objects if kind in (None, member.type))
    return sorted(chosen, key=lambda member: member.name)


def control_points(obj):
    return np.array([obj.matrix_world @ point.co for point in obj.data.splines[0].bezier_points])


def drawn_curve(obj, resolution=24):
    """The first spline, by Blender's own Bezier evaluation."""
    points = obj.data.splines[0].bezier_points
    spans = (
        interpolate_bezier(a.co, a.handle_right, b.handle_left, b.co, resolution)
        for a, b in pairwise(points)
    )
    return np.array([obj.matrix_world @ point for span in spans for point in span])


def apply_preset(name):
    path = bpy.utils.preset_find(name, "encounter_kit/spiral", display_name=True)
    bpy.ops.script.execute_preset(filepath=path, menu_idname="ENCOUNTER_MT_spiral_presets")


def tower_shot(target=(0, 20, 0)):
    """Swarm between two ends on the ground, with a tower 8 m wide and 20 m tall between them."""
    plane("Ground", size=(200, 200))
    cube("Tower", (0, 0, 10), (8, 8, 20))
    obj, spiral = add_spiral((0, -20, 0), target)
    apply_preset("Swarm")
    return obj, spiral


def keyed_path(obj):
    """The values (k, 3) of its location keys."""
    curves = [curve for curve in fcurves(obj) if curve.data_path == "location"]
    return np.array([[key.co.y for key in curve.keyframe_points] for curve in curves]).T


def key_progress(obj, values_by_frame, interpolation="LINEAR"):
    animate(obj, "encounter.spiral.progress", values_by_frame, interpolation)


def flapping_rig(name="Bird", location=(0, 0, 0)):
    """One bone, which turns 1 radian about its X over 40 frames, and a cube that it skins."""
    rig = link(name, bpy.data.armatures.new(name), location)
    select(rig)
    bpy.ops.object.mode_set(mode="EDIT")
    rig.data.edit_bones.new("Wing").tail = (0, 1, 0)
    bpy.ops.object.mode_set(mode="OBJECT")
    skin = cube(f"{name} Skin")
    skin.parent = skin.modifiers.new("Rig", "ARMATURE").object = rig
    skin.vertex_groups.new(name="Wing").add(range(8), 1, "REPLACE")
    rig.pose.bones["Wing"].rotation_mode = "XYZ"
    animate(rig, 'pose.bones["Wing"].rotation_euler', {1: (0, 0, 0), 41: (1, 0, 0)})
    return rig
