"""Doors, keys and switches for small levels."""

from dataclasses import replace

import numpy as np

from encounter_kit.core.checks.level_check import check_level
from encounter_kit.core.missions.rules import Item
from encounter_kit.core.stealth.analysis import Analysis
from encounter_kit.core.work import finish
from encounter_kit.core.world.cycles import Cycle
from encounter_kit.core.world.doors import Door, Doors
from encounter_kit.core.world.geometry import Piece
from support.missions import scenario_with
from support.shapes import box, shifted


def door(name, x, y=0.0, needs="", width=1.0, z=0.0):
    """It fills the gap of `levels.doorway(width, y, x)`."""
    leaf = box((x + 0.07, y - width / 2, z), (x + 0.13, y + width / 2, z + 2.9))
    return Door(name, (Piece(leaf, np.eye(4)),), needs)


def with_doors(level, *doors):
    return replace(level, doors=Doors(doors))


def key(name, x, y, z=0.0):
    at = np.array([x, y, z + 1.0])
    return Item(name, at, at)


def switch(name, x, y, duration=0.0, z=0.0):
    return replace(key(name, x, y, z), is_switch=True, duration=duration)


def with_lift(level, low, high, rise, period=8.0, until=100.0):
    """A deck that waits a quarter of its period at each end. `rise` (3,) is its trip."""
    times = np.arange(round(until * 24)) / 24
    shares = np.interp(times / period % 1, np.arange(5) / 4, (0, 0, 1, 1, 0)).round(6)
    shares, poses = np.unique(shares, return_inverse=True)
    deck, owner = box((*low, -0.1), (*high, 0.0)), len(level.fixed.owner_names)
    pieces = tuple((Piece(deck, shifted(*share * np.array(rise)), owner),) for share in shares)
    fixed = replace(level.fixed, owner_names=(*level.fixed.owner_names, "Lift"))
    return replace(
        level,
        fixed=fixed,
        poses=pieces,
        times=times,
        pose_of_sample=poses,
        cycle=Cycle.repeating(period),
    )


def mission_in(meshes, places, doors=(), items=(), guards=(), seconds=60, **changes):
    scenario = scenario_with(meshes, guards, places, seconds * 24)
    return replace(
        scenario, level=with_doors(scenario.level, *doors), items=tuple(items), **changes
    )


def report_of(scenario, margin=0.0):
    analysis = Analysis()
    rounds = finish(analysis.rounds(scenario))
    return finish(check_level(analysis, rounds, 0.25, scenario.time_limit, "STANDING", margin))
