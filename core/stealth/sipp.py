"""The earliest and the latest walks that keep to cells while they are safe.

The search runs over spells, a cell's unbroken runs of safe frames, so waiting costs it nothing
and every frame is taken into account. Both ends of a step are safe for all of that step.
"""

from dataclasses import dataclass

import numpy as np

from ..navigation.grid import BATCH
from ..navigation.wavefront import TIE
from ..numerics.arrays import Bools, Floats, Ints, ragged_ranges
from ..numerics.groups import chunks
from ..work import Work, part
from .course import Course
from .walks import Walk

NO_SPELL = -1


@dataclass(frozen=True, eq=False)
class Spells:
    """s spells, by cell and then by time."""

    cells: Ints  # (s,)
    opens: Floats  # (s,), in frames
    closes: Floats  # (s,)
    horizon: int  # the last frame

    def backwards(self) -> tuple["Spells", Ints]:
        """The spells with time reversed, and which of these each one is."""
        order = np.lexsort((-self.opens, self.cells))
        opens, closes = self.horizon - self.closes[order], self.horizon - self.opens[order]
        return Spells(self.cells[order], opens, closes, self.horizon), order


def earliest_walk(course: Course, unsafe: Bools) -> Work[Walk | None]:
    """The first arrival that is never on a cell on a frame where `unsafe` (frames, n) says so."""
    if unsafe[0, course.start]:
        return None
    spells = yield from part(_spells(course, unsafe), 0.0, 0.3)
    source = np.searchsorted(spells.cells, [course.start])
    chain = yield from part(_search(course, spells, source, spells.cells == course.goal), 0.3, 1.0)
    if chain is None:
        return None
    least, most = _delays(course, spells, chain)
    # Few long waits read better than many short ones: each lasts until the way is clear for as
    # far as it can be.
    delays, step = least.copy(), 0
    while step < len(delays):
        stop = max(int(np.searchsorted(least, most[step] + TIE, side="right")), step + 1)
        delays[step:stop], step = least[stop - 1], stop
    return Walk.through(course, spells.cells[chain], delays)


def latest_walk(course: Course, unsafe: Bools) -> Work[Walk | None]:
    """The walk that waits longest at the start, and still arrives by the last frame."""
    if unsafe[0, course.start]:
        return None
    spells = yield from part(_spells(course, unsafe), 0.0, 0.3)
    backwards, order = spells.backwards()
    sources = np.flatnonzero(backwards.cells == course.goal)
    first = order == np.searchsorted(spells.cells, course.start)
    chain = yield from part(_search(course, backwards, sources, first, backwards=True), 0.3, 1.0)
    if chain is None:
        return None
    chain = order[chain[::-1]]
    return Walk.through(course, spells.cells[chain], _delays(course, spells, chain)[1].clip(0.0))


def _spells(course: Course, unsafe: Bools) -> Work[Spells]:
    frames, count = unsafe.shape
    width = max(20 * BATCH // frames, 64)
    found = []
    for batch in chunks(count, width):
        some = unsafe[:, batch]
        # Unsafe before the first frame and after the last, so changes pair up as open and close.
        edges = np.flatnonzero(np.diff(some, axis=0, prepend=True, append=True))
        frame, cell = np.divmod(edges, some.shape[1])
        found.append(np.sort((cell + batch.start) * (frames + 1) + frame))
        yield batch.start / count
    cells, bounds = np.divmod(np.concatenate(found).reshape(-1, 2), frames + 1)
    cells = cells[:, 0]
    # A frame stands for the half frame on each side, but the goal must last to a whole one.
    opens, closes = (bounds - 0.5).clip(0, frames - 1).T
    return Spells(cells, opens, np.where(cells == course.goal, closes // 1, closes), frames - 1)


def _search(
    course: Course, spells: Spells, sources: Ints, targets: Bools, backwards: bool = False
) -> Work[Ints | None]:
    """The chain of spells by which any of `sources` first leads to a target."""
    arrivals = np.full(len(spells.cells), np.inf)
    parents = np.full(len(arrivals), NO_SPELL)
    arrivals[sources] = spells.opens[sources]
    # With the cells' times laid end to end, one search finds the spells of any cell.
    stride = spells.horizon + 2
    opens, closes = spells.cells * stride + spells.opens, spells.cells * stride + spells.closes
    # Spells reached within about a step of each other are taken together, and taken again if
    # they are then reached sooner.
    window = 1.5 * course.floor.grid.spacing * course.pace.min()
    pending, ends = sources, np.flatnonzero(targets)
    while len(pending):
        now = arrivals[pending].min()
        if now >= arrivals[ends].min(initial=np.inf):
            break
        due = arrivals[pending] <= now + window
        current, pending = pending[due], pending[~due]
        row, others, durations = course.moves_from(spells.cells[current], backwards=backwards)
        current, base = current[row], others.astype(np.int64) * stride
        ready, last = arrivals[current] + durations, spells.closes[current]
        # The neighbour's spells that are open for a whole step before this one closes.
        first = np.searchsorted(closes, base + ready - TIE)
        counts = np.searchsorted(opens, base + last - durations + TIE, side="right") - first
        row, reached = ragged_ranges(first, counts.clip(0) * (ready <= last + TIE))
        times = np.maximum(ready[row], spells.opens[reached] + durations[row])
        sooner = (times <= spells.closes[reached] + TIE) & (times < arrivals[reached] - TIE)
        row, reached, times = row[sooner], reached[sooner], times[sooner]
        np.minimum.at(arrivals, reached, times)
        won = times == arrivals[reached]
        parents[reached[won]] = current[row[won]]
        pending = np.union1d(pending, reached)
        yield float(now / spells.horizon)
    if np.isinf(arrivals[ends].min(initial=np.inf)):
        return None
    chain = [ends[arrivals[ends].argmin()]]
    while parents[chain[-1]] != NO_SPELL:
        chain.append(parents[chain[-1]])
    return np.array(chain[::-1])


def _delays(course: Course, spells: Spells, chain: Ints) -> tuple[Floats, Floats]:
    """The least and the most by which each step of `chain` may follow an unhindered walk's."""
    unhindered = course.times_along(spells.cells[chain])
    opens, closes = spells.opens[chain], spells.closes[chain]
    least = np.maximum(opens[:-1], opens[1:]) - unhindered[:-1]
    most = np.minimum(closes[:-1], closes[1:]) - unhindered[1:]
    return np.maximum.accumulate(least), np.minimum.accumulate(most[::-1])[::-1]
