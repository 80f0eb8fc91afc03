from dataclasses import replace

import numpy as np
import pytest
from support.levels import as_flags, patrol, sentry, wall
from support.shapes import plane

from encounter_kit.core.movement.body import Body
from encounter_kit.core.perception.perception import Caches, Perception, Sense, Watcher
from encounter_kit.core.perception.underfoot import underfoot
from encounter_kit.core.stealth.maps.exposure import exposure
from encounter_kit.core.work import finish
from encounter_kit.core.world.geometry import Geometry, Piece, Surface
from encounter_kit.core.world.level import AnimatedLevel

GRAVEL, CARPET, GRASS = 0, 1, 2
TABLE = (
    Surface("Gravel", noise=2.0),
    Surface("Carpet", noise=0.0, priority=1),
    Surface("Grass", concealment=0.6),
)
FRAMES = 40
FEET = np.array([(x, y, 0.0) for x in np.arange(-7.9, 8, 0.25) for y in np.arange(-5.9, 6, 0.25)])


def piece(triangles, surface=-1, **more):
    return Piece(np.asarray(triangles, dtype=float), np.eye(4), surfaces=surface, **more)


def level_of(*pieces, table=TABLE, **motion):
    floor = piece(plane((-20, -20), (20, 20)))
    return AnimatedLevel(Geometry.of([floor, *pieces], ("Level",), table), **motion)


def watcher(gazes, **more):
    return Watcher("Guard", gazes.eyes - (0, 0, 1.6), gazes, **more)


def perception(level, *watchers, caches=None):
    times = np.arange(len(watchers[0].feet)) / 24
    return Perception(level, watchers, times, Body(), 1.6, caches)


def along_x(level, guard, xs, crouch=0.0, moving=True):
    feet = np.array([(x, 0.0, 0.0) for x in xs])
    return perception(level, guard).notices(feet, crouch, moving, np.zeros(len(xs), int)).tolist()


def test_concealment_shortens_the_range():
    level, guard = level_of(piece(plane((3, -1), (9, 1)), GRASS)), watcher(sentry((0, 0, 1.6), [0]))
    assert along_x(level, guard, [3.99, 4.01, 8.9, 9.1, 10.1]) == [1, 0, 0, 1, 0]


@pytest.mark.parametrize(
    ("pieces", "reach"),
    [
        ([], 4),
        ([piece(plane((-20, -1), (0, 1)), GRAVEL)], 8),
        ([piece(wall((-1, -5), (-0.9, 5)))], 2),
        ([piece(wall((-1, -5), (-0.9, 5)), opaque=False)], 2),
        ([piece(plane((-20, -1), (0, 1)), GRAVEL), piece(wall((-1, -5), (-0.9, 5)))], 4),
    ],
)
def test_steps_are_heard_as_far_as_the_floor_and_the_walls_allow(pieces, reach):
    level, guard = level_of(*pieces), watcher(sentry((0, 0, 1.6), [0]), hearing_radius=4.0)
    assert along_x(level, guard, [0.01 - reach, -0.01 - reach]) == [Sense.HEARD, 0]
    assert along_x(level, guard, [-1.5], crouch=1.0) == [0]
    assert along_x(level, guard, [-1.5], moving=False) == [0]


def test_the_top_surface_counts_and_of_coplanar_ones_that_of_higher_priority():
    rug = plane((4, -1), (5, 1)) + np.array([0, 0, 0.02])
    deck = plane((-3, -1), (9, 1)) + np.array([0, 0, 3])
    level = level_of(
        piece(plane((0, -9), (9, 9)), CARPET),
        piece(plane((-2, -1), (2, 1)), GRAVEL),
        piece(rug, GRAVEL),
        piece(deck, GRASS),
    )
    feet = np.array([(-3, 0, 0), (-1, 0, 0), (1, 0, 0), (4.5, 0, 0), (-1, 0, 1), (-1, 0, 3.0)])
    assert underfoot(level, "noise", feet).tolist() == [1, 2, 0, 2, 2, 1]
    assert underfoot(level, "concealment", feet).tolist() == [0, 0, 0, 0, 0, 0.6]


def test_a_moving_floor_counts_where_it_is_at_the_time():
    raft, frames = plane((-1, -1), (1, 1), 0.1), np.arange(3)
    moves = np.tile(np.eye(4), (3, 1, 1))
    moves[:, 0, 3] = 2.0 * frames
    poses = tuple((Piece(raft, move, surfaces=CARPET),) for move in moves)
    patches = [piece(plane((x, -1), (x + 0.5, 1)), GRAVEL) for x in range(4, 44)]
    level = level_of(*patches, poses=poses, times=frames * 1.0, pose_of_sample=frames)
    feet = np.repeat([(0, 0, 0.1), (4.2, 0, 0.1), (19.2, 0, 0), (19.7, 0, 0)], 3, axis=0)
    noise = underfoot(level, "noise", feet, np.tile(frames, 4))
    assert noise.reshape(4, 3).tolist() == [[0, 1, 1], [2, 2, 0], [2, 2, 2], [1, 1, 1]]


def test_the_answer_names_the_guard_and_the_sense():
    blind = Watcher("Dog", np.array([[-5.0, 0, 0]]), ring_radius=2.0)
    guard = watcher(sentry((0, 0, 1.6), [0]), body_radius=0.3, body_height=1.8)
    feet = np.array([(3, 0, 0), (-0.59, 0, 0), (-0.61, 0, 0), (-3.2, 0, 1.2), (-0.5, 0, 1.9)])
    flags = perception(level_of(), blind, guard).by_guard(feet, 0.0, True, np.zeros(5, int))
    assert flags.tolist() == [[0, 0, 0, Sense.IN_RING, 0], [Sense.SEEN, Sense.TOUCHED, 0, 0, 0]]


def random_level(random, table=TABLE):
    corners = random.uniform((-8, -6), (6, 4), (12, 2))
    patches = [
        piece(plane(low, low + random.uniform(1, 5, 2)), n % 3) for n, low in enumerate(corners[:6])
    ]
    walls = [
        piece(wall(low, low + random.uniform(0.1, 2, 2), random.uniform(1, 3)), opaque=n > 1)
        for n, low in enumerate(corners[6:] + 0.013)
    ]
    door = wall((-2, 1.03), (2, 1.07))
    poses = tuple((piece(door + np.array([0.31 * n, 0, 0]), opaque=False),) for n in range(3))
    frames = np.arange(FRAMES)
    motion = {"poses": poses, "times": frames / 24, "pose_of_sample": frames // 14}
    return level_of(*patches, *walls, table=table, **motion)


def guards():
    sizes = {"body_radius": 0.3, "body_height": 1.8}
    drone = sentry((3, -2, 2.9), np.linspace(0, 5, FRAMES), radius=6.0)
    walker = patrol([(-5, -3, 0), (4, 3, 0)], FRAMES, speed=3)
    return (
        watcher(walker, hearing_radius=3.0, ring_radius=1.5, **sizes),
        watcher(drone, hearing_radius=2.5, **sizes),
    )


def over_time(asked):
    """The flags (frames, places)."""
    found, places = finish(asked.noticed(FEET, 0.25)), np.arange(len(FEET))
    each = (finish(found.runs(places, np.full(len(FEET), sense.value))) for sense in Sense)
    return sum(
        as_flags(runs, FRAMES, len(FEET)) * s.value for runs, s in zip(each, Sense, strict=True)
    )


@pytest.mark.parametrize("seed", range(3))
def test_a_whole_floor_gets_the_answers_of_single_places(seed):
    asked = perception(random_level(np.random.default_rng(seed)), *guards())
    flags = over_time(asked)
    assert np.bitwise_or.reduce(flags, axis=None) == sum(Sense)
    for frame in range(0, FRAMES, 3):
        moments = np.full(len(FEET), frame)
        standing, crouched = (asked.notices(FEET, crouch, True, moments) for crouch in (0.0, 1.0))
        standing[crouched & Sense.SEEN > 0] |= Sense.SEEN_CROUCHED.value
        standing[crouched & Sense.TOUCHED > 0] |= Sense.TOUCHED_CROUCHED.value
        assert np.array_equal(flags[frame], standing)
    mapped = finish(exposure(finish(asked.seen(FEET, 0.25)), np.zeros(len(FEET), dtype=bool)))
    assert np.array_equal(mapped.share_seen[0], (flags & Sense.SEEN > 0).mean(axis=0))


def test_the_caches_follow_edits_of_surfaces_and_walls():
    caches, quieter = Caches(), (replace(TABLE[0], noise=1.5), *TABLE[1:])
    darker, bare = (*TABLE[:2], replace(TABLE[2], concealment=1.0)), (Surface("Bare"),) * 3
    for seed, table in [(0, bare), (0, TABLE), (0, quieter), (0, darker), (1, darker), (1, bare)]:
        level = random_level(np.random.default_rng(seed), table)
        warm, cold = (perception(level, *guards(), caches=kept) for kept in (caches, None))
        assert np.array_equal(over_time(warm), over_time(cold))
