import re
from xml.etree import ElementTree

import bpy
import numpy as np
import pytest
import shapely
from support.levels_scenes import face_centres, face_values, guard, seeded_level, slab
from support.scenes import data_counts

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
