"""Which of a floor's cells and links have a moving part in a body's way."""

from dataclasses import replace

import numpy as np

from ...numerics.arrays import UP, Bools, Ints
from ...work import PAUSE, Work
from ...world.level import AnimatedLevel
from ..building.clearance import knee_heights, obstructed
from ..floor import WalkableFloor
from ..links.off_mesh import LINK, RIDE


def shut_cells(floor: WalkableFloor, level: AnimatedLevel, poses: Ints) -> Work[Bools]:
    """(poses, n), where a moving triangle enters the body above its knees."""
    # Only the cells near a moving part are looked at, once for each pose.
    near, (lows, highs, _) = np.zeros(len(floor), dtype=bool), level.swept
    reach = floor.body.radius + floor.grid.spacing + UP * floor.body.height
    for low, high in zip(lows - reach, highs + reach, strict=True):
        near |= ((floor.centres >= low) & (floor.centres <= high)).all(axis=1)
    shut, close = np.zeros((len(poses), len(floor)), dtype=bool), floor.only(near)
    # However thin the body, a door must cover a cell, or it could be stepped through.
    wide = replace(floor.body, radius=max(floor.body.radius, 0.75 * floor.grid.spacing))
    knees, close = knee_heights(close), replace(close, body=wide)
    for row, pose in enumerate(poses if len(close) else ()):
        shut[row, near] = yield from obstructed(close, level.moving(int(pose)), knees)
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
    shut[:, np.isin(off_mesh.kinds, (LINK, RIDE))] = False
    return shut
