"""Bake Flight: reads the ends over time, flies the volley, and writes what it comes to."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from bpy.types import Object

from ....core.errors import EncounterError
from ....core.missiles.avoidance.walls import Strike
from ....core.missiles.limits import check_size
from ....core.missiles.paths.flights import Flight
from ....core.missiles.paths.schedule import schedule_of
from ....core.missiles.paths.volley import Volley
from ....core.missiles.plans import Planner, outcome_of
from ....core.numerics.arrays import Floats, Vec3
from ....core.work import Work, part
from ...animation.channels import original_motion
from ...animation.fcurves import whole_digest
from ...animation.keys import Keys
from ...baking.bakes import BakeKind
from ...baking.fingerprints import LEVEL, Fields, fingerprint, trace
from ...context import Context
from ...reading.flight_times import progress_curve
from ...scene.objects import owner_of, require_editable
from ...scene.records import partner_of
from ...scene.roles import role_of
from ...scene.settings import settings
from ...scene.spirals import detached_numbers, in_name_order, is_edited, muzzle_axis
from ...scene.units import Clock
from ..look.effects import effect_inputs
from ..look.export_ribbons import ribbons_for_smoke
from ..look.leavings import Look
from ..look.projectiles import Build, Projectile
from ..look.styles import STYLES
from ..reading import (
    SpiralObjects,
    body_of,
    frames_at,
    frames_to_read,
    needs_shapes,
    notes_of,
    read_volley,
    stops_at_walls,
)
from .flyers import Flyer, flyer_inputs, flyer_of
from .lodging import Lodging, lodgings
from .sampling import level_over, read_shapes, sample_ends

# Bookkeeping, what needs no bake, and what `_inputs` counts in another way.
NO_INPUTS = (
    *("output", "written", "detached_from", "detached_number", "last_launch_frame"),
    *("flight_frames", "impact_object", "impact_collection", "pinned_ends"),
    *("suggested", "use_light_smoke", "progress", "flyer", "look_at"),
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
    inputs += flyer_inputs(obj, scene)
    inputs += [(n, note.via, note.delay, note.end_frame) for n, note in notes_of(stored).items()]
    inputs += map(whole_digest, filter(None, [progress_curve(obj)]))
    if needs_shapes(obj):
        inputs += [body_of(target, scene) for target in targets or filter(None, [stored.target])]
    return inputs


def _needs_level(stored: Any) -> bool:
    by_setting = stored.stop_at_walls or stored.avoid_level or stored.misses
    return bool(by_setting) or is_edited(stored.id_data)


def inputs_digest(context: Context, obj: Object) -> str:
    context.evaluated_depsgraph_get()
    return fingerprint(context, _inputs(context, obj))


def spirals_followed(context: Context, obj: Object) -> set[Object | None]:
    """Those whose missiles or flyers its own flight depends on."""
    played = trace(context, _inputs(context, obj)).played
    moved = (each for each in played if not role_of(each, "spiral"))
    return {owner_of(each) or partner_of(each, FLIGHT.name) for each in moved} - {obj}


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
    flyer: Flyer | None  # in place of missile 0
    flyer_keys: list[Keys]
    lodged: list[Lodging]


def fly_volley(context: Context, obj: Object) -> Work[Flown]:
    require_editable(obj)
    cast = SpiralObjects.of(obj, context.scene)
    flyer = flyer_of(cast, context.scene)
    # The flyer may be the launcher too, so it is read as the user has it.
    with original_motion(filter(None, [partner_of(obj, FLIGHT.name)])):
        return (yield from _fly(context, cast, flyer))


def _fly(context: Context, cast: SpiralObjects, flown_object: Object | None) -> Work[Flown]:
    obj, scene, clock = cast.curve, context.scene, Clock.of(context.scene)
    stored = settings(obj).spiral
    projectile, volley = Projectile(obj, scene), read_volley(stored, scene)
    planner = yield from part(_planner(context, cast, volley, projectile.build.axes), 0.0, 0.6)
    shapes = partial(read_shapes, context, cast, frames_at(clock, planner.schedule.hits))
    plan = yield from part(planner.plan(shapes if cast.bodies else None), 0.6, 0.9)
    ending = outcome_of(plan, planner.level, stops_at_walls(stored), planner.tick)
    outcome = yield from part(ending, 0.9, 0.95)
    numbers = sorted(set(range(volley.total)).difference(detached_numbers(obj, scene)))
    if not numbers:
        raise EncounterError(f"Every missile of '{obj.name}' is detached: raise its Count")
    flights, hit = [outcome.flights[n] for n in numbers], [outcome.hit[n] for n in numbers]
    normals = [outcome.normals[n] for n in numbers]
    strikes = {n: outcome.strikes[n] for n in numbers if n in outcome.strikes}

    leaving, nozzle = dict(zip(numbers, flights, strict=True)), projectile.build.nozzle
    flyer, flyer_keys = None, []
    if flown_object is not None:
        if numbers[0] != 0:
            raise EncounterError(f"The first missile of '{obj.name}' is detached: clear Flyer")
        flyer = Flyer(flown_object, Build.of(flown_object, obj, scene))
        keying = flyer.keys(context, flights[0], projectile.build.axes, stored.look_at)
        flyer_keys = yield from part(keying, 0.95, 0.98)
        nozzle = flyer.build.nozzle if len(numbers) == 1 else nozzle
    # A camera would fly into its own blast.
    for row, number in enumerate(numbers):
        if (flyer.build if flyer and number == 0 else projectile.build).is_camera:
            del leaving[number]
            normals[row] = None
    struck = {n: normal for n, normal in zip(numbers, normals, strict=True) if normal is not None}
    look = Look.of(obj, scene, -projectile.build.axes[:, 1], nozzle, leaving, struck)
    lodged = []
    if STYLES[stored.look].lodges and stored.impact == "BLAST":
        hits = {n: outcome.hit[n] for n in struck if outcome.hit[n] and not (flyer and n == 0)}
        lodged = yield from part(lodgings(context, cast, leaving, hits), 0.98, 1.0)
    return Flown(
        obj, projectile, numbers, flights, hit, normals, strikes, look, flyer, flyer_keys, lodged
    )


def _planner(context: Context, cast: SpiralObjects, volley: Volley, model: Floats) -> Work[Planner]:
    obj, scene, clock = cast.curve, context.scene, Clock.of(context.scene)
    stored, frames = settings(obj).spiral, frames_to_read(volley, clock)
    samples = yield from part(sample_ends(context, cast, frames), 0.0, 0.5)
    volley, ends = samples.shaped(volley, obj), samples.ends(volley, obj, scene)
    # Walls may cut the flights short, and their trails with them.
    trail_share = stored.trail_length if stored.use_trails and not _needs_level(stored) else None
    yield from part(check_size(volley, ends, 1 / clock.fps, trail_share), 0.5, 0.5)
    schedule = yield from part(schedule_of(volley, ends), 0.5, 0.7)
    if volley.timing.speed is not None:
        # A solved hit falls between frames, where the target need not be on the straight line.
        exact = frames_at(clock, np.concatenate([schedule.launches, schedule.hits]))
        samples = yield from part(sample_ends(context, cast, np.union1d(frames, exact)), 0.7, 0.85)
        ends = samples.ends(volley, obj, scene)
    level = None
    if _needs_level(stored):
        end = schedule.hits.max() + (volley.accuracy.miss_time if volley.accuracy.misses else 0.0)
        first, last = frames_at(clock, np.array([schedule.launches.min(), end]))
        level = yield from part(level_over(context, np.arange(first, last + 1)), 0.85, 1.0)
    return Planner(volley, ends, schedule, 1 / clock.fps, model, level)
