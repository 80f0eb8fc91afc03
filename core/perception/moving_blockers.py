"""Which of a level's moving pieces can get in a guard's way."""

import hashlib

import numpy as np

from ..numerics.arrays import Ints, Points
from ..world.geometry import Piece
from ..world.level import AnimatedLevel
from .gazes import Gazes


class MovingBlockers:
    """The moving pieces that stop sight, in each pose of a level."""

    def __init__(self, level: AnimatedLevel) -> None:
        self._poses = level.poses if level.has_movers else ()
        self._found: dict[Piece, tuple[Points, bytes]] = {}

    def within_reach(self, gazes: Gazes, poses: Ints, stretch: float) -> list[tuple[Piece, ...]]:
        """For each of `gazes` (b,), the pieces of its pose that any of them could see.

        `stretch` multiplies their radii.
        """
        if not self._poses:
            return [()] * len(gazes)
        reach = gazes.radius.max() * stretch
        box = np.concatenate([gazes.eyes.max(axis=0) + reach, reach - gazes.eyes.min(axis=0)])
        near = {
            pose: tuple(p for p in self._poses[pose] if p.opaque and (self._of(p)[0] <= box).all())
            for pose in set(poses.tolist())
        }
        walled = gazes.occlusion.tolist()
        return [near[pose] * blocks for pose, blocks in zip(poses.tolist(), walled, strict=True)]

    def keys(self, pieces: tuple[Piece, ...]) -> bytes:
        return b"".join(self._found[piece][1] for piece in pieces)

    def _of(self, piece: Piece) -> tuple[Points, bytes]:
        """Its low and negated high corner, and a digest."""
        if piece not in self._found:
            points = np.ascontiguousarray(piece.world_triangles()).reshape(-1, 3)
            bounds = np.concatenate([points.min(axis=0), -points.max(axis=0)])
            self._found[piece] = bounds, hashlib.sha1(points).digest()
        return self._found[piece]
