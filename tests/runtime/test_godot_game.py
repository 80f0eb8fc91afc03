"""What a gameplay programmer does with a sent scene. cases.gd does it, all in one Godot."""

import math
import os
import re
import shutil
import subprocess

import bpy
import numpy as np
import pytest
from checkout import ROOT
from support import godot_chases, godot_sights
from support.godot_addon import SETTINGS, needs_godot
from support.godot_game import JOLT, import_project, new_project, play
from support.manual_examples import examples
from support.scenes import animate, cube, empty, link, mesh_object, poly_curve
from support.simulation_scenes import arena, cast_as
from support.walking_rigs import CYCLES, new_rig

import encounter_kit
from encounter_kit.blender_addon.reading.cast import read_cast
from encounter_kit.core.simulation.player import Steered
from encounter_kit.core.work import finish

pytestmark = needs_godot

SEEDS = range(int(os.environ.get("ENCOUNTER_SEEDS", 3)))
CASES = ROOT / "tests" / "runtime" / "cases.gd"
STAIRS = {
    "step 0.2, risers 0.18": {"flights": 1, "step": 0.2, "riser": 0.18},
    "step 0.25, risers 0.2": {"flights": 1, "step": 0.25, "riser": 0.2},
    "step 0.35, risers 0.35": {"flights": 1, "step": 0.35, "riser": 0.35},
    "tower": {"flights": 5, "step": 0.2, "riser": 0.2, "radius": 0.12, "height": 0.7, "width": 0.6},
}
CHASES = [*STAIRS, *(f"chase {seed}" for seed in SEEDS)]
SIGHTS = ["hard to draw", *(f"clutter {seed}" for seed in SEEDS)]
# Jolt's usual limit takes half a minute to pass, so the project has a lower one unless asked.
LIMIT = "" if "ENCOUNTER_SEEDS" in os.environ else "jolt_physics_3d/limits/max_bodies=128\n"
BLOCKERS = 300 if LIMIT else 10_300
# The thickness of a wall that comes along X, and where its front is on each of three seconds.
RAMS = {
    "stays": (0.2, [-1, 0.6, 0.6]),
    "goes back": (0.2, [-1, 0.65, -2]),
    "thick": (3, [-1, 1, 1]),
    "shuts and goes back": (0.2, [-1, 1, -2]),
    "passes": (0.2, [-1, 0.5, 2]),
}
DISABLED = {"enabled": (False, True), "process_mode": (4, 0)}
SPEEDS = [0, 1.0, 4.0]
SAVED = ["Walker", "Dog", "Sleeper", "Lift"]


def job(scene, case, seconds=1, **more):
    return {"scene": f"res://{scene}.tscn", "case": case, "steps": round(60 * seconds), **more}


def dog(place, name="Dog", **settings):
    settings = {"detect_radius": 30, "speed": 4} | settings
    return cast_as(cube(name, (*place, 0.4), (0.5, 0.5, 0.8)), "chaser", **settings)


def doors():
    """Between the dog and the player is a wall. Its one gap is shut, and lies 4 m to the side."""
    arena((6, 0, 0))
    cube("Wall", (0, -6, 1), (0.3, 19, 2)), cube("Wall", (0, 10, 1), (0.3, 11, 2))
    cube("Door", (0, 4, 1), (0.1, 1, 2))
    dog((-4, 0))


def gates():
    """The gap straight ahead is shut by a keyed gate for 6 s. Another lies 5 m to the side."""
    arena((4, 0, 0), seconds=8)
    for middle, size in ((-8, 15), (2.5, 4), (10.5, 10)):
        cube("Wall", (0, middle, 1), (0.3, size, 2))
    gate = cube("Gate", size=(0.1, 1, 2))
    animate(gate, "location", {1: (0, 0, 1), 145: (0, 0, 1), 150: (0, 0, 3.5)})
    dog((-4, 0))
    return godot_chases.caught_at()


def orders():
    arena((10, 0, 0))
    dog((0, 0))
    cube("Screen", (-7, -12, 1), (0.3, 3, 2))
    dog((-10, -12), "Sleeper", detect_radius=0.5, memory=0.5)
    walker = cast_as(cube("Walker", (0, 10, 0.9), (0.5, 0.5, 1.8)), "sector", radius=1)
    cast_as(walker, "patrol", path=poly_curve("Path", [(0, 10, 0), (14, 10, 0)]), speed=1)


def busy():
    """The player rides a lift, under fire, while a dog comes by a ladder and a drop."""
    arena((3, 0, 2.1), seconds=4)
    bpy.context.scene.encounter.max_drop = 1.5
    cube("High", (0, 0, 1.5), (2, 2, 3)), cube("Low", (3, 0, 1), (4, 4, 2))
    animate(cube("Lift", size=(1, 1, 0.1)), "location", {1: (3, 0, 2.05), 97: (4, 1, 2.05)})
    ends = empty("Foot", (-2, 0, 0)), empty("Top", (0, 0, 3))
    bpy.ops.encounter.add_link(start=ends[0].name, end=ends[1].name)
    dog((-2, 3)), dog((-10, -4), "Sleeper", detect_radius=0.5), dog((12, 12), "Doomed", speed=0)
    walker = cast_as(cube("Walker", (0, -10, 0.9), (0.5, 0.5, 1.8)), "sector", radius=1)
    cast_as(walker, "patrol", path=poly_curve("Path", [(0, -10, 0), (4, -10, 0)]), pause=0.5)
    cast_as(empty("Gun", (3, 9, 2)), "turret", bullet_speed=8).encounter.sector.notice_time = 0.4


def press():
    """Returns where Blender's player ends in each lane, in which a wall meets a fixed one."""
    arena((0, 0, 0), seconds=2.5)
    cube("Wall", (1.1, 0, 1), (0.2, 30, 2))
    for lane, (thickness, fronts) in enumerate(RAMS.values()):
        places = {1 + 24 * n: (x - thickness / 2, 3 * lane, 1) for n, x in enumerate(fronts)}
        animate(cube("Ram", size=(thickness, 2, 2)), "location", places)
    scenario, ends = finish(read_cast(bpy.context, live=True)).scenario, {}
    for lane, name in enumerate(RAMS):
        player = Steered(scenario.ground(), np.array([0.0, 3 * lane, 0]), 0.0, 3.0)
        for step in range(1, 139):
            player.step(np.zeros(2), False, step / 60)
        ends[name] = player.feet[0]
    return ends


def rigged():
    arena()
    rig = new_rig()
    skin = cube("Skin", (0, 0, 1))
    skin.parent = skin.modifiers.new("Rig", "ARMATURE").object = rig
    skin.vertex_groups.new(name=rig.data.bones[0].name).add(range(8), 1, "REPLACE")
    cast_as(rig, "patrol", path=poly_curve("Path", [(-14, 9, 0), (14, 9, 0)]))
    cast_as(rig, "gait", **{name.lower(): bpy.data.actions[name] for name in ("Idle", *CYCLES)})


def crowded():
    tile = mesh_object("Tile", [(-0.4, -0.4, 0), (0.4, -0.4, 0), (0, 0.4, 0)], [(0, 1, 2)])
    for index in range(1, BLOCKERS):
        link(f"Tile {index}", tile.data, (*divmod(index, 100), 0))


def lip():
    """The way to the goal is over a lip of 0.1 m, under a beam, and past a guard's back."""
    arena((0, 0, 0))
    cube("Lip", (4, 0, 0.05), (4, 30, 0.1)), cube("Beam", (4, 0, 2.3), (1, 30, 2))
    bpy.context.scene.encounter.route_goal = empty("Goal", (8, 0, 0))


def rooms():
    bpy.ops.encounter.add_room(corner=(0, 0, 0), size=(4, 4))
    bpy.ops.encounter.add_opening(location=(4, 2, 0), kind="WINDOW")
    bpy.context.scene.encounter.player = empty("Player", (2, 2, 0))


def build_all(send):
    """Returns the jobs, and Blender's answers, by name."""
    jobs, blender = {}, {}
    for name in CHASES:
        if name in STAIRS:
            godot_chases.chase_level(**STAIRS[name])
        else:
            godot_chases.seeded_chase(int(name.split()[1]))
        blender[name] = godot_chases.caught_at()
        jobs[name] = job(send(name), "chase", godot_chases.SECONDS + 2)
    for name in SIGHTS:
        if name == "hard to draw":
            blender[name] = godot_sights.shown_bounds([1, 7, 13, 25], godot_sights.hard_to_draw())
        else:
            godot_sights.seeded_clutter(int(name.split()[1]))
            blender[name] = godot_sights.shown_bounds([1, 7, 13])
        times = [0, 0.25, 0.5, 1.25][: len(blender[name])]
        jobs[name] = job(send(name), "bounds", 2, times=times)
    for build in (doors, gates, orders, busy, press, rigged, crowded, lip, rooms):
        blender[build.__name__] = build()
        send(build.__name__)
    jobs |= {
        case: job("doors", case, 8)
        for case in ("freed_door", "added_wall", "other_body", "off_stage")
    }
    jobs |= {
        case: job("orders", case, 12)
        for case in ("chase", "hit_box", "patrol_orders", "noise", "checkpoint")
    }
    for setting, (off, on) in DISABLED.items():
        jobs[setting] = job("orders", "switched_off", 8, setting=setting, off=off, on=on)
    saves = {
        "unbroken": {},
        "reloaded": {"reloads": [*range(5, 240, 17)]},
        "rewound": {"rewinds": [60, 200]},
    }
    for name, how in saves.items():
        jobs[name] = job("busy", "replayed", 8, until=4, watch=SAVED, **how)
    jobs |= {
        **{name: job("press", "pressed", 2.5, z=-3 * n) for n, name in enumerate(RAMS)},
        "gates": job("gates", "chase", 8),
        "gaits": job("rigged", "gaits", 6, speeds=SPEEDS, bone="Foot.L"),
        "crowded": job("crowded", "floors_hit"),
        "rooms": job("rooms", "materials"),
        "indoors": job("rooms", "indoors"),
        "stock stands": job("lip", "stands", stock="legs"),
        "with legs": job("lip", "bot", 8, stock="legs"),
        "without legs": job("lip", "bot", 8, stock="plain"),
    }
    return jobs, blender


@pytest.fixture(scope="module")
def sent(tmp_path_factory):
    """The project, the jobs, and Blender's answers."""
    if not hasattr(bpy.types.Object, "encounter"):
        encounter_kit.register()
    project = new_project(tmp_path_factory.mktemp("built on") / "game", SETTINGS + JOLT + LIMIT)
    (own,) = (script for script in examples("gdscript")["job-godot.md"] if "Legs" in script)
    (project / "stock_player.gd").write_text(own)

    def send(name):
        bpy.ops.encounter.send_to_godot(directory=str(project), name=name)
        bpy.ops.wm.read_homefile(use_empty=True)
        return name

    bpy.ops.wm.read_homefile(use_empty=True)
    jobs, blender = build_all(send)
    import_project(project)
    return project, jobs, blender


@pytest.fixture(scope="module")
def results(sent):
    return dict(zip(sent[1], play(sent[0], *sent[1].values(), script=CASES), strict=True))


@pytest.fixture
def found(results):
    return {name: result["found"] for name, result in results.items()}


def caught_at(result):
    return next((time for kind, _, time in result["events"] if kind == "caught"), None)


@pytest.mark.parametrize("name", SIGHTS)
def test_what_blender_shows_is_drawn_and_collides(name, sent, found):
    for ours, theirs in zip(found[name], sent[2][name], strict=True):
        assert ours["drawn"].keys() == theirs.keys()
        for title, box in theirs.items():
            assert ours["drawn"][title] == pytest.approx(box, abs=0.01), title
    level = np.array([box for title, box in theirs.items() if title not in ("Guard", "Visor")])
    assert ours["solid"] == pytest.approx(
        [*level.min(axis=0)[:3], *level.max(axis=0)[3:]], abs=0.01
    )


def test_the_hard_scene_has_a_crate_of_its_size_and_doors_that_open(found):
    shut, _, opened, _ = (one["drawn"] for one in found["hard to draw"])
    half = (math.cos(math.radians(40)) + math.sin(math.radians(40))) / 2

    assert shut["Crate"][::3] == pytest.approx([-half, half], abs=1e-3)
    assert shut["Arch"][3] == pytest.approx(-8 + 0.5) and {"Rocks", "Bush", "Blob"} < shut.keys()
    for door in ("Shape Door", "Boolean Door", "Kit Door", "Rigged Door"):
        assert np.abs(np.subtract(shut[door], opened[door])).max() > 0.4, door


def test_rooms_arrive_with_their_grid_and_their_glass(found):
    textured, clear = np.sum([*found["rooms"].values()], axis=0)

    assert textured >= 2 and clear == 1


def test_under_a_roof_the_room_is_lit_and_in_view(found):
    is_seen, distance, lights = found["indoors"]

    assert is_seen and distance > 10 and lights == 1


@pytest.mark.parametrize("name", CHASES)
def test_a_chaser_that_catches_in_blender_catches_in_godot(name, sent, results):
    in_blender = sent[2][name]

    assert in_blender is not None or name not in CHASES[:7]
    assert in_blender is None or caught_at(results[name]) == pytest.approx(in_blender, abs=2)


def test_a_chaser_takes_another_doorway_while_a_keyed_gate_is_shut(sent, results):
    least = (2 * math.hypot(4, 4.8) - 0.4) / 4
    for seconds in (sent[2]["gates"], caught_at(results["gates"])):
        assert least < seconds < 1.25 * least


def test_chasers_go_through_a_door_once_it_is_freed(results):
    assert 2 + 7 / 4 < caught_at(results["freed_door"]) < 2 + (4 + 7.2) / 4 + 0.6


def test_chasers_go_round_a_wall_that_is_added_and_fit_a_body_that_is_changed(results):
    places = np.array(results["added_wall"]["found"])

    assert np.abs(places[np.abs(places[:, 0] - 3) < 0.2, 2] + 4).min() > 1.5 + 0.29
    assert caught_at(results["added_wall"]) < 4.5 and caught_at(results["other_body"]) < 4


def test_a_scene_that_leaves_the_tree_and_comes_back_has_lost_nothing(found):
    assert found["off_stage"] == [[], 4]


def test_a_catch_can_load_a_checkpoint(results):
    catches = [time for kind, _, time in results["checkpoint"]["events"] if kind == "caught"]

    assert catches == pytest.approx([(10 - 0.4) / 4] * 3, abs=0.02)


def test_a_hit_box_on_a_running_guard_changes_nothing(found):
    np.testing.assert_allclose(found["hit_box"], found["chase"][31:], atol=1e-5)


@pytest.mark.parametrize("setting", DISABLED)
def test_a_guard_that_is_off_stands_and_catches_only_once_it_is_on_again(setting, results):
    assert results[setting]["found"] == [0, False]
    assert caught_at(results[setting]) == pytest.approx(4 + (10 - 2 - 0.4) / 4, abs=0.06)


def test_a_patrol_obeys_its_speed_its_position_and_its_switch(found):
    x, z, speed = np.array(found["patrol_orders"]).T[[0, 2, 3]]

    assert x == pytest.approx([4, 7, 7, 7, 10, 10], abs=1e-3)
    assert z == pytest.approx([-10, -8, -8, -7, -7, -7], abs=1e-3)
    assert speed == pytest.approx([3, 3, 0, 0, 3, 0], abs=1e-3)


def test_a_noise_draws_a_guard_round_a_wall_and_it_goes_back(found):
    noise, (calm, suspicious, returning) = found["noise"], (0, 1, 3)

    assert noise["muffled"] == 0 and noise["hearers"] == ["Dog", "Sleeper"]
    assert noise["states"] == [suspicious, returning, calm] and noise["nearest"] < 0.6
    assert noise["end"] == pytest.approx([-10, 0.4, 12], abs=0.05)


@pytest.mark.parametrize("name", ["reloaded", "rewound"])
def test_a_loaded_game_goes_on_as_if_it_had_never_stopped(name, results):
    ours, unbroken = results[name], results["unbroken"]

    assert {"fired", "hit", "caught", "suspicious"} <= {event[0] for event in unbroken["events"]}
    assert [event[:2] for event in ours["events"]] == [event[:2] for event in unbroken["events"]]
    np.testing.assert_allclose(ours["found"], unbroken["found"], atol=2e-3)


@pytest.mark.parametrize("name", RAMS)
def test_a_player_that_a_wall_presses_stays_against_the_fixed_one(name, found):
    assert found[name][0] == pytest.approx(1 - 0.3, abs=0.01)


@pytest.mark.parametrize("name", RAMS)
def test_it_is_pressed_to_the_same_place_in_blender(name, sent, found):
    assert found[name][0] == pytest.approx(sent[2]["press"][name], abs=0.01)


def test_a_rigged_guard_idles_walks_and_runs_without_sliding(found):
    assert [clip for clip, _ in found["gaits"]] == ["idle", "walk", "run"]
    for (_, feet), speed in zip(found["gaits"][1:], SPEEDS[1:], strict=True):
        paces = np.linalg.norm(np.diff(feet, axis=0), axis=1) * 60
        assert np.percentile(paces, 15) < 0.1 * speed and paces.max() > 1.3 * speed


def test_more_blockers_than_jolt_usually_holds_all_collide(found):
    assert found["crowded"] == BLOCKERS


def test_a_stock_body_starts_in_place_and_takes_the_route_with_legs(found):
    assert found["stock stands"] == pytest.approx([0, 1, 0], abs=1e-3)
    assert found["with legs"]["passed"], found["with legs"]["report"]


def test_the_bot_reports_where_a_body_sticks(found):
    ((kind, _, place),) = found["without legs"]["findings"]

    assert kind == "stuck" and 1.5 < place[0] < 3.5 and not found["without legs"]["passed"]


def test_the_bots_command_says_who_notices_and_fails(sent):
    text = (sent[0] / "lip.tscn").read_text()
    head, mark, rest = text.partition("[sub_resource")
    scripts = "".join(
        f'[ext_resource type="Script" path="res://addons/encounter_kit/actors/{n}.gd" id="{n}"]\n'
        for n in ("actor", "sector")
    )
    guard = (
        '[node name="Sentry" type="Node3D" parent="."]\nposition = Vector3(7, 1.5, -3)\n'
        'script = ExtResource("actor")\n'
        '[node name="Sector" type="Node3D" parent="Sentry"]\nscript = ExtResource("sector")\n'
    )
    (sent[0] / "watched.tscn").write_text(head + scripts + mark + rest + guard)
    run = "--fixed-fps", "60", "--script", "addons/encounter_kit/bot/run.gd", "--"
    command = [os.environ["GODOT"], "--headless", "--path", sent[0], *run, "lip.tscn"]

    good, bad = (
        subprocess.run([*command, *more], capture_output=True, text=True, timeout=60)
        for more in ([], ["watched.tscn"])
    )

    assert (good.returncode, bad.returncode) == (0, 1) and "SCRIPT ERROR" not in bad.stderr
    assert "Won in" in good.stdout and "spotted (Sentry) at" in bad.stdout


def test_the_last_releases_project_plays_on_with_every_script_edited(tmp_path):
    shutil.unpack_archive(ROOT / "tests" / "fixtures" / "sent_format_2.zip", tmp_path)
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "level.blend"))
    game = tmp_path / "game"
    scripts = list(game.rglob("*.gd"))
    for path in scripts:
        path.write_text(path.read_text("utf-8") + "\n# mine\n", "utf-8")
    with (game / "level.tscn").open("a") as scene:
        scene.write('[node name="Body" parent="."]\nwalk_speed = 5.0\n')
        scene.write('[node name="Navigation" parent="."]\nbounds = AABB(0, 0, 0, 9, 9, 9)\n')

    bpy.ops.encounter.send_to_godot()

    import_project(game)
    keys = {"keys": [[1, 0, 0, 0]], "ask": [(".", "[load_state(save_state()), body.walk_speed]")]}
    (played,) = play(game, {"scene": "res://level.tscn", "steps": 200} | keys)
    assert played["answers"] == [[True, 5]] and played["events"]
    kept = [path for path in scripts if "# mine" in path.read_text("utf-8")]
    aside = [path for path in game.rglob("*.gd.1.bak") if "# mine" in path.read_text("utf-8")]
    assert len(kept) + len(aside) == len(scripts) and len(aside) <= 22


def test_a_level_that_the_last_release_sent_still_repeats_under_todays_scripts(scene, tmp_path):
    """A send of another level in its project replaces the scripts, and leaves its scene alone."""
    scene.frame_end, game = 25, new_project(tmp_path / "game")
    cube("Floor", (0, 0, -0.1), (12, 12, 0.2))
    scene.encounter.player = empty("Player", (-4, 0, 0))
    animate(cube("Gate"), "location", {1: (0, 0, 1), 13: (3, 0, 1), 25: (0, 0, 1)})
    bpy.ops.encounter.send_to_godot(directory=str(game), name="level")
    sent = game / "level_from_blender" / "level.tscn"
    text, count = re.subn(
        "metadata/cycle = .*", "metadata/is_cycle = true", sent.read_text("utf-8")
    )
    sent.write_text(re.sub("(?m)^cycles = .*\n", "", text), "utf-8")

    import_project(game)
    places = ("Collision/Gate", "global_position.x"), ("Scenery/Gate", "global_position.x")
    (played,) = play(game, {"scene": "res://level.tscn", "steps": 91, "ask": places})

    assert count == 1 and played["answers"] == pytest.approx([3, 3], abs=0.25)
