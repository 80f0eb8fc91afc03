"""How much, and by whom, each place on the floor is seen over time."""

from dataclasses import dataclass

import numpy as np

from ...numerics.arrays import Bools, Floats, Ints
from ...numerics.groups import batches, first_rows
from ...numerics.runs import Runs
from ...perception.perception import Noticed, Sense
from ...work import PAUSE, Work

RUNS_AT_ONCE = 150_000


@dataclass(frozen=True, eq=False)
class Exposure:
    """For a player who stands and for one who crouches, on n cells, with g guards."""

    share_seen: Floats  # (2, n), of the samples, by any guard
    safe_frames: Ints  # (2, n), the longest run of samples unseen
    guard_counts: Ints  # (2, n), the guards that see it at some time
    covered: Ints  # (2, g), the cells that each guard sees at some time
    covered_alone: Ints  # (2, g), those of them that no other guard ever sees


def exposure(seen: Noticed, low: Bools) -> Work[Exposure]:
    """Of n cells. Under a `low` (n,) ceiling the player is always crouched."""
    perception, count = seen.perception, len(low)
    gap, length = perception.frame_time, len(perception)
    cycles = [one.cycle for one in perception.watchers if one.gazes is not None]
    guards, cells = [], np.arange(count)
    for senses in filter(None, seen.by_guard):
        upright, crouched = senses[Sense.SEEN], senses[Sense.SEEN_CROUCHED]
        parts = upright[~low[upright.rows]], crouched[low[crouched.rows]]
        guards.append(Runs.union([*parts, crouched.taken(cells, cells + count)]))
        yield PAUSE
    guard_counts, sizes = np.zeros((2, 2 * count), dtype=np.int64)
    for runs, cycle in zip(guards, cycles, strict=True):
        counts = runs.counts(2 * count)
        guard_counts += counts > 0
        sizes += counts * (1 + len(cycle.repeats(gap, length)))

    totals, longest = np.zeros(2 * count), np.full(2 * count, length)
    rows = np.flatnonzero(guard_counts)
    for batch in batches(sizes[rows], RUNS_AT_ONCE):
        some = rows[batch]
        unrolled = [
            part
            for runs, cycle in zip(guards, cycles, strict=True)
            for part in cycle.unrolled(runs.taken(some), gap, length)
        ]
        unseen = Runs.union(unrolled).gaps(len(some), length)
        lengths, counts = unseen.ends - unseen.begins, unseen.counts(len(some))
        totals[some] = length - np.bincount(unseen.rows, lengths, len(some))
        longest[some] = np.maximum.reduceat(np.append(lengths, 0), first_rows(counts)) * (
            counts > 0
        )
        yield PAUSE

    covered, alone = np.zeros((2, 2, len(guards)), dtype=np.intp)
    for guard, runs in enumerate(guards):
        mine = np.unique(runs.rows)
        covered[:, guard] = np.bincount(mine // count, minlength=2)
        alone[:, guard] = np.bincount(mine[guard_counts[mine] == 1] // count, minlength=2)
    shares, counts = totals.reshape(2, count) / length, guard_counts.reshape(2, count)
    return Exposure(shares, longest.reshape(2, count), counts, covered, alone)
