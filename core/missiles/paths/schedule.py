"""When each missile launches and hits: as set, or solved from a speed."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ...errors import EncounterError
from ...numerics.arrays import Floats, Ints, length
from ...numerics.groups import chunks
from ...work import Work
from .intercept import intercept_times
from .pacing import meeting_vias
from .runs import Runs
from .vias import Vias
from .volley import MAX_MISSILES, Ends, Track, Volley, in_turn
from .winding import Paths, sample_count

# Bounds the memory of one batch of paths, and the time between two reports of progress.
SAMPLES_A_BATCH = 20_000
SOLVER_ROUNDS = 50
ROUNDS_BEFORE_HALVING = 8
SOLVED = 1e-8  # share of a path's length by which the distance flown may differ from it
SHORTEST_FLIGHT = 1e-6  # seconds


@dataclass(frozen=True, eq=False)
class Schedule:
    launches: Floats  # (n,)
    hits: Floats  # (n,)
    plain_hit: float  # when the first missile would hit with no note on it

    def first(self, most: int) -> "Schedule":
        return Schedule(self.launches[:most], self.hits[:most], self.plain_hit)

    def paths(self, volley: Volley, ends: Ends, only: Ints | None = None) -> Iterator[Paths]:
        """The scheduled missiles' paths, a batch at a time."""
        plain = Paths.without_variation(volley, ends, self.plain_hit)
        for batch in _batches(volley, np.arange(len(self.hits)) if only is None else only):
            yield _paths(volley, ends, batch, self.launches[batch], self.hits[batch], plain)


def _paths(
    volley: Volley, ends: Ends, missiles: Ints, launches: Floats, hits: Floats, plain: Paths
) -> Paths:
    vias = Vias.of(ends, missiles, launches, hits, sample_count(volley)) if ends.vias else None
    return meeting_vias(Paths(volley, ends, missiles, launches, hits, plain, vias))


def schedule_by_time(volley: Volley) -> Schedule:
    timing = volley.timing
    if timing.hit - timing.launch < SHORTEST_FLIGHT:
        raise EncounterError("The hit must come after the launch: raise Hit Frame")
    return _following(volley, timing.hit + _salvo_waits(volley))


def schedule_of(
    volley: Volley, ends: Ends, most: int = MAX_MISSILES, only: Ints | None = None
) -> Work[Schedule]:
    """The first `most` missiles' times. A speed holds along the whole path, spiral and all.

    With `only`, just those missiles' hits are solved.
    """
    if volley.timing.speed is None:
        return schedule_by_time(volley).first(most)
    direct = replace(ends, vias={})
    first_hit = _solved(volley, direct, np.array([0]), np.array([volley.timing.launch]), None)[0]
    plain, waits = Paths.without_variation(volley, ends, first_hit), _salvo_waits(volley)
    first_hits = first_hit + waits
    if volley.timing.together:
        for salvos in _batches(volley, np.arange(1, volley.salvos)):
            launches = volley.timing.launch + waits[salvos]
            first_hits[salvos] = _solved(volley, direct, salvos * volley.count, launches, plain)
    schedule = _following(volley, first_hits).first(most)
    if not volley.timing.together:
        is_first_solved = not (volley.delays[0] or 0 in ends.vias)
        unsolved = np.arange(int(is_first_solved), len(schedule.hits)) if only is None else only
        for batch in _batches(volley, unsolved):
            schedule.hits[batch] = _solved(volley, ends, batch, schedule.launches[batch], plain)
            yield batch[-1] / len(schedule.hits)
    return schedule


def _batches(volley: Volley, missiles: Ints) -> list[Ints]:
    size = max(SAMPLES_A_BATCH // sample_count(volley), 1)
    return [missiles[batch] for batch in chunks(len(missiles), size)]


def _salvo_waits(volley: Volley) -> Floats:
    return volley.timing.salvo_interval * np.arange(volley.salvos)


def _following(volley: Volley, first_hits: Floats) -> Schedule:
    """Every missile's times, given when the first of each salvo hits."""
    timing, traits = volley.timing, volley.traits
    salvos, places = np.divmod(np.arange(volley.total), volley.count)
    first_launch, first_hit = timing.launch + _salvo_waits(volley)[salvos], first_hits[salvos]
    waits, flight = timing.stagger * places, first_hit - first_launch
    if not timing.together:
        launches = first_launch + waits + traits.launch_delay * flight
        hits = first_hit + waits + traits.hit_delay * flight
        return Schedule(launches + volley.delays, hits + volley.delays, float(first_hits[0]))
    if (flight - waits).min() < SHORTEST_FLIGHT:
        raise EncounterError(
            "The last missile would launch after they all hit: lower Stagger, or arrive in sequence"
        )
    launches = first_launch + waits + traits.launch_delay * (flight - waits) + volley.delays
    if (late := first_hit - launches < SHORTEST_FLIGHT).any():
        raise EncounterError(
            f"Missile {late.argmax() + 1} would launch after they all hit:"
            " lower its Delay, or arrive in sequence"
        )
    return Schedule(launches, first_hit, float(first_hits[0]))


def _solved(
    volley: Volley, ends: Ends, missiles: Ints, launches: Floats, plain: Paths | None
) -> Floats:
    """Solves a straight chase, adds what the real path is longer by, and repeats.

    Where that overshoots, as with a target that rushes past, it halves the time that is left.
    """
    speed, deadline = volley.timing.speed or 0.0, volley.timing.hit
    starts, count = in_turn(ends.launchers, missiles, launches), len(missiles)
    ignitions = launches + volley.timing.unlit
    too_early, too_late = ignitions, np.full(count, np.inf)
    hits, extras, unsolved = np.zeros(count), np.zeros(count), np.ones(count, dtype=bool)
    for attempt in range(SOLVER_ROUNDS):
        for row in np.flatnonzero(unsolved):
            target = ends.target_of(missiles[row])
            hit = _meeting(target, starts[row], ignitions[row], extras[row], speed, deadline)
            promising = attempt < ROUNDS_BEFORE_HALVING and too_early[row] < hit < too_late[row]
            if np.isfinite(too_late[row]) and not promising:
                hit = (too_early[row] + too_late[row]) / 2
            if hit > deadline:
                raise EncounterError(
                    f"'{target.name}' cannot be caught before the scene ends:"
                    " raise Speed, or the scene's last frame"
                )
            hits[row] = max(hit, ignitions[row] + SHORTEST_FLIGHT)
        shown = plain or Paths.without_variation(volley, ends, hits[0])
        lengths = Runs.of(_paths(volley, ends, missiles, launches, hits, shown).sampled()).lengths
        extras = lengths - length(ends.aims(missiles, hits) - starts)
        to_go = lengths - speed * (hits - ignitions)
        unsolved = np.abs(to_go) > SOLVED * lengths
        if not unsolved.any():
            break
        too_early = np.where(to_go > 0, hits, too_early)
        too_late = np.where(to_go > 0, too_late, hits)
    return hits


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
