"""Who would be seen where, along any bearings from one guard."""

from copy import copy
from dataclasses import dataclass, field, replace
from enum import IntFlag

import numpy as np

from ..movement.body import Body
from ..numerics.arrays import UP, Floats, Ints, Points, transformed
from ..perception.gazes import Gazes, level_axes
from ..perception.underfoot import underfoot
from ..world.facets import column_cross, column_dot
from ..world.geometry import Geometry, Piece
from ..world.level import AnimatedLevel
from .balconies import balconies
from .ground import ground_along, undersides, within_reach
from .hiding import hidden_stretches, limit_crossings, outside, union
from .slices import CRUMB, SLICE_STRIDE, Lines, Slicer, stretches

# A surface this near to a point is the one that the point is on.
ON_SURFACE = 1e-3  # metres
# A gaze whose forward sinks by more than this hangs from a surface at its eye; others stand on it.
LOOKING_DOWN = -0.1
FAR_BELOW = 1e5  # metres
OUT_OF_RANGE = 2.0  # radii


class Seen(IntFlag):
    STANDING = 1
    CROUCHING = 2
    ALWAYS = 3


@dataclass(frozen=True)
class Stances:
    """The target that a sector is drawn for."""

    sight_height: float  # metres above its feet, standing
    body: Body = field(default_factory=Body)

    def for_height(self, height: float) -> "Stances":
        """For a target that is no taller than this."""
        return self if height >= self.sight_height else Stances(height, self.body)

    @property
    def heights(self) -> dict[Seen, float]:
        standing, crouching = self.body.heights_seen(self.sight_height)
        return {Seen.STANDING: standing, Seen.CROUCHING: crouching}


class SectorProfiles:
    """The level round one gaze, moved so that the gaze has radius 1 and faces +X from the origin.

    `feet` is the height of the ground if there is no floor under the eye.
    """

    def __init__(self, gaze: Gazes, level: AnimatedLevel, stances: Stances, feet: float) -> None:
        eye, radius = gaze.eyes[0], float(gaze.radius[0])
        turn = np.ascontiguousarray(level_axes(gaze.headings[0]).T)
        self._to_world = np.eye(4)
        self._to_world[:3, :3], self._to_world[:3, 3] = turn * radius, eye
        self.gaze = replace(
            gaze,
            eyes=np.zeros((1, 3)),
            forwards=gaze.forwards @ turn,
            radius=np.ones(1),
            inner_radius=gaze.inner_radius / radius,
        )
        self.half_span = _half_span(self.gaze)

        eye_level = ON_SURFACE if gaze.forwards[0, 2] > LOOKING_DOWN else -ON_SURFACE
        top = eye + UP * eye_level
        drop = float(level.first_hit(top, (top - UP * FAR_BELOW)[None]).fractions[0])
        self.floor_height = float(top[2] - drop * FAR_BELOW) if np.isfinite(drop) else feet
        self._void = (self.floor_height - eye[2]) / radius
        self._eye_level, self._step = eye_level / radius, stances.body.step_height / radius
        self._heights = {seen: height / radius for seen, height in stances.heights.items()}

        near = self._surroundings(level)
        local = ((near.triangles - eye).reshape(-1, 3) @ (turn / radius)).reshape(-1, 3, 3)
        # (axis, corner, n), as `Slicer` takes them.
        corners = np.ascontiguousarray(local.transpose(2, 1, 0))
        normals = column_cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        floor = normals[2] ** 2 > np.cos(stances.body.max_slope) ** 2 * column_dot(normals, normals)
        raised = corners[2].min(axis=0) > self._void + self._step
        floor &= ~(raised & undersides(floor, normals[2] > 0, corners[2].max(axis=0), near.pieces))
        self._level, self._near, self._corners, self._body = level, near, corners, stances.body
        lows, highs = self._bounds = corners.min(axis=1), corners.max(axis=1)
        gaps = np.maximum(np.maximum(lows[:2], -highs[:2]), 0)
        in_range = gaps[0] ** 2 + gaps[1] ** 2 < 1
        self._floors, self._walls = floor & in_range, near.opaque & gaze.occlusion[0] & in_range
        rows = self._floors.nonzero()[0]
        rows = rows[within_reach(lows[:, rows], highs[:, rows], self._eye_level, self._step)]
        self._reached = rows
        self._lay_on(rows, self._void)

    @property
    def has_floors_overhead(self) -> bool:
        return bool((self._bounds[0][2, self._floors] > self._eye_level).any())

    def by_storey(self) -> list["SectorProfiles"]:
        """For its own floor, and then for each balcony over that."""
        lowest = max(self.floor_height + self._body.height, self._to_world[2, 3])
        upstairs = balconies(self._near, self._floors, lowest, self._body, self._level)
        if not upstairs:
            return [self]
        own, *others = (copy(self) for _ in range(len(upstairs) + 1))
        own._lay_on(np.setdiff1d(self._reached, np.concatenate(upstairs)), self._void)
        for other, rows in zip(others, upstairs, strict=True):
            other._void, other._eye_level = OUT_OF_RANGE, np.inf
            other._lay_on(rows, 0.0)
        return [own, *others]

    def _lay_on(self, rows: Ints, height: float) -> None:
        """Keeps these floors, and the walls between the eye and targets on them or at `height`."""
        (lows, highs), near = self._bounds, self._near
        floor = np.zeros_like(self._floors)
        floor[rows] = True
        bottom = min(lows[2, rows].min(initial=height) + min(self._heights.values()), 0.0)
        top = max(highs[2, rows].max(initial=height) + max(self._heights.values()), 0.0)
        opaque = self._walls & (lows[2] <= top) & (highs[2] >= bottom)
        kept = (floor | opaque).nonzero()[0]
        self._floor, self._opaque = floor[kept], opaque[kept]
        table = [*(surface.concealment for surface in near.surface_table), 0.0]  # UNTAGGED is last
        concealment = np.take(table, near.surfaces[kept]) * self._floor
        self._ranges = set(np.unique(1 - concealment[concealment > 0]).tolist())
        self.slicer = Slicer(self._corners.take(kept, axis=2))

    def _surroundings(self, level: AnimatedLevel) -> Geometry:
        """All that lies in the box round the sector, or under it."""
        bearings = np.linspace(-self.half_span, self.half_span, 33)
        # 1% covers the bulge of the rim between two of these points.
        rim = self.to_world(bearings, np.array([[0.0], [1.01]]), np.array([[0.0], [1.0]]))
        low, high = rim.min(axis=(0, 1)) - UP * FAR_BELOW, rim.max(axis=(0, 1))
        near = level.fixed.only(level.fixed.solid_blockers.near(low, high))
        if level.has_movers:
            near = near.joined(level.moving().within(low, high))
        return near

    def to_world(self, bearings: Floats, reach: Floats, height: Floats) -> Points:
        """Points on slices as world positions (..., 3)."""
        points = _on_slices(bearings, reach, height)
        return transformed(self._to_world, points.reshape(-1, 3)).reshape(points.shape)

    def corner_bearings(self) -> Floats:
        """The bearings, ascending, of the corners at which what is seen can change abruptly."""
        x, y, z = self.slicer.corners
        flush = self._floor & (np.abs(z - self._void) < CRUMB).all(axis=0) & (not self._ranges)
        bearings = self.slicer.bearings[~flush & (x * x + y * y < 1)]
        inside: Floats = np.sort(bearings[np.abs(bearings) < self.half_span])
        return inside

    def along(self, bearings: Floats, climb: bool = True) -> Lines:
        """The stretches of ground on which a target is seen, in order and labelled with `Seen`.

        Without `climb`, floors above the eye are left out.
        """
        lines = self.slicer.cut(bearings)
        floor, opaque = self._floor[lines.labels], self._opaque[lines.labels]
        high = floor & (lines.height[0] > self._eye_level)
        ground = ground_along(lines[floor & ~high], len(bearings), self._void)
        # Where floors differ in concealment, the answer can change at the rim of any of them.
        rims = lines[floor].keys.ravel() if self._ranges else np.zeros(0)
        pieces = self._seen_on(ground, lines[opaque], bearings, rims)
        if not (climb and high.any()):
            return pieces
        # Floors above the eye fill in where the one below is hidden or buried, as under stairs.
        ground = ground_along(lines[high], len(bearings), OUT_OF_RANGE)
        opaque &= np.bincount(lines.slices[high], minlength=len(bearings))[lines.slices] > 0
        walls = lines[opaque & (lines.height.max(axis=0) >= self._eye_level)]
        lower, upper, _ = pieces.overlaid(self._seen_on(ground, walls, bearings, rims))
        buried = upper.height[0] - lower.height[0] < self._heights[Seen.STANDING]
        pieces = Lines.joined(lower, upper)[np.arange(len(lower)) + len(lower) * buried]
        return pieces.merged(pieces.run_on & (pieces.labels[1:] == pieces.labels[:-1]))

    def _seen_on(self, ground: Lines, walls: Lines, bearings: Floats, rims: Floats) -> Lines:
        """Cuts `ground` wherever the answer may change, and asks at the middle of each stretch."""
        keys, hidden = [ground.keys.ravel(), rims], {}
        for stance, height in self._heights.items():
            targets = replace(ground, height=ground.height + height)
            hidden[stance] = union(hidden_stretches(walls, targets))
            keys += hidden[stance], limit_crossings(self.gaze, bearings, targets, self._ranges)
        slices, reach = stretches(np.concatenate(keys))
        middle = reach.mean(axis=0)
        middle_keys = middle + SLICE_STRIDE * slices
        under = np.searchsorted(ground.keys[0], middle_keys) - 1
        pieces = ground[under].between(reach)

        seen, ranges = np.zeros(len(pieces), dtype=np.intp), np.ones(len(pieces))
        if self._ranges:
            feet = self.to_world(bearings[slices], middle, pieces.height.mean(axis=0))
            ranges -= underfoot(self._level, "concealment", feet)
        for stance, height in self._heights.items():
            rows = outside(hidden[stance], middle_keys).nonzero()[0]
            points = _on_slices(
                bearings[slices[rows]], middle[rows], pieces.height.mean(axis=0)[rows] + height
            )
            seen[rows[self.gaze.contains(points, ranges[rows])]] |= int(stance)
        pieces = replace(pieces, labels=seen)
        pieces = pieces.merged((under[1:] == under[:-1]) & (seen[1:] == seen[:-1]))
        return pieces[pieces.labels > 0]


def movers_near(level: AnimatedLevel, gaze: Gazes) -> tuple[Piece, ...]:
    """The moving pieces, at their first pose, that are within reach of one gaze or its floor."""
    if not level.has_movers:
        return ()
    reach = gaze.radius[0] + UP * FAR_BELOW
    near = np.unique(level.moving().within(gaze.eyes[0] - reach, gaze.eyes[0] + reach).pieces)
    return tuple(level.poses[0][piece] for piece in near)


def _on_slices(bearings: Floats, reach: Floats, height: Floats) -> Points:
    x = reach * np.cos(bearings)
    points = np.empty((*x.shape, 3))
    points[..., 0], points[..., 1], points[..., 2] = x, reach * np.sin(bearings), height
    return points


def _half_span(gaze: Gazes) -> float:
    """The greatest bearing at which anything is inside."""
    half, level = float(gaze.angle[0]) / 2, float(gaze.forwards[0, 0])
    if not gaze.cone[0]:
        return min(half, np.pi)
    if half >= np.pi / 2 or np.sin(half) >= level:
        return np.pi
    return float(np.arcsin(np.sin(half) / level))
