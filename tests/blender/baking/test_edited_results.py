"""Edits that are each easy to miss, and pointers at a result that goes."""

import bpy
import numpy as np
import pytest
from support.every_bake import rescued
from support.missiles_scenes import add_spiral, bake, outputs
from support.scenes import action_dump, bags_of, cube, empty, fcurves, plane, position_at, select
from support.simulation_scenes import cast_as

ops = bpy.ops.encounter


def finish(ending, spiral):
    select(spiral)
    ops.clear_bake() if ending == "clear" else ops.bake_flight()


def slide(curve):
    for key in curve.keyframe_points:
        key.co.x += 20


def pull_handle(curve):
    curve.keyframe_points[1].handle_right.y += 1


def ease(curve):
    curve.keyframe_points[1].interpolation = "BOUNCE"


def described(curve):
    return [(key.co[:], key.handle_right[:], key.interpolation) for key in curve.keyframe_points]


@pytest.mark.parametrize("ending", ["again", "clear"])
@pytest.mark.parametrize("edit", [slide, pull_handle, ease])
@pytest.mark.parametrize("what", ["missile", "ball"])
def test_retimed_keys_handles_and_interpolation_are_set_aside(scene, what, edit, ending, capfd):
    if what == "missile":
        owner, again = add_spiral(count=2, use_trails=False)[0], ops.bake_flight
        obj = bake(owner)[1]
    else:
        scene.frame_end, again = 10, ops.bake_roll
        plane(size=(9, 9))
        owner = obj = cast_as(cube("Ball", (0, 0, 0.5)), "footprint", velocity=(0, 1, 0))
        select(obj)
        again()
    edit(curve := fcurves(obj)[1])
    edited, name = described(curve), f"{obj.name} Set Aside"

    select(owner)
    again() if ending == "again" else ops.clear_bake()

    assert rescued() == [name] and f"are in the action '{name}'" in capfd.readouterr().out
    (kept,) = (c for bag in bags_of(bpy.data.actions[name]) for c in bag.fcurves)
    assert described(kept) == edited


@pytest.mark.parametrize(
    ("name", "value"), [("delta_scale", (2, 2, 2)), ("pass_index", 7), ("visible_shadow", False)]
)
def test_a_missiles_setting_stays_goes_to_its_heir_and_is_set_aside_at_last(name, value):
    spiral, stored = add_spiral(use_trails=False)
    setattr(bake(spiral)[0], name, value)

    for projectile in (None, cube("Shell", (9, 0, 0))):
        stored.projectile = projectile
        np.testing.assert_equal(np.array(getattr(bake(spiral)[0], name)), value)
    assert rescued() == []
    finish("clear", spiral)

    assert rescued() == ["Spiral Missile 001 Edited"]
    np.testing.assert_equal(np.array(getattr(bpy.data.objects[rescued()[0]], name)), value)


def test_a_moved_impact_is_set_aside_once():
    spiral, _ = add_spiral(use_trails=False)
    bake(spiral)
    (impact,) = outputs(spiral, "Impacts")
    impact.location = (1, 2, 3)

    bake(spiral), bake(spiral)

    assert rescued() == ["Spiral Impact 001 Edited"]
    assert bpy.data.objects[rescued()[0]].location[:] == (1, 2, 3)
    assert impact.location[:] == pytest.approx((0, 30, 0), abs=1e-4)


def test_a_script_that_only_reads_every_objects_roles_has_edited_nothing(scene):
    bake(add_spiral()[0])
    assert sum(obj.encounter.spiral.enabled for obj in scene.objects) == 1
    bpy.ops.encounter.clear_bake()
    assert rescued() == []


def wind_of(smoke, value=None):
    modifier = smoke.modifiers[0]
    name = modifier.node_group.interface.items_tree["Wind"].identifier
    socket = getattr(modifier.properties.inputs, name) if bpy.app.version >= (5, 2) else None
    wind = socket.value if socket else modifier[name]
    wind[0] = value or wind[0]
    return wind[0]


def test_the_smokes_wind_stays_and_is_set_aside_at_last():
    spiral, _ = add_spiral(trail_style="SMOKE", impact="NONE")
    bake(spiral)
    wind_of(smoke := outputs(spiral, "Trails")[0], 3)

    bake(spiral)
    assert (wind_of(smoke), rescued()) == (3, [])
    finish("clear", spiral)

    assert (wind_of(smoke), rescued()) == (3, ["Spiral Smoke Edited"])


def test_a_modifiers_value_on_a_copy_of_the_projectile_is_set_aside():
    (shell := cube("Shell", (9, 0, 0))).modifiers.new("Bevel", "BEVEL")
    spiral, _ = add_spiral(projectile=shell, use_trails=False)
    bake(spiral)[0].modifiers[0].segments = 5

    shell.modifiers[0].width = 0.25
    (missile,) = bake(spiral)

    assert missile.modifiers[0].width == 0.25
    assert [bpy.data.objects[name].modifiers[0].segments for name in rescued()] == [5]


def test_every_missile_takes_the_projectiles_properties_as_they_are_now():
    (shell := cube("Shell", (9, 0, 0)))["damage"] = 10
    spiral, stored = add_spiral(projectile=shell, count=2, use_trails=False)
    bake(spiral)

    shell["damage"], shell.pass_index, stored.count = 50, 4, 3

    assert [(each["damage"], each.pass_index) for each in bake(spiral)] == [(50, 4)] * 3
    assert rescued() == []


def test_a_bone_constraint_and_a_muted_node_are_set_aside():
    spiral, _ = add_spiral(trail_style="RIBBON", impact="NONE")
    bake(spiral)
    (rig,), (skin,) = (outputs(spiral, "Trails", kind) for kind in ("ARMATURE", "MESH"))
    rig.pose.bones[1].constraints.new("LIMIT_LOCATION")
    (material := skin.data.materials[0]).node_tree.nodes[0].mute = True

    finish("clear", spiral)

    assert rescued() == ["Spiral Trail 001 Rig Edited", "Missile Trail Edited"]
    assert len(rig.pose.bones[1].constraints) == 1 and material.node_tree.nodes[0].mute


def test_a_camera_still_tracks_a_missile_that_a_lower_count_drops(capfd):
    spiral, stored = add_spiral(count=6, use_trails=False)
    track = empty("Camera").constraints.new("TRACK_TO")
    track.target = bake(spiral)[5]
    place, keys = position_at(track.target, 20), action_dump(track.target.animation_data.action)

    for stored.count in (5, 6):
        assert len(bake(spiral)) == stored.count

    assert rescued() == [track.target.name] == ["Spiral Missile 006 Kept"]
    np.testing.assert_allclose(position_at(track.target, 20), place)
    assert action_dump(track.target.animation_data.action) == keys
    assert "'Camera' points at a baked result" in capfd.readouterr().out


@pytest.mark.parametrize("user", ["focus", "driver", "player", "instance"])
def test_whatever_points_at_a_cleared_result_keeps_it(scene, user):
    spiral, stored = add_spiral(count=2, use_trails=False, impact="NONE")
    result = bake(spiral)[1]
    if user == "focus":
        holder, name = bpy.data.cameras.new("Lens").dof, "focus_object"
    elif user == "driver":
        holder, name = empty().driver_add("scale", 0).driver.variables.new().targets[0], "id"
    elif user == "player":
        holder, name = scene.encounter, "player"
    else:
        holder, name, result = empty(), "instance_collection", stored.output
    setattr(holder, name, result)

    finish("clear", spiral)

    assert getattr(holder, name) == result and rescued() == [result.name]
    assert user != "instance" or len(result.objects) == 2


@pytest.fixture
def room(scene):
    scene.frame_end = 40
    plane(size=(4, 4))
    cast_as(empty("Guard", (0, 1, 0)), "sector")
    empty("From", (-1, 1.5, 0)), empty("To", (1, 1.5, 0))
    select()


def test_a_route_that_a_patrol_walks_is_kept_and_a_points_radius_is_set_aside(room):
    ops.find_route(start="From", goal="To")
    path = bpy.data.objects["Route Path"]
    path.data.splines[0].points[0].radius = 4

    ops.find_route(start="From", goal="To")
    guard = cast_as(empty("Walker"), "patrol", path=path)
    select()
    ops.clear_bake()

    assert sorted(rescued()) == ["Route Path Edited", "Route Path Kept"]
    assert bpy.data.objects["Route Path Edited"].data.splines[0].points[0].radius == 4
    assert guard.encounter.patrol.path == path


def test_a_slot_stays_linked_to_its_object_when_the_curve_is_written_anew(room):
    ops.find_route(start="From", goal="To")
    (path := bpy.data.objects["Route Path"]).material_slots[0].link = "OBJECT"

    ops.find_route(start="From", goal="To")

    assert (path.material_slots[0].link, rescued()) == ("OBJECT", [])


@pytest.mark.parametrize("how", ["bake", "repaint"])
def test_a_faces_material_is_set_aside(scene, room, how):
    ops.map_exposure()
    scene.encounter.exposure_map.data.polygons[0].material_index = 3

    if how == "bake":
        ops.map_exposure()
    else:
        scene.encounter.exposure_stance = "CROUCHED"
    ops.clear_bake()

    assert [bpy.data.objects[name].data.polygons[0].material_index for name in rescued()] == [3]
