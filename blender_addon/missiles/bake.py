"""Bake Flight: reads the ends over time, flies the volley, and writes what it comes to."""

from dataclasses import dataclass

import numpy as np
from bpy.types import Object

from ...core.missiles.flights import Flight, fly
from ...core.missiles.limits import check_size
from ...core.missiles.schedule import schedule_of
from ...core.missiles.trails import Trail
from ...core.missiles.walls import first_strikes, stopped
from ...core.numerics.arrays import Floats, Vec3
from ...core.work import Work, part
from ...core.world.level import AnimatedLevel
from ..baking.bakes import BakeKind
from ..baking.fingerprints import LEVEL, Fields, fingerprint
from ..context import Context
from ..reading.level import LevelTrack, read_level
from ..reading.motion import record
from ..reading.movers import moving_blockers
from ..reading.scratch import record_aside
from ..scene.objects import require_editable
from ..scene.settings import settings
from ..scene.units import Clock, metres
from .curve import is_edited
from .look_settings import LookSettings, look_inputs
from .projectiles import Projectile
from .reading import Samples, SpiralObjects, dealing_order, frames_at, frames_to_read, read_volley


def _inputs(context: Context, obj: Object) -> list[object]:
    stored = settings(obj).spiral
    parts = stored.projectile.children_recursive if stored.projectile else []
    level = LEVEL if stored.stop_at_walls else None
    # An unedited curve says nothing that the settings do not, and may differ by rounding.
    curve = obj if is_edited(obj) else None
    # The targets come first and in their order, which a rename can change.
    fields = Fields(stored, skip=("output", "written", *LookSettings.__annotations__))
    return [dealing_order(stored), fields, curve, parts, level, look_inputs(stored)]


def inputs_digest(context: Context, obj: Object) -> str:
    context.evaluated_depsgraph_get()
    return fingerprint(context, _inputs(context, obj))


def _cleared(obj: Object) -> None:
    settings(obj).spiral.output = None


FLIGHT = BakeKind(
    "FLIGHT", "Flight", "encounter.bake_flight", _inputs, ("spiral",), cleared=_cleared
)


@dataclass(frozen=True, eq=False)
class Flown:
    """A volley that is computed, and not yet written."""

    spiral: Object
    projectile: Projectile
    flights: list[Flight]
    hit: list[str]  # the name of what each missile ends on
    # The unit normal, in the world, of what each ends on. None for a flight with no impact.
    impact_normals: list[Vec3 | None]
    stopped: int
    trail: Trail | None


def fly_volley(context: Context, obj: Object) -> Work[Flown]:
    require_editable(obj)
    scene, stored, clock = context.scene, settings(obj).spiral, Clock.of(context.scene)
    cast, projectile, volley = (
        SpiralObjects.of(obj, scene),
        Projectile(obj, scene),
        read_volley(stored, scene),
    )
    frames = frames_to_read(volley, clock)
    samples = yield from part(_sample(context, cast, frames), 0.0, 0.3)
    volley, ends = samples.shaped(volley, obj), samples.ends(stored)
    # Walls may cut the flights short, and their trails with them.
    trail_share = stored.trail_length if stored.use_trails and not stored.stop_at_walls else None
    yield from part(check_size(volley, ends, 1 / clock.fps, trail_share), 0.3, 0.3)
    schedule = yield from part(schedule_of(volley, ends), 0.3, 0.4)
    if volley.timing.speed is not None:
        # A solved hit falls between frames, where the target need not be on the straight line.
        exact = frames_at(clock, np.concatenate([schedule.launches, schedule.hits]))
        samples = yield from part(_sample(context, cast, np.union1d(frames, exact)), 0.4, 0.5)
        ends = samples.ends(stored)
    flights = yield from part(fly(volley, ends, schedule, 1 / clock.fps, projectile.axes), 0.5, 0.7)
    hit = [ends.target_of(number).name for number in range(volley.count)]
    normals: list[Vec3 | None] = [-flight.last_heading for flight in flights]
    strikes = {}
    if stored.stop_at_walls:
        first, last = frames_at(clock, np.array([schedule.launches[0], schedule.hits.max()]))
        level = yield from part(_level(context, np.arange(first, last + 1)), 0.7, 0.9)
        strikes = yield from part(first_strikes(flights, level), 0.9, 1.0)
        for number, strike in strikes.items():
            hit[number], normals[number] = strike.blocker, strike.normal
    flights, trail = stopped(flights, strikes, 1 / clock.fps), None
    if stored.use_trails:
        trail = Trail.behind(flights, stored.trail_length, metres(stored, "trail_width", scene))
    return Flown(obj, projectile, flights, hit, normals, len(strikes), trail)


def _sample(context: Context, cast: SpiralObjects, frames: Floats) -> Work[Samples]:
    scene = context.scene
    if not cast.moves():
        samples = Samples(cast, frames[:1], Clock.of(scene))
        record_aside(scene, frames[:1], samples.tracks)
        return samples
    if scene.rigidbody_world is not None:
        # Physics is only right when it is played from the start.
        frames = np.union1d(frames, np.arange(scene.frame_start, frames[-1]))
    samples = Samples(cast, frames, Clock.of(scene))
    yield from record(context, frames, samples.tracks)
    return samples


def _level(context: Context, frames: Floats) -> Work[AnimatedLevel]:
    if not moving_blockers(context):
        return read_level(context)
    level = LevelTrack(Clock.of(context.scene).seconds(frames))
    yield from record(context, frames, [level])
    return level.level()
