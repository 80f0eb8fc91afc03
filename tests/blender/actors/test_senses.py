import json

import bpy
import numpy as np
import pytest
from checkout import ROOT
from support.scenes import animate, cube, empty, evaluated_at, key_dump, matrix_at, plane, select
from support.simulation_scenes import arena, cast_as, events

from encounter_kit.blender_addon.actors.bakes import SIMULATION
from encounter_kit.blender_addon.baking.freshness import is_out_of_date
from encounter_kit.blender_addon.reading.scenario import read_scenario
from encounter_kit.blender_addon.sight.sightings import SIGHTINGS
from encounter_kit.blender_addon.sight.watching import verdict
from encounter_kit.blender_addon.stealth.bakes import EXPOSURE
from encounter_kit.blender_addon.viewport import overlays
from encounter_kit.blender_addon.viewport.drawing import Gauge
from encounter_kit.core.perception.verdict import Outcome
from encounter_kit.core.work import finish

ops = bpy.ops.encounter


def sentry(name="Guard", at=(0, 0, 0), **settings):
    """It faces -Y, and its eye is level with the player's sight point."""
    height = bpy.context.scene.encounter.sight_height
    return cast_as(empty(name, at), "sector", eye_height=height, **settings)


def patch(preset, at, size):
    ops.add_surface(preset=preset)
    select(plane("Patch", at, size))
    ops.tag_floor()
    return bpy.context.scene.encounter.surfaces[-1]


def gauges_on(frame):
    bpy.context.scene.frame_set(frame)
    labels = [label for drawing in overlays.drawings(bpy.context) for label in drawing.labels]
    return [(one.text, round(one.share, 2)) for one in labels if isinstance(one, Gauge)]


@pytest.mark.parametrize("fps", [24, 25, 60])
def test_a_player_at_half_the_range_is_spotted_after_half_the_notice_time(scene, fps):
    arena((0, -5, 0), fps=fps)
    guard = sentry(notice_time=2, radius=10)

    ops.simulate()

    assert scene.encounter.tally.first_sighting == pytest.approx(1.0)
    assert events() == [("suspicious", "Guard", 1 + fps / 2), ("spotted", "Guard", 1 + fps)]
    assert evaluated_at(guard, 7)["suspicion"] == pytest.approx(6 / fps, abs=1e-4)
    assert [marker.name for marker in scene.timeline_markers] == [
        "Guard suspicious",
        "Guard spotted",
    ]


def test_a_walker_behind_a_guard_is_heard_and_a_croucher_is_not(scene):
    player = arena()
    animate(player, "location", {1: (-1, 3, 0), 49: (1, 3, 0)})
    guard = sentry(hearing_radius=4)
    animate(guard, "location", {1: (0, 0, 0), 49: (0, 0.1, 0)})
    own = key_dump(guard)

    ops.simulate()
    assert [kind for kind, _, _ in events()] == ["suspicious", "spotted"]
    assert -matrix_at(guard, 49)[:2, 1] == pytest.approx(np.array([1, 2.9]) / 3.068, abs=0.02)

    player["crouch"] = 1.0
    ops.simulate()
    assert not events()
    ops.clear_bake()
    assert key_dump(guard) == own and not {"suspicion", "guard_state"} & set(guard.keys())


def test_a_turned_rig_that_looks_with_a_bone_turns_its_face_to_a_sound():
    animate(arena(), "location", {1: (0, 3, 0), 49: (0, 2, 0)})
    bpy.ops.object.armature_add(rotation=(0, 0, np.pi / 2))
    rig = cast_as(bpy.context.object, "sector", bone="Bone", hearing_radius=5, angle=0.3)

    ops.simulate()

    assert len(events("spotted")) == 1
    assert -matrix_at(rig, 49)[:2, 1] == pytest.approx([0, 1], abs=1e-3)


def test_the_viewport_shows_the_meter_and_the_state():
    animate(arena(seconds=7), "location", {1: (0, -5, 0), 26: (0, -99, 0)}, "CONSTANT")
    sentry(notice_time=2)
    ops.simulate()

    assert gauges_on(1) == [] and gauges_on(7) == [("", 0.25)]
    assert gauges_on(19) == [("Suspicious", 0.75)] and gauges_on(25) == [("Alert", 1.0)]
    assert gauges_on(98) == [("Suspicious", 0.25)] and gauges_on(160) == []


def test_an_alarm_is_exported_with_the_meter(scene, tmp_path):
    arena()
    sentry(notice_time=2, alarm_radius=4)
    sentry("Friend", (0, 3, 0), radius=1)
    ops.simulate()

    ops.export(filepath=str(tmp_path / "out.json"))

    text = (tmp_path / "out.json").read_text()
    kinds = [(event["kind"].lower(), event["actor"]) for event in json.loads(text)["events"]]
    assert kinds == [("suspicious", "Guard"), ("spotted", "Guard"), ("alerted", "Friend")]
    assert '"suspicion"' in text
    assert (scene.encounter.tally.suspicions, scene.encounter.tally.alerts) == (1, 1)


def test_every_answer_heeds_a_shadow(scene):
    player = arena()
    animate(player, "location", {1: (0, -8.05, 0), 49: (0, -3.25, 0)})
    guard, _ = sentry(), patch("SHADOW", (0, -7, 0), (4, 8))

    ops.simulate(), ops.bake_sightings(), ops.map_exposure()

    # It crosses 5 m between frames 31 and 32.
    assert [frame for _, _, frame in events("sees")] == [32]
    assert [frame for _, _, frame in events("spotted")] == [pytest.approx(31.7, abs=0.21)]
    assert verdict(bpy.context, guard).outcome is Outcome.CONCEALED
    mesh = scene.encounter.exposure_map.data
    seen = [
        face.center[:2]
        for face, exposure in zip(mesh.polygons, mesh.attributes["exposure"].data, strict=True)
        if exposure.value and abs(face.center.x) < 1.8
    ]
    assert np.hypot(*np.transpose(seen)).max() == pytest.approx(4.95, abs=0.05)
    select(guard)
    ops.sector_to_mesh(form="STILL")
    corners = np.array([vertex.co for vertex in bpy.context.object.data.vertices])
    assert corners[np.abs(corners[:, 0]) < 1.9, 1].min() == pytest.approx(-5, abs=0.03)


def test_each_setting_outdates_only_the_bakes_that_read_it(scene):
    arena(seconds=0.2)
    scene.encounter.cell_size = 1
    sector, surface = sentry().encounter.sector, patch("PLAIN", (0, -7, 0), (4, 8))
    kinds = SIMULATION, SIGHTINGS, EXPOSURE
    ops.simulate(), ops.bake_sightings(), ops.map_exposure()

    for group, name, expected in [
        (sector, "alarm_radius", [True, False, False]),
        (sector, "forget_time", [True, False, False]),
        (surface, "noise", [True, True, True]),  # a surface is part of the level, as a whole
        (surface, "concealment", [True, True, True]),
    ]:
        before = getattr(group, name)
        setattr(group, name, 0.5)
        assert [is_out_of_date(bpy.context, scene, kind) for kind in kinds] == expected, name
        setattr(group, name, before)
    sector.hearing_radius = 3
    assert is_out_of_date(bpy.context, scene, SIMULATION)


@pytest.mark.parametrize(("across", "noticed"), [(1.8, True), (2.6, False)])
def test_a_ring_has_one_verdict_on_a_player_who_is_higher_up(capfd, across, noticed):
    player = arena((-1, across, 1.2), seconds=1)
    cube("Ledge", (0, across, 0.6), (4, 0.8, 1.2))
    cast_as(empty("Hound", (0, 0, 0.9)), "chaser", detect_radius=2, speed=0)
    animate(player, "location", {1: (-1, across, 1.2), 25: (1, across, 1.2)})

    ops.simulate()
    ops.find_route(start="Player", goal=empty("Goal", (0, across, 1.2)).name)

    assert bool(events("spotted")) == noticed
    assert ("no unseen route" in capfd.readouterr().out) == noticed


@pytest.mark.parametrize(("width", "passes"), [(1.1, False), (2.6, True)])
def test_no_route_leads_through_a_guard_that_faces_the_wall(scene, capfd, width, passes):
    scene.frame_end = 72
    plane(size=(7, width))
    for side in (-1, 1):
        cube("Wall", (0, side * (width / 2 + 0.1), 1.5), (7, 0.2, 3))
    cast_as(cube("Guard", (0, 0, 0.9), (0.6, 0.6, 1.8)), "sector", angle=1)

    ops.find_route(start=empty("Start", (-3, 0, 0)).name, goal=empty("Goal", (3, 0, 0)).name)

    assert ("cannot get past 'Guard'" in capfd.readouterr().out) != passes


def test_add_guard_has_a_meter_and_presets_are_in_metres(scene):
    scene.unit_settings.scale_length = 0.01
    plane(size=(3000, 3000))
    ops.add_guard()
    stored = bpy.context.object.encounter
    assert (stored.sector.notice_time, stored.sector.hearing_radius) == pytest.approx((2, 400))

    ops.guard_preset(preset="DOG")
    assert stored.chaser.enabled and stored.chaser.speed == pytest.approx(450)
    ops.guard_preset(preset="CAMERA")
    assert (stored.sector.shape, stored.sector.hearing_radius) == ("CONE", 0)
    assert not stored.chaser.enabled and stored.patrol.speed == 0 and stored.patrol.path


@pytest.mark.parametrize(
    ("preset", "kinds", "chases"),
    [
        ("CAMERA", [], False),
        ("SENTRY", ["suspicious", "spotted"], False),
        ("DOG", ["suspicious", "spotted", "caught"], True),
    ],
)
def test_steps_behind_a_preset_guard_turn_a_sentry_and_bring_a_dog(preset, kinds, chases):
    animate(arena(seconds=3), "location", {1: (-1, 4, 0), 73: (1, 4, 0)})
    guard = sentry()
    ops.guard_preset(preset=preset)

    ops.simulate()

    assert [kind for kind, _, _ in events()] == kinds
    assert (matrix_at(guard, 73)[1, 3] > 3) == chases


def test_a_guards_body_is_as_wide_and_as_tall_as_its_mesh():
    arena()
    cast_as(cube("Gunner", (0, 0, 1), (0.5, 1.4, 2)), "sector").rotation_euler.z = 1
    sentry("Marker")
    bpy.context.view_layer.update()

    actors = finish(read_scenario(bpy.context, {}, 0)).actors

    sizes = [(actor.body_radius, actor.body_height) for actor in actors]
    assert sizes == [pytest.approx((0.25, 2)), pytest.approx((0.3, 1.8))]


@pytest.mark.once
def test_the_demo_of_format_1_gives_the_events_that_it_was_saved_with():
    bpy.ops.wm.open_mainfile(filepath=str(ROOT / "tests" / "fixtures" / "demo_format_1.blend"))
    saved = [event for event in events() if event[0] not in ("sees", "waits")]

    ops.simulate()

    *now, ending = [event for event in events() if event[0] not in ("sees", "waits")]
    assert len(saved) == 19 and ending[:2] == ("won", "Player")  # which it did not list
    assert [event[:2] for event in now] == [event[:2] for event in saved]
    assert [event[2] for event in now] == pytest.approx([event[2] for event in saved], abs=0.01)
