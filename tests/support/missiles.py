"""Volleys as plain arrays, and an independent spiral to hold them against."""

import numpy as np

from encounter_kit.core.missiles.paths.flights import fly
from encounter_kit.core.missiles.paths.schedule import schedule_of
from encounter_kit.core.missiles.paths.spiral import Spiral
from encounter_kit.core.missiles.paths.volley import Course, Ends, Timing, Track, Variation, Volley
from encounter_kit.core.missiles.plans import Planner, outcome_of
from encounter_kit.core.work import finish


def track(start, velocity=(0, 0, 0), name="Target"):
    times = np.linspace(0, 10, 241)
    return Track(name, times, np.array(start, dtype=float) + np.outer(times, velocity))


def between(start=(0, 0, 0), end=(0, 30, 0), velocity=(0, 0, 0), facing=None):
    launcher = track(start, name="Launcher")
    return Ends((launcher,), (track(end, velocity),), (track(facing),) if facing else ())


def flights_of(volley, ends=None, fps=24):
    ends = ends or between()
    schedule = finish(schedule_of(volley, ends))
    return finish(fly(volley, ends, schedule, 1 / fps, np.eye(3)))


def spiral_along_y(distance=30, radius=1, turns=4, phase=0, ramp=0.1, taper=0.4, samples=4001):
    """The textbook formula, for a shot from the origin along Y."""
    u = np.linspace(0, 1, samples)
    opening, closing = np.clip(u / ramp, 0, 1), np.clip((1 - u) / taper, 0, 1)
    reach = radius * (3 * opening**2 - 2 * opening**3) * (3 * closing**2 - 2 * closing**3)
    angle = phase + 2 * np.pi * turns * u
    return np.column_stack([reach * np.cos(angle), distance * u, -reach * np.sin(angle)])


def distances_to(polyline, points):
    """How far each of `points` is from the nearest segment of `polyline`."""
    starts, spans = polyline[:-1], np.diff(polyline, axis=0)
    squares = np.maximum((spans**2).sum(axis=1), 1e-30)

    def distance(point):
        shares = np.clip(((point - starts) * spans).sum(axis=1) / squares, 0, 1)
        return np.linalg.norm(starts + shares[:, None] * spans - point, axis=1).min()

    return np.array([distance(point) for point in np.asarray(points)])


def speeds_of(times, points):
    return np.linalg.norm(np.diff(points, axis=0), axis=1) / np.diff(times)


def swarm(reach=40, count=28, clearance=0.5, seed=0, **settings):
    """The Swarm preset."""
    return Volley(
        count,
        Spiral(0.05 * reach, 1.75, 0, 0.35, 0.45),
        Course(0.1 * reach, homing=True, clearance=clearance),
        Timing(stagger=0.008, acceleration=0.3),
        Variation(seed, 0.8, 0.9, 0.6, 0.13 * reach, fan_out=np.radians(55)),
        **settings,
    )


def outcome(volley, ends=None, level=None, shape=None, stop_at_walls=False):
    """The whole plan. `shape` is that of a target that stands still."""
    ends = ends or between()

    def read_shapes(aim):
        for number in range(volley.total):
            aim(number, shape)
            yield 0

    planner = Planner(volley, ends, finish(schedule_of(volley, ends)), 1 / 24, np.eye(3), level)
    plan = finish(planner.plan(shape and read_shapes))
    return finish(outcome_of(plan, level, stop_at_walls, 1 / 24))


def sharpest_turn(points):
    """Degrees between one segment and the next."""
    steps = np.diff(points, axis=0)
    steps /= np.linalg.norm(steps, axis=1)[:, None]
    return np.degrees(np.arccos((steps[1:] * steps[:-1]).sum(axis=1).min().clip(-1, 1)))
