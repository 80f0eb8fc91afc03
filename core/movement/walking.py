"""Bodies on foot: they keep to the floor, take stairs and ramps, and slide along walls."""

import numpy as np

from ..errors import EncounterError
from ..numerics.arrays import Bools, Floats, Ints, Points, dot, length
from ..numerics.groups import greatest_of_each
from ..world.level import AnimatedLevel
from ..world.nearby import FIXED, Pairs, triangles_around
from .body import Body
from .contacts import floor_weights, gaps_to_axis, nearest_rim_points
from .timestep import STEP

STRIDE = 1 / 3  # of the radius: the longest move tested at once, too short to cross a wall
FOOT = 1 / 3  # of the radius: how far it stands past a floor's rim, which bridges cracks
MAX_STRIDES = 50  # in one step; a faster body is slowed to this
PUSH_ROUNDS = 4  # a right-angled corner takes two
TOUCH = 1e-3  # metres of overlap with a wall that count as touching it
UPRIGHT = 1e-3  # a normal with less than this along Z is a wall's, whatever the slope limit
SEAM = 1e-9  # share of a triangle by which rounding may put a point on its edge outside it


class Ground:
    """A level as one kind of body meets it."""

    def __init__(self, level: AnimatedLevel, body: Body) -> None:
        if not (body.radius > 0 and body.height > 0):
            raise EncounterError("The player has no size: raise its radius and height above 0")
        self.level = level
        self.body = body
        self._reach = body.radius * (1 + 2 * STRIDE)

    def floors(
        self, points: Points, below: float, above: float, pose: int = 0
    ) -> tuple[Ints, Floats]:
        """Every floor from `below` under each point (n, 3) to `above` over it: rows and heights."""
        pairs = triangles_around(self.level, points, 0.0, below, above, pose)
        pairs = _floors_among(pairs, self.body.max_slope)
        rises, weights = _rises(pairs, points)
        found = (weights.min(axis=1) >= -SEAM) & (rises >= -below) & (rises <= above)
        return pairs.rows[found], (rises + points[pairs.rows, 2])[found]

    def floor_under(self, point: Points, below: float, above: float) -> float | None:
        """The height of the highest such floor at one point (3,), as the level starts."""
        heights = self.floors(point[None], below, above, int(self.level.pose_at(0.0)))[1]
        return float(heights.max()) if len(heights) else None

    def overlaps(self, feet: Points, height: float, pose: int) -> Floats:
        """How deep (n,) each body, `height` tall, is inside walls and ceilings."""
        pairs = triangles_around(self.level, feet, self.body.radius, 0.0, height, pose)
        gaps = gaps_to_axis(_relative(pairs, feet), pairs.normals, *self._axis(height))
        depths = np.zeros(len(feet))
        np.maximum.at(depths, pairs.rows, self.body.radius - length(gaps))
        return depths

    def stride(
        self, feet: Points, moves: Floats, grounded: Bools, slopes: Floats, height: float, pose: int
    ) -> tuple[Points, Bools, Ints]:
        """One short move (n, 2). Returns the feet, who has a floor, and the mover under each.

        A body that is not `grounded` keeps its height until it comes to a floor. `slopes`
        (n,) is the steepest that each one climbs.
        """
        goals = feet.copy()
        goals[:, :2] += moves
        body = self.body
        pairs = triangles_around(self.level, goals, self._reach, body.step_height, height, pose)
        rows, normals, depths = self._walls(pairs, goals, slopes, height)
        ends = goals.copy()
        for _ in range(PUSH_ROUNDS):
            left = depths - dot(normals, (ends - goals)[rows, :2])
            if left.max(initial=0.0) < SEAM:
                break
            deepest = greatest_of_each(rows, left)
            ends[rows[deepest], :2] += normals[deepest] * np.maximum(left[deepest, None], 0.0)
        standing, movers = self._settle(_floors_among(pairs, slopes[pairs.rows]), ends, grounded)

        refused = grounded & ~standing
        left = depths - dot(normals, (ends - goals)[rows, :2])
        if left.max(initial=0.0) > TOUCH:
            # Wedged. One that began inside a wall may still move, but no deeper.
            wedged = np.unique(rows[left > TOUCH])
            both = self.overlaps(np.concatenate([feet[wedged], ends[wedged]]), height, pose)
            before, after = both.reshape(2, -1)
            refused[wedged] |= after > np.maximum(before, TOUCH)
        ends[refused] = feet[refused]
        return ends, standing, movers

    def _axis(self, height: float) -> tuple[float, float]:
        """The capsule's axis. Its lower end is lifted clear of anything that it can step on."""
        high = max(height - self.body.radius, height / 2)
        return min(self.body.step_height + self.body.radius, high), high

    def _walls(
        self, pairs: Pairs, feet: Points, slopes: Floats, height: float
    ) -> tuple[Ints, Floats, Floats]:
        """Each wall as a line on the ground: its body, its normal (w, 2), and the way out."""
        radius = self.body.radius
        low, high = self._axis(height)
        corners = _relative(pairs, feet)
        tall = corners[..., 2].max(axis=1) > low - radius
        if not tall.any():
            return pairs.rows[:0], np.zeros((0, 2)), np.zeros(0)
        gaps = gaps_to_axis(corners[tall], pairs.normals[tall], low, high)
        sideways, room = length(gaps[:, :2]), radius**2 - gaps[:, 2] ** 2
        beside = (sideways > SEAM) & (room > 0)
        rows, gaps, sideways = pairs.rows[tall][beside], gaps[beside], sideways[beside]
        widths = np.sqrt(room[beside])
        # The legs narrow, or the second stair ahead would stop it on a steep flight.
        legs = np.maximum((low - gaps[:, 2]) / (2 * np.tan(slopes[rows]) + SEAM), radius / 2)
        depths = np.where(gaps[:, 2] > TOUCH, np.minimum(widths, legs), widths) - sideways
        return rows, gaps[:, :2] / sideways[:, None], depths

    def _settle(self, floors: Pairs, feet: Points, grounded: Bools) -> tuple[Bools, Ints]:
        """Puts `feet` on the floor, in place. Returns who found one, and the mover under each."""
        step = self.body.step_height + TOUCH
        standing, movers = np.zeros(len(feet), dtype=bool), np.full(len(feet), FIXED)
        rises, weights = _rises(floors, feet)
        under = np.flatnonzero((weights.min(axis=1) >= -SEAM) & (np.abs(rises) <= step))
        best = under[greatest_of_each(floors.rows[under], rises[under])]
        rows = floors.rows[best]
        feet[rows, 2] += rises[best]
        standing[rows], movers[rows] = True, floors.movers[best]

        past_rim = grounded & ~standing
        if past_rim.any():
            floors = floors[past_rim[floors.rows]]
            rims = nearest_rim_points(_relative(floors, feet))
            distances = length(rims[:, :2])
            level = np.flatnonzero(np.abs(rims[:, 2]) <= step)
            best = level[greatest_of_each(floors.rows[level], -distances[level])]
            foot, rows = FOOT * self.body.radius, floors.rows[best]
            rims[best, :2] *= 1 - foot / np.maximum(distances[best, None], foot)
            feet[rows] += rims[best]
            standing[rows], movers[rows] = True, floors.movers[best]
        return standing, movers


class Walkers:
    """n bodies on one ground, from step to step."""

    def __init__(self, ground: Ground, feet: Points) -> None:
        self.ground = ground
        self.feet = feet.astype(float)  # (n, 3)
        self.slopes = np.full(len(feet), ground.body.max_slope)  # the steepest that each climbs
        self._grounded = np.zeros(len(feet), dtype=bool)
        self._riding = np.full(len(feet), FIXED)

    def place(self, who: Ints, feet: Points) -> None:
        self.feet[who], self._grounded[who], self._riding[who] = feet, False, FIXED

    def walk(self, who: Ints, moves: Floats, time: float, height: float) -> None:
        """Moves the bodies `who` (m,) by as much of `moves` (m, 2) as the level lets them."""
        level = self.ground.level
        before, pose = level.pose_at([time - STEP, time]).tolist() if level.has_movers else (0, 0)
        unplaced = who[~self._grounded[who]]
        if len(unplaced):
            # Finds the floor first, so that even a first move cannot go over its rim.
            self._stride(unplaced, np.zeros((len(unplaced), 2)), height, before)
        if pose != before:
            self._ride(who[self._riding[who] != FIXED], before, pose)
        longest, distances = STRIDE * self.ground.body.radius, length(moves)
        counts = np.maximum(np.ceil(distances / longest), 1)
        strides = moves / counts[:, None]
        for done in range(min(int(counts.max(initial=0)), MAX_STRIDES)):
            going = counts > done
            self._stride(who[going], strides[going], height, pose)

    def drop(self, who: Ints) -> None:
        """Lets those who stand past the rim of a ledge down, by up to their own height."""
        for one in who.tolist():
            floor = self.ground.floor_under(self.feet[one], self.ground.body.height, TOUCH)
            if floor is not None:
                self.feet[one, 2] = floor

    def _stride(self, who: Ints, moves: Floats, height: float, pose: int) -> None:
        self.feet[who], self._grounded[who], self._riding[who] = self.ground.stride(
            self.feet[who], moves, self._grounded[who], self.slopes[who], height, pose
        )

    def _ride(self, riders: Ints, *poses: int) -> None:
        """Carries those who stand on a platform along with it."""
        if not len(riders):
            return
        before, after = (self.ground.level.moving(one).triangles for one in poses)
        if len(before) == len(after):
            under = self._riding[riders]
            weights = floor_weights(before[under] - self.feet[riders, None])
            self.feet[riders] += np.einsum("pc,pci->pi", weights, after[under] - before[under])


def _floors_among(pairs: Pairs, slopes: Floats | float) -> Pairs:
    return pairs[np.abs(pairs.normals[:, 2]) >= np.maximum(np.cos(slopes), UPRIGHT)]


def _relative(pairs: Pairs, feet: Points) -> Floats:
    corners: Floats = pairs.corners - feet.take(pairs.rows, axis=0)[:, None]
    return corners


def _rises(floors: Pairs, feet: Points) -> tuple[Floats, Floats]:
    """How far (p,) each floor's plane is above the feet, and its `floor_weights` there."""
    corners = _relative(floors, feet)
    weights = floor_weights(corners)
    return dot(weights, corners[..., 2]), weights
