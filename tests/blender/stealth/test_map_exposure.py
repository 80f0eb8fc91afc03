import math

import bpy
import numpy as np
import pytest
from support.levels_scenes import (
    Witness,
    blockout,
    face_centres,
    face_values,
    guard,
    seeded_level,
    slab,
)
from support.scenes import (
    animate,
    data_counts,
    delete,
    duplicate,
    empty,
    import_level,
    link,
    select,
)

from encounter_kit.blender_addon.baking.freshness import is_out_of_date
from encounter_kit.blender_addon.stealth.bakes import EXPOSURE
from encounter_kit.blender_addon.stealth.gizmos import legend

map_exposure = bpy.ops.encounter.map_exposure


def yard():
    return slab("Floor", (-6, -6, -0.2), (6, 6, 0))


def test_exposure_is_the_share_of_frames_on_which_a_bvh_tree_sees_each_cell(scene):
    scene.encounter.time_limit, scene.encounter.cell_size = 40 / 24, 0.5
    seeded_level(3)
    map_exposure()
    obj, witness = scene.encounter.exposure_map, Witness(blockout())
    centres = face_centres(obj)[::3]
    floors = np.array([witness.tree.ray_cast(centre, (0, 0, -1))[0] for centre in centres])
    assert np.ptp(floors[:, 2]) > 2.5 and (centres - floors)[:, 2].max() < 0.2
    for name, height in (("exposure", 1.5), ("exposure_crouched", 1.5 / 1.8)):
        seen = np.zeros(len(floors))
        for frame in range(1, 41):
            scene.frame_set(frame)
            points = (floors + np.array([0, 0, height])).tolist()
            seen += [any(witness.sees(one, point) for one in witness.guards) for point in points]
        assert 0.05 < seen.mean() / 40 < 0.9
        assert np.allclose(face_values(obj, name)[::3], seen / 40, atol=1e-6)


def test_totals_windows_and_coverage_match_their_closed_forms(scene):
    yard()
    scene.encounter.time_limit = 4
    turner = guard((0, 0, 0), radius=5, angle=math.pi, eye_height=1.5)
    animate(turner, "rotation_euler", {1: (0, 0, 0), 25: (0, 0, math.pi)}, "CONSTANT")
    inner = guard((0, 0, 0), radius=3, angle=math.tau, eye_height=1.5)
    map_exposure()
    obj = scene.encounter.exposure_map
    x, y, _ = face_centres(obj).T
    ring = (np.hypot(x, y) > 3) & (np.hypot(x, y) < 5)
    assert np.array_equal(face_values(obj, "safe_window")[ring], np.where(x[ring] > 0, 3, 1))
    assert np.array_equal(
        face_values(obj, "guards"), 1 * (np.hypot(x, y) < 5) + (np.hypot(x, y) < 3)
    )
    assert obj["area"] == 144
    assert obj["area_never_seen"] == pytest.approx(144 - 25 * math.pi, abs=1)
    assert obj["area_always_seen"] == pytest.approx(9 * math.pi, abs=1)
    coverage = {entry.guard: (entry.area, entry.area_alone) for entry in scene.encounter.coverage}
    assert coverage[turner] == pytest.approx((25 * math.pi, 16 * math.pi), abs=1)
    assert coverage[inner] == pytest.approx((9 * math.pi, 0), abs=1)

    for shown, east, west in (("TIME_SEEN", 3, 5), ("SAFE_WINDOW", 4, 5), ("GUARDS", 1, 1)):
        scene.encounter.exposure_shown = shown
        bands = np.array([face.material_index for face in obj.data.polygons])
        assert np.array_equal(bands[ring], np.where(x[ring] > 0, east, west))
        assert not is_out_of_date(bpy.context, scene, EXPOSURE)
    assert not obj.data.validate()


@pytest.mark.parametrize("cell_size", [0.25, 1.0])
def test_only_what_can_be_reached_is_mapped_stairs_included(scene, cell_size):
    scene.frame_end, scene.encounter.cell_size = 5, cell_size
    seeded_level(1), slab("Island", (20, 0, -0.2), (25, 5, 0))
    map_exposure(start=empty("Castaway", (22, 2, 0)).name)
    assert face_centres(scene.encounter.exposure_map)[:, 0].min() > 20
    map_exposure(start="Start")
    x, _, z = face_centres(scene.encounter.exposure_map).T
    assert x.max() < 10 and (z > 2.6).sum() * cell_size**2 == pytest.approx(3.5 * 14, rel=0.15)


def test_faces_lie_along_a_ramp(scene):
    ramp = slab("Ramp", (-4, -2, -0.1), (4, 2, 0.1))
    ramp.rotation_euler = (0, 0.4, 1.0)
    map_exposure()
    up = ramp.matrix_world.col[2].xyz.normalized()
    assert all(face.normal.dot(up) > 0.9999 for face in scene.encounter.exposure_map.data.polygons)


def test_a_mirrored_floor_in_centimetres_has_its_area_in_square_metres(scene):
    scene.unit_settings.scale_length = 0.01
    slab("Floor", (-600, -600, -20), (600, 600, 0)).scale.x *= -1
    map_exposure()
    obj = scene.encounter.exposure_map
    assert obj["area"] == pytest.approx(144) and obj.dimensions.x == pytest.approx(1200)


def test_an_arena_of_instanced_kit_pieces_is_mapped(scene, levels):
    (tile,) = (o for o in import_level(levels / "kenney-arena/floor.glb") if o.type == "MESH")
    kit = bpy.data.collections.new("Kit")
    tile.users_collection[0].objects.unlink(tile)
    kit.objects.link(tile)
    for x, y in np.ndindex(6, 5):
        instancer = empty("Tile", (x, y, 0))
        instancer.instance_type, instancer.instance_collection = "COLLECTION", kit
    map_exposure()
    assert scene.encounter.exposure_map["area"] == 30


def test_a_cell_size_past_the_limit_is_refused_before_a_frame_is_read(scene):
    yard()
    scene.encounter.cell_size, frames = 0.005, []
    bpy.app.handlers.frame_change_post.append(lambda *_: frames.append(1))
    try:
        with pytest.raises(RuntimeError, match=r"limit of 1,000,000 cells.* 0\.013 m or more"):
            map_exposure()
    finally:
        bpy.app.handlers.frame_change_post.pop()
    assert frames == [] and scene.encounter.exposure_map is None


@pytest.mark.parametrize(
    ("build", "arguments", "message"),
    [
        (list, {}, "no floor"),
        (yard, {"start": "Nobody"}, "no object 'Nobody'"),
        (lambda: (yard(), empty("Far", (40, 0, 0))), {"start": "Far"}, "'Far' is not over"),
    ],
)
def test_bad_input_gets_one_sentence(scene, build, arguments, message):
    build()
    with pytest.raises(RuntimeError, match=message):
        map_exposure(**arguments)


def test_mapping_again_replaces_only_its_own_mesh_and_clearing_leaves_nothing(scene):
    floor, watcher = yard(), guard((0, 0, 0))
    scene.frame_end = 5
    before = data_counts()
    map_exposure()
    once, obj = data_counts(), scene.encounter.exposure_map
    for edit in (
        lambda: setattr(watcher, "location", (1, 0, 0)),
        lambda: setattr(floor, "scale", (8, 8, 0.2)),
        lambda: setattr(scene.encounter, "cell_size", 0.5),
        lambda: setattr(scene.encounter, "time_limit", 6),
    ):
        assert not is_out_of_date(bpy.context, scene, EXPOSURE)
        edit()
        assert is_out_of_date(bpy.context, scene, EXPOSURE)
        map_exposure()
        assert data_counts() == once and scene.encounter.exposure_map == obj
    bpy.ops.encounter.clear_bake(kind="EXPOSURE")
    assert data_counts() == before
    assert scene.encounter.exposure_map is None and not len(scene.encounter.coverage)


def test_copies_of_a_map_are_kept_and_a_deleted_or_edited_one_comes_back(scene):
    floor = yard()
    scene.frame_end = 2
    map_exposure()
    obj = scene.encounter.exposure_map
    copy, linked = duplicate(obj), link("Mine", obj.data)
    linked.encounter.blocking = "IGNORE"
    floor.scale.x = 6
    delete(obj)
    map_exposure()
    assert len(copy.data.polygons) == len(linked.data.polygons) == 48 * 48
    select(scene.encounter.exposure_map)
    bpy.ops.object.mode_set(mode="EDIT")
    scene.encounter.exposure_shown = "GUARDS"
    map_exposure()
    bpy.ops.object.mode_set(mode="OBJECT")
    assert len(scene.encounter.exposure_map.data.polygons) == 24 * 48


def test_a_hidden_map_has_no_legend_and_mapping_again_shows_it(scene):
    yard()
    scene.frame_end = 2
    map_exposure()
    assert len(legend(bpy.context, scene).notes) == 8
    scene.encounter.show_exposure = False
    assert scene.encounter.exposure_map.hide_get() and legend(bpy.context, scene) is None
    map_exposure()
    assert scene.encounter.show_exposure and legend(bpy.context, scene) is not None
