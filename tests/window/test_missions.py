"""A mission in a real viewport: its marks, the ways through, and a playtest that is won."""

import bpy
from support.levels_scenes import guard, two_doors, with_stops
from support.playing import hold, start_playtest
from support.scenes import animate, cube, position_at
from support.window import count_color

from encounter_kit.blender_addon.live.answers import answers
from encounter_kit.blender_addon.live.scheduler import running_jobs
from encounter_kit.blender_addon.viewport.drawing import ACCENT, CAUTION
from encounter_kit.blender_addon.viewport.overlays import running_tool
from encounter_kit.core.plans.colormap import COLORMAP


def notes():
    return [note.text for note in running_tool.drawing.notes] if running_tool.drawing else []


def test_the_stops_the_tightest_place_and_the_ways_through_show(ui):
    stored = bpy.context.scene.encounter
    two_doors().location.y = 4.5
    south = guard((0, -4.5, 0), name="Sentry", angle=1.5)
    turns = {1: (0, 0, 1.57), 60: (0, 0, -1.57), 140: (0, 0, 1.57)}
    animate(south, "rotation_euler", turns, "CONSTANT")
    with_stops((-4, 3, 0))
    stored.exposure_shown, stored.route_margin, stored.use_live = "WAYS_THROUGH", 0.5, True
    yield from ui.open_panels("Stealth", "Route")
    yield from ui.look(at=(2, 0, 0), distance=20, tilt=25)
    live = answers(bpy.context.scene.session_uid)
    yield from ui.wait_until(lambda: live.difficulty.result is not None)

    shot = yield from ui.screenshot("ways_live")

    assert all(
        count_color(shot, color) > 100 for color in (ACCENT, CAUTION, COLORMAP[0], COLORMAP[-1])
    )


def test_a_playtest_leads_from_stop_to_goal_and_compares_the_win(ui):
    scene, stored = bpy.context.scene, bpy.context.scene.encounter
    cube("Floor", (0, 0, -0.1), (14, 8, 0.2))
    player = stored.player = cube("Hero", (0, 0, 0.9), (0.5, 0.5, 1.8))
    stored.route_goal = cube("Exit", (3, 0, 0.5))
    with_stops((-2, 0, 0))
    yield from ui.look(distance=14)
    session = yield from start_playtest(ui)
    progress = session.run.encounter.progress

    yield from hold(ui, ["D"], until=lambda: session.run.player.feet[0] > 2.1)
    shot = yield from ui.screenshot("playtest_next_stop")
    assert "Stop 1 of 1: Stop 1, 4 m away" in notes() and count_color(shot, ACCENT) > 200
    yield from hold(ui, ["A"], until=lambda: progress.deeds)
    assert notes()[1].startswith("Goal: Exit")
    yield from hold(ui, ["D"], until=lambda: "best unseen route" in " ".join(notes()))
    yield from ui.screenshot("playtest_win")

    # 2 m to the stop, and back to within 0.55 m of the exit's side, at 3 m/s.
    assert notes()[1] == f"You win, in {session.run.encounter.time:.1f} s"
    assert notes()[2].startswith("The best unseen route takes 2.0 s: you were")
    assert notes()[2].endswith("s slower")
    yield from ui.press("RET")
    yield from ui.wait_until(lambda: not running_jobs)
    assert abs(position_at(player, scene.frame_end)[0] - 1.95) < 0.06
