"""Balls rolled in core."""

import numpy as np

from encounter_kit.core.areas.overlap import Floors
from encounter_kit.core.ball.roll import roll_together
from encounter_kit.core.ball.roller import Roll
from encounter_kit.core.work import finish
from encounter_kit.core.world.level import AnimatedLevel
from support.floors import level


def ball(start=None, velocity=(0, 0, 0), radius=0.5, bounce=0.5, slopes=True, starts=0.0, **more):
    times = np.unique([0.0, starts])
    places = np.tile(np.array((0, 0, radius) if start is None else start, float), (len(times), 1))
    return Roll(places, times, np.array(velocity, dtype=float), radius, bounce, slopes, **more)


def roll_all(floors, balls, until=60):
    """`floors` is an `AnimatedLevel`, or each one's triangles and surface."""
    world = floors if isinstance(floors, AnimatedLevel) else AnimatedLevel(level(*floors))
    return finish(roll_together(Floors(world), balls, until)).trajectories


def roll(*floors, velocity=(4, 0, 0), until=60, **settings):
    world = floors[0] if isinstance(floors[0], AnimatedLevel) else floors
    return roll_all(world, [ball(velocity=velocity, **settings)], until)[0]


def centres(trajectory, times):
    return trajectory.at(np.atleast_1d(np.array(times, dtype=float)))[0]


def velocity_at(trajectory, time):
    return np.diff(centres(trajectory, [time, time + 1e-6]), axis=0)[0] / 1e-6
