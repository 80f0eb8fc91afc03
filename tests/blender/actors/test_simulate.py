"""Simulate as a bake: its keys, its timing, and when it is out of date."""

import bpy
import numpy as np
import pytest
from support.scenes import (
    animate,
    cube,
    data_counts,
    empty,
    evaluated_at,
    key_dump,
    matrix_at,
    poly_curve,
    position_at,
    select,
)
from support.simulation_scenes import arena, cast_as, events, straight_path

from encounter_kit.blender_addon.actors.bakes import SIMULATION
from encounter_kit.blender_addon.baking.freshness import is_out_of_date
from encounter_kit.core.simulation import bullets

simulate = bpy.ops.encounter.simulate


@pytest.mark.once
def test_positions_at_equal_times_agree_across_frame_rates(scene):
    player = arena()
    cube("Crate", (3, -2, 0.5))
    guard = cast_as(
        cast_as(empty("Guard"), "patrol", path=straight_path()), "chaser", detect_radius=4
    )
    places, times = [], []

    for fps in (24, 25, 60):
        scene.render.fps, scene.frame_end = fps, 1 + 4 * fps
        player.animation_data_clear()
        animate(player, "location", {1: (0, -5, 0), 1 + 4 * fps: (7, -2, 0)})
        simulate()
        places.append([matrix_at(guard, 1 + second * fps) for second in range(5)])
        times.append([(frame - 1) / fps for _, _, frame in events()])

    assert times[0] and places[0][-1][1, 3] < -1
    np.testing.assert_allclose(places[1:], [places[0]] * 2, atol=1e-5)
    np.testing.assert_allclose(times[1:], [times[0]] * 2, atol=1e-5)


def test_simulating_twice_gives_the_same_keys_and_no_more_data(scene):
    animate(arena(), "location", {1: (2, -1.5, 0), 49: (3, -1.5, 0)})
    guard = cast_as(cast_as(empty("Guard"), "patrol", path=straight_path()), "chaser")
    cast_as(empty("Turret", (2, 4, 0)), "turret")
    select(guard)
    scene.frame_set(7)

    def state():
        keys = {obj.name: key_dump(obj) for obj in scene.objects}
        return keys, events(), data_counts(), len(scene.timeline_markers)

    simulate()
    first = state()
    simulate()

    assert state() == first
    assert len(scene.timeline_markers) == len(events()) > 8
    assert (scene.frame_current, bpy.context.selected_objects) == (7, [guard])
    with pytest.raises(RuntimeError), pytest.MonkeyPatch.context() as patch:
        patch.setattr(bullets, "MAX_SHOTS", 1)
        simulate()
    assert state() == first
    assert not any(collection.hide_viewport for collection in bpy.data.collections)


def test_clear_bake_gives_back_a_guards_own_animation_key_for_key(scene):
    arena((3, -1, 0))
    guard = cube("Guard", (0, 0, 0.5))
    animate(guard, "location", {1: (0, 0, 0.5), 49: (4, 0, 0.5)}, "BEZIER")
    animate(guard, "rotation_euler", {1: (0, 0, 0), 49: (0, 0, 1)}, "BEZIER")
    cast_as(cast_as(guard, "chaser"), "turret")
    keys, counts, early = key_dump(guard), data_counts(), matrix_at(guard, 6)

    simulate()
    simulate()
    assert position_at(guard, 49)[1] < -0.5
    np.testing.assert_allclose(matrix_at(guard, 6), early, atol=1e-3)
    bpy.ops.encounter.clear_bake()

    assert (key_dump(guard), data_counts(), guard.rotation_mode) == (keys, counts, "XYZ")
    assert not events() and not len(scene.timeline_markers)


def test_a_scene_in_centimetres_plays_the_same(scene):
    scene.unit_settings.scale_length = 0.01
    arena((0, -190, 0))
    bpy.data.objects["Floor"].scale *= 100
    chaser = cast_as(cast_as(empty("Chaser"), "chaser"), "turret")

    simulate()

    np.testing.assert_allclose(position_at(chaser, 13), [0, -100, 0], atol=0.01)
    assert position_at(chaser.encounter.turret.output.objects[0], 1)[1] == pytest.approx(
        -100, abs=1
    )


def test_the_bake_goes_out_of_date_with_its_inputs_but_not_with_a_rename(scene):
    player = arena()
    path = straight_path()
    guard = cast_as(empty("Guard"), "patrol", path=path)
    edits = [
        lambda: setattr(player, "location", (1, -5, 0)),
        lambda: setattr(guard.encounter.patrol, "speed", 3),
        lambda: setattr(path.data.splines[0].points[1], "co", (5, 1, 0, 1)),
        lambda: setattr(scene.encounter, "player_radius", 0.4),
        lambda: cube("Wall"),
    ]

    for edit in edits:
        simulate()
        guard.name += "x"
        scene.frame_set(scene.frame_current + 3)
        assert not is_out_of_date(bpy.context, scene, SIMULATION)
        edit()
        assert is_out_of_date(bpy.context, scene, SIMULATION)


def test_removing_the_role_gives_the_object_back():
    arena((0, -1.5, 0))
    chaser = cast_as(empty("Chaser"), "chaser")
    simulate()

    bpy.ops.encounter.remove_role(role="CHASER")

    assert chaser.animation_data is None
    assert not position_at(chaser, 30).any()


def test_a_range_of_one_frame_simulates():
    arena(seconds=0)
    cast_as(empty("Turret"), "turret")

    simulate()

    assert events() == [("spotted", "Turret", 1)]


def test_sightings_baked_afterwards_agree_with_the_simulation(scene):
    player = arena(seconds=4, fps=60)
    animate(player, "location", {1: (9, -3, 0), 241: (6, -3, 0)})
    cube("Pillar", (5, -1.5, 1.5), (0.7, 0.7, 3))
    guard = cast_as(empty("Guard"), "patrol", path=straight_path(), speed=2)
    bpy.ops.encounter.add_sector()

    simulate()
    changes = [round(frame) for _, _, frame in events()]
    bpy.ops.encounter.bake_sightings()

    seen = [0, *(evaluated_at(guard, frame)["sees_target"] for frame in range(1, 242))]
    assert len(changes) >= 3
    assert changes == (np.flatnonzero(np.diff(seen)) + 1).tolist()
    assert not is_out_of_date(bpy.context, scene, SIMULATION)


def test_making_a_patrols_path_a_nurbs_outdates_the_bake(scene):
    arena(seconds=0.2)
    path = poly_curve("Path", [(0, 0, 0), (3, 0, 0), (3, 3, 0), (6, 3, 0)])
    path.data.splines[0].type = "NURBS"
    path.data.splines[0].type = "POLY"
    cast_as(empty("Guard"), "patrol", path=path)
    simulate()
    assert not is_out_of_date(bpy.context, scene, SIMULATION)

    path.data.splines[0].type = "NURBS"

    assert is_out_of_date(bpy.context, scene, SIMULATION)
