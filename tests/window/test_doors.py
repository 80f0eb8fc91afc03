"""A key card, a locked door and a timed switch in a real viewport."""

import os
import unittest

import bpy
from support.heist import build_heist, lock_heist
from support.lockup import lockup
from support.playing import hold, start_playtest
from support.scenes import delete, select
from support.simulation_scenes import cast_as
from support.window import count_color

from encounter_kit.blender_addon.live.scheduler import running_jobs
from encounter_kit.blender_addon.viewport import overlays
from encounter_kit.blender_addon.viewport.drawing import ACCENT, ALERT, PATH


def words():
    drawings = overlays.drawings(bpy.context)
    return [line.text for one in drawings for line in (*one.labels, *one.notes)]


def shows(start):
    return lambda: any(text.startswith(start) for text in words())


def test_a_mission_is_shown_won_and_kept(ui):
    with ui.in_viewport():
        lockup()
    objects = bpy.data.objects
    select(objects["Gate"])
    yield from ui.open_panels("Encounter Kit", "Door", "Mission")
    yield from ui.look(at=(5.5, 0, 0.5), distance=11, tilt=40, turn=-20)
    shot = yield from ui.screenshot("mission_page")
    assert count_color(shot, ACCENT) > 50 and count_color(shot, PATH) > 50

    yield from ui.look(at=(5.5, 0, 0.5), distance=11, tilt=25)
    session = yield from start_playtest(ui)
    yield from ui.event("G", "PRESS")
    yield from hold(ui, ["E", "D"], until=shows("You win!"))
    assert {"Off", "Keys: Card"} <= {*words()} and "Card" not in words() and shows("Breaker: ")()
    assert session.run.encounter.distraction.place[1] < -5  # the way that the player faced
    yield from ui.press("RET")
    yield from ui.wait_until(lambda: not running_jobs)
    kinds = [event.kind for event in bpy.context.scene.encounter.events]
    assert kinds[:4] == ["taken", "on", "opened", "won"]
    assert not objects["Gate"].constraints and "Off" not in words()

    with ui.in_viewport():
        delete(objects["Card"])
    select(objects["Gate"])
    yield from ui.screenshot("mission_key_gone")
    assert "Locked for good: Card is gone" in words()


def test_a_click_on_a_finding_shows_its_place(ui):
    with ui.in_viewport():
        lockup()
        select()
        bpy.context.scene.cursor.location = 2, 0, 0
        bpy.ops.encounter.add_switch()
        delete(bpy.data.objects["Card"])
        bpy.ops.encounter.check_level()
    select()
    ui.turn_to("Mission")
    yield from ui.open_panels("Encounter Kit", "Check")
    yield from ui.look(at=(40, 0, 0), distance=60, tilt=40)
    stored = bpy.context.scene.encounter
    with ui.in_viewport():
        stored.finding_index = 0
    shot = yield from ui.screenshot("findings")
    assert {"Out of Reach: Gate", "Unused: Switch"} <= {*words()} and count_color(shot, ALERT) > 50
    assert (ui.space.region_3d.view_location - bpy.data.objects["Gate"].location).length < 1.5


def test_the_heist_is_won_with_its_key_card_and_lost_without_its_switch(ui):
    if not os.environ.get("ENCOUNTER_LEVELS"):
        raise unittest.SkipTest("ENCOUNTER_LEVELS is not set")
    with ui.in_viewport():
        build_heist()
        lock_heist()
        cast_as(bpy.data.objects["Vault Camera"], "turret")
    stored = bpy.context.scene.encounter
    stored.lose_on, stored.use_cutaway = "HIT", True
    yield from ui.look(at=(19, 7, 3.2), distance=18, tilt=25)
    session = yield from start_playtest(ui)

    def go(*place):
        """The walk between them is left out."""
        session.run.player._walker.feet[0] = place

    go(20, 7.5, 3.2)
    yield from ui.wait_until(shows("Locked: it needs Key Card"))
    go(21.5, 2, 3.2)
    yield from ui.wait_until(shows("You lose: hit by Vault Camera"))

    yield from ui.press("R")
    go(12, 14.5, 0)
    yield from ui.wait_until(shows("Keys: Key Card"))
    go(18.5, 10.7, 3.2)
    yield from ui.wait_until(shows("E: use Camera Switch"))
    yield from ui.press("E")
    go(20, 7.5, 3.2)
    yield from hold(ui, ["E", "S"], until=lambda: session.run.player.feet[1] < 6.5)
    go(22.5, 5.5, 3.2)
    yield from ui.wait_until(shows("Goal"))
    yield from ui.screenshot("heist_vault")
    go(28, 20, 0)
    yield from ui.wait_until(shows("You win!"))
    yield from ui.press("ESC")
    yield from ui.wait_until(lambda: not running_jobs)
