"""Routes that really differ, and the openings that decide them."""

import numpy as np
import pytest
from support.courses import mission_of
from support.levels import doorway, slab, stairs, wall
from support.locks import mission_in
from support.missions import guard

from encounter_kit.core.movement.body import Body
from encounter_kit.core.movement.links import Link
from encounter_kit.core.simulation.roles import Player
from encounter_kit.core.stealth.routing.distinct import distinct_routes
from encounter_kit.core.work import finish

ENDS, FIELD = [(-7, 0.3), (7, 0.3)], slab((-8, -6), (8, 6))
THREE_DOORS = [FIELD, *(wall((0, y), (0.2, y + 3)) for y in (-7.5, -3.5, 0.5, 4.5))]


def found_in(meshes, places=ENDS, stance="STANDING", **options):
    router = mission_of(mission_in(meshes, places, seconds=20, **options), stance)
    return finish(distinct_routes(router, finish(router.route()), 5))


def sides(found):
    """At which y each route passes x = 0."""
    places = (one.route.positions for one in found.routes)
    return [round(float(some[np.abs(some[:, 0]).argmin(), 1])) for some in places]


@pytest.mark.parametrize("half_width", [1.5, 6])
@pytest.mark.parametrize("jump_height", [0, 1.2])
def test_one_crate_gives_one_route(half_width, jump_height):
    meshes = [slab((-8, -half_width), (8, half_width)), wall((-0.5, -0.5), (0.5, 0.5), 1.0)]
    player = Player(Body(jump_height=jump_height, max_drop=jump_height))
    assert len(found_in(meshes, player=player).routes) == 1


def test_a_room_sized_obstacle_has_two_sides():
    found = found_in([FIELD, wall((-2, -2), (2, 2))])
    assert sides(found) == [2, -2] and not found.needed and not found.unusable


@pytest.mark.parametrize("stance", ["STANDING", "MIXED"])
def test_each_doorway_is_a_route_and_a_watched_one_is_marked(stance):
    assert sides(found_in(THREE_DOORS, stance=stance)) == [0, 4, -4]
    watcher = guard((0.9, 4, 0), (-1, 0, 0), radius=2.5)
    found = found_in(THREE_DOORS, stance=stance, guards=[watcher])
    assert sides(found) == [0, -4] and not found.needed
    assert [one.place.round().tolist() for one in found.unusable] == [[0, 4, 0]]


def test_the_only_doorway_is_needed():
    (opening,) = found_in([FIELD, *doorway(1.0, 2)]).needed
    assert opening.kind == "doorway" and np.allclose(opening.place, (0.1, 2, 0), atol=0.3)


def test_stairs_and_a_ladder_are_two_ways_up():
    meshes = [FIELD, *stairs(-0.5, -6, -3.5, 15), slab((4, -6), (8, 6), 3.0)]
    ladder = Link("Ladder", np.array([3.5, 4, 0.0]), np.array([4.5, 4, 3.0]), 2.0, False)
    places = [ENDS[0], (7, 0, 3)]
    found = found_in(meshes, places, links=(ladder,))
    assert sorted(len(one.route.off_mesh) for one in found.routes) == [0, 1] and not found.needed
    assert [one.kind for one in found_in(meshes, places).needed] == ["stairs"]
