import bpy
import pytest
from support.scenes import cube, empty

from encounter_kit.blender_addon.actors.cutaway import cut_height
from encounter_kit.blender_addon.live import scheduler

ABOVE_A_HEAD = 1.08 * 1.8


@pytest.fixture(autouse=True)
def two_storeys(scene):
    for height in (0, 3):
        cube("Floor", (0, 0, height - 0.1), (4, 4, 0.2))
    scene.encounter.player = empty("Player")


def test_setting_the_storey_cuts_there(scene):
    scene.encounter.cutaway_storey = 2

    assert scene.encounter.use_cutaway
    assert cut_height(bpy.context, scene) == pytest.approx(3 + ABOVE_A_HEAD)


def test_the_cut_stays_while_the_storeys_are_sought(scene, monkeypatch):
    monkeypatch.setattr(scheduler, "catch_up_without_window", lambda key: None)  # as in a window
    scene.encounter.cutaway_storey = 2
    assert cut_height(bpy.context, scene) == pytest.approx(ABOVE_A_HEAD)

    while scheduler.is_busy():
        scheduler.run_slice()
    assert cut_height(bpy.context, scene) == pytest.approx(3 + ABOVE_A_HEAD)
