import csv

import bpy
import numpy as np
import pytest
from jsonschema import Draft202012Validator
from numpy.testing import assert_allclose
from support.engines import SCHEMA, closed, xyz
from support.engines_scene import add_volley, build_encounter, by_name, export, glb_tree
from support.scenes import (
    animate,
    cube,
    data_counts,
    delete,
    duplicate,
    empty,
    evaluated_at,
    fcurves,
    key_dump,
    plane,
    position_at,
    select,
)

from encounter_kit.blender_addon.engines import recording


def leaves(value, path=""):
    """Every number, flag and text with its path. Fails on what JsonUtility cannot read."""
    assert value is not None
    if isinstance(value, dict):
        for key, item in value.items():
            assert key.isidentifier()
            yield from leaves(item, f"{path}.{key}")
    elif isinstance(value, list):
        assert len({type(item) for item in value}) <= 1 and list not in map(type, value)
        for index, item in enumerate(value):
            yield from leaves(item, f"{path}[{index}]")
    else:
        yield path, value


def at_time(keys, time):
    times, points = [key["time"] for key in keys], np.array([xyz(k["position"]) for k in keys])
    return np.array([np.interp(time, times, axis) for axis in points.T])


def test_every_engines_file_fits_the_schema_and_unitys_reader(tmp_path):
    build_encounter()
    for engine in ("UNITY", "GODOT", "UNREAL", "UNREAL3"):
        file = export(tmp_path, engine)
        Draft202012Validator(closed(SCHEMA)).validate(file)
        assert all(value for value in file.values() if isinstance(value, list))
        assert len(dict(leaves(file))) > 1000


def test_lengths_speeds_angles_and_times_are_in_the_engines_units(tmp_path):
    build_encounter()
    file = export(tmp_path, "UNREAL")
    turret = by_name(file["sectors"])["Turret"]
    assert (turret["radius"], turret["angle"], turret["half_angle"]) == (1000, 120, 60)
    assert (*xyz(turret["eye"]), *xyz(turret["facing"])) == pytest.approx((0, 0, 160, 0, 1, 0))
    assert file["turrets"][0]["bullet_speed"] == 5000
    patrol = file["patrols"][0]
    assert (patrol["speed"], patrol["mode"]) == (150, "BACK_AND_FORTH")
    assert xyz(patrol["points"][-1]).tolist() == [300, -800, 0]
    assert [(s["name"], s["drag"], s["objects"]) for s in file["surfaces"]] == [
        ("Ice", 0.25, ["Ice"])
    ]
    first = file["missiles"][0]
    assert (first["launch_time"], first["hit_time"], first["hit"]) == (3 / 24, 15 / 24, "Drone")
    assert_allclose(at_time(first["keys"], 15 / 24), (600, -260, 265), atol=0.1)
    fired = [event["time"] for event in file["events"] if event["kind"] == "FIRED"]
    assert fired == pytest.approx([bullet["launch_time"] for bullet in file["bullets"]], abs=1e-5)
    assert np.diff(fired) == pytest.approx(0.5, abs=1e-4)


def test_a_level_in_centimetres_gives_the_same_file(tmp_path):
    files = []
    for unit_scale in (1, 0.01):
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        build_encounter(unit_scale)
        found = leaves(export(tmp_path))
        # The boxes are scaled a hundredfold, and a half turn may come out with either sign.
        files.append({p: v for p, v in found if not any(w in p for w in ("scale", "euler", "rot"))})
    assert files[1] == pytest.approx(files[0], abs=1e-3)


def test_a_selected_object_has_its_position_and_rotator(scene, tmp_path):
    select(mech := empty("Mech", (1, 2, 3)))
    empty("Bystander")
    mech.rotation_euler = np.radians([24.9, 0, 90])
    (record,) = export(tmp_path, "UNREAL")["objects"]
    assert record["position"] == {"x": 100, "y": -200, "z": 300}
    assert record["rotator"] == {"pitch": 0, "yaw": -90, "roll": 24.9}
    scene.encounter.engine, scene.encounter.unreal3_unit_cm = "UNREAL3", 2
    bpy.ops.encounter.export(filepath=str(tmp_path / "level"))
    text = (tmp_path / "level.json").read_text()
    assert '"rotator":{"pitch":0,"yaw":-16384,"roll":4533}' in text and '"x":50.0' in text


def test_a_yaw_that_sweeps_from_170_to_190_does_not_jump(tmp_path):
    select(gun := empty("Gun"))
    animate(gun, "rotation_euler", {1: (0, 0, np.radians(-170)), 21: (0, 0, np.radians(-190))})
    keys = export(tmp_path, "UNREAL")["motions"][0]["keys"]
    assert_allclose([key["rotator"]["yaw"] for key in keys], [*range(170, 191), 190], atol=1e-3)
    quaternions = np.array([list(key["rotation"].values()) for key in keys])
    assert np.abs(np.diff(quaternions, axis=0)).max() < 0.01


def test_odd_names_stay_text_in_json_and_csv(scene, tmp_path):
    scene.frame_end = 3
    names = ['say "hi", twice', "守卫", "경비병", "=SUM(A1)", "back\\slash"]
    for name in names:
        obj = empty(name)
        obj[name] = 0.0
        for frame in (1, 3):
            obj[name] = float(frame)
            obj.keyframe_insert(f'["{bpy.utils.escape_identifier(name)}"]', frame=frame)
    select(*scene.objects)
    file = export(tmp_path, use_csv=True, use_glb=True)
    assert [(c["owner"], c["property"]) for c in file["curves"]] == [(n, n) for n in sorted(names)]
    assert "守卫" in (tmp_path / "level.json").read_text(encoding="utf-8")
    with (tmp_path / "level.csv").open(encoding="utf-8-sig", newline="") as table:
        rows = list(csv.reader(table))
    assert rows[0] == ["Name", "0", "0.041667", "0.083333"]
    quoted = ["'" * name.startswith("=") + f"{name}.{name}" for name in sorted(names)]
    assert rows[1:] == [[name, "1", "2", "3"] for name in quoted]
    assert {node["name"] for node in glb_tree(tmp_path)["nodes"]} == set(names)


def test_a_failed_write_names_the_cause_and_leaves_the_earlier_file_whole(tmp_path):
    select(crate := cube("Crate"))
    export(tmp_path)
    earlier = (tmp_path / "level.json").read_bytes()
    crate.location.x = 5
    (tmp_path / "level.glb").mkdir()
    with pytest.raises(RuntimeError, match=r"level\.glb \((Is a directory|Permission denied)\)"):
        export(tmp_path, use_glb=True)
    assert (tmp_path / "level.json").read_bytes() == earlier
    assert len(list(tmp_path.iterdir())) == 3  # with the ledger
    with pytest.raises(RuntimeError, match="choose a folder that exists"):
        export(tmp_path / "missing")


def test_no_name_nothing_to_export_and_too_much_are_refused(scene, tmp_path):
    with pytest.raises(RuntimeError, match="no file name"):
        bpy.ops.encounter.export()
    with pytest.raises(RuntimeError, match="nothing to export"):
        export(tmp_path)
    scene.frame_end = 100_000
    for _ in range(recording.MAX_POSES // scene.frame_end + 1):
        animate(empty(), "location", {1: (0, 0, 0), 2: (1, 0, 0)})
    select(*scene.objects)
    with pytest.raises(RuntimeError, match="over the limit of 2,000,000"):
        export(tmp_path)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("mode", ["OBJECT", "EDIT", "SCULPT"])
def test_the_export_leaves_the_scene_as_it_was(scene, tmp_path, mode):
    build_encounter()
    select(*map(scene.objects.get, ("Spiral", "Spiral Missile 001", "Guard", "Ball")))
    scene.frame_set(20, subframe=0.5)
    scene.objects["Dog"].hide_set(True)
    bpy.ops.object.mode_set(mode=mode)

    def state():
        objects = {
            obj.name: (
                obj.select_get(),
                obj.visible_get(),
                obj.mode,
                obj.matrix_basis.copy(),
                key_dump(obj),
                *obj.keys(),
            )
            for obj in scene.objects
        }
        return objects, data_counts(), scene.frame_current_final, bpy.context.object.name

    before = state()
    file = export(tmp_path, use_csv=True, use_glb=True)
    assert state() == before
    assert "Dog" in by_name(file["motions"])
    assert file["pose_time"] == pytest.approx(9.5 / 24, abs=1e-6)


def test_a_missile_that_the_user_has_changed_is_exported_as_it_plays(tmp_path):
    eased, carried = add_volley().encounter.spiral.output.objects
    fcurves(eased)[0].modifiers.new("NOISE")
    eased.animation_data.action.update_tag()
    carried.parent = empty("Carrier", (0, 0, 10))
    missiles = by_name(export(tmp_path)["missiles"])
    for missile in (eased, carried):
        x, y, z = position_at(missile, 20)
        assert_allclose(at_time(missiles[missile.name]["keys"], 19 / 24), (x, z, -y), atol=1e-3)


def test_a_copy_of_a_spiral_and_a_deleted_target_confuse_nothing(tmp_path, capfd):
    spiral = add_volley()
    duplicate(spiral).name = "A Copy"
    delete(bpy.data.objects["Drone"])
    file = export(tmp_path)
    assert [missile["source"] for missile in file["missiles"]] == [spiral.name] * 2
    assert [record["target"] for record in file["spirals"]] == ["", ""]
    assert f"bake of '{spiral.name}' is out of date: click Update All" in capfd.readouterr().out


def test_the_glb_is_in_metres_with_children_materials_and_no_settings(scene, tmp_path):
    scene.unit_settings.scale_length = 0.01
    select(guard := empty("Guard", (300, 0, 0)))
    bpy.ops.encounter.add_sector()
    hat = cube("Hat", (0, 0, 180))
    hat.parent = guard
    hat.data.materials.append(bpy.data.materials.new("Felt"))
    cube("Wall")
    export(tmp_path, use_glb=True)
    tree = glb_tree(tmp_path)
    nodes = by_name(tree["nodes"])
    assert sorted(nodes) == ["Guard", "Hat"] and tree["materials"][0]["name"] == "Felt"
    assert nodes["Guard"]["translation"] == pytest.approx([3, 0, 0])
    assert nodes["Hat"]["translation"] == pytest.approx([0, 1.8, 0])
    positions = tree["accessors"][tree["meshes"][0]["primitives"][0]["attributes"]["POSITION"]]
    assert positions["max"] == pytest.approx([0.005] * 3)
    assert [list(node["extras"]) for node in nodes.values()] == [["encounter_id"]] * 2


def test_a_child_in_the_glb_starts_where_its_unexported_parent_holds_it(tmp_path):
    rig, lamp = empty("Rig", (0, 0, 5)), cube("Lamp", (1, 0, 0))
    lamp.parent = rig
    select(lamp)
    export(tmp_path, use_glb=True)
    (node,) = glb_tree(tmp_path)["nodes"]
    assert node["translation"] == pytest.approx([1, 5, 0])


def test_a_projectiles_parts_keep_their_places_while_it_is_absent(scene, tmp_path):
    body, fin = cube("Body"), cube("Fin", (0, 2, 0))
    fin.parent = body
    add_volley(projectile=body)
    select()
    scene.frame_set(1)
    export(tmp_path, use_glb=True)
    fins = [
        node
        for node in glb_tree(tmp_path)["nodes"]
        if node.get("translation") == pytest.approx([0, 0, -2], abs=1e-4)
    ]
    assert len(fins) == 2 and all(np.allclose(fin.get("scale", 1), 1) for fin in fins)


def test_trails_keep_their_skin_and_colours_in_the_glb(tmp_path):
    add_volley()
    export(tmp_path, use_glb=True)
    tree = glb_tree(tmp_path)
    trails = [tree["meshes"][node["mesh"]] for node in tree["nodes"] if "skin" in node]
    assert len(trails) == 2
    for trail in trails:
        # Where the exporter misses the colours, it puts a white COLOR_0 in front of them.
        attributes = trail["primitives"][0]["attributes"]
        assert [name for name in attributes if name.startswith("COLOR")] == ["COLOR_0"]


def test_values_that_a_bake_set_without_keys_are_exported(tmp_path):
    select(plane("Slab", size=(2, 3)))
    bpy.ops.encounter.tag_floor(surface="Ice")
    bpy.ops.encounter.bake_floor_areas()
    properties = export(tmp_path, "UNREAL")["objects"][0]["properties"]
    assert 6 in [entry["value"] for entry in properties]


def test_trails_come_back_from_the_glb_in_the_same_shape_in_metres(scene, tmp_path):
    def skin_boxes(frame):
        skins = sorted((obj for obj in bpy.data.objects if obj.modifiers), key=lambda obj: obj.name)
        shapes = [evaluated_at(skin, frame) for skin in skins]
        corners = [[shape.matrix_world @ v.co for v in shape.data.vertices] for shape in shapes]
        return np.array([(np.min(each, axis=0), np.max(each, axis=0)) for each in corners])

    scene.unit_settings.scale_length, scene.frame_end = 0.01, 40
    add_volley(0.01, count=3)
    expected = skin_boxes(22) * 0.01
    export(tmp_path, use_glb=True)
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.ops.import_scene.gltf(filepath=str(tmp_path / "level.glb"))
    assert len(expected) == 3
    assert_allclose(skin_boxes(21), expected, atol=1e-3)  # the importer puts time 0 on frame 0


def test_missiles_are_found_in_any_collection_and_name_a_renamed_target(scene, tmp_path):
    spiral = add_volley()
    moved = spiral.encounter.spiral.output.objects[0]
    spiral.encounter.spiral.output.objects.unlink(moved)
    scene.collection.objects.link(moved)
    scene.objects["Drone"].name = "Boss"
    found = [(missile["source"], missile["hit"]) for missile in export(tmp_path)["missiles"]]
    assert found == [("Spiral", "Boss")] * 2
    delete(spiral)
    select(moved)
    assert [missile["source"] for missile in export(tmp_path)["missiles"]] == ["", ""]


def test_the_add_ons_own_marks_are_no_custom_properties(tmp_path):
    select(missile := add_volley().encounter.spiral.output.objects[0])
    properties = by_name(export(tmp_path)["objects"])[missile.name]["properties"]
    assert list(by_name(properties)) == ["hit_frame", "ignition_frame", "launch_frame", "missile"]


def test_a_baked_property_of_a_guard_that_stands_still_is_exported_over_time(scene, tmp_path):
    animate(player := empty("Player"), "location", {1: (0, -5, 0), 250: (0, -15, 0)})
    scene.encounter.player = player
    select(empty("Guard"))
    bpy.ops.encounter.add_sector()
    bpy.ops.encounter.bake_sightings()
    (curve,) = (one for one in export(tmp_path)["curves"] if one["property"] == "sees_target")
    assert set(curve["values"]) == {0, 1}
