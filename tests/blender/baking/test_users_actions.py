"""Whatever the user does between a bake and Clear Bake, their actions stay key for key."""

import bpy
import numpy as np
import pytest
from support.missiles_scenes import add_spiral, bake
from support.scenes import (
    action_dump,
    animate,
    cube,
    data_counts,
    delete,
    empty,
    evaluated_at,
    fcurves,
    key_dump,
    matrix_at,
    play,
    poly_curve,
    position_at,
    push_down,
    reopen,
    select,
)
from support.simulation_scenes import arena, cast_as

import encounter_kit
from encounter_kit.blender_addon.animation.channels import own_state
from encounter_kit.blender_addon.baking.freshness import is_out_of_date
from encounter_kit.blender_addon.sight.sightings import SIGHTINGS

ops = bpy.ops.encounter
needs_slots = pytest.mark.skipif(bpy.app.version < (4, 4, 0), reason="actions have no slots")


def patrolling(obj):
    """It walks 2 m/s along X from (0, 4), so it is at (2, 4) on frame 25."""
    path = poly_curve("Path", [(0, 4, 0), (10, 4, 0)])
    return cast_as(obj, "patrol", path=path, speed=2)


def assert_patrols(obj):
    np.testing.assert_allclose(position_at(obj, 25)[:2], (2, 4), atol=1e-4)


@pytest.fixture
def guard():
    """With the actions Idle and Walk, of which Walk is active."""
    arena(seconds=1)
    obj = empty("Guard")
    for name, far in (("Idle", 1), ("Walk", 5)):
        obj.animation_data_clear()
        animate(obj, "location", {1: (0, 0, 0), 25: (far, 0, 0)}, "BEZIER")
        animate(obj, '["mood"]', {1: 0.0, 25: float(far)})
        obj.animation_data.action.name, obj.animation_data.action.use_fake_user = name, True
    return patrolling(obj)


def all_actions():
    return {action.name: action_dump(action) for action in bpy.data.actions}


def clear():
    select()
    ops.clear_bake()


def test_a_bake_leaves_the_users_action_alone_and_its_other_channels_playing(guard):
    before = all_actions()

    ops.simulate()

    assert all_actions().items() >= before.items()
    assert_patrols(guard)
    assert evaluated_at(guard, 25)["mood"] == 5


@pytest.mark.parametrize("again", [False, True])
def test_choosing_another_action_mixes_none_of_them_up(guard, again):
    before = all_actions()
    ops.simulate()

    play(guard, bpy.data.actions["Idle"])
    if again:
        ops.simulate()
        assert_patrols(guard)
        assert evaluated_at(guard, 25)["mood"] == 1
    clear()

    assert all_actions() == before
    assert guard.animation_data.action.name == "Idle"


@pytest.mark.parametrize("again", [False, True])
def test_a_strip_that_was_pushed_down_gets_the_users_action(guard, again):
    before = all_actions()
    ops.simulate()

    strip = push_down(guard)
    if again:
        ops.simulate()
    assert_patrols(guard)
    clear()

    assert all_actions() == before
    assert (strip.action.name, guard.animation_data.action) == ("Walk", None)
    np.testing.assert_allclose(position_at(guard, 25), (5, 0, 0))


@pytest.mark.parametrize("again", [False, True])
def test_a_pushed_down_bake_of_an_unanimated_object_stays_in_its_strip(again):
    arena(seconds=1)
    obj = patrolling(empty("Guard"))
    ops.simulate()
    take, played = action_dump(push_down(obj).action), matrix_at(obj, 25)

    if again:
        obj.encounter.patrol.speed = 1
        ops.simulate()
        np.testing.assert_allclose(position_at(obj, 25)[:2], (1, 4), atol=1e-4)
    clear()

    (strip,) = obj.animation_data.nla_tracks[0].strips
    assert action_dump(strip.action) == take and len(bpy.data.actions) == 1
    np.testing.assert_allclose(matrix_at(obj, 25), played, atol=1e-5)


@pytest.mark.parametrize("again", [False, True])
def test_a_baked_action_that_was_renamed_and_put_by_is_the_users(guard, again):
    ops.simulate()
    take = guard.animation_data.action
    take.name, kept = "Slow Take", action_dump(take)
    play(guard, bpy.data.actions["Idle"])

    guard.encounter.patrol.speed = 3
    if again:
        ops.simulate()
        assert guard.animation_data.action.name == "Idle Baked"
    clear()

    assert (take.name, action_dump(take), take.use_fake_user) == ("Slow Take", kept, True)
    assert sorted(bpy.data.actions.keys()) == ["Idle", "Slow Take", "Walk"]


@pytest.mark.parametrize("again", [False, True])
def test_a_baked_guard_keeps_the_delta_location_that_it_is_given(guard, again):
    ops.simulate()
    guard.delta_location.z = 0.5

    if again:
        ops.simulate()
    clear()

    assert guard.delta_location[:] == (0, 0, 0.5)


def test_a_figure_that_the_user_has_overwritten_is_their_own_value():
    select(floor := cube("Floor"))
    ops.tag_floor(surface="ice")
    ops.bake_floor_areas()
    floor["floor_area"] = 77.0

    ops.bake_floor_areas()
    assert floor["floor_area"] == pytest.approx(1)
    clear()

    assert floor["floor_area"] == 77 and "floor_overlap" not in floor


@pytest.mark.parametrize("operator", ["bake_sightings", "clear_bake"])
def test_a_scene_says_so_when_another_replaces_its_keys_on_a_shared_guard(guard, operator, capfd):
    first = bpy.context.scene
    select(guard)
    ops.add_sector()
    ops.bake_sightings()
    bpy.ops.scene.new(type="LINK_COPY")
    bpy.context.scene.frame_end = 5

    select()
    getattr(ops, operator)()

    bpy.context.window.scene = first
    assert is_out_of_date(bpy.context, first, SIGHTINGS)
    assert f"'Guard' is in the scene '{first.name}' too" in capfd.readouterr().out


def test_deleting_the_baked_object_leaves_its_actions(guard, tmp_path):
    before = all_actions()
    ops.simulate()

    delete(guard)
    reopen(tmp_path)

    assert all_actions().items() >= before.items()


def test_the_users_action_outlasts_the_add_on_without_a_fake_user(guard, tmp_path):
    guard.animation_data.action.use_fake_user = False
    before = all_actions()
    ops.simulate()

    encounter_kit.unregister()
    reopen(tmp_path)
    assert_patrols(reopen(tmp_path)["Guard"])
    assert all_actions().items() >= before.items()
    encounter_kit.register()
    clear()

    assert all_actions() == before
    assert bpy.data.objects["Guard"].animation_data.action.name == "Walk"


@needs_slots
def test_two_slots_of_one_action_and_a_linked_copy():
    arena(seconds=1)
    first, second = empty("A"), empty("B")
    animate(first, "location", {1: (0, 0, 0), 9: (1, 0, 0)})
    action = first.animation_data.action
    second.animation_data_create().action = action
    second.animation_data.action_slot = action.slots.new("OBJECT", "B")
    animate(second, "location", {1: (0, 0, 0), 9: (0, 7, 0)})
    bpy.context.scene.collection.objects.link(twin := second.copy())
    guards, before = [first, second, twin], all_actions()
    slots = [obj.animation_data.action_slot for obj in guards]
    for obj in guards:
        patrolling(obj)

    ops.simulate()
    assert all_actions().items() >= before.items()
    clear()

    assert all_actions() == before
    assert [obj.animation_data.action_slot for obj in guards] == slots


def test_renaming_the_object_and_both_actions_changes_nothing(guard):
    keys, counts = key_dump(guard), data_counts()
    ops.simulate()

    guard.name, guard.animation_data.action.name = "Sentry", "Take"
    bpy.data.actions["Walk"].name = "Stroll"
    clear()

    assert (guard.animation_data.action.name, key_dump(guard)) == ("Stroll", keys)
    assert data_counts() == counts


@pytest.mark.parametrize("keeper", ["object", "fake user"])
def test_a_baked_action_that_the_user_keeps_is_theirs(guard, keeper):
    ops.simulate()
    take = guard.animation_data.action
    if keeper == "object":
        play(empty(), take)
    else:
        take.use_fake_user = True
    kept = action_dump(take)

    guard.encounter.patrol.speed = 1
    ops.simulate()
    clear()

    assert action_dump(take) == kept
    assert guard.animation_data.action.name == "Walk"


@pytest.mark.parametrize("again", [False, True])
def test_keys_added_in_between_join_the_users_own_in_a_new_action(guard, again, capfd):
    before, walk = all_actions(), key_dump(guard)
    ops.simulate()

    animate(guard, "scale", {1: (1, 1, 1), 25: (3, 3, 3)})
    guard["mood"] = 9.0
    guard.keyframe_insert('["mood"]', frame=12)
    added = {key: keys for key, keys in key_dump(guard).items() if key[0] in ("scale", '["mood"]')}
    if again:
        ops.simulate()
    clear()

    assert key_dump(guard) == walk | added and len(added['["mood"]', 0][2]) == 3
    assert all_actions().items() >= before.items() and len(bpy.data.actions) == 3
    assert "is in the action 'Walk Edited': 'Walk' is as it was" in capfd.readouterr().out


def test_keys_added_on_channels_that_a_later_bake_takes_come_back(guard):
    guard.animation_data_clear()
    ops.add_sector()
    ops.bake_sightings()
    animate(guard, "location", {1: (1, 1, 0), 25: (8, 1, 0)})

    ops.simulate()
    assert_patrols(guard)
    ops.clear_bake(kind="SIMULATION")

    np.testing.assert_allclose(position_at(guard, 25), (8, 1, 0))
    assert ('["sees_target"]', 0) in key_dump(guard)


def test_a_key_added_to_a_baked_curve_is_set_aside(guard, capfd):
    before = all_actions()
    ops.simulate()
    guard.location.z = 7
    guard.keyframe_insert("location", index=2, frame=12)
    edited = key_dump(guard)["location", 2]

    ops.simulate()
    clear()

    after = all_actions()
    assert list(after.pop("Guard Set Aside").values()) == [edited] and after == before
    assert bpy.data.actions["Guard Set Aside"].use_fake_user
    assert "are in the action 'Guard Set Aside'" in capfd.readouterr().out


def test_editing_a_shared_action_meanwhile_is_not_undone_and_reaches_the_next_bake(guard):
    ops.simulate()
    play(twin := empty("Twin"), bpy.data.actions["Walk"])
    animate(twin, '["mood"]', {25: 40.0})
    before = {name: all_actions()[name] for name in ("Walk", "Idle")}

    ops.simulate()
    assert evaluated_at(guard, 25)["mood"] == 40
    clear()

    assert all_actions() == before


def test_a_quaternion_keyed_into_a_new_action_still_turns_the_object(guard):
    ops.simulate()
    guard.animation_data.action = None
    animate(guard, "rotation_quaternion", {1: (0, 0, 0, 1)})

    clear()

    assert evaluated_at(guard, 1).matrix_world[0][0] == pytest.approx(-1)


@pytest.mark.parametrize("again", [False, True])
@pytest.mark.parametrize("linked", [False, True])
def test_a_duplicate_of_a_baked_object_clears_to_what_blenders_own_would_be(guard, linked, again):
    keys, counts = key_dump(guard), len(bpy.data.actions)
    ops.simulate()
    select(guard)
    bpy.ops.object.duplicate(linked=linked)
    copy = bpy.context.object

    if again:
        ops.simulate()
    clear()

    assert key_dump(guard) == key_dump(copy) == keys and guard.animation_data.action.name == "Walk"
    assert (copy.animation_data.action == guard.animation_data.action) == linked
    assert len(bpy.data.actions) == counts + (not linked)


@pytest.mark.parametrize("again", [False, True])
@pytest.mark.parametrize("how", ["single user", "full copy"])
def test_a_stand_in_that_blender_copied_is_cleared_too(guard, how, again):
    keys = key_dump(guard)
    ops.simulate()
    select(guard)
    bpy.ops.object.duplicate(linked=True)
    if how == "single user":
        bpy.ops.object.make_single_user(type="ALL", animation=True)
    else:
        bpy.ops.scene.new(type="FULL_COPY")

    for scene in bpy.data.scenes:
        bpy.context.window.scene = scene
        if again:
            ops.simulate()
        clear()

    guards = [obj for obj in bpy.data.objects if obj.name.startswith("Guard")]
    assert len(guards) > 1 and all(key_dump(obj) == keys for obj in guards)
    assert not any("Baked" in action.name for action in bpy.data.actions)


def test_a_copy_of_the_stand_in_that_the_user_has_named_stays_chosen(guard):
    ops.simulate()
    take = guard.animation_data.action.copy()
    take.name, kept = "Take 1", action_dump(take)
    play(guard, take)

    clear()

    assert guard.animation_data.action == take and action_dump(take) == kept


def test_renamed_constraints_are_resumed_but_not_those_that_were_off(guard):
    off, on, other = (guard.constraints.new(f"LIMIT_{of}") for of in ("SCALE", "SCALE", "LOCATION"))
    off.enabled = False
    ops.simulate()

    off.name, on.name, other.name = "Z", "Y", "X"
    assert own_state(guard).paused_constraints == [on, other]
    ops.simulate()
    on.name = "W"
    clear()

    assert [constraint.enabled for constraint in guard.constraints] == [False, True, True]


def test_a_soloed_track_is_refused_by_name_and_does_not_stop_clearing(guard):
    push_down(guard)
    ops.simulate()
    guard.animation_data.nla_tracks[0].is_solo = True
    before = all_actions()

    with pytest.raises(RuntimeError, match=r"'Guard' plays only its NLA track.*Solo"):
        ops.simulate()

    assert all_actions() == before
    clear()
    assert guard.animation_data.action is None


def test_the_own_state_is_the_same_with_and_without_bakes(guard):
    def described():
        state = own_state(guard)
        keys = {
            (curve.data_path, curve.array_index): [key.co[:] for key in curve.keyframe_points]
            for curve in state.curves
        }
        return keys, state.rotation_mode

    guard.rotation_euler.z = 1
    guard.constraints.new("LIMIT_SCALE")
    driver = guard.driver_add("delta_location", 0)
    ops.add_sector()
    unbaked = described()

    ops.simulate()
    ops.bake_sightings()
    actions, state = all_actions(), own_state(guard)

    assert described() == unbaked and all_actions() == actions
    assert state.values["rotation_euler"] == [0, 0, 1] and state.values['["sees_target"]'] is None
    assert (state.paused_constraints, state.paused_drivers) == (list(guard.constraints), [driver])
    paths = {curve.data_path for curve in own_state(guard, ["SIMULATION"]).curves}
    assert paths == {"location", '["mood"]', '["sees_target"]'}


def test_an_action_that_the_user_gives_a_missile_is_not_written_into():
    spiral, _ = add_spiral(use_trails=False)
    (missile,) = bake(spiral)
    animate(donor := cube(), "location", {1: (1, 2, 3)})
    mine = donor.animation_data.action
    bpy.data.objects.remove(donor)
    play(missile, mine)
    before = action_dump(mine)

    bake(spiral)

    assert action_dump(mine) == before and mine.use_fake_user
    np.testing.assert_allclose(position_at(missile, missile["hit_frame"]), (0, 30, 0), atol=1e-4)


def test_a_missile_that_a_guard_watches_is_baked_again_and_cleared_without_leftovers():
    spiral, stored = add_spiral(use_trails=False)
    counts = data_counts()
    (missile,) = bake(spiral)
    guard = cast_as(empty("Guard"), "sector", target=missile)
    ops.bake_sightings()

    stored.target.location.y = 20
    bake(spiral)

    np.testing.assert_allclose(position_at(missile, missile["hit_frame"]), (0, 20, 0), atol=1e-4)
    assert '["seen_by"]' in {curve.data_path for curve in fcurves(missile)}
    guard.encounter.sector.target = None
    select(spiral)
    ops.clear_bake(kind="FLIGHT")
    clear()
    assert data_counts() == {**counts, "objects": counts["objects"] + 1}
