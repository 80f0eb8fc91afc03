import math

import pytest
from support.courses import completes, reach_of, rough_hillside, route_of, scenario_of
from support.shapes import plane, quad, turned
from support.simulation import walk

GRADIENT = math.tan(math.radians(55))


def hillside(x, z, run):
    far = x + run, z + run * GRADIENT
    return quad((x, -1, z), (far[0], -1, far[1]), (far[0], 1, far[1]), (x, 1, z))


def shelf(width):
    """A level path across a hillside of 55°, from one landing to another."""
    half = width / 2
    landings = [plane((-2, -4), (2, -1)), plane((-2, 1), (2, 4))]
    return [*landings, plane((-half, -1), (half, 1)), hillside(half, 0, 2), hillside(-half, 0, -2)]


def walked(meshes, start, direction, seconds):
    player, _ = walk(scenario_of(meshes).level, start, (direction, seconds))
    return player.feet


# Across a body of 0.6 m the ground rises by (0.6 - width) · tan 55°: 51° at 0.08, 40° at 0.25.
@pytest.mark.parametrize("angle", [0, 0.3, 2])
@pytest.mark.parametrize(("width", "holds"), [(0.08, False), (0.25, True), (0.5, True)])
@pytest.mark.once
def test_a_shelf_holds_a_body_only_if_the_slope_across_the_body_is_gentle(width, holds, angle):
    meshes, start = [turned(mesh, angle) for mesh in shelf(width)], turned((0, -2, 0), angle)

    end = turned(walked(meshes, start, turned((0, 1, 0), angle)[:2], 1.5), -angle)
    found = reach_of(scenario_of(meshes, start))

    beyond = turned(found.cells.centres, -angle)[:, 1] > 1.5
    assert (end[1] > 1) == holds
    assert set(found.reach[beyond] > 0) == {holds}


def test_a_body_that_is_put_on_a_sliver_can_walk_off_it():
    assert walked(shelf(0.08), (0, 0, 0), (0, 1), 1) == pytest.approx([0, 3, 0])


def test_the_foot_of_a_hillside_that_goes_on_under_the_floor_is_no_sliver():
    meshes = [plane((-4, -4), (4, 4)), hillside(-1, -GRADIENT, 3)]

    assert walked(meshes, (-0.02, -1.5, 0), (0, 1), 1) == pytest.approx([-0.02, 1.5, 0])


def test_a_body_steps_round_a_sliver_that_is_too_small_for_the_cells_to_find():
    mesh, start = rough_hillside(1392)
    scenario = scenario_of([mesh], start, goal=(-1.375, -3.625, 1.52))

    assert completes(scenario, route_of(scenario))
