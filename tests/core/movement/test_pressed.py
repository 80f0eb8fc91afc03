import numpy as np
import pytest
from support.shapes import box, geometry, shifted
from support.simulation import FLOOR, walk

from encounter_kit.core.world.geometry import Piece
from encounter_kit.core.world.level import AnimatedLevel


def ram_level(fronts):
    """A wall 0.2 thick whose front is at `fronts` on three seconds, and a fixed one at x = 1."""
    times, ram = np.arange(180) / 60, box((-0.2, -1, 0), (0, 1, 2))
    poses = tuple((Piece(ram, shifted(x), 1),) for x in np.interp(times, range(3), fronts))
    return AnimatedLevel(
        geometry(FLOOR, box((1, -9, 0), (1.2, 9, 2))), poses, times, np.arange(180)
    )


@pytest.mark.parametrize("fronts", [(-1, 0.6, 0.6), (-1, 1, -2), (-1, 0.5, 2)])
def test_a_moving_wall_leaves_the_player_against_the_fixed_one(fronts):
    player, _ = walk(ram_level(fronts), (0, 0, 0), ((0, 0), 2.3))
    assert player.feet == pytest.approx((0.7, 0, 0), abs=0.01)


def test_a_pressed_player_can_edge_out_and_then_walks_freely():
    player, _ = walk(
        ram_level((-1, 0.6, 0.6)), (0, 0, 0), ((0, 0), 1.2), ((0, 1), 0.7), ((-1, 0), 1)
    )
    assert player.feet == pytest.approx((-2.3, 2.1, 0), abs=0.05)
