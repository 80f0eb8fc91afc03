"""Small levels with known answers, sent to one Godot project and played there."""

import math

import bpy
import numpy as np
import pytest
from support.godot_addon import SETTINGS, godot, needs_godot
from support.godot_game import Y_UP, import_project, new_project, play
from support.manual_examples import examples
from support.missiles_scenes import add_spiral, bake
from support.scenes import animate, cube, delete, empty, link, matrix_at, poly_curve, select
from support.simulation_scenes import arena, cast_as

import encounter_kit

pytestmark = needs_godot

STILL, WALK, CREEP, LEAP = [0, 0, 0, 0], [1, 0, 0, 0], [1, 0, 1, 0], [1, 0, 0, 1]
# Each lane of the course runs along X from 0: its Y, and the keys on each step.
LANES = {
    "flat": (0, [WALK] * 61),
    "crouched": (0, [CREEP] * 91),
    "jump": (0, [WALK] * 5 + [LEAP] + [STILL] * 70),
    "stairs": (3, [WALK] * 81),
    "wall": (6, [WALK] * 61),
    "tunnel": (9, [WALK] * 41 + [CREEP] * 60 + [STILL] * 20),
    "mud": (12, [WALK] * 61),
    "door": (-3, [WALK] * 151),
    "lift": (-6, [STILL] * 121),
    "ladder": (-9, [STILL, [0, 0, 0, 1]] + [STILL] * 70 + [WALK] * 70),
    "boards": (20, [WALK] * 61),
    "stops": (-12, [WALK] * 121 + [[-1, 0, 0, 0]] * 80),
}
USERS_RESOURCES = """
[ext_resource type="Script" path="res://listener.gd" id="listener"]
[ext_resource type="PackedScene" path="res://robot.tscn" id="robot"]
[sub_resource type="BoxShape3D" id="box"]
size = Vector3(1, 4, 1)
"""
USERS_NODES = """
[node name="Sector" parent="Actors/Guard_001"]
radius = 12.0
[node name="Model" parent="Actors/Guard_001"]
scene = ExtResource("robot")
[node name="Lamp" type="OmniLight3D" parent="Actors/Guard_001"]
[node name="Chaser" parent="Actors/Dog"]
speed = 4.0
[node name="Pillar" type="StaticBody3D" parent="."]
position = Vector3(-5, 0, 0)
[node name="Shape" type="CollisionShape3D" parent="Pillar"]
shape = SubResource("box")
[node name="Listener" type="Node" parent="."]
script = ExtResource("listener")
"""


REMIX_RESOURCES = """
[ext_resource type="Script" path="res://director.gd" id="director"]
[sub_resource type="Curve3D" id="curve"]
_data = {"points": PackedVector3Array(0,0,0, 0,0,0, 0,0,0, 0,0,0, 0,0,0, 0,0,9),
"tilts": PackedFloat32Array(0, 0)}
point_count = 2
"""
REMIX_NODES = """
[node name="Moved" parent="Actors"]
position = Vector3(0, 0.9, 7)
[node name="Patrol" parent="Actors/Led" node_paths=PackedStringArray("path")]
path = NodePath("../../../Way")
[node name="Patrol" parent="Actors/Idle"]
enabled = false
[node name="Way" type="Path3D" parent="."]
position = Vector3(10, 0, 0)
curve = SubResource("curve")
[node name="Hero" type="Node3D" parent="."]
position = Vector3(-10, 0, 3)
[node name="Eyes" type="Camera3D" parent="Hero"]
[node name="Director" type="Node" parent="."]
script = ExtResource("director")
"""
DIRECTOR = """extends Node
func _ready() -> void:
	get_parent().player = $"../Hero"
	assert($"../Actors/Led".patrol.speed > 0.0 and $"../Actors/Led".mind.suspicion == 0.0)
	await get_tree().create_timer(0.5, false, true).timeout
	var recruit: Node3D = $"../Actors/Doomed".duplicate()
	recruit.name = "Recruit"
	recruit.position.x = -10
	$"../Actors".add_child(recruit)
	$"../Actors/Doomed".queue_free()
"""


KEYBOARD = """extends SceneTree
func _initialize() -> void:
	change_scene_to_file("res://course.tscn")
	for key: Key in [KEY_NONE, KEY_D, KEY_V, KEY_R]:
		for is_down: bool in [true, false]:
			var event := InputEventKey.new()
			event.physical_keycode = key
			event.pressed = is_down
			Input.parse_input_event(event)
			for _step in 30 if is_down else 3:
				await process_frame
		var x: float = current_scene.player.position.x
		print("%.1f %s" % [x, current_scene.get_node("Camera").first_person])
	quit()
"""


def edit(scene_file, resources, nodes):
    head, mark, rest = scene_file.read_text().partition("[sub_resource")
    scene_file.write_text(head + resources + mark + rest + nodes)


def guard(name, x, y, **sector):
    """It looks along −Y."""
    return cast_as(cube(name, (x, y, 0.9), (0.5, 0.5, 1.8)), "sector", **sector)


def patch(name, x, y, **settings):
    select(cube(name, (x, y, 0), (8, 2, 0.002)))
    bpy.ops.encounter.tag_floor(surface=name, drag=settings.pop("drag", 0))
    for setting, value in settings.items():
        setattr(bpy.context.scene.encounter.surfaces[name], setting, value)


def steps(x, y):
    """Five of 0.2 m, up to a deck that spans 1.5 to 4.5 m from `x`."""
    for step in range(5):
        cube("Step", (x + 0.3 * step + 0.15, y, 0.1 * (step + 1)), (0.3, 2, 0.2 * (step + 1)))
    cube("Deck", (x + 3, y, 0.5), (3, 2, 1))


def course(scene, send):
    arena((0, 0, 0), seconds=3)
    scene.encounter.jump_height, scene.encounter.max_drop = 0.8, 1.5
    steps(1, 3)
    cube("Wall", (2.1, 6, 1), (0.2, 2, 2))
    cube("Roof", (3, 9, 1.7), (3, 2, 1))
    patch("mud", 2, 12, drag=1)
    door = cube("Door", size=(0.2, 2, 2))
    animate(door, "location", {1: (1.1, -3, 1), 25: (1.1, -3, 1), 37: (1.1, -3, 4)})
    animate(cube("Lift", size=(2, 2, 0.2)), "location", {1: (0, -6, 0), 73: (3, -6, 3)})
    for board in range(8):  # with gaps almost as wide as the body's radius
        cube("Board", (0.48 * board, 20, -0.05), (0.2, 1, 0.1))
    cube("Tower", (2, -9, 1.5), (2, 2, 3))
    bpy.ops.encounter.add_link(
        start=empty("Foot", (0, -9, 0)).name, end=empty("Top", (2, -9, 3)).name
    )
    scene.encounter.route_goal = empty("Exit", (2, -12, 0))
    scene.encounter.route_stops = bpy.data.collections.new("Stops")
    scene.encounter.route_stops.objects.link(cube("Safe", (6, -12, 1), (2, 2, 2)))
    send()


def senses(scene, send):
    """Two guards, each with its back to a floor at 4 m, and its face to one at 8 m."""
    arena()
    for name, x in (("Plain", -9), ("Tagged", 9)):
        guard(name, x, 0, radius=10, angle=1.0, hearing_radius=3)
    patch("gravel", 9, 4, noise=2)
    patch("grass", 9, -8, concealment=0.5)
    send()


def hunt(scene, send):
    """The way to the player leads round a wall, and up stairs that face away."""
    arena((3, 0, 1))
    steps(0, 0)
    cube("Wall", (6, 0, 1), (0.3, 6, 2))
    cast_as(cube("Dog", (8, 0, 0.4), (0.5, 0.5, 0.8)), "chaser", detect_radius=20, speed=4)
    cast_as(guard("Gun", 3, 8), "turret", bullet_speed=10, cooldown=10, muzzle_distance=0)
    send()


def climb(scene, send):
    """The only way to the player is a ladder up one tower, and a drop from it to the next."""
    arena((3, 0, 2))
    scene.encounter.max_drop = 1.5
    cube("High", (0, 0, 1.5), (2, 2, 3))
    cube("Low", (3, 0, 1), (4, 2, 2))
    bpy.ops.encounter.add_link(
        start=empty("Foot", (-2, 0, 0)).name, end=empty("Top", (0, 0, 3)).name
    )
    cast_as(cube("Dog", (-2, 4, 0.4), (0.5, 0.5, 0.8)), "chaser", detect_radius=20, speed=4)
    send()


def again(scene, send):
    arena((0, -11, 0))
    watcher, wall = (
        guard("Guard.001", 0, 0, radius=5, angle=0.5),
        cube("Wall", (0, -3, 1), (2, 1, 2)),
    )
    watcher["loot"] = 'a "key"\n[node name="x"]'
    crate = cube("Crate", (5, 5, 0.5))
    cast_as(cube("Dog", (8, -11, 0.4), (0.5, 0.5, 0.8)), "chaser", detect_radius=9, speed=1)
    cast_as(
        guard("Lookout", -5, 5, radius=20),
        "patrol",
        path=poly_curve("Path", [(-5, 5, 0), (-5, 4, 0)]),
        speed=0.01,
    )
    project = send()
    edit(project / "again.tscn", USERS_RESOURCES, USERS_NODES)
    (project / "robot.tscn").write_text('[gd_scene format=3]\n[node name="R" type="CSGBox3D"]\n')
    (listener,) = (one for one in examples("gdscript")["job-godot.md"] if "happened" in one)
    (project / "listener.gd").write_text(listener)
    watcher.name, watcher.encounter.sector.radius, watcher.encounter.sector.angle = "Chief", 6, 1.0
    wall.location.x = 5
    delete(crate)
    send()


def remix(scene, send):
    """Three guards walk from (0, 0) along X, and a gate swings once a second."""
    arena(seconds=1)
    for name in ("Moved", "Led", "Idle"):
        cast_as(guard(name, 0, 0, radius=0), "patrol", path=poly_curve("P", [(0, 0, 0), (9, 0, 0)]))
    guard("Doomed", 12, 0, radius=4)
    animate(cube("Gate"), "location", {1: (0, 9, 1), 13: (2, 9, 1), 25: (0, 9, 1)})
    animate(cube("Hatch"), "location", {1: (0, 12, 1), 25: (2, 12, 1)})
    project = send()
    edit(project / "remix.tscn", REMIX_RESOURCES, REMIX_NODES)
    (project / "director.gd").write_text(DIRECTOR)


def motion(scene, send):
    """Returns Blender's poses of a spinning vane and a wobbling drone, on each step."""
    arena(seconds=2)
    vane, drone = cube("Vane", (5, 5, 3)), cube("Drone")
    animate(vane, "rotation_euler", {1: (0, 0, 0), 49: (0, 0, math.tau)})
    animate(drone, "location", {f: (-5 + f / 12, 10, 3 + 0.02 * (f % 2)) for f in range(1, 50)})
    shell = cube("Shell", (0, 0, -5), (0.2, 0.6, 0.2))
    shell.hide_render = True
    timing = {"launch_frame": 7, "hit_frame": 31, "stagger": 6}
    lens = link("Lens", bpy.data.cameras.new("Lens"), (0, -8, 2))
    spiral, _ = add_spiral(lens, drone, count=3, projectile=shell, **timing)
    bake(spiral)
    send()
    return {
        obj.name: [matrix_at(obj, 1 + 0.4 * step) for step in range(120)] for obj in (vane, drone)
    }


def directed(scene, send):
    """Returns the baked missiles' and the flyer's poses on each step, and their ends in seconds."""
    player = arena((0, -10, 0), seconds=3)
    mech, board = empty("Mech", (-8, 0, 2)), cube("Board", (8, 0, 2))
    spiral, stored = add_spiral(mech, board, count=3, use_eject=True, look="ARROW", impact="BLAST")
    spiral.name = "Shot"
    for frame, stored.progress in ((25, 0.0), (35, 0.5), (45, 0.5), (51, 1.0)):
        spiral.keyframe_insert("encounter.spiral.progress", frame=frame)
    stored.flyer = cube("Bird", size=(0.2, 0.2, 0.2))
    bake(spiral)
    first, second = sorted(stored.output.objects, key=lambda obj: obj["missile"])
    first.encounter.note.via, second.encounter.note.end_frame = empty("Hoop", (0, 5, 6)), 42
    bake(spiral)
    aimed, stored = add_spiral(mech, player, use_eject=True, hit_frame=65, hit_surface=False)
    aimed.name = "Aimed"
    bake(aimed)
    cube("Screen", (-2, 9, 2), (0.2, 4, 4)), cube("Screen", (2, 12, 2), (0.2, 4, 4))
    winding, _ = add_spiral((-8, 10.5, 1), (8, 10.5, 1), avoid_level=True, turns=1)
    winding.name = "Winding"
    (steered,) = bake(winding)
    send()
    flown = {"Bird": bpy.data.objects["Bird"], "Shot 1": first, "Shot 2": second}
    flown |= {"Aimed 0": stored.output.objects[0], "Winding 0": steered}
    poses = {name: [] for name in flown}
    for step in range(180):
        scene.frame_set(int(frame := 1 + 0.4 * step), subframe=frame % 1)
        for name, obj in flown.items():
            poses[name].append(np.array(obj.matrix_world))
    ends = {
        n: [(obj.get(f"{e}_frame", 1) - 1) / 24 for e in ("launch", "hit")]
        for n, obj in flown.items()
    }
    return poses, ends


def job(scene, keys, start=None, **more):
    place = {"start": Y_UP @ start} if start else {}
    return {"scene": f"res://{scene}.tscn", "steps": len(keys), "keys": keys, **place, **more}


JOBS = {name: job("course", keys, (0, y, 0)) for name, (y, keys) in LANES.items()} | {
    "stone": job("senses", [WALK] * 30, (-10, 4, 0)),
    "gravel": job("senses", [WALK] * 30, (8, 4, 0)),
    "creeping on gravel": job("senses", [[0, 0, 1, 0]] * 12 + [CREEP] * 30, (8, 4, 0)),
    "in the open": job("senses", [STILL] * 5, (-9, -8, 0)),
    "in grass": job("senses", [STILL] * 5, (9, -8, 0)),
    "hunt": job("hunt", [STILL] * 330, watch=["Dog"]),
    "climb": job("climb", [STILL] * 300, watch=["Dog"]),
    "again": job(
        "again",
        [STILL] * 150,
        ask=[
            ("Actors/Guard_001/Sector", "[radius, angle]"),
            ("Actors/Guard_001", "[has_node('Lamp'), get_meta('extras').loot]"),
            ("Actors/Guard_001/Model", "instance.get_class()"),
            (".", "has_node('Collision/Crate')"),
        ],
    ),
    "behind the pillar": job("again", [STILL] * 5, (-5, -5, 0)),
    "beside the pillar": job("again", [STILL] * 5, (-8, -5, 0)),
    "remix": job(
        "remix",
        [STILL] * 91,
        watch=["Moved", "Led", "Idle", "Gate", "Hatch"],
        ask=[
            (".", "[has_node('Player'), get_viewport().get_camera_3d().name]"),
            ("Collision", "[get_node('Gate').position.x, get_node('Hatch').position.x]"),
        ],
    ),
    "motion": job("motion", [STILL] * 120, watch=["Vane", "Drone", "Lens"]),
    "directed": job(
        "directed",
        [STILL] * 180,
        watch=["Bird"],
        ask=[(".", "node_of('Board').find_children('*', 'MeshInstance3D', false, false).size()")],
    ),
    **{f"saved {n}": job(n, [STILL], saves=True) for n in ("course", "hunt", "motion", "directed")},
    "dodged": job("directed", [WALK] * 60 + [STILL] * 120),
    "in flight": job(
        "motion",
        [STILL] * 20,
        ask=[("Spirals", "find_children('Shell', 'MeshInstance3D', true, false).size()")],
    ),
}


@pytest.fixture(scope="module")
def sent(tmp_path_factory):
    """The project, and what Blender plays, by scene."""
    if not hasattr(bpy.types.Object, "encounter"):
        encounter_kit.register()
    project = new_project(tmp_path_factory.mktemp("played") / "game", SETTINGS)
    blender = {}
    for build in (course, senses, hunt, climb, again, remix, motion, directed):

        def send(name=build.__name__):
            bpy.ops.encounter.send_to_godot(directory=str(project), name=name)
            return project

        bpy.ops.wm.read_homefile(use_empty=True)
        blender[build.__name__] = build(bpy.context.scene, send)
    import_project(project)
    return project, blender


@pytest.fixture(scope="module")
def played(sent):
    return dict(zip(JOBS, play(sent[0], *JOBS.values()), strict=True))


def walk(played, lane):
    """The player's X, height and crouch on each step."""
    return np.array(played[lane]["player"])[:, [0, 1, 3]].T


def events(played, name):
    return [tuple(event[:2]) for event in played[name]["events"]]


@pytest.mark.parametrize(
    ("lane", "speed"), [("flat", 3), ("boards", 3), ("crouched", 1.5), ("mud", 3 / (1 + 1))]
)
def test_the_player_walks_at_its_speed(played, lane, speed):
    x, _, _ = walk(played, lane)

    assert x[-1] - x[-61] == pytest.approx(speed, abs=1e-3)


def test_a_jump_has_its_height_and_keeps_the_speed_that_it_left_with(played):
    x, height, _ = walk(played, "jump")

    assert (height.max(), height[-1]) == pytest.approx((0.8, 0), abs=2e-3)
    assert x[-1] - x[4] == pytest.approx(3 * 2 * math.sqrt(2 * 0.8 / 9.81), abs=0.05)


def test_stairs_are_climbed_at_full_speed_and_a_wall_stops_the_player(played):
    assert walk(played, "stairs")[:2, -1] == pytest.approx((4, 1), abs=0.01)
    assert walk(played, "wall")[0, -1] == pytest.approx(2 - 0.3, abs=2e-3)


def test_only_a_crouching_player_gets_under_a_low_roof_and_it_cannot_rise_there(played):
    x, _, crouch = walk(played, "tunnel")

    assert x[40] == pytest.approx(1.5 - 0.3, abs=2e-3)
    assert x[-1] > 2 and 1.8 - 0.8 * crouch[-1] <= 1.2 + 2e-3


def test_a_door_blocks_until_it_opens_and_a_lift_carries_the_player(played):
    x, _, _ = walk(played, "door")

    assert x[60] == pytest.approx(1 - 0.3, abs=2e-3) and x[-1] > 3.5
    assert walk(played, "lift")[:2, -1] == pytest.approx((2, 2.1), abs=0.02)


def test_a_link_takes_its_time_and_too_high_a_ledge_holds_the_player_back(played):
    x, height, _ = walk(played, "ladder")

    assert x[58] < 2 and (x[61], height[61]) == pytest.approx((2, 3), abs=1e-3)
    assert (x[-1], height[-1]) == pytest.approx((3.1, 3), abs=0.06)


def test_stops_are_met_in_order_and_a_solid_one_by_touch(played):
    found, (x, _, _) = played["stops"], walk(played, "stops")

    assert found["stops"] == ["Safe", "Exit"]
    assert round(found["won"] * 60) == 121 + np.argmax(x[121:] <= 2 + 0.3 + 0.25)


def test_surfaces_sound_and_conceal(played):
    assert events(played, "gravel") == [("suspicious", "Tagged"), ("spotted", "Tagged")]
    assert events(played, "in the open") == [("spotted", "Plain")]
    for unnoticed in ("stone", "creeping on gravel", "in grass"):
        assert events(played, unnoticed) == [], unnoticed


def test_a_chaser_goes_round_a_wall_and_up_stairs_and_a_bullet_takes_its_time(played):
    x, height, z = np.array(played["hunt"]["traces"]["Dog"]).T[:3]
    times = {(kind, actor): time for kind, actor, time in played["hunt"]["events"]}

    assert np.abs(z[np.abs(x - 6) < 0.15]).min() > 3.25
    assert ("caught", "Dog") in times and height[-1] == pytest.approx(1.4, abs=0.01)
    assert times["hit", "Gun"] - times["fired", "Gun"] == pytest.approx((8 - 0.3) / 10, abs=0.03)


def test_a_chaser_takes_a_link_and_a_drop(played):
    height = np.array(played["climb"]["traces"]["Dog"])[:, 1] - 0.4

    assert (height.max(), height[-1]) == pytest.approx((3, 2), abs=0.01)
    assert ("caught", "Dog") in events(played, "climb")


def test_sending_again_updates_the_level_and_keeps_the_users_changes(played):
    sector, additions, model, has_crate = played["again"]["answers"]
    times = {(kind, actor): time for kind, actor, time in played["again"]["events"]}

    assert sector == pytest.approx([12, math.degrees(1.0)], abs=1e-3)
    assert additions == [True, 'a "key"\n[node name="x"]'] and model == "CSGBox3D"
    assert has_crate is False
    assert times["spotted", "Chief"] == 0  # 11 m away, past where the wall was
    assert times["caught", "Dog"] == pytest.approx((8 - 0.3 - 0.1) / 4, abs=0.04)


def test_saving_in_the_editor_holds_nothing_back_from_the_next_send(played):
    assert [found["changes"] for found in played.values() if "changes" in found] == [[]] * 4


def test_the_scene_runs_by_itself_and_the_manuals_script_hears_its_signals(sent):
    printed = godot(sent[0], "again.tscn", "--fixed-fps", 60, "--quit-after", 150)

    assert printed.splitlines().count("Caught by Dog") == 1


def test_real_keys_walk_change_the_view_and_restart(sent):
    (sent[0] / "keys.gd").write_text(KEYBOARD)

    printed = godot(sent[0], "--script", "keys.gd", "--fixed-fps", 60, "--quit-after", 200)

    assert printed.splitlines()[-3:] == ["1.5 false", "1.5 true", "0.0 false"]


def test_a_guard_can_be_moved_given_a_path_or_stopped(played):
    ends = [played["remix"]["traces"][name][-1][:3] for name in ("Moved", "Led", "Idle")]

    np.testing.assert_allclose(ends, [(2.25, 0.9, 7), (10, 0.9, 2.25), (0, 0.9, 0)], atol=1e-3)


def test_the_users_player_and_camera_take_over_and_a_new_guard_joins_in(played):
    assert played["remix"]["answers"][0] == [False, "Eyes"]
    assert played["remix"]["events"] == [["spotted", "Recruit", pytest.approx(0.5, abs=0.04)]]


def test_past_the_frame_range_a_cycle_repeats_and_other_animation_holds(played):
    models = [played["remix"]["traces"][name][-1][0] for name in ("Gate", "Hatch")]

    assert models == pytest.approx([2, 2], abs=1e-3)
    assert played["remix"]["answers"][1] == pytest.approx([2, 2], abs=0.07)  # a step ahead


def test_a_body_that_the_user_added_blocks_sight(played):
    assert ("spotted", "Lookout") in events(played, "beside the pillar")
    assert ("spotted", "Lookout") not in events(played, "behind the pillar")


@pytest.mark.parametrize("name", ["Vane", "Drone"])
def test_animation_arrives_unthinned(sent, played, name):
    matrices, traced = np.array(sent[1]["motion"][name]), np.array(played["motion"]["traces"][name])

    np.testing.assert_allclose(traced[:, :3], matrices[:, :3, 3] @ Y_UP.T, atol=1e-3)
    np.testing.assert_allclose(traced[:, 3:], -matrices[:, :3, 1] @ Y_UP.T, atol=2e-3)


def test_a_spiral_fires_its_own_projectile_when_blender_does(played):
    times, struck, places = zip(*played["motion"]["hits"], strict=True)

    assert times == pytest.approx([30 / 24, 36 / 24, 42 / 24], abs=1.01 / 60)
    assert played["motion"]["traces"]["Lens"][-1][:3] == pytest.approx([0, 2, 8])
    assert struck == ("Drone",) * 3
    np.testing.assert_allclose(places, [(-5 + f / 12, 3, -10) for f in (31, 37, 43)], atol=0.06)
    assert played["in flight"]["answers"] == [2]  # the hidden original, and the first missile


@pytest.mark.parametrize("name", ["Shot 1", "Shot 2", "Aimed 0", "Winding 0"])
def test_a_directed_missile_flies_as_it_was_baked(sent, played, name):
    poses, ends = (found[name] for found in sent[1]["directed"])
    flown = np.array(played["directed"]["flights"][name])
    baked = np.array(poses)[np.rint(flown[:, 0] * 60).astype(int)]

    assert flown[[0, -1], 0] == pytest.approx(ends, abs=1.01 / 60)
    np.testing.assert_allclose(flown[:, 1:4], baked[:, :3, 3] @ Y_UP.T, atol=2e-3)
    np.testing.assert_allclose(flown[1:, 4:], -baked[1:, :3, 1] @ Y_UP.T, atol=0.01)


def test_a_flyer_takes_the_first_missiles_place_and_only_arrows_that_hit_stay(sent, played):
    found, baked = played["directed"], np.array(sent[1]["directed"][0]["Bird"])[::5, :3, 3]

    np.testing.assert_allclose(
        np.array(found["traces"]["Bird"])[::5, :3], baked @ Y_UP.T, atol=2e-3
    )
    assert sorted(struck for _, struck, _ in found["hits"]) == [
        "Board",
        "Board",
        "Player",
        "Target",
    ]
    assert found["answers"] == [1]  # of three: one is the flyer, and one was shot down


def test_a_directed_shot_still_hits_a_player_who_has_walked_off(played):
    (place,) = (place for _, struck, place in played["dodged"]["hits"] if struck == "Player")

    assert place == pytest.approx(played["dodged"]["player"][-1][:3], abs=1e-3) and place[0] > 2.5
