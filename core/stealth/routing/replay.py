"""Judges a walk from where the player really is, rather than from the centres of cells."""

import math
from dataclasses import dataclass, field

import numpy as np

from ...movement.timestep import STEP
from ...numerics.arrays import Bools, Floats, Ints, Points, ragged_ranges
from ...numerics.groups import batches, chunks
from ...numerics.tolerances import ROUNDING
from ...perception.perception import Flags, Perception
from ...work import PAUSE, Work
from .course import Course
from .risks import OTHER, weights
from .walks import Walk

# A route is clean from 2 mm around too, so that keys rounded to float32 cannot graze a sight line.
AROUND = 0.002 * np.array([(0, 0, 0), (1, 1, 1), (1, -1, -1), (-1, 1, -1), (-1, -1, 1)])
POINT_BATCH = 6000


@dataclass(frozen=True, eq=False)
class Postures:
    """The player at m moments."""

    feet: Points  # (m, 3)
    crouch: Floats  # (m,)
    moving: Bools  # (m,)

    def __getitem__(self, chosen: Ints) -> "Postures":
        return Postures(self.feet[chosen], self.crouch[chosen], self.moving[chosen])

    def table(self) -> Floats:
        return np.column_stack([self.feet, self.crouch, self.moving])


@dataclass(frozen=True, eq=False)
class Faults:
    """k times that a walk is noticed."""

    times: Floats  # (k,), on the walk
    frames: Ints  # (k,), of the guards, which differ from those by up to a margin
    risks: Flags  # (k,)

    def __len__(self) -> int:
        return len(self.times)


@dataclass(frozen=True, eq=False)
class Replay:
    course: Course
    on_frames: Perception
    on_steps: Perception  # at the simulation's steps, most of which are between the frames
    # By the guards' shift, or None on steps: the stance (f, 5) last found clean at each moment.
    # One plan is mostly like the one before, so little of it is judged again.
    _clean: dict[int | None, Floats] = field(default_factory=dict, init=False)

    def stances(self, walk: Walk, times: Floats | Ints) -> Postures:
        feet, before = walk.at(times), walk.at(times - STEP / self.course.frame_time)
        return Postures(feet, walk.crouch_at(times), (feet != before).any(axis=1))

    def by_guard(self, player: Postures, frames: Ints) -> Flags:
        """(guards, m)."""
        return self.on_frames.by_guard(player.feet, player.crouch, player.moving, frames)

    def over_time(self, player: Postures) -> Work[Flags]:
        """(frames,), for a player that is the same on all of them."""
        frames = np.arange(len(self.on_frames))
        return _around(self.on_frames, player[0 * frames], frames)

    def faults(self, walk: Walk, until: float, margin: int) -> Work[Faults]:
        """Up to `until`: on time, on the simulation's steps, and up to `margin` early or late."""
        frames = _whole(walk.times[0], until)
        found = [(yield from self._shifted(walk, frames, sorted({-margin, 0, margin})))]
        found.append((yield from self.between_frames(walk, until)))
        if margin > 1 and len(frames) and not any(map(len, found)):
            found += yield from self._within(walk, frames, margin - 1)
        columns = zip(*((one.times, one.frames, one.risks) for one in found), strict=True)
        return Faults(*map(np.concatenate, columns))

    def margin_of(self, walk: Walk, least: int, most: int) -> Work[int]:
        """By how many frames, up to `most`, a walk that keeps `least` may be early or late."""
        frames = _whole(0, walk.last_frame)
        while least < most:
            tried = min(2 * least + 4, most)
            found = yield from self._within(walk, frames, tried)
            shifts = np.abs(np.concatenate([one.frames - one.times for one in found]))
            if len(shifts):
                return int(shifts.min()) - 1
            least = tried
        return most

    def harm(self, walk: Walk, until: float, margin: int | None) -> Work[float]:
        """How often it is noticed; inf if it meets a moving part. With no `margin`, on frames."""
        yield PAUSE
        if margin is None:
            found = yield from self._shifted(walk, _whole(walk.times[0], until), [0])
        else:
            found = yield from self.faults(walk, until, margin)
        return math.inf if (found.risks & OTHER).any() else float(weights(found.risks).sum())

    def _shifted(self, walk: Walk, times: Ints, shifts: list[int]) -> Work[Faults]:
        frames = np.add.outer(shifts, times)
        known = (frames >= 0) & (frames < len(self.on_frames))
        player, risks = self.stances(walk, times), np.zeros(frames.shape, dtype=np.uint8)
        for shift, moments, found, inside in zip(shifts, frames, risks, known, strict=True):
            rows = np.flatnonzero(inside)
            found[rows] = yield from self._judged(shift, player[rows], moments[rows])
        moments = np.broadcast_to(times, frames.shape).T[known.T]
        return self._faults(walk, moments, frames.T[known.T], risks.T[known.T])

    def _judged(self, shift: int | None, player: Postures, moments: Ints) -> Work[Flags]:
        perception = self.on_steps if shift is None else self.on_frames
        if shift not in self._clean:
            self._clean[shift] = np.full((len(perception), 5), np.nan)
        clean, table = self._clean[shift], player.table()
        rows = np.flatnonzero(~(np.abs(clean[moments] - table) < ROUNDING).all(axis=1))
        risks = np.zeros(len(moments), dtype=np.uint8)
        risks[rows] = yield from _around(perception, player[rows], moments[rows])
        rows = rows[risks[rows] == 0]
        clean[moments[rows]] = table[rows]
        return risks

    def between_frames(self, walk: Walk, until: float) -> Work[Faults]:
        """A fault there counts against the frames on both sides."""
        pace = STEP / self.course.frame_time
        steps = _whole(walk.times[0] / pace, until / pace)
        steps = steps[steps < len(self.on_steps)]
        risks = yield from self._judged(None, self.stances(walk, steps * pace), steps)
        times, last = steps[risks != 0] * pace, len(self.on_frames) - 1
        frames = np.append(np.floor(times), np.ceil(times)).astype(np.intp).clip(0, last)
        return Faults(np.tile(times, 2), frames, np.tile(risks[risks != 0], 2))

    def _within(self, walk: Walk, times: Ints, margin: int) -> Work[list[Faults]]:
        """For every shift up to `margin`. A wait is judged once on each frame."""
        player, found = self.stances(walk, times), []
        table = player.table()
        rows = np.flatnonzero(np.append(True, np.diff(table, axis=0).any(axis=1)))
        firsts, lasts = times[rows], times[np.append(rows[1:], len(times)) - 1]
        lows = np.maximum(firsts - margin, 0)
        counts = np.minimum(lasts + margin, len(self.on_frames) - 1) - lows + 1
        for batch in batches(counts, POINT_BATCH):
            runs, frames = ragged_ranges(lows[batch], counts[batch])
            runs += batch.start
            risks = np.bitwise_or.reduce(self.by_guard(player[rows[runs]], frames), axis=0)
            found.append(self._faults(walk, frames.clip(firsts[runs], lasts[runs]), frames, risks))
            yield PAUSE
        return found

    def _faults(self, walk: Walk, times: Ints, frames: Ints, risks: Flags) -> Faults:
        if (course := self.course).has_doors:
            risks = risks | course.is_shut(walk.cells_at(times), frames) * OTHER
        rows = np.flatnonzero(risks)
        return Faults(times[rows].astype(float), frames[rows], risks[rows])


def _whole(first: float, last: float) -> Ints:
    return np.arange(math.ceil(first - ROUNDING), math.floor(last + ROUNDING) + 1)


def _around(perception: Perception, player: Postures, frames: Ints) -> Work[Flags]:
    risks = np.zeros(len(frames), dtype=np.uint8)
    for batch in chunks(len(frames), POINT_BATCH // len(AROUND)):
        rows = np.arange(batch.start, batch.stop).repeat(len(AROUND))
        feet = (player.feet[batch, None] + AROUND).reshape(-1, 3)
        flags = perception.notices(feet, player.crouch[rows], player.moving[rows], frames[rows])
        risks[batch] = np.bitwise_or.reduce(flags.reshape(-1, len(AROUND)), axis=1)
        yield PAUSE
    return risks
