"""Flights as keys: close enough together that straight lines between them stay on the path."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ...errors import EncounterError
from ...numerics.arrays import UP, Floats, Ints, Points, Vec3, length, ragged_ranges, unit
from ...numerics.polylines import interpolated, running_total
from ...numerics.rotations import quaternions_of, without_sign_flips
from ...work import Work
from .attitude import sides_along
from .axes import lob
from .frames import level_sides, rolled
from .runs import Runs
from .schedule import Schedule
from .volley import Ends, Volley
from .winding import Paths

MAX_KEYS = 1_000_000  # poses in one volley; Blender needs about a kilobyte for each
# How far a straight line between two keys may cut the path: a share of the radius, but no
# finer than a millimetre, or than a share of a path too short for that.
SAG_PER_RADIUS = 0.005
FINEST_SAG = 1e-3
FINEST_SAG_PER_LENGTH = 1e-4
WIDEST_TURN = math.radians(30)  # between two keys, so that blended quaternions keep their pace
# In ticks. Blender merges keys that are about 0.01 of a frame apart.
CLOSEST_KEYS = 1 / 32


@dataclass(frozen=True, eq=False)
class Flight:
    """One missile from launch to impact, to be played with linear interpolation."""

    times: Floats  # (k,), ascending
    points: Points  # (k, 3)
    quaternions: Floats  # (k, 4)
    detail: float  # how many straight pieces its shape needs, whatever the frame rate

    def at(self, times: Floats) -> Points:
        return interpolated(times, self.times, self.points)

    @property
    def last_step(self) -> float:
        return float(self.times[-1] - self.times[-2])

    @property
    def last_velocity(self) -> Vec3:
        velocity: Vec3 = (self.points[-1] - self.points[-2]) / self.last_step
        return velocity

    @property
    def last_heading(self) -> Vec3:
        return unit(self.last_velocity, -UP)


def model_axes(nose: Vec3, scale: Vec3 | float = 1.0) -> Floats:
    """For `fly`: a projectile whose nose is this unit axis, and whose top is Z, or else Y.

    A negative `scale` along either turns it the other way.
    """
    signs = np.where(np.asarray(scale) < 0, -1.0, 1.0)
    nose, top = signs * nose, signs * (np.array([0.0, 1.0, 0.0]) if nose[2] else UP)
    return np.column_stack([np.cross(nose, top), nose, top])


def fly(
    volley: Volley,
    ends: Ends,
    schedule: Schedule,
    tick: float,
    model: Floats,
    only: Ints | None = None,
    detours: Mapping[int, Points] | None = None,
) -> Work[list[Flight]]:
    """Every missile's keys: at launch, at impact, at each multiple of `tick`, and between.

    The columns of `model` (3, 3) are the projectile's own right, nose and top.
    With `only`, just those missiles fly. `detours` stand in, by number, for `Paths.sampled`.
    """
    durations = (schedule.hits - schedule.launches)[slice(None) if only is None else only] / tick
    if durations.min() < 2 * CLOSEST_KEYS:
        raise EncounterError("A flight is too short to key: lower Speed, or hit later")
    refuse_beyond_limit(durations.sum())
    flights: list[Flight] = []
    keys = 0
    for paths in schedule.paths(volley, ends, only):
        samples = paths.sampled()
        for row, missile in enumerate(paths.missiles.tolist()):
            if detours and missile in detours:
                samples[row] = detours[missile]
        runs = Runs.of(samples)
        if not (runs.lengths > 0).all():
            raise EncounterError("The edited curve has no length: reset it")
        detail = _detail(runs, volley)
        rows, times = _key_times(paths, runs, detail, tick)
        keys += len(times)
        refuse_beyond_limit(keys)
        points, quaternions = _poses(paths, runs, rows, times, model)
        cuts = np.flatnonzero(np.diff(rows)) + 1
        pieces = (np.split(values, cuts) for values in (times, points, quaternions))
        flights += map(Flight, *pieces, detail[:, -1].tolist())
        yield len(flights) / len(durations)
    return flights


def refuse_beyond_limit(keys: float) -> None:
    if keys > MAX_KEYS:
        raise EncounterError(
            f"The volley needs more than {MAX_KEYS:,} keys: lower Count or Turns, or hit sooner"
        )


def _sag(runs: Runs, volley: Volley) -> Floats:
    finest = (FINEST_SAG_PER_LENGTH * runs.lengths).clip(max=FINEST_SAG)
    return finest.clip(min=SAG_PER_RADIUS * volley.spiral.radius)


def _detail(runs: Runs, volley: Volley) -> Floats:
    """How many straight pieces (n, m) each path needs up to each of its samples."""
    # A chord across an arc of length s that bends by θ cuts it by s θ / 8.
    pieces = np.sqrt(runs.steps * runs.bends / (8.0 * _sag(runs, volley))[:, None])
    return running_total(np.maximum(pieces, runs.bends / WIDEST_TURN))


def _flown(paths: Paths, runs: Runs, rows: Ints, times: Floats) -> Floats:
    """Metres (k,) that the missiles `rows` have covered at `times`."""
    shares = (times - paths.launches[rows]) / (paths.hits - paths.launches)[rows]
    eased: Floats = shares - paths.volley.timing.acceleration * shares * (1.0 - shares)
    if paths.volley.course.gravity:
        eased = _falling(paths, runs, rows, eased)
    flown: Floats = eased * runs.lengths[rows]
    return flown


def _falling(paths: Paths, runs: Runs, rows: Ints, shares: Floats) -> Floats:
    """How much (k,) of its way a shell between the same ends covers in `shares` of its time."""
    count, samples = runs.distances.shape
    even = np.linspace(0.0, 1.0, samples)
    chords = (runs.points[:, -1:] - runs.points[:, :1]) * even[:, None]
    arcs = Runs.of(chords + lob(paths.volley.course.gravity, paths.hits - paths.launches, even))
    covered = (arcs.distances / arcs.lengths[:, None]).ravel()
    places = rows * samples + shares * (samples - 1)
    return np.asarray(np.interp(places, np.arange(count * samples), covered))


def _key_times(paths: Paths, runs: Runs, detail: Floats, tick: float) -> tuple[Ints, Floats]:
    """Each key's missile (k,) and time (k,): the ticks, split where the path needs more."""
    volley, launches, hits = paths.volley, paths.launches, paths.hits
    first = np.floor(launches / tick + CLOSEST_KEYS).astype(np.intp)
    counts = np.maximum(np.ceil(hits / tick - CLOSEST_KEYS).astype(np.intp) - first + 1, 2)
    rows, ticks = ragged_ranges(first, counts)
    times, last = ticks * tick, np.cumsum(counts) - 1
    times[last - counts + 1], times[last] = launches, hits

    gaps = np.diff(times, append=0.0)
    gaps[last] = 0.0
    needed = np.diff(runs.places(rows, _flown(paths, runs, rows, times)).blend(detail), append=0.0)
    speeding = abs(volley.timing.acceleration) * runs.lengths / (4.0 * _sag(runs, volley))
    speeding += volley.course.gravity * (hits - launches) ** 2 / (8.0 * _sag(runs, volley))
    needed = np.hypot(needed, gaps * (np.sqrt(speeding) / (hits - launches))[rows])
    if volley.roll == "SPIN":
        needed = np.maximum(needed, gaps * abs(volley.spin) / WIDEST_TURN)
    splits = np.maximum(np.minimum(np.ceil(needed), gaps // (CLOSEST_KEYS * tick)), 1)
    gap, piece = ragged_ranges(np.zeros_like(rows), splits.astype(np.intp))
    return rows[gap], times[gap] + (gaps / splits)[gap] * piece


def _poses(
    paths: Paths, runs: Runs, rows: Ints, times: Floats, model: Floats
) -> tuple[Points, Floats]:
    volley = paths.volley
    places = runs.places(rows, _flown(paths, runs, rows, times))
    noses = places.headings()
    sides = places.blend(
        sides_along(runs, volley.roll, runs.lengths / (paths.hits - paths.launches))
    )
    if volley.roll == "SPIN":
        sides = rolled(sides, noses, volley.spin * (times - paths.launches[rows]))
    tops = unit(np.cross(sides, noses))
    # Where an edited curve doubles straight back, the blended side can fall on the nose.
    lost = length(tops) == 0
    tops[lost] = np.cross(level_sides(noses[lost]), noses[lost])
    rotations = np.stack([np.cross(noses, tops), noses, tops], axis=-1).reshape(-1, 3) @ model.T
    return places.points(), without_sign_flips(quaternions_of(rotations.reshape(-1, 3, 3)))
