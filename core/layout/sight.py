"""How much floor is seen from each place, and how far off the farthest of it is.

For a region of places at a time, a few rays are cast between pairs that are still open. Each
triangle that stops one then closes all the pairs that it comes between, until the rays get through.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..numerics.arrays import Bools, Floats, Ints, Points, length
from ..numerics.groups import chunks
from ..work import PAUSE, Work, part
from ..world.blockers import JUST_SHORT, Blockers
from .pairs import Pairs

REGION = 768  # places
STOREY_SPREAD = np.array([1.0, 1.0, 4.0])  # so that a region keeps to one storey
DRAWS = 48  # of targets, among which one that is open to a place is looked for
TRIANGLES_AT_ONCE = 12
PLACES_AT_ONCE = 128


@dataclass(frozen=True)
class Effort:
    rays: int  # from each place, in one round
    stopped: float  # the share of a round's rays that may be stopped, if it is to be the last
    triangles: int  # for one region; what finer detail hides is sampled
    samples: int  # the rounds in which that is done
    longest_tries: int


EXACT, DRAFT = Effort(2, 0.003, 700, 24, 12), Effort(2, 0.1, 400, 2, 2)


@dataclass(frozen=True, eq=False)
class Sight:
    areas: Floats  # (n,), m²
    longest: Floats  # (n,), m


def sight_of(
    blockers: Blockers, places: Points, targets: Points, areas: Floats, effort: Effort
) -> Work[Sight]:
    """From `places` (n, 3) to `targets` (t, 3), each of which stands for its one of `areas`."""
    found, done = Sight(np.zeros(len(places)), np.zeros(len(places))), 0
    for some in _regions(places * STOREY_SPREAD, np.arange(len(places))):
        region = _Region(blockers, places[some], targets, effort)
        shares = done / len(places), (done := done + len(some)) / len(places)
        found.areas[some], found.longest[some] = yield from part(region.measure(areas), *shares)
    return found


def _regions(points: Points, chosen: Ints) -> Iterator[Ints]:
    count = -(-len(chosen) // REGION)
    if count == 1:
        yield chosen
        return
    axis = np.ptp(points[chosen], axis=0).argmax()
    ranked = chosen[points[chosen, axis].argsort(kind="stable")]
    for half in np.split(ranked, [len(chosen) * (count // 2) // count]):
        yield from _regions(points, half)


class _Region:
    def __init__(self, blockers: Blockers, places: Points, targets: Points, effort: Effort) -> None:
        self._blockers, self._places, self._targets = blockers, places, targets
        self._pairs, self._effort = Pairs(places, targets), effort
        self._random = np.random.default_rng(0)
        self._triangles_left = effort.triangles
        self._longest = np.zeros(len(places))  # of the rays that got through

    def measure(self, areas: Floats) -> Work[tuple[Floats, Floats]]:
        count, effort, share_stopped = len(self._places), self._effort, 1.0
        while share_stopped > effort.stopped and self._triangles_left:
            stopped = yield from self._close_what_stops(*self._random_pairs())
            share_stopped = stopped.sum() / max(len(stopped), 1)

        unsure = np.arange(count)
        for _ in range(effort.longest_tries):
            stopped = yield from self._close_what_stops(unsure, (yield from self._farthest(unsure)))
            if not len(unsure := unsure[stopped]):
                break

        cast, through = np.ones((2, count))
        for _ in range(effort.samples * int(share_stopped > effort.stopped)):
            places, rows = self._random_pairs()
            cast += np.bincount(places, minlength=count)
            through += np.bincount(places[~self._cast(places, rows)[0]], minlength=count)
            yield PAUSE
        weights, seen = areas[self._pairs.targets].astype(np.float32), np.empty(count)
        for batch in chunks(count, PLACES_AT_ONCE):
            seen[batch] = self._pairs.open_from(np.arange(count)[batch]) @ weights
            yield PAUSE
        return seen * through / cast, self._longest

    def _random_pairs(self) -> tuple[Ints, Ints]:
        """Places and rows that are open: as many for a place that sees little as for any other."""
        places = np.arange(len(self._places)).repeat(self._effort.rays)
        rows = self._random.integers(len(self._pairs.targets), size=(len(places), DRAWS))
        are_open = self._pairs.are_open(places[:, None], rows)
        lucky = np.flatnonzero(are_open.any(axis=1))
        return places[lucky], rows[lucky, are_open.argmax(axis=1)[lucky]]

    def _farthest(self, places: Ints) -> Work[Ints]:
        """The row of the farthest target that is open to each."""
        here = self._places[places] - self._places[0]
        there = self._targets[self._pairs.targets] - self._places[0]
        # Their product is 1 more than the square of the distance.
        ones = np.column_stack([-2 * here, length(here) ** 2 + 1, np.ones(len(here))])
        others = np.vstack([there.T, np.ones(len(there)), length(there) ** 2]).astype(np.float32)
        rows = np.empty(len(places), dtype=np.intp)
        for batch in chunks(len(places), PLACES_AT_ONCE):
            squares = ones[batch].astype(np.float32) @ others
            squares *= self._pairs.open_from(places[batch])
            rows[batch] = squares.argmax(axis=1)
            yield PAUSE
        return rows

    def _cast(self, places: Ints, rows: Ints) -> tuple[Bools, Ints]:
        """Which rays are stopped, and the triangle that stops each of those."""
        starts, ends = self._places[places], self._targets[self._pairs.targets[rows]]
        hits = self._blockers.first_hit(starts, ends)
        stopped = hits.fractions < JUST_SHORT
        np.maximum.at(self._longest, places[~stopped], length(ends - starts)[~stopped])
        return stopped, hits.triangles[stopped]

    def _close_what_stops(self, places: Ints, rows: Ints) -> Work[Bools]:
        stopped, triangles = self._cast(places, rows)
        self._pairs.close(places[stopped], rows[stopped])
        triangles, counts = np.unique(triangles, return_counts=True)
        triangles = triangles[(-counts).argsort(kind="stable")][: self._triangles_left]
        self._triangles_left -= len(triangles)
        for batch in chunks(len(triangles), TRIANGLES_AT_ONCE):
            yield PAUSE
            for triangle in triangles[batch].tolist():
                self._pairs.close_through(self._blockers.facets, triangle)
            self._pairs.drop_hidden_targets()
        return stopped
