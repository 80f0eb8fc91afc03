"""Why a goal cannot be reached: the place where the way to it ends, and what is there."""

import math

import numpy as np

from ...errors import EncounterError
from ...movement.body import Body
from ...movement.footing import WIDEST_GAP
from ...numerics.arrays import UP, Bools, Floats, Points, Vec3, length, unit
from ...work import Work
from ..floor import WalkableFloor
from ..links.crossings import facing_pairs, open_between

FARTHEST = 16.0  # metres across an obstacle, and up or down it
FEELER = 0.01  # metres between the rays that measure it
MOST_FEELERS = 2000
WALL = "a wall is in the way"


class Unreachable(EncounterError):
    """With the nearest `place` (3,) that can be reached, and the floor `beyond` (3,) it."""

    def __init__(
        self,
        names: tuple[str, str],
        place: Vec3,
        beyond: Vec3,
        reason: str,
        message: str = "",
        culprit: str = "",
    ) -> None:
        """The `culprit` is the object in the way, if there is one."""
        x, y, z = np.round(place, 1) + 0.0
        super().__init__(
            message
            or f"{names[1]} cannot be reached from {names[0]}, guards or no guards: at the nearest "
            f"point, ({x:g}, {y:g}, {z:g}) m, {reason}"
            + f" ('{culprit}')" * bool(culprit)
        )
        self.place, self.beyond, self.reason, self.culprit = place, beyond, reason, culprit
        self.names = names


def why_unreachable(
    floor: WalkableFloor, body: Body, reached: Bools, real: Bools, goal: int, names: tuple[str, str]
) -> Work[Unreachable]:
    """Looks for an opening from the `reached` (n,) cells to `real` (n,) floor nearer the goal."""
    distances = length(floor.centres - floor.centres[goal])
    nearest = int(np.where(reached, distances, np.inf).argmin())
    beside_goal = floor.reached_from(goal, backwards=True)
    closer = floor.reached_from(
        np.flatnonzero(real & (distances < distances[nearest])), backwards=True
    )
    for there in (beside_goal, closer & real & ~reached):
        for metres in (FARTHEST / 4, FARTHEST):
            if (
                ends := (yield from _opening(floor, reached, there, metres, distances))
            ) is not None:
                return Unreachable(names, ends[0], ends[1], _reason(floor, body, ends[0], ends[1]))
    place, beyond = floor.centres[[nearest, goal]]
    level = np.array([max(place[2], beyond[2]) + body.height / 2])
    is_open = yield from open_between(floor, place[None], beyond[None], level)
    if is_open[0]:
        return Unreachable(names, place, beyond, _reason(floor, body, place, beyond))
    chests, owners = np.array([place, beyond]) + UP * body.height / 2, floor.geometry.owner_names
    hit = floor.geometry.solid_blockers.first_hit(chests[:1], chests[1:])
    culprit = owners[hit.owners[0]] if owners and hit.found[0] else ""
    return Unreachable(names, place, beyond, WALL, culprit=culprit)


def _opening(
    floor: WalkableFloor, here: Bools, there: Bools, metres: float, distances: Floats
) -> Work[Points | None]:
    """The ends (2, 3) of the shortest line of sight between them; of equals, that by the goal."""
    pairs, shut = [], []
    for rise in (2 * floor.body.step_height, FARTHEST):  # or a roof would hide the floor under it
        pairs.append((yield from facing_pairs(floor, here, there, metres, rise, rise)))
    sources, targets = np.concatenate(pairs, axis=1)
    starts, ends = floor.centres[sources], floor.centres[targets]
    upper = np.maximum(starts[:, 2], ends[:, 2])
    for lift in (1.1 * floor.body.step_height, 0.9 * floor.body.height):
        shut.append(~(yield from open_between(floor, starts, ends, upper + lift)))
    costs = np.where(
        np.all(shut, axis=0), np.inf, length(ends - starts) + 1e-3 * distances[sources]
    )
    if np.isinf(costs.min(initial=np.inf)):
        return None
    return np.array([starts[costs.argmin()], ends[costs.argmin()]])


def _reason(floor: WalkableFloor, body: Body, start: Vec3, end: Vec3) -> str:
    span, rise = float(length((end - start)[:2])), float(end[2] - start[2])
    if rise > max(body.jump_height, body.step) + FEELER:
        return f"the rise of {rise:.2f} m is too high"
    if -rise > body.longest_fall + FEELER:
        return f"the drop of {-rise:.2f} m is too high"
    count = min(math.ceil(span / FEELER), MOST_FEELERS) + 1
    line = start + np.outer((np.arange(count) + 0.5) / count, end - start)
    knees = line.copy()
    knees[:, 2] = max(start[2], end[2]) + 1.1 * body.step

    def room(origins: Points, way: Vec3, most: float) -> Floats:
        hits = floor.geometry.solid_blockers.first_hit(origins, origins + most * way)
        return hits.fractions * most

    drops = room(knees, -UP, abs(rise) + 2.1 * body.step)
    if (gap := np.isinf(drops).mean() * span) > WIDEST_GAP * body.radius:
        return f"there is a gap of {gap:.1f} m"
    feet = knees - np.outer(np.where(np.isinf(drops), 1.1 * body.step, drops), UP)
    tops = line + UP * 0.9 * body.height
    if floor.geometry.solid_blockers.blocked(knees[:1], knees[-1:])[0]:
        sill = 0.9 * body.height - room(tops, -UP, body.height).min()
        return f"the rise of {sill:.2f} m is too high"
    if (headroom := float(room(feet + FEELER * UP, UP, body.height).min()) + FEELER) < body.height:
        return f"the way is too low, at {headroom:.2f} m"
    across = unit(np.cross(UP, end - start))
    widths = [
        room(rays, across, 2 * body.radius) + room(rays, -across, 2 * body.radius)
        for rays in (knees, (knees + tops) / 2, tops)
    ]
    width = float(np.min(widths))
    return "the way is too narrow" + f", at {width:.2f} m" * (width < 2 * body.radius)
