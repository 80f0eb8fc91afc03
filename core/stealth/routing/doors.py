"""Where a door, or another moving part, is in a body's way."""

from dataclasses import replace

import numpy as np

from ...navigation.building.clearance import obstructed
from ...navigation.floor import WalkableFloor
from ...navigation.links.off_mesh import LINK
from ...numerics.arrays import Bools, Floats, Ints, Vec3, length
from ...work import Work, part
from ...world.level import AnimatedLevel


def shut_cells(
    floor: WalkableFloor, level: AnimatedLevel, poses: Ints, knees: Floats
) -> Work[Bools]:
    """(poses, n), where a moving triangle enters the body above its `knees` (n,)."""
    shut = np.zeros((len(poses), len(floor)), dtype=bool)
    # However thin the body, a door must cover a cell, or it could be stepped through.
    wide = replace(floor.body, radius=max(floor.body.radius, 0.75 * floor.grid.spacing))
    floor = replace(floor, body=wide)
    for row, pose in enumerate(poses if len(floor) else ()):
        work = obstructed(floor, level.moving(int(pose)), knees)
        shut[row] = yield from part(work, row / len(poses), (row + 1) / len(poses))
    return shut


def shut_hops(floor: WalkableFloor, level: AnimatedLevel, poses: Ints) -> Work[Bools]:
    """(poses, h), where the bounds of a moving triangle touch those of the body on a hop."""
    hops, body = floor.hops, floor.body
    shut = np.zeros((len(poses), len(hops)), dtype=bool)
    lows = hops.paths.min(axis=1) + np.array([-body.radius, -body.radius, body.step_height])
    highs = hops.paths.max(axis=1) + np.array([body.radius, body.radius, body.height])
    for row, pose in enumerate(poses if len(hops) and level.has_movers else ()):
        shut[row, level.moving(int(pose)).solid_blockers.near_each(lows, highs)[0]] = True
        yield row / len(poses)
    shut[:, hops.kinds == LINK] = False
    return shut


def mover_nearest(level: AnimatedLevel, time: float, place: Vec3) -> str:
    """The name of the moving part whose triangles' bounds come nearest to `place` then."""
    movers = level.moving(int(level.pose_at(time)))
    nearest = length(place.clip(*movers.boxes) - place).argmin()
    return movers.owner_names[movers.owners[nearest]] if movers.owner_names else ""
