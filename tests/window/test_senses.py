"""The meter over a guard's head, its hearing and alarm, and a sector over concealing floor."""

import bpy
import numpy as np
from support.playing import add_at, hold, start_playtest
from support.scenes import animate, cube, plane, select
from support.simulation_scenes import events
from support.window import count_color

from encounter_kit.blender_addon.live.scheduler import running_jobs
from encounter_kit.blender_addon.viewport.drawing import ACCENT, ALERT, CAUTION

ops = bpy.ops.encounter


def yard(ui, *places):
    """A player, and guards that stand at `places` and face -Y."""
    cube("Ground", (0, 0, -0.1), (30, 30, 0.2))
    player, guards = add_at(ui, "player", (0, -6, 0)), []
    for place in places:
        guards.append(add_at(ui, "guard", place))
        path = guards[-1].encounter.patrol.path
        bpy.data.objects.remove(path)
        guards[-1].rotation_euler.z, guards[-1].encounter.chaser.enabled = 0, False
    return player, guards


def over_head(ui, shot, guard):
    x, y = np.round(ui.pixel((*guard.matrix_world.translation[:2], 1.8))).astype(int)
    return shot[y : y + 50, x - 22 : x + 22]


def test_the_meters_show_in_playback_and_the_rings_drag(ui):
    player, (near, middle, far) = yard(ui, (0, -1, 0), (-5, 0.5, 0), (5.5, 3, 0))
    animate(player, "location", {1: (0, -6, 0), 60: (0.01, -6, 0)})
    near.encounter.sector.alarm_radius, far.encounter.sector.radius = 4.9, 12
    near.encounter.sector.hearing_radius, far.encounter.sector.notice_time = 3, 4
    cube("Crate", (2.5, -8, 0.5), (1.5, 1, 1))
    for preset, at, size in (("TALL_GRASS", (-3, -7, 0), (3, 3)), ("SHADOW", (6.5, -5, 0), (3, 5))):
        ops.add_surface(preset=preset)
        select(plane("Patch", at, size))
        ops.tag_floor()
    ops.simulate()
    select(near)
    bpy.context.scene.frame_set(28)
    yield from ui.open_panels("Sector", "Suspicion", "Play", "Outcome")
    yield from ui.look(at=(1.5, -3, 0), distance=24, tilt=48, turn=0)
    shot = yield from ui.screenshot("senses")

    assert count_color(over_head(ui, shot, near), ALERT) > 300
    assert count_color(over_head(ui, shot, middle), CAUTION) > 100
    assert count_color(over_head(ui, shot, far), CAUTION) == 0
    assert count_color(shot, ACCENT, 0.15) > 100

    behind = np.array([np.sin(np.radians(125)), -np.cos(np.radians(125)), 0])
    yield from ui.drag((0, -1, 0) + 3 * behind, (0, -1, 0) + 4 * behind)
    assert abs(near.encounter.sector.hearing_radius - 4) < 0.06


def test_a_run_past_guards_that_hear_is_kept_and_simulates_to_the_same_events(ui):
    _, (guard, friend) = yard(ui, (1, 0, 0), (5, 4, 0))
    guard.rotation_euler.z = friend.rotation_euler.z = np.pi
    select(friend)
    ops.guard_preset(preset="DOG")
    friend.encounter.sector.hearing_radius = 0
    yield from ui.look(at=(1, -1, 0), distance=18)

    session = yield from start_playtest(ui)
    live = session.run.encounter
    yield from hold(ui, ["W"], until=lambda: live.tally.suspicions)
    yield from ui.wait_until(lambda: live.tally.catches)
    shot = yield from ui.screenshot("senses-playtest")
    assert count_color(over_head(ui, shot, guard), ALERT) > 300
    yield from ui.press("RET")
    yield from ui.wait_until(lambda: not running_jobs)

    kept = events()
    assert [kind for kind, _, _ in kept][:3] == ["suspicious", "spotted", "alerted"]
    ops.simulate()
    assert events() == kept
