"""A baked volley in the Timeline, the Outliner and the viewport."""

import tempfile
from pathlib import Path

import bpy
import numpy as np
from support.missiles_scenes import add_spiral, apply_preset, bake, key_progress, outputs
from support.scenes import evaluated_at, position_at, select
from support.window import count_color


def area_of(ui, kind):
    return next(area for area in ui.window.screen.areas if area.type == kind)


def leave_full_screen(ui):
    with ui.in_viewport():
        bpy.ops.screen.screen_full_area()
    yield from ui.settle()


def test_moving_all_keys_in_the_timeline_takes_the_ribbons_along(ui):
    yield from leave_full_screen(ui)
    obj, _ = add_spiral(count=2)
    with ui.in_viewport():
        missile = bake(obj)[1]
        bpy.ops.object.select_all(action="SELECT")
    before = position_at(missile, 30)
    timeline = area_of(ui, "DOPESHEET_EDITOR")
    yield from ui.move((timeline.x + 400, timeline.y + 15))
    for key in ("A", "G"):
        yield from ui.press(key)
    for key, digit in (("ONE", "1"), ("TWO", "2")):
        yield from ui.event(key, "PRESS", unicode=digit)
    yield from ui.press("RET")
    yield from ui.settle()

    head = evaluated_at(outputs(obj, "Trails", "MESH")[1], 42).data.vertices[1].co.copy()
    assert np.allclose(position_at(missile, 42), before, atol=1e-4)
    assert np.allclose(head, before, atol=1e-3)
    yield from ui.look(at=(0, 15, 0), distance=25, tilt=70, turn=80)
    yield from ui.screenshot("ribbons")


def test_a_new_volley_arrives_folded_and_its_smoke_shows_in_solid_shading(ui):
    yield from leave_full_screen(ui)
    bpy.context.scene.collection.children.link(own := bpy.data.collections.new("Mine"))
    own.objects.link(bpy.data.objects.new("Prop", None))
    obj, spiral = add_spiral((-10, 0, 2), (10, 0, 2), trail_style="SMOKE", impact="BLAST")
    with ui.in_viewport():
        apply_preset("Swarm")
        spiral.count, spiral.stagger, spiral.trail_color = 8, 2, (0, 1, 0)
        bake(obj)[2].encounter.note.end_frame = 50
    bpy.context.scene.frame_set(55)
    yield from ui.look(at=(3, 0, 3), distance=26, tilt=80)
    yield from ui.open_panels("Spiral", "Notes", "Launch", "Flight", "Model", "Trails", "Impacts")
    outliner = area_of(ui, "OUTLINER")
    yield from ui.wait_until(lambda: not outliner.spaces.active.filter_text)
    shot = yield from ui.screenshot("smoke")
    assert count_color(shot, (0, 0.7, 0), 0.25) > 3000

    region = next(region for region in outliner.regions if region.type == "WINDOW")
    with bpy.context.temp_override(window=ui.window, area=outliner, region=region):
        bpy.ops.outliner.select_box(xmin=0, xmax=region.width, ymin=0, ymax=region.height)
        rows = {block.name for block in bpy.context.selected_ids if block.id_type != "SCENE"}
    assert rows == {"Mine", "Prop", "Spiral Missiles", "Launcher", "Target", "Spiral"}, rows

    missile = spiral.output.objects[2]
    place = missile.matrix_world.translation.copy()
    with tempfile.TemporaryDirectory() as folder, ui.in_viewport():
        for name in ("shot.fbx", "shot.abc")[: 1 + bpy.app.build_options.alembic]:
            bpy.ops.encounter.export_shot(filepath=f"{folder}/{name}")
            assert Path(folder, name).stat().st_size > 100_000
    assert missile.matrix_world.translation == place and bpy.context.scene.frame_current == 55

    key_progress(obj, {1: 0, 60: 1})
    spiral.use_eject = True
    select(missile)
    yield from ui.settle()
    yield from ui.screenshot("notes")
