"""Where a door or a moving part is in a body's way, and where a lift carries it."""

from dataclasses import replace

import numpy as np

from ...missions.progress import DOOR_HEIGHT
from ...navigation.floor import NO_CELL, WalkableFloor
from ...navigation.grid import BATCH
from ...navigation.links.lifts import Lift
from ...navigation.links.off_mesh import RIDE
from ...navigation.query.movers import shut_cells, shut_links
from ...numerics.arrays import UP, Bools, Floats, Ints, Vec3, length
from ...numerics.groups import chunks
from ...numerics.runs import Runs
from ...numerics.tolerances import SAME_POINT
from ...work import PAUSE, Work
from ...world.geometry import Geometry
from ...world.level import AnimatedLevel
from .course import CELL, DOCK, SPOT, Course, both_ways, joined_edges
from .stages import Locks


def with_doors(course: Course, level: AnimatedLevel, locks: Locks) -> Work[Course]:
    """It knows what each doorway `needs`, what a body there `holds_open`, and what is `at_lock`."""
    needs, holds_open, at_lock = (
        course.needs.copy(),
        course.holds_open.copy(),
        course.at_lock.copy(),
    )
    for number, door in enumerate((door for door in level.doors if door.needs), start=1):
        alone, bit = AnimatedLevel(Geometry.of(()), (door.pieces,)), locks.bit(door.needs)
        (doorway,) = yield from _in_the_way(course, alone, np.zeros(1, np.intp))
        gaps = door.gaps(course.points + UP * DOOR_HEIGHT)
        is_held = (gaps < door.opens_within) & (course.kinds == CELL) & (needs == 0)
        holds_open[doorway] = number * is_held[doorway] * bool(bit & locks.timed)
        needs[doorway] |= bit
        reach = door.reach + course.spacing  # a walk is not always at the centre of its cell
        flown = door.gaps(course.off_mesh.paths + UP * DOOR_HEIGHT)
        at_lock |= gaps <= reach
        at_lock[course.cell_count :] |= (flown <= reach).any(axis=1)
    if not needs.any():
        return course
    return replace(course, needs=needs, holds_open=holds_open, at_lock=at_lock)


def with_moving_parts(course: Course, level: AnimatedLevel, times: Floats) -> Work[Course]:
    """It knows where they are in the way at each of `times`, and has the spots of the lifts."""
    used, poses = np.unique(level.pose_at(times), return_inverse=True)
    shut = yield from _in_the_way(course, level, used)
    shut[:, course.cell_count + np.flatnonzero(course.off_mesh.kinds == RIDE)] = True
    course = replace(course, shut=shut, poses=poses)
    for first, layer in zip(course.firsts.tolist(), course.layers, strict=True):
        for lift in layer.lifts:
            course = _with_lift(course, lift, used, layer.floor, first)
    return course


def fleeting_nodes(course: Course, level: AnimatedLevel) -> Work[Bools]:
    """Those (m,) that a moving part shuts for good, and the rides of lifts that stop calling."""
    poses, lasting = np.unique(level.pose_of_sample), level.lasting_poses
    if len(lasting) == len(poses):
        return np.zeros(len(course.cells), dtype=bool)
    shut = yield from _in_the_way(course, level, poses)
    fleeting = shut[np.isin(poses, lasting)].all(axis=0) & ~shut.all(axis=0)
    rides = np.flatnonzero(course.off_mesh.kinds == RIDE)
    ends, gone = course.off_mesh.paths[rides][:, [0, -1], None], np.ones(len(rides), dtype=bool)
    for lift in (lift for layer in course.layers for lift in layer.lifts):
        landings = lift.ashore[lift.docked[lasting].any(axis=0)]
        gone &= ~(length(ends - landings) < SAME_POINT).any(axis=2).all(axis=1)
    fleeting[course.cell_count + rides] = gone
    return np.asarray(fleeting)


def _with_lift(course: Course, lift: Lift, poses: Ints, floor: WalkableFloor, first: int) -> Course:
    """`floor` is that of the layer whose cells are numbered from `first`."""
    cells = floor.level_with(floor.grid.squares(lift.ashore), lift.ashore[:, 2])
    kept = np.flatnonzero(cells != NO_CELL)
    cells, tracks = first + cells[kept], lift.spots[poses][:, kept]
    docked, crushed = lift.docked[poses][:, kept], lift.crushed[poses][:, kept]
    spots, docks = len(course.cells) + np.arange(2 * len(kept)).reshape(2, -1)
    ones, others = np.nonzero(np.triu(lift.crossings[np.ix_(kept, kept)]))
    across = length(tracks[0, ones] - tracks[0, others])
    ashore = np.where(docked, length(tracks - course.points[cells]), 0.0).max(axis=0)
    pace = course.pace[cells]
    course = course.with_nodes(
        cells, SPOT, both_ways(spots[ones], spots[others], across * pace[ones])
    )
    gangways = joined_edges(both_ways(cells, docks, ashore * pace), both_ways(docks, spots, 0.0))
    course = course.with_nodes(cells, DOCK, gangways)
    course.shut[:, spots], course.shut[:, docks] = crushed, crushed | ~docked
    course.needs[spots] = 0
    own = dict(
        zip([*spots.tolist(), *docks.tolist()], [*tracks.transpose(1, 0, 2)] * 2, strict=True)
    )
    return replace(course, tracks=course.tracks | own)


def _in_the_way(course: Course, level: AnimatedLevel, poses: Ints) -> Work[Bools]:
    """(poses, m), for a course of only cells and links."""
    on_cells, on_links = [], []
    for floor in (layer.floor for layer in course.layers):
        shut = yield from shut_cells(floor, level, poses)
        on_cells.append(shut)
        on_links.append(
            shut[:, floor.off_mesh.targets] | (yield from shut_links(floor, level, poses))
        )
    return np.hstack([*on_cells, *on_links])


def shut_runs(course: Course) -> Work[Runs]:
    """When each node is shut."""
    nodes, parts = np.flatnonzero(course.shut.any(axis=0)), []
    for batch in chunks(len(nodes), max(20 * BATCH // len(course.poses), 1)):
        parts.append(Runs.where(course.shut[:, nodes[batch]][course.poses], nodes[batch]))
        yield PAUSE
    return Runs.union(parts)


def mover_nearest(level: AnimatedLevel, time: float, place: Vec3) -> str:
    """The name of the moving part whose triangles' bounds come nearest to `place` then."""
    movers = level.at(time)
    nearest = length(place.clip(*movers.boxes) - place).argmin()
    return movers.owner_names[movers.owners[nearest]] if movers.owner_names else ""
