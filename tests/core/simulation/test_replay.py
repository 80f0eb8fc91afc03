from dataclasses import replace

import numpy as np
import pytest
from support.shapes import box
from support.simulation import actor, room, stairs

from encounter_kit.core.movement.body import Body
from encounter_kit.core.movement.walking import Ground
from encounter_kit.core.perception.senses import Senses
from encounter_kit.core.simulation.encounter import simulate
from encounter_kit.core.simulation.live import LiveRun
from encounter_kit.core.simulation.roles import Chaser, Patrol, Player, Turret
from encounter_kit.core.work import finish

START, FACING = np.array([-2.0, 0, 0]), np.array([0, -1.0, 0])


@pytest.mark.parametrize(
    "body", [Body(), Body(jump_height=1, max_drop=3)], ids=["walk", "jump among meters"]
)
@pytest.mark.once
def test_a_live_run_kept_as_float32_simulates_to_the_same_bits(body):
    level = room(stairs(6), box((-4, -2, 0), (-3.8, 2, 3)), box((-2, 3, 0), (2, 3.3, 1)))
    path = np.array([[-6.0, -5, 0], [6, -5, 0]])
    actors = [
        actor((0, 7, 0), (0, -1, 0), {}, turret=Turret(leads=True, bullet_speed=9, turn_rate=2)),
        actor((-5, 0, 0), chaser=Chaser(detect_radius=4)),
        actor(sector={}, patrol=Patrol(path), chaser=Chaser(eased=True), turret=Turret()),
    ]
    kinds = {"SPOTTED", "LOST", "FIRED", "HIT", "CAUGHT"}
    if body.jump_height:
        actors = [replace(one, senses=Senses(3.0, 1.0, 5.0, 8.0)) for one in actors]
        kinds |= {"SUSPICIOUS", "ALERTED"}
    run, random = (
        LiveRun(Ground(level, body), actors, Player(body), START, FACING, 3),
        np.random.default_rng(3),
    )
    finish(run.encounter.prepare())
    for step in range(840):
        if step % 40 == 0:
            direction, crouching = random.integers(-1, 2, 2).astype(float), random.random() < 0.3
        run.step(direction, crouching, step % 100 == 50)
    live = finish(run.played_out(15))

    kept = np.array(run.track + run.track[-1:] * 60)
    keyed = (kept / 0.01 + 7).astype(np.float32)  # in centimetres, under a parent
    kept = (keyed.astype(float) - 7) * 0.01
    replay = finish(simulate(level, actors, Player(body), kept[:, :3], kept[:, 4]))

    assert {event.kind for event in live.events} == kinds
    assert replay.events == live.events
    np.testing.assert_array_equal(replay.origins, live.origins)


def test_an_empty_level_can_be_walked_until_its_time_is_up():
    run = LiveRun(Ground(room(), Body()), [], Player(), START, FACING, 3, steps=62)

    for _ in range(100):
        run.step(np.array([1.0, 0]), False)

    assert run.is_over
    np.testing.assert_allclose(run.track[-1], [1, 0, 0, np.pi / 2, 0], atol=1e-9)
    assert finish(run.played_out(61 / 60)).origins.shape == (62, 0, 3)
