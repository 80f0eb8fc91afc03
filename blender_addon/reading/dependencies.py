"""Describes an object's motion and shape without evaluating it, the same on every frame.

Names, selection and how things are displayed are left out, so changing those outdates no bake.
"""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import bpy
import numpy as np
from bpy.types import ID, Collection, NodeTree, Object, Scene

from ..animation import fcurves
from ..animation.channels import OwnState, is_baked, own_state
from ..scene.characters import rest_box
from ..scene.meshes import column
from ..scene.records import records_of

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
TIMED_CONSTRAINTS = {
    "TRANSFORM_CACHE": Motion.KEYED,
    **dict.fromkeys(("FOLLOW_TRACK", "CAMERA_SOLVER", "OBJECT_SOLVER"), Motion.SCENE),
}


def signature(block: ID, own: OwnState | None = None) -> Iterator[object]:
    """Plain values, each `Motion`, and the other data-blocks that `block` depends on."""
    if isinstance(block, Object):
        yield from _of_object(block, own)
    elif isinstance(block, Collection):
        yield from (_plain(block.instance_offset), *block.all_objects)
    elif isinstance(block, NodeTree):
        yield from _of_nodes(block)
    else:
        yield from _of_animation(block)


def values_of(
    struct: Any,
    names: Any = None,
    skip: Any = (),
    instead: Mapping[str, Any] | None = None,
    animated: set[tuple[str, int]] | None = None,
) -> Iterator[object]:
    """A struct's editable values, or those given `instead`, less those that are animated."""
    animated = fcurves.animated_channels(struct.id_data) if animated is None else animated
    properties = struct.bl_rna.properties
    for prop in properties if names is None else filter(None, map(properties.get, names)):
        name = prop.identifier
        if name in COSMETIC or name in skip or prop.type == "COLLECTION":
            continue
        value = instead[name] if instead and name in instead else getattr(struct, name)
        if prop.type == "POINTER":
            yield value if isinstance(value, ID) else None
        elif not prop.is_readonly:
            path = _path_of(struct, name) if animated else ""
            parts = value if getattr(prop, "is_array", False) else [value]
            yield [
                _plain(part) for index, part in enumerate(parts) if (path, index) not in animated
            ]


def _plain(value: Any) -> object:
    if isinstance(value, set):
        return sorted(value)
    return value if isinstance(value, str) or not hasattr(value, "__len__") else tuple(value)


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
        yield repr(instead.get(CROUCH, obj.get("crouch")))
    if obj.rigid_body is not None and obj.rigid_body.type == "ACTIVE":
        yield Motion.SCENE
    for bone in obj.pose.bones if obj.pose else ():
        yield from (*values_of(bone, TRANSFORM), _plain(bone.bone.head_local))
        yield from _of_constraints(bone)
    yield from _of_constraints(obj, own.paused_constraints if own else ())
    for modifier in obj.modifiers:
        yield from values_of(modifier)
        if modifier.type in TIMED_MODIFIERS:
            yield TIMED_MODIFIERS[modifier.type]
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
            yield TIMED_CONSTRAINTS[constraint.type]


def _of_data(kind: str, data: Any) -> Iterator[object]:
    yield from _of_animation(data)
    if (shapes := getattr(data, "shape_keys", None)) is not None:
        yield from _of_animation(shapes)
        for shape in shapes.key_blocks:
            yield from values_of(shape, ("value", "mute"))
    yield from filter(None, (getattr(data, name, None) for name in SHAPING_OBJECTS))
    if kind == "MESH" and not data.is_editmode and len(data.vertices):
        yield column(data.attributes["position"].data, "vector", 3).tobytes()
    elif kind == "CURVE":
        yield from values_of(data, CURVE_SHAPE)
        for spline in data.splines:
            yield from values_of(spline, SPLINE_SHAPE)
            yield column(spline.points, "co", 4).tobytes()
            for name in ("co", "handle_left", "handle_right"):
                yield column(spline.bezier_points, name, 3).tobytes()


def _of_animation(block: Any, own: OwnState | None = None) -> Iterator[object]:
    animation = getattr(block, "animation_data", None)
    if animation is None:
        return
    yield from _of_curves(own.curves if own else fcurves.curves_of(block))
    for index, strip in enumerate(fcurves.strips_of(block)):
        curves = own.strip_curves[index] if own else fcurves.curves_in(fcurves.assigned_bag(strip))
        yield from values_of(strip, skip=("influence", "strip_time", "action"))
        yield from _of_curves([*strip.fcurves, *curves])
    yield from ((track.mute, track.is_solo) for track in animation.nla_tracks)
    for curve in animation.drivers:
        paused = own is not None and curve in own.paused_drivers
        yield from _of_curves([curve], _motion_of_driver(curve.driver), paused)
        yield curve.driver.type, curve.driver.expression
        for target in (t for variable in curve.driver.variables for t in variable.targets):
            yield from values_of(target, skip=("is_fallback_used",))
            yield _driving_value(target)


def _motion_of_driver(driver: Any) -> Motion:
    """Python, and any variable that names a scene, can read what a scratch scene lacks."""
    if driver.type == "SCRIPTED" and not driver.is_simple_expression:
        return Motion.SCENE
    for variable in driver.variables:
        if variable.type == "CONTEXT_PROP" or isinstance(variable.targets[0].id, Scene):
            return Motion.SCENE
    return Motion.KEYED


def _driving_value(target: Any) -> object:
    """A property that feeds a driver. The user's keys on it show in their block's signature."""
    if target.id is None or not target.data_path.startswith('["'):
        return None
    if (target.data_path, 0) in fcurves.animated_channels(target.id):
        baked = filter(is_baked, fcurves.curves_of(target.id))
        return next(
            (fcurves.keys_digest(c) for c in baked if c.data_path == target.data_path), None
        )
    return repr(target.id.get(target.data_path[2:-2]))


def _of_curves(
    curves: list[Any], motion: Motion = Motion.KEYED, paused: bool = False
) -> Iterator[object]:
    for curve in sorted(curves, key=lambda curve: (curve.data_path, curve.array_index)):
        path = curve.data_path
        # What one bake measured must not outdate another.
        if is_baked(curve) and path.startswith('["') and path != CROUCH:
            continue
        yield from (motion, fcurves.keys_digest(curve, unmuted=paused))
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
            yield value if isinstance(value, ID) else _plain(value)


def _of_nodes(tree: Any) -> Iterator[object]:
    yield from _of_animation(tree)
    yield len(tree.links)
    for node in tree.nodes:
        yield TIMED_NODES.get(node.bl_idname, node.bl_idname)
        yield from values_of(node, ("node_tree", "mute", "operation"))
        for socket in node.inputs:
            yield from values_of(socket, ("default_value",))


@dataclass(frozen=True)
class Closure:
    """Some data-blocks, and all that they depend on."""

    blocks: list[ID]
    values: list[object]  # what describes them, as plain values

    @property
    def motion(self) -> Motion:
        return max((one for one in self.values if isinstance(one, Motion)), default=Motion.STILL)


def closure(blocks: list[ID], unbaked: Callable[[Object], bool] | None = None) -> Closure:
    """The objects that `unbaked` picks count as they would be without their bakes."""
    order = {block: index for index, block in enumerate(dict.fromkeys(blocks))}
    waiting, values = list(order), list[object]()
    while waiting:
        block = waiting.pop()
        own = None
        if unbaked and isinstance(block, Object) and unbaked(block) and records_of(block):
            own = own_state(block)
        for value in signature(block, own):
            if isinstance(value, ID) and value not in order:
                order[value] = len(order)
                waiting.append(value)
            values.append(order[value] if isinstance(value, ID) else value)
    return Closure(list(order), values)


def digest_of(values: Iterable[object]) -> str:
    digest = hashlib.sha1()
    for value in values:
        if isinstance(value, np.ndarray):
            value = value.tobytes()
        digest.update(value if isinstance(value, bytes) else repr(value).encode())
    return digest.hexdigest()


def motion_of(obj: Object) -> Motion:
    """STILL only where the object is the same on every frame."""
    plain = obj.parent is None and obj.animation_data is None and obj.instance_type == "NONE"
    plain = plain and not (obj.modifiers or obj.constraints or obj.rigid_body)
    if plain and obj.type == "MESH" and getattr(obj.data, "shape_keys", None) is None:
        return Motion.STILL
    return closure([obj]).motion


def may_move(obj: Object) -> bool:
    return motion_of(obj) is not Motion.STILL
