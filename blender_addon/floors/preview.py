"""Where balls will roll, worked out between redraws so that a long roll never holds up a drag."""

from dataclasses import dataclass

from bpy.types import Object, Scene

from ...core.areas.overlap import Floors
from ...core.ball.roll import roll_together
from ...core.ball.roller import Roll
from ...core.ball.trajectory import Trajectory
from ...core.errors import EncounterError
from ...core.numerics.arrays import Vec3
from ...core.numerics.equality import ByIdentity
from ...core.work import Work
from ...core.world.level import AnimatedLevel
from ..context import Context
from ..live.derived import Derived, Pace
from ..scene.objects import active, selected
from ..scene.records import record_of
from ..scene.units import Clock
from .balls import LIVE_TRIANGLES, read_footprint
from .rolls import is_ball, is_led, read_rolls

# How far the preview looks past the last frame. A ball without drag never stops.
SECONDS, STEPS = 60.0, 2_000


@dataclass(frozen=True, eq=False)
class _Question:
    uids: list[int]  # of the balls, the selected ones first
    selected: int
    rolls: list[Roll]
    level: AnimatedLevel
    until: float


@dataclass(frozen=True, eq=False)
class _Preview(ByIdentity):
    """Of the selected balls and those that they hit, by session_uid."""

    starts: dict[int, Vec3]
    trajectories: dict[int, Trajectory | None]


def _read(context: Context, scene: Scene) -> Work[_Question | None]:
    balls = {obj for obj in (*selected(context), active(context)) if obj and is_ball(obj)}
    if not balls:
        return None
    chosen, clock = sorted(balls, key=lambda ball: ball.name), Clock.of(scene)
    found = yield from read_rolls(context, chosen, in_bursts=True)
    uids, until = [ball.session_uid for ball in found.balls], float(clock.seconds(clock.last))
    return _Question(uids, len(chosen), found.rolls, found.level, until + SECONDS)


def _roll(asked: _Question | None) -> Work[_Preview | None]:
    if asked is None:
        return None
    uids, floors = asked.uids, Floors(asked.level, LIVE_TRIANGLES)
    others = range(asked.selected, len(uids))
    rolled = yield from roll_together(
        floors, asked.rolls, asked.until, optional=others, enough_steps=STEPS
    )
    involved = rolled.involved_with(set(range(asked.selected)))
    return _Preview(
        {uid: roll.centres[-1] for uid, roll in zip(uids, asked.rolls, strict=True)},
        {uids[index]: rolled.trajectories[index] for index in involved},
    )


_preview = Derived[Scene, _Question | None, _Preview | None](_read, _roll, pace=Pace.DRAFT)


def live_trajectory(context: Context, ball: Object) -> Trajectory | None:
    """What Bake Roll would give it. During a drag that is a moment old, and at first None."""
    if (problem := _preview.settled(context, context.scene).problem) is not None:
        raise EncounterError(problem)
    return struck_trajectory(context, ball)


def struck_trajectory(context: Context, ball: Object) -> Trajectory | None:
    """Of a ball that is not selected, if the selected ones will hit it."""
    return _latest(context).trajectories.get(ball.session_uid)


def start_of(context: Context, ball: Object) -> Vec3:
    """Where it is let go."""
    centre = read_footprint(ball, context.evaluated_depsgraph_get()).centre
    if record_of(ball, "ROLL") is None and not is_led(ball):
        return centre
    return _latest(context).starts.get(ball.session_uid, centre)


def _latest(context: Context) -> _Preview:
    return _preview.settled(context, context.scene).result or _Preview({}, {})
