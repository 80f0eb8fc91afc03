"""How a missile flies on after it has missed."""

import math

import numpy as np

from ...numerics.arrays import UP, Floats, length, unit
from ...numerics.polylines import segment_lengths
from ...numerics.rotations import quaternions_of, rotations_of, turn_about, without_sign_flips
from .flights import CLOSEST_KEYS, WIDEST_TURN, Flight, refuse_beyond_limit
from .volley import Volley

# As a share of its mean speed. One that slows to rest at the target must still get past.
SLOWEST = 0.25


def coasted(flight: Flight, volley: Volley, tick: float, model: Floats) -> Flight:
    """The keys from the end of `flight` on: straight ahead, or falling under gravity."""
    start, seconds = flight.times[-1], max(volley.accuracy.miss_time, 2 * CLOSEST_KEYS * tick)
    spin = volley.spin if volley.roll == "SPIN" else 0.0
    step = tick / min(max(math.ceil(abs(spin) * tick / WIDEST_TURN), 1), 0.5 / CLOSEST_KEYS)
    refuse_beyond_limit(seconds / step * volley.traits.misses.sum())
    margin = CLOSEST_KEYS * tick
    steps = np.arange(math.ceil((start + margin) / step), (start + seconds - margin) / step)
    times = np.concatenate([[start], steps * step, [start + seconds]])
    waits, fall = (times - start)[:, None], -volley.course.gravity * UP

    attitude = rotations_of(flight.quaternions[-1])
    nose = attitude @ model[:, 1]
    mean = segment_lengths(flight.points).sum() / (start - flight.times[0])
    velocity = nose * max(
        float(length(flight.last_velocity + fall * flight.last_step / 2)), SLOWEST * mean
    )
    headings = unit(velocity + fall * waits, nose)
    pivots = np.cross(nose, headings)
    dives = unit(pivots) * np.arctan2(length(pivots), headings @ nose)[:, None]
    turned = quaternions_of(turn_about(dives) @ turn_about(spin * waits * nose) @ attitude)
    turned[0] = flight.quaternions[-1]
    points = flight.points[-1] + velocity * waits + fall * waits**2 / 2
    return Flight(times, points, without_sign_flips(turned), 0.0)


def joined(flight: Flight, coast: Flight) -> Flight:
    return Flight(
        np.concatenate([flight.times, coast.times[1:]]),
        np.concatenate([flight.points, coast.points[1:]]),
        np.concatenate([flight.quaternions, coast.quaternions[1:]]),
        flight.detail,
        flight.ignition,
    )
