"""A trail as a skinned mesh, which game engines can play.

Its joints fly the missile's path, each a little later than the one before, and only move: they
never turn. So the mesh is three crossed ribbons, which look as wide from any side and have no
area while the joints are in one place, before the launch and after the impact.
"""

import math
from dataclasses import dataclass

import numpy as np

from ...errors import EncounterError
from ...numerics.arrays import Floats, Ints, Points, length, unit
from ...numerics.polylines import segment_lengths
from ...numerics.rotations import turn_about
from ..paths.flights import Flight

MAX_JOINT_KEYS = 3_000_000  # in one volley; Blender needs about 400 bytes for each
FEWEST_SPANS = 4
MOST_SPANS = 48
# The skin bends smoothly from joint to joint, so one span does the work of many straight pieces.
PIECES_A_SPAN = 4
KEYS_A_SPAN = 2
RINGS_A_SPAN = 4
# Askew, so that no ribbon lies edge-on to an axis view or in the plane of a level arc.
RIBBON_DIRECTIONS = turn_about(np.array([0.5, 0.3, 0.4]))
OPEN_AT, WIDEST_AT = 0.02, 0.08  # shares of the trail's length, from the nozzle
MOST_CLEAR = 0.5
TURN_A_PIECE = 0.2  # radians; a straight piece then cuts an arc by 0.5% of its radius
JOINT_SPACING = 1.0  # of the rest pose, in widths


@dataclass(frozen=True, eq=False)
class TrailMesh:
    vertices: Points  # (v, 3), in the rest pose
    quads: Ints  # (q, 4)
    uvs: Floats  # (v, 2): from head to tail, and across
    weights: Floats  # (v, joints), at most three to a vertex


@dataclass(frozen=True)
class Trail:
    """What all trails of a volley share."""

    duration: float  # seconds by which the tail follows the head
    spans: int
    width: float
    clear: float = 0.0  # the share of its length that lies within the projectile, and is not shown

    @classmethod
    def behind(
        cls, flights: list[Flight], share: float, width: float, nozzle: float = 0.0
    ) -> "Trail":
        """A trail that covers `share` of the longest flight, and opens `nozzle` metres back."""
        longest = max(float(flight.times[-1] - flight.times[0]) for flight in flights)
        spans = math.ceil(share * max(flight.detail for flight in flights) / PIECES_A_SPAN)
        slowest = min(float(segment_lengths(f.points).sum() / np.ptp(f.times)) for f in flights)
        clear = nozzle / max(slowest * share * longest, nozzle / MOST_CLEAR) if nozzle else 0.0
        spans = min(max(spans, FEWEST_SPANS), MOST_SPANS)
        # Rounded, so that a small change to the flights needs no new mesh.
        trail = cls(share * longest, spans, width, math.ceil(clear * 100) / 100)
        if sum(map(trail.key_count, flights)) > MAX_JOINT_KEYS:
            raise EncounterError(
                f"The trails need more than {MAX_JOINT_KEYS:,} keys:"
                " lower Count or Turns, or turn Trails off"
            )
        return trail

    @property
    def places(self) -> Floats:
        """Each joint's share (spans + 2,) of the way from head to tail."""
        return np.clip((np.arange(self.spans + 2) - 0.5) / self.spans, 0.0, 1.0)

    @property
    def rest_joints(self) -> Points:
        return np.outer(self.places, (0.0, JOINT_SPACING * self.width * self.spans, 0.0))

    def mesh(self) -> TrailMesh:
        # A ring on the projectile's origin, one on its nozzle, and one where the ribbon has opened.
        rings = np.linspace(0.0, 1.0, self.spans * RINGS_A_SPAN + 1)
        along = np.concatenate([[0.0, 0.0, OPEN_AT], rings[rings > OPEN_AT]])
        weights = self._weights(np.append(0.0, self.clear + (1.0 - self.clear) * along[1:]))
        widths = (
            self.width * np.interp(along, (0, OPEN_AT, WIDEST_AT), (0, 0.5, 1)) * (1.0 - along**1.5)
        )
        across = np.array([0.0, 0.5, 1.0])
        # Vertices are ordered by ribbon, by ring, and across the ribbon.
        reach = np.einsum("r,a,bx->brax", widths, across - 0.5, RIBBON_DIRECTIONS)
        vertices = (weights @ self.rest_joints)[:, None] + reach
        index = np.arange(vertices.size // 3).reshape(vertices.shape[:3])
        corners = index[:, :-1, :-1], index[:, :-1, 1:], index[:, 1:, 1:], index[:, 1:, :-1]
        _, ring, side = np.unravel_index(index.ravel(), index.shape)
        return TrailMesh(
            vertices.reshape(-1, 3),
            np.stack(corners, axis=-1).reshape(-1, 4),
            np.column_stack([along[ring], across[side]]),
            weights[ring],
        )

    def joint_keys(self, flight: Flight) -> list[tuple[Floats, Points]]:
        """For each joint from head to tail, times (k,) and its positions (k, 3) then."""
        launch, hit, span = flight.times[0], flight.times[-1], self.duration / self.spans
        times = np.linspace(launch, hit, self._pieces(flight) + 1)
        # The skin cuts the corners between joints, so the inner ones fly wide by as much.
        reach = np.minimum(np.minimum(times - launch, hit - times), span / 2)
        behind, here, ahead = flight.at(times + np.outer((-1, 0, 1), reach))
        wide = 2.0 * here - (behind + ahead) / 2.0
        inner = [(times + place * self.duration, wide) for place in self.places[1:-1]]
        return [(flight.times, flight.points), *inner, (times + self.duration, here)]

    def key_count(self, flight: Flight) -> int:
        return self.spans * self._pieces(flight)

    def _pieces(self, flight: Flight) -> int:
        spans = self.spans * float(flight.times[-1] - flight.times[0]) / self.duration
        return min(math.ceil(KEYS_A_SPAN * spans), len(flight.times) - 1)

    def _weights(self, along: Floats) -> Floats:
        """The quadratic B-spline (rings, joints) that starts on the head and ends on the tail."""
        span = np.minimum((along * self.spans).astype(np.intp), self.spans - 1)
        share, ring = along * self.spans - span, np.arange(len(along))
        before = (1.0 - share) ** 2 * np.where(span == 0, 1.0, 0.5)
        after = share**2 * np.where(span == self.spans - 1, 1.0, 0.5)
        weights = np.zeros((len(along), self.spans + 2))
        weights[ring, span], weights[ring, span + 2] = before, after
        weights[ring, span + 1] = 1.0 - before - after
        return weights


def flight_through(times: Floats, points: Points) -> Flight:
    """As much of a flight as a trail needs, from a missile's keys."""
    turned = length(np.diff(unit(np.diff(points, axis=0)), axis=0)).sum()
    unturned = np.tile((1.0, 0.0, 0.0, 0.0), (len(times), 1))
    return Flight(times, points, unturned, float(turned) / TURN_A_PIECE)
