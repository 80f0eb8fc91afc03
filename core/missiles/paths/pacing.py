"""How far along its path a missile is at each moment."""

from dataclasses import replace

import numpy as np

from ...numerics.arrays import Floats, Ints, length
from .axes import lob
from .runs import Runs
from .vias import places_at
from .winding import Paths

SPOOLING = 0.3  # share of the time after an ignition in which a missile gets up to speed
MOMENTS = 1025  # at which a flight is tried, to find when it passes its via
VIA_ROUNDS = 12
VIA_TOLERANCE = 1e-5  # share of the path's length


def flown(paths: Paths, runs: Runs, rows: Ints, times: Floats) -> Floats:
    """Metres (k,) that the missiles `rows` have covered at `times`."""
    timing, ignitions = paths.volley.timing, paths.ignitions
    shares: Floats = (times - ignitions[rows]) / (paths.hits - ignitions)[rows]
    if timing.progress is not None:
        shares = timing.progress.at(shares)
    else:
        if timing.ejection is not None:
            spooled = np.where(shares < SPOOLING, shares**2 / SPOOLING, 2.0 * shares - SPOOLING)
            shares = spooled / (2.0 - SPOOLING)
        shares = shares - timing.acceleration * shares * (1.0 - shares)
    if paths.volley.course.gravity:
        shares = _falling(paths, runs, rows, shares)
    metres: Floats = shares * runs.lengths[rows]
    return metres


def _falling(paths: Paths, runs: Runs, rows: Ints, shares: Floats) -> Floats:
    """How much (k,) of its way a shell between the same ends covers in `shares` of its time."""
    count, samples = runs.distances.shape
    even = np.linspace(0.0, 1.0, samples)
    chords = (runs.points[:, -1:] - runs.points[:, :1]) * even[:, None]
    arcs = Runs.of(chords + lob(paths.volley.course.gravity, paths.hits - paths.ignitions, even))
    covered = (arcs.distances / arcs.lengths[:, None]).ravel()
    places = rows * samples + shares * (samples - 1)
    return np.asarray(np.interp(places, np.arange(count * samples), covered))


def meeting_vias(paths: Paths) -> Paths:
    """With each via that moves where it is when its missile passes. That changes the path, and
    so the moment, so it is repeated until it settles.
    """
    vias = paths.vias
    if vias is None or not any(np.ptp(track.values, axis=0).any() for track in vias.tracks):
        return paths
    times = np.linspace(paths.ignitions[vias.rows], paths.hits[vias.rows], MOMENTS, axis=1)
    for _ in range(VIA_ROUNDS):
        runs = Runs.of(paths.sampled())
        covered = flown(paths, runs, np.repeat(vias.rows, MOMENTS), times.ravel())
        furthest = np.maximum.accumulate(covered.reshape(times.shape), axis=1)
        passing = map(np.interp, runs.distances[vias.rows, vias.samples], furthest, times)
        places = places_at(vias.tracks, np.array(list(passing)))
        if (length(places - vias.places) <= VIA_TOLERANCE * runs.lengths[vias.rows]).all():
            break
        vias = replace(vias, places=places)
        paths = replace(paths, vias=vias)
    return paths
