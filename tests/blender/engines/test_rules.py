import dataclasses

import bpy
import numpy as np
import pytest
from jsonschema import Draft202012Validator
from numpy.testing import assert_allclose
from support.engines import SCHEMA, closed, xyz
from support.engines_scene import add_volley, build_encounter, by_name, export, glb_tree
from support.lockup import add_at, lockup
from support.scenes import (
    animate,
    cube,
    duplicate,
    empty,
    fcurves,
    plane,
    poly_curve,
    reopen,
    select,
)
from support.simulation_scenes import arena, cast_as

from encounter_kit.blender_addon.engines import spirals
from encounter_kit.core.simulation.roles import Actor, Player
from encounter_kit.core.simulation.scenario import Scenario


def rules_of(folder, engine="GODOT", **options):
    file = export(folder, engine, **options)
    Draft202012Validator(closed(SCHEMA)).validate(file)
    return file["rules"]


def test_no_part_of_the_scenario_or_of_a_spiral_is_left_out(scene):
    """The settings of roles, body, senses, surfaces and links are written field by field."""

    def missing(cls, record):
        described = SCHEMA["$defs"][record]["properties"]
        return {field.name for field in dataclasses.fields(cls)} - set(described)

    # What is left goes under other names; `reach_from` and `figures` only trim a map.
    of_maps = {"reach_from", "figures"}
    assert missing(Scenario, "rules") == {
        "level",
        "time_limit",
        "sample_rate",
        "known_until",
        "poses",
        *of_maps,
    }
    by_id = {"carrier", "off_switch"}
    assert missing(Actor, "actor") == {"origins", "forwards", "gazes", "senses", *by_id}
    assert missing(Player, "player_rule") == {"body", "speed", "model_height"}
    shown = empty().encounter.spiral.bl_rna.properties
    written = {*SCHEMA["$defs"]["spiral_rule"]["properties"], *spirals.LOOKS}
    left = {prop.identifier for prop in shown if not prop.is_hidden} - written
    as_ids, as_times = {"launcher", "muzzles", "target", "targets"}, {"launch_frame", "hit_frame"}
    of_the_bake = {"use_light_smoke", "flyer", "look_at", "progress", "notes"}
    of_the_bake |= {"use_eject", "eject_distance", "eject_time", "hang_time"}
    assert left - {"rna_type", "enabled", "reach"} == as_ids | as_times | of_the_bake


def test_the_rules_hold_the_level_the_body_and_text_in_the_engines_units(scene, tmp_path):
    arena(player_at=(1, -5, 0))
    stored = scene.encounter
    stored.step_height, stored.max_slope, stored.jump_height = 0.2, np.radians(30), 1
    cube("Wall", (3, 0, 1))["loot"] = 'a "key" ☃'
    cube("Pane", (5, 0, 1)).encounter.blocking = "GLASS"
    cube("Bush", (7, 0, 1)).encounter.blocking = "IGNORE"
    select(mud := plane("Mud", (0, 9, 0)))
    bpy.ops.encounter.tag_floor(surface="Mud", drag=2)
    surface = stored.surfaces["Mud"]
    surface.material, surface.noise, surface.concealment = bpy.data.materials.new("Wet"), 2, 0.5
    scene.objects["Wall"].data.materials.append(surface.material)
    stored.route_goal, stored.route_stops = empty("Exit", (0, 8, 0)), bpy.data.collections.new("S")
    for name in ("Stop B", "Stop A"):
        stored.route_stops.objects.link(empty(name, (2, 2, 0)))
    bpy.ops.encounter.add_link(start=empty("Foot").name, end=empty("Top", (0, 0, 3)).name)
    rules = rules_of(tmp_path, "UNREAL")

    player, blockers = rules["player"], by_name(rules["blockers"])
    assert (player["step_height"], player["max_slope"], player["jump_height"]) == (20, 30, 100)
    assert xyz(player["position"]).tolist() == [100, 500, 0]
    assert (blockers["Wall"]["part"], blockers["Pane"]["part"]) == ("SOLID", "GLASS")
    assert "Bush" not in blockers
    assert (blockers["Wall"]["surface"], blockers["Wall"]["face_surfaces"]) == ("", ["Mud"])
    assert blockers[mud.name]["surface"] == "Mud"
    assert rules["surfaces"] == [
        {"name": "Mud", "drag": 2, "priority": 0, "noise": 2, "concealment": 0.5, "material": "Wet"}
    ]
    objects = by_name(rules["objects"])
    assert objects["Wall"]["texts"] == [{"name": "loot", "value": 'a "key" ☃'}]
    assert [stop["id"] for stop in rules["stops"]] == [objects[f"Stop {n}"]["id"] for n in "AB"]
    assert xyz(rules["goal"]["position"]).tolist() == [0, -800, 0]
    assert xyz(rules["links"][0]["end"]).tolist() == [0, 0, 300]


def test_neither_the_selection_nor_the_frame_nor_a_bake_changes_the_rules(scene, tmp_path):
    build_encounter()
    animate(cube("Door", (9, 9, 1)), "location", {15: (9, 9, 1), 20: (9, 9, 3)})
    animate(cube("Trap", (9, 5, 1)), "hide_viewport", {11: False, 25: True}, "CONSTANT")
    animate(scene.objects["Lookout"], "encounter.sector.radius", {11: 4, 34: 8})
    first = rules_of(tmp_path)
    select(*scene.objects)
    scene.frame_set(30)
    assert rules_of(tmp_path) == first
    bpy.ops.encounter.clear_bake(kind="SIMULATION")
    assert rules_of(tmp_path)["actors"] == first["actors"]

    door, trap = (by_name(first["blockers"])[name] for name in ("Door", "Trap"))
    times, heights = np.array([(key["time"], key["position"]["y"]) for key in door["keys"]]).T
    assert np.interp([0, 6.5 / 24, 1], times, heights) == pytest.approx([1, 2, 3], abs=1e-4)
    assert door["moves"] and not door["deforms"]
    gone = next(key["time"] for key in trap["keys"] if not key["present"])
    assert gone == pytest.approx(14 / 24, abs=1 / 60)
    assert by_name(first["actors"])["Lookout"]["sector"]["keys"][-1]["radius"] == 8


def test_a_patrol_is_exported_as_it_is_walked_and_a_rider_names_its_carrier(scene, tmp_path):
    arena()
    beat = poly_curve("Beat", [(-3, 4, 1), (3, 4, 1)])
    cast_as(guard := empty("Guard", (-3, 4, 0)), "patrol", path=beat, speed=2)
    cast_as(gun := empty("Gun", (0, 0, 1)), "turret", cooldown=0.25)
    gun.parent = guard
    actors = by_name(rules_of(tmp_path)["actors"])
    legs = actors["Guard"]["patrol"]["legs"]
    assert [(*xyz(leg["end"]), leg["length"], leg["pauses"]) for leg in legs] == [
        (3, 0, -4, 6, True),
        (-3, 0, -4, 6, True),
    ]
    assert actors["Gun"]["carrier_id"] == actors["Guard"]["id"]
    assert actors["Gun"]["turret"]["cooldown"] == 0.25 and not actors["Gun"]["patrol"]["enabled"]

    cube("Wall", (0, 4, 1), (0.5, 2, 2))
    legs = by_name(rules_of(tmp_path)["actors"])["Guard"]["patrol"]["legs"]
    assert max(abs(leg["end"]["z"] + 4) for leg in legs) >= 1.29  # half the wall, and the body


def test_a_cycle_is_given_with_keys_for_its_whole_round(scene, tmp_path):
    arena(seconds=1)
    lift, camera = cube("Lift"), cast_as(empty("Camera"), "sector")
    animate(lift, "location", {13: (5, 0, 0), 49: (5, 0, 3), 85: (5, 0, 0)})
    animate(camera, "rotation_euler", {1: (0, 0, 0), 19: (0, 0, 1), 37: (0, 0, 0)})
    animate(cube("Hatch"), "location", {1: (9, 0, 0), 49: (9, 0, 2)})
    for curve in (*fcurves(lift), *fcurves(camera)):
        curve.modifiers.new("CYCLES")

    rules = rules_of(tmp_path)

    blockers = by_name(rules["blockers"])
    cycles = [one["cycle"] for one in (*blockers.values(), *rules["actors"])]
    assert [*blockers] == ["Floor", "Hatch", "Lift"] and rules["duration"] == 1
    assert [(one["start"], one["period"]) for one in cycles] == [(0, 0), (2, 0), (0.5, 3), (0, 1.5)]
    times, heights = np.array([(k["time"], k["position"]["y"]) for k in blockers["Lift"]["keys"]]).T
    assert np.interp([0.5, 2, 2.75, 3.5], times, heights) == pytest.approx([0, 3, 1.5, 0], abs=1e-4)
    assert blockers["Hatch"]["keys"][-1]["position"]["y"] == pytest.approx(2)


def test_a_linked_door_slides_as_a_local_one_does(scene, tmp_path):
    arena()
    door = add_at("door", "Gate", (0, 0, 0), cube("Gate", (0, 6, 1), (2, 0.1, 2)))
    door.encounter.door.slide = "UP"
    bpy.data.libraries.write(library := str(tmp_path / "kit.blend"), {door})
    bpy.data.objects.remove(door)
    with bpy.data.libraries.load(library, link=True) as (_, linked):
        linked.objects = ["Gate"]
    scene.collection.objects.link(linked.objects[0])

    (record,) = rules_of(tmp_path)["doors"]

    assert xyz(record["slide"]) == pytest.approx([0, 2 * 0.96, 0])


def test_the_rules_hold_the_mission(scene, tmp_path):
    lockup()
    scene.encounter.route_order, scene.objects["Gate"].encounter.door.slide = "ANY", "UP"
    leaf, pane = cube("Leaf", (0, 6, 1), (2, 0.1, 2)), cube("Pane", (0, 6, 3), (2, 0.1, 2))
    pane.encounter.blocking, pane.parent = "GLASS", leaf
    bpy.context.view_layer.update()
    pane.matrix_parent_inverse = leaf.matrix_world.inverted()
    add_at("door", "Leaf", (0, 0, 0), leaf).encounter.door.needs = empty("Lost")
    bpy.data.objects.remove(scene.objects["Lost"])
    rules = rules_of(tmp_path, "UNREAL")

    ids = {one["name"]: one["id"] for one in rules["objects"]}
    doors, items, blockers = (by_name(rules[name]) for name in ("doors", "items", "blockers"))
    assert (rules["any_order"], rules["lose_on"]) == (True, "SPOTTED")
    assert [(d["is_locked"], d["needs_id"]) for d in doors.values()] == [
        (True, ids["Card"]),
        (True, ""),
    ]
    sizes = [doors["Leaf"][name] for name in ("width", "thickness", "height")]
    assert [*xyz(doors["Leaf"]["position"]), *sizes] == pytest.approx([0, -600, 0, 200, 10, 400])
    assert np.abs(xyz(doors["Gate"]["facing"])) == pytest.approx([1, 0, 0], abs=1e-5)
    assert xyz(doors["Gate"]["slide"]) == pytest.approx([0, 0, 0.96 * doors["Gate"]["height"]])
    parts = [(blockers[name]["door_id"], blockers[name]["part"]) for name in ("Pane", "Cell")]
    assert parts == [(ids["Leaf"], "GLASS"), ("", "SOLID")] and "Card" not in blockers
    assert [(one["is_switch"], one["duration"]) for one in items.values()] == [(1, 3), (0, 0)]
    assert items["Breaker"]["low"]["y"] < -70 < items["Breaker"]["high"]["y"]
    assert by_name(rules["actors"])["Camera"]["off_switch_id"] == ids["Breaker"]


def test_a_simulated_mission_is_in_the_recording_and_leaves_the_rules_alone(scene, tmp_path):
    animate(lockup(4), "location", {1: (0, 0, 0), 73: (8.2, 0, 0)}, "LINEAR")
    before = rules_of(tmp_path)
    bpy.ops.encounter.simulate()
    scene.frame_set(45)  # the card is gone, and the door is open
    file = export(tmp_path, "GODOT", use_csv=True, use_glb=True)

    Draft202012Validator(closed(SCHEMA)).validate(file)
    for name in ("doors", "items", "blockers"):
        assert file["rules"][name] == before[name]
    assert by_name(file["rules"]["objects"])["Gate"] == by_name(before["objects"])["Gate"]
    events = [(event["kind"], event["actor"]) for event in file["events"]]
    assert events[:3] == [("TAKEN", "Card"), ("ON", "Breaker"), ("OPENED", "Gate")]
    assert events[3] == ("WON", "Player")
    tree = glb_tree(tmp_path)
    targets = (channel["target"] for channel in tree["animations"][0]["channels"])
    keyed = {(tree["nodes"][one["node"]]["name"], one["path"]) for one in targets}
    assert {("Gate", "translation"), ("Card", "scale")} <= keyed
    assert "nan" not in (tmp_path / "level.csv").read_text(encoding="utf-8-sig")


def test_a_patrol_names_the_deck_that_all_its_round_is_on(scene, tmp_path):
    arena()
    animate(cube("Deck", size=(8, 8, 0.2)), "location", {1: (0, 8, 0), 49: (0, 8, 4)})
    for name, end in (("Aboard", 3), ("Astray", 9)):
        beat = poly_curve("Beat", [(-3, 8, 0.1), (end, 8, 0.1)])
        cast_as(empty(name), "patrol", path=beat)
    rules = rules_of(tmp_path)
    deck = by_name(rules["blockers"])["Deck"]["id"]
    assert [actor["deck_id"] for actor in rules["actors"]] == [deck, ""]


def test_spirals_have_their_settings_and_the_file_says_what_is_out_of_date(scene, tmp_path):
    spiral = add_volley(radius=0.5, stagger=3, fan_out=np.radians(20))
    assert rules_of(tmp_path)["stale_bakes"] == []
    spiral.encounter.spiral.turns = 2
    file = export(tmp_path, "UNREAL")
    (rule,) = file["rules"]["spirals"]
    for record in (file["spirals"][0], rule):
        names = "radius", "turns", "count", "fan_out", "stagger", "flight_time"
        assert [record[name] for name in names] == [50, 2, 2, 20, 0.125, 0.5]
    assert rule["target_ids"] == [by_name(file["rules"]["objects"])["Drone"]["id"]]
    assert len(rule["draws"]) == 2
    assert file["rules"]["stale_bakes"] == [
        {"owner": spiral.name, "owner_id": rule["id"], "kind": "FLIGHT"}
    ]


def test_a_baked_missile_is_listed_only_for_text_that_the_user_gave_it(scene, tmp_path):
    add_volley()
    tagged, plain = (obj for obj in scene.objects if "launch_frame" in obj and "missile" in obj)
    tagged["sound"] = "whoosh"

    listed = by_name(rules_of(tmp_path)["objects"])

    assert plain["hit"] == "Drone" and plain.name not in listed
    assert {"name": "sound", "value": "whoosh"} in listed[tagged.name]["texts"]


def test_a_scenario_that_cannot_be_read_leaves_the_rest_of_the_export(scene, tmp_path, capfd):
    cast_as(turret := empty("Turret"), "turret")
    turret.encounter.sector.enabled = False
    rules = rules_of(tmp_path)
    assert "'Turret' cannot see" in rules["problem"] and rules["actors"] == []
    assert rules["problem"] in capfd.readouterr().out
    assert export(tmp_path)["turrets"][0]["name"] == "Turret"


def test_kept_ids_outlive_a_rename_and_a_copy_gets_its_own(scene, tmp_path):
    def ids(**options):
        return {each["name"]: each["id"] for each in rules_of(tmp_path, **options)["objects"]}

    select(cube("Wall"), cube("Crate"))
    first = ids()
    assert ids(keep_ids=True) == first
    duplicate(scene.objects["Crate"]).name = "A Copy"
    scene.objects["Wall"].name = "Gate"
    cube("Wall")
    reopen(tmp_path)
    select(bpy.data.objects["Gate"])
    now = ids(use_glb=True)
    assert (now["Gate"], now["Crate"]) == (first["Wall"], first["Crate"])
    assert len(set(now.values())) == 4
    assert by_name(glb_tree(tmp_path)["nodes"])["Gate"]["extras"] == {"encounter_id": now["Gate"]}
    assert all(each["texts"] == [] for each in rules_of(tmp_path)["objects"])


@pytest.mark.parametrize("frame", [25, 60])
def test_both_files_show_the_pose_of_the_current_frame(scene, tmp_path, frame):
    scene.frame_end = 40
    select(cart := cube("Cart"))
    animate(cart, "location", {1: (0, 0, 0), 101: (100, 0, 0)})
    scene.frame_set(frame)
    (in_json,) = export(tmp_path, use_glb=True)["objects"]
    assert_allclose(xyz(in_json["position"]), (frame - 1, 0, 0), atol=1e-4)
    assert_allclose(
        by_name(glb_tree(tmp_path)["nodes"])[cart.name]["translation"], (frame - 1, 0, 0), atol=1e-4
    )


def test_a_kit_piece_with_a_window_is_mixed_and_a_shape_key_deforms(scene, tmp_path):
    kit = bpy.data.collections.new("Kit")
    cube("Frame", collection=kit)
    cube("Pane", (2, 0, 0), collection=kit).encounter.blocking = "GLASS"
    select(window := empty("Window"))
    window.instance_type, window.instance_collection = "COLLECTION", kit
    scene.frame_end = 6
    animate(window, "location", {1: (0, 0, 0), 6: (0, 5, 0)})
    (tent := cube("Tent", (9, 0, 0))).shape_key_add()
    (pulled := tent.shape_key_add()).data[0].co.z += 1
    for frame, pulled.value in ((1, 0), (6, 1)):
        pulled.keyframe_insert("value", frame=frame)
    found = [
        (b["name"], b["part"], b["moves"], b["deforms"]) for b in rules_of(tmp_path)["blockers"]
    ]
    assert found == [("Tent", "SOLID", True, True), ("Window", "MIXED", True, False)]
