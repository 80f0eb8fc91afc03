"""Where balls will roll, worked out between redraws so that a long roll never holds up a drag."""

from contextlib import closing
from dataclasses import dataclass, field

from bpy.types import Object

from ...core.areas.overlap import Floors
from ...core.ball.roll import roll_together
from ...core.ball.trajectory import Trajectory
from ...core.errors import EncounterError
from ...core.numerics.arrays import Vec3
from ...core.work import Work
from ..context import Context, current_context
from ..live import scheduler
from ..scene import changes
from ..scene.objects import selected
from ..scene.records import record_of
from ..scene.units import Clock
from .balls import LIVE_TRIANGLES, read_footprint
from .rolls import Rolls, is_ball, is_led, read_rolls

# How far the preview looks past the last frame. A ball without drag never stops.
SECONDS, STEPS = 60.0, 2_000


@dataclass
class _Preview:
    """Of a scene's chosen balls and those that they hit, by session_uid."""

    answered: tuple[int, frozenset[int]] | None = None  # the revision of edits, and the chosen
    starts: dict[int, Vec3] = field(default_factory=dict)
    trajectories: dict[int, Trajectory | None] = field(default_factory=dict)
    problem: str | None = None


_previews: dict[int, _Preview] = {}
changes.forget_on_load(_previews.clear)


def live_trajectory(context: Context, ball: Object) -> Trajectory | None:
    """What Bake Roll would give it. During a drag that is a moment old, and at first None."""
    preview = _latest(context, ball)
    if preview.problem is not None:
        raise EncounterError(preview.problem)
    return preview.trajectories.get(ball.session_uid)


def struck_trajectory(context: Context, ball: Object) -> Trajectory | None:
    """Of a ball that is not selected, if the selected ones will hit it."""
    chosen = next(filter(is_ball, selected(context)), None)
    return None if chosen is None else _latest(context, chosen).trajectories.get(ball.session_uid)


def start_of(context: Context, ball: Object) -> Vec3:
    """Where it is let go."""
    centre = read_footprint(ball, context.evaluated_depsgraph_get()).centre
    if record_of(ball, "ROLL") is None and not is_led(ball):
        return centre
    return _latest(context, ball).starts.get(ball.session_uid, centre)


def _latest(context: Context, ball: Object) -> _Preview:
    changes.catch_up(context)
    uid = context.scene.session_uid
    chosen = frozenset(obj.session_uid for obj in (ball, *filter(is_ball, selected(context))))
    preview, key = _previews.setdefault(uid, _Preview()), ("roll", uid)
    answered = preview.answered or (-1, frozenset())
    # Each roll is finished before the newest is taken up, or a steady drag would show none.
    if answered != (changes.revisions.edits, chosen) and not scheduler.is_busy(key):
        scheduler.start(key, _answer(preview, uid, chosen), scheduler.Urgency.DRAFT)
        scheduler.catch_up_without_window(key)
    return preview


def _answer(preview: _Preview, scene_uid: int, uids: frozenset[int]) -> Work[None]:
    context, revision = current_context(), changes.revisions.edits
    chosen = [obj for obj in context.scene.objects if obj.session_uid in uids and is_ball(obj)]
    try:
        is_asked = chosen and context.scene.session_uid == scene_uid
        if is_asked and (found := (yield from _read(context, chosen))) is not None:
            yield from _roll(preview, found, len(chosen), Clock.of(context.scene))
            preview.answered, preview.problem = (revision, uids), None
    except EncounterError as error:
        preview.answered, preview.problem = (revision, uids), str(error)
        preview.trajectories = {}
    scheduler.show_result()


def _read(context: Context, chosen: list[Object]) -> Work[Rolls | None]:
    """None if the scene was edited before all of it was read."""
    chosen, scene = sorted(chosen, key=lambda ball: ball.name), context.scene
    with closing(read_rolls(context, chosen, in_bursts=True)) as work:
        while True:
            try:
                share = next(work)
            except StopIteration as end:
                found: Rolls = end.value
                return found
            revision = changes.revisions.edits
            yield share
            changes.catch_up(context)
            if changes.revisions.edits != revision or context.scene != scene:
                return None


def _roll(preview: _Preview, found: Rolls, chosen: int, clock: Clock) -> Work[None]:
    uids = [ball.session_uid for ball in found.balls]
    preview.starts = {uid: roll.centres[-1] for uid, roll in zip(uids, found.rolls, strict=True)}
    rolled = yield from roll_together(
        Floors(found.level, LIVE_TRIANGLES),
        found.rolls,
        float(clock.seconds(clock.last)) + SECONDS,
        optional=range(chosen, len(uids)),
        enough_steps=STEPS,
    )
    involved = rolled.involved_with(set(range(chosen)))
    preview.trajectories = {uids[index]: rolled.trajectories[index] for index in involved}
