"""Where a ball will roll, worked out between redraws so that a long roll never holds up a drag."""

import math
from dataclasses import dataclass

from bpy.types import Object

from ...core.areas.overlap import Floors
from ...core.ball.roll import Roll
from ...core.ball.trajectory import Trajectory
from ...core.errors import EncounterError
from ...core.work import Work
from ...core.world.level import AnimatedLevel
from ..context import Context
from ..live import scheduler
from ..live.results import Live
from ..reading.level import read_level
from ..scene import changes
from .balls import LIVE_TRIANGLES, read_roll

# How far the preview looks, in seconds and segments. A ball without drag never stops.
STRAIGHT_LIMITS, SLOPE_LIMITS = (math.inf, 24), (60.0, 40)

Question = tuple[Roll, AnimatedLevel]


@dataclass
class _Preview:
    asked: Question
    answered: Question | None = None
    trajectory: Trajectory | None = None
    problem: str | None = None


_previews: dict[int, _Preview] = {}
changes.forget_on_load(_previews.clear)


def _read(context: Context, ball: Object) -> Question:
    return read_roll(context, ball), read_level(context)


_question = Live(_read, lambda question: question)


def live_trajectory(context: Context, ball: Object) -> Trajectory | None:
    """The latest, which during a drag is a moment old, or None before the first."""
    question, key = _question(context, ball), ("roll", ball.session_uid)
    preview = _previews.setdefault(ball.session_uid, _Preview(question))
    preview.asked = question
    if preview.answered is not question and not scheduler.is_busy(key):
        scheduler.start(key, _answer(preview), scheduler.Urgency.DRAFT)
        scheduler.catch_up_without_window()
    if preview.problem is not None:
        raise EncounterError(preview.problem)
    return preview.trajectory


def _answer(preview: _Preview) -> Work[None]:
    """Finishes each roll before it takes up the newest, or a steady drag would show none."""
    while preview.answered is not preview.asked:
        roll, level = question = preview.asked
        limits = SLOPE_LIMITS if roll.use_slopes else STRAIGHT_LIMITS
        try:
            trajectory = yield from roll.trajectory(Floors(level, LIVE_TRIANGLES), 0.0, *limits)
            preview.trajectory, preview.problem = trajectory, None
        except EncounterError as error:
            preview.problem = str(error)
        preview.answered = question
        scheduler.show_result()
