"""Where a door, or another moving part, is in a body's way."""

from dataclasses import replace

import numpy as np

from ...navigation.building.clearance import knee_heights, obstructed
from ...navigation.floor import WalkableFloor
from ...navigation.grid import BATCH
from ...navigation.links.off_mesh import LINK
from ...numerics.arrays import UP, Bools, Floats, Ints, Vec3, length
from ...numerics.groups import chunks
from ...numerics.runs import Runs
from ...work import PAUSE, Work
from ...world.level import AnimatedLevel
from .course import Course


def with_doors(course: Course, level: AnimatedLevel, times: Floats) -> Work[Course]:
    """It knows where the moving parts are in the way at each of `times`."""
    used, poses = np.unique(level.pose_at(times), return_inverse=True)
    on_cells, on_links = [], []
    for floor in (layer.floor for layer in course.layers):
        # Only the cells near a moving part are looked at, once for each pose.
        near, (lows, highs, _) = np.zeros(len(floor), dtype=bool), level.swept
        reach = floor.body.radius + floor.grid.spacing + UP * floor.body.height
        for low, high in zip(lows - reach, highs + reach, strict=True):
            near |= ((floor.centres >= low) & (floor.centres <= high)).all(axis=1)
        shut, knees = np.zeros((len(used), len(floor)), dtype=bool), knee_heights(floor)[near]
        shut[:, near] = yield from shut_cells(floor.only(near), level, used, knees)
        on_cells.append(shut)
        on_links.append(
            shut[:, floor.off_mesh.targets] | (yield from shut_links(floor, level, used))
        )
    return replace(course, shut=np.hstack([*on_cells, *on_links]), poses=poses)


def shut_runs(course: Course) -> Work[Runs]:
    """When each node is shut."""
    nodes, parts = np.flatnonzero(course.shut.any(axis=0)), []
    for batch in chunks(len(nodes), max(20 * BATCH // len(course.poses), 1)):
        parts.append(Runs.where(course.shut[:, nodes[batch]][course.poses], nodes[batch]))
        yield PAUSE
    return Runs.union(parts)


def shut_cells(
    floor: WalkableFloor, level: AnimatedLevel, poses: Ints, knees: Floats
) -> Work[Bools]:
    """(poses, n), where a moving triangle enters the body above its `knees` (n,)."""
    shut = np.zeros((len(poses), len(floor)), dtype=bool)
    # However thin the body, a door must cover a cell, or it could be stepped through.
    wide = replace(floor.body, radius=max(floor.body.radius, 0.75 * floor.grid.spacing))
    floor = replace(floor, body=wide)
    for row, pose in enumerate(poses if len(floor) else ()):
        shut[row] = yield from obstructed(floor, level.moving(int(pose)), knees)
    return shut


def shut_links(floor: WalkableFloor, level: AnimatedLevel, poses: Ints) -> Work[Bools]:
    """(poses, h), where the bounds of a moving triangle touch those of the body on a link."""
    off_mesh, body = floor.off_mesh, floor.body
    shut = np.zeros((len(poses), len(off_mesh)), dtype=bool)
    lows = off_mesh.paths.min(axis=1) + np.array([-body.radius, -body.radius, body.step_height])
    highs = off_mesh.paths.max(axis=1) + np.array([body.radius, body.radius, body.height])
    for row, pose in enumerate(poses if len(off_mesh) and level.has_movers else ()):
        shut[row, level.moving(int(pose)).solid_blockers.near_each(lows, highs)[0]] = True
        yield PAUSE
    shut[:, off_mesh.kinds == LINK] = False
    return shut


def mover_nearest(level: AnimatedLevel, time: float, place: Vec3) -> str:
    """The name of the moving part whose triangles' bounds come nearest to `place` then."""
    movers = level.at(time)
    nearest = length(place.clip(*movers.boxes) - place).argmin()
    return movers.owner_names[movers.owners[nearest]] if movers.owner_names else ""
