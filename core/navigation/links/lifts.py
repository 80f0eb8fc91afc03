"""Floors that move: where a body can stand on one, and where and when it can step on and off."""

from dataclasses import dataclass, replace
from itertools import permutations

import numpy as np

from ...movement.trials import can_walk
from ...movement.walking import Ground
from ...numerics.arrays import UP, Bools, Floats, Ints, Points, length, ragged_ranges, transformed
from ...numerics.groups import components
from ...numerics.polylines import interpolated, running_total, segment_lengths
from ...numerics.tolerances import TOUCH
from ...work import PAUSE, Work
from ...world.geometry import Geometry
from ...world.level import AnimatedLevel
from ..floor import NO_CELL, WalkableFloor
from .off_mesh import POINTS, RIDE, OffMeshLinks

SPACING, MOST_ACROSS = 0.25, 40  # metres between the places tried on a deck, and their number
LEVEL_ENOUGH = 0.1  # metres up or down within a body's radius
RIM_STEPS = np.arange(1, 31) * 0.05  # metres, at which a deck's rim is felt for
ASHORE = 0.45, 0.2  # metres past the rim, of a landing; the first is clear of a passing deck
DRIFTS = 0.15, 0.03  # metres sideways for which a deck still counts as docked, the widest first
STEP_SHARE = 0.85  # of the step height, for which it does
LANDING_GAP, MOST_LANDINGS = 1.0, 24  # metres between landings, which doubles until few are left
WAYS_OUT = np.array([(1.0, 0, 0), (0, 1, 0), (-1, 0, 0), (0, -1, 0)])


@dataclass(frozen=True, eq=False)
class Lift:
    """With d landings, each a cell and a spot on the deck beside it. The level has p poses."""

    name: str
    cells: Ints  # (d,)
    ashore: Points  # (d, 3), the centres of those
    spots: Points  # (p, d, 3)
    docked: Bools  # (p, d), when a body can walk between the cell and the spot
    crushed: Bools  # (p, d), when the spot has no room
    crossings: Bools  # (d, d), the spots between which a body can walk straight

    def rides(self, level: AnimatedLevel, speed: float) -> OffMeshLinks:
        """From each landing to each other that it goes to later, for one who need not wait."""
        docked, parts = self.docked[level.pose_of_sample], []
        groups = components(len(self.cells), *np.nonzero(self.crossings))
        samples = [np.flatnonzero(column) for column in docked.T]
        for one, other in permutations(range(len(self.cells)), 2):
            later = samples[other].searchsorted(samples[one])
            leaves = samples[one][later < len(samples[other])]
            if groups[one] == groups[other] and len(leaves):
                arrives = samples[other][later[: len(leaves)]]
                waits = level.times[arrives] - level.times[leaves]
                poses = level.pose_of_sample[[leaves[waits.argmin()], arrives[waits.argmin()]]]
                parts.append(self._ride(one, other, poses, float(waits.min()), speed))
        return OffMeshLinks.joined(parts)

    def _ride(self, one: int, other: int, poses: Ints, wait: float, speed: float) -> OffMeshLinks:
        corners = np.vstack([self.ashore[one], self.spots[poses, [one, other]], self.ashore[other]])
        seconds = segment_lengths(corners) / speed
        seconds[1] = max(
            wait, float(length(np.diff(self.spots[0, [one, other]], axis=0))[0]) / speed
        )
        shares, marks = np.linspace(0, 3, POINTS), np.arange(4.0)
        path, times = (
            interpolated(shares, marks, corners),
            np.interp(shares, marks, running_total(seconds)),
        )
        ends = self.cells[[one]], self.cells[[other]]
        return OffMeshLinks(*ends, np.array([RIDE]), path[None], times[None], np.zeros((1, 2)))


@dataclass(frozen=True, eq=False)
class _Landing:
    spot: int
    cell: int
    docked: Bools  # (p,)


def lifts_of(level: AnimatedLevel, floor: WalkableFloor) -> Work[list[Lift]]:
    """The moving parts that keep their shape, have room to stand on, and come beside `floor`."""
    found, first = [], level.at(0.0)
    for owner in np.unique(first.owners).tolist() if len(floor) else ():
        deck = Ground(AnimatedLevel(first.only(first.owners == owner)), floor.ground.body)
        spots, ways = _rim_spots(deck)
        yield PAUSE
        if len(spots) and (lift := (yield from _lift(level, floor, owner, deck, spots, ways))):
            found.append(lift)
    return found


def _is_deck(deck: Ground, points: Points) -> Bools:
    """Under each of `points` (..., 3)."""
    flat = points.reshape(-1, 3)
    rows = deck.floors(flat, LEVEL_ENOUGH, LEVEL_ENOUGH)[0] if len(flat) else np.zeros(0, np.intp)
    return (np.bincount(rows, minlength=len(flat)) > 0).reshape(points.shape[:-1])


def _rim_spots(deck: Ground) -> tuple[Points, Points]:
    """Places (k, 3) just inside a rim, and the way (k, 3) from each to that rim."""
    body, (low, high) = deck.body, deck.level.fixed.extent
    if ((room := (high - low)[:2] - 2 * body.radius) < 0).any():
        return np.zeros((0, 3)), np.zeros((0, 3))
    counts = np.minimum(np.ceil(room / SPACING), MOST_ACROSS).astype(int) + 1
    sides = (low[n] + body.radius + np.linspace(0, room[n], counts[n]) for n in (0, 1))
    grid = np.stack(np.meshgrid(*sides, [0.0]), axis=-1).reshape(-1, 3)
    rows, heights = deck.floors(grid, np.inf, np.inf)
    spots = np.unique((grid[rows] + np.outer(heights, UP)).round(6), axis=0)
    spots = spots[_is_deck(deck, spots[:, None] + 0.9 * body.radius * WAYS_OUT).all(axis=1)]
    spots = spots[
        ~deck.level.fixed.solid_blockers.blocked(spots + TOUCH * UP, spots + body.height * UP)
    ]
    beyond = body.radius + float((room / np.maximum(counts - 1, 1)).max()) + 0.05
    rows, ways = np.nonzero(~_is_deck(deck, spots[:, None] + beyond * WAYS_OUT))
    feelers = spots[rows, None] + RIM_STEPS[:, None] * WAYS_OUT[ways, None]
    return spots[rows], WAYS_OUT[ways] * RIM_STEPS[_is_deck(deck, feelers).argmin(axis=1), None]


def _lift(
    level: AnimatedLevel,
    floor: WalkableFloor,
    owner: int,
    deck: Ground,
    spots: Points,
    ways: Points,
) -> Work[Lift | None]:
    moves, is_there = level.moves_of(owner)
    landings: list[_Landing] = []
    for number, (spot, way) in enumerate(zip(spots, ways, strict=True)):
        probes = [spot + way * (1 + past / length(way)) for past in ASHORE]
        track, far, near = (transformed(moves, one[None]) for one in (spot, *probes))
        cells, spare = (floor.level_with(floor.grid.squares(one), one[:, 2]) for one in (far, near))
        cells = np.where(is_there, np.where(cells == NO_CELL, spare, cells), NO_CELL)
        landings += _landings(level, floor, number, track, cells)
        yield PAUSE
    landings.sort(key=lambda one: -int(one.docked.sum()))
    gap, tried = LANDING_GAP, dict[_Landing, _Landing | None]()
    while True:
        kept: list[_Landing] = []
        for one in landings:
            if len(kept) <= MOST_LANDINGS and not any(
                _serves_for(other, one, spots, floor, gap) for other in kept
            ):
                if one not in tried:
                    track = transformed(moves, spots[one.spot][None])
                    tried[one] = yield from _tried(level, floor, one, track)
                kept += filter(None, [tried[one]])
        if len(kept) <= MOST_LANDINGS or gap > np.ptp(spots, axis=0).sum():
            break
        gap *= 2
    if len(kept) < 2:
        return None
    own, cells = spots[[one.spot for one in kept]], np.array([one.cell for one in kept])
    tracks, crushed = np.stack([transformed(moves, spot[None]) for spot in own], axis=1), []
    for track in tracks.transpose(1, 0, 2):
        crushed.append(~is_there | (floor.ground.overlaps(track, floor.body.height) > TOUCH))
        yield PAUSE
    name = level.fixed.owner_names[owner] if level.fixed.owner_names else ""
    docked = np.column_stack([one.docked for one in kept])
    crossings = _crossings(deck, level.at(0.0), own)
    return Lift(
        name, cells, floor.centres[cells], tracks, docked, np.column_stack(crushed), crossings
    )


def _landings(
    level: AnimatedLevel, floor: WalkableFloor, spot: int, track: Points, cells: Ints
) -> list[_Landing]:
    """Of one spot, which is beside one of `cells` (p,) in each pose. Long stays come first."""
    found, lingers = list[_Landing](), np.bincount(level.pose_of_sample, minlength=len(cells))
    left = (cells != NO_CELL) & (lingers > 0)
    while left.any() and len(found) < MOST_LANDINGS:
        cell = int(np.bincount(cells[left], lingers[left]).argmax())
        offsets = track - floor.centres[cell]
        anchor = np.where(left & (cells == cell), length(offsets), np.inf).argmin()
        drifts, rises = length((track - track[anchor])[:, :2]), np.abs(offsets[:, 2])
        docked = (drifts <= DRIFTS[0]) & (rises <= STEP_SHARE * floor.body.step)
        if (docked := docked & (cells != NO_CELL)).any():
            found.append(_Landing(spot, cell, docked))
        left &= (cells != cell) & ((drifts > LANDING_GAP) | (rises > floor.body.step))
    return found


def _serves_for(
    one: _Landing, other: _Landing, spots: Points, floor: WalkableFloor, gap: float
) -> bool:
    return bool(
        length(spots[one.spot] - spots[other.spot]) < gap
        and floor.islands[one.cell] == floor.islands[other.cell]
        and (one.docked & other.docked).any()
    )


def _tried(
    level: AnimatedLevel, floor: WalkableFloor, landing: _Landing, track: Points
) -> Work[_Landing | None]:
    """Narrowed to the poses in which the controller gets on and off."""
    ashore, body = floor.centres[landing.cell], floor.ground.body
    gaps = np.where(landing.docked, length((track - ashore)[:, :2]), np.inf)
    for drift in DRIFTS:
        docked = gaps <= gaps.min() + drift
        # Of those that are furthest off, the one most nearly level.
        pose = int(
            np.where(docked, gaps - 1e-3 * np.abs(track[:, 2] - ashore[2]), -np.inf).argmax()
        )
        ends = np.array([ashore, track[pose]])
        box = ends.min(axis=0) - body.height, ends.max(axis=0) + body.height
        near = level.fixed.only(level.fixed.solid_blockers.near(*box))
        ground = Ground(AnimatedLevel(near.joined(level.moving(pose).within(*box))), body)
        if (yield from can_walk(ground, ends, ends[::-1])).all():
            return replace(landing, docked=docked)
    return None


def _crossings(deck: Ground, movers: Geometry, spots: Points) -> Bools:
    ones, others = np.triu_indices(len(spots), 1)
    body, starts, moves = deck.body, spots[ones], spots[others] - spots[ones]
    counts = np.ceil(length(moves) / SPACING).astype(np.intp) + 1
    rows, steps = ragged_ranges(np.zeros_like(counts), counts)
    floored = _is_deck(deck, starts[rows] + moves[rows] * (steps / counts[rows])[:, None])
    is_free = np.bincount(rows[~floored], minlength=len(ones)) == 0
    sideways: Floats = np.cross(moves, UP) / np.maximum(length(moves), TOUCH)[:, None]
    for side in (-0.9, 0.0, 0.9):
        knees = starts + side * body.radius * sideways + 1.1 * body.step * UP
        is_free &= ~movers.solid_blockers.blocked(knees, knees + moves)
    crossings = np.zeros((len(spots), len(spots)), dtype=bool)
    crossings[ones, others] = crossings[others, ones] = is_free
    return crossings
