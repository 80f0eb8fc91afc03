"""Doors, keys and switches for small levels."""

from dataclasses import replace

import numpy as np

from encounter_kit.core.missions.rules import Item
from encounter_kit.core.world.doors import Door, Doors
from encounter_kit.core.world.geometry import Piece
from support.shapes import box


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
