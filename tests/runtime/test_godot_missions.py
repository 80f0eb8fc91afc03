"""Missions in Godot, beside Blender's playtest with the same keys. missions.gd plays them."""

import os
import shutil
from pathlib import Path

import bpy
import numpy as np
import pytest
from support import godot_missions
from support.godot_addon import SETTINGS, needs_godot
from support.godot_game import JOLT, Y_UP, import_project, new_project, play
from support.heist import build_heist, lock_heist
from support.lockup import lockup
from support.manual_examples import examples
from support.scenes import animate

import encounter_kit

pytestmark = needs_godot

RUNS = {
    "lockup": {
        "wins": ((0, 0, 0), [("right use", 170), ("", 100)]),
        "does not use": ((0, 0, 0), [("right", 120)]),
        "has no key": ((3.5, 0, 0), [("right use", 60)]),
        "is spotted": ((0, 0, 0), [("right", 100), ("right use", 80)]),
    },
    "lanes": {
        "is shot": ((-4, -12, 0), [("right", 60), ("", 10), ("right", 10), ("", 70)]),
        "shuts out shots": ((-1, -12, 0), [("right", 8), ("", 20), ("left", 12), ("", 70)]),
        "is in time": ((-4, -8, 0), [("use", 1), ("right use", 120)]),
        "is late": ((-4, -8, 0), [("use", 1), ("", 40), ("right", 40), ("right use", 50)]),
        "is caught": ((-4, -4, 0), [("right use", 80), ("left", 20), ("", 130)]),
        "reaches": ((-4, 0, 0), [("right", 100)]),
        "meets one in a doorway": ((-4, 4, 0), [("right", 45)]),
        "throws": ((8.5, -2, 0), [("", 5), ("throw", 1), ("", 540)]),
        "throws at a wall": ((10, 1, 0), [("", 5), ("throw", 1), ("", 200)]),
        "skips a stop": ((-4, 12, 0), [("right", 150)]),
    },
    "guarded lift": {"waits": ((5, 0, 3), [("", 780)])},
    "fairground": {
        "is turned": ((1.2, 0, 0.2), [("", 400)]),
        "is swept": ((10, -13, 0), [("", 400)]),
        "is behind a shutter": ((-2, 10, 0), [("", 300)]),
        "is a jump away": ((11, 10, 0.8), [("", 180)]),
        "Parcel": ((-7, -6, 0), [("", 200)]),
        "Pass": ((-7, -10, 0), [("", 200)]),
        "Bus": ((-7, -2, 0), [("", 200)]),
    },
}
WATCHED = {"lockup": ["Gate", "Card"], "lanes": ["Arch", "Barred"], "guarded lift": ["Lift"]}
WATCHED["fairground"] = ["Pass"]
NAMES = [name for runs in RUNS.values() for name in runs]
RELOADED = {"wins": 13, "is late": 30, "is caught": 40, "throws": 50, "waits": 55, "Parcel": 70}


def job(scene, case, seconds, **more):
    return {"scene": f"res://{scene}.tscn", "case": case, "steps": round(60 * seconds), **more}


def simulated_lockup():
    """Its door and its card have a simulation's keys, which Godot must not play."""
    animate(lockup(4), "location", {1: (0, 0, 0), 25: (8.2, 0, 0)})
    bpy.ops.encounter.simulate()
    bpy.context.scene.frame_set(20)


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    """Godot's results and Blender's, by name."""
    if not hasattr(bpy.types.Object, "encounter"):
        encounter_kit.register()
    project = new_project(tmp_path_factory.mktemp("missions") / "game", SETTINGS + JOLT)
    (own,) = (script for script in examples("gdscript")["job-godot.md"] if "Legs" in script)
    (project / "stock_player.gd").write_text(own)
    builders = {
        "lockup": [simulated_lockup],
        "lanes": [godot_missions.lanes],
        "guarded lift": [godot_missions.lift_with_guards],
        "fairground": [godot_missions.fairground],
        "lift": [godot_missions.lift_to_goal],
        "watched door": [godot_missions.watched_door],
    }
    jobs, blender = {}, {}
    if os.environ.get("ENCOUNTER_LEVELS"):
        builders["heist"] = [build_heist, lock_heist]
        jobs["built in"] = job("heist", "bot", 120, reload_at=25)
        jobs["stock"] = job("heist", "bot", 120, stock="legs", reload_at=12)
    for scene, steps in builders.items():
        bpy.ops.wm.read_homefile(use_empty=True)
        for build in steps:
            build()
        bpy.ops.encounter.send_to_godot(directory=str(project), name=scene)
        blender |= godot_missions.playtests(RUNS[scene]) if scene in RUNS else {}
        for name, (start, presses) in RUNS.get(scene, {}).items():
            count, keys = len(blender[name]["trace"]), {"start": Y_UP @ start, "presses": presses}
            jobs[name] = job(scene, "pressed_keys", count / 60 + 1, watch=WATCHED[scene], **keys)
            if gap := RELOADED.get(name):
                jobs[f"{name}, reloaded"] = jobs[name] | {"reloads": [*range(gap, count, gap)]}
    bpy.ops.wm.read_homefile(use_empty=True)
    jobs["freed key"] = job("lockup", "freed_key", 1)
    jobs["plain body"] = job("lockup", "plain_body", 4, stock="plain")
    jobs["rides"] = job("lift", "bot", 30, reload_at=14)
    jobs["walks by"] = job("watched door", "bot", 4)
    import_project(project)
    shutil.copy(Path(__file__).with_name("cases.gd"), project)
    results = play(project, *jobs.values(), script=Path(__file__).with_name("missions.gd"))
    return dict(zip(jobs, results, strict=True)), blender


def in_order(events):
    return sorted(events, key=lambda event: (event[0], event[2]))


def kinds(result):
    return [f"{kind} {name}" for kind, name, _ in result["events"] if kind != "landed"]


@pytest.mark.parametrize("name", NAMES)
def test_a_run_goes_as_it_does_in_blender(played, name):
    ours, theirs = played[0][name], played[1][name]
    # In these, each finds its own way.
    has_ways = name in ("waits", "throws", "throws at a wall", "is behind a shutter")

    assert sorted(kinds(ours)) == sorted(kinds(theirs))
    for one, other in zip(in_order(ours["events"]), in_order(theirs["events"]), strict=True):
        assert one[2] == pytest.approx(other[2], abs=0.25 if has_ways else 0.02), one
        assert one[0] != "landed" or one[1] == pytest.approx(other[1], abs=0.01)
    gaps = np.linalg.norm(ours["found"]["trace"] - theirs["trace"], axis=2).max(axis=0)
    assert gaps[0] < 0.01 and gaps.max() < (0.75 if has_ways else 0.06), gaps


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("wins", "taken Card, on Breaker, opened Gate, won Exit, off Breaker"),
        ("does not use", "taken Card"),
        ("has no key", "on Breaker"),
        ("is spotted", "taken Card, opened Gate, spotted Camera, failed Camera"),
        ("is in time", "on Lever, opened Timed, off Lever"),
        ("is late", "on Lever, off Lever"),
        ("is caught", "spotted Dog, caught Dog, failed Dog"),
        ("reaches", "taken Coin"),
        ("meets one in a doorway", "spotted Porter"),
        ("throws", "suspicious Hound, suspicious Sentry"),
        ("skips a stop", "reached Stop B, reached Stop A, won Exit"),
        ("waits", "spotted Dog, caught Dog"),
        ("is swept", ", ".join(["spotted Camera"] * 5)),
        ("is behind a shutter", "spotted Dog, caught Dog, failed Dog"),
        ("is a jump away", "spotted Pup"),
    ],
)
def test_the_signals_tell_the_story(played, name, expected):
    assert ", ".join(kind for kind in kinds(played[0][name]) if "lost" not in kind) == expected


def test_shots_come_through_an_open_door_and_not_through_a_shut_one(played):
    through, shut = (kinds(played[0][name]) for name in ("is shot", "shuts out shots"))
    assert "failed Gun" in through and "fired Gun" in shut and "hit Gun" not in shut


@pytest.mark.parametrize("name", RELOADED)
def test_saves_and_loads_change_nothing(played, name):
    whole, broken = played[0][name], played[0][f"{name}, reloaded"]
    assert kinds(broken) == kinds(whole) and broken["found"]["hud"] == whole["found"]["hud"]
    np.testing.assert_allclose(broken["found"]["trace"], whole["found"]["trace"], atol=2e-3)
    for ours, theirs in zip(broken["found"]["models"], whole["found"]["models"], strict=True):
        assert [one and pytest.approx(one, abs=2e-3) for one in ours] == theirs


def test_doors_slide_and_keys_vanish_by_the_rules_and_not_by_their_keys(played):
    def drawn(name, column):
        return [row[column] for row in played[0][name]["found"]["models"]]

    def slid(name, column):
        return np.linalg.norm(np.subtract(drawn(name, column), drawn(name, column)[0]), axis=1)

    assert slid("wins", 0).max() == pytest.approx(0.96, abs=1e-3) and slid("wins", 0)[-1] < 1e-3
    assert np.diff(slid("wins", 0)).max() == pytest.approx(0.96 / 12, abs=1e-3)
    assert drawn("wins", 1)[0] and not drawn("wins", 1)[-1] and all(drawn("has no key", 1))
    assert not slid("does not use", 0).any() and not slid("is caught", 0).any()
    assert slid("is caught", 1).max() == pytest.approx(0.96, abs=1e-3)  # for the dog


def test_a_lift_and_its_patrol_repeat_past_the_frame_range(played):
    found = played[0]["waits"]["found"]
    heights = np.interp(np.arange(1, 781) / 60 % 6, [0, 1.5, 3, 4.5, 6], [0, 0, 3, 3, 0])
    np.testing.assert_allclose(np.array(found["models"])[:, 0, 1] + 0.1, heights, atol=0.01)
    np.testing.assert_allclose(np.array(found["trace"])[:, 2, 1], heights, atol=0.01)


def test_a_turntable_turns_the_player_past_the_frame_range(played):
    angles = np.arange(1, 401) / 60 * np.pi / 2.5
    circle = np.column_stack([1.2 * np.cos(angles), 0.2 + 0 * angles, -1.2 * np.sin(angles)])
    feet = np.array(played[0]["is turned"]["found"]["trace"])[:, 0]
    np.testing.assert_allclose(feet, circle, atol=0.03)


@pytest.mark.parametrize(
    ("name", "kind", "metres"),
    [("Parcel", "taken", 6 - 0.8), ("Bus", "won", 6 - 0.55), ("Pass", "taken", 6 + 0.52 - 0.9)],
)
def test_a_key_or_a_goal_that_moves_is_touched_where_it_has_got_to(played, name, kind, metres):
    """Each comes at 2 m/s from 6 m away. The pass is 0.2 m wide, and 0.52 m behind its clerk."""
    assert played[0][name]["events"] == [[kind, name, pytest.approx(metres / 2, abs=1.01 / 60)]]


def test_a_key_that_is_taken_from_a_guard_vanishes(played):
    models = played[0]["Pass"]["found"]["models"]
    assert models[0][0] and not models[-1][0] and played[0]["Bus"]["found"]["models"][-1][0]


def test_the_hud_says_what_is_at_hand_and_what_is_held(played):
    unused, locked = (played[0][name]["found"] for name in ("does not use", "has no key"))
    assert unused["prompts"] == ["F: use Breaker", "F: open Gate"]
    assert locked["prompts"] == ["Gate needs Card"]
    assert unused["hud"][-1][0] == "Card" and locked["hud"][-1][0].startswith("Breaker: 2.")


def test_a_key_that_the_game_frees_still_opens_its_door(played):
    assert played[0]["freed key"]["found"] == [1, False, True]


def test_a_locked_door_stops_godots_own_movement(played):
    without, with_key = played[0]["plain body"]["found"]
    assert without < 5 and with_key > 6


def test_the_bot_waits_for_a_lift_and_rides_it(played):
    run = played[0]["rides"]["found"]
    assert run["passed"] and 8 < run["route_time"] - 0.5 < run["time"], run["report"]


def test_the_bot_leaves_shut_a_watched_door_that_it_only_walks_by(played):
    run = played[0]["walks by"]
    assert run["found"]["passed"] and kinds(run) == ["taken Card", "won Goal"], run


def test_the_bot_wins_the_heist_unseen_with_either_player_across_a_save(levels, played):
    built_in, stock = played[0]["built in"], played[0]["stock"]
    for result in (built_in, stock):
        run = result["found"]
        assert run["passed"], run["report"]
        assert 30 < run["route_time"] - 0.5 < run["time"] <= run["route_time"]
        assert {"taken Key Card", "opened Vault Door"} < {*kinds(result)}
    np.testing.assert_allclose(built_in["found"]["trace"], stock["found"]["trace"], atol=1e-3)
