"""The launch phase: a missile is thrown clear, and tips toward its path while it hangs."""

import math

import numpy as np

from ...numerics.arrays import UP, Floats, Points, Vec3, length, smoothstep, unit
from ...numerics.rotations import quaternions_of, rotations_of, turn_about
from .volley import Ejection

KEYS_A_TICK = 2
FLOAT = 0.08  # share of the distance by which it drifts up and sinks back
TIPS_FROM = 0.5  # share of the ejection's time


def ejection_times(launch: float, ignition: float, tick: float, closest: float) -> Floats:
    """From the launch until before the ignition, and none `closest` seconds to another."""
    step = tick / KEYS_A_TICK
    steps = np.arange(math.ceil((launch + closest) / step), (ignition - closest) / step)
    return np.append(launch, steps * step)


def ejection_poses(
    ejection: Ejection,
    waits: Floats,
    start: Vec3,
    heading: Vec3,
    lit_place: Vec3,
    lit_turn: Floats,
    model: Floats,
) -> tuple[Points, Floats]:
    """Places (k, 3) and quaternions (k, 4) at `waits` (k,) seconds after the launch.

    It leaves `start` along `heading`, and has the pose `lit_place`, `lit_turn` when it ignites.
    """
    whole, throw = ejection.seconds + ejection.hang, lit_place - start
    thrown = 1.0 - (1.0 - np.minimum(waits / ejection.seconds, 1.0)) ** 2
    afloat = FLOAT * length(throw) * np.sin(np.pi * waits / whole) ** 2
    places: Points = start + np.outer(thrown, throw) + np.outer(afloat, UP)

    attitude = rotations_of(lit_turn)
    side, nose, _ = (attitude @ model).T
    pivot = np.cross(nose, heading)
    tip = unit(pivot, side) * np.arctan2(length(pivot), nose @ heading)
    tips_from = TIPS_FROM * ejection.seconds
    left = 1.0 - smoothstep((waits - tips_from) / (whole - tips_from))
    return places, quaternions_of(turn_about(np.outer(left, tip)) @ attitude)
