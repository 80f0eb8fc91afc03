"""Works out the slow half of a preview on a timer: hits on surfaces, and detours.

It starts once the scene has been left alone for a moment, so it never holds up a drag.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from bpy.types import Object

from ....core.errors import EncounterError
from ....core.missiles.paths.aiming import Shape
from ....core.missiles.plans import Plan, Planner
from ....core.numerics.groups import chunks
from ....core.work import Work
from ...context import current_context
from ...live import scheduler
from ...reading.scratch import record_aside
from ...scene import changes
from ...scene.roles import roster
from ...scene.units import Clock
from ..reading import SpiralObjects, frames_at
from .targets import ShapeRecorder

FRAMES_A_STEP = 4


@dataclass
class _Job:
    planner: Planner
    plan: Plan | None  # until it `is_final`, that of the same volley in an earlier level
    is_final: bool = False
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
        job = _jobs[uid] = _Job(planner, job.plan if job and same_volley else None)
        task = _refine(job, work)
        scheduler.start((refined, uid), task, scheduler.Urgency.EXACT, scheduler.REST_SECONDS)
        scheduler.catch_up_without_window()
    if job.problem is not None:
        raise EncounterError(job.problem)
    return job.plan, job.is_final


def _refine(job: _Job, work: Work[Plan]) -> Work[None]:
    try:
        job.plan = yield from work
    except EncounterError as error:
        job.problem = str(error)
    job.is_final = True
    scheduler.show_result()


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
