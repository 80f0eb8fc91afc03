import numpy as np
import pytest
from support.shapes import box
from support.simulation import actor, play, room

from encounter_kit.core import EncounterError
from encounter_kit.core.simulation.encounter import Encounter, step_times
from encounter_kit.core.simulation.forecast import fewest_shots
from encounter_kit.core.simulation.roles import Turret


def test_10_250_bullets_are_refused_before_the_first_step(monkeypatch):
    monkeypatch.delattr(Encounter, "step")
    turrets = [actor((0, y / 10, 0), sector={}, turret=Turret(cooldown=0.5)) for y in range(41)]
    with pytest.raises(EncounterError, match=r"at least 10,250 times.* 10,000 bullets"):
        play(room(), turrets, (5, 2, 0), duration=125)  # 41 turrets, twice a second


def test_turrets_that_could_pass_the_limit_but_see_nobody_are_simulated():
    turret = Turret(cooldown=0)
    turrets = [actor(facing=(x, 0, 0), sector={}, turret=turret) for x in (1, -1) * 100]
    outcome = play(room(box((2, -3, 0), (3, 3, 3))), turrets, (5, 0, 0), duration=2)
    assert not outcome.shots


@pytest.mark.parametrize("seed", range(7))
@pytest.mark.once
def test_the_forecast_is_never_more_than_what_is_fired(seed):
    random = np.random.default_rng(seed)
    level = room(box((2, -0.5, 0), (3, 0.5, 3)), box((-1, 2, 0), (1, 3, 3)))
    turrets = [
        actor(
            facing=(*random.normal(size=2), 0),
            sector={"angle": random.uniform(0.3, 3), "radius": 7},
            turret=Turret(random.uniform(0, 0.4), 20, random.choice([0, 0.5, 3]), number % 2 == 0),
        )
        for number in range(12)
    ]
    pace, sway = random.uniform(-2, 2), random.uniform(0, 3)

    def track(time):
        return (5 + sway * np.sin(time)) * np.array([np.cos(pace * time), np.sin(pace * time), 0])

    fired = np.bincount([shot.actor for shot in play(level, turrets, track, 4).shots], minlength=12)
    targets = np.array([track(time) for time in step_times(4, 1)]) + np.array([0, 0, 1.2])
    foreseen = np.array([fewest_shots(level, turret, targets) for turret in turrets])
    assert (foreseen <= fired).all() and foreseen.any()
