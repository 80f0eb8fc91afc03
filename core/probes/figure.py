"""The probe's picture, relative to its origin: the same strokes for the overlay and the mesh."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from ..numerics.arrays import Floats, Ints, Points, Vec3, length, unit
from .products import ALIGNED, Probe

Part = Literal["a", "b", "cross", "engine_cross", "area", "angle", "projection", "mirror", "gap"]

# An area drawn as a length outgrows any view, so the arrow stops at this many of the longer vector.
LONGEST_CROSS = 2.0
ARC_STEP = math.radians(5)
ARC_RADIUS = 0.35  # of the shorter vector
HEAD_LENGTH = 0.09  # of the longer vector
SIDES = 12

ORIGIN = np.zeros(3)


@dataclass(frozen=True, eq=False)
class Stroke:
    part: Part
    points: Points  # (n, 3), a polyline
    is_arrow: bool = False
    is_guide: bool = False  # a construction line, drawn thinner


class Rod(NamedTuple):
    part: Part
    start: Vec3
    end: Vec3
    radius: float
    is_cone: bool = False  # with its point at the end


@dataclass(frozen=True, eq=False)
class Figure:
    strokes: tuple[Stroke, ...]
    parallelogram: Floats  # (2 or 0, 3, 3)
    head_length: float

    @classmethod
    def of(
        cls,
        probe: Probe,
        *,
        projection: bool = False,
        mirror: bool = False,
        gap: bool = False,
        engine_cross: bool = False,
        raised_tips: Sequence[Vec3] = (),
    ) -> "Figure":
        """`engine_cross` adds the arrow that a left-handed engine's formula gives.

        Each of `raised_tips` gets a plumb line to the ground.
        """
        a, b = probe.a, probe.b
        longer = float(max(length(a), length(b)))
        strokes = [_arrow("a", a), _arrow("b", b)]
        parallelogram = np.empty((0, 3, 3))
        if not probe.is_flat:
            parallelogram = np.array([[ORIGIN, a, a + b], [ORIGIN, a + b, b]])
            cross = drawn_cross(probe)
            strokes += [_arrow("cross", cross), _guide("area", a, a + b, b)]
            strokes.append(Stroke("angle", arc(probe)))
            if engine_cross:
                strokes.append(_arrow("engine_cross", -cross))
        if projection and probe.has_angle:
            foot = probe.projection
            strokes += [_arrow("projection", foot), _guide("projection", a, foot)]
        if mirror and probe.has_angle:
            strokes += [_arrow("mirror", probe.mirrored), _guide("mirror", a, probe.mirrored)]
        if gap:
            corners = gap_corners(probe)
            strokes += [Stroke("gap", np.array([a, b])), _guide("gap", *corners)]
        strokes += [_guide("gap", tip * (1.0, 1.0, 0.0), tip) for tip in raised_tips]
        visible = tuple(
            stroke for stroke in strokes if np.ptp(stroke.points, axis=0).max() > ALIGNED * longer
        )
        return cls(visible, parallelogram, HEAD_LENGTH * longer)

    def rods(self) -> Iterator[Rod]:
        """The strokes with thickness."""
        for stroke in self.strokes:
            points = stroke.points
            radius = self.head_length * (0.04 if stroke.is_guide else 0.1)
            if stroke.is_arrow:
                tip = points[-1]
                size = min(self.head_length, float(length(tip)) / 2)
                neck = tip - unit(tip) * size
                yield Rod(stroke.part, neck, tip, size * 0.32, is_cone=True)
                points = np.array([points[0], neck])
                # The projection lies along b, which would hide it.
                radius *= 1.4 if stroke.part == "projection" else 1.0
            for start, end in pairwise(points):
                if math.dist(start, end) > ALIGNED * self.head_length:
                    yield Rod(stroke.part, start, end, radius)

    def solid(self) -> tuple[Points, Ints, list[Part]]:
        """The figure with thickness: vertices (n, 3), triangles (m, 3) and each triangle's part."""
        pieces: list[tuple[Part, Points, Ints]] = []
        if len(self.parallelogram):
            corners = np.vstack([self.parallelogram[0], self.parallelogram[1, 2]])
            pieces.append(("area", corners, np.array([[0, 1, 2], [0, 2, 3]])))
        pieces += [(rod.part, *_lathe(rod)) for rod in self.rods()]
        if not pieces:
            return np.empty((0, 3)), np.empty((0, 3), dtype=np.intp), []
        firsts = np.cumsum([0] + [len(vertices) for _, vertices, _ in pieces])
        return (
            np.concatenate([vertices for _, vertices, _ in pieces]),
            np.concatenate(
                [piece[2] + first for piece, first in zip(pieces, firsts, strict=False)]
            ),
            [part for part, _, triangles in pieces for _ in triangles],
        )


def drawn_cross(probe: Probe) -> Vec3:
    """a×b with a metre for each m², shortened where that would dwarf a and b."""
    longest = LONGEST_CROSS * float(max(length(probe.a), length(probe.b)))
    return unit(probe.cross) * min(probe.area, longest)


def arc(probe: Probe) -> Points:
    """A polyline (n, 3) from a to b, where the two span a plane."""
    along = unit(probe.a)
    across = unit(np.cross(probe.cross, along))
    angles = np.linspace(0, probe.angle, 2 * math.ceil(probe.angle / ARC_STEP / 2) + 1)[:, None]
    radius = ARC_RADIUS * min(float(length(probe.a)), float(length(probe.b)))
    points: Points = radius * (np.cos(angles) * along + np.sin(angles) * across)
    return points


def gap_corners(probe: Probe) -> Points:
    """The way (4, 3) from a's tip to b's along x, then y, then z."""
    corners: Points = probe.a + np.tri(4, 3, -1) * probe.gap
    return corners


def _arrow(part: Part, tip: Vec3) -> Stroke:
    return Stroke(part, np.array([ORIGIN, tip]), is_arrow=True)


def _guide(part: Part, *points: Vec3) -> Stroke:
    return Stroke(part, np.array(points), is_guide=True)


def _lathe(rod: Rod) -> tuple[Points, Ints]:
    """Closed, with its triangles facing out."""
    _, start, end, radius, is_cone = rod
    axis = unit(end - start)
    side = unit(np.cross(axis, np.eye(3)[np.abs(axis).argmin()]))
    turns = np.linspace(0, 2 * np.pi, SIDES, endpoint=False)[:, None]
    ring = np.cos(turns) * side + np.sin(turns) * np.cross(axis, side)
    here, after = 2 + np.arange(SIDES), 2 + (np.arange(SIDES) + 1) % SIDES
    first, last = np.zeros_like(here), np.ones_like(here)
    vertices = np.vstack([start, end, start + radius * ring])
    faces = [(first, after, here)]
    if not is_cone:
        vertices = np.vstack([vertices, end + radius * ring])
        faces += [(here, after, after + SIDES), (here, after + SIDES, here + SIDES)]
        here, after = here + SIDES, after + SIDES
    faces.append((last, here, after))
    return vertices, np.concatenate([np.stack(face, axis=1) for face in faces])
