import numpy as np
from support.shapes import box, geometry, shifted

from encounter_kit.core.world.geometry import Geometry, Piece
from encounter_kit.core.world.level import AnimatedLevel


def test_a_door_blocks_only_while_it_is_shut():
    door = box((2, -1, 0), (2.1, 1, 2))
    poses = ((Piece(door, shifted(), 1),), (Piece(door, shifted(z=3), 1),))
    level = AnimatedLevel(
        geometry(box((5, -1, 0), (6, 1, 2))), poses, np.arange(3.0), np.array([0, 1, 0])
    )
    eye, times = np.array([0.0, 0, 1]), np.array([0.0, 0.9, 1.2, 2.0])

    blocked = level.sight_blocked(eye, np.tile([4.0, 0, 1], (4, 1)), times)
    hits = level.first_hit(eye, np.tile([10.0, 0, 1], (4, 1)), times)

    assert blocked.tolist() == [True, False, False, True]
    assert hits.owners.tolist() == [1, 0, 0, 1]
    np.testing.assert_allclose(hits.fractions, [0.2, 0.5, 0.5, 0.2])


def test_glass_stops_a_shot_but_not_a_look():
    level = AnimatedLevel(
        Geometry.of([Piece(box((2, -1, 0), (2.1, 1, 2)), shifted(), opaque=False)])
    )
    eye, ends = np.array([0.0, 0, 1]), np.array([[4.0, 0, 1]])

    assert not level.sight_blocked(eye, ends)[0]
    assert level.first_hit(eye, ends).found[0]


def test_a_mirrored_box_still_faces_outwards():
    triangles = Piece(box((0, 0, 0), (1, 2, 3)), np.diag([-1.0, 1, 1, 1])).world_triangles()

    signed_volume = np.linalg.det(triangles).sum() / 6

    np.testing.assert_allclose(signed_volume, 6)
