"""The flyer: the user's own object, which flies the first missile's path itself."""

from dataclasses import dataclass

import numpy as np
from bpy.types import Object, Scene

from ....core.errors import EncounterError
from ....core.missiles.paths.attitude import looking_along
from ....core.missiles.paths.flights import Flight
from ....core.numerics.arrays import Floats
from ....core.numerics.polylines import interpolated
from ....core.numerics.rotations import rotations_of
from ....core.work import Work
from ...animation.keys import Keys, motion_keys
from ...context import Context
from ...reading.motion import Track, parent_space, world_position
from ...scene.objects import alive, is_output, lineage, require_editable
from ...scene.records import partner_of
from ...scene.roles import role_of
from ...scene.settings import settings
from ...scene.units import Clock
from ..look.projectiles import Build
from ..reading import SpiralObjects, frames_at
from .sampling import record_on

KIND = "FLIGHT"
AT_THE_EYE = 1e-5  # share of the greatest distance; nearer, there is no way to look


def flyer_inputs(obj: Object, scene: Scene) -> list[object]:
    """Not the flyer itself: its own animation plays on, and changes nothing."""
    stored = settings(obj).spiral
    if (flyer := stored.flyer) is None:
        return []
    inverse = np.array(flyer.matrix_parent_inverse)
    deltas = np.array([*flyer.delta_location, *flyer.delta_rotation_quaternion])
    placing = flyer.parent, flyer.parent_type, flyer.parent_bone, inverse, deltas
    is_flying = partner_of(obj, KIND) == alive(flyer, scene) == flyer
    return [is_flying, placing, stored.look_at]


def require_own_flyers(spirals: list[Object], scene: Scene) -> None:
    """An object has one set of keys, so a second flight would replace the first."""
    taken: dict[Object, Object] = {}
    for obj in spirals:
        if (flyer := settings(obj).spiral.flyer) is None:
            continue
        other = taken.get(flyer) or alive(partner_of(flyer, KIND), scene)
        taken[flyer] = obj
        if other is not None and other != obj and settings(other).spiral.flyer == flyer:
            raise EncounterError(
                f"'{flyer.name}' is the flyer of '{other.name}' too: clear Flyer on one of them"
            )


def flyer_of(cast: SpiralObjects, scene: Scene) -> Object | None:
    obj, stored = cast.curve, settings(cast.curve).spiral
    flyer: Object | None = stored.flyer
    if flyer is None:
        return None
    for noun, pointed_at in (("flyer", flyer), ("Look At", stored.look_at)):
        if pointed_at is not None and not alive(pointed_at, scene):
            raise EncounterError(f"'{obj.name}' has lost its {noun}: choose one, or clear it")
    require_editable(flyer)
    if is_output(flyer) or role_of(flyer, "spiral"):
        raise EncounterError(f"'{flyer.name}' is a spiral or a baked result: choose another flyer")
    for other in filter(None, (obj, *cast.targets, *cast.waypoints, stored.look_at)):
        if flyer in lineage(other):
            raise EncounterError(
                f"'{other.name}' would fly along with '{flyer.name}': unparent it, or choose"
                " another flyer"
            )
    return flyer


@dataclass(frozen=True, eq=False)
class Flyer:
    obj: Object
    build: Build

    def keys(
        self, context: Context, flight: Flight, model: Floats, look_at: Object | None
    ) -> Work[list[Keys]]:
        """`model` is the one that the flight was flown with."""
        times = (
            flight.times
            if len(flight.times) > 2
            else np.insert(flight.times, 1, flight.times.mean())
        )
        frames, places = frames_at(Clock.of(context.scene), times), flight.at(times)
        parents, seen = Track(parent_space, self.obj), look_at and Track(world_position, look_at)
        kept = yield from record_on(context, frames, [parents, *([seen] if seen else [])])
        turns = interpolated(times, flight.times, flight.quaternions)
        attitudes: Floats = rotations_of(turns) @ model
        if seen:
            views = seen.array()[kept] - places
            distances = np.linalg.norm(views, axis=1)
            if len(apart := np.flatnonzero(distances > AT_THE_EYE * distances.max())):
                attitudes = looking_along(interpolated(times, times[apart], views[apart]))
        world = np.tile(np.eye(4), (len(times), 1, 1))
        world[:, :3, :3] = attitudes @ self.build.axes.T * np.where(self.build.scale < 0, -1, 1)
        world[:, :3, 3] = places
        return motion_keys(self.obj, frames, world, parents.array()[kept])
