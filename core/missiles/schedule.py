"""When each missile launches and hits: as set, or solved from a speed."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints, length
from ..errors import EncounterError
from ..work import Work
from .intercept import intercept_times
from .paths import Paths, sample_count
from .runs import Runs
from .volley import MAX_MISSILES, Ends, Track, Volley

# Bounds the memory of one batch of paths, and the time between two reports of progress.
SAMPLES_A_BATCH = 20_000
SOLVER_ROUNDS = 30
SOLVED = 1e-7  # seconds; a tenth of a millimetre at 1,000 m/s
SHORTEST_FLIGHT = 1e-6  # seconds


@dataclass(frozen=True, eq=False)
class Schedule:
    launches: Floats  # (n,)
    hits: Floats  # (n,)

    def first(self, most: int) -> "Schedule":
        return Schedule(self.launches[:most], self.hits[:most])

    def paths(self, volley: Volley, ends: Ends) -> Iterator[Paths]:
        """The scheduled missiles' paths, a batch at a time."""
        plain = Paths.without_variation(volley, ends, self.hits[0])
        for batch in _batches(volley, np.arange(len(self.hits))):
            yield Paths(volley, ends, batch, self.launches[batch], self.hits[batch], plain)


def schedule_by_time(volley: Volley) -> Schedule:
    timing = volley.timing
    if timing.hit - timing.launch < SHORTEST_FLIGHT:
        raise EncounterError("The hit must come after the launch: raise Hit Frame")
    return _following(volley, timing.hit)


def schedule_of(volley: Volley, ends: Ends, most: int = MAX_MISSILES) -> Work[Schedule]:
    """The first `most` missiles' times. A speed holds along the whole path, spiral and all."""
    if volley.timing.speed is None:
        return schedule_by_time(volley).first(most)
    first_hit = _solved(volley, ends, np.array([0]), np.array([volley.timing.launch]), None)[0]
    schedule = _following(volley, first_hit).first(most)
    if not volley.timing.together:
        plain = Paths.without_variation(volley, ends, first_hit)
        for batch in _batches(volley, np.arange(1, len(schedule.hits))):
            schedule.hits[batch] = _solved(volley, ends, batch, schedule.launches[batch], plain)
            yield batch[-1] / len(schedule.hits)
    return schedule


def _batches(volley: Volley, missiles: Ints) -> list[Ints]:
    size = max(SAMPLES_A_BATCH // sample_count(volley), 1)
    return [missiles[start : start + size] for start in range(0, len(missiles), size)]


def _following(volley: Volley, first_hit: float) -> Schedule:
    """The others' times, from those of the first missile."""
    timing, traits = volley.timing, volley.traits
    waits = timing.stagger * np.arange(volley.count)
    flight = first_hit - timing.launch
    if not timing.together:
        launches = timing.launch + waits + traits.launch_delay * flight
        return Schedule(launches, first_hit + waits + traits.hit_delay * flight)
    if flight - waits[-1] < SHORTEST_FLIGHT:
        raise EncounterError(
            "The last missile would launch after they all hit: lower Stagger, or arrive in sequence"
        )
    launches = timing.launch + waits + traits.launch_delay * (flight - waits)
    return Schedule(launches, np.full(volley.count, first_hit))


def _solved(
    volley: Volley, ends: Ends, missiles: Ints, launches: Floats, plain: Paths | None
) -> Floats:
    """Solves a straight chase, adds what the real path is longer by, and repeats."""
    speed, deadline = volley.timing.speed or 0.0, volley.timing.hit
    starts = ends.launcher.at(launches)
    extras, hits = np.zeros(len(missiles)), np.full(len(missiles), -np.inf)
    for _ in range(SOLVER_ROUNDS):
        chases = zip(map(ends.target_of, missiles), starts, launches, extras, strict=True)
        earlier, hits = hits, np.array([_meeting(*chase, speed, deadline) for chase in chases])
        if (hits > deadline).any():
            raise EncounterError(
                f"'{ends.target_of(missiles[hits.argmax()]).name}' cannot be caught before the "
                "scene ends: raise Speed, or the scene's last frame"
            )
        if np.abs(hits - earlier).max() < SOLVED:
            break
        shown = plain or Paths.without_variation(volley, ends, hits[0])
        paths = Paths(volley, ends, missiles, launches, hits, shown)
        extras = Runs.of(paths.sampled()).lengths - length(ends.aims(missiles, hits) - starts)
    return hits.clip(min=launches + SHORTEST_FLIGHT)


def _meeting(
    target: Track, start: Floats, launch: float, extra: float, speed: float, deadline: float
) -> float:
    """When a straight shot that first flies `extra` metres meets `target`; inf for never."""
    if deadline <= launch:
        return np.inf
    between = target.times[(target.times > launch) & (target.times < deadline)]
    times = np.concatenate([[launch], between, [deadline]])
    offsets, steps = target.at(times) - start, np.diff(times)
    velocities = np.diff(offsets, axis=0) / steps[:, None]
    waits = intercept_times(offsets[:-1], velocities, speed, speed * (times[:-1] - launch) - extra)
    return float(np.where(waits <= steps, times[:-1] + waits, np.inf).min())
