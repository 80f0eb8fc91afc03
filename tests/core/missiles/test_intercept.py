import numpy as np
import pytest

from encounter_kit.core.missiles.paths.intercept import intercept_times


@pytest.mark.parametrize(
    ("velocity", "speed", "head_start", "expected"),
    [
        ((0, 0, 0), 4, 0, 3),
        ((0, 3, 0), 5, 0, 3),  # a 9, 12, 15 triangle
        ((2, 0, 0), 5, 0, 4),
        ((-3, 0, 0), 3, 0, 2),  # equal speeds
        ((-5, 0, 0), 1, 0, 2),  # the earlier of two meetings
        ((0, 0, 0), 4, 2, 2.5),
        ((0, 0, 0), 4, -4, 4),
        ((9, 0, 0), 4, 13, 0),
        ((3, 0, 0), 3, 0, np.inf),
        ((0, 6, 0), 5, 0, np.inf),
        ((0, 0, 0), 0, 0, np.inf),
    ],
)
def test_a_target_12_m_away_is_met_when_arithmetic_says(velocity, speed, head_start, expected):
    offset = np.array([12.0, 0, 0])
    time = intercept_times(offset, np.array(velocity, dtype=float), speed, head_start)
    assert time == pytest.approx(expected)


def test_a_faster_shot_always_arrives_where_its_target_is():
    offsets, velocities = np.random.default_rng(0).uniform(-20, 20, (2, 500, 3))
    times = intercept_times(offsets, velocities, 50.0)
    reached = np.linalg.norm(offsets + velocities * times[:, None], axis=1)
    assert reached == pytest.approx(50 * times)
