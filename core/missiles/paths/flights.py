"""Flights as keys: close enough together that straight lines between them stay on the path."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from ...errors import EncounterError
from ...numerics.arrays import UP, Floats, Ints, Points, Vec3, length, ragged_ranges, unit
from ...numerics.polylines import interpolated, running_total
from ...numerics.rotations import quaternions_of, without_sign_flips
from ...work import Work
from .attitude import sides_along
from .axes import ejection_headings
from .ejecting import ejection_poses, ejection_times
from .frames import level_sides, rolled
from .pacing import flown
from .runs import Runs
from .schedule import Schedule
from .volley import Ejection, Ends, Volley, in_turn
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
PACE_PROBES = (0.3, 0.7)  # shares of a tick, at which an uneven pace is checked


@dataclass(frozen=True, eq=False)
class Flight:
    """One missile from launch to impact, to be played with linear interpolation."""

    times: Floats  # (k,), ascending
    points: Points  # (k, 3)
    quaternions: Floats  # (k, 4)
    detail: float  # how many straight pieces its shape needs, whatever the frame rate
    ignition: int = 0  # the key on which its motor lights; past the last if it never does

    @property
    def powered(self) -> "Flight | None":
        """The part after the ignition, which leaves a trail."""
        if not self.ignition:
            return self
        lit = slice(self.ignition, None)
        flight = Flight(self.times[lit], self.points[lit], self.quaternions[lit], self.detail)
        return flight if len(flight.times) > 1 else None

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
    if volley.timing.ejection and durations.min() - volley.timing.unlit / tick < 2 * CLOSEST_KEYS:
        raise EncounterError("A missile would hit before it ignites: shorten Hang, or hit later")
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
        batch = map(Flight, *pieces, detail[:, -1].tolist())
        ejection = volley.timing.ejection
        flights += batch if ejection is None else _ejected(batch, ejection, paths, tick, model)
        yield len(flights) / len(durations)
    return flights


def _ejected(
    flights: Iterator[Flight], ejection: Ejection, paths: Paths, tick: float, model: Floats
) -> Iterator[Flight]:
    """Each with its launch phase before it."""
    starts = in_turn(paths.ends.launchers, paths.missiles, paths.launches)
    headings = ejection_headings(paths.volley, paths.ends, paths.missiles, paths.launches)
    for flight, launch, start, heading in zip(
        flights, paths.launches, starts, headings, strict=True
    ):
        times = ejection_times(launch, flight.times[0], tick, CLOSEST_KEYS * tick)
        places, turns = ejection_poses(
            ejection, times - launch, start, heading, flight.points[0], flight.quaternions[0], model
        )
        yield Flight(
            np.concatenate([times, flight.times]),
            np.concatenate([places, flight.points]),
            without_sign_flips(np.concatenate([turns, flight.quaternions])),
            flight.detail,
            len(times),
        )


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


def _key_times(paths: Paths, runs: Runs, detail: Floats, tick: float) -> tuple[Ints, Floats]:
    """Each key's missile (k,) and time (k,): the ticks, split where the path needs more."""
    volley, launches, hits = paths.volley, paths.ignitions, paths.hits
    first = np.floor(launches / tick + CLOSEST_KEYS).astype(np.intp)
    counts = np.maximum(np.ceil(hits / tick - CLOSEST_KEYS).astype(np.intp) - first + 1, 2)
    rows, ticks = ragged_ranges(first, counts)
    times, last = ticks * tick, np.cumsum(counts) - 1
    times[last - counts + 1], times[last] = launches, hits

    gaps = np.diff(times, append=0.0)
    gaps[last] = 0.0
    covered = flown(paths, runs, rows, times)
    needed = np.diff(runs.places(rows, covered).blend(detail), append=0.0)
    if volley.timing.progress is not None or volley.timing.ejection is not None:
        # A chord's lag behind the true pace falls with the square of the number of pieces.
        steps = np.diff(covered, append=0.0) * (gaps > 0)
        lags = [
            flown(paths, runs, rows, times + share * gaps) - covered - share * steps
            for share in PACE_PROBES
        ]
        needed = np.hypot(needed, np.sqrt(np.abs(lags).max(axis=0) / _sag(runs, volley)[rows]))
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
    places = runs.places(rows, flown(paths, runs, rows, times))
    noses = places.headings()
    sides = places.blend(
        sides_along(runs, volley.roll, runs.lengths / (paths.hits - paths.ignitions))
    )
    if volley.roll == "SPIN":
        sides = rolled(sides, noses, volley.spin * (times - paths.ignitions[rows]))
    tops = unit(np.cross(sides, noses))
    # Where an edited curve doubles straight back, the blended side can fall on the nose.
    lost = length(tops) == 0
    tops[lost] = np.cross(level_sides(noses[lost]), noses[lost])
    rotations = np.stack([np.cross(noses, tops), noses, tops], axis=-1).reshape(-1, 3) @ model.T
    return places.points(), without_sign_flips(quaternions_of(rotations.reshape(-1, 3, 3)))
