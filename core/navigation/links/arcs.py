"""The jumps and drops, from the rim of the floor, whose arcs touch nothing."""

import math
from dataclasses import dataclass

import numpy as np

from ...movement.body import Body
from ...movement.footing import FOOT, HELD_BACK
from ...movement.timestep import STEP
from ...movement.walking import Ground
from ...numerics.arrays import UP, Bools, Floats, Ints, Points, dot, length, unit
from ...numerics.groups import chunks
from ...numerics.tolerances import TOUCH
from ...work import PAUSE, Work
from ..floor import NO_CELL, WalkableFloor
from ..grid import BATCH, DIRECTIONS, KEY_HEIGHT
from .off_mesh import DROP, JUMP, POINTS, OffMeshLinks

# The cells by which it starts short of the rim, and lands past the first floor. Tried in order.
JUMPS = ((0, 0), (2, 0), (2, 2), (4, 2))
DROPS = (0, 1, 3)
MOST_CELLS = 200  # in one arc
ARCS_AT_ONCE = 40
GRAZE = (
    0.02  # metres by which the feet may cut a rim as they leave or land: the controller slides over
)


@dataclass(frozen=True)
class Gait:
    """How a body gets about."""

    body: Body
    speed: float  # m/s, without drag

    def flight_times(self, rises: Floats, upwards: float) -> Floats:
        """Until it comes down to `rises` above where it left; 0 if it does not get so high."""
        squares = upwards**2 - 2 * self.body.gravity * (rises - TOUCH / 10)
        return np.where(squares >= 0, upwards + np.sqrt(np.abs(squares)), 0.0) / self.body.gravity

    @property
    def longest_arc(self) -> float:
        """In metres, sideways."""
        body = self.body
        seconds = self.flight_times(np.array(-body.longest_fall), body.jump_speed)
        return self.speed * float(seconds) * body.leaves_floor


def arc_cells(floor: WalkableFloor, gait: Gait) -> int:
    """How many squares from a rim an arc can end."""
    return min(math.ceil(gait.longest_arc / floor.grid.spacing) + 2, MOST_CELLS)


def arcs_from(floor: WalkableFloor, gait: Gait, cells: Ints) -> Work[tuple[OffMeshLinks, Ints]]:
    """Those over the rims next to `cells`, and the cell that each belongs to."""
    ground = Ground(floor.ground.level, gait.body)
    rims, directions, landings = yield from _landings(floor, gait, cells)
    rises = floor.centres[landings, 2] - floor.centres[rims, 2]
    waiting, found, owners = np.ones(len(rims), dtype=bool), list[OffMeshLinks](), [cells[:0]]

    def attempt(rows: Ints, sources: Ints, starts: Points, past: int, kind: int) -> Work[None]:
        targets = _along(floor, landings[rows], directions[rows], past)
        upwards = gait.body.jump_speed if kind == JUMP else 0.0
        arcs, possible = _arcs(floor, gait, kind, upwards, sources, starts, targets)
        possible &= dot(arcs.velocities, DIRECTIONS[directions[rows]].astype(float)) > 0.1
        arcs, rows = arcs[possible], rows[possible]
        clear = yield from _clear(ground, arcs, kind)
        found.append(arcs[clear])
        owners.append(rims[rows[clear]])
        waiting[rows[clear]] = False

    rows = np.flatnonzero((rises < -gait.body.step) & gait.body.drops)
    brinks, usable = yield from _brinks(ground, floor, rims[rows], directions[rows])
    for past in DROPS:
        now = usable & waiting[rows]
        yield from attempt(rows[now], rims[rows[now]], brinks[now], past, DROP)
    for short, past in JUMPS if gait.body.jump_height > 0 else ():
        rows = np.flatnonzero(waiting)
        sources = _along(floor, rims[rows], (directions[rows] + 4) % 8, short)
        yield from attempt(rows, sources, floor.centres[sources], past, JUMP)
    return OffMeshLinks.joined(found), np.concatenate(owners)


def _landings(floor: WalkableFloor, gait: Gait, cells: Ints) -> Work[tuple[Ints, Ints, Ints]]:
    """Cells at a rim, a direction from each, and a cell that way at which other floor begins."""
    body, heights = gait.body, floor.centres[:, 2]
    cells = cells[(floor.neighbours[cells] == NO_CELL).any(axis=1)]
    around = floor.neighbours[cells]
    open_to = around == NO_CELL
    # Along a straight rim every second cell will do, and only the direction across it.
    beside = np.stack([np.roll(around, turn, axis=1) for turn in (2, -2)])
    straight = ((beside != NO_CELL) & (floor.neighbours[beside, np.arange(8)] == NO_CELL)).all(0)
    i, j = floor.squares[cells].T[..., None]
    skipped = straight & (np.where(DIRECTIONS[:, 0] == 0, i, j) % 2 == 1)
    skipped[:, 1::2] |= ~(open_to[:, ::2] & np.roll(open_to[:, ::2], -1, axis=1))
    rows, directions = np.nonzero(open_to & ~skipped)
    counts, found = np.arange(1, arc_cells(floor, gait) + 1), [np.zeros((3, 0), np.intp)]
    for batch in chunks(len(rows), BATCH // 8 // len(counts)):
        yield PAUSE
        rims, ways = cells[rows[batch]], directions[batch]
        squares = floor.squares[rims, None] + DIRECTIONS[ways, None] * counts[:, None]
        top = heights[rims, None] + max(body.jump_height, body.step) + KEY_HEIGHT
        beyond = floor.under(squares, top)
        beyond[heights[beyond] < heights[rims, None] - body.longest_fall - TOUCH] = NO_CELL
        before = np.column_stack([rims, beyond[:, :-1]])
        continued = (before != NO_CELL) & (floor.neighbours[before, ways[:, None]] == beyond)
        row, place = np.nonzero((beyond != NO_CELL) & ~continued)
        rims, ways, landings = rims[row], ways[row], beyond[row, place]
        # What stands in the way above the top of the jump, but under the head, shuts out every arc.
        starts, ends = floor.centres[rims], floor.centres[landings]
        top = starts[:, 2] + body.jump_height + 2 * GRAZE
        telling = np.flatnonzero(top < np.minimum(starts[:, 2], ends[:, 2]) + body.height)
        starts[:, 2] = ends[:, 2] = top
        walled = telling[floor.geometry.solid_blockers.blocked(starts[telling], ends[telling])]
        found.append(np.delete(np.array([rims, ways, landings]), walled, axis=1))
    rims, ways, landings = np.concatenate(found, axis=1)
    return rims, ways, landings


def _along(floor: WalkableFloor, cells: Ints, directions: Ints, steps: int) -> Ints:
    """The cells `steps` further on, or as far as the floor goes."""
    for _ in range(steps):
        onward = floor.neighbours[cells, directions]
        cells = np.where(onward == NO_CELL, cells, onward)
    return cells


def _brinks(
    ground: Ground, floor: WalkableFloor, cells: Ints, directions: Ints
) -> Work[tuple[Points, Bools]]:
    """Where a body that walks on from each cell leaves the floor, and whether it does."""
    brinks, usable = floor.centres[cells], np.zeros(len(cells), dtype=bool)
    foot = 1.1 * FOOT * ground.body.radius
    for batch in chunks(len(cells), 5 * ARCS_AT_ONCE):
        ways = DIRECTIONS[directions[batch]].astype(float)
        brinks[batch, :2] += ways * floor.grid.spacing + unit(ways) * foot
        found = ground.footing(brinks[batch], reach=1.5 * floor.grid.spacing + foot)
        brinks[batch] = found.places
        usable[batch] = (found.kinds == HELD_BACK) & ground.can_drop(found.places, ways)
        yield PAUSE
    return brinks, usable


def _arcs(
    floor: WalkableFloor,
    gait: Gait,
    kind: int,
    upwards: float,
    sources: Ints,
    starts: Points,
    targets: Ints,
) -> tuple[OffMeshLinks, Bools]:
    """From `starts` to the `targets`, and whether the body's speed and legs are up to each."""
    offsets = floor.centres[targets] - starts
    seconds = gait.flight_times(offsets[:, 2], upwards)
    velocities = offsets[:, :2] / np.maximum(seconds, 1e-9)[:, None]
    times = np.outer(seconds, np.linspace(0.0, 1.0, POINTS))
    paths = np.repeat(starts[:, None], POINTS, axis=1)
    paths[..., :2] += velocities[:, None] * times[..., None]
    paths[..., 2] += upwards * times - gait.body.gravity * times**2 / 2
    paths[:, -1] = floor.centres[targets]
    possible = (length(velocities) <= gait.speed) & (
        offsets[:, 2] >= -gait.body.longest_fall - 1e-4
    )
    return OffMeshLinks(
        sources, targets, np.full(len(starts), kind), paths, times, velocities
    ), possible


def _clear(ground: Ground, arcs: OffMeshLinks, kind: int) -> Work[Bools]:
    """Whether the body meets nothing on each arc, and its feet no floor before the end."""
    clear, body = np.zeros(len(arcs), dtype=bool), ground.body
    lifts = np.zeros((POINTS // 2 + 1, 1))
    lifts[[0, -2, -1]] = GRAZE
    for batch in chunks(len(arcs), ARCS_AT_ONCE):
        paths, headings = arcs.paths[batch], unit(arcs.velocities[batch])
        toes = paths[:, ::2] + lifts * UP
        # On the way down, its heels would land on a rim that it has just passed.
        heels = toes[:, 3 if kind == JUMP else 1 :].copy()
        heels[..., :2] -= FOOT * body.radius * headings[:, None]
        starts = np.concatenate([toes[:, :-1], heels[:, :-1]], axis=1)
        ends = np.concatenate([toes[:, 1:], heels[:, 1:]], axis=1)
        hit = ground.level.fixed.solid_blockers.blocked(starts.reshape(-1, 3), ends.reshape(-1, 3))
        rows = np.flatnonzero(~hit.reshape(len(paths), -1).any(axis=1))
        if len(rows):
            depths = ground.overlaps(paths[rows].reshape(-1, 3), body.height)
            clear[batch.start + rows] = depths.reshape(len(rows), -1).max(axis=1) <= TOUCH
        if kind == DROP:
            moves, standing = arcs.velocities[batch] * STEP, np.ones(len(paths), dtype=bool)
            clear[batch] &= ground.stride(paths[:, 0], moves, standing, body.height).checked
            clear[batch] &= ground.can_drop(paths[:, 0], headings)
        yield PAUSE
    return clear
