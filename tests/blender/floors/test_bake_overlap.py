import math

import bpy
import numpy as np
import pytest
import shapely
from shapely import affinity
from support.floors_scenes import baked, ball, overlap, tag
from support.scenes import (
    animate,
    cube,
    data_counts,
    empty,
    import_level,
    key_dump,
    link,
    mesh_object,
    plane,
    select,
)

from encounter_kit.blender_addon.baking.freshness import is_out_of_date
from encounter_kit.blender_addon.floors.bakes import OVERLAP
from encounter_kit.blender_addon.floors.gizmos import live_disc
from encounter_kit.blender_addon.floors.readouts import live_rows
from encounter_kit.blender_addon.viewport.overlays import drawings


@pytest.fixture(autouse=True)
def short_range(scene):
    scene.frame_end = 5


def four_tiles():
    for x in (-0.5, 0.5):
        for y in (-0.5, 0.5):
            name, drag = ("ice", 0.1) if x < 0 else ("mud", 2.0)
            tag(plane("Tile", (x, y, 0)), name, drag=drag)


def test_the_classic_case_is_half_and_half():
    four_tiles()
    assert overlap(ball()) == pytest.approx(
        {
            **dict.fromkeys(["area_ice", "area_mud"], math.pi / 2),
            **dict.fromkeys(["share_ice", "share_mud"], 0.5),
            **dict.fromkeys(["untagged_area", "no_floor_area"], 0.0),
            "drag": 1.05,
        }
    )


def test_several_balls_bake_in_one_pass_with_their_keyed_places_and_radii():
    four_tiles()
    first, second = ball(radius=0.5), ball((0.5, 0, 0.2), name="Second")
    animate(first, "location", {1: (-0.5, 0, 0.5), 5: (1.49, 0, 0.5)})
    animate(second, "encounter.footprint.radius", {1: 0.1, 5: 0.5})
    select(first, second)
    bpy.ops.encounter.bake_overlap()
    assert baked(first, 1)["share_ice"] == pytest.approx(1)
    assert round(baked(first, 5)["area_mud"], 5) == 0.00133
    assert baked(first, 5)["no_floor_area"] == pytest.approx(math.pi / 4 - 0.00133, abs=1e-5)
    assert baked(second, 3)["area_mud"] == pytest.approx(math.pi * 0.3**2)


@pytest.mark.parametrize(
    ("scale", "origin", "tolerance"), [(1, 0, 1e-5), (0.01, 0, 1e-5), (1, 10_000, 3e-3)]
)
def test_a_blockout_agrees_with_shapely_at_any_scale_and_place(scene, scale, origin, tolerance):
    scene.unit_settings.scale_length = scale
    tag(cube("Ground", (0, 0, -0.5), (12, 12, 1)), "stone")
    tag(cube("Doubled", (-1, 0, -0.1), (3, 3, 0.2)), "stone")
    tag(cube("Upstairs", (0, 0, 6), (12, 12, 0.3)), "mud")
    tag(cube("Basement", (0, 0, -4), (12, 12, 0.3)), "mud")
    mirrored = tag(cube("Mirrored", (1, 1, 0), (-2, 1.5, 0.2)), "ice")
    mirrored.rotation_euler.z = math.radians(30)
    kit = bpy.data.collections.new("Kit")
    cube("Plank", (0, 0, 0.1), (1, 0.4, 0.2), kit).modifiers.new("Array", "ARRAY").count = 3
    planks = empty("Planks", (-1, 0.7, 0))
    planks.instance_type, planks.instance_collection = "COLLECTION", kit
    tag(planks, "wood")
    corners = [(-3, -1, 0), (-3, -3, 16), (0.5, -3, 16), (0.5, -1, 0)]
    tag(mesh_object("Ramp", corners, [(0, 1, 2, 3)]), "mud")
    cube("Crate", (1, -1, 0.25), (1, 1, 0.5))
    obj = ball((0.2, 0.1, 2), 2 / scale)
    for each in scene.objects:
        each.location = (np.array(each.location) + np.array([origin, -origin, 0])) / scale
        each.scale = np.array(each.scale) / scale

    disc = shapely.Point(0.2, 0.1).buffer(2, quad_segs=2048)
    wood, crate = shapely.box(-1.5, 0.5, 1.5, 0.9), shapely.box(0.5, -1.5, 1.5, -0.5)
    ice = affinity.rotate(shapely.box(0, 0.25, 2, 1.75), 30) - wood
    mud = shapely.box(-3, -1.5, 0.5, -1)  # where the ramp passes the ball's top
    expected = {"area_wood": wood, "area_ice": ice, "area_mud": mud, "untagged_area": crate}
    expected["area_stone"] = disc - shapely.union_all(list(expected.values()))
    found = overlap(obj)
    for name, shape in expected.items():
        assert found[name] == pytest.approx((shape & disc).area, abs=tolerance), name
    assert sum(found[name] for name in expected) == pytest.approx(4 * math.pi, abs=1e-5)


def test_a_ball_along_a_corridor_of_the_dungeon_agrees_with_blenders_rays(scene, levels):
    (dungeon,) = import_level(levels / "recast/dungeon.obj")
    tag(dungeon, "stone")
    tag(plane("Puddle", (19.5, 10, 10.05), (1.5, 2)), "ice")
    obj = ball(radius=0.8)
    animate(obj, "location", {1: (19, 6, 10.8), 5: (21, 14, 10.8)})
    overlap(obj)
    turns = np.arange(1500)
    points = 0.8 * np.sqrt((turns + 0.5) / 1500) * np.exp(2.399963j * turns)
    icy = []
    for frame in range(1, 6):
        found, depsgraph = baked(obj, frame), bpy.context.evaluated_depsgraph_get()
        x, y, z = obj.location
        rays = [((x + p.real, y + p.imag, z + 0.8), (0, 0, -1)) for p in points]
        hits = [scene.ray_cast(depsgraph, *ray)[4] for ray in rays]
        assert found["share_stone"] == pytest.approx(hits.count(dungeon) / 1500, abs=0.01)
        icy.append(found["share_ice"])
    assert max(icy) > 0.3 and icy[0] == 0


def test_an_animated_platform_counts_on_each_frame_where_it_is():
    tag(plane(size=(20, 20)), "stone")
    platform = tag(cube("Platform", size=(4, 4, 0.2)), "wood")
    animate(platform, "location", {1: (4, 0, 0), 5: (0, 0, 0)})
    obj = ball()
    overlap(obj)
    assert [baked(obj, frame)["share_wood"] for frame in (1, 3, 5)] == pytest.approx([0, 0.5, 1])


def test_only_touching_leaves_out_a_floor_below():
    tag(plane("Ledge", (2, 0, 0), (4, 4)), "stone")
    tag(plane("Pit", (0, 0, -1), (9, 9)), "mud")
    found = overlap(ball(only_touching=True))
    assert (found["share_stone"], found["share_mud"]) == pytest.approx((0.5, 0))
    assert found["no_floor_area"] == pytest.approx(math.pi / 2)


def test_monte_carlo_keys_its_standard_error():
    four_tiles()
    obj = ball(method="MONTE_CARLO", samples=2500, seed=3)
    found = overlap(obj)
    assert found["error_ice"] == pytest.approx(math.pi * 0.01, rel=0.01)
    assert 0 < abs(found["area_ice"] - math.pi / 2) < 4 * found["error_ice"]
    assert live_rows(bpy.context, obj)[0].area == pytest.approx(found["area_ice"])
    obj.encounter.footprint.seed = 4
    assert overlap(obj)["area_ice"] != found["area_ice"]


def test_a_floor_with_no_faces_and_a_radius_of_0_give_no_area(capfd):
    tag(mesh_object("Hollow", [(0, 0, 0)], []), "ice", drag=1)
    assert "'Hollow' has no faces" in "".join(capfd.readouterr())
    obj = ball()
    found = overlap(obj)
    assert (found["area_ice"], found["drag"]) == (0, 0)
    assert found["no_floor_area"] == pytest.approx(math.pi)
    tag(plane(), "ice")
    obj.encounter.footprint.radius = 0
    assert set(overlap(obj).values()) == {0.0}
    assert live_rows(bpy.context, obj) == [] and drawings(bpy.context)


def test_the_radius_comes_from_the_size_of_a_turned_ball_whatever_its_origin(scene):
    scene.unit_settings.scale_length = 0.01
    tag(plane("Floor", (500, 0, 0), (1000, 1000)), "ice")
    bpy.ops.mesh.primitive_uv_sphere_add(radius=25, location=(-50, 0, 50))
    obj = bpy.context.object
    for vertex in obj.data.vertices:
        vertex.co.x += 25
    obj.scale, obj.rotation_euler.x = (2, 2, 2), 0.8
    bpy.ops.encounter.add_footprint()
    assert obj.encounter.footprint.radius == pytest.approx(50, rel=1e-5)
    assert overlap(obj)["area_ice"] == pytest.approx(math.pi / 8, rel=1e-4)


def test_with_only_a_floor_selected_a_new_ball_is_made(scene):
    floor = tag(plane(size=(4, 4)), "ice")
    bpy.ops.encounter.add_footprint()
    obj = bpy.context.object
    assert obj != floor and not floor.encounter.footprint.enabled
    assert overlap(obj)["area_ice"] == pytest.approx(math.pi / 4)


def test_the_bake_goes_out_of_date_and_clears_without_a_trace(scene):
    four_tiles()
    obj = ball()
    obj["drag"] = 7
    animate(obj, "location", {1: (0, 0, 1), 5: (1, 0, 1)})
    keys, counts = key_dump(obj), data_counts()
    overlap(obj)
    scene.encounter.surfaces["ice"].color = (1, 0, 0)
    obj.encounter.footprint.velocity.x = 3
    assert not is_out_of_date(bpy.context, obj, OVERLAP)
    scene.encounter.surfaces["ice"].drag = 4
    assert is_out_of_date(bpy.context, obj, OVERLAP)
    bpy.ops.encounter.clear_bake(kind="OVERLAP")
    assert (key_dump(obj), data_counts(), obj["drag"]) == (keys, counts, 7)
    assert "area_ice" not in obj


def test_a_ball_that_cannot_be_keyed_leaves_the_others_unbaked():
    four_tiles()
    first, second = ball(), ball(name="Second")
    second["drag"] = [1, 2]
    select(first, second)
    with pytest.raises(RuntimeError, match="Second"):
        bpy.ops.encounter.bake_overlap()
    assert first.animation_data is None


def test_the_disc_follows_the_ball_and_an_idle_redraw_computes_nothing(scene):
    four_tiles()
    obj = ball(radius=0.25)
    for x, surface in ((-0.5, "ice"), (0.5, "mud")):
        obj.location.x = x
        fill = live_disc(bpy.context, obj).fills[0]
        assert np.allclose(fill.colors[..., :3], scene.encounter.surfaces[surface].color)
    before = live_disc.computations
    link("Lamp")
    drawings(bpy.context)
    assert live_disc.computations == before


def test_the_radius_of_a_subdivided_cube_is_that_of_the_ball_and_not_of_its_cage():
    rounded = cube()
    rounded.modifiers.new("Round", "SUBSURF").levels = 2
    select(rounded)

    bpy.ops.encounter.add_footprint()

    vertices = rounded.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.vertices
    assert rounded.encounter.footprint.radius == pytest.approx(max(v.co.x for v in vertices))


def test_more_balls_take_no_more_evaluations_of_the_scene(scene):
    scene.frame_end = 2
    tag(plane(size=(90, 90)), "ice")
    balls, seen, counts = [ball((x, 0, 1)) for x in range(20)], [], []
    bpy.app.handlers.depsgraph_update_post.append(lambda *_: seen.append(1))
    try:
        for chosen in (balls[:2], balls):
            select(*chosen)
            seen.clear()
            bpy.ops.encounter.bake_overlap()
            counts.append(len(seen))
    finally:
        bpy.app.handlers.depsgraph_update_post.pop()

    assert 0 < counts[1] <= counts[0]
