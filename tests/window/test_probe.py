"""The probe's overlay and handles."""

import bpy
import numpy as np
from support.scenes import cube, plane, select
from support.window import count_color

from encounter_kit.blender_addon.probes.reading import live_reading
from encounter_kit.blender_addon.viewport import drawing


def test_the_probe_is_drawn_and_each_tip_drags_and_undoes(ui):
    plane(size=(12, 12))
    with ui.in_viewport():
        bpy.ops.encounter.add_probe()
    yield from ui.look(at=(0.8, 0.5, 0.5), distance=7, tilt=62, turn=20)
    yield from ui.open_panels("Probe", "Show")
    shot = yield from ui.screenshot("probe")
    for color in (drawing.ALERT, drawing.CALM, drawing.ACCENT):
        assert count_color(shot, color) > 200
    assert np.allclose(ui.color_at(shot, (0, 0, 1.85)), drawing.ACCENT[:3], atol=0.05)

    yield from ui.look(distance=10, tilt=0, ortho=True)
    for name, goal in (("Probe A", (2, -1, 0)), ("Probe B", (-1, 2, 0))):
        start = tuple(bpy.data.objects[name].location)
        ui.mark_undo()
        yield from ui.drag(start, goal)
        assert np.allclose(bpy.data.objects[name].location, goal, atol=0.03)
        yield from ui.undo()
        assert tuple(bpy.data.objects[name].location) == start


def test_the_probes_options_and_its_engine_panel_are_drawn(ui):
    with ui.in_viewport():
        bpy.ops.encounter.add_probe()
    probe = bpy.data.objects["Probe"].encounter.probe
    probe.a.location, probe.b.location = (1.6, 0.2, 0.5), (0.3, 1.7, 0)
    probe.show_projection = probe.show_mirror = probe.show_distance = True
    probe.show_engine_cross = True
    stored = bpy.context.scene.encounter
    stored.engine, stored.engine_tripod = "UNREAL", "NONE"
    yield from ui.look(at=(0.8, 0.5, 0), distance=9, tilt=62, turn=70)
    yield from ui.open_panels("Probe", "In the Engine")
    shot = yield from ui.screenshot("probe_options")
    for color in (drawing.SAFE, drawing.PATH, drawing.CAUTION):
        assert count_color(shot, color) > 100


def test_a_hero_and_an_enemy_get_the_answer_in_words(ui):
    plane(size=(14, 14))
    with ui.in_viewport():
        bpy.ops.mesh.primitive_monkey_add(size=0.6, location=(0, 0, 0.3))
        hero, enemy = bpy.context.object, cube("Enemy", (2, -3, 1.3), (0.4, 0.4, 0.4))
        hero.name = "Hero"
        select(enemy, hero)
        bpy.ops.encounter.add_probe()
    yield from ui.look(at=(1.5, -1.5, 0.6), distance=9, tilt=60, turn=25)
    yield from ui.open_panels("Probe")
    shot = yield from ui.screenshot("probe_facing")
    assert min(count_color(shot, color) for color in (drawing.ALERT, drawing.CALM)) > 150

    yield from ui.drag((2, -3, 1.3), (-1, -3, 1.3))

    assert np.allclose(enemy.location, (-1, -3, 1.3), atol=0.05)
    assert live_reading(bpy.context, hero).verdict == "Enemy is in front of Hero, to the right"
