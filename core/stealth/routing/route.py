"""The earliest way from a start, by any stops, to a goal on which no guard notices the player."""

import math
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from ...errors import EncounterError
from ...navigation.links.off_mesh import OffMeshLinks
from ...numerics.arrays import Bools, Floats, Points, length, true_runs
from ...numerics.groups import run_starts
from ...numerics.polylines import segment_lengths, without_repeats
from ...numerics.tolerances import ROUNDING
from ...work import PAUSE, Work
from .least_exposed import least_exposed_walk
from .margins import BestMargin, Guess, Tightest, best_margin, margin_frames
from .planner import Planner
from .risks import TOUCHED
from .sipp import SafeIntervals
from .walks import Walk, polished
from .ways import Ways, ways_through

SHORTEST_WAIT = 0.15  # seconds; a shorter one is a check in the stride, not worth a mark
KEY_GAP = 0.02  # frames; keys that are much nearer count as one


@dataclass(frozen=True)
class Totals:
    """A route in figures. Times are in seconds."""

    arrival: float
    latest_start: float | None
    length: float
    seen: float  # for how long


@dataclass(frozen=True, eq=False)
class Route:
    """Times are in frames, each of `frame_time`."""

    walk: Walk
    seen: Bools  # (f,), on each frame until the arrival: whether it is noticed in any way
    wait_points: Points  # (w, 3)
    wait_frames: Floats  # (w, 2), when each begins and ends
    stop_frames: Floats  # when it is at each stop
    latest_start: int | None  # how long the player may stay at the start; None if it is seen
    margin: int  # that it was planned with: the one asked for, or else the best
    frame_time: float  # seconds
    off_mesh: OffMeshLinks  # the jumps, drops and links that it takes, in order
    bumps_into: str  # the first guard whose body it touches, if there is no way round

    @cached_property
    def positions(self) -> Points:
        """(f, 3), of the feet."""
        return self.walk.at(np.arange(len(self.seen)))

    @cached_property
    def crouch(self) -> Floats:
        """(f,)."""
        return self.walk.crouch_at(np.arange(len(self.seen)))

    @cached_property
    def path(self) -> Points:
        """(k, 3), its corners."""
        points = without_repeats(self.walk.points)
        steps = np.diff(points, axis=0)
        steps /= length(steps)[:, None]
        turns = length(np.diff(steps, axis=0)) > ROUNDING
        corners: Points = points[np.pad(turns, 1, constant_values=True)]
        return corners

    def key_frames(self, fps: float) -> Floats:
        """At `fps`: every frame until it arrives, and those between at which its motion changes."""
        walk, pace = self.walk, fps * self.frame_time
        frames = np.arange(math.ceil(walk.times[-1] * pace - ROUNDING) + 1, dtype=float)
        lasting = np.append(True, np.diff(walk.times) > ROUNDING)
        times, values = walk.times[lasting], np.column_stack([walk.points, walk.crouch])[lasting]
        rates = np.vstack([np.diff(values, axis=0) / np.diff(times)[:, None], np.zeros(4)])
        changes = times[1:][length(np.diff(rates, axis=0)) > 1e-5] * pace
        changes = changes[np.abs(changes - np.rint(changes)) > KEY_GAP]
        return np.union1d(frames, changes[np.diff(changes, prepend=-1) > KEY_GAP])

    @property
    def crouched_stretches(self) -> list[Points]:
        """Of a route that is upright elsewhere."""
        walk = self.walk
        runs = true_runs(walk.crouch > 0) if (walk.crouch == 0).any() else ()
        stretches = (without_repeats(walk.points[first : last + 1]) for first, last in runs)
        return [stretch for stretch in stretches if len(stretch) > 1]

    @property
    def length(self) -> float:
        return float(segment_lengths(self.path).sum())

    @property
    def totals(self) -> Totals:
        step, latest = self.frame_time, self.latest_start
        arrival, seen = (len(self.seen) - 1) * step, float(self.seen.sum()) * step
        return Totals(arrival, None if latest is None else latest * step, self.length, seen)


@dataclass(frozen=True, eq=False)
class Difficulty:
    """In seconds."""

    margin: float  # by which the route may be walked early or late
    best_margin: float  # of any route
    tightest: Tightest | None


class Mission:
    """The answers about one planner's places, for a `margin` in seconds."""

    def __init__(
        self,
        planner: Planner,
        margin: float = 0.0,
        patience: float = math.inf,
        guess: Guess | None = None,
    ) -> None:
        """A route that must be seen waits up to `patience` seconds."""
        self._planner, self._course, self._replay = planner, planner.course, planner.replay
        self._margin = margin_frames(margin, planner.course.frame_time)
        self._draft_margin = margin / planner.course.frame_time
        self._patience, self._best = patience, list[BestMargin | None]()
        self._earliest: list[Walk | None] = []
        self._guess = guess or Guess()
        horizon, walk = planner.intervals_of_cells.horizon, self._course.quickest_frames
        self.time_limit = (horizon + 1) * self._course.frame_time
        if walk > horizon and not planner.is_draft:
            names, seconds = self._course.names, walk * self._course.frame_time
            raise EncounterError(
                f"The walk from {names[0]} to {names[-1]}{' by its stops' * (len(names) > 2)} takes"
                f" {seconds:,.1f} s, and the time limit is {self.time_limit:,.1f} s: raise that, or"
                " set it to 0"
            )

    def route(self) -> Work[Route]:
        """The earliest with the margin; else with the best margin; else the least exposed.

        A draft keeps to the cells' centres, and where it is seen takes the quickest way.
        """
        return self._draft() if self._planner.is_draft else self._exact()

    def difficulty(self, route: Route) -> Work[Difficulty | None]:
        """None unless `route` is clean."""
        if route.latest_start is None:
            return None
        best = yield from self._best_margin()
        frames = max(route.margin, best.frames if best else 0)
        kept = yield from self._replay.margin_of(route.walk, route.margin, frames)
        step = route.frame_time
        return Difficulty(kept * step, frames * step, best.tightest if best else None)

    def ways(self, route: Route) -> Work[Ways]:
        """Of routes that keep the margin, as far as the cells' centres tell."""
        if route.latest_start is None or (
            route.margin < self._margin and not self._planner.is_draft
        ):
            return Ways(np.zeros((0, 3)), self._course.spacing)
        margin = self._draft_margin if self._planner.is_draft else self._margin
        return (yield from ways_through(self._planner.intervals_of_cells, margin))

    def _best_margin(self) -> Work[BestMargin | None]:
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
            self._earliest.append((yield from work))
        return self._earliest[0]

    def _exact(self) -> Work[Route]:
        planner, margin, latest = self._planner, self._margin, None
        walk = yield from self._earliest_walk()
        if walk is None and margin and (best := (yield from self._best_margin())):
            walk, margin = best.walk, min(best.frames, margin)
        if walk is None:
            planner.forget()
            walk = yield from self._least_exposed()
            harm = partial(self._replay.harm, margin=None)
        else:
            latest = (yield from planner.clean(SafeIntervals.latest_walk, margin)) or walk
            harm = partial(self._replay.harm, margin=margin)
        walk = yield from polished(walk, self._course, harm)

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
        intervals = self._planner.intervals_of_cells
        for margin in dict.fromkeys((self._draft_margin, 0.0)):
            if (walk := (yield from intervals.earliest_walk(margin))) is not None:
                return self._route(walk, None, np.zeros(walk.last_frame + 1, dtype=bool), 0)
        walk = self._quickest
        frames = np.arange(walk.last_frame + 1)
        return self._route(walk, None, ~intervals.is_safe(walk.cells_at(frames), frames), 0)

    @property
    def _quickest(self) -> Walk:
        cells = self._course.quickest
        return Walk.through(self._course, cells, np.zeros(len(cells) - 1))

    def _past_doors(self) -> Work[Walk]:
        """The earliest walk, guards aside."""
        course, known = self._course, self._planner.intervals_of_cells
        if not course.has_doors:
            return self._quickest
        if (
            walk := (
                yield from (
                    yield from SafeIntervals.of(
                        course, self._planner.risks.shut, known.last + 1, known.horizon
                    )
                ).earliest_walk(0)
            )
        ) is None:
            raise EncounterError(
                f"{course.names[-1]} cannot be reached from {course.names[0]} within the time limit"
                f" of {self.time_limit:,.0f} s, because a moving part is in the way: open it for"
                " longer"
            )
        return walk

    def _least_exposed(self) -> Work[Walk]:
        planner, course, direct = self._planner, self._course, (yield from self._past_doors())
        # What is seen of the links' paths decides between them.
        yield from planner.see_links(course.cell_count + np.arange(len(course.off_mesh)))
        safe, touched = (yield from planner.intervals()), (yield from planner.risks.runs(TOUCHED))
        unsafe = safe.runs.gaps(len(course.cells), safe.last + 1)
        spare = self._patience / course.frame_time + course.quickest_frames
        careful = yield from least_exposed_walk(course, unsafe, touched, safe.horizon, spare)
        if careful is None or careful.last_frame > safe.horizon:
            return direct
        harms = []
        for walk in (direct, careful):
            harms.append((yield from self._replay.harm(walk, walk.last_frame, None)))
        return careful if harms[1] < harms[0] else direct

    def _route(
        self, walk: Walk, latest: Walk | None, seen: Bools, margin: int, bumps_into: str = ""
    ) -> Route:
        course, stays = self._course, walk.standstills
        stays = stays[np.ptp(walk.times[stays], axis=1) * course.frame_time >= SHORTEST_WAIT]
        nodes = walk.cells[run_starts(walk.cells)]
        stops, row = [], 0
        for cells in course.places[1:-1]:
            row += int((walk.points[row:] == course.points[cells[0]]).all(axis=1).argmax())
            stops.append(walk.times[row])
        return Route(
            walk,
            seen,
            walk.points[stays[:, 0]],
            walk.times[stays],
            np.array(stops),
            None if seen.any() else max(one.departure for one in (walk, latest) if one),
            margin,
            course.frame_time,
            course.off_mesh[nodes[course.is_link(nodes)] - course.cell_count],
            bumps_into,
        )
