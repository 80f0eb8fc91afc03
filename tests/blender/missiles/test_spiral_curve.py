import bpy
import numpy as np
import pytest
from numpy.testing import assert_allclose
from support.missiles import distances_to, spiral_along_y
from support.missiles_scenes import add_spiral, apply_preset, bake, control_points, drawn_curve
from support.scenes import (
    animate,
    cube,
    data_counts,
    delete,
    empty,
    poly_curve,
    position_at,
    select,
)

from encounter_kit.blender_addon.missiles import gizmos, live
from encounter_kit.blender_addon.missiles.flight.preview import preview_of
from encounter_kit.blender_addon.missiles.panel import describe_strikes
from encounter_kit.blender_addon.scene.spirals import is_edited
from encounter_kit.core import EncounterError


def update():
    bpy.context.view_layer.update()


def ends_of(obj):
    return control_points(obj)[[0, -1]]


def near(*points, tolerance=1e-5):
    return pytest.approx(np.array(points, dtype=float), abs=tolerance)


def test_one_click_joins_the_selected_launcher_to_the_active_target():
    select(empty("Z Gun", (1, 2, 3)), empty("A Tank", (20, 5, 0)))
    bpy.ops.encounter.add_spiral()
    obj = bpy.context.object
    assert (obj.type, obj.encounter.spiral.launcher.name) == ("CURVE", "Z Gun")
    assert ends_of(obj) == near((1, 2, 3), (20, 5, 0))


@pytest.mark.parametrize("scale", [1, 0.01])
def test_with_nothing_selected_it_makes_its_ends_at_the_scenes_scale(scene, scale):
    scene.unit_settings.scale_length = scale
    bpy.ops.encounter.add_spiral()
    obj = bpy.context.object
    assert obj.encounter.spiral.radius * scale == pytest.approx(0.64)
    assert np.abs(drawn_curve(obj)[:, 1]).max() * scale == pytest.approx(0.64, rel=0.01)
    (missile,) = bake(obj)
    assert position_at(missile, 49) * scale == pytest.approx((8, 0, 1.5), abs=1e-5)
    assert missile.dimensions.y * scale == pytest.approx(0.64)


@pytest.mark.parametrize("shot", [(0, 0, 30), (0, 0, -30), (0.01, 0, 0), (3000, 4000, 0)])
def test_vertical_tiny_and_huge_shots_end_on_their_target_to_float32(shot):
    obj, spiral = add_spiral((1, 2, 3), np.add((1, 2, 3), shot))
    ends = [spiral.launcher.location[:], spiral.target.location[:]]
    assert (ends_of(obj) == ends).all()
    (missile,) = bake(obj)
    assert (np.array([position_at(missile, 1), position_at(missile, 49)]) == ends).all()


def test_a_setting_rebuilds_the_curve_at_once_to_half_a_percent_of_the_radius():
    obj, _ = add_spiral(radius=2, turns=-5, phase=1, ramp=0.2, taper=0.3)
    assert distances_to(spiral_along_y(30, 2, -5, 1, 0.2, 0.3), drawn_curve(obj, 8)).max() < 0.01
    assert 4 * 5 <= len(control_points(obj)) <= 8 * 5


def test_a_radius_of_0_is_a_straight_shot():
    obj, _ = add_spiral(radius=0)
    assert not drawn_curve(obj)[:, ::2].any()
    assert position_at(bake(obj)[0], 25) == pytest.approx((0, 15, 0), abs=1e-5)


def test_the_curve_follows_a_moved_end_a_moved_parent_and_a_moved_guide():
    obj, spiral = add_spiral(radius=0)
    spiral.target.location = (5, 20, 1)
    spiral.launcher.parent = mech = empty("Mech")
    update()
    mech.location.x = -3
    update()
    assert ends_of(obj) == near((-3, 0, 0), (5, 20, 1))
    spiral.guide = poly_curve("Guide", [(-3, 0, 0), (0, 10, 0), (5, 20, 1)])
    spiral.guide.data.splines[0].points[1].co.z = 8
    update()
    assert drawn_curve(obj)[:, 2].max() == pytest.approx(8, abs=0.2)


def test_moving_the_curve_object_leaves_it_between_its_ends():
    obj, _ = add_spiral()
    obj.location, obj.scale = (4, 4, 4), (2, -1, 1)
    update()
    assert ends_of(obj) == near((0, 0, 0), (0, 30, 0))


@pytest.mark.parametrize("hidden", [False, True])
def test_it_joins_launch_frame_to_hit_frame_whatever_the_current_frame(scene, hidden):
    obj, spiral = add_spiral()
    animate(spiral.launcher, "location", {1: (0, 0, 0), 101: (0, 0, 10)})
    animate(spiral.target, "location", {1: (0, 30, 0), 101: (100, 30, 0)})
    spiral.target.hide_viewport = hidden
    scene.frame_set(77)
    spiral.launch_frame, spiral.hit_frame = 11, 41
    assert ends_of(obj) == near((0, 0, 1), (40, 30, 0))
    assert (scene.frame_current, len(bpy.data.scenes)) == (77, 1)
    assert spiral.launcher.location.z == pytest.approx(7.6)
    animate(spiral.target, "location", {41: (9, 9, 9)})
    update()
    assert ends_of(obj)[1] == pytest.approx((9, 9, 9))


def test_reading_other_frames_keeps_a_pose_that_is_not_keyed_yet():
    _, spiral = add_spiral()
    animate(spiral.target, "location", {1: (0, 30, 0), 101: (100, 30, 0)})
    bpy.context.scene.frame_set(5)
    spiral.target.location.z = 7
    update()
    spiral.hit_frame = 60
    update()
    assert spiral.target.matrix_world.translation.z == 7


def test_playback_and_rendering_never_touch_the_curve(scene, monkeypatch, tmp_path):
    obj, spiral = add_spiral()
    animate(spiral.target, "location", {1: (0, 30, 0), 101: (100, 30, 0)})
    scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 1, False
    scene.render.resolution_percentage, scene.frame_end = 1, 3
    scene.render.filepath = str(tmp_path / "frame")
    update()
    before, writes = control_points(obj), []
    monkeypatch.setattr(live, "write_bezier", lambda *arguments: writes.append(arguments))
    for frame in range(1, 60, 7):
        scene.frame_set(frame)
        update()
    assert not writes
    monkeypatch.undo()
    bpy.ops.render.render(animation=True)
    update()
    assert (control_points(obj) == before).all()


def test_a_hand_edit_pauses_the_curve_is_flown_and_goes_with_reset():
    obj, spiral = add_spiral()
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.object.mode_set(mode="OBJECT")
    assert not is_edited(obj)
    point = obj.data.splines[0].bezier_points[12]
    for name in ("co", "handle_left", "handle_right"):
        getattr(point, name).z += 4
    edited = control_points(obj)
    spiral.turns = 9
    spiral.target.location.x = 5
    update()
    assert (control_points(obj) == edited).all()
    (missile,) = bake(obj)
    flown = np.array([position_at(missile, frame) for frame in range(1, 50)])
    assert distances_to(drawn_curve(obj, 64), flown).max() < 0.01 and flown[:, 2].max() > 2
    bpy.ops.encounter.reset_spiral()
    assert len(control_points(obj)) > 36 and ends_of(obj)[1] == pytest.approx((5, 30, 0))


def test_a_linked_duplicate_gets_a_curve_of_its_own():
    obj, _ = add_spiral()
    before = control_points(obj)
    bpy.ops.object.duplicate(linked=True)
    bpy.context.object.encounter.spiral.turns = 9
    assert (control_points(obj) == before).all() and not is_edited(obj)
    assert len(control_points(bpy.context.object)) > len(before)


def test_ends_in_one_place_get_a_sentence_and_leave_nothing_behind():
    select(empty("A"), empty("B"))
    before = data_counts()
    with pytest.raises(RuntimeError, match="'A' and 'B' are in one place"):
        bpy.ops.encounter.add_spiral()
    assert data_counts() == before


def test_a_deleted_target_keeps_the_curve_and_gets_a_sentence(scene):
    obj, spiral = add_spiral()
    before = control_points(obj)
    delete(spiral.target)
    spiral.radius = 3
    assert (control_points(obj) == before).all()
    with pytest.raises(EncounterError, match="lost its target"):
        preview_of(bpy.context, obj)
    with pytest.raises(RuntimeError, match="'Spiral' has lost its target"):
        bake(obj)
    spiral.target = empty("Next", (9, 0, 0))
    assert ends_of(obj)[1] == pytest.approx((9, 0, 0))


def test_the_preview_draws_every_path_once_and_names_those_that_pass_through_a_wall():
    cube("Pillar", (1, 7.5, 0), (0.5, 0.1, 0.5))
    obj, _ = add_spiral(radius=1, count=4, radius_variation=0, turns_variation=0)
    drawing = gizmos.OVERLAY.drawing(bpy.context, obj)
    assert gizmos.OVERLAY.drawing(bpy.context, obj) is drawing
    assert sum((~lines.segments[:, 0].any(axis=1)).sum() for lines in drawing.lines) == 4
    strikes = preview_of(bpy.context, obj).strikes
    assert describe_strikes(strikes, stopping=False) == "Missile 1 passes through Pillar"


@pytest.mark.parametrize("hit_surface", [False, True])
def test_the_warning_about_walls_covers_missiles_past_those_that_are_drawn(hit_surface):
    """The launcher slides behind the wall after 220 missiles have left, and before the next 20."""
    cube("Wall", (20, 2, 0), (20, 0.1, 20))
    launcher, target = empty("Launcher"), cube("Target", (0, 30, 0))
    animate(launcher, "location", {1: (0, 0, 0), 111: (0, 0, 0), 112: (20, 0, 0)})
    volley = {"count": 20, "salvos": 12, "salvo_interval": 10.5, "stagger": 0, "radius": 0.5}
    obj, _ = add_spiral(launcher, target, hit_frame=9, hit_surface=hit_surface, **volley)
    preview = preview_of(bpy.context, obj)
    assert preview.is_final and sorted(preview.strikes) == [*range(220, 240)]
    assert [*preview.flights] == [*range(200), *range(220, 240)]


def test_presets_size_themselves_to_the_shot_and_replace_each_other_whole():
    obj, spiral = add_spiral(target=(0, 200, 0))
    counts = {}
    for name in ("Swarm", "Corkscrew", "Double Helix", "Mortar"):
        apply_preset(name)
        counts[name] = spiral.count
    assert counts["Swarm"] > 12 and (counts["Corkscrew"], counts["Double Helix"]) == (1, 2)
    assert drawn_curve(obj)[:, 2].max() == pytest.approx(90, rel=0.01) and spiral.wander == 0


def test_the_users_own_preset_is_saved_and_comes_back(tmp_path, monkeypatch):
    monkeypatch.setenv("BLENDER_USER_SCRIPTS", str(tmp_path))
    _, spiral = add_spiral(count=7, turns=-2.5, roll="BANK")
    bpy.ops.encounter.spiral_preset_add(name="Mine")
    assert list(tmp_path.rglob("Mine.py"))
    apply_preset("Mortar")
    assert bpy.ops.encounter.spiral_preset_add(name="Mine") == {"CANCELLED"}  # never replaced
    apply_preset("Mine")
    assert (spiral.count, spiral.turns, spiral.roll, spiral.gravity) == (7, -2.5, "BANK", 0)


def test_a_constraint_on_the_curve_object_leaves_it_between_its_ends():
    obj, stored = add_spiral()
    animate(anchor := empty("Anchor"), "location", {1: (1, 0, 0), 60: (5, 0, 0)})
    obj.constraints.new("COPY_LOCATION").target = anchor
    stored.turns = 3
    obj.constraints[0].influence = 0.5
    bpy.context.view_layer.update()
    assert_allclose(control_points(obj)[[0, -1]], [(0, 0, 0), (0, 30, 0)], atol=1e-4)


def test_a_radius_beyond_float32_leaves_the_curve_whole():
    obj, _ = add_spiral(radius=float("inf"))
    assert np.isfinite(control_points(obj)).all()
