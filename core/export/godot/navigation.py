"""The floor that Blender's chasers walk, as the resource that Godot's walk."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from ...navigation.building.cropping import surroundings
from ...navigation.floor import NO_CELL, WalkableFloor
from ...navigation.graph import Navigator
from ...navigation.links.arcs import Gait
from ...navigation.links.lifts import Lift
from ...navigation.links.off_mesh import JUMP, LINK, RIDE
from ...numerics.arrays import UP, Ints, Points, length
from ...simulation.detours import Detours
from ...simulation.routines import Routines
from ...simulation.scenario import Marker, Scenario
from ...work import Work
from ..motions import GLTF
from .literals import numbers, rows
from .tscn import Resources, resource_text

MILLIMETRES = 1000
CRAMPED = 1 << 4  # after a bit for each of the first four directions


class ChasersFloor:
    def __init__(self, scenario: Scenario) -> None:
        self._scenario, self._ground = scenario, scenario.ground()
        self._chasers = [actor for actor in scenario.actors if actor.chaser]
        self._homes: Points = np.reshape([one.origins[0] for one in self._chasers], (-1, 3))
        self._floor: WalkableFloor | None = None

    def text(self, ids: Mapping[str, str]) -> Work[bytes | None]:
        """None without a chaser. `ids` are by the name of a blocker."""
        if not self._chasers:
            return None
        self._homes = self._homes - np.outer(Routines(self._chasers, self._ground).lifts, UP)
        speeds = [one.chaser.speed for one in self._chasers if one.chaser and one.chaser.speed > 0]
        speed = min(speeds, default=0.0)
        detours = Detours(self._ground, self._homes, speed)
        floor = self._floor = yield from detours.find_floor()
        body, resources = self._ground.body, Resources()
        kinds = floor.off_mesh.kinds
        hops = floor.off_mesh[
            (kinds != LINK) & (kinds != RIDE)
        ]  # links are nodes, which users move
        rides, first = floor.off_mesh[kinds == RIDE], int(self._ground.level.pose_at(0.0))
        trips = [
            {
                "deck": ids.get(ride.lift.name, ""),
                "metres": round(seconds * speed, 3),
                "on": _landing(ride.lift, ride.on, first),
                "off": _landing(ride.lift, ride.off, first),
            }
            for ride, seconds in zip(
                (detours.ride(path, speed) for path in rides.paths), rides.seconds, strict=True
            )
        ]
        velocities = np.pad(hops.velocities, ((0, 0), (0, 1)))
        ends = floor.centres[hops.sources], floor.centres[hops.targets], hops.paths[:, 0]
        properties = {
            "script": resources.script("navigation/floor"),
            "body_size": numbers(
                "Vector4", (body.radius, body.height, body.step_height, body.max_drop)
            ),
            "spacing": float(floor.grid.spacing),
            "origin": numbers("Vector2", (floor.grid.offset, -floor.grid.offset)),
            "runs": rows("PackedInt32Array", _runs(floor)),
            "hops": numbers("PackedVector3Array", GLTF.point(np.stack([*ends, velocities], 1)), 12),
            "rides": trips,
        }
        return resource_text(properties, resources)

    def jump_warnings(self, places: Sequence[Marker]) -> Work[list[str]]:
        """If the player can jump to one of `places`, and a chaser cannot follow."""
        scenario, floor = self._scenario, self._floor
        if floor is None or not scenario.player.body.jump_height > 0:
            return []
        if not (apart := list(self._apart(floor, places))):
            return []
        level = surroundings(scenario.level, self._homes, self._homes[:0], scenario.links)
        gait = Gait(replace(scenario.player.body, max_drop=0.0), scenario.player.speed)
        occupied = np.vstack([self._homes, *(place.feet for place in places)])
        graph = yield from Navigator().graph(
            level, [gait], scenario.links, floor.grid.spacing, occupied
        )
        jumping = yield from graph.whole()
        if (jumping.off_mesh.kinds == JUMP).any():
            still = list(self._apart(jumping, places))
            for chaser, place in (pair for pair in apart if pair not in still):
                return [
                    f"The way from '{chaser}' to '{place}' has jumps, which no chaser takes:"
                    " raise Step, or add a link"
                ]
        return []

    def _apart(self, floor: WalkableFloor, places: Sequence[Marker]) -> Iterator[tuple[str, str]]:
        ends = [floor.stand_at(place.feet) for place in places]
        for chaser, home in zip(self._chasers, self._homes, strict=True):
            if (start := floor.stand_at(home)) is not None:
                reached = floor.reached_from(start[0])
                for place, end in zip(places, ends, strict=True):
                    if end is None or not reached[end[0]]:
                        yield chaser.name, place.name


def _landing(lift: Lift, number: int, first_pose: int) -> dict[str, object]:
    ashore, spots = lift.ashore[number], lift.spots[:, number]
    return {
        "ashore": numbers("Vector3", GLTF.point(ashore)),
        "spot": numbers("Vector3", GLTF.point(spots[first_pose])),
        "reach": round(float(length((spots - ashore)[lift.docked[:, number], :2]).max()), 4),
    }


def _runs(floor: WalkableFloor) -> Ints:
    """Rows (r, 8) of like cells along X, as navigation/floor.gd describes them."""
    middles = floor.grid.centres(floor.squares, 0 * floor.centres[:, 2])
    offsets = np.rint(GLTF.point(floor.centres - middles) * MILLIMETRES).astype(np.int64)
    flags = (floor.neighbours[:, :4] != NO_CELL) @ (1 << np.arange(4)) + CRAMPED * floor.cramped
    cells = np.column_stack([floor.squares * (1, -1), offsets, flags, floor.islands])
    cells = cells[np.lexsort(cells.T[[0, 6, 5, 4, 2, 3, 1]])]
    steps = np.diff(cells, axis=0, prepend=cells[:1])
    firsts = np.flatnonzero((steps[:, 0] != 1) | steps[:, 1:].any(axis=1))
    return np.column_stack([cells[firsts], np.diff(firsts, append=len(cells))])
