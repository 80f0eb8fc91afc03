"""Snapshots of all that is the user's in a file, taken without the add-on's own bookkeeping."""

import bpy
import numpy as np

from support.scenes import action_dump, bags_of


def has_baked_curves(action):
    groups = (curve.group for bag in bags_of(action) for curve in bag.fcurves)
    return any(group and group.name.startswith(("Encounter ", "Chase")) for group in groups)


def claim_new_actions():
    """An action is the user's while it bears its own name as a tag, which no copy of it does."""
    for action in bpy.data.actions:
        if not (action.library or has_baked_curves(action) or " Baked" in action.name):
            action["tag"] = action.name


def _column(items, name, width):
    values = np.empty(len(items) * width, np.float32)
    items.foreach_get(name, values)
    return values


def _points(data):
    if isinstance(data, bpy.types.Mesh):
        return _column(data.vertices, "co", 3)
    return np.concatenate([[], *(_column(spline.points, "co", 4) for spline in data.splines)])


def _object_state(obj):
    return (
        {name: value for name, value in obj.items() if name.startswith("mine")},
        [(each.name, each.type) for each in (*obj.constraints, *obj.modifiers)],
        # Spirals that share a curve each get a copy of it to draw on.
        obj.data.name.partition(".")[0] if obj.type == "CURVE" else obj.data and obj.data.name_full,
    )


def is_piece(obj):
    """Of the blockout, which builds its mesh and may merge it into another."""
    roles = ("room", "opening", "stairs", "cover") if obj.is_property_set("encounter") else ()
    return any(
        obj.encounter.is_property_set(r) and getattr(obj.encounter, r).enabled for r in roles
    )


def snapshot():
    """Each of the user's data-blocks, used or not, by type and name: its state and its users."""
    data = bpy.data
    actions = [action for action in data.actions if action.get("tag") == action.name]
    rest = (*data.collections, *data.cameras, *data.armatures, *data.node_groups, *data.images)
    built = {block for obj in filter(is_piece, data.objects) for block in (obj, obj.data)}
    built |= {one for one in (*data.materials, *data.images) if one.name.startswith("Blockout ")}
    shapes, materials, objects, rest = (
        [one for one in blocks if not (one.is_property_set("encounter_baked") or one in built)]
        for blocks in ((*data.meshes, *data.curves), data.materials, data.objects, rest)
    )
    states = {
        **{action: action_dump(action) for action in actions},
        **{shape: _points(shape).tobytes() for shape in shapes},
        **{material: material.diffuse_color[:] for material in materials},
        **{obj: _object_state(obj) for obj in objects},
        **dict.fromkeys(rest, "there"),
    }
    return {(b.id_type, b.name_full): (state, b.users) for b, state in states.items()}


def mark(number):
    """A value that nothing else has, and that a float32 holds."""
    return 0.625 + number / 1024 + 2.0**-21


def marks_in_use(count):
    """Which of the first marks are in a key, vertex, property or name that Blender would save."""
    data, values = bpy.data, []
    for action in data.actions:
        for curve in (curve for bag in bags_of(action) for curve in bag.fcurves if action.users):
            values.append(_column(curve.keyframe_points, "co", 2))
    values += [_points(mesh) for mesh in data.meshes if mesh.users]
    names = {material.name for material in data.materials if material.users}
    for obj in data.objects:
        if obj.users:
            names.update(obj.keys(), (each.name for each in (*obj.constraints, *obj.modifiers)))
    numbers = np.arange(count)
    valued = numbers[np.isin(mark(numbers), np.concatenate([[], *values]))]
    return {*valued.tolist(), *(number for number in range(count) if f"mine {number}" in names)}
