import numpy as np
import pytest
from support.levels import (
    exposure_of,
    floor_of,
    patrol,
    patrols_on,
    seen_by_frame,
    sentry,
    slab,
    wall,
    watch_of,
)
from support.shapes import box, geometry, read_obj

from encounter_kit.core.perception import watch as watch_module
from encounter_kit.core.perception.gazes import Gazes
from encounter_kit.core.perception.watch import Watch
from encounter_kit.core.world.cycles import Cycle
from encounter_kit.core.world.geometry import Piece
from encounter_kit.core.world.level import AnimatedLevel

GROUND = slab((-6, -6), (6, 6))
FEET = floor_of([GROUND]).centres


def one_by_one(watch, points):
    """(guards, frames, points), from `Gazes.sees`."""
    return np.array(
        [
            [gazes[n : n + 1].sees(points, watch.level, time) for n, time in enumerate(watch.times)]
            for gazes in watch.guards
        ]
    )


def restless(random, frames):
    """A guard of any shape, which drifts, turns, tilts and jumps."""
    eyes = random.uniform((-5, -5, 0.5), (5, 5, 4)) + random.normal(0, 0.05, (frames, 3)).cumsum(0)
    eyes[frames // 2 :, :2] *= -1
    return Gazes.of(
        eyes,
        random.normal(0, 1, 3) + random.normal(0, 0.2, (frames, 3)).cumsum(0),
        radius=np.linspace(*random.uniform(3, 12, 2), frames),
        inner_radius=random.choice([0, 1.5]),
        angle=random.choice([0.2, 2.1, np.pi, 4.5, 2 * np.pi]),
        vertical_angle=random.choice([0.6, 2.0, np.pi]),
        cone=random.random() < 0.4,
        occlusion=random.random(frames) < 0.9,
    )


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.once
def test_tiles_give_the_answers_of_gazes_sees(seed):
    random = np.random.default_rng(seed)
    clutter = random.uniform(-6, 6, (40, 1, 3)) * (1, 1, 0.3) + random.normal(0, 1, (40, 3, 3))
    door, frames = wall((-2, 0), (2, 0.1)), np.arange(40)
    poses = tuple((Piece(door + np.array([0.3 * n, 0, 0]), np.eye(4)),) for n in range(6))
    level = AnimatedLevel(geometry(GROUND, clutter), poses, frames / 24, frames // 7)
    watch = Watch(level, [restless(random, 40) for _ in range(3)], frames / 24)
    points = FEET + random.uniform(0, 2.5, (len(FEET), 1)) * (0, 0, 1)
    expected = one_by_one(watch, points).any(axis=0)
    assert 0.01 < expected.mean() < 0.99
    assert np.array_equal(seen_by_frame(watch, points, 0.25), expected)


@pytest.mark.once
def test_tiles_give_the_answers_of_gazes_sees_in_the_dungeon(levels):
    triangles = read_obj(levels / "recast/dungeon.obj")
    floor = floor_of([triangles])
    watch = watch_of([triangles], patrols_on(floor, 3, 20))
    points = floor.centres + np.array([0, 0, 1.2])
    seen = seen_by_frame(watch, points, 0.25)
    assert seen.any() and np.array_equal(seen, one_by_one(watch, points).any(axis=0))


def test_every_figure_agrees_with_a_plain_count():
    meshes = [GROUND, wall((0, -3), (0.3, 2)), box((-4, 1, 0), (-2, 1.5, 1.0))]
    guards = [
        patrol([(-5, -4, 0), (4, -4, 0)], 75, speed=3, radius=6.0),
        sentry((-3, -1, 1.6), np.linspace(0, 9, 75), radius=5.0, angle=1.0),
        sentry((5, 5, 1.6), np.where(np.arange(75) < 40, 3.0, 4.5), radius=7.0, angle=0.8),
    ]
    watch, feet = watch_of(meshes, guards), floor_of(meshes).centres
    result = exposure_of(watch, feet)
    for row, height in enumerate((1.2, 0.6)):
        each = one_by_one(watch, feet + np.array([0, 0, height]))
        seen, ever = each.any(axis=0), each.any(axis=1)
        windows = [max(map(len, cell.tobytes().split(b"\1"))) for cell in seen.T]
        assert np.array_equal(result.share_seen[row], seen.mean(axis=0))
        assert result.safe_frames[row].tolist() == windows
        assert np.array_equal(result.guard_counts[row], ever.sum(axis=0))
        assert np.array_equal(result.covered[row], ever.sum(axis=1))
        assert np.array_equal(
            result.covered_alone[row], (ever & (ever.sum(axis=0) == 1)).sum(axis=1)
        )
    assert result.share_seen[1].sum() < result.share_seen[0].sum()


def test_a_guard_that_turns_full_circle_sees_each_place_for_its_angles_share_of_the_time():
    guard = sentry((0, 0, 1.2), np.arange(360) * np.pi / 180 + 1e-3, radius=5.0, angle=np.pi / 2)
    result = exposure_of(watch_of([GROUND], [guard]), FEET)
    inside = np.hypot(*FEET[:, :2].T) <= 5
    assert np.allclose(result.share_seen[0], 0.25 * inside)
    assert result.covered[0, 0] * 0.25**2 == pytest.approx(np.pi * 25, rel=0.01)


def test_a_guard_that_does_not_move_is_computed_once(monkeypatch):
    eyes_cast_from, shade = [], watch_module.shade

    def counted(lit, blockers, eyes, *rest):
        eyes_cast_from.append(len(eyes))
        shade(lit, blockers, eyes, *rest)

    monkeypatch.setattr(watch_module, "shade", counted)
    watch = watch_of([GROUND, wall((2, -1), (2.2, 1))], [sentry((0, 0, 1.6), np.zeros(500))])
    result = exposure_of(watch, FEET)
    assert eyes_cast_from == [1]
    assert set(result.share_seen[0]) == {0.0, 1.0}


@pytest.mark.parametrize("guards", [[], [sentry((90, 0, 1.6), np.zeros(50))]])
def test_a_floor_that_nobody_watches_is_safe_throughout(guards):
    result = exposure_of(watch_of([GROUND], guards, 50), FEET)
    assert not result.share_seen.any() and (result.safe_frames == 50).all()


@pytest.mark.parametrize(("period", "error"), [(50, 0), (50.4, 0.02)])
def test_one_round_repeated_gives_the_figures_of_every_frame(period, error):
    """A guard looks north for a second, and then turns round and round."""
    headings = np.maximum(np.arange(500) - 24, 0) * 2 * np.pi / period + 1.5
    meshes = [GROUND, wall((2, -1), (2.2, 1))]
    watch = watch_of(meshes, [sentry((0, 0, 1.6), headings, radius=5.0, angle=1.1)])
    one_round = Watch(watch.level, [watch.guards[0][:75]], watch.times)

    whole = exposure_of(watch, FEET)
    repeated = exposure_of(one_round, FEET, cycle=Cycle.repeating(period / 24, 1.0))

    assert np.abs(repeated.share_seen - whole.share_seen).max() <= error
    assert np.abs(repeated.safe_frames - whole.safe_frames).max() <= (error > 0)
