"""Bake Flight: reads the ends over time, flies the volley, and writes what it comes to."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from bpy.types import Object, Scene

from ....core.errors import EncounterError
from ....core.missiles.avoidance.walls import Strike
from ....core.missiles.limits import check_size
from ....core.missiles.paths.aiming import Shape
from ....core.missiles.paths.flights import Flight
from ....core.missiles.paths.schedule import schedule_of
from ....core.missiles.plans import Planner, outcome_of
from ....core.numerics.arrays import Floats, Vec3
from ....core.work import Work, part
from ....core.world.level import AnimatedLevel
from ...baking.bakes import BakeKind
from ...baking.fingerprints import LEVEL, Fields, fingerprint
from ...context import Context
from ...reading.level import moving_blockers, read_level
from ...reading.motion import record
from ...reading.samples import record_with_level
from ...reading.scratch import record_aside
from ...scene.objects import require_editable
from ...scene.settings import settings
from ...scene.spirals import detached_numbers, in_name_order, is_edited, muzzle_axis
from ...scene.units import Clock
from ..look.effects import effect_inputs
from ..look.export_ribbons import ribbons_for_smoke
from ..look.leavings import Look
from ..look.projectiles import Projectile
from ..reading import (
    Samples,
    SpiralObjects,
    body_of,
    frames_at,
    frames_to_read,
    needs_shapes,
    read_volley,
    stops_at_walls,
)
from .targets import ShapeRecorder

# Bookkeeping, and the user's own effect, which counts only while it is chosen.
NO_INPUTS = (
    *("output", "written", "detached_from", "detached_number", "last_launch_frame"),
    *("flight_frames", "impact_object", "impact_collection", "pinned_ends"),
)


def _inputs(context: Context, obj: Object) -> list[object]:
    stored, scene = settings(obj).spiral, context.scene
    parts = stored.projectile.children_recursive if stored.projectile else []
    level = LEVEL if _needs_level(stored) else None
    # An unedited curve says nothing that the settings do not, and may differ by rounding.
    curve = obj if is_edited(obj) else None
    # The ends come first and in their order, which a rename can change.
    targets, muzzles = in_name_order(stored.targets), in_name_order(stored.muzzles)
    inputs = [targets, muzzles, Fields(stored, skip=NO_INPUTS), muzzle_axis(stored), curve, parts]
    inputs += [level, effect_inputs(stored), detached_numbers(obj, scene)]
    if needs_shapes(obj):
        inputs += [body_of(target, scene) for target in targets or filter(None, [stored.target])]
    return inputs


def _needs_level(stored: Any) -> bool:
    by_setting = stored.stop_at_walls or stored.avoid_level or stored.misses
    return bool(by_setting) or is_edited(stored.id_data)


def inputs_digest(context: Context, obj: Object) -> str:
    context.evaluated_depsgraph_get()
    return fingerprint(context, _inputs(context, obj))


def _cleared(obj: Object) -> None:
    settings(obj).spiral.output = None


FLIGHT = BakeKind(
    "FLIGHT",
    "Flight",
    "encounter.bake_flight",
    _inputs,
    ("spiral",),
    cleared=_cleared,
    export_trails=ribbons_for_smoke,
)


@dataclass(frozen=True, eq=False)
class Flown:
    """A volley that is computed, and not yet written."""

    spiral: Object
    projectile: Projectile
    numbers: list[int]  # each flight's missile, from 0; detached ones are left out
    flights: list[Flight]
    hit: list[str]  # the name of what each missile ends on
    # The unit normal, in the world, of what each ends on. None for a flight with no impact.
    impact_normals: list[Vec3 | None]
    strikes: dict[int, Strike]  # by missile number: the first blocker on the way to the target
    look: Look


def fly_volley(context: Context, obj: Object) -> Work[Flown]:
    require_editable(obj)
    scene, stored, clock = context.scene, settings(obj).spiral, Clock.of(context.scene)
    cast, projectile, volley = (
        SpiralObjects.of(obj, scene),
        Projectile(obj, scene),
        read_volley(stored, scene),
    )
    frames = frames_to_read(volley, clock)
    samples = yield from part(sample_ends(context, cast, frames), 0.0, 0.3)
    volley, ends = samples.shaped(volley, obj), samples.ends(volley, obj, scene)
    # Walls may cut the flights short, and their trails with them.
    trail_share = stored.trail_length if stored.use_trails and not _needs_level(stored) else None
    yield from part(check_size(volley, ends, 1 / clock.fps, trail_share), 0.3, 0.3)
    schedule = yield from part(schedule_of(volley, ends), 0.3, 0.4)
    if volley.timing.speed is not None:
        # A solved hit falls between frames, where the target need not be on the straight line.
        exact = frames_at(clock, np.concatenate([schedule.launches, schedule.hits]))
        samples = yield from part(sample_ends(context, cast, np.union1d(frames, exact)), 0.4, 0.5)
        ends = samples.ends(volley, obj, scene)
    level, tick = None, 1 / clock.fps
    if _needs_level(stored):
        end = schedule.hits.max() + (volley.accuracy.miss_time if volley.accuracy.misses else 0.0)
        first, last = frames_at(clock, np.array([schedule.launches[0], end]))
        level = yield from part(_level(context, np.arange(first, last + 1)), 0.5, 0.6)
    planner = Planner(volley, ends, schedule, tick, projectile.axes, level)
    read_shapes = partial(_read_shapes, context, cast, frames_at(clock, schedule.hits))
    plan = yield from part(planner.plan(read_shapes if cast.bodies else None), 0.6, 0.95)
    outcome = yield from part(outcome_of(plan, level, stops_at_walls(stored), tick), 0.95, 1.0)
    numbers = sorted(set(range(volley.total)).difference(detached_numbers(obj, scene)))
    if not numbers:
        raise EncounterError(f"Every missile of '{obj.name}' is detached: raise its Count")
    flights, hit = [outcome.flights[n] for n in numbers], [outcome.hit[n] for n in numbers]
    normals = [outcome.normals[n] for n in numbers]
    strikes = {n: outcome.strikes[n] for n in numbers if n in outcome.strikes}
    look = Look.of(obj, scene, projectile, dict(zip(numbers, flights, strict=True)), normals)
    return Flown(obj, projectile, numbers, flights, hit, normals, strikes, look)


def sample_ends(context: Context, cast: SpiralObjects, frames: Floats) -> Work[Samples]:
    scene = context.scene
    if not cast.moves():
        samples = Samples(cast, frames[:1], Clock.of(scene))
        record_aside(scene, frames[:1], samples.tracks)
        return samples
    frames = _played(scene, frames)
    samples = Samples(cast, frames, Clock.of(scene))
    yield from record(context, frames, samples.tracks)
    return samples


def _read_shapes(
    context: Context, cast: SpiralObjects, arrivals: Floats, aim: Callable[[int, Shape], None]
) -> Work[None]:
    if cast.moves():
        frames = _played(context.scene, np.unique(arrivals))
        yield from record(context, frames, [ShapeRecorder(cast, arrivals, frames, aim)])
    else:
        everyone = ShapeRecorder(cast, np.full_like(arrivals, arrivals[0]), arrivals[:1], aim)
        record_aside(context.scene, arrivals[:1], [everyone])


def _played(scene: Scene, frames: Floats) -> Floats:
    """Physics is only right when it is played from the start."""
    if scene.rigidbody_world is None:
        return frames
    return np.union1d(frames, np.arange(scene.frame_start, frames[-1]))


def _level(context: Context, frames: Floats) -> Work[AnimatedLevel]:
    if not moving_blockers(context):
        return read_level(context)
    return (yield from record_with_level(context, frames))
