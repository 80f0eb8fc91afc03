"""The three views of a playtest, its keys, and the cutaway."""

import bpy
import numpy as np
from mathutils import Vector
from support.playing import add_at, camera_of, hold, load_dungeon, start_playtest
from support.scenes import cube, empty, position_at, select
from support.simulation_scenes import arena, events
from support.window import count_color

from encounter_kit.blender_addon.live.scheduler import running_jobs
from encounter_kit.blender_addon.scene.preferences import ADD_ON
from encounter_kit.blender_addon.viewport import drawing

HALL = 9.998  # the height of the dungeon's middle storey


def view_state(ui):
    space, view = ui.space, ui.space.region_3d
    return (
        np.round(view.view_matrix, 3).tolist(),  # a cut moves it by a millionth
        (view.view_perspective, round(view.view_distance, 3), view.is_orthographic_side_view),
        (space.lens, space.clip_start, space.show_gizmo, space.overlay.show_cursor),
        [(obj.hide_get(), obj.select_get()) for obj in bpy.context.scene.objects],
        view.use_clip_planes,
    )


def wait_for_the_end(ui):
    yield from ui.wait_until(lambda: not running_jobs and not len(ui.window.modal_operators))
    yield from ui.redraw()


def look_by(ui, right, up):
    yield from ui.move(ui.mouse)
    yield from ui.move(np.add(ui.mouse, (right, up)))
    yield from ui.settle()


def test_the_dungeon_is_played_in_first_person_with_a_jump(ui):
    scene = bpy.context.scene
    load_dungeon(ui)
    cube("Barrier", (0, 16.5, HALL + 0.3), (9, 0.4, 0.6))
    add_at(ui, "guard", (1, 28, HALL))
    player = add_at(ui, "player", (0, 14, HALL + 1))
    player.rotation_euler.z = np.pi
    scene.frame_end, scene.encounter.playtest_view = 24, "FIRST_PERSON"
    scene.encounter.use_cutaway = True
    with ui.in_viewport():
        bpy.ops.view3d.view_axis(type="TOP")
    yield from ui.wait_until(lambda: ui.space.region_3d.use_clip_planes)
    before = view_state(ui)

    session = yield from start_playtest(ui)
    walker = session.run.player
    yield from hold(ui, ["W"], until=lambda: walker.feet[1] > 15.95)
    eye, ahead = camera_of(ui)
    np.testing.assert_allclose([*eye[:2], *ahead], [0, 16, 0, 1, 0], atol=0.02)
    assert 1.55 < eye[2] - HALL < 1.75
    assert player.hide_get() and not ui.space.region_3d.use_clip_planes

    yield from ui.event("W", "PRESS")
    yield from ui.press("SPACE")
    yield from hold(ui, ["W"], until=lambda: walker.feet[1] > 17.5)
    yield from ui.wait_until(lambda: walker.feet[2] < HALL + 0.01)
    assert abs(max(step[2] for step in session.run.track) - HALL - 1) < 0.05
    yield from ui.screenshot("first_person")

    yield from look_by(ui, 300, -40)
    _, ahead = camera_of(ui)
    assert ahead[0] > 0.5 and ahead[2] < 0
    start = walker.feet
    yield from hold(ui, ["W"], until=lambda: walker.feet[0] > 0.3)
    assert abs(np.cross(walker.feet - start, ahead)[2]) < 0.01

    yield from ui.press("RET")
    yield from wait_for_the_end(ui)
    assert view_state(ui) == before
    np.testing.assert_allclose(position_at(player, scene.frame_end), walker.feet, atol=2e-3)
    kept = events()
    bpy.ops.encounter.simulate()
    assert events() == kept


def test_from_behind_the_camera_stays_in_the_room_and_the_view_comes_back(ui):
    scene = bpy.context.scene
    cube("Room", (0, -4, 1.25), (6, 12, 2.5))
    player = add_at(ui, "player", (0, 0, 0))
    scene.encounter.playtest_view = "THIRD_PERSON"
    ui.space.lock_object = empty("Focus", (1, 1, 0))
    yield from ui.look(distance=15, ortho=True)
    before = view_state(ui)

    session = yield from start_playtest(ui)
    walker = session.run.player
    yield from ui.settle(6)
    assert 1.7 < camera_of(ui)[0][1] < 1.95 and not player.hide_get()
    yield from hold(ui, ["S"], until=lambda: walker.feet[1] > 1.69)
    assert camera_of(ui)[0][1] < 1.95 and player.hide_get()
    yield from hold(ui, ["W"], until=lambda: walker.feet[1] < -1.5)
    yield from look_by(ui, 0, -250)
    assert 2.2 < camera_of(ui)[0][2] < 2.45

    scene.encounter.use_cutaway = True
    yield from ui.wait_until(lambda: camera_of(ui)[0][2] > 4)
    scene.encounter.use_cutaway = False
    yield from ui.press("V")
    assert ui.space.region_3d.view_perspective == "ORTHO"
    yield from ui.press("V")
    yield from ui.press("ESC")
    yield from wait_for_the_end(ui)
    assert view_state(ui) == before and ui.space.lock_object.name == "Focus"


def test_keys_follow_the_preferences_and_the_view_follows_the_keymap(ui):
    arena((0, 0, 0))
    select(crate := cube("Crate", (5, 5, 0.5)))
    yield from ui.look(distance=20)
    before, view = view_state(ui), ui.space.region_3d
    stored = bpy.context.preferences.addons[ADD_ON].preferences
    items = bpy.context.window_manager.keyconfigs.user.keymaps["3D View"].keymap_items
    orbit = items.new("view3d.view_orbit", "F7", "PRESS", head=True)
    orbit.properties.type = "ORBITLEFT"
    items.new("view3d.rotate", "RIGHTMOUSE", "PRESS", alt=True, head=True)
    stored.key_back_1 = "K"
    try:
        session = yield from start_playtest(ui)
        walker = session.run.player
        yield from ui.press("S")
        yield from ui.press("X")
        assert not walker.feet.any()
        yield from hold(ui, ["K"], until=lambda: walker.feet[1] < -0.1)
        yield from hold(ui, ["Q"], until=lambda: walker.feet[0] < -0.1)

        turns = [view.view_rotation.copy()]
        yield from ui.press("F7")
        turns.append(view.view_rotation.copy())
        yield from ui.event("RIGHTMOUSE", "PRESS", alt=True)
        yield from ui.move(ui.mouse + 60, alt=True)
        yield from ui.event("RIGHTMOUSE", "RELEASE", alt=True)
        assert turns[0] != turns[1] != view.view_rotation
        yield from ui.event("WHEELUPMOUSE", "PRESS")
        yield from ui.settle()
        assert view.view_distance < 20
        yield from ui.click(ui.pixel(walker.feet + np.array([0, 0, 1])))
        assert not any(obj.select_get() for obj in bpy.context.scene.objects)
        yield from ui.press("ESC")
    finally:
        stored.property_unset("key_back_1")
        items = bpy.context.window_manager.keyconfigs.user.keymaps["3D View"].keymap_items
        for added in [item for item in items if item.is_user_defined]:
            items.remove(added)
    yield from wait_for_the_end(ui)
    assert view_state(ui) == before and crate.select_get()


def painted(obj, color):
    obj.color = (*color, 1)
    return obj


def test_the_cutaway_hides_what_is_above_the_player_or_a_storey(ui):
    scene, view = bpy.context.scene, ui.space.region_3d
    shading = ui.space.shading
    shading.light, shading.color_type = "FLAT", "OBJECT"
    for height, color in ((0, (1, 0, 0)), (3, (0, 1, 0)), (6, (0, 0, 1))):
        painted(cube(f"Floor {height}", (0, 0, height - 0.1), (12, 12, 0.2)), color)
    painted(cube("Wall", (-4, -2, 1.4), (0.1, 4, 2.8)), (1, 0, 0))
    add_at(ui, "guard", (-4, 4, 3))
    player = add_at(ui, "player", (4, 4, 0))
    yield from ui.look(tilt=0, distance=20, ortho=True)
    start = view_state(ui)

    def shown(cut):
        """The floor that is seen from above, once the view is cut at that height."""
        planes = view.clip_planes
        yield from ui.redraw()
        yield from ui.wait_until(lambda: any(abs(plane[3] - cut) < 0.02 for plane in planes))
        shot = yield from ui.screenshot()
        return int(ui.color_at(shot, (4.5, -4.5, 0)).argmax()), count_color(shot, drawing.PATH) > 50

    scene.encounter.use_cutaway = True
    assert (yield from shown(1.944)) == (0, False)
    shot, (x, y) = (yield from ui.screenshot()), ui.pixel((-4, -2, 0)).astype(int)
    assert count_color(shot[y - 20 : y + 20, x - 8 : x + 8], drawing.INK, 0.15) > 30
    yield from ui.click(ui.pixel((4.5, -4.5, 0)))
    assert bpy.context.view_layer.objects.active.name == "Floor 0"
    select(player)
    player.location += Vector((0, 0, 3))
    assert (yield from shown(4.944)) == (1, True)
    scene.encounter.cutaway_storey = 1
    assert (yield from shown(1.944)) == (0, False)
    scene.encounter.cutaway_storey = 9
    assert (yield from shown(7.944))[0] == 2
    yield from ui.open_panels("Play", "Cutaway")
    yield from ui.screenshot("cutaway_panel")

    scene.encounter.use_cutaway = False
    yield from ui.wait_until(lambda: not view.use_clip_planes)
    assert view_state(ui) == start

    with ui.in_viewport():
        bpy.ops.view3d.clip_border(xmin=300, xmax=900, ymin=200, ymax=700)
    own = [plane[:] for plane in view.clip_planes]
    for is_on in (True, False):
        scene.encounter.use_cutaway = is_on
        yield from ui.redraw()
    assert view.use_clip_planes and [plane[:] for plane in view.clip_planes] == own


def test_the_mouse_turns_the_view_as_far_whatever_the_line_width(ui):
    arena()
    bpy.context.scene.encounter.playtest_view = "FIRST_PERSON"
    preferences, turns, widths = bpy.context.preferences, [], []
    try:
        for preferences.view.ui_line_width in ("THIN", "THICK"):
            yield from start_playtest(ui)
            yield from ui.settle()
            yield from look_by(ui, 200, 0)
            turns.append(np.arccos(-camera_of(ui)[1][1]))
            widths.append(preferences.system.pixel_size)
            yield from ui.press("ESC")
            yield from wait_for_the_end(ui)
    finally:
        preferences.view.ui_line_width = "AUTO"
    assert widths[0] < widths[1]
    assert abs(turns[0] - turns[1]) < 1e-3 and abs(turns[0] - 0.5) < 0.05
