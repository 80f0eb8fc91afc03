"""Describes an object's motion and shape without evaluating it, the same on every frame.

Names, selection and how things are displayed are left out, so changing those outdates no bake.
"""

from collections.abc import Iterator
from typing import Any

from bpy.types import ID, Collection, NodeTree, Object

from ..animation import fcurves
from ..animation.channels import is_baked
from ..scene.meshes import column

TRANSFORM = (
    *("location", "scale", "delta_location", "delta_scale", "rotation_mode"),
    *("rotation_euler", "rotation_quaternion", "rotation_axis_angle"),
    *("delta_rotation_euler", "delta_rotation_quaternion"),
)
PARENTING = ("parent", "parent_type", "parent_bone", "matrix_parent_inverse")
INSTANCING = ("instance_type", "instance_collection")
CURVE_SHAPE = ("dimensions", "extrude", "bevel_depth", "use_path", "path_duration", "eval_time")
COSMETIC = {
    *("rna_type", "name", "active", "is_active", "select", "show_expanded", "is_valid"),
    *("is_override_data", "is_override_data_editable", "persistent_uid", "use_pin_to_last"),
    *("show_in_editmode", "show_on_cage", "show_render", "show_group_selector", "group"),
    *("lock", "hide", "color", "color_mode", "show_manage_panel"),
}
TIMED_MODIFIERS = {
    *("BUILD", "WAVE", "OCEAN", "CLOTH", "SOFT_BODY", "FLUID", "EXPLODE", "DYNAMIC_PAINT"),
    *("MESH_CACHE", "MESH_SEQUENCE_CACHE", "PARTICLE_SYSTEM"),
}
TIMED_NODES = {"GeometryNodeInputSceneTime", "GeometryNodeSimulationOutput"}


class _Animated:
    """Stands in a signature for anything that can change from frame to frame."""

    def __repr__(self) -> str:
        return "animated"


ANIMATED = _Animated()


def signature(block: ID) -> Iterator[object]:
    """Plain values, ANIMATED, and the other data-blocks that `block` depends on."""
    if isinstance(block, Object):
        yield from _of_object(block)
    elif isinstance(block, Collection):
        yield from (_plain(block.instance_offset), *block.all_objects)
    elif isinstance(block, NodeTree):
        yield from _of_nodes(block)


def values_of(struct: Any, names: Any = None, skip: Any = ()) -> Iterator[object]:
    """A struct's editable values, less those that change with the frame."""
    animated = fcurves.animated_channels(struct.id_data)
    properties = struct.bl_rna.properties
    for prop in properties if names is None else filter(None, map(properties.get, names)):
        name = prop.identifier
        if name in COSMETIC or name in skip or prop.type == "COLLECTION":
            continue
        value = getattr(struct, name)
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


def _of_object(obj: Any) -> Iterator[object]:
    yield from _of_animation(obj)
    yield from values_of(obj, TRANSFORM + PARENTING + INSTANCING)
    if ('["crouch"]', 0) not in fcurves.animated_channels(obj):
        yield repr(obj.get("crouch"))
    if obj.rigid_body is not None and obj.rigid_body.type == "ACTIVE":
        yield ANIMATED
    for bone in obj.pose.bones if obj.pose else ():
        yield from (*values_of(bone, TRANSFORM), _plain(bone.bone.head_local))
        yield from _of_constraints(bone)
    yield from _of_constraints(obj)
    for modifier in obj.modifiers:
        yield from values_of(modifier)
        if modifier.type in TIMED_MODIFIERS:
            yield ANIMATED
        elif modifier.type == "NODES":
            yield from _of_node_inputs(modifier)
    if obj.data is not None:
        yield from _of_data(obj.type, obj.data)


def _of_constraints(owner: Any) -> Iterator[object]:
    for constraint in owner.constraints:
        yield from values_of(constraint)
        for target in getattr(constraint, "targets", ()):
            yield from values_of(target)
        if constraint.type in {"TRANSFORM_CACHE", "FOLLOW_TRACK", "CAMERA_SOLVER", "OBJECT_SOLVER"}:
            yield ANIMATED


def _of_data(kind: str, data: Any) -> Iterator[object]:
    yield from _of_animation(data)
    if (shapes := getattr(data, "shape_keys", None)) is not None:
        yield from _of_animation(shapes)
        for shape in shapes.key_blocks:
            yield from values_of(shape, ("value", "mute"))
    if kind == "MESH" and not data.is_editmode and len(data.vertices):
        yield column(data.attributes["position"].data, "vector", 3).tobytes()
    elif kind == "CURVE":
        yield from values_of(data, CURVE_SHAPE)
        for spline in data.splines:
            yield from values_of(spline, ("use_cyclic_u", "order_u", "use_endpoint_u"))
            yield column(spline.points, "co", 4).tobytes()
            for name in ("co", "handle_left", "handle_right"):
                yield column(spline.bezier_points, name, 3).tobytes()


def _of_animation(block: Any) -> Iterator[object]:
    animation = getattr(block, "animation_data", None)
    if animation is None:
        return
    yield from _of_curves(fcurves.curves_of(block))
    for strip in fcurves.strips_of(block):
        yield from values_of(strip, skip=("influence", "strip_time", "action"))
        yield from _of_curves([*strip.fcurves, *fcurves.curves_in(fcurves.assigned_bag(strip))])
    yield from ((track.mute, track.is_solo) for track in animation.nla_tracks)
    for curve in animation.drivers:
        yield from _of_curves([curve])
        yield curve.driver.type, curve.driver.expression
        for target in (t for variable in curve.driver.variables for t in variable.targets):
            yield from values_of(target, skip=("is_fallback_used",))
            yield _driving_value(target)


def _driving_value(target: Any) -> object:
    """A plain property that feeds a driver. Keyed ones show in their block's own signature."""
    if target.id is None or not target.data_path.startswith('["'):
        return None
    if (target.data_path, 0) in fcurves.animated_channels(target.id):
        return None
    return repr(target.id.get(target.data_path[2:-2]))


def _of_curves(curves: list[Any]) -> Iterator[object]:
    for curve in sorted(curves, key=lambda curve: (curve.data_path, curve.array_index)):
        path = curve.data_path
        # What one bake measured must not outdate another.
        if is_baked(curve) and path.startswith('["') and path != '["crouch"]':
            continue
        yield from (ANIMATED, fcurves.keys_digest(curve))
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
        yield ANIMATED if node.bl_idname in TIMED_NODES else node.bl_idname
        yield from values_of(node, ("node_tree", "mute", "operation"))
        for socket in node.inputs:
            yield from values_of(socket, ("default_value",))


def closure(*blocks: ID) -> Iterator[object]:
    """The signatures of `blocks` and of all that they depend on, as plain values."""
    order = {block: index for index, block in enumerate(dict.fromkeys(blocks))}
    waiting = list(order)
    while waiting:
        for value in signature(waiting.pop()):
            if not isinstance(value, ID):
                yield value
                continue
            if value not in order:
                order[value] = len(order)
                waiting.append(value)
            yield order[value]


def may_move(obj: Object) -> bool:
    """False only where the object is the same on every frame."""
    plain = obj.parent is None and obj.animation_data is None and obj.instance_type == "NONE"
    if plain and obj.type == "MESH" and not (obj.modifiers or obj.constraints or obj.rigid_body):
        return getattr(obj.data, "shape_keys", None) is not None
    return any(value is ANIMATED for value in closure(obj))
