"""Keeps each spiral's curve between its ends, after every edit and never during playback."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from bpy.types import Object, Scene

from ...core.errors import EncounterError
from ...core.missiles.paths.schedule import schedule_of
from ...core.missiles.paths.volley import Ends, Volley
from ...core.missiles.paths.winding import Paths
from ...core.numerics.equality import same
from ...core.work import Work, finish
from ..animation.channels import original_motion
from ..baking.fingerprints import fingerprint
from ..context import Context, Depsgraph, current_context
from ..live import scheduler
from ..reading.closures import may_move
from ..reading.scratch import record_aside
from ..reading.unkeyed import unkeyed_changes_kept
from ..scene import changes
from ..scene.formats import is_newer
from ..scene.objects import alive, lineage
from ..scene.records import partner_of
from ..scene.rendering import is_rendering
from ..scene.roles import objects_with, role_of, roster
from ..scene.settings import settings
from ..scene.spirals import launcher_bone
from ..scene.units import Clock
from .curve import is_writable, move_points, pin_ends, write_bezier
from .look.puffs import restart_clocks
from .reading import Samples, SpiralObjects, frames_to_read, is_pinned, read_volley

# Between this many readings of its ends, the preview of a long volley is interpolated.
MOST_LIVE_FRAMES = 48


@dataclass(frozen=True, eq=False)
class Shot:
    """A spiral as it was last read."""

    volley: Volley
    ends: Ends
    plain: Paths
    shapes: str  # a digest of the targets' surfaces; empty where they are points


@dataclass
class _Memory:
    watched: set[int] = field(default_factory=set)  # session_uid of the cast and the curve's data
    samples_key: Any = None
    samples: Samples | None = None
    shot: Shot | None = None
    problem: str | None = None


_memories = changes.Memory[tuple[int, int], _Memory]()
_busy: set[int] = set()


def shot_of(scene: Scene, obj: Object) -> Shot | None:
    """The spiral's last reading, or the `EncounterError` that it ended in. Safe in draw code."""
    memory = _memories.get((scene.session_uid, obj.session_uid))
    if memory is None:
        # Opening a file is no edit, and draw code may not read other frames.
        if not is_newer(obj) and not is_newer(scene) and not scheduler.is_busy(catch_up):
            scheduler.start(catch_up, _catching_up(), scheduler.Urgency.DRAFT)
        return None
    if memory.problem is not None:
        raise EncounterError(memory.problem)
    return memory.shot


def catch_up() -> None:
    """Reads the scene's spirals."""
    context = current_context()
    for obj in objects_with(context.scene, "spiral"):
        refresh(context, obj)
    scheduler.show_result()


def _catching_up() -> Work[None]:
    yield 0.0
    catch_up()


def setting_changed(stored: Any, context: Context) -> None:
    obj = stored.id_data
    if role_of(obj, "spiral") and alive(obj, context.scene):
        refresh(context, obj)


def after_edit(scene: Scene, depsgraph: Depsgraph) -> None:
    context = current_context()
    spirals = roster(scene, "spiral") if scene == context.scene else []
    if not spirals:
        return
    changed = depsgraph.id_type_updated
    if changed("MESH"):
        restart_clocks(update.id.original for update in depsgraph.updates if update.id)
    wide = changed("SCENE") or changed("COLLECTION") or changed("ACTION")
    updates: Any = () if wide else depsgraph.updates
    updated = {update.id.original.session_uid for update in updates}
    for obj in spirals:
        memory = _memories.get((scene.session_uid, obj.session_uid))
        if wide or memory is None or memory.problem or memory.watched & updated:
            refresh(context, obj, depsgraph)


@contextmanager
def resting(spirals: list[Object]) -> Iterator[None]:
    """For a job that moves none of them. Blender reports each scratch scene as an edit of all."""
    uids = {obj.session_uid for obj in spirals} - _busy
    _busy.update(uids)
    try:
        yield
    finally:
        _busy.difference_update(uids)


def refresh(context: Context, obj: Object, depsgraph: Depsgraph | None = None) -> None:
    """Reads the spiral again and rewrites its curve. A problem is kept for `shot_of` to raise."""
    uid = obj.session_uid
    # Asking for the depsgraph runs the handlers, which would come back here.
    if uid in _busy or is_newer(obj) or is_newer(context.scene):
        return
    if is_rendering():
        # A render reads the file from another thread. The curve catches up afterwards.
        _memories.pop((context.scene.session_uid, uid), None)
        return
    memory = _memories.setdefault((context.scene.session_uid, uid), _Memory())
    _busy.add(uid)
    try:
        _renew(context, obj, depsgraph or context.evaluated_depsgraph_get(), memory)
        memory.problem = None
    except EncounterError as error:
        memory.problem = str(error)
    finally:
        _busy.remove(uid)


def _renew(context: Context, obj: Any, depsgraph: Depsgraph, memory: _Memory) -> None:
    scene, stored = context.scene, settings(obj).spiral
    cast, volley = SpiralObjects.of(obj, scene), read_volley(stored, scene)
    watched = filter(None, (obj, obj.data, *cast.waypoints, *cast.ends, *cast.shaped_parts))
    memory.watched = {block.session_uid for block in watched}
    samples = _samples(context, cast, volley, depsgraph, memory)
    volley, ends = samples.shaped(volley, obj), samples.ends(volley, obj, scene)
    shapes = fingerprint(context, [cast.shaped_parts, stored.target_bone]) if cast.bodies else ""
    shot = memory.shot
    if shot is None or not same((shot.volley, shot.ends, shot.shapes), (volley, ends, shapes)):
        hit = finish(schedule_of(replace(volley, count=1, salvos=1, notes={}), ends)).plain_hit
        shot = Shot(volley, ends, Paths.without_variation(volley, ends, hit), shapes)
    bezier, _ = shot.plain.curve
    if is_writable(obj):
        if (edited := volley.course.edited) is None:
            write_bezier(obj, bezier, samples.curve_matrix)
        elif is_pinned(obj) and samples.pinned_shifts(obj).any():
            move_points(obj, edited, samples.curve_matrix)
            pin_ends(obj, samples.pinned_ends(obj), samples.curve_matrix)
    memory.shot = shot


def _samples(
    context: Context, cast: SpiralObjects, volley: Volley, depsgraph: Depsgraph, memory: _Memory
) -> Samples:
    clock = Clock.of(context.scene)
    others = [*cast.ends, *cast.waypoints]
    # Blender does not evaluate what is hidden, so that too is read aside.
    if not cast.moves() and all(obj.visible_get() for obj in (cast.curve, *others)):
        samples = Samples(cast, np.zeros(1), clock)
        for track in samples.tracks:
            track.read(depsgraph)
        return samples
    frames = frames_to_read(volley, clock, MOST_LIVE_FRAMES)
    # The curve's own points stay out of the key: they change with every slider.
    placing = [cast.curve.parent, np.array([cast.curve.matrix_basis, cast.curve.matrix_world])]
    motion = fingerprint(context, [*others, *placing])
    stored = settings(cast.curve).spiral
    vias = {number: via.name for number, via in cast.vias.items()}
    roles = len(cast.launchers), launcher_bone(stored), stored.target_bone, vias
    key = motion, [obj.name for obj in others], roles, clock, frames.tolist()
    if memory.samples is None or memory.samples_key != key:
        samples = Samples(cast, frames, clock)
        stepped = samples.tracks
        # Stepping the curve would play its whole bake, which it points at.
        if cast.curve.visible_get() and not may_move(cast.curve):
            stepped.remove(samples.curve)
            samples.curve.read(depsgraph)
            samples.curve.repeat(len(frames) - 1)
        with _flyer_at_home(cast, depsgraph):
            record_aside(context.scene, frames, stepped)
        memory.samples, memory.samples_key = samples, key
    return memory.samples


@contextmanager
def _flyer_at_home(cast: SpiralObjects, depsgraph: Depsgraph) -> Iterator[None]:
    """A flyer that is the launcher too, or carries it, counts as the user has it, as in a bake."""
    flyer = partner_of(cast.curve, "FLIGHT")
    if flyer is None or not any(flyer in lineage(end) for end in cast.launchers):
        yield
        return
    with unkeyed_changes_kept([flyer]):
        try:
            with original_motion([flyer]):
                yield
        finally:
            changes.evaluate_again(depsgraph)
