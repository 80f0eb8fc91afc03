import bpy
import numpy as np
from support.scenes import fcurves

from encounter_kit.blender_addon.reading.scenario import read_cast
from encounter_kit.core.movement.walking import Ground
from encounter_kit.core.simulation.live import LiveRun
from encounter_kit.core.work import finish


def test_the_demos_unseen_route_can_be_walked_live_without_stirring_a_guard():
    bpy.ops.encounter.add_demo()
    stored = bpy.context.scene.encounter
    curves = [curve for curve in fcurves(stored.route) if curve.data_path == "location"]
    seconds = (stored.route["arrival_frame"] - 1) / 24
    cast = finish(read_cast(bpy.context, live=True))
    scenario = cast.scenario
    ground, facing = Ground(scenario.level, scenario.player.body), np.array([1.0, 0, 0])
    run = LiveRun(ground, scenario.actors, scenario.player, cast.feet[0], facing, stored.walk_speed)

    for step in range(round((seconds + 1) * 60)):
        # Never ahead of the route: it leaves cover on the very frame that a gaze has passed.
        goal = np.array([curve.evaluate(1 + step * 24 / 60) for curve in curves])
        run.step((goal - run.player.feet)[:2] * 20, False)

    assert 20 < seconds < 30
    np.testing.assert_allclose(run.player.feet, stored.route_goal.location, atol=0.2)
    assert not run.encounter.events
    assert stored.tally.hits > 0
