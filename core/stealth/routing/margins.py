"""The best margin that a level allows, and the place and the guard that set it."""

import math
from dataclasses import dataclass

import numpy as np

from ...errors import EncounterError
from ...numerics.arrays import Vec3, length
from ...work import Work
from ..search.sipp import SafeIntervals
from ..search.walks import Walk
from .course import REST, Course
from .planner import Planner
from .replay import Postures

LONGEST_MARGIN = 5.0  # seconds
FLOAT32_SLACK = 1e-3  # frames; a margin that was shown and typed back in is the same margin
PROBES = 7  # to a side of the square around a cell in which the guard that sets a margin is sought


@dataclass(frozen=True, eq=False)
class Tightest:
    """Where a route with the best margin has no frame to spare."""

    place: Vec3
    time: float  # seconds, at which it is not safe there
    cause: str  # the guard or the moving part; empty if it is not known
    lacks_time: bool  # it is the time limit that forbids a longer wait


@dataclass(frozen=True, eq=False)
class BestMargin:
    frames: int
    walk: Walk  # that keeps it
    tightest: Tightest | None  # None if it is the longest that is looked for


@dataclass
class Guess:
    """The best margin on cells as it last was. After a small edit, two searches confirm it."""

    frames: int | None = None


def margin_frames(seconds: float, frame_time: float) -> int:
    if not 0 <= seconds < math.inf:
        raise EncounterError("The margin must be 0 or more")
    return math.ceil(seconds / frame_time - FLOAT32_SLACK)


def margin_words(seconds: float) -> str:
    return f"{seconds:.2f} s" + " or more" * (seconds > LONGEST_MARGIN - 0.01)


def widest_margin(
    intervals: SafeIntervals, most: int, guess: int | None = None
) -> Work[int | None]:
    """The largest, up to `most` frames, with which the goal can be reached.

    By bisection, after a try at a `guess` and at one frame more.
    """
    good, bad = -1, most + 1
    tries = [most] if guess is None else [guess, guess + 1, guess - 1]
    while bad - good > 1:
        tries = [one for one in tries if good < one < bad]
        tried = tries[0] if tries else (good + bad) // 2
        if (yield from intervals.search(tried)).arrives:
            good = tried
        else:
            bad = tried
    return None if good < 0 else good


def best_margin(planner: Planner, guess: Guess) -> Work[BestMargin | None]:
    """The widest that a walk keeps when it is replayed; None if no walk is clean."""
    planner.forget()
    longest = math.floor(LONGEST_MARGIN / planner.course.frame_time + FLOAT32_SLACK)
    frames = yield from widest_margin(planner.intervals_of_cells, longest, guess.frames)
    on_cells = guess.frames = frames
    while frames is not None:
        if (walk := (yield from planner.clean(SafeIntervals.earliest_walk, frames))) is not None:
            intervals = planner.intervals_of_cells
            if frames != on_cells:
                intervals = yield from planner.intervals()
            tightest = (
                (yield from _tightest(planner, intervals, frames)) if frames < longest else None
            )
            return BestMargin(frames, walk, tightest)
        frames = yield from widest_margin((yield from planner.intervals()), frames - 1, frames - 1)
    return None


def _tightest(planner: Planner, intervals: SafeIntervals, margin: int) -> Work[Tightest | None]:
    """Where a search with one frame more falls behind the walk that keeps `margin`."""
    kept, wider = (yield from intervals.search(margin)), (yield from intervals.search(margin + 1))
    if wider.arrives:  # on cells, but in no replay
        return None
    way, course = kept.way(), intervals.course
    reached = np.flatnonzero(np.isfinite(wider.arrivals[way.stages, way.intervals]))
    last = reached[-1] if len(reached) else -1
    move = np.arange(len(way.intervals))[max(last, 0) : last + 2]
    point = move[intervals.closes[way.intervals[move]].argmin()]
    if lacks_time := bool(intervals.closes[way.intervals[point]] - margin > intervals.horizon):
        # Then it is the last wait that makes it late.
        chain = way.intervals[: move[-1] + 1]
        opens, times = intervals.opens[chain], course.times_along(intervals.nodes[chain])
        point = np.where(opens > 0, opens - times, -np.inf).argmax()
    interval = way.intervals[point]
    frame = max(intervals.opens[interval] - 1, 0) if lacks_time else intervals.closes[interval] + 1
    node, holds = (
        int(course.originals[intervals.nodes[interval]]),
        course.stages.holds[way.stages[point]],
    )
    place = course.place_of(node, np.array([frame]))[0]
    cause = planner.replay.cause(_probes(course, node, place, holds), node, int(frame))
    return Tightest(place, int(frame) * course.frame_time, cause, lacks_time)


def _probes(course: Course, node: int, place: Vec3, holds: int) -> Postures:
    """A replay may have found the node unsafe a little to its side, or on its link."""
    offsets = np.linspace(-1, 1, PROBES) * course.spacing
    points = place + np.stack(np.meshgrid(offsets, offsets, [0.0]), axis=-1).reshape(-1, 3)
    points = points[length(points - place).argsort(kind="stable")]
    if course.is_link(np.array(node)):
        points = np.vstack([place, course.off_mesh.paths[node - course.cell_count], points])
    stance = course.crouch[node], course.kinds[node] != REST, holds, course.at_lock[node]
    return Postures(points, *(np.full(len(points), value) for value in stance))
