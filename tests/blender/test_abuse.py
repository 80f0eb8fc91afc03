"""Random sequences of our operators, mixed with all that users do between them.

ENCOUNTER_ABUSE_SEEDS runs more of them, as in "100:400".
"""

import contextlib
import os
import random

import bpy
import numpy as np
import pytest
from support.abuse_scene import PARTS, bake_some, build_room, cleared_state, draw_annex
from support.godot_game import new_project
from support.missiles_scenes import key_progress
from support.scenes import empty, fcurves, play, push_down, select
from support.seeds import partly_once
from support.tools import viewport_tools
from support.users_data import (
    claim_new_actions,
    is_piece,
    mark,
    marks_in_use,
    snapshot,
)

import encounter_kit
from encounter_kit.blender_addon.live import scheduler
from encounter_kit.blender_addon.missiles.live import catch_up
from encounter_kit.blender_addon.scene import changes
from encounter_kit.blender_addon.scene.roles import objects_with, role_of, roles_of
from encounter_kit.blender_addon.viewport import overlays
from encounter_kit.core.review import timeline

SEEDS = range(*map(int, os.environ.get("ENCOUNTER_ABUSE_SEEDS", "0:8").split(":")))
REPEATED = 4  # seeds that run on every Blender
STEPS = 40
OVERLAY_CHECKS = 2  # a seed, on average: drawing takes longer than all the rest
REANIMATED = 1  # as a pass index, because an override does not save a new custom property
# One builds a scene of its own, and the other writes only to the user's folder of presets.
LEAVE_THE_SCENE_ALONE = ("add_demo", "spiral_preset_add")
OFTEN = ("simulate", "bake_flight", "bake_sightings", "map_exposure", "map_layout", "clear_bake")
OFTEN += ("save_review", "find_route", "check_level", "update_all", "merge_rooms", "detach_missile")
# What must be selected for these to succeed: so many objects with a role, a property or a type.
MEANT_FOR = {
    **dict.fromkeys(("detach_missile", "add_chase_camera", "export_shot"), ("missile", 1)),
    **dict.fromkeys(("remove_note", "reset_spiral"), ("spiral", 1)),
    **dict.fromkeys(("rebuild_piece", "convert_to_mesh"), ("room", 1)),
    **dict.fromkeys(("guard_preset", "sector_to_mesh", "remove_role"), ("sector", 1)),
    **dict.fromkeys(("add_sector", "add_patrol", "add_chaser", "add_turret"), ("mine", 1)),
    **dict.fromkeys(("add_footprint", "mark_blocker"), ("drag", 1)),
    **dict.fromkeys(("copy_engine_value", "paste_engine_value"), ("drag", 1)),
    **dict.fromkeys(("add_link", "add_spiral"), ("EMPTY", 2)),
    "tag_floor": ("floor", 1),
    "add_probe": ("EMPTY", 3),
    "merge_rooms": ("room", 3),
    "add_door": ("opening", 1),
    "unlock_door": ("door", 1),
    "add_gait": ("ARMATURE", 1),
    "move_post": ("patrol", 1),
    "probe_to_mesh": ("probe", 1),
}
NEEDED = {"text": "(1, 2, 3)", "surface": "mud", "role": "SECTOR"}  # arguments with no default


def operator_names():
    """Every one but the tools that are steered in a window, which tests/window abuses."""
    tools = {cls.bl_idname for cls in viewport_tools()}
    names = (name for name in dir(bpy.ops.encounter) if f"encounter.{name}" not in tools)
    return [name for name in names if name not in LEAVE_THE_SCENE_ALONE]


def every_role():
    groups = bpy.types.Object.bl_rna.properties["encounter"].fixed_type.properties
    groups = (group for group in groups if group.type == "POINTER")
    return [group.identifier for group in groups if "enabled" in group.fixed_type.properties]


def is_a(obj, kind):
    return kind in obj or kind == obj.type or (kind in every_role() and role_of(obj, kind))


@pytest.fixture(autouse=True)
def coarse_reviews(monkeypatch):
    """At their finest step, one review of a long patrol takes longer than a whole seed."""
    monkeypatch.setattr(timeline, "MOST_SECTORS", 30)


def without_ties(label):
    """A duplicate lies exactly on its original, so either may be named as the blocker."""
    before, blocked_by, name = label.partition("Blocked by ")
    assert not name or name in bpy.data.objects, f"an overlay names the missing '{name}'"
    return before + blocked_by + name.partition(".")[0]


def drawn():
    """The overlays' words, and each colour's extent. How they are cut into lines may differ."""
    words, points = [], {}
    for drawing in overlays.drawings(bpy.context):
        words += [without_ties(label.text) for label in drawing.labels]
        for line in drawing.lines:
            points.setdefault(line.color, []).extend(line.segments.reshape(-1, 3))
    return sorted(words), {
        color: np.r_[np.min(found, axis=0), np.max(found, axis=0)]
        for color, found in points.items()
    }


class User:
    def __init__(self, seed, folder, parts=None):
        self.random, self.folder = random.Random(seed), folder
        self.done = []
        self.expected = build_room()
        if seed % 8 != 5:  # which is quicker
            stored = bpy.context.scene.encounter
            stored.cell_size, stored.time_limit = 0.5, 4
        if seed % 2:
            draw_annex()
        bpy.ops.wm.save_as_mainfile(filepath=str(folder / "library.blend"), copy=True)
        bake_some(parts or self.random.sample(PARTS, seed % 5))
        claim_new_actions()
        self.data, self.marks = snapshot(), 0
        self.history = [state for state, _ in self.data.values()]
        bpy.ops.ed.undo_push()

    def step(self):
        action = self.random.choice([self.operate] * 16 + [self.tweak] * 6 + [
            self.delete, self.rename, self.duplicate, self.undo, self.undo, self.edit_mode,
            self.switch_scene, self.link, self.reopen, self.restart, self.scrub, self.hide,
            self.switch_action, self.share_action, self.push_down, self.rename_action,
            self.rename_constraint, self.add_key, self.add_key, self.make_single_user,
            *[self.edit_output] * 3, self.direct, self.direct, *[self.edit_piece] * 3,
        ])  # fmt: skip
        self.done.append(action.__name__)
        if action not in (self.operate, self.tweak, self.scrub):
            self.object_mode()
        watched = self.random.random() < OVERLAY_CHECKS / STEPS
        if watched:
            catch_up()  # a timer, which only a window would run
            drawn()
        marks = marks_in_use(self.marks) if action == self.operate else set()
        edited = action() or ()
        assert not marks or marks <= marks_in_use(self.marks), "the user's work is gone"
        self.check_users_data(action, edited)
        if action != self.undo:
            bpy.ops.ed.undo_push()
        if watched:
            self.check_overlays()

    def object_mode(self):
        if bpy.context.mode != "OBJECT":
            bpy.ops.object.mode_set(mode="OBJECT")

    def pick(self, most=1, among=None):
        bpy.context.view_layer.update()
        objects = sorted(filter(among, bpy.context.view_layer.objects), key=lambda o: o.name_full)
        if among is None:
            objects += [obj for obj in objects if "mine" in obj or roles_of(obj)] * 3
        chosen = self.random.sample(objects, min(most, len(objects)))
        if bpy.context.mode == "OBJECT":
            select(*chosen)
        return chosen

    def operate(self):
        names = operator_names()
        likely = [name for name in names if name.startswith(("add", "bake"))]
        name = self.random.choice([*names, *likely, *OFTEN * 3])
        arguments = self.needed_arguments(name)
        for prop in getattr(bpy.ops.encounter, name).get_rna_type().properties:
            if prop.identifier in ("location", "corner", "end") and prop.type == "FLOAT":
                place = self.random.uniform(6, 13), self.random.uniform(-1, 4)
                arguments[prop.identifier] = (*place, self.random.choice([0, 0, 0, 3]))
            elif prop.type == "ENUM" and prop.enum_items and not prop.is_enum_flag:
                arguments[prop.identifier] = self.random.choice(prop.enum_items.keys())
            elif prop.identifier.startswith("use_"):
                arguments[prop.identifier] = self.random.random() < 0.5
        if name in MEANT_FOR and self.random.random() < 0.7:
            self.pick_for(name)
        else:
            self.pick(self.random.choice([0, 1, 1, 2, 3]))
        try:
            self.press(name, arguments)
        except RuntimeError as refusal:
            assert "Traceback" not in str(refusal), refusal

    def needed_arguments(self, name):
        known = {**NEEDED, "filepath": str(self.folder / "out"), "location": (8.5, 3, 0)}
        taken = getattr(bpy.ops.encounter, name).get_rna_type().properties
        if "directory" in taken:
            known["directory"] = str(new_project(self.folder / "game"))
        return {argument: value for argument, value in known.items() if argument in taken}

    def pick_for(self, name):
        kind, count = MEANT_FOR.get(name, ("", 0))
        self.pick(count, among=lambda obj: is_a(obj, kind))

    def press(self, name, arguments):
        self.done[-1] = f"{name}({arguments}) on {[o.name for o in bpy.context.selected_objects]}"
        found = bpy.context.scene.frame_current
        try:
            return getattr(bpy.ops.encounter, name)(**arguments)
        finally:
            assert bpy.context.scene.frame_current == found

    def tweak(self):
        """A setting of the scene, or of one of the roles in it."""
        scene = bpy.context.scene
        roles = [role for role in every_role() if objects_with(scene, role)]
        if (role := self.random.choice([None, None, *roles])) is None:
            self.change(scene.encounter)
        else:
            self.change(role_of(self.random.choice(objects_with(scene, role)), role))

    def change(self, group):
        shown = [prop for prop in group.bl_rna.properties if not prop.is_hidden]
        shown = [prop for prop in shown if prop.identifier != "name" and not prop.is_readonly]
        if not shown or group.id_data.library:  # a key has no setting
            return
        prop = self.random.choice(shown)
        name, value = prop.identifier, getattr(group, prop.identifier)
        if getattr(prop, "is_array", False):
            value = [self.random.choice([0, 1, 3]) for _ in value]
        elif name == "cell_size":  # at its least, one map takes longer than a whole seed
            value = self.random.choice([0.3, 1, 3])
        elif prop.type in ("FLOAT", "INT"):
            value = self.random.choice([0, 1, 3])
        elif prop.type == "BOOLEAN":
            value = not value
        elif prop.type == "ENUM" and prop.enum_items and not prop.is_enum_flag:
            value = self.random.choice(prop.enum_items.keys())
        elif prop.type == "POINTER" and prop.fixed_type.identifier == "Object":
            value = self.random.choice([None, *self.pick()])
        elif prop.type == "POINTER" and prop.fixed_type.identifier == "Collection":
            value = self.random.choice([None, *bpy.data.collections])
        else:
            return
        self.done[-1] = f"set {group!r}.{name} = {value!r}"
        setattr(group, name, value)

    def direct(self):
        """A note on a missile, or for its spiral a flyer, a look, or a key on Progress."""
        for missile in self.pick(among=lambda obj: "launch_frame" in obj and not obj.library):
            what = self.random.choice(["via", "delay", "end_frame", "flyer", "look", "progress"])
            self.done[-1] = f"direct {missile.name}: {what}"
            if (spiral := missile.encounter_owner) is None:
                continue
            stored = spiral.encounter.spiral
            if what in ("via", "flyer"):
                setattr(stored if what == "flyer" else missile.encounter.note, what, *self.pick())
            elif what == "look":
                stored.look = self.random.choice(["MAGIC", "ARROW", "TRACER"])
            elif what == "progress":
                spiral.pass_index = REANIMATED
                key_progress(spiral, {1: 0, self.random.randint(2, 12): 1})
                return [
                    ("ACTION", spiral.animation_data.action.name_full),
                    ("OBJECT", spiral.name_full),
                ]
            else:
                setattr(missile.encounter.note, what, self.random.randint(1, 9))
        return None

    def delete(self):
        if self.pick():
            bpy.ops.object.delete()

    def rename(self):
        for obj in self.pick():
            if not obj.library and not obj.override_library:
                obj.name = self.random.choice(["Guard", 'a "b", c', "守卫", "=1+1"])
        # Blender may rename another object to make room.
        return [key for key in self.data if key[0] == "OBJECT"]

    def duplicate(self):
        if self.pick(2):
            bpy.ops.object.duplicate(linked=self.random.random() < 0.5)

    def undo(self):
        with contextlib.suppress(RuntimeError):  # nothing to undo
            bpy.ops.ed.undo()
            if self.random.random() < 0.4:
                bpy.ops.ed.redo()

    def edit_mode(self):
        for obj in self.pick():
            if obj.type in ("MESH", "CURVE") and obj.visible_get() and not obj.data.library:
                with contextlib.suppress(RuntimeError):  # a linked object
                    bpy.ops.object.mode_set(mode="EDIT")

    def switch_scene(self):
        if len(bpy.data.scenes) < 2:
            bpy.ops.scene.new(type=self.random.choice(["LINK_COPY", "FULL_COPY"]))
        else:
            bpy.context.window.scene = self.random.choice(
                [s for s in bpy.data.scenes if not s.library]
            )

    def link(self):
        with bpy.data.libraries.load(str(self.folder / "library.blend"), link=True) as (_, wanted):
            wanted.objects = [self.random.choice(["Guard", "Ball", "Wall"])]
        obj = wanted.objects[0]
        if self.random.random() < 0.6:
            obj = obj.override_create(remap_local_usages=False)
            obj.override_library.is_system_override = False
        if obj not in set(bpy.context.scene.objects):
            bpy.context.scene.collection.objects.link(obj)

    def reopen(self):
        bpy.ops.wm.save_as_mainfile(filepath=str(self.folder / "work.blend"))
        bpy.ops.wm.open_mainfile(filepath=str(self.folder / "work.blend"))

    def restart(self):
        encounter_kit.unregister()
        self.scrub()
        encounter_kit.register()

    def scrub(self):
        bpy.context.scene.frame_set(self.random.randint(1, 12))

    def hide(self):
        for obj in self.pick():
            if self.random.random() < 0.5 or obj.library:
                obj.hide_set(not obj.hide_get())
            else:
                obj.hide_viewport = not obj.hide_viewport

    def animated(self):
        """An object that has an action, and from now on need not end with its first."""
        objects = sorted(bpy.context.scene.objects, key=lambda obj: obj.name_full)
        objects = [obj for obj in objects if not obj.library and fcurves(obj)]
        for obj in self.random.sample(objects, min(1, len(objects))):
            obj.pass_index = REANIMATED
            self.done[-1] += f" on {obj.name}"
            yield obj

    def switch_action(self):
        actions = [action for action in bpy.data.actions if action.get("tag") == action.name]
        for obj in self.animated() if actions else ():
            play(obj, self.random.choice(actions))

    def share_action(self):
        for obj, other in zip(self.animated(), self.pick(), strict=False):
            if not other.library:
                other.pass_index = REANIMATED
                play(other, obj.animation_data.action)

    def push_down(self):
        for obj in self.animated():
            push_down(obj)

    def rename_action(self):
        for obj in self.animated():
            action = obj.animation_data.action
            if not action.library:
                was_users, before = action.get("tag") == action.name, action.name
                action.name = f"Take {len(self.done)}" + " Baked" * (not was_users)
                return [("ACTION", before)]
        return None

    def make_single_user(self):
        if self.pick(2):
            bpy.ops.object.make_single_user(animation=True)

    def rename_constraint(self):
        objects = [obj for obj in bpy.context.scene.objects if "mine" in obj and obj.constraints]
        objects = [obj for obj in objects if not (obj.library or obj.override_library)]
        for obj in objects:
            obj.constraints[0].name = f"Fence {len(self.done)}"
        return [("OBJECT", obj.name_full) for obj in objects]

    def add_key(self):
        for obj in self.animated():
            if not obj.animation_data.action.library:
                return self.key(obj)
        return None

    def key(self, obj):
        path = self.random.choice(["location", "color", "delta_rotation_euler"])
        getattr(obj, path)[0], self.marks = mark(self.marks), self.marks + 1
        obj.keyframe_insert(path, index=0, frame=self.random.randint(1, 12))
        return [("ACTION", obj.animation_data.action.name_full)]

    def edit_output(self):
        made = [obj for obj in bpy.context.scene.objects if obj.encounter_baked and not obj.library]
        if not made:
            return None
        obj = self.random.choice(sorted(made, key=lambda obj: obj.name))
        edits = ["child", "key", "property", "constraint"]
        if obj.type == "MESH" and obj.data.encounter_baked and len(obj.data.vertices):
            edits += ["modifier", "vertex", "vertex", "material"]
        edit, name = self.random.choice(edits), f"mine {self.marks}"
        self.done[-1] = f"add a {edit} to {obj.name}"
        if edit == "key":
            return self.key(obj)
        if edit == "child":
            empty(name).parent = obj
        elif edit == "property":
            obj[name] = 1
        elif edit == "constraint":
            obj.constraints.new("LIMIT_SCALE").name = name
        elif edit == "modifier":
            obj.modifiers.new(name, "TRIANGULATE")
        elif edit == "vertex":
            obj.data.vertices[0].co.x = mark(self.marks)
        elif obj.material_slots:
            obj.material_slots[0].material = bpy.data.materials.new(name)
        self.marks += 1
        return None

    def edit_piece(self):
        """Moves or turns one, or models on it. No later build may take that mark away."""
        for obj in self.pick(among=lambda obj: is_piece(obj) and not obj.data.library):
            edit = self.random.choice(["location", "rotation_euler", "scale", "vertex"])
            self.done[-1] = f"change the {edit} of {obj.name}"
            if edit != "vertex":
                getattr(obj, edit)[self.random.randrange(3)] += self.random.choice([-1, 0.5])
            elif obj.data.vertices and not obj.data.is_editmode:
                obj.data.vertices[0].co.x, self.marks = mark(self.marks), self.marks + 1
            marks = marks_in_use(self.marks)
            bpy.context.view_layer.update()
            assert marks <= marks_in_use(self.marks), "the user's work is gone"

    def check_users_data(self, action, edited):
        """Nothing has changed but what the step itself `edited`, and a bake has dropped nothing."""
        before = self.data
        if action == self.undo:
            self.data = snapshot()
            assert all(state in self.history for state, _ in self.data.values())
            return
        claim_new_actions()
        self.data = snapshot()
        self.history += [state for state, _ in self.data.values() if state not in self.history]
        for key, (state, users) in before.items():
            if key in edited or (key not in self.data and action in (self.delete, self.reopen)):
                continue
            assert key in self.data, f"{key} is gone"
            assert self.data[key][0] == state, f"{key} has changed"
            if action == self.operate and users and key[0] != "OBJECT":
                assert self.data[key][1], f"{key} would not be saved"
        for obj in bpy.context.scene.objects if action == self.operate else ():
            for curve in fcurves(obj):
                assert np.isfinite([key.co.y for key in curve.keyframe_points]).all()

    def check_overlays(self):
        def drawn_at_rest():
            catch_up()
            drawn()  # starts the work that replaces drafts
            scheduler.catch_up_without_window()
            return drawn()

        words, extents = drawn_at_rest()
        page = bpy.context.window_manager.encounter_page
        changes.forget_everything()
        bpy.context.window_manager.encounter_page = page
        fresh_words, fresh_extents = drawn_at_rest()
        assert (words, extents.keys()) == (fresh_words, fresh_extents.keys()), "an overlay is stale"
        for color, extent in extents.items():
            np.testing.assert_allclose(extent, fresh_extents[color], atol=0.05, err_msg="stale")

    def check_clearing_all(self):
        self.object_mode()
        marks = marks_in_use(self.marks)
        for scene in [scene for scene in bpy.data.scenes if not scene.library]:
            bpy.context.window.scene = scene
            select()
            bpy.ops.encounter.clear_bake()
        for obj in bpy.context.scene.objects:
            if "mine" in obj and not obj.encounter_baked:
                assert all(constraint.enabled for constraint in obj.constraints), obj.name
                if obj.pass_index != REANIMATED:
                    assert cleared_state(obj) == self.expected[obj["mine"]], obj.name
        assert marks <= marks_in_use(self.marks), "the user's work is gone"
        self.check_users_data(self.operate, ())
        assert [marker.name for marker in bpy.data.scenes["Scene"].timeline_markers] == ["Mine"]


@pytest.mark.parametrize("seed", partly_once(SEEDS, REPEATED))
def test_nothing_breaks_and_the_users_data_is_unchanged(seed, tmp_path):
    user = User(seed, tmp_path)
    try:
        for _ in range(STEPS):
            user.step()
        user.check_clearing_all()
    except BaseException as error:
        error.add_note("\n".join(user.done))
        raise


@pytest.mark.once
def test_every_operator_succeeds_and_every_role_is_there_to_abuse(tmp_path):
    """Or the random sequences would only ever meet its refusal. Each is undone again."""
    user, refused = User(1, tmp_path, PARTS), {}
    assert [role for role in every_role() if not objects_with(bpy.context.scene, role)] == []
    for name in operator_names():
        user.done.append(name)
        user.pick_for(name)
        try:
            assert user.press(name, user.needed_arguments(name)) == {"FINISHED"}
        except RuntimeError as refusal:
            refused[name] = str(refusal)
        user.check_users_data(user.operate, ())
        bpy.ops.ed.undo_push()
        bpy.ops.ed.undo()
        user.check_users_data(user.undo, ())
    assert refused == {}
