import numpy as np
import pytest
from numpy.testing import assert_allclose

from encounter_kit.core.missiles.effects.puffs import MAX_PUFFS, Smoke
from encounter_kit.core.missiles.effects.trails import flight_through


def straight(metres, launch=0.0):
    """Along -Y, for two seconds."""
    return flight_through(launch + np.array([0.0, 2.0]), np.array([(0, 0, 0), (0, -metres, 0.0)]))


def smoke(flights, width=0.2):
    return Smoke(width, 3.0, np.array([0.0, 1.0, 0.0]), 0.5, seed=0).puffs(flights)


def test_a_puff_is_born_where_the_nozzle_is_and_lives_no_longer_than_the_life():
    puffs = smoke({0: straight(30, launch=5), 1: straight(10)})
    speeds = np.array([15, 5])[puffs.missile]
    assert_allclose(puffs.place[:, 1], 0.5 - speeds * puffs.birth, atol=1e-9)
    assert 1.5 < puffs.life.min() < puffs.life.max() <= 3


def test_a_missiles_smoke_is_the_same_whatever_else_flies():
    alone = smoke({3: straight(30)})
    among = smoke({0: straight(7), 3: straight(30), 4: straight(9)})
    for name, values in vars(alone).items():
        assert_allclose(getattr(among, name)[among.missile == 3], values, err_msg=name)


@pytest.mark.parametrize(("metres", "width"), [(1e-3, 50), (1e6, 1e-4)])
def test_any_width_on_any_flight_gives_finite_smoke_of_a_bounded_size(metres, width):
    puffs = smoke({0: straight(metres)}, width)
    assert 2 <= len(puffs.birth) <= MAX_PUFFS + 2
    assert all(np.isfinite(values).all() for values in vars(puffs).values())
