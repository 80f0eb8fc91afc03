import os

import bpy
import numpy as np
import pytest
from support.layout_oracle import eyes_over, tree_of, view_by_rays
from support.levels_scenes import face_centres, face_values, seeded_level, slab
from support.scenes import animate, cube, data_counts, delete, empty, link, reopen, select

from encounter_kit.blender_addon.baking.freshness import is_out_of_date
from encounter_kit.blender_addon.layout.baking import LAYOUT
from encounter_kit.blender_addon.layout.live import live_layout
from encounter_kit.blender_addon.live import scheduler
from encounter_kit.blender_addon.viewport.overlays import drawings

ops = bpy.ops.encounter
SEEDS = range(int(os.environ.get("ENCOUNTER_SEEDS", 2)))
MEASURES = "visible_area", "longest_sight", "walk_time", "traffic"


def two_rooms(scale=1.0):
    """Each 4 × 4 m, with a gap of 1 m between them."""
    bpy.context.scene.unit_settings.scale_length = 1 / scale
    for name, low, high in [
        ("Floor", (-4, -2, -0.2), (4, 2, 0)),
        ("North", (-0.1, 0.5, 0), (0.1, 2, 3)),
        ("South", (-0.1, -2, 0), (0.1, -0.5, 3)),
    ]:
        slab(name, np.multiply(low, scale), np.multiply(high, scale))


def spawns(*places):
    scene = bpy.context.scene
    scene.encounter.spawns = bpy.data.collections.new("Spawns")
    scene.collection.children.link(scene.encounter.spawns)
    return [link("Spawn", None, place, scene.encounter.spawns) for place in places]


def mapped():
    assert ops.map_layout() == {"FINISHED"}
    obj = bpy.context.scene.encounter.layout_map
    return np.array([face_values(obj, name) for name in MEASURES])


def is_stale():
    bpy.context.view_layer.update()
    return is_out_of_date(bpy.context, bpy.context.scene, LAYOUT)


def notes():
    return [note.text for drawing in drawings(bpy.context) for note in drawing.notes]


@pytest.mark.once
@pytest.mark.parametrize("seed", SEEDS)
def test_sight_on_every_storey_is_what_blenders_own_rays_find(scene, seed):
    seeded_level(seed)
    tree = tree_of(obj for obj in scene.objects if obj.type == "MESH")
    spawns(scene.objects["Start"].location)

    areas, longest, *_ = mapped()

    obj = scene.encounter.layout_map
    eyes, heights = eyes_over(obj, face_values(obj, "eye_height")), face_centres(obj)[:, 2]
    assert heights.max() > 2 and np.median(face_values(obj, "eye_height")) == 1.5
    # The cells that see least are those that an error would tell on most.
    cells = [*np.random.default_rng(seed).choice(len(eyes), 60), *areas.argsort()[:5]]
    shares, lengths = np.transpose([view_by_rays(tree, eyes[cell], eyes) for cell in cells])
    np.testing.assert_allclose(areas[cells], shares * len(eyes) * 0.25**2, rtol=0.05)
    np.testing.assert_allclose(longest[cells], lengths, atol=1.0)


def test_units_a_moving_door_and_a_spawns_own_mesh_change_nothing(scene):
    two_rooms()
    spawns((-3, 0, 0), (3, 1, 0))
    plain = mapped()
    bpy.ops.wm.read_homefile(use_empty=True)
    two_rooms(100)
    stored = bpy.context.scene.encounter
    (first,) = spawns((-300, 0, 0))
    cube("Spawn Crate", (300, 100, 200), (100, 100, 400), stored.spawns)
    cube("Flag", (0, 0, 100), (50, 50, 200), stored.spawns).parent = first
    animate(cube("Door", size=(10, 100, 300)), "location", {20: (0, 0, 150), 30: (0, 0, 450)})

    np.testing.assert_allclose(mapped(), plain, rtol=0.02, atol=0.01)


def test_a_locked_door_is_taken_to_be_open():
    two_rooms()
    spawns((-3, 0, 0))
    plain = mapped()
    select(door := slab("Door", (-0.05, -0.5, 0), (0.05, 0.5, 3)))
    ops.add_door()
    select(empty("Key", (3, 0, 0)))
    ops.add_key()
    door.encounter.door.needs = bpy.data.objects["Key"]

    np.testing.assert_array_equal(mapped(), plain)


def test_glass_is_seen_through_but_not_walked_through(scene):
    two_rooms()
    for name in ("North", "South"):
        scene.objects[name].encounter.blocking = "GLASS"
    scene.encounter.player = empty("Player", (-1, 1.5, 0))

    areas, _, times, _ = mapped()

    obj = scene.encounter.layout_map
    np.testing.assert_allclose(areas, obj["area"])
    across = np.linalg.norm(face_centres(obj) - (0.875, 1.375, 0), axis=1).argmin()
    # Through the gap: a tangent and an arc on each side of it, for a body of radius 0.3.
    metres = 1.311 + 0.319 + 0.2 + 0.332 + 1.130
    assert times[across] == pytest.approx(metres / scene.encounter.walk_speed, rel=0.03)


def test_a_collection_of_spawns_is_one_team_and_the_meeting_is_painted(scene):
    two_rooms()
    reds = spawns((-3, -1, 0), (-3, 1, 0), (1, 0, 0))[:2]
    scene.encounter.spawns.children.link(team := bpy.data.collections.new("Reds"))
    for red in reds:
        team.objects.link(red)
    mapped()

    scene.encounter.layout_shown = "WALK_TIME"

    obj = scene.encounter.layout_map
    blue = face_centres(obj)[[face.material_index == 0 for face in obj.data.polygons]]
    assert len(blue) > 20 and blue[:, 0].min() > -1.6 and "Where they meet" in notes()
    team.objects.unlink(reds[0])
    assert is_stale()


def test_with_no_spawn_there_are_no_walk_times_and_a_stray_one_is_named(scene):
    with pytest.raises(RuntimeError, match="no floor"):
        ops.map_layout()
    two_rooms()
    (spawn,) = spawns((-3, 0, 0))
    before = mapped()
    spawn.location.x = 30

    with pytest.raises(RuntimeError, match="'Spawn' is not over walkable floor"):
        ops.map_layout()
    np.testing.assert_array_equal(face_values(scene.encounter.layout_map, "walk_time"), before[2])

    delete(spawn)
    scene.encounter.layout_shown = "WALK_TIME"
    assert (mapped()[2] == -1).all() and "longest_walk" not in scene.encounter.layout_map
    assert any("choose Spawns" in note for note in notes())


def test_it_goes_out_of_date_is_updated_and_is_cleared(scene, tmp_path):
    two_rooms()
    spawns((-3, 0, 0))
    counts = data_counts()
    mapped()
    reopen(tmp_path)
    stored, objects = bpy.context.scene.encounter, bpy.data.objects
    stored.layout_shown, bpy.context.scene.frame_current = "TRAFFIC", 9
    assert not is_stale()

    for block, name, value in (
        (objects["North"], "location", (1, 1.25, 1.5)),
        (objects["Spawn"], "location", (3, 0, 0)),
        *((stored, "sight_height", 1.0), (stored, "walk_speed", 6), (stored, "cell_size", 0.5)),
    ):
        setattr(block, name, value)
        assert is_stale(), name
        ops.update_all()
        assert not is_stale()

    assert stored.layout_map["cell_size"] == 0.5 and stored.layout_map["longest_walk"] < 1.5
    ops.clear_bake(kind="LAYOUT")
    assert stored.layout_map is None and data_counts() == counts and notes() == []


def test_live_drafts_and_then_gives_what_a_bake_would_and_one_map_shows_at_a_time(scene):
    two_rooms()
    scene.encounter.player = empty("Player", (-3, 0, 0))
    ops.map_exposure()
    before = mapped()
    scene.encounter.use_live = True
    scene.objects["North"].location.x = 2

    drafts = set()
    while (live := live_layout(bpy.context)) and scheduler.is_busy():
        drafts.add(live.is_draft)
        scheduler.run_slice()

    assert True in drafts and not live.is_draft
    assert notes()[:2] == ["Live", "Visible area"] and not scene.encounter.show_exposure
    assert not any("Time seen" in note for note in notes())
    assert face_values(scene.encounter.layout_map, "visible_area").tolist() == before[0].tolist()
    np.testing.assert_allclose([live.result.attributes[name] for name in MEASURES], mapped(), 1e-6)
    ops.map_exposure()
    assert live_layout(bpy.context) is None and "Visible area" not in notes()
