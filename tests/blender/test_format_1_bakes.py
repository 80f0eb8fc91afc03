"""Files that fixtures/make_format_1.py made with the last release of format 1."""

import json

import bpy
import numpy as np
import pytest
from checkout import ROOT
from support.missiles_scenes import add_spiral
from support.scenes import data_counts, evaluated_at, key_dump, reopen, select

import encounter_kit
from encounter_kit.blender_addon.animation.channels import own_state
from encounter_kit.blender_addon.scene.formats import FORMAT_VERSION

FIXTURES = ROOT / "tests" / "fixtures"
FACTS = json.loads((FIXTURES / "bakes_format_1.json").read_text("utf-8"))
KINDS = {
    *("SIMULATION", "PLAYTEST", "SIGHTINGS", "FLOOR_AREAS", "EXPOSURE", "ROUTE"),
    *("FLIGHT", "OVERLAP", "ROLL", "PROBE_MESH"),
}


def open_bakes(*, enabled=True):
    """With the add-on enabled only afterwards, the bakes are converted when they are touched."""
    if not enabled:
        encounter_kit.unregister()
    bpy.ops.wm.open_mainfile(filepath=str(FIXTURES / "bakes_format_1.blend"))
    if not enabled:
        encounter_kit.register()
    select()
    return bpy.data.objects


def as_stored(obj):
    keys = {f"{path} {index}": keys for (path, index), keys in key_dump(obj).items()}
    return json.loads(json.dumps(keys))


def assert_plays_as_it_did():
    for name, frames in FACTS["played"].items():
        for frame, (matrix, numbers) in frames.items():
            shown = evaluated_at(bpy.data.objects[name], int(frame))
            np.testing.assert_allclose(np.ravel(shown.matrix_world)[:12], matrix, atol=1e-4)
            assert {key: shown[key] for key in numbers} == pytest.approx(numbers), name


def assert_cleared_to_the_users_own():
    objects = bpy.data.objects
    for name, own in FACTS["own"].items():
        action = objects[name].animation_data.action
        assert (action.name, as_stored(objects[name])) == (own["action"], own["keys"])
    assert set(bpy.data.actions.keys()) == {own["action"] for own in FACTS["own"].values()}
    assert objects["Guard"].constraints["Fence"].enabled
    assert not objects["Ball"].animation_data.drivers[0].mute
    assert objects["Ground"]["floor_area"] == "mine"
    assert not bpy.data.materials and not bpy.data.collections


def test_every_kind_of_bake_opens_whole_and_plays_the_same_in_format_2(tmp_path):
    objects = open_bakes()

    owners = (bpy.context.scene, *objects)
    assert {record.name for owner in owners for record in owner.encounter.bakes} == KINDS
    assert objects["Guard"].encounter.format_version == FORMAT_VERSION == 2
    assert_plays_as_it_did()
    reopen(tmp_path)
    assert_plays_as_it_did()


@pytest.mark.parametrize("enabled", [True, False])
@pytest.mark.parametrize("again", [False, True])
def test_clear_bake_gives_back_the_users_keys(enabled, again):
    objects = open_bakes(enabled=enabled)
    for name, own in FACTS["own"].items():
        curves = own_state(objects[name]).curves
        assert {f"{curve.data_path} {curve.array_index}" for curve in curves} == set(own["keys"])

    for name in ("bake_roll", "bake_overlap", "simulate", "bake_sightings", "bake_flight") * again:
        getattr(bpy.ops.encounter, name)()
    select()
    bpy.ops.encounter.clear_bake()

    assert_cleared_to_the_users_own()


def test_opening_takes_the_bake_out_of_the_users_action():
    guard = open_bakes()["Guard"]

    guard.animation_data.action = bpy.data.actions["Walk"]

    assert as_stored(guard) == FACTS["own"]["Guard"]["keys"]


def test_what_was_added_to_a_missile_in_format_1_is_set_aside():
    missile = open_bakes(enabled=False)["Spiral Missile 002"]
    missile["damage"] = 3

    bpy.ops.encounter.clear_bake()

    assert [obj["damage"] for obj in bpy.data.collections["Encounter Set Aside"].objects] == [3]


def test_the_demo_opens_and_clears_without_setting_anything_aside():
    bpy.ops.wm.open_mainfile(filepath=str(FIXTURES / "demo_format_1.blend"))
    objects = data_counts()["objects"] - sum(obj.encounter_baked for obj in bpy.data.objects)
    select()

    bpy.ops.encounter.clear_bake()

    assert data_counts()["objects"] == objects
    assert not any(action.use_fake_user for action in bpy.data.actions)


def test_a_saved_preset_still_applies(tmp_path):
    _, spiral = add_spiral()
    preset = tmp_path / "Mine.py"
    preset.write_bytes((FIXTURES / "preset_format_1.txt").read_bytes())

    bpy.ops.script.execute_preset(filepath=str(preset), menu_idname="ENCOUNTER_MT_spiral_presets")

    assert (spiral.count, spiral.turns, spiral.radius) == (7, -2.5, 0.75)
    assert (spiral.roll, spiral.seed) == ("BANK", 3)
