"""Ways between parts of the floor that only the controller itself can find, by trying.

It leaves from the very rim, scrapes up walls and along ceilings, and edges along ledges. That is
slow, so it is asked only about floor that nothing else leads to.
"""

import math
from dataclasses import replace

import numpy as np

from ...areas.overlap import Floors
from ...movement.footing import FOOT
from ...movement.timestep import STEP
from ...movement.trials import AT_ONCE, SLOWLY, can_walk, walked
from ...movement.walkers import Walkers
from ...movement.walking import Ground
from ...numerics.arrays import Bools, Floats, Ints, Points, length, unit
from ...numerics.groups import chunks, run_starts
from ...numerics.polylines import running_total, segment_lengths, without_repeats
from ...numerics.tolerances import TOUCH
from ...work import PAUSE, Work
from ..floor import NO_CELL, WalkableFloor
from ..grid import KEY_HEIGHT, keys_of
from .arcs import Gait
from .crossings import climbs, facing_pairs, open_between
from .off_mesh import DROP, JUMP, POINTS, SQUEEZE, OffMeshLinks

LONGEST_SQUEEZE = 3.0  # metres
PLACES = 10  # from which each island is tried from each other one
PLACE_CELLS = 3  # the side of one
LONGEST_FLIGHT = 20.0  # seconds


def traced_links(
    floor: WalkableFloor, gait: Gait, drags: Floors, here: Bools, there: Bools, tried: set[int]
) -> Work[OffMeshLinks]:
    """Some from the cells `here` (n,) to the cells `there` (n,).

    The pairs of islands that have been `tried` are left out, and the others are added to them.
    """
    sources, targets = yield from _worth_trying(floor, gait, here, there, tried)
    ground = Ground(floor.ground.level, gait.body)
    starts, goals = floor.centres[sources], floor.centres[targets]
    arrived = yield from can_walk(ground, starts, goals)
    squeezes = yield from _squeezes(floor, gait, drags, sources[arrived], targets[arrived])
    left = ~np.isin(floor.islands[targets], floor.islands[squeezes.targets])
    if not (gait.body.leaves_floor and left.any()):
        return squeezes

    sources, targets, starts, goals = sources[left], targets[left], starts[left], goals[left]
    times, kinds = np.zeros((len(sources), POINTS)), np.zeros(len(sources), dtype=np.intp)
    rims, _ = yield from walked(ground, starts, goals)
    tries = [(JUMP, rims), (JUMP, starts)] * bool(gait.body.jump_height > 0)
    tries += [(DROP, rims)] * gait.body.drops
    parts = []
    for kind, places in tries:
        offsets, upwards = goals - places, gait.body.jump_speed * (kind == JUMP)
        seconds = gait.flight_times(offsets[:, 2], upwards)
        fitting = length(offsets[:, :2]) / np.maximum(seconds, STEP)
        top = yield from speeds_at(places, gait, drags)
        for speed, sensible in ((top, seconds > 0), (fitting, (seconds > 0) & (fitting < top))):
            velocities = unit(offsets[:, :2]) * speed[:, None]
            paths = np.repeat(places[:, None], POINTS, axis=1)
            parts.append(
                OffMeshLinks(sources, targets, kinds + kind, paths, times, velocities)[sensible]
            )
    planned, flown = OffMeshLinks.joined(parts), []
    for batch in chunks(len(planned), AT_ONCE):
        flown.append((yield from _flown(ground, planned[np.arange(batch.start, batch.stop)])))
    leaps = yield from _landed(floor, ground, OffMeshLinks.joined(flown), there)
    return OffMeshLinks.joined([squeezes, leaps])


def speeds_at(feet: Points, gait: Gait, drags: Floors) -> Work[Floats]:
    """The fastest (n,) that a body walks at each of `feet` (n, 3)."""
    centres = feet + np.array([0.0, 0.0, gait.body.radius])
    return gait.speed / (1 + (yield from drags.drag_work(centres, gait.body.radius)))


def _worth_trying(
    floor: WalkableFloor, gait: Gait, here: Bools, there: Bools, tried: set[int]
) -> Work[tuple[Ints, Ints]]:
    body, spacing = gait.body, floor.grid.spacing
    margin = 2 * (1.5 * spacing + FOOT * body.radius)  # the rims lie beyond the last cells
    up, down = max(body.jump_height, 2 * body.step), max(body.longest_fall, 2 * body.step)
    metres = max(gait.longest_arc + margin, LONGEST_SQUEEZE)
    sources, targets = yield from facing_pairs(
        floor, here, there, metres, up + KEY_HEIGHT, down + KEY_HEIGHT
    )
    starts, ends = floor.centres[sources], floor.centres[targets]
    gaps, rises = length((ends - starts)[:, :2]), (ends - starts)[:, 2]
    ranges = gait.speed * gait.flight_times(rises, body.jump_speed) * body.leaves_floor + margin
    most = 2 * body.step + np.maximum(climbs(floor, sources), climbs(floor, targets))
    efforts = gaps / np.maximum(ranges, LONGEST_SQUEEZE * (np.abs(rises) <= most))

    islands = floor.islands[sources].astype(np.int64) * len(floor) + floor.islands[targets]
    efforts[np.isin(islands, list(tried))] = np.inf
    tried.update(np.unique(islands).tolist())

    clear = np.zeros(len(sources), dtype=bool)
    middle = np.maximum(starts[:, 2], ends[:, 2]) + body.height / 2
    for levels in [middle] + [starts[:, 2] + body.jump_height + body.step] * body.leaves_floor:
        rows = np.flatnonzero(~clear & (efforts <= 1))
        clear[rows] = yield from open_between(floor, starts[rows], ends[rows], levels[rows])
    # The shortest from each place, and then the best places of each two islands.
    places = keys_of(floor.squares[sources] // PLACE_CELLS, np.rint(starts[:, 2]))
    rows = np.flatnonzero(clear)
    rows = rows[np.lexsort((gaps[rows], places[rows], islands[rows]))]
    rows = rows[run_starts(islands[rows]) | run_starts(places[rows])]
    rows = rows[np.lexsort((gaps[rows], islands[rows]))]
    numbers = np.arange(len(rows))
    rows = rows[numbers - np.maximum.accumulate(numbers * run_starts(islands[rows])) < PLACES]
    return sources[rows], targets[rows]


def _squeezes(
    floor: WalkableFloor, gait: Gait, drags: Floors, sources: Ints, targets: Ints
) -> Work[OffMeshLinks]:
    """The walks from `sources` to `targets`, as the controller slides along."""
    starts, goals = floor.centres[sources], floor.centres[targets]
    trail, ground = [starts], Ground(floor.ground.level, gait.body)
    yield from walked(ground, starts, goals, trail)
    speeds = yield from speeds_at(starts, gait, drags)
    paths, times = np.zeros((len(sources), POINTS, 3)), np.zeros((len(sources), POINTS))
    for row, points in enumerate(np.stack(trail, axis=1)):
        points = without_repeats(points)
        paths[row] = points[np.rint(np.linspace(0, len(points) - 1, POINTS)).astype(np.intp)]
        times[row] = running_total(segment_lengths(paths[row])) / speeds[row]
    kinds = np.full(len(sources), SQUEEZE)
    # A way that hangs on where each stride happens to end is none.
    legs = paths[:, :-1].reshape(-1, 3), paths[:, 1:].reshape(-1, 3)
    ends, _ = yield from walked(ground, *legs, share=SLOWLY)
    sure = (length(ends - legs[1]).reshape(-1, POINTS - 1) <= 2 * TOUCH).all(axis=1)
    return OffMeshLinks(sources, targets, kinds, paths, times, np.zeros((len(sources), 2)))[sure]


def _flown(ground: Ground, planned: OffMeshLinks) -> Work[OffMeshLinks]:
    """Those that leave the floor and land again, with the paths that they took."""
    walkers, who = Walkers(ground, planned.paths[:, 0]), np.arange(len(planned))
    walkers.jump(who[planned.kinds == JUMP])
    trail, steps = [walkers.feet.copy()], np.zeros(len(planned), dtype=np.intp)
    while len(who) and len(trail) < math.ceil(LONGEST_FLIGHT / STEP):
        walkers.walk(who, planned.velocities[who] * STEP, 0.0, ground.body.height)
        trail.append(walkers.feet.copy())
        steps[who] += 1
        who = who[walkers.airborne[who]]
        yield PAUSE
    moments = np.rint(np.outer(steps, np.linspace(0.0, 1.0, POINTS))).astype(np.intp)
    paths = np.array(trail)[moments, np.arange(len(planned))[:, None]]
    landed = (steps > 1) & ~walkers.airborne & (walkers.falls == 0)
    return replace(planned, paths=paths, times=moments * STEP)[landed]


def _landed(
    floor: WalkableFloor, ground: Ground, off_mesh: OffMeshLinks, there: Bools
) -> Work[OffMeshLinks]:
    """Those that a body can walk on from to a cell `there`, with that cell as their target."""
    if len(off_mesh):
        cells, distances = floor.around(off_mesh.paths[:, -1])
        distances[~there[cells]] = np.inf
        nearest = cells[np.arange(len(off_mesh)), distances.argmin(axis=1)]
        off_mesh = replace(off_mesh, targets=nearest)[(nearest != NO_CELL) & there[nearest]]
    starts = np.concatenate([floor.centres[off_mesh.sources], off_mesh.paths[:, -1]])
    goals = np.concatenate([off_mesh.paths[:, 0], floor.centres[off_mesh.targets]])
    return off_mesh[(yield from can_walk(ground, starts, goals)).reshape(2, -1).all(axis=0)]
