"""Bake Sightings: who sees whom on every frame."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from bpy.types import Object, Scene

from ...core.errors import EncounterError
from ...core.numerics.arrays import Bools, Floats, true_runs
from ...core.perception.sightings import sightings
from ...core.work import Work, part
from ..animation.keys import property_keys
from ..baking.bakes import Bake, BakeKind
from ..baking.events import Event
from ..baking.fingerprints import LEVEL, AnyOrder, Fields
from ..context import Context
from ..reading.guards import (
    SENSE_SETTINGS,
    feet_and_sight_point,
    gaze_values,
    gazes_of,
    stances_of,
    target_of,
    unsimulated,
)
from ..reading.motion import Track
from ..reading.presence import present, present_by_name
from ..reading.samples import record_with_level
from ..scene import notices
from ..scene.roles import role_of
from ..scene.settings import settings
from ..scene.units import Clock
from ..ui.operators import JobOperator
from .operators import without_guards

MAX_GUARD_FRAMES = 2_000_000
MAX_MARKERS = 200  # beyond that the timeline is unreadable; the list still has every sighting
READING_SHARE = 0.85  # of the bake's time


def _inputs(context: Context, scene: Scene) -> Iterator[object]:
    yield from (Clock.of(scene), LEVEL)
    yield Fields(settings(scene), ("sight_height", "player_height", "crouch_height"))
    yield AnyOrder(
        [
            (guard, target, Fields(role_of(guard, "sector"), skip=SENSE_SETTINGS))
            for guard in present(scene, "sector")
            if (target := target_of(guard, scene))
        ]
    )


SIGHTINGS = BakeKind(
    "SIGHTINGS", "Sightings", "encounter.bake_sightings", _inputs, ("sector",), scene_wide=True
)


class ENCOUNTER_OT_bake_sightings(JobOperator):
    """Key on every guard whether it sees its target, and list each sighting"""

    bl_idname = "encounter.bake_sightings"
    bl_label = "Bake Sightings"

    @classmethod
    def refusal(cls, context: Context) -> str | None:
        return without_guards(context)

    def work(self, context: Context) -> Work[str]:
        return bake_sightings(context, context.scene)


def bake_sightings(context: Context, scene: Scene) -> Work[str]:
    if refusal := without_guards(context):  # Update All comes here without the button's check
        raise EncounterError(refusal)
    clock = Clock.of(scene)
    guards = present_by_name(scene, "sector")
    targets = {guard: target for guard in guards if (target := target_of(guard, scene))}
    idle = [guard.name for guard in guards if guard not in targets]
    if not targets:
        raise EncounterError(f"'{idle[0]}' has no one to look for: choose its Target, or a Player")
    if (size := len(targets) * len(clock.frames)) > MAX_GUARD_FRAMES:
        raise EncounterError(
            f"Guards times frames is {size:,}, over the limit of {MAX_GUARD_FRAMES:,}:"
            " shorten the frame range"
        )
    seen = yield from _measure(context, clock, targets)
    count = _write(context, clock.frames, targets, seen)
    if idle:
        notices.tell(f"'{idle[0]}' was left out: choose its Target, or a Player")
    if warning := unsimulated(scene):
        notices.tell(warning)
    return f"{count:,} sighting{'s' * (count != 1)} in frames {clock.first}–{clock.last}"


def _measure(
    context: Context, clock: Clock, targets: dict[Object, Object]
) -> Work[dict[Object, Bools]]:
    frames = clock.frames
    times = clock.seconds(frames)
    gazes = {guard: Track(gaze_values, guard) for guard in targets}
    stances = stances_of(context.scene)
    points = {target: Track(feet_and_sight_point, target, stances) for target in targets.values()}
    work = record_with_level(context, frames, [*gazes.values(), *points.values()])
    level, seen = (yield from part(work, 0.0, READING_SHARE)), {}
    shares = np.linspace(READING_SHARE, 1.0, len(targets) + 1)
    for index, (guard, target) in enumerate(targets.items()):
        feet, heads = points[target].array().swapaxes(0, 1)
        own = gazes_of(gazes[guard].values).off_its_mount(level)
        watching = sightings(own, feet, heads, level, times)
        seen[guard] = yield from part(watching, *shares[index : index + 2])
    return seen


def _write(
    context: Context, frames: Floats, targets: dict[Object, Object], seen: dict[Object, Bools]
) -> int:
    watchers: defaultdict[Object, Floats] = defaultdict(lambda: np.zeros(len(frames)))
    spans = []
    with Bake(context, SIGHTINGS, context.scene) as bake:
        for guard, target in targets.items():
            keys = property_keys("sees_target", frames, seen[guard], "CONSTANT")
            bake.key(guard, [keys.thinned()])
            watchers[target] += seen[guard]
            spans += [
                (first, last, guard) for first, last in frames[true_runs(seen[guard])].tolist()
            ]
        for target, counts in watchers.items():
            bake.key(target, [property_keys("seen_by", frames, counts, "CONSTANT").thinned()])
        for index, (first, last, guard) in enumerate(sorted(spans, key=lambda span: span[0])):
            bake.events.append(
                Event("sees", first, guard, last, targets[guard], index < MAX_MARKERS)
            )
    return len(spans)
