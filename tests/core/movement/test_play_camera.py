import math

import numpy as np
import pytest
from support.shapes import box, geometry, plane

from encounter_kit.core.movement.play_camera import PlayCamera
from encounter_kit.core.world.level import AnimatedLevel

FEET, TICK = np.zeros(3), 1 / 60


def camera_in(*meshes, **state):
    level = AnimatedLevel(geometry(plane((-20, -20), (20, 20)), *meshes))
    return PlayCamera(level, 1.8, **{"heading": 0.0, **state})


def test_the_mouse_turns_right_and_up_and_stops_short_of_the_vertical():
    camera = camera_in()
    camera.turn(math.pi / 2, math.pi / 4)

    np.testing.assert_allclose(-camera.rotation[:, 2], [0, -(0.5**0.5), 0.5**0.5], atol=1e-12)
    assert np.linalg.det(camera.rotation) == pytest.approx(1)
    camera.turn(0, 10)
    assert camera.rotation[2, 1] > 0


def test_a_wall_pulls_the_boom_in_at_once_and_it_grows_back_gently():
    camera = camera_in(box((-1.2, -1, 0), (-1, 1, 3)))
    eye = camera.eye(FEET, 1.8, 0, TICK)

    assert camera.behind(eye, 0, TICK)[0] == pytest.approx(-1 + camera.clearance)
    camera.turn(math.pi, 0)
    booms = [camera.behind(eye, 0, TICK)[0] for _ in range(180)]
    assert booms[0] < 1.2 and booms == sorted(booms) and booms[-1] == pytest.approx(3.6, abs=0.01)


def test_in_a_room_with_a_thin_pole_the_camera_keeps_clear_whichever_way_it_looks():
    pole = np.array([[0.8, 0.5, 0], [0.81, 0.51, 2.2]])
    camera, random = camera_in(box((-2, -1, 0), (3, 1, 2.2)), box(*pole)), np.random.default_rng(1)
    for _ in range(400):
        camera.turn(*random.uniform(-1, 1, 2))
        place = camera.behind(camera.eye(FEET, 1.8, 0, 9), 0, 9)
        to_walls = np.minimum(place - (-2, -1, 0), (3, 1, 2.2) - place).min()
        assert min(to_walls, np.linalg.norm(place - place.clip(*pole))) > 0.85 * camera.clearance


def test_a_ceiling_that_is_cut_away_is_not_in_the_way():
    roof = box((-9, -9, 2.2), (9, 9, 2.4))
    under, over = (camera_in(roof, pitch=-math.pi / 4) for _ in range(2))
    eye = np.array([0, 0, 1.6])

    assert under.behind(eye, 0, TICK)[2] < 2.2
    assert over.behind(eye, 0, TICK, cut=1.95)[2] == pytest.approx(1.6 + 3.6 * 0.5**0.5)


def test_the_eye_glides_up_a_step_and_never_trails_into_a_low_ceiling():
    camera = camera_in(box((1, -1, 1.05), (3, 1, 2)))
    level = camera.eye(FEET, 1.8, 0, TICK)[2]
    heights = [camera.eye(np.array([0, 0, 0.2]), 1.8, 0, TICK)[2] - level for _ in range(60)]

    assert 0 < heights[0] < 0.06 and heights[-1] == pytest.approx(0.2, abs=1e-3)
    assert camera.eye(np.array([2.0, 0, 0]), 1.0, 0, TICK)[2] <= 1.05 - 0.99 * camera.clearance
