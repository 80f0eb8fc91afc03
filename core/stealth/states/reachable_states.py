"""Every place and state that a player can get into, and from which of them it can still win."""

import heapq
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from ...errors import EncounterError
from ...work import PAUSE, Work
from ..routing.stages import bits_of
from .regions import Regions

MOST_SITUATIONS = 1_000_000
SITUATIONS_AT_ONCE = 3000


class Situation(NamedTuple):
    region: int
    state: int  # with no timer running: the player may always let those run out


class Reachable:
    """A search forwards from the start, and one backwards from the wins."""

    def __init__(self, regions: Regions, any_order: bool, has_goal: bool) -> None:
        """With no goal, to be back at the start counts as a win."""
        self.regions, self._any_order, self.has_goal = regions, any_order, has_goal
        locks = regions.locks
        self._first_stop, self._goal = len(locks.items), len(regions.things) - has_goal
        self.all_stops = (1 << self._goal) - (1 << self._first_stop)
        self._lasting = (1 << self._first_stop) - 1 - locks.timed
        timers = [n for n in bits_of(locks.timed) if any(one >> n & 1 for one in regions.needs)]
        self._timers = {n: locks.items[n].duration / regions.course.frame_time for n in timers}
        self._hops: dict[int, dict[int, float]] = {}
        self._effort = 0
        self.first = self._entered(regions.start, 0)
        # Each with those that lead straight to it. The first of them does so in the fewest moves.
        self.sources: dict[Situation, list[Situation]] = {self.first: []}
        self.timer_sets: set[int] = set()  # that one dash relies on

    def search(self) -> Work["Reachable"]:
        regions, sources, queue = self.regions, self.sources, [self.first]
        for here in queue:
            if self._is_over(here):
                continue
            exits = regions.exits[here.region]
            onward = [
                self._entered(r, here.state) for r in exits if not regions.needs[r] & ~here.state
            ]
            if any(regions.gives[here.region] >> timer & 1 for timer in self._timers):
                onward += yield from self._dashes(here)
            for there in onward:
                if there not in sources:
                    queue.append(there)
                sources.setdefault(there, []).append(here)
            yield from self._count()
        return self

    def is_won(self, one: Situation) -> bool:
        if not self.has_goal:
            return one.region == self.regions.start
        at_goal = self.regions.gives[one.region] >> self._goal
        return bool(at_goal) and one.state & self.all_stops == self.all_stops

    def _is_over(self, one: Situation) -> bool:
        return self.has_goal and self.is_won(one)

    @cached_property
    def in_play(self) -> set[int]:
        """The regions that a player can be in before the mission is over."""
        return {one.region for one in self.sources if not self._is_over(one)}

    @cached_property
    def wins(self) -> list[Situation]:
        return [*filter(self.is_won, self.sources)]

    @cached_property
    def winnable(self) -> set[Situation]:
        """However long the player has waited."""
        queue, found, fleeting = list(self.wins), set(self.wins), self.regions.fleeting
        for here in queue:
            fresh = set(self.sources[here]) - found
            if here.region in fleeting:
                fresh = {one for one in fresh if one.region in fleeting}
            found |= fresh
            queue += fresh
        return found

    def way_to(self, last: Situation) -> list[Situation]:
        way = [last]
        while way[-1] != self.first:
            way.append(self.sources[way[-1]][0])
        return way[::-1]

    def _entered(self, region: int, state: int) -> Situation:
        if gives := self.regions.gives[region]:
            state |= gives & (self._lasting | self.all_stops * self._any_order)
            while gives & (wanted := (left := self.all_stops & ~state) & -left):
                state |= wanted
        return Situation(region, state)

    def _dashes(self, start: Situation) -> Work[list[Situation]]:
        """Where a run from a timed switch gets to through its doors, by Dijkstra's search."""
        regions, course, timers = self.regions, self.regions.course, self._timers
        through = (2 * course.body.radius + 2 * course.spacing) * float(course.pace.min())
        found: dict[tuple[Situation, int], list[tuple[float, ...]]] = {}
        queue = [(0.0, start, 0, (-1.0,) * len(timers))]
        while queue:
            time, here, used, ends = heapq.heappop(queue)
            gives = regions.gives[here.region]
            ends = tuple(
                time + frames if gives >> timer & 1 else end
                for (timer, frames), end in zip(timers.items(), ends, strict=True)
            )
            left, known = (
                tuple(max(end - time, 0) for end in ends),
                found.setdefault((here, used), []),
            )
            if any(all(map(float.__ge__, one, map(float, left))) for one in known):
                continue
            known.append(tuple(map(float, left)))
            if self._is_over(here):
                continue
            if here.region not in self._hops:
                self._hops[here.region] = yield from regions.hops(here.region, max(timers.values()))
            for region, frames in self._hops[here.region].items():
                needs, then = regions.needs[region], time + frames
                on = sum(1 << timer for timer, end in zip(timers, ends, strict=True) if then <= end)
                if on and not needs & ~(here.state | on):
                    there = self._entered(region, here.state)
                    then += through * bool(needs & ~regions.needs[here.region])
                    heapq.heappush(queue, (then, there, used | needs & on, ends))
            yield from self._count()
        self.timer_sets |= {used for _, used in found}
        return [*dict.fromkeys(there for there, used in found if used)]

    def _count(self) -> Iterator[float]:
        self._effort += 1
        if self._effort > MOST_SITUATIONS:
            raise EncounterError(
                f"The keys, switches and stops have over {MOST_SITUATIONS:,} combinations:"
                " put some behind doors, or visit the stops by name"
            )
        if self._effort % SITUATIONS_AT_ONCE == 0:
            yield PAUSE
