import re
from xml.etree import ElementTree

import bpy
import numpy as np
import pytest
import shapely
from support.levels_scenes import (
    face_centres,
    face_values,
    guard,
    seeded_level,
    slab,
    two_doors,
    with_stops,
)
from support.scenes import animate, data_counts, empty, mesh_object, poly_curve, select
from support.simulation_scenes import cast_as

SVG = "{http://www.w3.org/2000/svg}"


def saved(path, **arguments):
    assert bpy.ops.encounter.save_plan(filepath=str(path), **arguments) == {"FINISHED"}
    return ElementTree.parse(path.with_suffix(".svg")).getroot()


def layer(root, name):
    return root.find(f".//{SVG}g[@id='{name}']")


def words(element):
    return [text.text for text in element.iter(f"{SVG}text")]


def area_by_the_scale_bar(root, path):
    bar = layer(root, "scale-bar")
    pixels = sum(float(half.get("width")) for half in bar.iter(f"{SVG}rect"))
    runs = [re.findall(r"(\S+),(\S+)", run) for run in path.get("d").split("M")[1:]]
    shape = shapely.union_all([shapely.Polygon(np.array(run, dtype=float)) for run in runs])
    return shape.area * (float(words(bar)[-1].split()[0]) / pixels) ** 2


def test_a_plan_has_every_layer_and_its_areas_measure_true(scene, tmp_path):
    scene.frame_end = 400
    seeded_level(1)
    mud = slab("Mud", (-9, 3, -0.1), (-6, 5, 0.001))
    with bpy.context.temp_override(selected_objects=[mud], object=mud):
        bpy.ops.encounter.tag_floor(surface="Mud & <Silt>", drag=1.0)
    bpy.ops.encounter.map_exposure(start="Start")
    bpy.ops.encounter.find_route(start="Start", goal="Goal")
    before = data_counts(), scene.frame_current
    root = saved(tmp_path / "plan.svg", storey=1)
    assert (data_counts(), scene.frame_current) == before

    for name in ("walls", "surfaces", "sectors", "patrols", "exposure", "route"):
        assert layer(root, name).find(f".//{SVG}path") is not None
    assert {"Never seen", "Mud & <Silt>", "Patrol", "Route"} <= set(words(layer(root, "legend")))
    obj = scene.encounter.exposure_map
    never = (face_values(obj, "exposure") == 0) & (face_centres(obj)[:, 2] < 1.64)
    drawn = area_by_the_scale_bar(root, layer(root, "exposure")[0])
    assert drawn == pytest.approx(never.sum() * 0.25**2, rel=0.01)
    assert area_by_the_scale_bar(root, layer(root, "surfaces")[-1]) == pytest.approx(6, rel=0.01)

    upstairs = saved(tmp_path / "plan.svg", storey=2)
    assert "Storey 2 of 2, at 2.6 m" in " ".join(words(upstairs))
    assert "Goal" in words(upstairs) and "Goal" not in words(root)
    assert len(layer(upstairs, "surfaces")) == 0


def test_a_plan_needs_no_bake_and_draws_walls_to_scale(scene, tmp_path):
    slab("Floor", (-6, -6, -0.2), (6, 6, 0))
    slab("Wall", (-2, 0, 0), (3, 0.4, 3)).scale.x *= -1
    guard((0, -3, 0), name="Wächter <1>\x01")
    root = saved(tmp_path / "no ending")
    assert area_by_the_scale_bar(root, layer(root, "walls")[2]) == pytest.approx(2, rel=0.01)
    assert "Wächter <1> " in words(root) and "Walkable floor" in words(root)


def test_without_a_map_the_top_of_a_pillar_is_no_floor_even_with_a_guard_on_it(tmp_path):
    slab("Floor", (-8, -8, -0.2), (8, 8, 0)), slab("Crate", (2, 2, 0), (4, 4, 1))
    slab("Pillar", (-4, -4, 0), (-2, -2, 2.4)), slab("Lookout", (2, -4, 0), (4, -2, 2.4))
    guard((3, -3, 2.4))

    floor = Map(saved(tmp_path / "plan.svg"), (3, -3)).filled("floor")

    places = (3, 3), (-3, -3), (3.1, -3.1), (0.1, 0.1)
    assert [floor.contains(shapely.Point(at)) for at in places] == [False, False, False, True]


def test_a_plan_that_fails_leaves_the_earlier_file(scene, tmp_path):
    path = tmp_path / "plan.svg"
    path.write_text("earlier")
    with pytest.raises(RuntimeError, match="no floor"):
        saved(path)
    slab("Floor", (-6, -6, -0.2), (6, 6, 0))
    with pytest.raises(RuntimeError, match="no storey 3"):
        saved(path, storey=3)
    with pytest.raises(RuntimeError, match="choose a folder that exists"):
        saved(tmp_path / "missing" / "plan.svg")
    with pytest.raises(RuntimeError, match="no file name"):
        bpy.ops.encounter.save_plan()
    assert path.read_text() == "earlier" and list(tmp_path.iterdir()) == [path]


class Map:
    """Reads a plan back into the world, by its scale bar and the guard that stands at `anchor`."""

    def __init__(self, root, anchor):
        self.root, bar = root, layer(root, "scale-bar")
        pixels = sum(float(half.get("width")) for half in bar.iter(f"{SVG}rect"))
        self._scale = np.array([1, -1]) * float(words(bar)[-1].split()[0]) / pixels
        dot = layer(root, "guards").find(f"{SVG}circle")
        self._origin = anchor - np.array([dot.get("cx"), dot.get("cy")], dtype=float) * self._scale

    def lines(self, name, chosen=lambda path: path.get("stroke") != "#ffffff"):
        paths = filter(chosen, layer(self.root, name).iter(f"{SVG}path"))
        runs = [run for path in paths for run in path.get("d").split("M")[1:]]
        points = (np.array(re.findall(r"(\S+),(\S+)", run), dtype=float) for run in runs)
        return [self._origin + line * self._scale for line in points]

    def filled(self, name):
        shapes = self.lines(name, lambda path: path.get("fill") != "none")
        return shapely.union_all([shapely.Polygon(shape) for shape in shapes])

    def arrows(self, name):
        """Each chevron's tip, and the way that it points."""
        marks = np.array([line for line in self.lines(name) if len(line) == 3])
        ways = marks[:, 1] - marks[:, [0, 2]].mean(axis=1)
        return marks[:, 1], ways / np.linalg.norm(ways, axis=1, keepdims=True)


@pytest.mark.parametrize("is_mapped", [True, False])
@pytest.mark.parametrize("is_one_cube", [True, False])
def test_the_plan_of_a_closed_room_is_the_room_and_not_its_roof(
    scene, tmp_path, is_one_cube, is_mapped
):
    if is_one_cube:
        slab("Room", (-5, -5, 0), (5, 5, 3))
    else:
        for z in (-0.2, 3):
            slab("Slab", (-5.2, -5.2, z), (5.2, 5.2, z + 0.2))
        for side in (-5.2, 5):
            slab("Wall", (side, -5, 0), (side + 0.2, 5, 3))
            slab("Wall", (-5, side, 0), (5, side + 0.2, 3))
    scene.encounter.player = empty("Player", (3, 3, 0))
    guard((-3, 0, 0))
    if is_mapped:
        bpy.ops.encounter.map_exposure()

    root = saved(tmp_path / "plan.svg")

    assert "Storey 1 of 1, at 0.0 m" in " ".join(words(root)) and "Guard" in words(root)
    floor = Map(root, (-3, 0)).filled("exposure" if is_mapped else "floor")
    np.testing.assert_allclose(floor.bounds, [-4.7, -4.7, 4.7, 4.7], atol=0.2)


def test_a_plan_shows_the_players_storey_unless_more_guards_are_on_another(scene, tmp_path):
    slab("Floor", (-9, -9, -0.2), (9, 9, 0))
    slab("Deck", (-3, -3, 2.8), (3, 3, 3))
    assert "Storey 1 of 2" in " ".join(words(saved(tmp_path / "plan.svg")))
    scene.encounter.player, scene.encounter.max_drop = empty("Player", (0, 0, 3)), 3.5
    for expected in (2, 2, 1):
        assert f"Storey {expected} of 2" in " ".join(words(saved(tmp_path / "plan.svg")))
        guard((6, 6, 0))


@pytest.mark.parametrize("is_inside_out", [False, True])
def test_the_edge_of_a_balcony_in_a_room_of_one_cube_is_a_drop(tmp_path, is_inside_out):
    room = slab("Room", (-10, -10, 0), (10, 10, 10))
    if is_inside_out:
        room.data.flip_normals()
    slab("Balcony", (-10, 0, 2.8), (10, 10, 3))
    slab("Pillar", (2, -2, 0), (3, -1, 10))
    guard((0, 5, 3))

    plan = Map(root := saved(tmp_path / "plan.svg"), (0, 5))

    np.testing.assert_allclose(plan.filled("walls").bounds, [2, -2, 3, -1], atol=0.01)
    assert plan.filled("below").contains(shapely.box(-9.7, -2, 1.5, -0.3))
    drop = shapely.MultiLineString(plan.lines("drops"))
    assert drop.buffer(0.01).contains(shapely.LineString([(-9.9, 0), (9.9, 0)]))
    assert drop.bounds[1] > -0.3 and drop.bounds[3] < 0.01
    assert set(words(layer(root, "drops"))) == {"3.0 m down"}


def test_stairs_and_ramps_point_upwards_and_a_crate_is_no_drop(tmp_path):
    slab("Floor", (-8, -8, -0.2), (8, 8, 0))
    for step in range(5):
        slab("Step", (1 + 0.3 * step, 2, 0), (8, 8, 0.2 * step + 0.2))
    mesh_object("Ramp", [(-6, -2, 0), (-6, -6, 1), (-3, -6, 1), (-3, -2, 0)], [(0, 1, 2, 3)])
    slab("Crate", (3, -5, 0), (4.5, -3.5, 0.9))
    guard((-5, 5, 0))

    plan = Map(saved(tmp_path / "plan.svg"), (-5, 5))

    treads = [line for line in plan.lines("stairs") if len(line) == 2 and line[:, 1].min() > 3]
    assert {round(x, 1) for line in treads for x in line[:, 0]} == {1.0, 1.3, 1.6, 1.9, 2.2}
    tips, ways = plan.arrows("stairs")
    on_ramp, on_stairs = ways[tips[:, 0] < 0], ways[tips[:, 1] > 3]
    assert len(on_ramp) and len(on_stairs)
    assert np.allclose(on_ramp, (0, -1), atol=0.02) and np.allclose(on_stairs, (1, 0), atol=0.02)
    drops = shapely.MultiLineString(plan.lines("drops"))
    assert drops.distance(shapely.Point(5, 2)) < 0.01 and drops.distance(shapely.Point(4, -4)) > 3


@pytest.mark.parametrize("closed", [True, False])
def test_arrows_show_the_ways_that_a_patrol_is_walked(scene, tmp_path, closed):
    scene.frame_end = 800
    slab("Floor", (-6, -6, -0.2), (6, 6, 0))
    path = poly_curve("Path", [(-3, -3, 0), (3, -3, 0), (3, 3, 0), (-3, 3, 0)], closed=closed)
    cast_as(guard((-3, -3, 0)), "patrol", path=path)

    tips, ways = Map(saved(tmp_path / "plan.svg"), (-3, -3)).arrows("directions")

    anticlockwise = tips[:, 0] * ways[:, 1] - tips[:, 1] * ways[:, 0] > 0
    assert len(tips) > 8 and anticlockwise.mean() == pytest.approx(1 if closed else 0.5, abs=0.05)


def test_a_plan_shows_the_stops_the_ways_through_and_the_tightest_place(scene, tmp_path):
    watcher = two_doors()
    watcher.location.y = 4.5
    south = guard((0, -4.5, 0), name="Guard South", angle=1.5)
    animate(
        south, "rotation_euler", {1: (0, 0, 1.57), 60: (0, 0, -1.57), 140: (0, 0, 1.57)}, "CONSTANT"
    )
    with_stops((-4, 3, 0))
    bpy.ops.encounter.find_route()

    root = saved(tmp_path / "plan.svg")

    assert set(words(layer(root, "stops"))) == {"Stop 1: Stop 1"}
    assert set(words(layer(root, "tightest"))) == {"Tightest: Guard South"}
    assert f"{scene.encounter.route['best_margin']:.2f} s" in words(layer(root, "legend"))
    drawn = area_by_the_scale_bar(root, layer(root, "ways-through")[0])
    assert drawn == pytest.approx(scene.encounter.route["area_ways_through"], rel=0.01)
    assert 15 < drawn < area_by_the_scale_bar(root, layer(root, "floor")[0]) - 3


def test_a_tightest_place_on_a_stop_hides_neither_its_dot_nor_its_name(scene, tmp_path):
    two_doors().location.y = 4.5
    south = guard((0, -4.5, 0), name="Guard South", angle=1.5)
    animate(
        south, "rotation_euler", {1: (0, 0, 1.57), 60: (0, 0, -1.57), 140: (0, 0, 1.57)}, "CONSTANT"
    )
    (stop,) = with_stops((0, -2.5, 0))
    bpy.ops.encounter.find_route()
    stop.location = bpy.data.objects["Route Tightest"].location

    root = saved(tmp_path / "plan.svg")

    stops, tightest = layer(root, "stops"), layer(root, "tightest")
    dot, ring = stops.find(f"{SVG}circle"), tightest.findall(f"{SVG}circle")[-1]
    assert ring.get("fill") == "none" and float(ring.get("r")) > float(dot.get("r")) + 2
    rows = [float(next(one.iter(f"{SVG}text")).get("y")) for one in (stops, tightest)]
    assert abs(rows[0] - rows[1]) > 12


def test_a_deck_that_moves_is_drawn_though_it_cannot_be_mapped(tmp_path):
    deck = slab("Deck", (-3, -2, -0.2), (3, 2, 0))
    animate(deck, "location", {1: (0, 0, -0.1), 50: (5, 0, -0.1)})

    assert "Walkable floor" in words(saved(tmp_path / "plan.svg"))
    with pytest.raises(RuntimeError, match="add one that is not animated"):
        bpy.ops.encounter.map_exposure()


def test_a_link_a_window_and_a_camera_each_have_their_own_sign(scene, tmp_path):
    slab("Floor", (-6, -6, -0.2), (6, 6, 0)), slab("Deck", (2, 2, 2.8), (6, 6, 3))
    slab("Wall", (-4, 0, 0), (-2, 0.2, 3)), slab("Sill", (-2, 0, 0), (0, 0.2, 1))
    slab("Pane", (-2, 0, 1), (0, 0.2, 2.1)).encounter.blocking = "GLASS"
    empty("Ladder <1>", (4, 1, 0)), empty("Top", (4, 3, 3))
    bpy.ops.encounter.add_link(start="Ladder <1>", end="Top")
    scene.encounter.player = empty("Player", (0, -5, 0))
    guard((-3, -3, 0))
    guard((3, -3, 2.6), heading=np.pi / 2, name="Eye", eye_height=0)

    plan = Map(root := saved(tmp_path / "plan.svg", storey=1), (-3, -3))

    assert {"Window", "Link", "Camera", "Guard"} <= set(words(layer(root, "legend")))
    window = shapely.MultiLineString(plan.lines("windows"))
    np.testing.assert_allclose(window.bounds, [-2, 0, 0, 0.2], atol=0.01)
    walls = plan.lines("walls", lambda path: path.get("fill") == "#454a55")
    np.testing.assert_allclose(shapely.MultiLineString(walls).bounds, [-4, 0, -2, 0.2], atol=0.01)
    (line,) = plan.lines("links", lambda path: path.get("stroke-dasharray"))
    np.testing.assert_allclose(line, [(4, 1), (4, 3)], atol=0.01)
    assert set(words(layer(root, "links"))) == {"Ladder <1>, 3.0 m up"}
    assert set(words(layer(root, "guards"))) == {"Guard"}
    assert set(words(layer(root, "cameras"))) == {"Eye"}
    # The sheet's Y points down, so a turn to the north is negative.
    assert layer(root, "cameras")[0].get("transform").endswith("rotate(-90.0)")
    upstairs = saved(tmp_path / "upstairs.svg", storey=2)
    assert set(words(layer(upstairs, "links"))) == {"Ladder <1>, 3.0 m down"}
    assert not {"Window", "Camera"} & set(words(upstairs))


def test_doors_keys_switches_and_lifts_have_signs_and_lines_to_what_they_work(scene, tmp_path):
    slab("Floor", (-6, -6, -0.2), (6, 6, 0)), slab("Deck", (2, 2, 2.8), (6, 6, 3))
    lift = slab("Lift", (0, 3, -0.1), (2, 5, 0.05))
    animate(lift, "location", {1: (1, 4, 0), 24: (1, 4, 0), 72: (1, 4, 2.93), 96: (1, 4, 2.93)})
    scene.encounter.player, watcher = empty("Player", (0, -5, 0)), guard((-3, -3, 0))
    gate, card = slab("Gate", (-4, 0, 0), (-2, 0.1, 2)), empty("Card", (5, 5, 3.9))
    for obj in (gate, slab("Hatch", (4, -3, 0), (4.1, -2, 2))):
        select(obj)
        bpy.ops.encounter.add_door()
    gate.encounter.door.needs = card
    watcher.encounter.sector.off_switch = empty("Lever", (-5, -5, 2.3))

    plan = Map(root := saved(tmp_path / "plan.svg", storey=1), (-3, -3))

    legend = set(words(layer(root, "legend")))
    assert {"Door", "Locked door", "Switch", "Lift"} <= legend and not {"Key", "Wall"} & legend
    leaves = shapely.MultiLineString(plan.lines("doors", lambda path: path.get("stroke-linecap")))
    expected = shapely.MultiLineString([[(-4, 0.05), (-2, 0.05)], [(4.05, -3), (4.05, -2)]])
    assert leaves.hausdorff_distance(expected) < 0.01
    wires = plan.lines("wires", lambda path: path.get("stroke-dasharray"))
    np.testing.assert_allclose(wires, [[(5, 5), (-3, 0.05)], [(-5, -5), (-3, -3)]], atol=0.01)
    assert set(words(layer(root, "doors"))) == {"Gate, needs Card"}
    deck = plan.lines("lifts", lambda path: path.get("fill-opacity"))
    np.testing.assert_allclose(shapely.MultiLineString(deck).bounds, [0, 3, 2, 5], atol=0.01)
    upstairs = saved(tmp_path / "upstairs.svg", storey=2)
    named = [set(words(layer(upstairs, name))) for name in ("items", "lifts", "doors")]
    assert named == [{"Card"}, {"Lift"}, set()]
