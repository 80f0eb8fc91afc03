"""Random sequences of our operators, mixed with all that users do between them.

ENCOUNTER_ABUSE_SEEDS runs more of them, as in "100:400".
"""

import contextlib
import os
import random

import bpy
import numpy as np
import pytest
from support.scenes import animate, cube, empty, fcurves, key_dump, poly_curve, select

import encounter_kit
from encounter_kit.blender_addon.missiles.live import catch_up
from encounter_kit.blender_addon.scene import changes
from encounter_kit.blender_addon.scene.roles import roles_of
from encounter_kit.blender_addon.viewport import overlays

SEEDS = range(*map(int, os.environ.get("ENCOUNTER_ABUSE_SEEDS", "0:8").split(":")))
STEPS = 70
# These need a window, a clipboard or a preset folder, or build a scene of their own.
NOT_ABUSED = ("playtest", "add_demo", "preset", "copy", "paste")


def build_room():
    scene = bpy.context.scene
    scene.frame_end = 12
    cube("Ground", (0, 0, -0.5), (12, 12, 1))
    cube("Wall", (0, 1, 1), (3, 0.3, 2))
    animate(cube("Door", size=(1, 0.2, 2)), "location", {1: (2, 1, 1), 10: (2, 1, 3)})
    guard = cube("Guard", (0, 4, 0.9), (0.5, 0.5, 1.8))
    animate(guard, "rotation_euler", {1: (0, 0, 0), 12: (0, 0, 2)}, "BEZIER")
    twin = guard.copy()
    twin.location.x = 3
    scene.collection.objects.link(twin)
    thief = empty("Thief")
    animate(thief, "location", {1: (-3, -3, 0), 12: (2, 3, 0)}, "BEZIER")
    cube("Ball", (-3, 2, 0.5))["drag"] = 7
    poly_curve("Path", [(-4, 4, 0), (4, 4, 0), (4, -2, 0)])
    scene.timeline_markers.new("Mine", frame=5)
    for obj in scene.objects:
        obj["mine"] = obj.name
    return {obj["mine"]: users_data(obj) for obj in scene.objects}


def users_data(obj):
    vertices = [tuple(v.co) for v in obj.data.vertices] if obj.type == "MESH" else None
    return {
        "shape": vertices,
        "keys": key_dump(obj),
        "state": (obj.rotation_mode, obj.get("drag"), tuple(obj.scale)),
    }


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
    def __init__(self, seed, folder):
        self.random, self.folder = random.Random(seed), folder
        self.done = []
        self.expected = build_room()
        bpy.ops.wm.save_as_mainfile(filepath=str(folder / "library.blend"), copy=True)
        bpy.ops.ed.undo_push()

    def step(self):
        action = self.random.choice([self.operate] * 14 + [self.tweak] * 3 + [
            self.delete, self.rename, self.duplicate, self.undo, self.undo, self.edit_mode,
            self.switch_scene, self.link, self.reopen, self.restart, self.scrub, self.hide,
        ])  # fmt: skip
        self.done.append(action.__name__)
        if action not in (self.operate, self.tweak, self.scrub):
            self.object_mode()
        action()
        if action != self.undo:
            bpy.ops.ed.undo_push()

    def object_mode(self):
        if bpy.context.mode != "OBJECT":
            bpy.ops.object.mode_set(mode="OBJECT")

    def pick(self, most=1):
        bpy.context.view_layer.update()
        objects = sorted(bpy.context.view_layer.objects, key=lambda obj: obj.name_full)
        objects += [obj for obj in objects if "mine" in obj or roles_of(obj)] * 3
        chosen = self.random.sample(objects, min(most, len(objects)))
        if bpy.context.mode == "OBJECT":
            select(*chosen)
        return chosen

    def operate(self):
        names = [n for n in dir(bpy.ops.encounter) if not any(w in n for w in NOT_ABUSED)]
        name = self.random.choice(names + [n for n in names if n.startswith(("add", "bake"))])
        operator, arguments = getattr(bpy.ops.encounter, name), {}
        for prop in operator.get_rna_type().properties:
            if prop.identifier == "filepath":
                arguments["filepath"] = str(self.folder / "out")
            elif prop.type == "ENUM" and prop.enum_items and not prop.is_enum_flag:
                arguments[prop.identifier] = self.random.choice(prop.enum_items.keys())
        chosen = self.pick(self.random.choice([0, 1, 1, 2, 3]))
        self.done[-1] = f"{name}({arguments}) on {[obj.name for obj in chosen]}"
        found = bpy.context.scene.frame_current
        try:
            operator(**arguments)
        except RuntimeError as refusal:
            assert "Traceback" not in str(refusal), refusal
        assert bpy.context.scene.frame_current == found

    def tweak(self):
        for obj in self.pick():
            scene = bpy.context.scene
            if obj.library or not roles_of(obj):
                scene.encounter.player = obj
                continue
            group = getattr(obj.encounter, self.random.choice(roles_of(obj)))
            prop = self.random.choice([p for p in group.bl_rna.properties if not p.is_hidden][2:])
            self.done[-1] = f"set {obj.name} {prop.identifier}"
            if prop.is_readonly or getattr(prop, "is_array", False):
                continue
            if prop.type in ("FLOAT", "INT"):
                setattr(group, prop.identifier, self.random.choice([0, 1, 3]))
            elif prop.type == "BOOLEAN":
                setattr(group, prop.identifier, not getattr(group, prop.identifier))
            elif prop.type == "ENUM":
                setattr(group, prop.identifier, self.random.choice(prop.enum_items.keys()))
            elif prop.type == "POINTER" and prop.fixed_type.identifier == "Object":
                setattr(group, prop.identifier, self.random.choice([None, *self.pick()]))

    def delete(self):
        if self.pick():
            bpy.ops.object.delete()

    def rename(self):
        for obj in self.pick():
            if not obj.library and not obj.override_library:
                obj.name = self.random.choice(["Guard", 'a "b", c', "守卫", "=1+1"])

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

    def check_overlays_and_keys(self):
        catch_up()  # a timer, which only a window would run
        words, extents = drawn()
        changes.forget_everything()
        catch_up()
        fresh_words, fresh_extents = drawn()
        assert (words, extents.keys()) == (fresh_words, fresh_extents.keys()), "an overlay is stale"
        for color, extent in extents.items():
            np.testing.assert_allclose(extent, fresh_extents[color], atol=0.05, err_msg="stale")
        for obj in bpy.context.scene.objects:
            for curve in fcurves(obj):
                assert np.isfinite([key.co.y for key in curve.keyframe_points]).all()

    def check_own_data(self):
        self.object_mode()
        for scene in [scene for scene in bpy.data.scenes if not scene.library]:
            bpy.context.window.scene = scene
            select()
            bpy.ops.encounter.clear_bake()
        for obj in bpy.context.scene.objects:
            if "mine" in obj and not obj.encounter_baked:
                assert users_data(obj) == self.expected[obj["mine"]], obj.name
        assert [marker.name for marker in bpy.data.scenes["Scene"].timeline_markers] == ["Mine"]


@pytest.mark.parametrize("seed", SEEDS)
def test_nothing_breaks_and_the_users_data_is_unchanged(seed, tmp_path):
    user = User(seed, tmp_path)
    try:
        for _ in range(STEPS):
            user.step()
            user.check_overlays_and_keys()
        user.check_own_data()
    except BaseException as error:
        error.add_note("\n".join(user.done[-4:]))
        raise
