import bpy
import numpy as np
import pytest
from support.blockouts import EAST, grab_wall, is_clear, place_of
from support.demo import open_demo
from support.missions import played

from encounter_kit.blender_addon.playtest.challenge import read_challenge
from encounter_kit.blender_addon.reading.cast import read_to_play
from encounter_kit.core.navigation.links.off_mesh import JUMP
from encounter_kit.core.work import finish


def test_the_demos_route_wins_a_playtest_without_stirring_a_guard(tmp_path):
    open_demo(tmp_path)
    stored = bpy.context.scene.encounter
    challenge = finish(read_challenge(bpy.context, stored.player))
    route = finish(challenge._search)
    assert len(route.seen) == stored.route["arrival_frame"] and not route.seen.any()
    assert JUMP in route.off_mesh.kinds and stored.route["margin"] >= 0.75
    assert stored.route["best_margin"] > 1  # which takes a crouch
    assert stored.tightest_cause.name == "Turret"
    assert min(stored.tally.suspicions, stored.tally.alerts, stored.tally.hits) > 0

    run = played(finish(read_to_play(bpy.context)).scenario, route)

    np.testing.assert_allclose(run.player.feet, stored.route_goal.location, atol=0.2)
    assert not run.encounter.events and not run.encounter.outcome().suspicion.any()
    assert run.encounter.progress.is_won and len(run.encounter.progress.deeds) == 3

    # Its level is made of rooms: the vault's wall takes its doors and the parapets along.
    objects = bpy.context.scene.objects
    grab_wall(objects["Hall"], EAST).move(-1)
    assert round(place_of(objects["Sliding Door"])[0], 3) == 4.5
    assert is_clear((5, 5, 1), (7, 5, 1)) and is_clear((5.3, -10, 1), (5.3, -8.5, 1))


def test_doubling_its_automatic_time_limit_changes_no_verdict_or_margin(tmp_path):
    open_demo(tmp_path)
    stored = bpy.context.scene.encounter
    margin, limit = stored.route["best_margin"], stored.route["time_limit"]
    assert stored.route["frames_seen"] == stored.time_limit == 0

    stored.time_limit = 2 * limit
    bpy.ops.encounter.find_route()

    assert stored.route["time_limit"] == pytest.approx(2 * limit)
    assert (stored.route["frames_seen"], stored.route["best_margin"]) == (0, margin)
