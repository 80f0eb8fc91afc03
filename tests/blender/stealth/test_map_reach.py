import math

import bpy
import numpy as np
import pytest
from support.levels_scenes import face_centres, face_values, slab
from support.scenes import data_counts, delete, empty, link, poly_curve, position_at, reopen, select

from encounter_kit.blender_addon.baking.freshness import is_out_of_date
from encounter_kit.blender_addon.stealth.bakes import EXPOSURE, REACH, ROUTE
from encounter_kit.blender_addon.viewport.overlays import drawings

ops = bpy.ops.encounter


def pit(scale=1.0):
    """A deck of 4 × 4 m, a pit of 2 × 4 m that is 2 m deep, and a shelf that is out of reach."""
    bpy.context.scene.unit_settings.scale_length = 1 / scale
    for name, low, high in [
        ("Deck", (-4, -2, -2.2), (0, 2, 0)),
        ("Pit", (0, -2, -2.2), (2, 2, -2)),
        ("Shelf", (7, -2, -0.2), (9, 2, 0)),
    ]:
        slab(name, np.multiply(low, scale), np.multiply(high, scale))
    for name, place in [("Start", (-3, 0, 0)), ("Foot", (0.5, 0, -2)), ("Top", (-0.5, 0, 0))]:
        empty(name, np.multiply(place, scale))


def areas(scene):
    obj = scene.encounter.reach_map
    return [obj[f"area_{name}"] for name in ("unreachable", "one_way", "two_way")]


def stale(scene):
    bpy.context.view_layer.update()
    return [kind for kind in (EXPOSURE, ROUTE, REACH) if is_out_of_date(bpy.context, scene, kind)]


def labels():
    return [label for drawing in drawings(bpy.context) for label in drawing.labels]


@pytest.mark.parametrize("scale", [1, 100])
def test_a_pit_is_a_trap_until_it_has_a_ladder(scene, scale):
    pit(scale)
    ops.map_reach(start="Start")
    assert areas(scene) == pytest.approx([7 + 8, 0, 16])

    scene.encounter.max_drop = 3 * scale
    assert stale(scene) == [REACH]
    ops.map_reach()
    obj = scene.encounter.reach_map
    x = face_centres(obj)[:, 0] / scale
    assert areas(scene) == pytest.approx([8, 7, 16])
    np.testing.assert_array_equal(face_values(obj, "reach"), np.select([x < 0, x < 3], [2, 1], 0))

    ops.add_link(start="Foot", end="Top")
    assert stale(scene) == [REACH]
    ops.update_all()
    assert areas(scene) == pytest.approx([8, 0, 23]) and stale(scene) == []


def test_the_map_starts_at_the_player_survives_a_save_and_clears_away(scene, tmp_path):
    pit()
    with pytest.raises(RuntimeError, match="nowhere to start"):
        ops.map_reach()
    scene.encounter.player = bpy.data.objects["Start"]
    before = data_counts()
    ops.map_reach()
    reopen(tmp_path)
    scene = bpy.context.scene

    assert areas(scene)[2] == 16 and stale(scene) == []
    ops.clear_bake(kind="REACH")
    assert scene.encounter.reach_map is None and data_counts() == before


def test_a_route_takes_a_link_in_its_time_and_is_outdated_by_its_settings(scene):
    pit()
    ops.add_link(start="Top", end="Foot")
    stored = bpy.context.object.encounter.link
    stored.duration = 3
    ops.map_exposure()
    ops.find_route(start=empty("Below", (1.5, 0, -2)).name, goal="Start")

    seconds = (scene.encounter.route["arrival_frame"] - 1) / 24
    assert seconds == pytest.approx(3 + (1 + 2.5) / 3, abs=0.15)
    stored.one_way = True
    assert set(stale(scene)) == {EXPOSURE, ROUTE}  # the map is of what can be reached
    with pytest.raises(RuntimeError, match=r"rise of 2\.00 m is too high"):
        ops.find_route()


def test_a_gap_is_marked_with_its_width_until_a_jump_crosses_it_on_an_arc(scene):
    slab("Near", (-4, -2, -0.2), (0, 2, 0)), slab("Far", (2, -2, -0.2), (6, 2, 0))
    empty("Start", (-3, 0, 0)), empty("Goal", (5, 0, 0))
    scene.encounter.jump_height = 0.2
    with pytest.raises(RuntimeError, match=r"'Goal' cannot be reached .* a gap of 2\.0 m"):
        ops.find_route(start="Start", goal="Goal")
    (label,) = labels()
    assert label.text == "There is a gap of 2.0 m" and abs(label.position[0]) < 0.3

    scene.encounter.jump_height = 1
    ops.find_route(start="Start", goal="Goal")

    heights = [position_at(scene.encounter.route, frame)[2] for frame in range(1, 80)]
    assert max(heights) == pytest.approx(1, abs=0.02)
    assert len(bpy.data.curves["Route Path"].splines[0].points) > 10
    assert not any("gap" in label.text for label in labels())


def test_add_link_makes_its_own_ends_and_never_takes_a_floor_for_one(scene):
    pit()
    select(bpy.data.objects["Deck"])
    ops.add_link()
    made = bpy.context.object
    assert (made.name, made.encounter.link.end.name) == ("Link", "Link End")
    assert [label.text for label in labels()] == ["Link, 1 s"]

    for ends, words in [(("Deck", "Top"), "would stop blocking"), (("Top", "Top"), "both ends")]:
        with pytest.raises(RuntimeError, match=words):
            ops.add_link(start=ends[0], end=ends[1])
    delete(made.encounter.link.end)
    with pytest.raises(RuntimeError, match="'Link' leads nowhere"):
        ops.map_reach(start="Start")


def test_a_chaser_follows_the_player_by_a_link(scene):
    pit()
    scene.encounter.player = bpy.data.objects["Start"]
    ops.add_link(start="Foot", end="Top")
    select(chaser := empty("Chaser", (1.5, 1, -2)))
    ops.add_chaser()
    chaser.encounter.chaser.detect_radius = 9

    ops.simulate()

    assert scene.encounter.tally.catches == 1


def test_a_camera_high_on_a_wall_pans_where_it_is(scene):
    slab("Floor", (-9, -9, -0.2), (9, 9, 0))
    select(camera := link("Camera", bpy.data.cameras.new("Camera"), (1, 2, 3)))
    ops.add_sector()
    ops.add_patrol()
    camera.encounter.patrol.sweep_angle = math.pi / 2

    ops.simulate()

    np.testing.assert_allclose(
        [position_at(camera, f) for f in (1, 25)], [(1, 2, 3)] * 2, atol=1e-6
    )
    assert camera.matrix_world.to_euler().z == pytest.approx(math.pi / 4, abs=1e-3)


def test_a_patrol_that_finds_its_way_follows_a_wall_that_is_moved(scene):
    slab("Floor", (-9, -9, -0.2), (9, 9, 0))
    wall = slab("Wall", (-0.1, -2, 0), (0.1, 6, 3))
    select(guard := empty("Guard"))
    ops.add_patrol(path=poly_curve("Path", [(-3, 0, 0), (3, 0, 0)]).name)
    guard.encounter.patrol.use_navigation = True

    for shift in (0, -1):
        wall.location.y += shift
        ops.simulate()
        south = min(position_at(guard, frame)[1] for frame in range(50, 90))
        assert south == pytest.approx(-2.375 + shift, abs=0.1)
