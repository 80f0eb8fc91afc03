"""The spiral's handle, overlay and panel, and its curve under a real drag."""

import tempfile

import bpy
import numpy as np
from support.missiles_scenes import add_spiral, apply_preset, control_points, tower_shot
from support.scenes import animate, cube, select
from support.window import count_color

from encounter_kit.blender_addon.missiles.flight.preview import preview_of
from encounter_kit.blender_addon.missiles.gizmos import ENCOUNTER_GGT_spiral
from encounter_kit.blender_addon.viewport.drawing import CALM, CAUTION
from encounter_kit.blender_addon.viewport.overlays import drawings


def test_the_radius_handle_drags_and_undoes_and_the_paths_show(ui):
    obj, spiral = add_spiral((-10, 0, 2), (10, 0, 2), radius=1, count=5)
    yield from ui.open_panels("Spiral", "Shape", "Volley")
    yield from ui.look(at=(3, 0, 2), distance=26, tilt=70, turn=40)
    shot = yield from ui.screenshot("spiral")
    assert count_color(shot, CALM, 0.15) > 1500 and count_color(shot, CAUTION, 0.15) > 100

    (handle,) = ENCOUNTER_GGT_spiral.handles(bpy.context, obj)
    ui.mark_undo()
    yield from ui.drag(handle.position, handle.position + 2 * handle.axis)
    assert abs(spiral.radius - 3) < 0.1
    assert abs(np.abs(control_points(obj)[:, 1]).max() - 3) < 0.3
    yield from ui.undo()
    obj = bpy.data.objects["Spiral"]
    assert obj.encounter.spiral.radius == 1 and np.abs(control_points(obj)[:, 1]).max() < 1.01

    with tempfile.TemporaryDirectory() as folder:
        bpy.ops.wm.save_as_mainfile(filepath=f"{folder}/shot.blend")
        bpy.ops.wm.open_mainfile(filepath=f"{folder}/shot.blend", load_ui=True)
    yield from ui.redraw()
    assert count_color((yield from ui.screenshot()), CALM, 0.15) > 1500


def test_the_curve_follows_a_drag_of_an_animated_targets_parent_and_the_bake_is_one_undo(ui):
    carrier = cube("Carrier", (0, 0, 0))
    obj, spiral = add_spiral((-10, 0, 2), (10, 0, 2))
    spiral.target.parent = carrier
    animate(spiral.target, "location", {1: (10, -4, 2), 49: (10, 4, 2)})
    # Keyed on one axis, so that a stray evaluation of its animation would undo the drag.
    carrier.keyframe_insert("location", index=0, frame=1)
    select(carrier)
    yield from ui.look(at=(3, 0, 3), distance=34, tilt=70, turn=20)
    yield from ui.press("G")
    yield from ui.move(ui.mouse + np.array([60, 60]))
    yield from ui.settle()
    assert carrier.location.x > 0.5 and carrier.location.z > 0.5
    assert abs(control_points(obj)[-1, 2] - 2 - carrier.location.z) < 1e-4
    yield from ui.press("ESC")
    yield from ui.settle()
    assert np.allclose(control_points(obj)[-1], (10, 4, 2), atol=1e-4)

    cube("Wall", (2, 3, 1), (0.3, 3, 4))
    select(obj)
    with ui.in_viewport():
        apply_preset("Swarm")
        bpy.ops.encounter.bake_flight("INVOKE_DEFAULT", True)
    yield from ui.wait_until(lambda: spiral.output is not None)
    bpy.context.scene.frame_set(45)
    yield from ui.open_panels("Spiral", "Flight", "Model")
    assert count_color((yield from ui.screenshot("swarm")), CALM, 0.15) < 100
    yield from ui.undo()
    spiral = bpy.data.objects["Spiral"].encounter.spiral
    assert (spiral.count, spiral.output, len(bpy.data.armatures)) == (28, None, 0)


def corner_notes():
    return [note.text for drawing in drawings(bpy.context) for note in drawing.notes]


def test_detours_arrive_after_a_drag_and_never_during_it(ui):
    obj, spiral = tower_shot(cube("Tank", (0, 20, 1), (3, 3, 2)))
    spiral.count, spiral.misses = 12, 0.25
    assert corner_notes() == ["Working out the paths"]
    yield from ui.open_panels("Spiral", "Launch", "Hits and Misses")
    yield from ui.look(at=(0, 6, 4), distance=70, tilt=60, turn=60)
    yield from ui.wait_until(lambda: preview_of(bpy.context, obj).is_final)
    assert not preview_of(bpy.context, obj).strikes and not corner_notes()
    assert count_color((yield from ui.screenshot("detours")), CALM, 0.15) > 1500

    select(spiral.target)
    yield from ui.press("G")
    yield from ui.move(ui.mouse + np.array([40, 0]))
    assert not preview_of(bpy.context, obj).is_final
    yield from ui.press("ESC")
    yield from ui.wait_until(lambda: preview_of(bpy.context, obj).is_final)
    assert not preview_of(bpy.context, obj).strikes


def test_the_button_turns_detours_on_and_its_redo_panel_changes_the_count(ui):
    with ui.in_viewport():
        bpy.ops.ed.undo_push()
        bpy.ops.encounter.add_spiral("INVOKE_DEFAULT", True)
    yield from ui.press("F9")
    yield from ui.screenshot("redo")
    yield from ui.press("ESC")
    with ui.in_viewport():
        bpy.context.active_operator.count = 7
        bpy.ops.ed.undo_redo()
    spiral = bpy.data.objects["Spiral"].encounter.spiral
    assert (spiral.count, spiral.avoid_level, len(bpy.data.curves)) == (7, True, 1)
