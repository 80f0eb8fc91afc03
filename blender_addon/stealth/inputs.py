"""What an exposure map and a route are made from, and when they are out of date."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from bpy.types import Object, Scene

from ...core.drawing.sector_profiles import Seen
from ...core.navigation.grid import grid_for
from ...core.numerics.arrays import UP, Points, Vec3
from ...core.perception.gazes import Gazes
from ...core.perception.watch import Watch
from ...core.work import Work
from ...core.world.geometry import Geometry
from ...core.world.level import AnimatedLevel
from ..baking.bakes import BakeKind
from ..baking.fingerprints import LEVEL, Fields
from ..baking.outputs import outputs_of
from ..context import Context, Depsgraph
from ..reading.guards import feet_and_height, gaze_values, gazes_of, stances_of
from ..reading.level import LevelTrack, read_level
from ..reading.motion import Track, record
from ..scene.objects import alive
from ..scene.roles import objects_with, role_of
from ..scene.settings import peek, settings
from ..scene.units import Clock, metres, player_body


def _unsorted(scene: Scene, role: str) -> list[Object]:
    """Not by name: a rename must not outdate a bake."""
    return [obj for obj in scene.objects if role_of(obj, role)]


def _inputs(scene: Scene, *names: str) -> list[object]:
    guards = _unsorted(scene, "sector")
    sectors = [Fields(settings(guard).sector, skip=("target",)) for guard in guards]
    shared = Fields(settings(scene), ("cell_size", "sight_height", *names))
    return [Clock.of(scene), player_body(scene), shared, LEVEL, guards, sectors]


def _route_inputs(context: Context, scene: Scene) -> list[object]:
    chasers = _unsorted(scene, "chaser")
    rings = [Fields(settings(chaser).chaser, ("detect_radius",)) for chaser in chasers]
    shared = _inputs(scene, "route_start", "route_goal", "route_stance", "walk_speed")
    return [shared, chasers, rings]


def _forget(*names: str) -> Callable[[Scene], None]:
    def forget(scene: Scene) -> None:
        for name in names:
            settings(scene).property_unset(name)

    return forget


EXPOSURE = BakeKind(
    "EXPOSURE",
    "Exposure Map",
    "encounter.map_exposure",
    lambda context, scene: _inputs(scene, "exposure_start"),
    scene_wide=True,
    cleared=_forget("exposure_map", "coverage"),
)
ROUTE = BakeKind(
    "ROUTE",
    "Route",
    "encounter.find_route",
    _route_inputs,
    scene_wide=True,
    cleared=_forget("route"),
)


def made(scene: Scene, kind: BakeKind, key: str) -> Any:
    """The object that the scene's bake made under `key`, unless it was deleted."""
    return alive(outputs_of(scene, kind.name).get(key), scene)


def pointed_at(scene: Scene, name: str) -> Object | None:
    return alive(peek(scene, name), scene)


def sight_heights(scene: Scene) -> tuple[float, float]:
    """Standing, and crouched."""
    heights = stances_of(scene).heights
    return heights[Seen.STANDING], heights[Seen.CROUCHING]


def checked_cell_size(context: Context) -> float:
    """In metres. One that is too small is refused here, before any frame is read."""
    cell_size = metres(settings(context.scene), "cell_size", context.scene)
    grid_for(read_level(context).whole(), cell_size)
    return cell_size


def feet_of(obj: Object, depsgraph: Depsgraph) -> Vec3:
    return feet_and_height(obj, depsgraph)[0]


@dataclass(frozen=True, eq=False)
class Recording:
    guards: list[Object]
    watch: Watch
    places: dict[Object, tuple[Vec3, str]]  # each marker's feet on the first frame, and its name

    @property
    def walked(self) -> Geometry:
        return self.watch.level.fixed

    @property
    def occupied(self) -> Points:
        eyes = [gazes.eyes[0] for gazes in self.watch.guards]
        return np.reshape([*eyes, *(feet for feet, _ in self.places.values())], (-1, 3))


def _ring(chaser: Object, depsgraph: Depsgraph) -> tuple[float, ...]:
    stored = settings(chaser.evaluated_get(depsgraph)).chaser
    return (*feet_of(chaser, depsgraph), metres(stored, "detect_radius", depsgraph.scene))


def _without(level: AnimatedLevel, markers: Iterable[Object]) -> AnimatedLevel:
    """A cube that marks the goal is neither an obstacle nor a place to hide in."""
    fixed, names = level.fixed, {marker.name for marker in markers}
    owners = [owner for owner, name in enumerate(fixed.owner_names) if name in names]
    theirs = np.isin(fixed.owners, owners)
    poses = tuple(tuple(one for one in pose if one.owner not in owners) for pose in level.poses)
    return replace(level, fixed=fixed.only(~theirs) if theirs.any() else fixed, poses=poses)


def record_watch(
    context: Context, markers: Sequence[Object | None], ring_height: float | None = None
) -> Work[Recording]:
    """Every guard and the level over the scene's range.

    With a `ring_height`, each chaser's detection ring watches too, at that height over its feet.
    """
    clock, guards = Clock.of(context.scene), objects_with(context.scene, "sector")
    times = clock.seconds(clock.frames)
    level, gazes = LevelTrack(times), [Track(gaze_values, guard) for guard in guards]
    feet = {marker: Track(feet_of, marker) for marker in markers if marker is not None}
    chasers = [] if ring_height is None else objects_with(context.scene, "chaser")
    rings = [Track(_ring, chaser) for chaser in chasers]
    yield from record(context, clock.frames, [level, *gazes, *rings, *feet.values()])
    watchers = [gazes_of(track.values) for track in gazes]
    for rows in (track.array() for track in rings):
        centres = rows[:, :3] + (ring_height or 0.0) * UP
        watchers.append(
            Gazes.of(centres, (1, 0, 0), radius=rows[:, 3], angle=2 * np.pi, occlusion=False)
        )
    watch = Watch(_without(level.level(), feet), watchers, times)
    places = {marker: (track.values[0], f"'{marker.name}'") for marker, track in feet.items()}
    return Recording(guards, watch, places)
