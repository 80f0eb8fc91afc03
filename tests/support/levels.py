"""Blockouts for the tests of floors, exposure and routes."""

import numpy as np

from encounter_kit.core.movement.body import Body
from encounter_kit.core.navigation.building.floor_search import walkable_floor
from encounter_kit.core.navigation.query.wavefront import Wavefront
from encounter_kit.core.numerics.runs import Runs
from encounter_kit.core.perception.gazes import Gazes
from encounter_kit.core.perception.perception import Perception, Watcher
from encounter_kit.core.perception.tiles import Tiles
from encounter_kit.core.perception.watch import Watch
from encounter_kit.core.stealth.maps.exposure import exposure
from encounter_kit.core.work import finish
from encounter_kit.core.world.cycles import ENDLESS
from encounter_kit.core.world.level import AnimatedLevel
from support.shapes import box, geometry


def slab(low, high, z=0.0):
    return box((*low, z - 0.2), (*high, z))


def wall(low, high, height=3.0, z=0.0):
    return box((*low, z), (*high, z + height))


def doorway(width, at=0.0, x=0.0, thickness=0.2, reach=6.0):
    """A wall across `x`, with a gap of `width` around y = `at`."""
    return [
        wall((x, -reach), (x + thickness, at - width / 2)),
        wall((x, at + width / 2), (x + thickness, reach)),
    ]


def stairs(x, y0, y1, count, rise=0.2, run=0.3):
    return [
        box((x + run * n, y0, 0), (x + run * (n + 1), y1, rise * (n + 1))) for n in range(count)
    ]


def two_storeys():
    """A 12 × 8 m floor, and stairs along its south side up to a 4 × 8 m deck at 3 m."""
    return [slab((0, 0), (12, 8)), *stairs(3.5, 0, 1.5, 15), slab((8, 0), (12, 8), 3.0)]


def floor_of(meshes, cell_size=0.25, occupied=None, **body):
    return finish(walkable_floor(geometry(*meshes), Body(**body), cell_size, occupied))


def connected(floor, one, other):
    feet = np.array([one, other], dtype=float)
    cells = floor.nearest(feet)
    assert (cells >= 0).all() and np.abs(floor.centres[cells] - feet).max() < 0.6
    return floor.islands[cells[0]] == floor.islands[cells[1]]


def patrol(corners, frames, speed=1.4, fps=24, eye_height=1.6, **sector):
    """A guard that walks back and forth along `corners`, facing the way it goes."""
    corners = np.array([*corners, *corners[-2::-1]], dtype=float)
    marks = np.append(0, np.cumsum(np.linalg.norm(np.diff(corners, axis=0), axis=1)))

    def at(distances):
        return np.column_stack([np.interp(distances % marks[-1], marks, c) for c in corners.T])

    walked = np.arange(frames) * speed / fps
    ahead = (at(walked + 0.41) - at(walked - 0.2)) * (1, 1, 0)
    return Gazes.of(
        at(walked) + np.array([0, 0, eye_height]), ahead + np.array([1e-9, 0, 0]), **sector
    )


def sentry(eye, headings, **sector):
    """A guard that stands at `eye`, with one heading a frame."""
    headings = np.asarray(headings, dtype=float)
    forwards = np.column_stack([np.cos(headings), np.sin(headings), 0 * headings])
    return Gazes.of(eye, forwards, **sector)


def watch_of(meshes, guards, frames=None, fps=24):
    times = np.arange(frames or len(guards[0])) / fps
    return Watch(AnimatedLevel(geometry(*meshes)), guards, times)


def as_flags(runs, frames, count):
    """(frames, count)."""
    flags = np.zeros((frames + 1, count), dtype=np.int8)
    flags[runs.firsts, runs.rows], flags[runs.stops, runs.rows] = 1, -1
    return flags.cumsum(axis=0, dtype=np.int8)[:-1] > 0


def seen_by_frame(watch, points, spacing):
    """Whether any guard sees each of `points` (n, 3) on each frame, as (frames, n)."""
    tiles = Tiles(points[:, None], spacing)
    each = finish(watch.runs(tiles, np.ones(len(tiles), dtype=bool)))
    return as_flags(Runs.union(each).taken(tiles.rows(0)), len(watch.times), len(points))


def exposure_of(watch, feet, heights=(1.2, 0.6), cycle=ENDLESS):
    """For a player who is seen at these two `heights`, standing and crouched."""
    watchers = [Watcher("Guard", gazes.eyes, gazes, cycle=cycle) for gazes in watch.guards]
    body = Body(height=2 * heights[0], crouch_height=2 * heights[1])
    guards = Perception(watch.level, watchers, watch.times, body, heights[0])
    return finish(exposure(finish(guards.seen(feet, 0.25)), np.zeros(len(feet), dtype=bool)))


def patrols_on(floor, count, frames, seed=0, **sector):
    """Guards that each walk about 14 m of a way across the floor's largest island."""
    random = np.random.default_rng(seed)
    cells = np.flatnonzero(floor.islands == np.bincount(floor.islands).argmax())
    guards = []
    while len(guards) < count:
        corners = shortest_way(floor, *random.choice(cells, 2))[:50:2]
        if len(corners) > 8:
            guards.append(patrol(corners, frames, **sector))
    return guards


def shortest_way(floor, start, goal):
    wave = finish(Wavefront(floor.neighbours, floor.step_lengths, goal).completed())
    return floor.centres[wave.way_from(start)]
