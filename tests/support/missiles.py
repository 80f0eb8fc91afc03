"""Volleys as plain arrays, and an independent spiral to hold them against."""

import numpy as np

from encounter_kit.core.missiles.flights import fly
from encounter_kit.core.missiles.schedule import schedule_of
from encounter_kit.core.missiles.volley import Ends, Track
from encounter_kit.core.work import finish


def track(start, velocity=(0, 0, 0), name="Target"):
    times = np.linspace(0, 10, 241)
    return Track(name, times, np.array(start, dtype=float) + np.outer(times, velocity))


def between(start=(0, 0, 0), end=(0, 30, 0), velocity=(0, 0, 0), facing=None):
    launcher = track(start, name="Launcher")
    return Ends(launcher, (track(end, velocity),), facing and track(facing))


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
