import math

import numpy as np
import pytest
import shapely
from support.solids import area_vector, doubled_area, is_closed, volume

from encounter_kit.core.blockout.editing import allowed, moved, sides_on, simplified, snap
from encounter_kit.core.blockout.flights import Flight
from encounter_kit.core.blockout.frames import Frame
from encounter_kit.core.blockout.openings import Gap, fitted, nearest_wall, usual_gap
from encounter_kit.core.blockout.rooms import Room
from encounter_kit.core.blockout.sharing import share_of
from encounter_kit.core.movement.body import Body

BODY = Body()


def room(x, y, width, depth, z=0.0, turn=0.0, **more):
    return Room(Frame(x, y, z, turn), ((0, 0, width, depth),), **more)


def polygons_of(shape, frame):
    faces = np.split(shape.corners, np.cumsum(shape.counts))[:-1]
    assert is_closed([face.tolist() for face in faces])
    return [frame.to_world(shape.vertices[face]) for face in faces]


def built(rooms, openings=(), flights=()):
    rooms = tuple(sorted(rooms, key=lambda room: room.precedence))
    return [
        polygon
        for index, one in enumerate(rooms)
        for polygon in polygons_of(share_of(rooms, index, openings, flights)[1], one.frame)
    ]


def opening(rooms, x, y, gap=None):
    index, wall = nearest_wall(rooms, complex(x, y), 0.0)
    return fitted(gap or usual_gap("DOORWAY", BODY), complex(x, y), rooms[index], wall, rooms, BODY)


def test_a_lone_room_is_twelve_quads():
    polygons = built([room(1, 2, 6, 4)])

    assert [len(polygon) for polygon in polygons] == [4] * 12
    assert volume(polygons) == pytest.approx(6.2 * 4.2 * 3.4 - 5.8 * 3.8 * 3)


def test_rooms_that_touch_share_one_wall_and_a_doorway_goes_through_both_halves():
    rooms = [room(0, 0, 6, 4), room(6, 0, 3, 4)]
    whole = 9.2 * 4.2 * 3.4 - (5.8 + 2.8) * 3.8 * 3

    assert volume(built(rooms)) == pytest.approx(whole)
    assert volume(built(rooms, (opening(rooms, 6.3, 2),))) == pytest.approx(whole - 2.1 * 0.2)


def test_the_ceiling_is_the_floor_above_and_a_flight_cuts_its_well():
    rooms = [room(0, 0, 8, 4), room(0, 0, 8, 4, z=3.2)]
    flight = Flight(Frame(1, 2), 4.8, 3.2, 1.4, BODY)
    whole = 8.2 * 4.2 * 6.6 - 2 * 7.8 * 3.8 * 3

    well = (whole - volume(built(rooms, flights=(flight,)))) / (1.4 * 0.2)

    assert volume(built(rooms)) == pytest.approx(whole)
    # A head is at the slab's underside 1.2 m up the flight, which is 1.8 m along it.
    assert 4.8 - 1.8 + BODY.radius < well < 4.8


def test_merged_rectangles_have_walls_only_round_their_outline():
    ell = Room(Frame(), ((0, 0, 6, 3), (0, 3, 2, 7)))
    outline = shapely.box(0, 0, 6, 3) | shapely.box(0, 3, 2, 7)
    outer, inner = (outline.buffer(by, join_style="mitre").area for by in (0.1, -0.1))

    assert len(ell.walls) == 6 and ell.area == pytest.approx(26)
    assert volume(built([ell])) == pytest.approx(outer * 3.4 - inner * 3)


@pytest.mark.parametrize("seed", range(30))
@pytest.mark.once
def test_rooms_at_any_angle_fill_what_shapely_says_with_closed_meshes(seed):
    random = np.random.default_rng(seed)
    turns = [0, math.pi / 2, math.pi / 4, 0.002, *random.uniform(-3, 3, 2)]
    rooms = [
        room(*random.integers(0, 6, 2), *random.integers(2, 7, 2), turn=random.choice(turns))
        for _ in range(4)
    ]
    walls = ground = shapely.Polygon()
    for one in sorted(rooms, key=lambda room: room.precedence):
        box = shapely.affinity.rotate(shapely.box(*one.rects[0]), one.frame.turn, (0, 0), True)
        box = shapely.affinity.translate(box, one.frame.x, one.frame.y)
        outer, inner = (box.buffer(by, join_style="mitre") for by in (0.1, -0.1))
        walls, ground = (walls | outer) - inner, ground | outer

    polygons = built(rooms)

    assert volume(polygons) == pytest.approx(walls.area * 3 + ground.area * 0.4, abs=0.02)
    assert doubled_area(polygons) < 0.01


@pytest.mark.parametrize(("step", "risers"), [(0.35, 16), (0.15, 22)])
def test_risers_are_no_taller_than_the_players_step(step, risers):
    flight = Flight(Frame(), 5, 3.2, 1.4, Body(step_height=step))
    polygons = polygons_of(flight.shape, flight.frame)

    treads = sorted(one[0, 2] for one in polygons if area_vector(one)[2] > 1e-9)

    np.testing.assert_allclose(treads, np.arange(1, risers + 1) * 3.2 / risers)
    assert volume(polygons) == pytest.approx(1.4 * 5 * 3.2 * (risers + 1) / risers / 2)


@pytest.mark.parametrize(
    ("gap", "x", "reason"),
    [
        (Gap("DOORWAY", 1, 2.1), 2, None),
        (Gap("DOORWAY", 0.5, 2.1), 2, "Too narrow: 0.50 m, and the player is 0.60 m wide"),
        (Gap("DOORWAY", 1, 1.5), 2, "Too low: 1.50 m, and the player is 1.80 m tall"),
        (Gap("VENT", 1, 1.5), 2, None),
        (Gap("VENT", 1, 0.9), 2, "Too low: 0.90 m, and the player is 1.00 m crouched"),
        (Gap("VENT", 1, 1.2, 1), 2, "Too high up: 1.00 m, and the player gets up 0.35 m"),
        (Gap("DOORWAY", 1, 2.1), 4, "A wall ends in it. Too narrow: 0.40 m"),
    ],
)
def test_an_opening_says_why_the_body_cannot_pass(gap, x, reason):
    rooms = [room(0, 0, 8, 2), room(0, 2, 4, 4), room(4, 2, 4, 4)]

    problem = opening(rooms, x, 1.8, gap).problem

    assert problem.startswith(reason) if reason else problem is None


def test_a_wall_takes_along_all_that_share_it_on_its_storey_and_leaves_each_a_size():
    rooms = {
        "hall": room(0, 0, 8, 2),
        "west": room(0, 2, 4, 4),
        "east": room(8, 2, 4, 4, turn=math.pi / 2),
        "above": room(0, 2, 4, 4, z=3.2),
        "beside": room(8, 0, 3, 2),
    }
    south = next(wall for wall in rooms["west"].walls if wall.side == 1)

    sides = sides_on(south, rooms["west"], lambda _: rooms.items())

    assert moved(sides, 0.5) == {
        "hall": [(0, 0, 8, 1.5)],
        "west": [(0, -0.5, 4, 4)],
        "east": [(-0.5, 0, 4, 4)],
    }
    assert (allowed(sides, 9), allowed(sides, -9)) == pytest.approx((1.7, -3.7))


def test_snapping_prefers_a_wall_to_the_grid_and_two_halves_merge_into_one_rectangle():
    assert [snap(value, 0.5, [1.2], 0.15) for value in (0.9, 1.07, 1.4)] == [1.0, 1.2, 1.5]
    assert simplified([(0, 0, 2, 3), (5, 0, 6, 1), (2, 0, 5, 3)]) == [(0, 0, 5, 3), (5, 0, 6, 1)]
