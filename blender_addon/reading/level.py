"""The level as core sees it: an `AnimatedLevel` in metres, on this frame or over many."""

from collections import Counter, deque
from collections.abc import Iterable
from functools import cached_property
from typing import Any

import bpy
import numpy as np
from bpy.types import Object, Scene

from ...core.errors import EncounterError
from ...core.numerics.arrays import Floats, Ints
from ...core.world.geometry import Geometry, Piece
from ...core.world.level import AnimatedLevel
from ..context import Context, Depsgraph, current_context
from ..scene import changes
from ..scene.objects import original
from .classify import Classification, has_shape
from .closures import motion_of
from .hidden import has_keyed_visibility, is_one_mesh
from .level_reader import LevelReader, Placed
from .scratch import step_aside
from .signatures import Motion, companions

# What was edited lately stays apart from the fixed level, so that dragging a wall or playing a
# door rebuilds only that. Beyond this many triangles, earlier edits settle back in.
RESTLESS_TRIANGLES = 20_000
MOST_EDITS_CHECKED = 20  # one by one; finding an object by its name scans the scene
MAX_DEFORMED_TRIANGLES = 50_000_000  # over all frames; 40 bytes each
KEPT_DEFORMED_TRIANGLES = 1_000_000
SPOT_CHECKS = 16  # frames on which to see how much changes shape, before all are read


class _Cache:
    def __init__(self) -> None:
        self.reader = LevelReader()
        self._placed: dict[int, Placed] = {}
        self._restless: set[int] = set()
        self._level = AnimatedLevel(Geometry.of(()))
        # The viewport keeps what was edited lately apart, and a scenario its doors; a bake neither.
        self._fixed: deque[tuple[Any, Geometry]] = deque(maxlen=3)
        self._movers: dict[int, tuple[Object, Motion]] = {}
        self._movers_of: Classification | None = None
        self._edits = changes.Tracker(changes.Cause.EDIT)

    @property
    def doors(self) -> set[int]:
        """The blockers that are doors, or parts of doors."""
        return set(self.reader.classification.door_of)

    def movers(self, scene: Scene) -> dict[int, tuple[Object, Motion]]:
        """The blockers that may move, in the scene's order."""
        found, edited = self.reader.classification, list(self._edits.touched.items())
        self._edits.clear()

        def motion(obj: Object | None) -> Motion:
            part = obj and found.parts.get(obj.session_uid)
            if obj and part and part.counts and obj.session_uid not in found.disabled:
                return motion_of(obj)
            return Motion.STILL

        unchanged = self._movers_of is found and len(edited) <= MOST_EDITS_CHECKED
        if not unchanged or any(
            motion(scene.objects.get(name)) != self._movers.get(uid, (None, Motion.STILL))[1]
            for uid, name in edited
        ):
            motions = ((obj, motion(obj)) for obj in scene.objects)
            self._movers = {obj.session_uid: (obj, how) for obj, how in motions if how}
            self._movers_of = found
        return self._movers

    def fixed_without(self, placed: dict[int, Placed], movers: set[int]) -> Geometry:
        still = [placed[uid] for uid in sorted(placed.keys() - movers)]
        legend = self.reader.owner_names, self.reader.rules.table
        known = next((entry for entry in self._fixed if entry[0] == (still, legend)), None)
        if known is None:
            self.reader.require_within_limit()
            known = (still, legend), Geometry.of(_pieces(still), *legend)
        else:
            self._fixed.remove(known)
        self._fixed.append(known)
        return known[1]

    def level(self) -> AnimatedLevel:
        placed, fixed = self.reader.placed, self._level.fixed
        legend = self.reader.owner_names, self.reader.rules.table
        if placed is self._placed and legend == (fixed.owner_names, fixed.surface_table):
            return self._level
        edited = {uid for uid, entry in placed.items() if self._placed.get(uid, entry) is not entry}
        restless = (self._restless & placed.keys()) | edited
        if sum(placed[uid].triangle_count for uid in restless - edited) > RESTLESS_TRIANGLES:
            restless = edited
        restless |= self.doors & placed.keys()
        moving = _pieces(placed[uid] for uid in sorted(restless))
        self._level = AnimatedLevel(self.fixed_without(placed, restless), (moving,))
        self._placed, self._restless = placed, restless
        return self._level


_caches = changes.Memory[tuple[int, str], _Cache]()


def _key_of(depsgraph: Depsgraph) -> tuple[int, str]:
    return original(depsgraph.scene).session_uid, depsgraph.view_layer.name


def _refreshed(depsgraph: Depsgraph, *, everything: bool = False) -> _Cache:
    cache = _caches.only(_key_of(depsgraph), _Cache)
    reader = cache.reader
    reader.refresh(depsgraph, everything=everything)
    if reader.unread and (everything or bpy.app.background):
        reader.read_hidden(depsgraph)
    elif reader.unread and not bpy.app.timers.is_registered(_read_hidden_after_redraw):
        bpy.app.timers.register(_read_hidden_after_redraw)
    return cache


def read_hidden_instances(context: Context) -> None:
    """For an operator, which cannot wait for the timer as a redraw does."""
    layer = context.view_layer
    hidden = (obj for obj in layer.objects if obj.hide_get(view_layer=layer))
    if any(has_shape(obj) and not is_one_mesh(obj) for obj in hidden):
        level_reader(context).read_hidden(context.evaluated_depsgraph_get())


def _read_hidden_after_redraw() -> None:
    for window in current_context().window_manager.windows:
        with bpy.context.temp_override(window=window):
            context = current_context()
            if (cache := _caches.get(_key_of(context.evaluated_depsgraph_get()))) is None:
                continue
            before = cache.reader.placed
            level_reader(context).read_hidden(context.evaluated_depsgraph_get())
            if cache.reader.placed is not before:
                changes.note_edit()
                for area in window.screen.areas:
                    area.tag_redraw()


def _stop_timer() -> None:
    if bpy.app.timers.is_registered(_read_hidden_after_redraw):
        bpy.app.timers.unregister(_read_hidden_after_redraw)


changes.forget_on_load(_stop_timer)


def _pieces(entries: Iterable[Placed]) -> tuple[Piece, ...]:
    return tuple(piece for entry in entries for piece in entry.pieces)


def level_reader(context: Context, *, everything: bool = False) -> LevelReader:
    return _refreshed(context.evaluated_depsgraph_get(), everything=everything).reader


def read_level(context: Context) -> AnimatedLevel:
    """The level on this frame: the very same `AnimatedLevel` until something in it changes."""
    return _refreshed(context.evaluated_depsgraph_get()).level()


def level_as_built(context: Context) -> AnimatedLevel:
    """The level on this frame as a scenario has it: fixed unless animated, and without doors."""
    cache = _refreshed(context.evaluated_depsgraph_get())
    placed, movers = cache.reader.placed, set(cache.movers(context.scene))
    moving = _pieces(placed[uid] for uid in sorted(movers & placed.keys() - cache.doors))
    return AnimatedLevel(cache.fixed_without(placed, movers | cache.doors), (moving,))


def moving_blockers(context: Context) -> list[Object]:
    """The parts of the level that are worth reading on more than one frame."""
    cache = _refreshed(context.evaluated_depsgraph_get())
    return [obj for obj, _ in cache.movers(context.scene).values()]


def moving_doors(context: Context) -> list[Object]:
    doors = level_reader(context).classification.door_of
    return [obj for obj in moving_blockers(context) if obj.session_uid in doors]


def _is_rigid(obj: Any) -> bool:
    """Whether nothing about it can change but its place."""
    plain = obj.type == "MESH" and obj.instance_type == "NONE" and not obj.modifiers
    plain = plain and obj.data.shape_keys is None and obj.data.animation_data is None
    deformed = obj.parent is not None and obj.parent_type in ("ARMATURE", "LATTICE")
    return bool(plain and not deformed and not has_keyed_visibility(obj))


class LevelTrack:
    """Records the level for `motion.record`. `times` (f,) are the seconds of its frames."""

    def __init__(
        self, times: Floats, *, is_checked: bool = False, apart: frozenset[int] = frozenset()
    ) -> None:
        """Unless the level `is_checked`, it is first searched for changes that went unreported.

        It leaves out the blockers that are `apart`, by their session uids.
        """
        self._is_checked, self._apart = is_checked, apart
        self.objects: list[Object] = []
        self._times = times
        self._watched: set[int] | None = None  # None once the whole scene has been stepped
        self._first: dict[int, Placed] = {}
        self._last: dict[int, Placed] = {}
        self._changes: list[dict[int, Placed | None]] = []
        self._deformed_triangles = 0
        self._last_deformed = Counter[int]()  # the triangles that the last frame added, by owner

    def prepare(self, context: Context) -> Motion:
        self._cache = _refreshed(context.evaluated_depsgraph_get(), everything=not self._is_checked)
        self._is_checked = True
        reader, self._scene = self._cache.reader, context.scene.session_uid
        reader.require_within_limit()
        movers = {
            uid: one
            for uid, one in self._cache.movers(context.scene).items()
            if uid not in self._apart
        }
        self.objects = [one for obj, _ in movers.values() for one in (obj, *companions(obj))]
        self._is_rigid, self._matrices = all(map(_is_rigid, self.objects)), list[Any]()
        self._watched, self._aside = set(movers), reader.for_scratch_scene(self._is_rigid)
        self._aside.placed = {uid: self._last[uid] for uid in self._watched & self._last.keys()}
        return max((motion for _, motion in movers.values()), default=Motion.STILL)

    def read(self, depsgraph: Depsgraph) -> None:
        if original(depsgraph.scene).session_uid == self._scene:
            reader = _refreshed(depsgraph).reader
            reader.read_hidden(depsgraph)
            placed, self._watched = reader.placed, None
        else:
            shown: list[Any] = [obj.evaluated_get(depsgraph) for obj in self.objects]
            matrices = [[row[:] for row in obj.matrix_world] for obj in shown]
            if not self._is_rigid or matrices != self._matrices:
                self._aside.refresh_only(depsgraph, self._watched or set())
            self._matrices = matrices
            placed = self._aside.placed
        changed, last = {}, self._last
        self._last_deformed.clear()
        if not self._changes:
            self._first = placed
        elif placed is not last:
            uids = (placed.keys() | last.keys()) - self._apart
            changed = {uid: placed.get(uid) for uid in uids if placed.get(uid) is not last.get(uid)}
            self._count_deformed(changed)
        self._changes.append(changed)
        self._last = placed

    def repeat(self, times: int) -> None:
        self._changes += [{}] * times

    def require_within_limit(self, context: Context, frames: Floats) -> None:
        """Refuses at once what a few of `frames` show would be refused after reading them all."""
        found = self.deformed_over(context, frames, MAX_DEFORMED_TRIANGLES)
        if found.total() > MAX_DEFORMED_TRIANGLES:
            raise self._too_many(found.most_common(1)[0][0])

    def deformed_over(self, context: Context, frames: Floats, least: int) -> Counter[int]:
        """About how many triangles each owner would add, unless all surely add under `least`."""
        placed = self._cache.reader.placed
        soft = {obj.session_uid for obj in self.objects if not _is_rigid(obj)} & placed.keys()
        most = sum(placed[uid].triangle_count for uid in soft) * len(frames)
        if most <= least or len(frames) < 4 * SPOT_CHECKS:
            return Counter()
        # One at random in each part of the range: even steps could keep time with a cycle.
        shares = (
            np.arange(SPOT_CHECKS) + np.random.default_rng(0).random(SPOT_CHECKS)
        ) / SPOT_CHECKS
        starts = (shares * (len(frames) - 1)).astype(int)
        trial, found = (
            LevelTrack(self._times, is_checked=True, apart=self._apart),
            Counter[int](),
        )
        trial.prepare(context)
        pairs = frames[np.column_stack([starts, starts + 1]).ravel()]
        with changes.no_edit(context):
            for index, _ in enumerate(step_aside(context.scene, pairs, [trial])):
                found.update(trial._last_deformed if index % 2 else {})
        return Counter({uid: n * (len(frames) - 1) // SPOT_CHECKS for uid, n in found.items()})

    @property
    def is_worth_keeping(self) -> bool:
        """Whether it is small, and holds only the movers, so that `level` shows later edits."""
        return self._watched is not None and self._deformed_triangles < KEPT_DEFORMED_TRIANGLES

    def level(self) -> AnimatedLevel:
        """The recorded movers among what stands still, as the level was last read."""
        poses, pose_of_sample, movers = self._poses
        placed = self._first
        if self._watched is not None:
            now = self._cache.reader.placed
            placed = {uid: now[uid] for uid in now.keys() - self._watched} | placed
        fixed = self._cache.fixed_without(placed, movers | self._apart)
        return AnimatedLevel(fixed, poses, self._times, pose_of_sample)

    @cached_property
    def _poses(self) -> tuple[tuple[tuple[Piece, ...], ...], Ints, set[int]]:
        movers = {uid for changed in self._changes for uid in changed}
        current = {uid: self._first.get(uid) for uid in sorted(movers)}
        # A door that opens and shuts again goes through the same few poses each time.
        poses: dict[tuple[bytes, ...], tuple[int, tuple[Piece, ...]]] = {}
        pose_of_sample: list[int] = []
        for changed in self._changes:
            if changed or not poses:
                current.update(changed)
                look = tuple(entry.digest if entry else b"" for entry in current.values())
                pose = poses.setdefault(look, (len(poses), _pieces(filter(None, current.values()))))
            pose_of_sample.append(pose[0])
        return tuple(pieces for _, pieces in poses.values()), np.array(pose_of_sample), movers

    def _count_deformed(self, changed: dict[int, Placed | None]) -> None:
        for uid, entry in changed.items():
            before = self._last[uid].meshes if uid in self._last else ()
            fresh = set(entry.meshes if entry else ()).difference(before)
            self._last_deformed[uid] = sum(len(mesh.triangles) for mesh in fresh)
            self._deformed_triangles += self._last_deformed[uid]
            if self._deformed_triangles > MAX_DEFORMED_TRIANGLES:
                raise self._too_many(uid)

    def _too_many(self, uid: int) -> EncounterError:
        return EncounterError(
            f"'{self._cache.reader.classification.names.get(uid)}' changes shape on every frame,"
            f" past the limit of {MAX_DEFORMED_TRIANGLES:,} triangles over the range:"
            " mark it Ignored in the Level panel, or shorten the range or the Time Limit"
        )
