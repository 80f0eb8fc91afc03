"""Judges a walk from where the player really is, rather than from the centres of cells."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from ...movement.timestep import STEP
from ...numerics.arrays import Bools, Floats, Ints, Points, length, ragged_ranges
from ...numerics.groups import batches, chunks
from ...numerics.tolerances import ROUNDING
from ...perception.perception import Flags, Perception
from ...perception.senses import QUIET_SPEED
from ...work import PAUSE, Work
from ..search.walks import Walk
from .course import SPOT, Course
from .moving_parts import mover_nearest
from .risks import OTHER, left_on, weights

# A route is clean from 2 mm around too, so that keys rounded to float32 cannot graze a sight line.
AROUND = 0.002 * np.array([(0, 0, 0), (1, 1, 1), (1, -1, -1), (-1, 1, -1), (-1, -1, 1)])
POINT_BATCH = 4500


@dataclass(frozen=True, eq=False)
class Postures:
    """The player at m moments."""

    feet: Points  # (m, 3)
    crouch: Floats  # (m,)
    moving: Bools  # (m,)
    holds: Ints  # (m,), the bits of its keys and of the switches that are on
    using: Bools  # (m,), whether it has opened any locked door that it is at

    def __getitem__(self, chosen: Ints) -> "Postures":
        return Postures(*(column[chosen] for column in vars(self).values()))

    def table(self) -> Floats:
        return np.column_stack([*vars(self).values()])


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
    # By the guards' shift, or None on steps: the stance (f, 7) last found clean at each moment.
    # One plan is mostly like the one before, so little of it is judged again.
    _clean: dict[int | None, Floats] = field(default_factory=dict, init=False)

    def stances(self, walk: Walk, times: Floats | Ints) -> Postures:
        course, since = self.course, times - STEP / self.course.frame_time
        moves = walk.at(times) - walk.at(since)
        if course.tracks:  # a lift's own motion makes no sound
            nodes = walk.cells_at(times)
            for spot in np.unique(nodes[course.kinds[nodes] == SPOT]).tolist():
                now, before = (
                    course.place_of(spot, np.maximum(one[nodes == spot], 0.0))
                    for one in (times, since)
                )
                own = moves[nodes == spot] - (now - before)
                moves[nodes == spot] = own * (length(own[:, :2]) > QUIET_SPEED * STEP / 2)[:, None]
        holds = course.stages.holds[walk.stages_at(times)]
        using = walk.using_at(times) & course.at_lock[walk.cells_at(times)]
        return Postures(walk.at(times), walk.crouch_at(times), moves.any(axis=1), holds, using)

    def by_guard(
        self, player: Postures, frames: Ints, perception: Perception | None = None
    ) -> Flags:
        """(guards, m), on frames unless another `perception` is given."""
        perception = self.on_frames if perception is None else perception
        flags = perception.by_guard(player.feet, player.crouch, player.moving, frames)
        if len(rows := np.flatnonzero(player.using)):
            own = player[rows]
            flags[:, rows] = perception.unlocked.by_guard(
                own.feet, own.crouch, own.moving, frames[rows]
            )
        return flags & left_on(self.course, perception, player.holds)

    def cause(self, player: Postures, node: int, frame: int) -> str:
        """The moving part that shuts `node` then, or the first guard that notices any `player`."""
        perception = self.on_frames
        if self.course.is_shut(np.array(node), np.array(frame)):
            place = self.course.place_of(node, np.array([float(frame)]))[0]
            return mover_nearest(perception.level, float(perception.times[frame]), place)
        _, guards = np.nonzero(self.by_guard(player, np.full(len(player.feet), frame)).T)
        return perception.watchers[guards[0]].name if len(guards) else ""

    def over_time(self, player: Postures) -> Work[Flags]:
        """(frames,), for a player that is the same on all of them."""
        frames = np.arange(len(self.on_frames))
        return self._around(self.on_frames, player[0 * frames], frames)

    def faults(self, walk: Walk, until: float, margin: int) -> Work[Faults]:
        """Up to `until`: on time, on the simulation's steps, and up to `margin` early or late."""
        frames = _whole(walk.times[0], until)
        found = [(yield from self._shifted(walk, frames, sorted({-margin, 0, margin})))]
        found.append((yield from self.between_frames(walk, until)))
        if margin > 1 and len(frames) and not any(map(len, found)):
            found += yield from self._within(walk, frames, margin - 1)
        columns = zip(*((one.times, one.frames, one.risks) for one in found), strict=True)
        return Faults(*map(np.concatenate, columns))

    def margin_of(
        self, walk: Walk, frames: Ints, room: Floats, least: int, most: int
    ) -> Work[tuple[int, str]]:
        """By how much, up to `most`, a walk that keeps `least` may be early or late on `frames`.

        Also what allows no more. `room` is the margin of the cells around it on each.
        """
        while least < most:
            tried = min(2 * least + 4, most)
            near = frames[room <= tried + 2]
            found = (yield from self._within(walk, near, tried)) if len(near) else []
            if any(map(len, found)):
                times, unsafe = (
                    np.concatenate([getattr(one, name) for one in found])
                    for name in ("times", "frames")
                )
                first = np.abs(unsafe - times).argmin(keepdims=True)
                time, frame = times[first], int(unsafe[first][0])
                cause = self.cause(self.stances(walk, time), int(walk.cells_at(time)[0]), frame)
                return int(abs(frame - time[0])) - 1, cause
            least = tried
        return most, ""

    def harm(self, walk: Walk, until: float, margin: int | None) -> Work[float]:
        """How often it is noticed; inf if its way is shut. With no `margin`, on frames."""
        yield PAUSE
        if self.course.meets_a_lock(walk.cells, walk.stages):
            return math.inf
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
            self._clean[shift] = np.full((len(perception), 7), np.nan)
        clean, table = self._clean[shift], player.table()
        rows = np.flatnonzero(~(np.abs(clean[moments] - table) < ROUNDING).all(axis=1))
        risks = np.zeros(len(moments), dtype=np.uint8)
        risks[rows] = yield from self._around(perception, player[rows], moments[rows])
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
        rows = np.flatnonzero(
            np.append(True, np.diff(table, axis=0).any(axis=1) | (np.diff(times) > 1))
        )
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
        if self.course.is_ever_shut:
            risks = risks | self.course.is_shut(walk.cells_at(times), frames) * OTHER
        rows = np.flatnonzero(risks)
        return Faults(times[rows].astype(float), frames[rows], risks[rows])

    def _around(self, perception: Perception, player: Postures, frames: Ints) -> Work[Flags]:
        risks = np.zeros(len(frames), dtype=np.uint8)
        for batch in chunks(len(frames), POINT_BATCH // len(AROUND)):
            rows = np.arange(batch.start, batch.stop).repeat(len(AROUND))
            around = replace(player[rows], feet=(player.feet[batch, None] + AROUND).reshape(-1, 3))
            flags = np.bitwise_or.reduce(self.by_guard(around, frames[rows], perception))
            risks[batch] = np.bitwise_or.reduce(flags.reshape(-1, len(AROUND)), axis=1)
            yield PAUSE
        return risks


def _whole(first: float, last: float) -> Ints:
    return np.arange(math.ceil(first - ROUNDING), math.floor(last + ROUNDING) + 1)
