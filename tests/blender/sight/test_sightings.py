import bpy
import pytest
from support.scenes import animate, cube, duplicate, empty, evaluated_at, key_dump, select
from support.sight_scenes import add_guard, add_player

from encounter_kit.blender_addon.baking.events import describe, events_of
from encounter_kit.blender_addon.baking.freshness import is_out_of_date
from encounter_kit.blender_addon.sight.sightings import SIGHTINGS
from encounter_kit.blender_addon.sight.watching import verdict


@pytest.fixture
def guard(scene):
    """The player crosses at x = 5, at y = (frame - 21) / 2. The sector spans |y| <= 8.66."""
    scene.frame_end = 41
    animate(add_player((0, 0, 0)), "location", {1: (5, -10, 0), 41: (5, 10, 0)})
    return add_guard(heading=0)


def frames_with(obj, name, value=1.0):
    return [frame for frame in range(1, 42) if evaluated_at(obj, frame)[name] == value]


def listed(scene):
    return [describe(event) for event in events_of(scene, "SIGHTINGS")]


def test_the_bake_keys_lists_and_marks_each_sighting(scene, guard):
    cube("Pillar", (3, 0, 1), (1, 1.2, 4))  # hides |y| <= 1.2
    scene.frame_set(7)
    bpy.ops.encounter.bake_sightings()
    assert (scene.frame_current, bpy.context.selected_objects) == (7, [guard])
    assert listed(scene) == ["Guard, frames 4–18", "Guard, frames 24–38"]
    assert [marker.frame for marker in scene.timeline_markers] == [4, 24]
    assert frames_with(guard, "sees_target") == [*range(4, 19), *range(24, 39)]
    assert evaluated_at(guard, 3.9)["sees_target"] == 0
    scene.encounter.event_index = 1
    assert scene.frame_current == 24


def test_seen_by_counts_the_guards_and_each_may_have_its_own_target(scene, guard):
    duplicate(guard).encounter.sector.radius = 5.5  # reaches |y| <= 2.29
    statue = empty("Statue", (2, 0, 0))
    add_guard(heading=0, target=statue)
    bpy.ops.encounter.bake_sightings()
    assert frames_with(scene.encounter.player, "seen_by", 2) == list(range(17, 26))
    assert len(frames_with(statue, "seen_by")) == 41


def test_keyed_settings_doors_and_hidden_guards_count_on_each_frame(scene, guard):
    animate(guard, "encounter.sector.radius", {1: 1, 10: 10}, "CONSTANT")
    animate(cube("Door", size=(0.2, 30, 4)), "location", {1: (2, 0, 9), 30: (2, 0, 1)}, "CONSTANT")
    live = []
    for frame in range(1, 42):
        scene.frame_set(frame)
        live += [frame] * verdict(bpy.context, guard).seen
    guard.hide_set(True)
    bpy.ops.encounter.bake_sightings()
    assert frames_with(guard, "sees_target") == live == list(range(10, 30))


def test_a_still_guard_that_is_hidden_is_read_where_it_stands(scene, guard):
    guard.hide_set(True)
    guard.location.y = 30
    bpy.ops.encounter.bake_sightings()
    assert listed(scene) == []


def test_baking_again_replaces_and_clearing_gives_everything_back(scene, guard):
    player = scene.encounter.player
    own_keys = key_dump(player)
    scene.timeline_markers.new("Mine", frame=4)
    bpy.ops.encounter.bake_sightings()
    guard.name = "Sentry"
    bpy.ops.encounter.bake_sightings()
    assert (listed(scene), len(scene.timeline_markers)) == (["Sentry, frames 4–38"], 2)
    bpy.ops.encounter.clear_bake(kind="SIGHTINGS")
    assert key_dump(player) == own_keys
    assert "seen_by" not in player and "sees_target" not in guard
    assert (listed(scene), scene.timeline_markers.keys()) == ([], ["Mine"])


@pytest.mark.parametrize(
    "change",
    [
        lambda scene, guard: setattr(guard.encounter.sector, "angle", 1),
        lambda scene, guard: setattr(guard, "location", (1, 0, 0)),
        lambda scene, guard: setattr(scene.encounter, "sight_height", 1),
        lambda scene, guard: setattr(scene, "frame_end", 50),
        lambda scene, guard: animate(scene.encounter.player, '["crouch"]', {1: 1.0}),
        lambda scene, guard: cube(),
        lambda scene, guard: duplicate(guard),
    ],
)
def test_the_bake_goes_out_of_date_with_its_inputs_only(scene, guard, change):
    bpy.ops.encounter.bake_sightings()
    guard.name = "Zed"
    select()
    scene.frame_set(20)
    assert not is_out_of_date(bpy.context, scene, SIGHTINGS)
    change(scene, guard)
    assert is_out_of_date(bpy.context, scene, SIGHTINGS)


def test_without_a_guard_a_target_or_a_bone_the_bake_says_so(scene):
    with pytest.raises(RuntimeError, match="Add a sector"):
        bpy.ops.encounter.bake_sightings()
    guard = add_guard()
    with pytest.raises(RuntimeError, match="'Guard' has no one to look for"):
        bpy.ops.encounter.bake_sightings()
    add_player((0, -3, 0))
    guard.encounter.sector.bone = "Head"
    with pytest.raises(RuntimeError, match="'Guard' has no bone 'Head'"):
        bpy.ops.encounter.bake_sightings()
    assert "sees_target" not in guard


def test_a_range_past_the_limit_is_refused(scene, guard):
    duplicate(guard)
    scene.frame_end = 1_000_001
    with pytest.raises(RuntimeError, match="limit of 2,000,000"):
        bpy.ops.encounter.bake_sightings()
