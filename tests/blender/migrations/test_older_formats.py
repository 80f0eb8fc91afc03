"""Files that earlier releases saved. fixtures/make_fixtures.py makes them."""

import json

import bpy
import numpy as np
import pytest
from checkout import ROOT
from support.every_bake import rescued
from support.missiles_look import puffs_at, slide_keys
from support.missiles_scenes import add_spiral, bake, keyed_path
from support.scenes import (
    action_dump,
    data_counts,
    evaluated_at,
    key_dump,
    position_at,
    reopen,
    select,
)

import encounter_kit
from encounter_kit.blender_addon.animation.channels import own_state
from encounter_kit.blender_addon.baking.freshness import all_bakes, is_out_of_date

FIXTURES = ROOT / "tests" / "fixtures"
FACTS = {n: json.loads((FIXTURES / f"bakes_format_{n}.json").read_text("utf-8")) for n in (1, 2)}
KINDS = {
    *("SIMULATION", "PLAYTEST", "SIGHTINGS", "FLOOR_AREAS", "EXPOSURE", "ROUTE"),
    *("FLIGHT", "OVERLAP", "ROLL", "PROBE_MESH"),
}
REBAKES = ("bake_roll", "bake_overlap", "simulate", "bake_sightings", "bake_flight")

both_formats = pytest.mark.parametrize("version", FACTS)


def open_bakes(version, *, enabled=True, name="bakes"):
    if not enabled:
        encounter_kit.unregister()
    bpy.ops.wm.open_mainfile(filepath=str(FIXTURES / f"{name}_format_{version}.blend"))
    if not enabled:
        encounter_kit.register()
    select()
    return bpy.data.objects


def bring_in(version, *, link):
    """All the objects, into this file's own scene."""
    scene, path = bpy.context.scene, FIXTURES / f"bakes_format_{version}.blend"
    with bpy.data.libraries.load(str(path), link=link) as (found, wanted):
        wanted.objects = found.objects
    for obj in wanted.objects:
        scene.collection.objects.link(obj)
    scene.frame_end = 30
    select()
    return bpy.data.objects


def as_stored(obj):
    keys = {f"{path} {index}": keys for (path, index), keys in key_dump(obj).items()}
    return json.loads(json.dumps(keys))


def assert_plays_as_it_did(version):
    for name, frames in FACTS[version]["played"].items():
        for frame, (matrix, numbers) in frames.items():
            shown = evaluated_at(bpy.data.objects[name], int(frame))
            np.testing.assert_allclose(np.ravel(shown.matrix_world)[:12], matrix, atol=1e-4)
            assert {key: shown[key] for key in numbers} == pytest.approx(numbers), name


def assert_has_own_keys(version, names=None):
    for name in names or FACTS[version]["own"]:
        obj, own = bpy.data.objects[name], FACTS[version]["own"][name]
        assert (obj.animation_data.action.name, as_stored(obj)) == (own["action"], own["keys"])


def assert_knows_own_keys(version):
    for name, own in FACTS[version]["own"].items():
        curves = own_state(bpy.data.objects[name]).curves
        assert {f"{curve.data_path} {curve.array_index}" for curve in curves} == set(own["keys"])


def assert_settings_are(group, saved):
    for name, value in saved.items():
        now = getattr(group, name)
        if isinstance(value, dict):
            assert_settings_are(now, value)
        else:
            assert (list(now) if isinstance(value, list) else now) == value, (group, name)


@both_formats
def test_every_kind_of_bake_opens_whole_and_plays_the_same(version, tmp_path):
    objects = open_bakes(version)

    owners = (bpy.context.scene, *objects)
    assert {record.name for owner in owners for record in owner.encounter.bakes} >= KINDS
    assert objects["Guard"].encounter.format_version == 3
    assert_plays_as_it_did(version)
    reopen(tmp_path)
    assert_plays_as_it_did(version)


@both_formats
def test_older_bakes_are_out_of_date_until_they_are_updated(version):
    open_bakes(version)

    def stale():
        bakes = all_bakes(bpy.context.scene)
        return {kind.name for kind, owner in bakes if is_out_of_date(bpy.context, owner, kind)}

    assert stale() >= KINDS - {"PLAYTEST"}
    bpy.ops.encounter.update_all()
    assert stale() == set()
    assert "Encounter Set Aside" not in bpy.data.collections


@pytest.mark.parametrize("way", ["open", "append", "link"])
def test_every_setting_keeps_its_value(way, tmp_path):
    objects = open_bakes(2) if way == "open" else bring_in(2, link=way == "link")
    saved = FACTS[2]["settings"]

    if way == "open":
        assert_settings_are(bpy.context.scene.encounter, saved["Scene"])
    for _ in range(2):
        for name in saved.keys() - {"Scene"}:
            assert_settings_are(objects[name].encounter, saved[name])
        objects = reopen(tmp_path)


def overridden(obj):
    override = obj.override_create(remap_local_usages=True)
    override.override_library.is_system_override = False
    select(override)
    return override


def test_an_override_keeps_the_old_defaults_and_the_users_choices(tmp_path):
    overridden(bring_in(2, link=True)["Spiral"]).encounter.spiral.avoid_level = True

    for _ in range(2):
        stored = reopen(tmp_path)["Spiral", None].encounter.spiral
        assert (stored.trail_style, stored.avoid_level) == ("RIBBON", True)


@both_formats
@pytest.mark.parametrize(("enabled", "again"), [(True, False), (True, True), (False, True)])
def test_clear_bake_gives_back_the_users_keys(version, enabled, again):
    objects = open_bakes(version, enabled=enabled)
    assert_knows_own_keys(version)

    for name in REBAKES * again:
        getattr(bpy.ops.encounter, name)()
    select()
    bpy.ops.encounter.clear_bake()

    assert_has_own_keys(version)
    left = set(bpy.data.actions.keys()) - {"Chase CameraAction"}
    assert left == {own["action"] for own in FACTS[version]["own"].values()}
    assert objects["Guard"].constraints["Fence"].enabled
    assert not objects["Ball"].animation_data.drivers[0].mute
    assert objects["Ground"]["floor_area"] == "mine"
    assert not bpy.data.materials and not bpy.data.collections


@both_formats
def test_appended_bakes_play_bake_again_and_clear(version):
    objects = bring_in(version, link=False)
    bpy.context.scene.encounter.player = objects["Player"]
    select(objects["Ground"])
    bpy.ops.encounter.tag_floor(surface="ice")
    select()

    assert objects["Guard"].encounter.format_version == 3
    assert_plays_as_it_did(version)
    for name in REBAKES:
        getattr(bpy.ops.encounter, name)()
    select()
    bpy.ops.encounter.clear_bake()

    assert_has_own_keys(version)
    assert "Encounter Set Aside" not in bpy.data.collections


@both_formats
def test_linked_bakes_play_and_an_override_of_one_clears(version, tmp_path):
    bring_in(version, link=True)
    objects = reopen(tmp_path)

    assert_plays_as_it_did(version)
    own_paths = {curve.data_path for curve in own_state(objects["Guard"]).curves}
    assert own_paths == {"location", "rotation_euler", '["mood"]'}
    overridden(objects["Ball"])
    bpy.ops.encounter.clear_bake(kind="OVERLAP")
    bpy.ops.encounter.clear_bake(kind="ROLL")

    assert as_stored(reopen(tmp_path)["Ball", None]) == FACTS[version]["own"]["Ball"]["keys"]


def test_opening_format_1_takes_the_bake_out_of_the_users_action():
    guard = open_bakes(1)["Guard"]

    guard.animation_data.action = bpy.data.actions["Walk"]

    assert_has_own_keys(1, ["Guard"])


def test_what_was_added_to_a_missile_in_format_1_is_set_aside():
    encounter_kit.unregister()
    bpy.ops.wm.open_mainfile(filepath=str(FIXTURES / "bakes_format_1.blend"))
    bpy.data.objects["Spiral Missile 002"]["damage"] = 3
    encounter_kit.register()
    select()

    bpy.ops.encounter.clear_bake()

    assert [obj["damage"] for obj in bpy.data.collections["Encounter Set Aside"].objects] == [3]


def test_edits_that_were_saved_in_format_2_are_set_aside():
    objects = open_bakes(2, name="edited")
    edited_keys = as_stored(objects["Spiral Missile 002"])["location 0"][2]

    bpy.ops.encounter.clear_bake()

    aside = bpy.data.collections["Encounter Set Aside"].objects
    assert [obj["damage"] for obj in aside if "damage" in obj] == [3]
    assert 5 in [obj.data.vertices[0].co.z for obj in aside if obj.type == "MESH"]
    kept = [curve[2] for action in bpy.data.actions for curve in action_dump(action).values()]
    assert edited_keys in json.loads(json.dumps(kept))


@both_formats
def test_the_demo_opens_and_clears_without_setting_anything_aside(version):
    open_bakes(version, name="demo")
    objects = data_counts()["objects"] - sum(obj.encounter_baked for obj in bpy.data.objects)

    bpy.ops.encounter.clear_bake()

    assert data_counts()["objects"] == objects
    assert not any(action.use_fake_user for action in bpy.data.actions)


def test_what_a_later_blender_converts_is_no_edit_and_hides_none():
    """The file is from Blender 4.2."""
    encounter_kit.unregister()
    bpy.ops.wm.open_mainfile(filepath=str(FIXTURES / "every_bake_format_3.blend"))
    bpy.data.materials["Bullet"].roughness = 0.125
    bpy.data.objects["Spiral Missile 002"]["hit"] = "Mine"
    encounter_kit.register()
    select()

    bpy.ops.encounter.clear_bake()

    assert rescued() == ["Spiral Missile 002 Edited", "Bullet Edited"]


def test_an_older_chase_camera_follows_its_missile():
    objects = open_bakes(2)
    camera = objects["Chase Camera"]
    stored = camera["chase_spiral"].encounter.spiral
    before = position_at(camera, 15)

    slide_keys(min(stored.output.objects, key=lambda missile: missile["missile"]), 20)
    np.testing.assert_allclose(position_at(camera, 35), before, atol=1e-3)
    stored.target.location.z += 50
    bpy.ops.encounter.bake_flight()
    assert position_at(camera, 99)[2] > 30


def test_an_older_detached_missile_follows_its_target():
    bpy.ops.wm.open_mainfile(filepath=str(FIXTURES / "detached_format_2.blend"))
    solo = bpy.data.objects["Spiral Solo 002"]
    end = keyed_path(solo.encounter.spiral.output.objects[0])[-1]

    bpy.data.objects["Tank"].delta_location.z = 9
    (missile,) = bake(solo)

    np.testing.assert_allclose(keyed_path(missile)[-1] - end, (0, 0, 9), atol=1e-3)
    assert missile["hit"] == "Tank"


def test_an_older_volley_keeps_its_look_and_its_next_bake_has_todays_smoke():
    objects = open_bakes(2)
    spiral, groups = objects["Spiral.001"].encounter.spiral, len(bpy.data.node_groups)
    assert (spiral.look, spiral.launch_height, spiral.use_eject) == ("ROCKET", 0, False)
    bpy.ops.encounter.bake_flight()
    whole, spiral.use_light_smoke = len(puffs_at("Spiral.001 Smoke", 15).places), True
    assert 0 < len(puffs_at("Spiral.001 Smoke", 15).places) < whole / 4
    assert len(bpy.data.node_groups) == groups


@both_formats
def test_a_saved_preset_still_applies(version, tmp_path):
    _, spiral = add_spiral()
    preset = tmp_path / "Mine.py"
    preset.write_bytes((FIXTURES / f"preset_format_{version}.txt").read_bytes())

    bpy.ops.script.execute_preset(filepath=str(preset), menu_idname="ENCOUNTER_MT_spiral_presets")

    assert (spiral.count, spiral.turns, spiral.radius) == (7, -2.5, 0.75)
    assert (spiral.roll, spiral.seed, spiral.trail_length) == ("BANK", 3, pytest.approx(0.35))
