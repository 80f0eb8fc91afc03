"""Reads the balls that roll together, as they would be without their bakes, and their level."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from bpy.types import Object, Scene

from ...core.ball.roller import Roll
from ...core.numerics.arrays import Floats, Vec3
from ...core.work import Work
from ...core.world.level import AnimatedLevel
from ..animation.fcurves import animated_channels
from ..context import Context, Depsgraph
from ..live.derived import Derived
from ..reading.closures import closure
from ..reading.digests import digest_of
from ..reading.level import moving_blockers, read_level
from ..reading.motion import Recorder, world_matrix
from ..reading.presence import present_by_name
from ..reading.samples import Samples
from ..reading.signatures import Motion, values_of
from ..scene.objects import is_editable
from ..scene.records import record_of
from ..scene.roles import role_of
from ..scene.settings import settings
from ..scene.units import Clock, as_typed, metres, metres_per_unit
from .balls import read_footprint

ROLL_FIELDS = ("radius", "velocity", "bounce", "use_slopes", "use_collisions", "start_frame")


@dataclass(frozen=True, eq=False)
class Rolls:
    balls: list[Object]  # the chosen ones first
    rolls: list[Roll]
    matrices: list[Floats]  # (k, 4, 4) of each, at the `times` of its roll
    level: AnimatedLevel


def is_ball(obj: Object) -> bool:
    return bool(role_of(obj, "footprint"))


def can_roll(ball: Object) -> bool:
    """By itself. On a slope it needs no push."""
    stored = settings(ball).footprint
    return stored.use_slopes or any(stored.velocity[:2])


def velocity_of(ball: Object, scene: Scene) -> Vec3:
    level = map(as_typed, settings(ball).footprint.velocity[:2])
    return np.multiply([*level, 0.0], metres_per_unit(scene))


def is_led(ball: Object) -> bool:
    """Whether only the user's animation moves it, until they bake its roll."""
    if record_of(ball, "ROLL") is not None:
        return False
    return not is_editable(ball) or closure([ball], is_ball).motion is not Motion.STILL


def colliding(scene: Scene) -> list[Object]:
    balls = present_by_name(scene, "footprint")
    return [ball for ball in balls if settings(ball).footprint.use_collisions]


def _describe_colliding(context: Context, scene: Scene) -> list[str]:
    def describe(ball: Object) -> str:
        fields = values_of(settings(ball).footprint, ROLL_FIELDS)
        return digest_of([is_led(ball), *fields, *closure([ball], is_ball).values])

    return sorted(map(describe, colliding(scene)))


# It is an input of every one of their bakes, so it is taken once.
colliding_digest = Derived(_describe_colliding, digest_of)


def read_rolls(
    context: Context,
    chosen: list[Object],
    recorders: Sequence[Recorder] = (),
    *,
    in_bursts: bool = False,
) -> Work[Rolls]:
    """The `chosen` balls and all that they could hit. `recorders` read the whole range too."""
    scene, clock = context.scene, Clock.of(context.scene)
    others = colliding(scene) if any(settings(b).footprint.use_collisions for b in chosen) else []
    balls = list(dict.fromkeys([*chosen, *others]))
    samples = Samples(context, unbaked=is_ball, in_bursts=in_bursts)
    let_go = [(ball in chosen and can_roll(ball)) or not is_led(ball) for ball in balls]
    starts = [settings(ball).footprint.start_frame for ball in balls]
    spans = [
        clock.frames[clock.frames <= max(start, clock.first)] if is_let_go else clock.frames
        for start, is_let_go in zip(starts, let_go, strict=True)
    ]
    tracks = [samples.track(_pose, *each) for each in zip(balls, spans, strict=True)]
    # While a wall is dragged, `read_level` has only that wall to read again.
    is_still = in_bursts and not moving_blockers(context)
    level = None if is_still else samples.level(clock.frames)
    samples.add(recorders, clock.frames)
    yield from samples.record()

    rolls, matrices = [], []
    for index, (ball, frames) in enumerate(zip(balls, spans, strict=True)):
        poses, stored = tracks[index].values, settings(ball).footprint
        own, centres, radii = map(np.array, zip(*poses, strict=True))
        is_keyed = (stored.path_from_id("radius"), 0) in animated_channels(ball)
        matrices.append(np.broadcast_to(own, (len(frames), 4, 4)))
        rolls.append(
            Roll(
                np.broadcast_to(centres, (len(frames), 3)),
                clock.seconds(frames),
                velocity_of(ball, scene),
                float(radii[-1]) if is_keyed else metres(stored, "radius", scene),
                as_typed(stored.bounce),
                stored.use_slopes,
                stored.use_collisions,
                is_let_go=let_go[index] and starts[index] <= clock.last,
                name=ball.name,
            )
        )
    return Rolls(balls, rolls, matrices, read_level(context) if level is None else level.level())


def _pose(ball: Object, depsgraph: Depsgraph) -> tuple[Floats, Vec3, float]:
    footprint = read_footprint(ball, depsgraph)
    return world_matrix(ball, depsgraph), footprint.centre, footprint.radius
