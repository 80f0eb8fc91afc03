"""Where to stand to touch a thing that lies on a table, or off the floor in some other way."""

import numpy as np

from ...missions.rules import Objective
from ...movement.body import Body
from ...movement.trials import walked
from ...navigation.floor import WalkableFloor
from ...numerics.arrays import Vec3, length, unit
from ...work import Work
from ...world.level import AnimatedLevel


def closest_stand(
    floor: WalkableFloor, thing: Objective, body: Body, level: AnimatedLevel
) -> Work[Vec3 | None]:
    """The feet that touch it from nearest. A body can go up to a cell further than the cells do."""
    (beside, under, over), spacing = thing.reach(body), floor.grid.spacing
    ways = floor.centres.clip(thing.low, thing.high) - floor.centres
    near = (length(ways[:, :2]) <= beside + spacing) & (ways[:, 2] <= under) & (ways[:, 2] >= -over)
    if not near.any():
        return None
    starts, ways = floor.centres[near], ways[near] * (1, 1, 0)
    goals = starts + unit(ways) * np.minimum(length(ways), spacing)[:, None]
    ends, _ = yield from walked(floor.ground, starts, goals)
    ends = np.vstack([ends[np.abs(ends - starts)[:, 2] <= body.step], starts])
    ends = ends[thing.is_touched(ends, body, level)]
    for end in ends[
        length((ends - ends.clip(thing.low, thing.high))[:, :2]).argsort(kind="stable")
    ]:
        # On a rim, a body's middle may be over the drop.
        if (found := floor.stand_at(end)) and abs(found[1][2] - end[2]) <= body.step:
            return found[1]
    return None
