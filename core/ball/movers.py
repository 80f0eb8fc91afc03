"""The level's moving pieces between its samples, with the speed that a ball feels."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np

from ..numerics.arrays import Bools, Floats, Ints, Points, Vec3, transformed
from ..world.geometry import Piece
from ..world.level import AnimatedLevel

# A move this many times longer than the one before and the one after is a cut, as by a constant
# key. It has no speed.
CUT = 20.0
PLACED_KEPT = 256


@dataclass(frozen=True, eq=False)
class Moving:
    """Triangles at one moment. Each corner keeps its velocity until the next sample."""

    corners: Floats  # (n, 3, 3)
    velocities: Floats  # (n, 3, 3)
    movers: Ints  # (n,)


class Movers:
    """An interval runs from one sample to the next, and the last one for ever."""

    def __init__(self, level: AnimatedLevel) -> None:
        self._times = level.times
        self.interval = float(np.diff(level.times).max(initial=0.0))
        self._placed = lru_cache(PLACED_KEPT)(Piece.world_triangles)
        by_pose = _followed(level.poses)
        samples = np.append(level.pose_of_sample, level.pose_of_sample[-1])
        self._pieces = [[pieces[pose] for pose in samples.tolist()] for pieces in by_pose]
        boxes = np.array([*map(_boxes, by_pose)]).reshape(-1, len(level.poses), 2, 3)[:, samples]
        # (movers, intervals, 3): round all that each sweeps.
        self._lows = np.fmin(boxes[:, :-1, 0], boxes[:, 1:, 0])
        self._highs = np.fmax(boxes[:, :-1, 1], boxes[:, 1:, 1])
        changes = [[one is not other for one, other in pairwise(each)] for each in self._pieces]
        self._changes = np.array(changes, dtype=bool).reshape(-1, len(level.times))

    def touching(self, low: Vec3, high: Vec3, time: float) -> list[int]:
        """The movers whose bounds touch the box."""
        return list(np.flatnonzero(self._touch(low, high, self._interval_at(time))).tolist())

    def quiet_until(self, low: Vec3, high: Vec3, time: float) -> float:
        """When something first moves in the box. That may be `time` itself."""
        ahead = slice(self._interval_at(time), None)
        busy = (self._touch(low, high, ahead) & self._changes[:, ahead]).any(axis=0)
        return max(float(self._times[ahead][busy].min(initial=math.inf)), time)

    def steady_until(self, low: Vec3, high: Vec3, time: float) -> float:
        """When something next changes its velocity in the box."""
        quiet = self.quiet_until(low, high, time)
        return quiet if quiet > time else float(self._times[self._interval_at(time) + 1])

    def within(self, low: Vec3, high: Vec3, time: float) -> list[Moving]:
        """The triangles that touch the box before the next sample, mover by mover."""
        now, found = self._interval_at(time), []
        for mover in self.touching(low, high, time):
            if (piece := self._pieces[mover][now]) is None:
                continue
            corners, moves = self._placed(piece), self._moves(mover, now)
            swept = np.concatenate([corners, corners + moves], axis=1)
            near = ((swept.min(axis=1) <= high) & (swept.max(axis=1) >= low)).all(axis=1)
            seconds = self._times[now + 1] - self._times[now] if moves.any() else 1.0
            velocities = moves[near] / seconds
            corners = corners[near] + velocities * (time - self._times[now])
            found.append(Moving(corners, velocities, np.full(len(corners), mover)))
        return found

    def _interval_at(self, time: float) -> int:
        return max(int(np.searchsorted(self._times, time, side="right")) - 1, 0)

    def _touch(self, low: Vec3, high: Vec3, when: int | slice) -> Bools:
        return np.asarray(((self._lows[:, when] <= high) & (self._highs[:, when] >= low)).all(-1))

    def _moves(self, mover: int, interval: int) -> Floats:
        pieces = self._pieces[mover]
        piece = pieces[interval]
        assert piece is not None
        if pieces[interval + 1] is piece:
            return np.zeros(piece.triangles.shape)
        # Where it is gone or has another mesh, it counts as standing still.
        around = (pieces[min(max(interval + step, 0), len(pieces) - 1)] for step in (-1, 0, 1, 2))
        alike = (p if p and len(p.triangles) == len(piece.triangles) else piece for p in around)
        return np.asarray(without_cuts(np.diff([*map(self._placed, alike)], axis=0))[1])


def without_cuts(moves: Floats) -> Floats:
    """Moves (k, ...) from sample to sample, with 0 for each that is a cut."""
    sizes = np.pad(np.abs(moves).max(axis=tuple(range(1, moves.ndim)), initial=0.0), 1)
    is_cut = sizes[1:-1] > CUT * np.maximum(sizes[:-2], sizes[2:])
    return np.where(is_cut, 0.0, moves.T).T


def _followed(poses: tuple[tuple[Piece, ...], ...]) -> list[list[Piece | None]]:
    """Each mover's piece in each pose. An object's instances are told apart by their order."""
    found: defaultdict[tuple[int, int], list[Piece | None]]
    found = defaultdict(lambda: [None] * len(poses))
    for index, pose in enumerate(poses):
        seen = Counter[int]()
        for piece in pose:
            found[piece.owner, seen[piece.owner]][index] = piece
            seen[piece.owner] += 1
    return list(found.values())


def _boxes(pieces: list[Piece | None]) -> Points:
    """The low and high corners (poses, 2, 3) of a mover, NaN where it is gone."""
    there = [piece for piece in pieces if piece is not None]
    meshes = {id(piece.triangles): piece.triangles.reshape(-1, 3) for piece in there}
    own = {key: (mesh.min(axis=0), mesh.max(axis=0)) for key, mesh in meshes.items()}
    lows, highs = np.array([own[id(piece.triangles)] for piece in there]).transpose(1, 0, 2)
    matrices = np.array([piece.matrix for piece in there])
    middles = transformed(matrices, (lows + highs) / 2)
    reaches = np.einsum("nij,nj->ni", np.abs(matrices[:, :3, :3]), (highs - lows) / 2)
    boxes = np.full((len(pieces), 2, 3), np.nan)
    boxes[[p is not None for p in pieces]] = np.stack([middles - reaches, middles + reaches], 1)
    return boxes
