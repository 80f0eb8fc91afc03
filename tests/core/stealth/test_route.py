import numpy as np
import pytest
import shapely
from support.levels import doorway, patrol, sentry, slab, two_storeys, wall
from support.shapes import geometry, plane

from encounter_kit.core import EncounterError
from encounter_kit.core.missions.rules import NO_MISSION
from encounter_kit.core.movement.body import Body
from encounter_kit.core.navigation.building.floor_search import walkable_floor
from encounter_kit.core.perception.perception import Perception, Watcher
from encounter_kit.core.stealth.ends import far_ends
from encounter_kit.core.stealth.routing.course_building import course_through
from encounter_kit.core.stealth.routing.itinerary import with_stages
from encounter_kit.core.stealth.routing.layers import Layer
from encounter_kit.core.stealth.routing.moving_parts import with_moving_parts
from encounter_kit.core.stealth.routing.planner import planner_for
from encounter_kit.core.stealth.routing.router import Router
from encounter_kit.core.stealth.routing.stages import Locks
from encounter_kit.core.work import finish
from encounter_kit.core.world.geometry import Geometry, Piece, Surface
from encounter_kit.core.world.level import AnimatedLevel

GROUND = slab((-6, -6), (6, 6))
WEST, EAST = (-5, 0, 0), (5, 0, 0)
CORRIDOR = [slab((-6, -1), (6, 1))]
SPEED, FPS, HEIGHT = 3.0, 24, 1.2


def perception_of(level, guards=(), frames=240, rate=FPS):
    """Of guards that are only their gazes, `rate` times a second."""
    times = np.arange(int((frames - 1) * rate / FPS) + 1) / rate
    gazes = [own[np.rint(times * FPS).astype(int).clip(max=len(own) - 1)] for own in guards]
    watchers = [Watcher("Guard", own.eyes, own) for own in gazes]
    return Perception(level, watchers, times, Body(), HEIGHT)


def route_on(level, guards=(), start=WEST, goal=EAST, frames=240, speed=SPEED):
    layer = Layer(finish(walkable_floor(level.fixed, Body())), speed)
    places = (np.array(start, float), "The start"), (np.array(goal, float), "the goal")
    on_frames, on_steps = (perception_of(level, guards, frames, rate) for rate in (FPS, 60))
    course = finish(course_through([layer], Body(), level, places, 1 / FPS))
    course = finish(with_stages(course, Locks(), NO_MISSION, level))
    if level.has_movers:
        course = finish(with_moving_parts(course, level, on_frames.times))
    planner = finish(planner_for([layer], course, on_frames, on_steps, frames - 1))
    return finish(Router(planner).route())


def route_in(meshes, *arguments, **options):
    return route_on(AnimatedLevel(geometry(*meshes)), *arguments, **options)


def strides(route):
    return np.linalg.norm(np.diff(route.positions, axis=0), axis=1)


def across_the_corridor(watching):
    """A guard 3 m north of the corridor, whose 60° look at it on the frames `watching`."""
    return sentry((0, 3, 1.6), np.where(watching, -np.pi / 2, np.pi / 2), angle=np.pi / 3)


def test_an_open_floor_is_crossed_in_a_straight_line_at_the_walk_speed():
    start, goal = np.array([-5.03, -2.1, 0]), np.array([4.9, 2.33, 0])
    route = route_in([GROUND], start=start + np.array([0, 0, 1.0]), goal=goal)
    frames = np.linalg.norm(goal - start) / SPEED * FPS
    assert np.allclose(route.path, [start, goal])
    assert len(route.positions) == np.ceil(frames) + 1
    assert np.allclose(strides(route)[:-1], SPEED / FPS)
    assert not route.seen.any() and len(route.wait_frames) == 0
    assert 239 - 1.09 * frames - 1 <= route.latest_start <= 239 - frames


def test_a_route_keeps_its_distance_from_the_door_frame():
    route = route_in([GROUND, *doorway(0.9, at=3.1)])
    walls = shapely.box(0, -6, 0.2, 2.65) | shapely.box(0, 3.55, 0.2, 6)
    assert shapely.LineString(route.positions[:, :2]).distance(walls) > 0.24
    assert route.length < 1.06 * 2 * np.hypot(5, 2.95)


def test_a_route_climbs_the_stairs_to_the_storey_above():
    route = route_in(two_storeys(), start=(10, 6, 0), goal=(10, 6, 3))
    x, y, z = route.positions.T
    climbing = (z > 0.4) & (z < 2.8)
    assert z[-1] == pytest.approx(3) and (y[climbing] < 1.5).all()
    assert np.abs(z - (x - 3.35) * 2 / 3)[climbing].max() < 0.25
    assert strides(route).max() <= SPEED / FPS + 1e-9


def test_a_corridor_under_constant_watch_gives_the_least_exposed_route():
    route = route_in(CORRIDOR, [across_the_corridor(np.full(240, True))])
    narrowest = 2 * (3 - 0.875) * np.tan(np.pi / 6)
    assert route.latest_start is None
    assert route.seen.sum() == pytest.approx(narrowest / SPEED * FPS, abs=3)
    assert np.allclose(route.positions[[0, -1]], [WEST, EAST])


def test_the_least_exposed_route_waits_for_a_gap_that_is_too_short():
    frames = np.arange(240)
    route = route_in(CORRIDOR, [across_the_corridor((frames < 120) | (frames >= 132))])
    assert route.seen.sum() == pytest.approx(20 - 12, abs=2)
    assert len(route.wait_frames) >= 1


def test_a_turning_guard_gives_a_route_that_waits_and_says_how_late_it_may_start():
    frames = np.arange(300)
    route = route_in(CORRIDOR, [across_the_corridor((frames < 100) | (frames >= 160))], frames=300)
    assert not route.seen.any() and len(route.wait_frames) == 1
    # It is at the near edge of the view when the guard turns, or past the far one when it is back.
    edge = (3 - 0.875) * np.tan(np.pi / 6)
    soonest, latest = 100 + (5 + edge) / SPEED * FPS, 160 - (5 + edge) / SPEED * FPS
    assert soonest - 1 <= len(route.positions) - 1 <= soonest + 6
    assert latest - 6 <= route.latest_start <= latest


def test_a_glance_of_one_frame_is_not_missed():
    glance = sentry((0, 3, 1.6), np.where(np.arange(240) == 41, -np.pi / 2, np.pi / 2), angle=1.0)
    route = route_in(CORRIDOR, [glance])
    x, y, _ = route.positions[41]
    assert abs(np.arctan2(x, 3 - y)) > 0.5 and not route.seen.any()


def test_a_beam_that_passes_between_the_cells_is_still_avoided():
    beam = sentry((0, 6, 1.2), np.full(240, -np.pi / 2), angle=0.03, radius=8.0)
    route = route_in([GROUND], [beam])
    x, y, _ = route.positions.T
    assert not ((np.abs(np.arctan2(x, 6 - y)) <= 0.015) & (np.hypot(x, 6 - y) <= 8)).any()


def test_a_route_follows_behind_a_patrol():
    guard = patrol([(-3, 0, 0), (12, 0, 0)], 400, radius=6.0)
    route = route_in(CORRIDOR, [guard], frames=400)
    assert not route.seen.any()
    assert len(route.positions) == pytest.approx(8 / 1.4 * FPS, abs=12)


def test_a_start_in_plain_view_is_seen_on_the_first_frame():
    route = route_in([GROUND], [sentry((-5, 2, 1.6), np.full(240, -np.pi / 2), radius=3.0)])
    assert route.seen[0] and not route.seen[-1]


def muddy(half_width, half_length=2):
    patch = plane((-half_length, -half_width), (half_length, half_width), 0.001)
    pieces = [Piece(GROUND, np.eye(4)), Piece(patch, np.eye(4), surfaces=0)]
    return AnimatedLevel(Geometry.of(pieces, ("0",), (Surface("Mud", 2.0),)))


def test_mud_slows_the_player_and_is_walked_around_where_that_is_quicker():
    assert len(route_on(muddy(6)).positions) == pytest.approx((6 + 4 * 3) / SPEED * FPS, rel=0.05)
    assert np.abs(route_on(muddy(1)).positions[:, 1]).max() > 1


@pytest.mark.parametrize("known", [None, (np.array(WEST, float), "Start")])
@pytest.mark.parametrize(("half_size", "slowness"), [(0, 1), (6, 3)])
def test_ends_that_nobody_placed_leave_time_to_wait_even_in_mud(half_size, slowness, known):
    level = muddy(half_size, half_size)
    layer = Layer(finish(walkable_floor(level.fixed, Body())), SPEED)
    ends = finish(far_ends(layer, perception_of(level, frames=97), known, 4))
    seconds = np.linalg.norm(ends[1] - ends[0]) * slowness / SPEED
    assert 0.5 * 4 < seconds <= 0.6 * 4
    assert len(route_on(level, (), *ends, frames=97).positions) <= 0.6 * 96 + 2


def with_door(opens_on):
    door = wall((0.05, -0.6), (0.15, 0.6))
    poses = (Piece(door, np.eye(4)),), (Piece(door + np.array([0, 0, 3.0]), np.eye(4)),)
    frames = np.arange(240)
    return AnimatedLevel(
        geometry(GROUND, *doorway(1.2)), poses, frames / FPS, (frames >= opens_on) * 1
    )


def test_a_route_waits_for_a_door_to_open():
    route = route_on(with_door(opens_on=100))
    assert route.positions[:100, 0].max() < -0.2
    assert len(route.positions) == pytest.approx(100 + 5.3 / SPEED * FPS, abs=4)


@pytest.mark.parametrize("opens_on", [230, 999])
def test_a_door_that_opens_too_late_is_named_as_the_trouble(opens_on):
    with pytest.raises(EncounterError, match="moving part"):
        route_on(with_door(opens_on))


def test_a_start_that_hugs_a_wall_stays_on_its_own_side():
    route = route_in([GROUND, *doorway(1.0, at=4, thickness=0.02)], start=(-0.01, 0, 0))
    assert route.positions[:, 1].max() > 3.5


@pytest.mark.parametrize(
    ("meshes", "changes", "message"),
    [
        ([GROUND, *doorway(0.0)], {}, "cannot be reached"),
        ([GROUND], {"goal": (30, 0, 0)}, "the goal is not over walkable floor"),
        ([GROUND, wall((-6, -2), (-3, 2))], {}, "The start is not over walkable floor"),
        ([], {}, "not over walkable floor"),
        ([GROUND], {"goal": WEST}, "same place"),
        ([GROUND], {"frames": 50}, r"takes 3\.[34] s, and the time limit is 2\.1 s"),
        ([GROUND], {"speed": 0.0}, "speed"),
    ],
)
def test_what_cannot_be_walked_is_refused_in_one_sentence(meshes, changes, message):
    with pytest.raises(EncounterError, match=message):
        route_in(meshes, **changes)
