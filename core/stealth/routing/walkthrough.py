"""A route told leg by leg: where each goes, by which doors and lifts, and how tight it is."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np

from ...navigation.floor import NO_CELL
from ...numerics.arrays import UP, Bools, Vec3
from ...numerics.tolerances import ROUNDING
from ...work import Work
from ..search.sipp import SafeIntervals
from ..search.walks import Walk
from .margins import FLOAT32_SLACK, LONGEST_MARGIN
from .moving_parts import mover_nearest
from .replay import Replay

LegKind: TypeAlias = Literal["KEY", "SWITCH", "STOP", "GOAL"]
VERBS: dict[LegKind, str] = {"KEY": "Take", "SWITCH": "Press", "STOP": "Reach", "GOAL": "Reach"}


@dataclass(frozen=True, eq=False)
class Leg:
    """Times are in seconds."""

    kind: LegKind
    name: str  # of what it ends at
    start: float
    end: float
    place: Vec3  # where it ends
    by: tuple[str, ...] = ()  # the doors and the lifts on the way
    margin: float | None = None  # by which it may be walked early or late, if it is clean
    cause: str = ""  # the guard or the moving part that sets that, or the guard that notices it
    noticed_at: Vec3 | None = None

    @property
    def words(self) -> str:
        return f"{VERBS[self.kind]} {self.name}" + f", by {' and '.join(self.by)}" * bool(self.by)


def legs_of(walk: Walk, replay: Replay, seen: Bools, *, is_draft: bool) -> list[Leg]:
    """`seen` (f,) says on which frames it is noticed."""
    course, ends = replay.course, list[tuple[LegKind, str, int]]()
    states, items = course.stages.states, course.stages.locks.items
    for point in np.flatnonzero(np.diff(walk.stages)).tolist():
        gained = states[walk.stages[point + 1]] & ~states[walk.stages[point]]
        if 0 <= (thing := gained.bit_length() - 1) < len(items):
            ends.append(
                ("SWITCH" if items[thing].is_switch else "KEY", items[thing].name, point + 1)
            )
        elif gained:
            ends.append(("STOP", _unquoted(course.names[1 + thing - len(items)]), point))
    ends.append(("GOAL", _unquoted(course.names[-1]), len(walk.times) - 1))
    legs, first, step = [], 0, course.frame_time
    for kind, name, last in ends:
        start, end = walk.times[[first, last]].tolist()
        end = walk.last_frame if kind == "GOAL" else end  # as the route's own time has it
        by = _passed(walk[first : last + 1], replay)
        leg = Leg(kind, name, start * step, end * step, walk.points[last], by)
        frames = np.arange(
            math.ceil(start - ROUNDING), math.ceil(end - ROUNDING) + (kind == "GOAL")
        )
        if len(frames := frames[seen[frames]]):
            player = replay.stances(walk, frames)
            guards = (
                np.nonzero(replay.by_guard(player, frames).T)[1] if not is_draft else frames[:0]
            )
            cause = (
                replay.on_frames.watchers[int(np.bincount(guards).argmax())].name
                if len(guards)
                else ""
            )
            leg = replace(leg, cause=cause, noticed_at=player.feet[0])
        legs.append(leg)
        first = last
    return legs


def with_margins(
    legs: Sequence[Leg], walk: Walk, replay: Replay, intervals: SafeIntervals, least: int
) -> Work[list[Leg]]:
    """For a clean walk, which keeps a margin of `least` frames."""
    course, found, frames = replay.course, [], np.arange(walk.last_frame + 1)
    step, nodes = course.frame_time, walk.cells_at(frames)
    around = np.where(course.neighbours[nodes] == NO_CELL, nodes[:, None], course.neighbours[nodes])
    room = intervals.room_at(np.column_stack([nodes, around]), frames[:, None]).min(axis=1)
    room[course.is_link(nodes) | course.is_aboard(nodes)] = 0.0  # its node is not where it is
    longest = math.floor(LONGEST_MARGIN / step + FLOAT32_SLACK)
    for leg in legs:
        own = slice(
            math.floor(leg.start / step + ROUNDING), math.ceil(leg.end / step - ROUNDING) + 1
        )
        margin, cause = yield from replay.margin_of(walk, frames[own], room[own], least, longest)
        found.append(replace(leg, margin=margin * step, cause=cause))
    return found


def _passed(leg: Walk, replay: Replay) -> tuple[str, ...]:
    course, level, met = replay.course, replay.on_frames.level, []
    for door in level.doors:
        gaps, (front, back) = door.gaps(leg.points + UP * course.body.step), door.box[:, 1]
        inside, depths = gaps < door.body_radius, leg.points[gaps < door.reach] @ door.axes[1]
        if inside.any() and depths.min() < front and depths.max() > back:  # not just up to it
            met.append((int(inside.argmax()), door.name))
    for point in np.flatnonzero(np.diff(course.is_aboard(leg.cells).astype(int)) > 0).tolist():
        time = float(leg.times[point + 1]) * course.frame_time
        met.append((point, mover_nearest(level, time, leg.points[point + 1])))
    return tuple(name for _, name in sorted(met))


def _unquoted(name: str) -> str:
    return name[1:-1] if name.startswith("'") else name
