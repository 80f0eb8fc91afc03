"""Describes an object's motion and shape without evaluating it, the same on every frame.

Names, selection and how things are displayed are left out, so changing those outdates no bake.
"""

import hashlib
import math
import re
from collections.abc import Iterator, Mapping
from enum import IntEnum
from functools import cache
from typing import Any

import bmesh
import bpy
import numpy as np
from bpy.types import (
    ID,
    Collection,
    Node,
    NodeTree,
    Object,
    ParticleSettings,
    PointCache,
    PoseBone,
    Scene,
    Texture,
)

from ...core.world.cycles import ENDLESS, Cycle
from ..animation import fcurves
from ..animation.channels import OwnState, is_baked
from ..scene.characters import rest_box
from ..scene.meshes import column
from ..scene.rna import Names, plain
from ..scene.spirals import PROGRESS
from .cycles import cycle_of_curve, cycle_of_modifier

TRANSFORM = (
    *("location", "scale", "delta_location", "delta_scale", "rotation_mode"),
    *("rotation_euler", "rotation_quaternion", "rotation_axis_angle"),
    *("delta_rotation_euler", "delta_rotation_quaternion"),
)
PARENTING = ("parent", "parent_type", "parent_bone", "matrix_parent_inverse")
INSTANCING = ("instance_type", "instance_collection")
CURVE_SHAPE = ("dimensions", "extrude", "bevel_depth", "use_path", "path_duration", "eval_time")
SPLINE_SHAPE = ("type", "use_cyclic_u", "order_u", "use_endpoint_u", "use_bezier_u")
SHAPING_OBJECTS = ("bevel_object", "taper_object", "follow_curve")
CROUCH = '["crouch"]'
HANDS = ("using", "throw", "throw_heading")
PLAYERS_PATHS = {CROUCH, *(f'["{name}"]' for name in HANDS)}
# As in `data.energy`, `pose.bones["Jaw"]["open"]` and `color[0]`.
PROPERTY_PATH = re.compile(
    r'(?P<owner>.*?)(?:(?:^|\.)(?P<name>\w+)|(?P<custom>\["(?:[^"\\]|\\.)*"\]))(?:\[\d+\]|\.[xyzw])*'
)
# How the names begin of what can be set, but is worked out anew on each frame.
EVALUATED = ("frame_current", "frame_float", "frame_subframe", "matrix", "dimensions")
RUNNING = {"enabled": True, "mute": False}  # a constraint that no bake has paused
COSMETIC = {
    *("rna_type", "name", "active", "is_active", "select", "show_expanded", "is_valid"),
    *("is_override_data", "is_override_data_editable", "persistent_uid", "use_pin_to_last"),
    *("show_in_editmode", "show_on_cage", "show_render", "show_group_selector", "group"),
    *("lock", "hide", "color", "color_mode", "show_manage_panel"),
}


class Motion(IntEnum):
    """How an object can change from frame to frame. A signature holds one for each cause."""

    STILL = 0
    KEYED = 1  # the same in any scene
    SCENE = 2  # through physics, or something else that only its own scene has


TIMED_MODIFIERS = {
    **dict.fromkeys(("BUILD", "WAVE", "OCEAN", "MESH_CACHE", "MESH_SEQUENCE_CACHE"), Motion.KEYED),
    **dict.fromkeys(("CLOTH", "SOFT_BODY", "FLUID", "EXPLODE", "DYNAMIC_PAINT"), Motion.SCENE),
    "PARTICLE_SYSTEM": Motion.SCENE,
}
TIMED_NODES = {
    "GeometryNodeInputSceneTime": Motion.KEYED,
    "GeometryNodeSimulationOutput": Motion.SCENE,
    "GeometryNodeBake": Motion.SCENE,
    "GeometryNodeInputActiveCamera": Motion.SCENE,
}
NODE_LAYOUT = {*Node.bl_rna.properties.keys(), "active_index", "inspection_index"}
TIMED_CONSTRAINTS = {
    "TRANSFORM_CACHE": Motion.KEYED,
    **dict.fromkeys(("FOLLOW_TRACK", "CAMERA_SOLVER", "OBJECT_SOLVER"), Motion.SCENE),
}


def signature(block: ID, own: OwnState | None = None) -> Iterator[object]:
    """Plain values, each `Motion` and `Cycle`, and the data-blocks that `block` depends on."""
    if isinstance(block, Object):
        yield from _of_object(block, own)
    elif isinstance(block, Collection):
        yield from (plain(block.instance_offset), *block.all_objects)
    elif isinstance(block, NodeTree):
        yield from _of_nodes(block)
    else:
        yield from _of_animation(block)
        if isinstance(block, ParticleSettings | Texture):
            yield from _nested_values(block, skip=ID.bl_rna.properties.keys())


def values_of(
    struct: Any,
    names: Any = None,
    skip: Any = (),
    instead: Mapping[str, Any] | None = None,
    animated: set[tuple[str, int]] | None = None,
) -> Iterator[object]:
    """A struct's editable values, or those given `instead`, less those that are animated."""
    animated = fcurves.animated_channels(struct.id_data) if animated is None else animated
    kind = struct.__class__
    listed = _editable(struct.bl_rna, None) if names is None else _named(kind, tuple(names))
    for name, is_pointer, is_array in listed:
        if name in skip:
            continue
        value = instead[name] if instead and name in instead else getattr(struct, name)
        if is_pointer:
            yield value if isinstance(value, ID) else None
        else:
            path = _path_of(struct, name) if animated else ""
            parts = enumerate(value[:] if is_array else [value])
            yield [plain(part) for index, part in parts if (path, index) not in animated]


def _editable(rna: Any, names: Names | None) -> list[tuple[str, bool, bool]]:
    """The name of each property, and whether it is a pointer and an array."""
    declared = rna.properties if names is None else filter(None, map(rna.properties.get, names))
    return [
        (prop.identifier, prop.type == "POINTER", getattr(prop, "is_array", False))
        for prop in declared
        if prop.identifier not in COSMETIC and prop.type != "COLLECTION"
        if prop.type == "POINTER" or not prop.is_readonly
    ]


@cache
def _named(kind: Any, names: Names) -> list[tuple[str, bool, bool]]:
    return _editable(kind.bl_rna, names)


def _nested_values(struct: Any, skip: Any = (), depth: int = 2) -> Iterator[object]:
    """With those of the structs that it holds, as physics keeps its settings."""
    yield from values_of(struct, skip=skip)
    if isinstance(struct, PointCache):
        yield struct.is_baked
    for prop in struct.bl_rna.properties if depth else ():
        if prop.type == "POINTER" and prop.identifier not in (*COSMETIC, *skip):
            inner = getattr(struct, prop.identifier)
            if inner is not None and not isinstance(inner, ID):
                yield from _nested_values(inner, depth=depth - 1)


def physics_of(scene: Scene) -> tuple[list[object], list[Object]]:
    """What any simulation may feel: the scene's settings, and its bodies, colliders and fields."""
    values = [*values_of(scene, ("gravity", "use_gravity"))]
    if scene.rigidbody_world is not None:
        values += _nested_values(scene.rigidbody_world, skip=("collection", "constraints"))
    return values, [obj for obj in scene.objects if _physics_settings(obj)]


def _physics_settings(obj: Any) -> list[Any]:
    field = obj.field if obj.field and obj.field.type != "NONE" else None
    collides = any(modifier.type == "COLLISION" for modifier in obj.modifiers)
    return [
        *filter(
            None, (obj.rigid_body, obj.rigid_body_constraint, field, collides and obj.collision)
        )
    ]


def _path_of(struct: Any, name: str) -> str:
    try:
        return str(struct.path_from_id(name))
    except ValueError:
        return ""


def _of_object(obj: Any, own: OwnState | None) -> Iterator[object]:
    yield from _of_animation(obj, own)
    instead: dict[str, Any] = {}
    if own is None:
        animated = fcurves.animated_channels(obj)
    else:
        drivers = obj.animation_data.drivers if obj.animation_data else ()
        played = (curve for curves in (own.curves, *own.strip_curves, drivers) for curve in curves)
        animated = {(curve.data_path, curve.array_index) for curve in played}
        instead = {**own.values, "rotation_mode": own.rotation_mode}
    yield from values_of(obj, TRANSFORM + PARENTING + INSTANCING, (), instead, animated)
    if (CROUCH, 0) not in animated:
        yield plain(instead.get(CROUCH, obj.get("crouch")))
    if obj.rigid_body is not None and obj.rigid_body.type == "ACTIVE":
        worlds = filter(None, (scene.rigidbody_world for scene in obj.users_scene))
        yield from (Motion.SCENE, *(Cycle(world.point_cache.frame_end) for world in worlds))
    for physics in _physics_settings(obj):
        yield from values_of(physics)
    for bone in obj.pose.bones if obj.pose else ():
        paths = {name: f"{bone.path_from_id()}.{name}" for name in TRANSFORM} if instead else {}
        displaced = {name: instead[path] for name, path in paths.items() if path in instead}
        yield from values_of(bone, TRANSFORM, (), displaced, animated)
        yield [*map(plain, bone.bone.matrix_local)]
        yield from _of_constraints(bone)
    yield from _of_constraints(obj, own.paused_constraints if own else ())
    for modifier in obj.modifiers:
        is_physics = TIMED_MODIFIERS.get(modifier.type) is Motion.SCENE
        yield from _nested_values(modifier) if is_physics else values_of(modifier)
        if modifier.type in TIMED_MODIFIERS:
            yield from (TIMED_MODIFIERS[modifier.type], cycle_of_modifier(modifier))
        elif modifier.type == "NODES":
            yield from _of_node_inputs(modifier)
    if obj.data is not None:
        yield from _of_data(obj.type, obj.data)
    if obj.type == "ARMATURE":
        yield rest_box(obj)
    yield from companions(obj)


def companions(obj: Object) -> list[Object]:
    """The objects that shape `obj` though it does not point at them, if they share its scene."""
    if obj.type == "META":
        return [other for other in bpy.data.objects if other.type == "META"]
    return list(obj.children) if obj.instance_type in {"VERTS", "FACES"} else []


def _of_constraints(owner: Any, paused: Any = ()) -> Iterator[object]:
    for constraint in owner.constraints:
        yield from values_of(constraint, instead=RUNNING if constraint in paused else None)
        for target in getattr(constraint, "targets", ()):
            yield from values_of(target)
        if constraint.type in TIMED_CONSTRAINTS:
            yield from (TIMED_CONSTRAINTS[constraint.type], ENDLESS)


def _of_data(kind: str, data: Any) -> Iterator[object]:
    yield from _of_animation(data)
    if (shapes := getattr(data, "shape_keys", None)) is not None:
        yield from _of_animation(shapes)
        for shape in shapes.key_blocks:
            yield from values_of(shape, ("value", "mute"))
            yield _checksum(column(shape.points, "co", 3))
    yield from filter(None, (getattr(data, name, None) for name in SHAPING_OBJECTS))
    if kind == "MESH":
        yield from _of_mesh(data)
    elif kind == "LATTICE":
        yield _checksum(column(data.points, "co_deform", 3))
    elif kind == "CURVE":
        yield from values_of(data, CURVE_SHAPE)
        for spline in data.splines:
            yield from values_of(spline, SPLINE_SHAPE)
            yield column(spline.points, "co", 4).tobytes()
            for name in ("co", "handle_left", "handle_right"):
                yield column(spline.bezier_points, name, 3).tobytes()


def _of_mesh(mesh: Any) -> Iterator[object]:
    # With shape keys, Edit Mode shows one of those, and the mesh counts as it was last left.
    if mesh.is_editmode and mesh.shape_keys is None:
        edited = bmesh.from_edit_mesh(mesh)
        positions = np.array([vert.co[:] for vert in edited.verts], np.float32)
        yield len(edited.faces), _checksum(positions)
    else:
        yield len(mesh.polygons), _checksum(column(mesh.vertices, "co", 3))


def _checksum(values: Any) -> bytes:
    return hashlib.sha1(values.tobytes()).digest()


def _of_animation(block: Any, own: OwnState | None = None) -> Iterator[object]:
    animation = getattr(block, "animation_data", None)
    if animation is None:
        return
    played = _that_move(own.curves if own else fcurves.curves_of(block))
    yield from (*_of_curves(played), *map(cycle_of_curve, played))
    for index, strip in enumerate(fcurves.strips_of(block, gaits=not own)):
        curves = own.strip_curves[index] if own else fcurves.curves_in(fcurves.assigned_bag(strip))
        yield from values_of(strip, skip=("influence", "strip_time", "action"))
        yield from _of_curves(_that_move([*strip.fcurves, *curves]))
        yield Cycle(strip.frame_end, math.inf if len(strip.modifiers) else 0.0)
    yield from ((track.mute, track.is_solo) for track in fcurves.tracks_of(block, gaits=not own))
    for curve in animation.drivers:
        paused = own is not None and curve in own.paused_drivers
        yield from _of_curves([curve], _motion_of_driver(curve.driver), paused)
        yield curve.driver.type, curve.driver.expression
        if "frame" in curve.driver.expression or _motion_of_driver(curve.driver) is Motion.SCENE:
            yield ENDLESS
        for variable in curve.driver.variables:
            yield variable.name, variable.type
            for target in variable.targets:
                yield from values_of(target, skip=("is_fallback_used",))
            if variable.type in ("SINGLE_PROP", "CONTEXT_PROP"):
                yield from _driving_value(variable)


def _motion_of_driver(driver: Any) -> Motion:
    """Python, and any variable that names a scene, can read what a scratch scene lacks."""
    if driver.type == "SCRIPTED" and not driver.is_simple_expression:
        return Motion.SCENE
    for variable in driver.variables:
        if variable.type == "CONTEXT_PROP" or isinstance(variable.targets[0].id, Scene):
            return Motion.SCENE
    return Motion.KEYED


def _driving_value(variable: Any) -> Iterator[object]:
    """The property that feeds a driver. The user's keys on it show in its block's signature."""
    target = variable.targets[0]
    block = bpy.context.scene if variable.type == "CONTEXT_PROP" else target.id
    if block is None or (match := PROPERTY_PATH.fullmatch(target.data_path)) is None:
        return
    name, custom = match["name"], match["custom"]
    try:
        owner: Any = block.path_resolve(match["owner"]) if match["owner"] else block
        value = owner.path_resolve(custom or name)
        if isinstance(owner, ID):
            path = custom or name
        else:
            path = owner.path_from_id() + custom if custom else owner.path_from_id(name)
    except (ValueError, AttributeError):  # the path leads nowhere
        return
    yield owner.id_data
    if not custom:
        is_told_elsewhere = isinstance(owner, Object | PoseBone) and name in TRANSFORM
        if is_told_elsewhere or name.startswith(EVALUATED) or owner.is_property_readonly(name):
            return
    if path in (animated for animated, _ in fcurves.animated_channels(owner.id_data)):
        baked = filter(is_baked, fcurves.curves_of(owner.id_data))
        yield [fcurves.keys_digest(curve) for curve in baked if curve.data_path == path]
    else:
        yield plain(value)


def _that_move(curves: list[Any]) -> list[Any]:
    """In a fixed order. What one bake measured must not outdate another, so that is left out."""
    return [
        curve
        for curve in sorted(curves, key=lambda curve: (curve.data_path, curve.array_index))
        if curve.data_path in PLAYERS_PATHS or not (is_baked(curve) and curve.data_path[:2] == '["')
    ]


def _of_curves(
    curves: list[Any], motion: Motion = Motion.KEYED, paused: bool = False
) -> Iterator[object]:
    for curve in curves:
        yield Motion.STILL if curve.data_path == PROGRESS else motion
        yield fcurves.keys_digest(curve, unmuted=paused)
        for modifier in curve.modifiers:
            yield from values_of(modifier)


def _of_node_inputs(modifier: Any) -> Iterator[object]:
    # From 5.2 on the inputs are a struct of their own; before, ID properties of the modifier.
    if (inputs := getattr(getattr(modifier, "properties", None), "inputs", None)) is not None:
        for prop in inputs.bl_rna.properties:
            if prop.type == "POINTER" and prop.identifier != "rna_type":
                yield from values_of(getattr(inputs, prop.identifier))
        return
    animated = {path for path, _ in fcurves.animated_channels(modifier.id_data)}
    for name, value in modifier.items():
        if f'{modifier.path_from_id()}["{name}"]' not in animated:
            yield plain(value)


def _of_nodes(tree: Any) -> Iterator[object]:
    yield from _of_animation(tree)
    # From 5.2 on, a group's input can default to the frame.
    for item in tree.interface.items_tree:
        if getattr(item, "default_input", None) == "SCENE_FRAME":
            yield from (Motion.KEYED, ENDLESS)
    animated = fcurves.animated_channels(tree)
    places = {node: index for index, node in enumerate(tree.nodes)}
    for link in tree.links:
        ends = link.from_socket.identifier, link.to_socket.identifier
        yield places[link.from_node], places[link.to_node], *ends, link.is_muted
    for node in tree.nodes:
        yield node.bl_idname
        if node.bl_idname in TIMED_NODES:
            yield from (TIMED_NODES[node.bl_idname], ENDLESS)
        yield node.mute
        yield from values_of(node, skip=NODE_LAYOUT, animated=animated)
        for socket in (*node.inputs, *node.outputs):
            yield from values_of(socket, ("default_value",), animated=animated)
