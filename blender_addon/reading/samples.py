"""Samples of objects' own animation, kept until something that they depend on changes."""

import time
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import accumulate
from typing import Any, TypeVar

import numpy as np
from bpy.types import Object

from ...core.numerics.arrays import Floats, Ints
from ...core.work import Work, finish, part
from ...core.world.cycles import ENDLESS, STILL, Cycle
from ...core.world.level import AnimatedLevel
from ..animation.channels import motion_bakes, original_motion
from ..context import Context
from ..scene import changes
from ..scene.roles import role_of
from ..scene.units import Clock, metres_per_unit
from .closures import closure
from .cycles import in_seconds
from .digests import digest_of
from .doors import DoorTrack
from .dragged import drag_of
from .level import LevelTrack, level_reader, moving_blockers, moving_doors
from .motion import Recorder, Track, record, require_few_enough
from .roles import is_actor
from .signatures import Motion, values_of
from .unkeyed import unkeyed_changes_kept

Value = TypeVar("Value")

BURST_SECONDS, LARGE_OVERHEAD = 0.008, 0.05
FIRST_BURST = 12  # frames
READINGS_KEPT = 8
THINNED_TRIANGLES = 5_000_000
SAME_FRAME = 4  # decimals


@dataclass(frozen=True)
class _Source:
    """What some objects' samples depend on."""

    digest: str
    motion: Motion
    uids: frozenset[int]
    actors: list[Object]  # those with baked motion, which must be lifted to read past it
    cycle: Cycle = STILL


@dataclass(frozen=True, eq=False)
class Series:
    """A recording at n times. Blender was asked once for all that are the same by its cycle."""

    recorder: Any
    rows: Ints  # (n,), of the recorder's values
    cycle: Cycle

    def array(self) -> Floats:
        """(n, ...), or one row if it never changes."""
        values: Floats = self.recorder.array()
        return values[:1] if (values == values[0]).all() else values[self.rows]


@dataclass(frozen=True, eq=False)
class LevelSeries:
    """In one part, or two if some blockers are read less often than the rest."""

    parts: Sequence[Series]
    cycle: Cycle

    def level(self, times: Floats) -> AnimatedLevel:
        levels = []
        for series in self.parts:
            level: AnimatedLevel = series.recorder.level()
            if level.has_movers:
                poses = level.pose_of_sample[series.rows]
                levels.append(replace(level, times=times, pose_of_sample=poses, cycle=self.cycle))
            else:
                levels.append(AnimatedLevel(level.fixed, cycle=self.cycle))
        return reduce(AnimatedLevel.joined, levels)


@dataclass
class _Kept:
    edits: changes.Tracker = field(default_factory=lambda: changes.Tracker(changes.Cause.EDIT))
    recorders: dict[Hashable, tuple[str, frozenset[int], Any]] = field(
        default_factory=changes.Memory
    )
    readings: deque[set[Hashable]] = field(default_factory=lambda: deque(maxlen=READINGS_KEPT))


_kept = _Kept()


def record_with_level(
    context: Context, frames: Floats, recorders: Sequence[Recorder] = ()
) -> Work[AnimatedLevel]:
    """Like `motion.record`, and gives the level on those frames too."""
    samples = Samples(context, unbaked=None)
    level = samples.level(frames)
    samples.add(recorders, frames)
    yield from samples.record()
    return level.level()


class Samples:
    """Ask for each track, then `record`. What `unbaked` picks counts as without its bakes.

    `in_bursts` has the scene as the user left it at every yield, and not only at the end.
    """

    def __init__(
        self,
        context: Context,
        *,
        unbaked: Callable[[Object], bool] | None = is_actor,
        in_bursts: bool = False,
    ) -> None:
        self._unbaked, self._in_bursts = unbaked, in_bursts
        self._context, self._depsgraph = context, context.evaluated_depsgraph_get()
        self._clock = Clock.of(context.scene)
        self._sources: dict[Object, _Source] = {}
        self._used: dict[Hashable, tuple[str, frozenset[int], Any]] = {}
        self._wanted: defaultdict[bytes, list[tuple[Recorder, _Source]]] = defaultdict(list)
        self._frames: dict[bytes, Floats] = {}
        # Another add-on's frame handler may move anything, in ways that no digest shows.
        self._is_predictable = not changes.has_other_frame_handlers()
        self._edited = _kept.edits.moved | _kept.edits.reshaped

    def track(self, reader: Callable[..., Value], obj: Object, frames: Floats) -> Track[Value]:
        """It gets one value for each of `frames`, or only one if the object never moves."""
        source, track = self._source_of(obj), Track(reader, obj)
        if not (source.motion or source.actors) and self._is_predictable and obj.visible_get():
            track.read(self._depsgraph)
            return track
        frames = frames if source.motion or not self._is_predictable else frames[:1]
        found: Track[Value] = self._recorder((reader, obj.session_uid), track, source, frames)
        return found

    def over_time(self, reader: Callable[..., Any], obj: Object, times: Floats) -> Series:
        """As `track`, at `times` in seconds."""
        frames, rows, cycle = self._folded(self._source_of(obj), times)
        return Series(self.track(reader, obj, frames), rows, cycle)

    def level_over_time(self, times: Floats, *, may_thin: bool) -> LevelSeries:
        """Without its doors. With `may_thin`, what changes shape much is read less often."""
        reader = level_reader(self._context, everything=not self._in_bursts)
        doors = frozenset(reader.classification.door_of)
        movers = [obj for obj in moving_blockers(self._context) if obj.session_uid not in doors]
        source = self._source(movers, [])
        frames, rows, cycle = self._folded(source, times)
        heavy, stride = frozenset[int](), 1
        if may_thin and source.motion is Motion.KEYED:
            trial = LevelTrack(times, is_checked=True, apart=doors)
            trial.prepare(self._context)
            heavy, stride = _thinning(trial.deformed_over(self._context, frames, THINNED_TRIANGLES))
        parts = [Series(self.level(frames, is_checked=True, apart=doors | heavy), rows, cycle)]
        if heavy:
            others = frozenset(reader.classification.parts) - heavy
            track = self.level(frames[::stride], is_checked=True, apart=others)
            parts.append(Series(track, rows // stride, cycle))
        return LevelSeries(parts, cycle)

    def doors(self) -> DoorTrack:
        """Those that move, on the first frame."""
        track = DoorTrack(moving_doors(self._context))
        if not track.objects:
            return track
        source = self._blocker_source(track.objects)
        found: DoorTrack = self._recorder("doors", track, source, self._clock.frames_at([0.0]))
        return found

    def level(
        self, frames: Floats, *, is_checked: bool = False, apart: frozenset[int] = frozenset()
    ) -> LevelTrack:
        level_reader(self._context, everything=not (self._in_bursts or is_checked))
        moving = {obj.session_uid for obj in moving_blockers(self._context)} - apart
        frames = frames if moving or not self._is_predictable else frames[:1]
        track = LevelTrack(self._clock.seconds(frames), is_checked=True, apart=apart)
        if not track.prepare(self._context) and self._is_predictable:
            track.read(self._depsgraph)
            track.repeat(len(frames) - 1)
            return track
        source = self._blocker_source(track.objects)
        found: LevelTrack = self._recorder(("level", apart), track, source, frames)
        # Physics cannot be read out of order.
        if found is track and source.motion is Motion.KEYED:
            track.require_within_limit(self._context, frames)
        return found

    def add(self, recorders: Sequence[Recorder], frames: Floats) -> None:
        """Has them read along with the rest. They are not kept."""
        for recorder in recorders:
            self._want(recorder, _Source("", Motion.STILL, frozenset(), []), frames)

    def record(self) -> Work[None]:
        total, done = sum(map(len, self._frames.values())), 0
        for when, frames in self._frames.items():
            recorders, sources = zip(*self._wanted[when], strict=True)
            actors = {actor for source in sources for actor in source.actors}
            # Physics and other add-ons' handlers must see every frame in one run.
            can_pause = self._is_predictable and max(one.motion for one in sources) < Motion.SCENE
            if self._in_bursts and not can_pause:
                finish(self._run(frames, recorders, actors))
            else:
                work = (self._bursts if self._in_bursts else self._run)(frames, recorders, actors)
                yield from part(work, done / total, (done + len(frames)) / total)
            done += len(frames)
        _kept.edits.clear()
        _kept.readings.append(set(self._used))
        recent = set().union(*_kept.readings)
        for key, (_, uids, _) in list(_kept.recorders.items()):
            if key not in recent or key in self._used or uids & self._edited:
                del _kept.recorders[key]
        for key, entry in self._used.items():
            if not isinstance(entry[2], LevelTrack) or entry[2].is_worth_keeping:
                _kept.recorders[key] = entry

    def _folded(self, source: _Source, times: Floats) -> tuple[Floats, Ints, Cycle]:
        """The frames to read, the one (n,) for each of `times` (n,), and the cycle."""
        clock, cycle = self._clock, source.cycle
        if not self._is_predictable:
            # A handler may move anything, at any time. What has no keys it moves by whole frames.
            cycle, frames = cycle | ENDLESS, clock.frames_at(times).round(SAME_FRAME)
            frames = frames if source.motion else np.floor(frames)
        elif not source.motion:
            return clock.frames_at(times[:1]), np.zeros(len(times), dtype=np.intp), STILL
        else:
            frames = clock.frames_at(cycle.fold(times))
        _, firsts, rows = np.unique(
            frames.round(SAME_FRAME), return_index=True, return_inverse=True
        )
        return frames[firsts], rows, cycle

    def _source_of(self, obj: Object) -> _Source:
        if obj not in self._sources:
            sector = role_of(obj, "sector")
            settings = [*values_of(sector, skip=("target",))] if sector else []
            source = self._sources[obj] = self._source([obj], settings)
            if drag_of(obj, self._depsgraph) is not None:
                self._edited -= source.uids
        return self._sources[obj]

    def _blocker_source(self, movers: list[Object]) -> _Source:
        reader = level_reader(self._context)
        parts, rules = reader.classification.parts, reader.rules
        marks = [(parts.get(obj.session_uid), rules.surface_of(obj)) for obj in movers]
        return self._source(movers, [marks, rules, reader.serial])

    def _source(self, objects: Sequence[Object], settings: list[object]) -> _Source:
        found = closure(list(objects), self._unbaked)
        parts = [block for block in found.blocks if isinstance(block, Object)]
        timing = self._clock.start, metres_per_unit(self._context.scene)
        return _Source(
            digest_of([timing, *settings, *(obj.session_uid for obj in parts), *found.values]),
            found.motion,
            frozenset(obj.session_uid for obj in parts),
            [obj for obj in parts if self._unbaked and self._unbaked(obj) and motion_bakes(obj)],
            in_seconds(found.cycle, self._clock),
        )

    def _recorder(self, name: Hashable, fresh: Recorder, source: _Source, frames: Floats) -> Any:
        require_few_enough(frames)
        when = frames.tobytes()
        if (name, when) in self._used:
            return self._used[name, when][2]
        digest, _, kept = _kept.recorders.get((name, when), ("", None, None))
        can_keep = self._is_predictable and source.motion < Motion.SCENE
        if not can_keep or digest != source.digest or source.uids & self._edited:
            self._want(kept := fresh, source, frames)
        self._used[name, when] = source.digest, source.uids, kept
        return kept

    def _want(self, recorder: Recorder, source: _Source, frames: Floats) -> None:
        self._frames[frames.tobytes()] = frames
        self._wanted[frames.tobytes()].append((recorder, source))

    def _run(
        self, frames: Floats, recorders: Sequence[Recorder], actors: set[Object]
    ) -> Work[None]:
        with ExitStack() as undo:
            if self._in_bursts:
                undo.enter_context(changes.no_edit(self._context))
            if actors:
                undo.callback(self._context.evaluated_depsgraph_get)
                undo.enter_context(unkeyed_changes_kept(actors))
                undo.callback(self._context.evaluated_depsgraph_get)
                undo.enter_context(original_motion(actors))
            yield from record(self._context, frames, recorders)

    def _bursts(
        self, frames: Floats, recorders: Sequence[Recorder], actors: set[Object]
    ) -> Work[None]:
        done, count = 0, FIRST_BURST
        while done < len(frames):
            yield done / len(frames)
            started, burst = time.perf_counter(), frames[done : done + count]
            moments = [time.perf_counter() for _ in self._run(burst, recorders, actors)]
            done += count
            if len(moments) < 2:
                count = len(frames)
                continue
            stepping = max(moments[-1] - moments[0], 1e-6)
            # In a large scene Blender's setting up takes longer than any slice should anyway.
            overhead = time.perf_counter() - started - stepping
            seconds = BURST_SECONDS if overhead < LARGE_OVERHEAD else overhead
            count = max(int(seconds / stepping * (len(moments) - 1)), FIRST_BURST)


def _thinning(deformed: Counter[int]) -> tuple[frozenset[int], int]:
    """The blockers to read less often, and by what stride. A gate is not, for the sake of a sea."""
    if deformed.total() < THINNED_TRIANGLES:
        return frozenset(), 1
    uids, counts = zip(*deformed.most_common()[::-1], strict=True)
    totals = zip(uids, accumulate(counts), strict=True)
    heavy = frozenset(uid for uid, total in totals if total > THINNED_TRIANGLES // 10)
    return heavy, 1 + deformed.total() // THINNED_TRIANGLES
