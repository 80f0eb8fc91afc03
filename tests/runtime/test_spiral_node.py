"""The spiral node, in a real Godot."""

from pathlib import Path

import bpy
import numpy as np
import pytest
from numpy.testing import assert_allclose
from support.engines import xyz
from support.engines_scene import export
from support.godot_addon import ask, make_project, needs_godot
from support.scenes import animate, empty, poly_curve

pytestmark = needs_godot

STEPS = np.arange(600)
TIMES = STEPS / 60
LAUNCHER, TARGET = [0, 2, 0], [20, 2, 0]
FLOOR, WALL = [[0, -0.5, 0], [200, 1, 200]], [[10, 2, 0], [1, 4, 40]]
VARIED = {"count": 4, "wander": 1.5, "fan_out": 0.7, "timing_variation": 0.5, "seed": 3}
LIKE_BLENDER = {
    "plain": {},
    "swarm": VARIED | {"aim": "HOMING", "arc_height": 2, "acceleration": 0.3, "turns": -1.75},
    "salvos": VARIED | {"salvos": 2, "arrival": "TOGETHER", "use_facing": True, "spread": 2},
    "backwards": {
        "use_facing": True,
        "launcher_axis": "TRACK_NEGATIVE_X",
        "launch_height": 1,
        "turns": 1,
    },
    "speed": VARIED | {"timing": "SPEED", "speed": 25, "turns": 2},
    "mortar": {"count": 2, "radius": 0, "gravity": 12},
    "ring": {"count": 3, "pattern": "RING", "turns": 1},
    "fan": {"count": 3, "pattern": "FAN", "gravity": 5, "radius": 0},
    "sphere": {"count": 5, "pattern": "SPHERE", "timing": "SPEED", "turns": 1},
    "guided": {"turns": 2},
    "edited": {},
}


@pytest.fixture(scope="module")
def fire(tmp_path_factory):
    project = make_project(tmp_path_factory.mktemp("spiral"), "rules", "spiral")
    return lambda *cases: ask(project, Path(__file__).with_name("spirals.gd"), cases)


def case(target=(TARGET,), walls=(), *, events=None, **spiral):
    ends = {"launcher": LAUNCHER, "target": np.asarray(target).tolist(), "walls": walls}
    return ends | {"spiral": spiral} | (events or {})


def flights(answer):
    return [
        np.array(rows) for _, rows in sorted(answer["flights"].items(), key=lambda f: int(f[0]))
    ]


def baked(name, settings):
    bpy.ops.encounter.add_spiral(launcher="Launcher", target="Drone")
    spiral = bpy.context.object
    spiral.name = name
    defaults = {"radius": 1, "launch_frame": 1, "hit_frame": 49, "hit_surface": False}
    for setting, value in (
        defaults | {"use_trails": False, "avoid_level": False} | settings
    ).items():
        setattr(spiral.encounter.spiral, setting, value)
    if name == "guided":
        bow = [(20 * u, 5 * np.sin(np.pi * u), 2) for u in np.linspace(0, 1, 60)]
        spiral.encounter.spiral.guide = poly_curve("Guide", bow)
    if name == "edited":
        point = spiral.data.splines[0].bezier_points[5]
        for part in (point.co, point.handle_left, point.handle_right):
            part.z += 2
    bpy.ops.encounter.bake_flight()


def test_missiles_fly_as_in_blender_at_a_target_that_keeps_its_velocity(fire, scene, tmp_path):
    empty("Launcher", (0, 0, 2))
    animate(empty("Drone"), "location", {1: (20, 0, 2), 241: (20, 30, 7)})
    for name, settings in LIKE_BLENDER.items():
        baked(name, settings)
    file = export(tmp_path)
    track = TARGET + np.outer(TIMES, (0, 0.5, -3))
    records = file["rules"]["spirals"]
    answers, errors = fire(*(case(track, **record) for record in records)), {}
    for record, answer in zip(records, answers, strict=True):
        name = record["name"]
        missiles = [each for each in file["missiles"] if each["source"] == name]
        for missile, flown in zip(missiles, flights(answer), strict=True):
            times = [key["time"] for key in missile["keys"]]
            places = np.array([xyz(key["position"]) for key in missile["keys"]])
            expected = np.column_stack([np.interp(flown[:, 0], times, axis) for axis in places.T])
            error = np.linalg.norm(flown[:, 1:] - expected, axis=1).max()
            errors[name] = max(errors.get(name, 0), round(error, 3))
            assert flown[[0, -1], 0] == pytest.approx([times[0], times[-1]], abs=1.1 / 60), name
        assert len(answer["hits"]) == len(missiles) * (record["pattern"] == "TARGET")
    assert len(errors) == len(LIKE_BLENDER) and max(errors.values()) < 0.05, errors


def test_a_target_that_dodges_or_teleports_is_hit_without_a_jump(fire):
    dodging = TARGET + np.column_stack([0 * TIMES, 0 * TIMES, 4 * np.abs(TIMES % 1.4 - 0.7)])
    teleporting = TARGET + np.outer(STEPS > 50, (0, 0, 15))
    look = {"trail_style": "SMOKE", "impact": "BLAST"}
    tracks = dodging, teleporting
    for track, answer in zip(
        tracks, fire(*(case(t, count=3, **look) for t in tracks)), strict=True
    ):
        assert [hit["on"] for hit in answer["hits"]] == ["Targ"] * 3
        for hit in answer["hits"]:
            assert_allclose(hit["place"], track[round(hit["time"] * 60)], atol=4 / 60)
        for flown in flights(answer):
            assert np.linalg.norm(np.diff(flown[:, 1:], axis=0), axis=1).max() < 0.6
        assert (answer["finished"], answer["left"]) == (1, 0)


def test_walls_stop_missiles_or_are_avoided(fire):
    wide = {"count": 6, "radius": 3, "stop_at_walls": True}
    diving = TARGET + np.outer(np.interp(TIMES, (0, 0.5), (0, -1.5)), (0, 1, 0))
    stopped, *avoiding = fire(
        case(walls=[WALL], radius=0.5, stop_at_walls=True),
        case(walls=[FLOOR, WALL], avoid_level=True, **wide),
        case(diving, [FLOOR], avoid_level=True, **wide),
    )
    ((on, x),) = [(hit["on"], hit["place"][0]) for hit in stopped["hits"]]
    assert (on, x) == ("Wall", pytest.approx(9.5, abs=1e-3))
    assert [hit["on"] for answer in avoiding for hit in answer["hits"]] == ["Targ"] * 12


def test_misses_pass_by_and_hits_end_on_the_surface(fire):
    (answer,) = fire(case(count=8, misses=0.25, hit_surface=True, miss_distance=2, miss_time=0.5))
    gaps = [np.abs(np.subtract(hit["place"], TARGET)).max() for hit in answer["hits"]]
    assert gaps == pytest.approx([0.5] * 6, abs=1e-3)
    passing = [flown[:, 1:] for flown in flights(answer) if flown[-1, 1] > 22]
    assert len(passing) == 2
    assert all(np.linalg.norm(flown - TARGET, axis=1).min() > 2 for flown in passing)


def test_arrows_end_on_the_target_and_not_on_those_that_stick_in_it(fire):
    arrows = {"look": "ARROW", "impact": "BLAST", "hit_surface": True, "radius": 0}
    (answer,) = fire(case(salvos=2, salvo_interval=0.5, flight_time=0.2, **arrows))
    assert [hit["place"][0] for hit in answer["hits"]] == pytest.approx([19.5, 19.5], abs=1e-3)


def test_the_game_may_free_the_target_shoot_a_missile_down_or_cancel(fire):
    freed, shot_down, cancelled, point_blank, upwards = fire(
        case(events={"free_target_on": 30}),
        case(events={"shoot_down_on": 30}, count=2),
        case(events={"cancel_on": 30}, count=9),
        case([LAUNCHER], count=2, timing="SPEED", avoid_level=True, gravity=3, misses=0.5),
        case([[0, 30, 0]], events={"has_projectile": True}, forward_axis="TRACK_X", roll="BANK"),
    )
    assert [(hit["on"], hit["place"]) for hit in freed["hits"]] == [
        ("", pytest.approx(TARGET, abs=1e-4))
    ]
    assert (len(shot_down["hits"]), shot_down["finished"]) == (1, 1)
    assert (cancelled["hits"], cancelled["finished"], cancelled["left"]) == ([], 0, 0)
    assert [hit["place"] for hit in point_blank["hits"]] == [pytest.approx(LAUNCHER, abs=1e-4)]
    assert upwards["hits"][0]["place"] == pytest.approx([0, 30, 0], abs=1e-4)
    assert min(upwards["noses"]) > 0.999


def test_missiles_take_targets_in_turn_aim_at_bones_and_leave_the_users_effect(fire):
    (answer,) = fire(case(events={"has_rig": True}, count=4, target_bone="Head", impact="OBJECT"))
    bone, point = [20, 5, 0], [0, 2, -9]
    assert_allclose([hit["place"] for hit in answer["hits"]], [bone, point] * 2, atol=1e-4)
    assert answer["effects"] == 4
