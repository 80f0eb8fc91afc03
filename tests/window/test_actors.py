"""Playtest with simulated keys, and the chaser's handles."""

import bpy
import numpy as np
from support.playing import hold, start_playtest
from support.scenes import (
    animate,
    cube,
    data_counts,
    empty,
    evaluated_at,
    key_dump,
    poly_curve,
    position_at,
    select,
)
from support.simulation_scenes import arena, cast_as, events
from support.window import count_color

from encounter_kit.blender_addon.actors.gizmos import OVERLAYS
from encounter_kit.blender_addon.live.scheduler import running_jobs
from encounter_kit.blender_addon.viewport import drawing


def test_a_played_run_is_kept_and_simulates_to_the_same_events(ui):
    scene = bpy.context.scene
    arena(seconds=1)
    player = scene.encounter.player = cube("Hero", (-4, 0, 0.9), (0.5, 0.5, 1.8))
    cube("Wall", (3, 0, 1), (0.2, 8, 2))
    cube("Step", (0, 0, 0.1), (1, 8, 0.2))
    cast_as(cube("Turret", (0, 7, 0.75), (0.6, 0.6, 1.5)), "turret", use_lead=True, bullet_speed=9)
    chaser = cast_as(cube("Chaser", (1.5, -1.7, 0.4), (0.8, 0.8, 0.8)), "chaser")
    path = poly_curve("Path", [(-6, -5, 0), (4, -5, 0)])
    cast_as(cube("Guard", (0, 0, 0.9), (0.5, 0.5, 1.8)), "patrol", path=path)
    # From here the world's +X is up the screen.
    yield from ui.look(distance=22, turn=-90)
    ui.mark_undo()

    session = yield from start_playtest(ui)
    walker, live = session.run.player, session.run.encounter
    yield from hold(ui, ["W"], until=lambda: walker.feet[0] > 2.59 and live.tally.catches)
    np.testing.assert_allclose(walker.feet, [2.6, 0, 0], atol=1e-3)
    np.testing.assert_allclose(player.matrix_world.translation, [2.6, 0, 0.9], atol=2e-3)
    yield from ui.event("C", "PRESS")
    yield from hold(ui, ["LEFT_ARROW"], until=lambda: walker.feet[1] > 0.5 and live.tally.hits)
    shot = yield from ui.screenshot("playtest")
    assert count_color(shot, drawing.ALERT) > 100
    ring = OVERLAYS[0].drawing(bpy.context, chaser).lines[0].segments.reshape(-1, 3)
    np.testing.assert_allclose(ring.mean(axis=0)[:2], chaser.matrix_world.translation.xy, atol=1e-3)
    yield from ui.press("RET")
    yield from ui.wait_until(lambda: not running_jobs)

    played = [(e.kind.lower(), live.actors[e.actor].name, 1 + e.time * 24) for e in live.events]
    kept, chaser_keys = events(), key_dump(chaser)
    assert [event[:2] for event in kept] == [event[:2] for event in played]
    assert {kind for kind, _, _ in kept} >= {"spotted", "fired", "hit", "caught"}
    assert scene.frame_end > 50 and scene.frame_current == 1
    assert evaluated_at(player, scene.frame_end)["crouch"] == 1
    np.testing.assert_allclose(position_at(player, scene.frame_end)[:2], walker.feet[:2], atol=1e-3)

    bpy.ops.encounter.simulate()
    assert events() == kept
    assert key_dump(chaser) == chaser_keys

    select(chaser)
    scene.frame_set(30)
    yield from ui.open_panels("Play", "Chaser", "Outcome")
    yield from ui.screenshot("simulated")
    with ui.in_viewport():
        bpy.ops.ed.undo()
    assert bpy.data.objects["Hero"].animation_data is None


def test_esc_leaves_the_scene_as_it_was_and_a_ring_is_dragged(ui):
    scene = bpy.context.scene
    player = arena((0, -4, 0), seconds=8)
    animate(player, "location", {1: (0, -4, 0), 20: (3, -4, 0)}, "BEZIER")
    door = cube("Door", (5, 0, 1), (0.2, 2, 2))
    animate(door, "location", {1: (5, 0, 1), 40: (5, 3, 1)})
    guard = cast_as(empty("Guard"), "patrol", path=poly_curve("Path", [(-5, 3, 0), (5, 5, 0)]))
    cast_as(cast_as(guard, "turret"), "chaser")
    chaser = cast_as(empty("Chaser"), "chaser")
    bpy.ops.encounter.simulate()
    scene.frame_set(7)
    yield from ui.look(distance=20)

    def state():
        rows = [
            (
                key_dump(obj),
                np.array(obj.matrix_world).tolist(),
                [*obj.keys()],
                len(obj.constraints),
            )
            for obj in scene.objects
        ]
        return repr(rows), data_counts(), events(), scene.frame_current_final, scene.frame_end

    before = state()
    session = yield from start_playtest(ui)
    yield from hold(ui, ["W", "C"], until=lambda: chaser.matrix_world.translation.y < -0.2)
    assert door.matrix_world.translation.y > 1
    yield from ui.press("R")
    assert session.run.player.feet[1] == -4
    yield from ui.press("ESC")
    assert not running_jobs
    assert state() == before

    yield from ui.drag((2, 0, 0), (4, 0, 0))
    assert abs(chaser.encounter.chaser.detect_radius - 4) < 0.1
    select(guard)
    bpy.ops.encounter.clear_bake()
    yield from ui.open_panels("Play", "Patrol", "Round", "Chaser", "Pursuit", "Turret", "Bullets")
    shot = yield from ui.screenshot("roles")
    assert min(count_color(shot, color) for color in (drawing.CAUTION, drawing.PATH)) > 100
