"""Works out the slow half of a preview on a timer: hits on surfaces, and detours.

It starts once the scene has been left alone for a moment, so it never holds up a drag.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ....core.errors import EncounterError
from ....core.missiles.paths.aiming import Shape
from ....core.missiles.plans import Plan, Planner
from ....core.numerics.equality import ByIdentity
from ....core.numerics.groups import chunks
from ....core.work import Work
from ....core.world.level import AnimatedLevel
from ...context import current_context
from ...reading.scratch import record_aside
from ...scene.roles import roster
from ...scene.units import Clock
from ..live import Shot
from ..reading import SpiralObjects, frames_at
from .targets import ShapeRecorder

FRAMES_A_STEP = 4


@dataclass(eq=False)
class Draft(ByIdentity):
    """A volley with no level, and with its targets as points."""

    uid: int  # of the spiral
    shot: Shot
    planner: Planner
    plan: Plan  # once it was refined, that in the last level, which the next one starts from


Question = tuple[Draft, AnimatedLevel | None] | None  # with the level, if it is steered by that


def refining(inputs: Question, _: None) -> Work[None] | None:
    if inputs is None or (inputs[1] is None and not inputs[0].shot.shapes):
        return None
    return _refine(*inputs)


def _refine(draft: Draft, level: AnimatedLevel | None) -> Work[None]:
    draft.plan = yield from planning(draft, replace(draft.planner, level=level))


def planning(draft: Draft, planner: Planner) -> Work[Plan]:
    """With the shapes of the draft's targets, which are read as they are needed."""
    read_shapes = partial(_read_shapes, draft.uid, planner) if draft.shot.shapes else None
    return planner.plan(read_shapes)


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
