"""The rules of one short move: bodies keep to the floor, take stairs, and slide along walls."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from ..errors import EncounterError
from ..numerics.arrays import Bools, Floats, Ints, Points, Vec3, dot, length, turned, unit
from ..numerics.groups import greatest_of_each
from ..numerics.tolerances import ON_EDGE, TOUCH, UPRIGHT
from ..world.geometry import Geometry
from ..world.level import AnimatedLevel
from ..world.nearby import FIXED, Pairs, triangles_around
from .body import Body
from .contacts import gaps_to_axis
from .footing import HELD_BACK, NO_FLOOR, ON_RIM, Footing, footing, relative, rises_to
from .links import Link
from .slope_filter import felt_height, on_slivers

STRIDE = 1 / 3  # of the radius: the longest move tested at once, too short to cross a wall
PUSH_ROUNDS = 4  # a right-angled corner takes two
LANDING_LOOKS = np.array([0.0, 1.0, 2.0])  # radii past a ledge at which it looks for a floor
# A sliver has no face to slide along, so a move on to one is tried again, turned by each of these.
SIDESTEPS = np.radians([35, -35, 70, -70])


@dataclass(frozen=True, eq=False)
class Stride:
    """How a short move ended for n bodies."""

    feet: Points
    standing: Bools
    movers: Ints  # the moving triangle under each, or FIXED
    # On the floor: a ledge held it back. In the air: it bumped its head.
    checked: Bools
    wedged: Bools  # walls or a sliver left no room for the move
    squeezed: Bools  # between walls, whether or not it could move


@dataclass(frozen=True, eq=False)
class _Walls:
    """w contacts, each as a line on the ground."""

    rows: Ints  # the body
    normals: Floats  # (w, 2), the way out; 0 where it is straight above or below
    depths: Floats  # how far out that is; negative for one that is only near
    overhead: Bools


class Ground:
    """A level as one kind of body meets it."""

    def __init__(self, level: AnimatedLevel, body: Body, links: Sequence[Link] = ()) -> None:
        if not (body.radius > 0 and body.height > 0):
            raise EncounterError("The player has no size: raise its radius and height above 0")
        if not body.gravity > 0:
            raise EncounterError("Without gravity a jump never ends: raise Gravity above 0")
        self.level, self.body = level, body
        self.locked_doors: Geometry | None = None  # which only the player meets
        self._reach = body.radius * (1 + 2 * STRIDE)
        self._least_upright = max(np.cos(body.max_slope), UPRIGHT)
        self.links = [  # with their ends on the floor
            replace(link, start=self._end_of(link, link.start), end=self._end_of(link, link.end))
            for link in links
        ]

    def floors(
        self, points: Points, below: float, above: float, pose: int = 0
    ) -> tuple[Ints, Floats]:
        """Every floor from `below` under each point (n, 3) to `above` over it: rows and heights."""
        pairs = self._floors_among(self._around(points, 0.0, below, above, pose))
        rises, inside = rises_to(relative(pairs, points))
        found = inside & (rises >= -below) & (rises <= above)
        return pairs.rows[found], (rises + points[pairs.rows, 2])[found]

    def floor_under(self, point: Points, below: float, above: float) -> float | None:
        """The height of the highest such floor at one point (3,), as the level starts."""
        heights = self.floors(point[None], below, above, int(self.level.pose_at(0.0)))[1]
        return float(heights.max()) if len(heights) else None

    def floor_for(self, point: Vec3) -> float | None:
        """The height at which a body that is put at `point` (3,) stands."""
        if (top := self._top_of_slab(point)) is not None:
            return top
        firm = self.footing(point[None], int(self.level.pose_at(0.0)))
        if firm.firm[0]:
            return float(firm.places[0, 2])
        floor = self.floor_under(point, np.inf, self.body.step)
        # It may be sunk into the floor, like a cube added at the cursor.
        return self.floor_under(point, 0.0, self.body.height) if floor is None else floor

    def lowest_with_headroom(self, heights: list[float]) -> float | None:
        """Of the floors at `heights` over one place. The others may be the undersides of slabs."""
        ranked = pairwise([*sorted(heights), np.inf])
        return next((low for low, high in ranked if high - low >= self.body.height), None)

    def footing(self, feet: Points, pose: int = 0, reach: float = 0.0) -> Footing:
        """What bodies at `feet` (n, 3) stand on, within a step of them. Walls aside.

        A rim is found within their radius, or else within `reach`.
        """
        step, radius = self.body.step + TOUCH, self.body.radius
        pairs = self._around(feet, max(radius, reach), step, step, pose)
        return footing(self._floors_among(pairs), feet, radius, step, step)

    def overlaps(self, feet: Points, height: float, pose: int = 0) -> Floats:
        """How deep (n,) each body, `height` tall, is inside walls and ceilings."""
        return np.asarray(self._depths(feet, height, pose).max(axis=1))

    def pressures(self, feet: Points, height: float, pose: int) -> Floats:
        """The way (n, 2) that a moving wall presses each body which it is in; else 0."""
        pairs = self._around(feet, self.body.radius, 0.0, height, pose)
        walls, ways = (
            self._walls(pairs[pairs.movers != FIXED], feet, height),
            np.zeros((len(feet), 2)),
        )
        deepest = greatest_of_each(walls.rows, walls.depths)
        deepest = deepest[walls.depths[deepest] > TOUCH]
        ways[walls.rows[deepest]] = walls.normals[deepest]
        return ways

    @cached_property
    def unmoving(self) -> "Ground":
        return Ground(AnimatedLevel(self.level.fixed), self.body)

    def can_drop(self, feet: Points, moves: Floats, pose: int = 0) -> Bools:
        """Who, held back by a ledge at `feet` (n, 3) on its `moves` (n, 2), has a floor below."""
        body = self.body
        looks = np.repeat(feet[:, None], len(LANDING_LOOKS), axis=1)
        looks[..., :2] += unit(moves)[:, None] * LANDING_LOOKS[:, None] * body.radius
        rows, _ = self.floors(looks.reshape(-1, 3), body.max_drop + TOUCH, -body.step, pose)
        return np.bincount(rows // len(LANDING_LOOKS), minlength=len(feet)) > 0

    def stride(
        self, feet: Points, moves: Floats, grounded: Bools, height: float, pose: int = 0
    ) -> Stride:
        """One short move (n, 2) on foot. One that is not `grounded` keeps its height till it is."""
        goals, step = feet.copy(), self.body.step + TOUCH
        goals[:, :2] += moves
        below = felt_height(self.body)
        pairs = self._around(goals, self._reach, below, height + step, pose)
        floors = self._floors_among(pairs)

        def attempt(goals: Points) -> tuple[Footing, Bools, Bools]:
            pushed, walls = self._pushed(pairs, goals, height)
            pushed[:, 2] = feet[:, 2]
            found = footing(floors, pushed, self.body.radius, step, step, feet)
            loose = ~grounded & ~found.firm
            found.places[loose], found.kinds[loose] = pushed[loose], NO_FLOOR
            wedged = _left(walls, found.places - goals) > TOUCH
            return found, wedged, found.places[:, 2] > goals[:, 2] + TOUCH

        found, wedged, rose = attempt(goals)
        slipping = self._on_to_slivers(pairs, feet, found.places)
        for angle in SIDESTEPS:
            if not slipping.any():
                break
            goals[slipping, :2] = feet[slipping, :2] + np.cos(angle) * turned(
                moves[slipping], angle
            )
            found, wedged, rose = attempt(goals)
            slipping = self._on_to_slivers(pairs, feet, found.places)
        if rose.any():
            # Higher up, its head may meet what it passed under.
            walls = self._walls(pairs[rose[pairs.rows]], found.places, height)
            if len(bumped := walls.rows[walls.overhead & (walls.depths > TOUCH)]):
                goals[bumped] = found.places[bumped]
                found, wedged, _ = attempt(goals)
                wedged[bumped] = True
        ends, standing = found.places, found.kinds > NO_FLOOR
        squeezed, wedged = wedged, self._deeper(feet, ends, wedged, height, pose) | slipping
        refused = wedged | (grounded & ~standing)
        ends[refused], standing[refused] = feet[refused], grounded[refused]
        return Stride(ends, standing, found.movers, found.kinds == HELD_BACK, wedged, squeezed)

    def flight(self, feet: Points, moves: Points, height: float, pose: int = 0) -> Stride:
        """One short move (n, 3) through the air. Only a body on its way down lands."""
        body, rises = self.body, moves[:, 2]
        far = float(np.abs(rises).max()) + TOUCH
        pairs = self._around(feet + moves, self._reach, far, height + far, pose)
        floors, starts = self._floors_among(pairs), feet.copy()
        starts[:, 2] += np.maximum(rises, 0.0)
        goals = starts.copy()
        goals[:, :2] += moves[:, :2]
        ends, walls = self._pushed(pairs, goals, height)

        bumped = np.zeros(len(feet), dtype=bool)
        if len(close := walls.rows[walls.overhead & (walls.depths > TOUCH)]):
            bumped[close] = rises[close] > 0
            bumped = self._deeper(feet, starts, bumped, height, pose)
            starts[bumped, 2] = goals[bumped, 2] = feet[bumped, 2]
            ends, walls = self._pushed(pairs, goals, height)
        stopped = _left(walls, ends - goals) > TOUCH
        # In the air it steps up on to nothing: a floor above its feet is in their way.
        heights, inside = rises_to(relative(floors, ends))
        stopped[floors.rows[inside & (heights > TOUCH) & (heights < body.step + body.radius)]] = 1
        ends[stopped] = starts[stopped]

        fall = np.maximum(-rises, 0.0)
        found = footing(floors, ends, body.radius, fall, TOUCH)
        landed = found.firm & (rises <= 0)
        if (on_rims := landed & (found.kinds == ON_RIM)).any():
            # The lower edge of a slab is nothing to land on.
            upper = footing(floors, ends, body.radius, fall, body.step + body.radius)
            landed &= ~on_rims | (upper.places[:, 2] <= ends[:, 2] + TOUCH)
        ends[:, 2] = np.where(landed, found.places[:, 2], ends[:, 2] - fall)
        wedged = np.zeros(len(feet), dtype=bool)
        if stopped.any():
            wedged[stopped] = self.overlaps(ends[stopped], height, pose) > STRIDE * body.radius
        return Stride(ends, landed, found.movers, bumped, wedged, wedged)

    def _top_of_slab(self, point: Vec3) -> float | None:
        """The top of the slab that `point` is in, if that is thinner than a body is tall."""
        reach, pose = self.body.height, int(self.level.pose_at(0.0))
        pairs = self._floors_among(self._around(point[None], 0.0, reach, reach, pose))
        rises, inside = rises_to(relative(pairs, point[None]))
        rises, looks_up = rises[inside], pairs.normals[inside, 2] > 0
        under = rises <= TOUCH
        if under.all() or not under.any():
            return None
        low, high = rises[under].max(), rises[~under].min()
        # The walls of a room may face outwards too, so a point that is on a face stays there.
        if low > -TOUCH or high - low >= reach or looks_up[np.abs(rises - low) <= TOUCH].all():
            return None
        return float(point[2] + high) if looks_up[np.abs(rises - high) <= TOUCH].any() else None

    def _end_of(self, link: Link, point: Vec3) -> Vec3:
        if (floor := self.floor_for(point)) is None:
            raise EncounterError(f"An end of the link '{link.name}' is above no floor: move it")
        return np.array([point[0], point[1], floor])

    def _around(self, points: Points, reach: float, below: float, above: float, pose: int) -> Pairs:
        return triangles_around(self.level, points, reach, below, above, pose, self.locked_doors)

    def _floors_among(self, pairs: Pairs) -> Pairs:
        return pairs[np.abs(pairs.normals[:, 2]) >= self._least_upright]

    def _depths(self, feet: Points, height: float, pose: int) -> Floats:
        """How deep (n, 2) each body is in what is beside it, and in what is overhead."""
        pairs = self._around(feet, self.body.radius, 0.0, height, pose)
        walls = self._walls(pairs, feet, height)
        return _deepest(2 * len(feet), 2 * walls.rows + walls.overhead, walls.depths).reshape(-1, 2)

    def _deeper(self, feet: Points, ends: Points, who: Bools, height: float, pose: int) -> Bools:
        """Which of `who` end in a wall. One that began in it may still move, but no deeper."""
        deeper = who.copy()
        if who.any():
            both = self._depths(np.concatenate([feet[who], ends[who]]), height, pose)
            before, after = both.reshape(2, -1, 2)
            deeper[who] = (after > np.maximum(before, TOUCH)).any(axis=1)
        return deeper

    def _on_to_slivers(self, pairs: Pairs, feet: Points, ends: Points) -> Bools:
        """Who (n,) steps on to a sliver. One that was put on it, or landed there, may leave."""
        stepping = on_slivers(pairs, ends, self.body)
        return stepping & ~on_slivers(pairs, feet, self.body) if stepping.any() else stepping

    def _pushed(self, pairs: Pairs, goals: Points, height: float) -> tuple[Points, _Walls]:
        """`goals` moved sideways out of the walls, and those walls."""
        walls, ends = self._walls(pairs, goals, height), goals.copy()
        sideways = walls.normals.any(axis=1)
        rows, normals = walls.rows[sideways], walls.normals[sideways]
        depths = walls.depths[sideways]
        for _ in range(PUSH_ROUNDS):
            left = depths - dot(normals, (ends - goals)[rows, :2])
            if left.max(initial=0.0) < ON_EDGE:
                break
            deepest = greatest_of_each(rows, left)
            ends[rows[deepest], :2] += normals[deepest] * np.maximum(left[deepest, None], 0.0)
        return ends, walls

    def _walls(self, pairs: Pairs, feet: Points, height: float) -> _Walls:
        body, radius = self.body, self.body.radius
        # The capsule's lower end is lifted clear of anything that it can step on.
        high = max(height - radius, height / 2)
        low = min(body.step + radius, high)
        corners = relative(pairs, feet)
        one, other, third = corners[..., 2].T
        tall = np.flatnonzero(np.maximum(np.maximum(one, other), third) > low - radius)
        if not len(tall):
            return _Walls(tall, np.zeros((0, 2)), np.zeros(0), np.zeros(0, dtype=bool))
        gaps = gaps_to_axis(corners[tall], pairs.normals[tall], low, high)
        level = np.abs(gaps[:, 2]) < radius - TOUCH / 2
        rows, gaps = pairs.rows[tall[level]], gaps[level]
        sideways, lifts = length(gaps[:, :2]), gaps[:, 2]
        widths = np.sqrt(radius**2 - lifts**2)
        legs = body.legs_at(low - lifts)
        depths = np.where(lifts > TOUCH, np.minimum(widths, legs), widths) - sideways
        beside = sideways > ON_EDGE
        normals = gaps[:, :2] * (beside / np.maximum(sideways, ON_EDGE))[:, None]
        depths = np.where(beside, depths, radius - np.abs(lifts))
        return _Walls(rows, normals, depths, lifts < -TOUCH)


def _left(walls: _Walls, shifts: Points) -> Floats:
    """How deep (n,) each body is still in its `walls` after its shift (n, 3)."""
    depths = walls.depths - dot(walls.normals, shifts[walls.rows, :2])
    return _deepest(len(shifts), walls.rows, depths)


def _deepest(count: int, rows: Ints, depths: Floats) -> Floats:
    deepest, inside = np.zeros(count), depths > 0
    np.maximum.at(deepest, rows[inside], depths[inside])
    return deepest
