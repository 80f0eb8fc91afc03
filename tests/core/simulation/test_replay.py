import numpy as np
from support.shapes import box
from support.simulation import actor, room, stairs

from encounter_kit.core.simulation.encounter import Encounter, simulate, snapped
from encounter_kit.core.simulation.player import Steered
from encounter_kit.core.simulation.roles import STEP, Chaser, Patrol, Player, Turret
from encounter_kit.core.work import finish


def test_a_live_run_kept_as_float32_simulates_to_the_same_bits():
    stage = room(stairs(6), box((-4, -2, 0), (-3.8, 2, 3)), box((-2, 3, 0), (2, 3.3, 1)))
    path = np.array([[-6.0, -5, 0], [6, -5, 0]])
    actors = [
        actor((0, 7, 0), (0, -1, 0), {}, turret=Turret(leads=True, bullet_speed=9, turn_rate=2)),
        actor((-5, 0, 0), chaser=Chaser(detect_radius=4)),
        actor(sector={}, patrol=Patrol(path), chaser=Chaser(eased=True), turret=Turret()),
    ]
    live = Encounter(stage, actors, Player())
    finish(live.prepare())
    player, random = Steered(live.ground, np.array([-2.0, 0, 0]), 0, 3), np.random.default_rng(3)
    track = []
    for step in range(900):
        if step % 40 == 0:
            direction, crouching = random.integers(-1, 2, 2).astype(float), random.random() < 0.3
        player.step(direction, crouching, step * STEP)
        track.append([*snapped(player.feet), player.crouch])
        live.step(player.feet, player.crouch, last=step == 899)

    kept = np.array(track, dtype=np.float32).astype(float)
    replay = finish(simulate(stage, actors, Player(), kept[:, :3], kept[:, 3]))

    assert {event.kind for event in live.events} == {"SPOTTED", "LOST", "FIRED", "HIT", "CAUGHT"}
    assert replay.events == live.events
    np.testing.assert_array_equal(replay.origins, live.outcome().origins)
