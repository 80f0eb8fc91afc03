"""Whatever Blender lets the user change on a result is kept or set aside, and nothing else is."""

import os
import random
from functools import reduce

import bpy
import pytest
from support.every_bake import REBAKES, bake_again, bake_everything, rescued, results
from support.scenes import bags_of, data_counts, reopen, select
from support.seeds import partly_once

ops = bpy.ops.encounter
SEEDS = range(*map(int, os.environ.get("ENCOUNTER_EDIT_SEEDS", "0:24").split(":")))
# What is only selected, folded, named or noted by Blender or the add-on.
NO_WORK = (
    *("select", "active", "is_active", "show_expanded", "open_", "use_pin", "paint_", "use_paint"),
    *("name", "tag", "use_extra_user", "is_runtime", "is_valid", "bl_", "rna_type", "encounter"),
    *("original", "preview", "animation_visualization", "image_user", "texspace_", "uv_layer_"),
    *("show_options", "show_preview", "show_group_selector", "show_manage", "panel", "bakes"),
    *("action_slot", "last_slot", "action_suitable", "slots", "id_root", "use_tweak_mode"),
    *("collection_", "internal_links", "use_nodes", "is_override"),
)
NO_WORK_ON = {
    "FCurve": ("color", "color_mode", "lock", "hide", "group"),
    "Node": ("hide", "show_texture"),
    **dict.fromkeys(("Bone", "PoseBone", "Spline", "SplinePoint"), ("hide",)),
    **dict.fromkeys(("MeshVertex", "MeshEdge", "MeshPolygon"), ("hide",)),
}
# Any number would do harm here: they are a mesh's topology, or say what a curve is for.
UNSAFE = ("loop_start", "vertex_index", "edge_index", "data_path", "array_index")


@pytest.fixture(scope="module")
def saved():
    return {}


@pytest.fixture
def baked(saved, tmp_path_factory):
    """Opens the scene with every bake, which is made once."""
    if not saved:
        bake_everything()
        saved["filepath"] = str(tmp_path_factory.mktemp("baked") / "baked.blend")
        bpy.ops.wm.save_as_mainfile(**saved)
    bpy.ops.wm.open_mainfile(**saved)


def follow(struct, step):
    if isinstance(step, tuple):
        curves = (curve for bag in bags_of(struct) for curve in bag.fcurves)
        return next(curve for curve in curves if (curve.data_path, curve.array_index) == step)
    if isinstance(struct, bpy.types.bpy_prop_collection) or step.startswith("["):
        return struct[step] if not isinstance(step, str) or step[0] != "[" else struct[step[1:]]
    return getattr(struct, step)


def read(block, steps):
    value = reduce(follow, steps, block)
    if isinstance(value, str | set) or not hasattr(value, "__len__"):
        return value
    return [row[:] if hasattr(row, "__len__") else row for row in value]


def is_open_to_edits(struct, prop):
    name = prop.identifier
    own = [
        names for kind, names in NO_WORK_ON.items() if isinstance(struct, getattr(bpy.types, kind))
    ]
    if name.startswith(NO_WORK) or name in UNSAFE or any(name in names for names in own):
        return False
    if isinstance(struct, bpy.types.NodeSocket):
        return name == "default_value" and not (struct.is_output and struct.node.inputs)
    if isinstance(struct, bpy.types.Action) and name in ("layers", "fcurves", "groups"):
        return False
    if prop.type in ("POINTER", "COLLECTION"):
        return prop.is_readonly and name != "parent"
    return name != "vertices" and not struct.is_property_readonly(name)


def other_value(rng, prop, value):
    if isinstance(value, bool):
        return not value
    if isinstance(value, int | float):
        return value + rng.choice((-1, 1)) * (1 if isinstance(value, int) else 0.25)
    if prop is not None and prop.type == "ENUM":
        choice = rng.choice(prop.enum_items.keys())
        return value ^ {choice} if prop.is_enum_flag else choice
    if isinstance(value, str):
        return "mine"
    values, index = list(value), rng.randrange(len(value))
    values[index] = other_value(rng, None, values[index])
    return values


def edit_something(rng, block):
    """Walks down the block's RNA at random, and changes the value that it ends on."""
    struct, steps = block, []
    while True:
        if isinstance(struct, bpy.types.Action) and rng.random() < 0.8:
            curve = rng.choice([curve for bag in bags_of(struct) for curve in bag.fcurves])
            struct, steps = curve, [(curve.data_path, curve.array_index)]
        if isinstance(struct, bpy.types.Object | bpy.types.NodesModifier) and rng.random() < 0.1:
            name = rng.choice([name for name in struct.keys() if not name.startswith(NO_WORK)])  # noqa: SIM118
            before = read(block, steps := [*steps, f"[{name}"])
            struct[name] = other_value(rng, None, before)
            return steps, before
        offered = [prop for prop in struct.bl_rna.properties if is_open_to_edits(struct, prop)]
        nested = [p for p in offered if p.type in ("POINTER", "COLLECTION")]
        filled = [prop for prop in nested if getattr(struct, prop.identifier)]
        plain = [prop for prop in offered if prop not in nested]
        prop = rng.choice(filled if filled and (not plain or rng.random() < 0.55) else plain)
        steps.append(prop.identifier)
        if prop in plain:
            before = read(block, steps)
            setattr(struct, prop.identifier, other_value(rng, prop, before))
            return steps, before
        struct = getattr(struct, prop.identifier)
        if prop.type == "COLLECTION":
            index = rng.randrange(len(struct))
            is_layer = isinstance(struct[index], bpy.types.Attribute)
            steps.append(struct[index].name if is_layer else index)
            struct = struct[index]
            if is_layer and struct.name.startswith("."):
                raise IndexError("Blender's own layer")
        if isinstance(struct, bpy.types.ID) and not struct.is_embedded_data:
            raise IndexError("another data-block")


def edit_a_result(rng):
    """Tries until Blender takes a value, and keeps it when the frame changes."""
    made = results()
    while True:
        kind = rng.choice(list(made))
        id_type = rng.choice(sorted({block.id_type for block in made[kind]}))
        block = rng.choice([block for block in made[kind] if block.id_type == id_type])
        try:
            steps, before = edit_something(rng, block)
        except (IndexError, TypeError, ValueError, AttributeError, RuntimeError):
            continue
        value = read(block, steps)
        for frame in (7, 1):
            bpy.context.scene.frame_set(frame)
        if before != value == read(block, steps):
            return kind, block, steps, value


def holds(block, steps, value):
    try:
        return block.users > 0 and read(block, steps) == value
    except (LookupError, AttributeError, StopIteration):
        return False


@pytest.mark.parametrize("seed", partly_once(SEEDS, 12))
def test_a_random_edit_of_a_random_result_is_kept_or_set_aside(baked, seed, capfd):
    rng = random.Random(seed)
    kind, block, steps, value = edit_a_result(rng)
    id_type, uid, label = block.id_type, block.session_uid, f"{kind}: {block.name} {steps}"
    others = {each.session_uid for each in bpy.data.user_map()} - {uid}

    for ending in rng.choice((["again"], ["clear"], ["again", "again", "clear"])):
        select()
        bake_again(kind) if ending == "again" else ops.clear_bake(kind=kind)

        blocks = (each for each in bpy.data.user_map() if each.id_type == id_type)
        keepers = [b for b in blocks if b.session_uid not in others and holds(b, steps, value)]
        assert keepers, f"{label} = {value} is lost after '{ending}'"
    if all(each.session_uid != uid for each in keepers):
        assert "Warning: " in capfd.readouterr().out, label


def play(tmp_path):
    for frame in (5, 11, 20):
        bpy.context.scene.frame_set(frame)


def select_all(tmp_path):
    bpy.ops.object.select_all(action="SELECT")
    for curve in (c for action in bpy.data.actions for bag in bags_of(action) for c in bag.fcurves):
        curve.select = not curve.select
        curve.keyframe_points[0].select_control_point = False
    for obj in bpy.context.scene.objects:
        obj.hide_set(obj.encounter_baked and obj.type == "EMPTY")


def enter_edit_modes(tmp_path):
    for obj in bpy.context.scene.objects:
        for mode in ("EDIT", "POSE")[: 1 + (obj.type == "ARMATURE")] if obj.data else ():
            select(obj)
            bpy.ops.object.mode_set(mode=mode)
            editor = bpy.ops.pose if mode == "POSE" else getattr(bpy.ops, obj.type.lower())
            editor.select_all(action="INVERT")
            bpy.ops.object.mode_set(mode="OBJECT")


def rename(tmp_path):
    for block in bpy.data.user_map():
        if block.name not in ("Player", "Prize") and block.id_type not in (
            "SCREEN",
            "WORKSPACE",
            "FONT",
        ):
            block.name = f"My {block.name}"
            for part in (*getattr(block, "modifiers", ()), *getattr(block, "nodes", ())):
                part.name = part.name if part.type == "STRING_TO_CURVES" else f"My {part.name}"


def undo(tmp_path):
    bpy.ops.ed.undo_push()
    ops.clear_bake()
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()


def repaint(tmp_path):
    stored = bpy.context.scene.encounter
    stored.exposure_stance, stored.layout_shown = "CROUCHED", "TRAFFIC"
    stored.exposure_shown = stored.bl_rna.properties["exposure_shown"].enum_items[1].identifier


def export(tmp_path):
    ops.export(filepath=str(tmp_path / "level.json"), use_glb=True)


@pytest.mark.parametrize("again", [pytest.param(False, marks=pytest.mark.once), True])
def test_looking_at_the_results_is_no_edit(baked, again, tmp_path):
    for look in (undo, play, enter_edit_modes, select_all, repaint, export, rename, reopen):
        look(tmp_path)
    counts = data_counts()

    if again:
        for kind in REBAKES:
            bake_again(kind)
        assert data_counts() == counts
    select()
    ops.clear_bake()

    assert rescued() == []
    assert not any(block.is_property_set("encounter_baked") for block in bpy.data.user_map())
