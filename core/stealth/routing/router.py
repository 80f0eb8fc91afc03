"""The earliest way from a start, by any stops, to a goal on which no guard notices the player."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from ...errors import EncounterError
from ...navigation.links.off_mesh import RIDE
from ...navigation.query.obstacles import Unreachable
from ...numerics.arrays import Bools, Ints, true_runs
from ...numerics.groups import run_starts
from ...numerics.runs import Runs, keys_of
from ...numerics.tolerances import ROUNDING
from ...work import PAUSE, Work
from ..search.least_exposed import least_exposed_walk
from ..search.sipp import SafeIntervals
from ..search.walks import Walk, polished
from .margins import BestMargin, Guess, best_margin, margin_frames
from .moving_parts import mover_nearest
from .planner import Planner
from .risks import TOUCHED
from .route import KEY_GAP, Difficulty, Route
from .stages import bits_of
from .walkthrough import legs_of, with_margins

SHORTEST_WAIT = 0.15  # seconds; a shorter one is a check in the stride, not worth a mark


class Router:
    """The answers about one planner's places, for a `margin` in seconds."""

    def __init__(
        self,
        planner: Planner,
        margin: float = 0.0,
        patience: float = math.inf,
        guess: Guess | None = None,
    ) -> None:
        """A route that must be seen waits up to `patience` seconds."""
        self._planner, self.course, self._replay = planner, planner.course, planner.replay
        self.intervals = planner.intervals_of_cells
        self._margin = margin_frames(margin, planner.course.frame_time)
        self._draft_margin = margin / planner.course.frame_time
        self._patience, self._best = patience, list[BestMargin | None]()
        self._earliest: list[Walk | None] = []
        self._guess = guess or Guess()
        horizon, walk = self.intervals.horizon, self.course.quickest_frames
        self.time_limit = (horizon + 1) * self.course.frame_time
        if walk > horizon and not planner.is_draft:
            names, seconds = self.course.names, walk * self.course.frame_time
            raise EncounterError(
                f"The walk from {names[0]} to {names[-1]}{' by its stops' * (len(names) > 2)} takes"
                f" {seconds:,.1f} s, and the time limit is {self.time_limit:,.1f} s: raise that, or"
                " set it to 0"
            )

    @property
    def none_unseen(self) -> str:
        """What it has shown, if its route is seen."""
        orders = " in the quickest orders of the keys and stops" * (
            not self.course.stages.has_every_order
        )
        return f"There is no unseen route within {self.time_limit:,.0f} s{orders}"

    def route(self) -> Work[Route]:
        """The earliest with the margin; else with the best margin; else the least exposed.

        A draft keeps to the cells' centres, and where it is seen takes the quickest way.
        """
        return self._draft() if self._planner.is_draft else self._exact()

    def difficulty(self, route: Route) -> Work[Difficulty | None]:
        """None unless `route` is clean."""
        if route.latest_start is None:
            return None
        best = yield from self.best_margin()
        step, known = route.frame_time, self.intervals
        legs = yield from with_margins(route.legs, route.walk, self._replay, known, route.margin)
        widest = max(route.margin, best.frames if best else 0) * step
        kept = min(widest, *(leg.margin or 0.0 for leg in legs))
        return Difficulty(kept, widest, best.tightest if best else None, legs)

    def closing(self, nodes: Ints, margin: int) -> Work["Router"]:
        """For routes that keep off these `nodes`, with a `margin` in frames."""
        planner, known = self._planner, self.intervals
        left = yield from known.without(Runs(keys_of(nodes, 0), keys_of(nodes, known.last + 1)))
        planner = Planner(planner.replay, planner.risks, left, is_draft=planner.is_draft)
        return Router(planner, margin * self.course.frame_time, guess=replace(self._guess))

    def best_margin(self) -> Work[BestMargin | None]:
        if not self._best:
            self._best.append((yield from best_margin(self._planner, self._guess)))
        return self._best[0]

    def rough_route(self) -> Work[Route | None]:
        """The earliest clean walk as it is planned, before its polish. `route` goes on from it."""
        if (walk := (yield from self._earliest_walk())) is None:
            return None
        return self._route(walk, None, np.zeros(walk.last_frame + 1, dtype=bool), self._margin)

    def _earliest_walk(self) -> Work[Walk | None]:
        if not self._earliest:
            self._planner.forget()
            work = self._planner.clean(SafeIntervals.earliest_walk, self._margin)
            walk, stages, leaving = (yield from work), self.course.stages, 0
            # With time to spare before a gap, it may have fetched what it has no need of.
            for thing in bits_of(int(stages.holds[walk.stages[-1]])) if walk else ():
                fewer = leaving | 1 << thing
                if walk and not (stages.holds[stages.finals] & fewer).all():
                    plan = partial(SafeIntervals.earliest_walk, leaving=fewer)
                    other = yield from self._planner.clean(plan, self._margin)
                    if other is not None and other.times[-1] <= walk.times[-1] + ROUNDING:
                        walk, leaving = other, fewer
            self._earliest.append(walk)
        return self._earliest[0]

    def _exact(self) -> Work[Route]:
        planner, margin, latest = self._planner, self._margin, None
        walk = yield from self._earliest_walk()
        if walk is None and margin and (best := (yield from self.best_margin())):
            walk, margin = best.walk, min(best.frames, margin)
        if walk is None:
            planner.forget()
            walk = yield from self._least_exposed()
            harm = partial(self._replay.harm, margin=None)
        else:
            latest = (yield from planner.clean(SafeIntervals.latest_walk, margin)) or walk
            harm = partial(self._replay.harm, margin=margin)
        walk = yield from polished(walk, self.course, harm)

        yield PAUSE
        frames = np.arange(walk.last_frame + 1)
        flags = self._replay.by_guard(self._replay.stances(walk, frames), frames)
        seen = flags.any(axis=0)
        if latest is None and not seen.any():  # it may be noticed only between two frames
            glimpses = yield from self._replay.between_frames(walk, walk.last_frame)
            seen[glimpses.frames.clip(max=frames[-1])] = True
        _, bumped = np.nonzero(flags.T & TOUCHED)
        name = self._replay.on_frames.watchers[bumped[0]].name if len(bumped) else ""
        return self._route(walk, latest, seen, margin if latest else 0, name)

    def _draft(self) -> Work[Route]:
        intervals = self.intervals
        for margin in dict.fromkeys((self._draft_margin, 0.0)):
            if (walk := (yield from intervals.earliest_walk(margin))) is not None:
                return self._route(walk, None, np.zeros(walk.last_frame + 1, dtype=bool), 0)
        walk = self._quickest
        frames = np.arange(walk.last_frame + 1)
        return self._route(walk, None, ~intervals.is_safe(walk.cells_at(frames), frames), 0)

    @property
    def _quickest(self) -> Walk:
        nodes, stages = self.course.quickest
        return Walk.through(self.course, nodes, stages, np.zeros(len(nodes) - 1))

    def direct_walk(self) -> Work[Walk]:
        """The earliest, guards aside."""
        course, known = self.course, self.intervals
        if not course.is_ever_shut:
            return self._quickest
        work = SafeIntervals.of(course, self._planner.risks.shut, known.last + 1, known.horizon)
        search = yield from (intervals := (yield from work)).search(0)
        if (walk := (yield from intervals.earliest_walk(0))) is not None:
            return walk
        # The first place on the quickest way that it never gets to.
        nodes, stages = course.quickest
        rows, found = np.nonzero(np.isfinite(search.arrivals))
        is_reached = np.isin(
            stages * len(course.cells) + nodes, rows * len(course.cells) + intervals.nodes[found]
        )
        last = int(np.flatnonzero(is_reached[:-1]).max(initial=0))
        place, beyond = course.points[nodes[last : last + 2]]
        name = mover_nearest(self._replay.on_frames.level, 0.0, place)
        link = nodes[last + 1] - course.cell_count
        is_ride = link >= 0 and course.off_mesh.kinds[link] == RIDE
        reason = f"'{name}' does not come in time" if is_ride else f"'{name}' is in the way"
        names = course.names[0], course.names[-1]
        message = (
            f"{names[1]} cannot be reached from {names[0]} within the time limit of"
            f" {self.time_limit:,.0f} s, because the moving part {reason}: "
        ) + ("let it wait longer at each end" if is_ride else "open it for longer")
        raise Unreachable(names, place, beyond, reason, message, name)

    def _least_exposed(self) -> Work[Walk]:
        planner, course, direct = self._planner, self.course, (yield from self.direct_walk())
        # What is seen of the links' paths decides between them.
        yield from planner.see_links(course.cell_count + np.arange(len(course.off_mesh)))
        safe, touched = (yield from planner.intervals()), (yield from planner.risks.runs(TOUCHED))
        unsafe = safe.runs.gaps(len(course.cells), safe.last + 1)
        spare = self._patience / course.frame_time + float(direct.times[-1])
        careful = yield from least_exposed_walk(
            course, direct, unsafe, touched, safe.horizon, spare
        )
        if careful is None or careful.last_frame > safe.horizon:
            return direct
        harms = []
        for walk in (direct, careful):
            harms.append((yield from self._replay.harm(walk, walk.last_frame, None)))
        return careful if harms[1] < harms[0] else direct

    def _route(
        self, walk: Walk, latest: Walk | None, seen: Bools, margin: int, bumps_into: str = ""
    ) -> Route:
        course, stays = self.course, walk.standstills
        stays = stays[np.ptp(walk.times[stays], axis=1) * course.frame_time >= SHORTEST_WAIT]
        nodes = walk.cells[run_starts(walk.cells)]
        near, using = course.at_lock[walk.cells], walk.using
        hands_off = true_runs((near[:-1] | near[1:]) & ~(using[:-1] | using[1:])) + np.array([0, 1])
        return Route(
            walk,
            seen,
            walk.points[stays[:, 0]],
            walk.times[stays],
            legs_of(walk, self._replay, seen, is_draft=self._planner.is_draft),
            None if seen.any() else max(one.departure for one in (walk, latest) if one),
            margin,
            course.frame_time,
            course.off_mesh[nodes[course.is_link(nodes)] - course.cell_count],
            walk.times[hands_off] + np.array([0.0, KEY_GAP]),  # it opens one once it has set off
            bumps_into,
        )
