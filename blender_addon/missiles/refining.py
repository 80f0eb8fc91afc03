"""Works out the slow half of a preview on a timer: hits on surfaces, and detours.

It starts once the scene has been left alone for a moment, so it never holds up a drag.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import bpy
import numpy as np
from bpy.types import Object

from ...core.errors import EncounterError
from ...core.missiles.aiming import Shape
from ...core.missiles.plans import Plan, Planner
from ...core.numerics.groups import chunks
from ...core.work import Work
from ..context import current_context
from ..reading.scratch import record_aside
from ..scene import changes
from ..scene.roles import roster
from ..scene.units import Clock
from ..ui.operators import redraw, running_jobs
from .live import RETRY_SECONDS
from .reading import SpiralObjects, frames_at
from .targets import ShapeRecorder

QUIET_SECONDS = 0.25
SLICE_SECONDS = 0.02
FRAMES_A_STEP = 4


@dataclass
class _Job:
    planner: Planner
    work: Work[Plan] | None  # None once it has ended
    plan: Plan | None = None  # until then, that of the same volley in an earlier level
    problem: str | None = None


_jobs: dict[int, _Job] = {}
changes.forget_on_load(_jobs.clear)


def refined(obj: Object, planner: Planner, reads_shapes: bool) -> tuple[Plan | None, bool]:
    """The best plan so far, if any, and whether it is final. Safe in draw code."""
    uid = obj.session_uid
    job = _jobs.get(uid)
    same_volley = job is not None and job.planner.schedule is planner.schedule
    if job is None or not same_volley or job.planner.level is not planner.level:
        work = planner.plan(partial(_read_shapes, uid, planner) if reads_shapes else None)
        job = _jobs[uid] = _Job(planner, work, job.plan if job and same_volley else None)
        _start(job)
    if job.problem is not None:
        raise EncounterError(job.problem)
    return job.plan, job.work is None


def is_busy() -> bool:
    return any(job.work is not None for job in _jobs.values())


def _start(job: _Job) -> None:
    if bpy.app.background:
        _advance(job, np.inf)
    else:
        stop()
        bpy.app.timers.register(tick, first_interval=QUIET_SECONDS)


def stop() -> None:
    if bpy.app.timers.is_registered(tick):
        bpy.app.timers.unregister(tick)


def tick() -> float | None:
    if bpy.app.is_job_running("RENDER") or running_jobs:
        return RETRY_SECONDS
    if not is_busy():
        return None
    job = next(job for job in _jobs.values() if job.work is not None)
    _advance(job, SLICE_SECONDS)
    if job.work is None:
        changes.note_edit()
        redraw()
    return 0.0


def _advance(job: _Job, seconds: float) -> None:
    deadline = time.perf_counter() + seconds
    try:
        while job.work is not None and time.perf_counter() < deadline:
            next(job.work)
    except StopIteration as end:
        job.work, job.plan = None, end.value
    except EncounterError as error:
        job.work, job.problem = None, str(error)


def _read_shapes(uid: int, planner: Planner, aim: Callable[[int, Shape], None]) -> Work[None]:
    arrivals = frames_at(Clock.of(current_context().scene), planner.schedule.hits)
    frames = np.unique(arrivals)
    for step in chunks(len(frames), FRAMES_A_STEP):
        # Objects are looked up anew after each pause, in which the user may have deleted one.
        context = current_context()
        context.evaluated_depsgraph_get()
        obj = next((o for o in roster(context.scene, "spiral") if o.session_uid == uid), None)
        cast = obj and SpiralObjects.of(obj, context.scene)
        if not cast or not cast.bodies:
            raise EncounterError("The preview was interrupted: change a setting to renew it")
        if not cast.moves():
            everyone = ShapeRecorder(cast, np.full_like(arrivals, frames[0]), frames[:1], aim)
            record_aside(context.scene, frames[:1], [everyone])
            return
        record_aside(
            context.scene, frames[step], [ShapeRecorder(cast, arrivals, frames[step], aim)]
        )
        yield step.stop / len(frames)
