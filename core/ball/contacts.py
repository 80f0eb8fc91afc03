"""The triangles near a ball: which it touches, and how long it can go before that changes."""

import math
from dataclasses import dataclass

import numpy as np

from ..numerics.arrays import Bools, Floats, Ints, Points, Vec3, dot, length, unit
from ..numerics.triangles import area_normals

# All in radii.
TOUCH = 1e-4  # a ball this near touches
NEAR = 0.1  # contacts are listed up to this gap
SINK = 0.005  # how far a step may run into an edge, which a ball would only ever creep up to
ROUND_AN_EDGE = 1 / 8  # the longest step
PAST_A_FACE = 1e-3
# A contact that rises less over a nearer one's plane is a seam of the same surface.
SEAM = 1e-5

SLIP = 1e-3  # m/s. A smaller difference between two speeds is float32 rounding
FIXED = -1  # in place of a mover's number
AT_REST: Vec3 = np.zeros(3)
AT_REST.flags.writeable = False


@dataclass(frozen=True, eq=False)
class Contact:
    normal: Vec3  # towards the ball's centre
    gap: float  # negative where the ball is sunk in
    on_face: bool  # else on an edge or a corner
    triangle: int
    mover: int
    velocity: Vec3  # of the point that the ball would touch

    @property
    def drives(self) -> bool:
        """Whether it is moving towards the ball."""
        return self.mover != FIXED and bool(self.velocity @ self.normal > SLIP)


class Triangles:
    """Triangles (n, 3, 3), prepared so that one matrix product places a point against them all."""

    def __init__(self, corners: Floats, movers: Ints, velocities: Floats | None = None) -> None:
        normals = unit(area_normals(corners))
        whole = normals.any(axis=1)
        corners, normals, self.movers = corners[whole], normals[whole], movers[whole]
        self.velocities = None if velocities is None else velocities[whole]  # of the corners
        edges = corners[:, [1, 2, 0]] - corners
        self.normals, self.lengths, self.alongs = normals, length(edges), unit(edges)
        self.inwards = np.cross(normals[:, None], self.alongs)
        axes = np.concatenate([self.inwards, self.alongs, normals[:, None]], axis=1)
        self._axes = axes.reshape(-1, 3)
        self._origins = dot(axes, corners[:, [0, 1, 2, 0, 1, 2, 0]])
        self._rows = np.arange(len(corners))

    def around(self, centre: Vec3, radius: float) -> "Surroundings":
        places = (self._axes @ centre).reshape(-1, 7) - self._origins
        insides, alongs, heights = places[:, :3], places[:, 3:6], places[:, 6]
        beyonds = alongs - np.minimum(np.maximum(alongs, 0.0), self.lengths)
        edges = (insides * insides + beyonds * beyonds).argmin(axis=1)
        nearest, on_face = (self._rows, edges), insides.min(axis=1) >= 0
        aside = (
            insides[nearest][:, None] * self.inwards[nearest]
            + beyonds[nearest][:, None] * self.alongs[nearest]
        )
        offsets = heights[:, None] * self.normals + aside * ~on_face[:, None]
        distances = np.maximum(length(offsets), 1e-300)
        normals = offsets / distances[:, None]
        gaps, velocities = distances - radius, None
        if self.velocities is not None:
            # The nearest point's distance from an edge weighs the corner across from it.
            weights = ((insides - dot(self.inwards, offsets[:, None])) * self.lengths)[:, [1, 2, 0]]
            weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1e-300)
            velocities = np.einsum("nc,nci->ni", weights, self.velocities)
        return Surroundings(self, radius, places, edges, on_face, gaps, normals, velocities)


@dataclass(frozen=True, eq=False)
class Surroundings:
    """Each of n triangles, as seen from a ball."""

    triangles: Triangles
    radius: float
    places: Floats  # (n, 7): the centre inside each edge, along each edge, and over the plane
    edges: Ints  # (n,), the nearest
    on_face: Bools
    gaps: Floats
    normals: Points
    velocities: Points | None  # of the nearest points, if anything moves

    def contacts(self) -> list[Contact]:
        """The nearest first, and one for each surface, however many triangles it has."""
        radius, found = self.radius, []
        near = (self.gaps < NEAR * radius).nonzero()[0]
        near = near[self.gaps[near].argsort()]
        while len(near):
            first, near = int(near[0]), near[1:]
            gap, normal = float(self.gaps[first]), self.normals[first]
            on_face, mover = bool(self.on_face[first]), int(self.triangles.movers[first])
            velocity = AT_REST if self.velocities is None else self.velocities[first]
            found.append(Contact(normal, gap, on_face, first, mover, velocity))
            if len(near):
                rises = radius + gap - (radius + self.gaps[near]) * (self.normals[near] @ normal)
                near = near[rises > SEAM * radius]
        return found

    def free_time(self, resting: list[Contact], velocity: Vec3, acceleration: Vec3) -> float:
        """How long the ball surely meets nothing new, and stays on what it is `resting` on.

        This is conservative advancement: a triangle lies wholly behind the plane through its
        nearest point, and in its own plane, so the ball must reach both before it can touch it.
        `acceleration` includes drag, so it only fades.
        """
        radius, heights, count = self.radius, self.places[:, 6], len(self.gaps)
        slack = TOUCH * radius / 2
        to_planes = np.abs(heights) - radius + slack
        limits = [
            (self.normals, np.maximum(self.gaps, 0) + np.where(self.on_face, slack, SINK * radius)),
            (self.triangles.normals * np.sign(heights)[:, None], np.maximum(to_planes, 0.0)),
            *map(self._rim, resting),
        ]
        normals, rooms = map(np.concatenate, zip(*limits, strict=True))
        speeds = normals @ velocity
        if self.velocities is not None:
            rims = zip(limits[2:], resting, strict=True)
            speeds -= np.concatenate(
                [
                    *(self._advancing(planes) for planes, _ in limits[:2]),
                    *(planes @ contact.velocity for (planes, _), contact in rims),
                ]
            )
        times = closing_times(rooms, speeds, -(normals @ acceleration))
        meetings = np.maximum(times[:count], times[count : 2 * count] * (to_planes > 0))
        return float(min(meetings.min(initial=math.inf), times[2 * count :].min(initial=math.inf)))

    def _advancing(self, normals: Points) -> Floats:
        """Each triangle's speed along a normal. From afar, its fastest corner may arrive first."""
        assert self.velocities is not None and self.triangles.velocities is not None
        fastest = dot(self.triangles.velocities, normals[:, None]).max(axis=1)
        return np.where(self.gaps < NEAR * self.radius, dot(self.velocities, normals), fastest)

    def _rim(self, contact: Contact) -> tuple[Points, Floats]:
        """Planes that bound where `contact` holds, as inward normals and the room to each."""
        triangles, row = self.triangles, contact.triangle
        if contact.on_face:
            return triangles.inwards[row], self.places[row, :3] + PAST_A_FACE * self.radius
        edge = self.edges[row]
        along, done = triangles.alongs[row, edge], self.places[row, 3 + edge]
        across, left = cross(contact.normal, along), triangles.lengths[row, edge] - done
        rooms = np.array([0.0, 0.0, done, left] if min(done, left) > 0 else [0.0] * 4)
        return np.array([across, -across, along, -along]), rooms + ROUND_AN_EDGE * self.radius


def closing_times(rooms: Floats, speeds: Floats, pulls: Floats) -> Floats:
    """The least time in which gaps close that open at `speeds`, less `pulls` a second at most."""
    pulls = np.maximum(pulls, 1e-12)
    roots = np.sqrt(speeds * speeds + 2 * pulls * rooms)
    # Two forms of one root, each exact where the other cancels.
    return np.where(
        speeds < 0, 2 * rooms / np.maximum(roots - speeds, 1e-300), (speeds + roots) / pulls
    )


def cross(first: Vec3, second: Vec3) -> Vec3:
    """For one pair, ten times quicker than numpy's."""
    (a, b, c), (x, y, z) = first.tolist(), second.tolist()
    return np.array([b * z - c * y, c * x - a * z, a * y - b * x])


def allowed(vector: Vec3, normals: list[Vec3]) -> Vec3:
    """The nearest vector to `vector` that points into none of the planes with these `normals`."""
    noise = -1e-9 * math.sqrt(vector @ vector)

    def is_free(candidate: Vec3) -> bool:
        return all(candidate @ normal >= noise for normal in normals)

    if is_free(vector):
        return vector
    for normal in normals:
        if (into := vector @ normal) < 0 and is_free(along := vector - into * normal):
            return np.asarray(along)
    best = np.zeros(3)
    for index, first in enumerate(normals):
        for second in normals[:index]:
            crease = cross(first, second)
            along = crease * (vector @ crease) / max(float(crease @ crease), 1e-300)
            if along @ along > best @ best and is_free(along):
                best = along
    return best
