"""Where an upright piece stands, and the rectangles that it covers on the ground."""

import cmath
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ..numerics.arrays import Floats, Points

Rect: TypeAlias = tuple[float, float, float, float]  # west, south, east, north, in a frame
Bounds: TypeAlias = tuple[float, ...]  # the least x, y and z in the world, then the greatest
Patches: TypeAlias = Floats  # (n, 7): a frame's x, y and turn, then a Rect in it

# Lines this close are one. It covers float32's error some kilometres from the origin.
SAME_PLACE = 5e-4  # metres
SAME_TURN = 1e-4  # radians


@dataclass(frozen=True)
class Frame:
    x: float = 0.0
    y: float = 0.0
    z: float = 0.0
    turn: float = 0.0  # about the vertical

    @property
    def ahead(self) -> complex:
        """Its X axis."""
        return cmath.rect(1.0, self.turn)

    def outward(self, place: complex) -> complex:
        """A place on the ground, from the frame to the world."""
        return complex(self.x, self.y) + place * self.ahead

    def inward(self, place: complex) -> complex:
        return (place - complex(self.x, self.y)) / self.ahead

    @property
    def matrix(self) -> Floats:
        cos, sin = self.ahead.real, self.ahead.imag
        return np.array(
            [[cos, -sin, 0, self.x], [sin, cos, 0, self.y], [0, 0, 1, self.z], [0, 0, 0, 1.0]]
        )

    def to_world(self, points: ArrayLike) -> Points:
        matrix = self.matrix
        return np.asarray(points, dtype=np.float64) @ matrix[:3, :3].T + matrix[:3, 3]

    def patches(self, rects: Sequence[Rect]) -> Patches:
        return np.array([(self.x, self.y, self.turn, *rect) for rect in rects]).reshape(-1, 7)

    def bounds(self, rect: Rect, low: float, high: float) -> Bounds:
        """Of `rect`, from `low` to `high` above the frame."""
        corners = [self.outward(complex(x, y)) for x in rect[::2] for y in rect[1::2]]
        xs, ys = [corner.real for corner in corners], [corner.imag for corner in corners]
        return min(xs), min(ys), self.z + low, max(xs), max(ys), self.z + high


def rect_between(one: complex, other: complex) -> Rect:
    (west, east), (south, north) = sorted((one.real, other.real)), sorted((one.imag, other.imag))
    return west, south, east, north


def sides_of(rect: Rect) -> list[tuple[complex, complex]]:
    """The ends of each, anticlockwise from the west side."""
    west, south, east, north = rect
    corners = complex(west, north), complex(west, south), complex(east, south), complex(east, north)
    return [(corners[side], corners[(side + 1) % 4]) for side in range(4)]


def grown(rect: Rect, margin: float) -> Rect:
    return rect[0] - margin, rect[1] - margin, rect[2] + margin, rect[3] + margin


def around(rects: Sequence[Rect]) -> Rect:
    wests, souths, easts, norths = zip(*rects, strict=True)
    return min(wests), min(souths), max(easts), max(norths)


def is_parallel(one: complex, other: complex) -> bool:
    """Of two directions of length 1."""
    return abs((one / other).imag) < SAME_TURN
