"""The cells that a body can stand on, on every storey, and the ways between them."""

import math
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..errors import EncounterError
from ..movement.body import Body
from ..movement.walking import Ground
from ..numerics.arrays import UP, Bools, Floats, Ints, Points, Vec3, length
from ..numerics.groups import components
from ..world.geometry import Geometry
from ..world.level import AnimatedLevel
from .grid import KEY_HEIGHT, KEY_RANGE, Grid, keys_of, offsets_within
from .links.off_mesh import NO_OFF_MESH, OffMeshLinks

NO_CELL = -1
# A body that hugs a wall is off the cells; its cell is sought this many cells past its radius.
SEARCH_MARGIN = 2
# Further above the floor than this, a point is not meant to be on it.
LONGEST_DROP = 100.0
THINNEST = 0.02  # metres; the controller takes strides in proportion to its radius


class OffFloor(EncounterError):
    def __init__(self, name: str) -> None:
        super().__init__(f"{name} is not over walkable floor: move it to where the player fits")
        self.name = name


@dataclass(frozen=True, eq=False)
class WalkableFloor:
    """The navigation graph. Steps go both ways, and each of its `off_mesh` one way."""

    geometry: Geometry  # what it was found in
    grid: Grid
    body: Body
    # (n, 3), on the floor, in the order of their sort keys. Where the body fits elsewhere in a
    # square but not at its centre, as in a narrow door, the cell is there.
    centres: Points
    slopes: Floats  # (n, 2), the floor's rise a metre along X and Y
    neighbours: Ints  # (n, 8), the cell one step away in each of DIRECTIONS, or NO_CELL
    cramped: Bools  # (n,); the controller has tried its steps, and no other line near it is safe
    off_mesh: OffMeshLinks = NO_OFF_MESH

    def __len__(self) -> int:
        return len(self.centres)

    @cached_property
    def squares(self) -> Ints:
        """Each cell's (i, j) in the grid."""
        return self.grid.squares(self.centres)

    @cached_property
    def on_grid(self) -> Bools:
        """Which cells are at the centre of their square."""
        middles = self.grid.centres(self.squares, self.centres[:, 2])
        return np.asarray((middles == self.centres).all(axis=1))

    @cached_property
    def ground(self) -> Ground:
        """For the controller to try steps on. They must do for a body that walks off ledges too."""
        body = replace(self.body, radius=max(self.body.radius, THINNEST), max_drop=LONGEST_DROP)
        return Ground(AnimatedLevel(self.geometry), body)

    @cached_property
    def keys(self) -> Ints:
        return keys_of(self.squares, self.centres[:, 2])

    @cached_property
    def step_lengths(self) -> Floats:
        """The length (n, 8) of each step; inf where there is none."""
        steps = [length(self.centres[cells] - self.centres) for cells in self.neighbours.T]
        return np.where(self.neighbours == NO_CELL, np.inf, np.column_stack(steps))

    @cached_property
    def islands(self) -> Ints:
        """A label (n,) from 0 up, equal for cells that can be walked between."""
        cells, directions = np.nonzero(self.neighbours[:, :4] != NO_CELL)
        return components(len(self), cells, self.neighbours[cells, directions])

    def with_off_mesh(self, off_mesh: OffMeshLinks) -> "WalkableFloor":
        _ = self.islands
        twin = copy(self)  # which, unlike `replace`, keeps what has been worked out
        vars(twin)["off_mesh"] = off_mesh
        return twin

    def reached_from(self, cells: Ints | int, *, backwards: bool = False) -> Bools:
        """The cells (n,) that a way leads to from any of `cells`; `backwards`, that lead to one."""
        return self._islands_reached(cells, backwards)[self.islands]

    def leading(self, cells: Ints, goal: int) -> Bools:
        """Whether a way leads from each of `cells` to `goal`."""
        return self._islands_reached(goal, True)[self.islands[cells]]

    def _islands_reached(self, cells: Ints | int, backwards: bool) -> Bools:
        sources, targets = self.islands[self.off_mesh.sources], self.islands[self.off_mesh.targets]
        if backwards:
            sources, targets = targets, sources
        reached = np.zeros(len(self), dtype=bool)
        reached[self.islands[cells]] = True
        while (onward := reached[sources] & ~reached[targets]).any():
            reached[targets[onward]] = True
        return reached

    def only(self, kept: Bools) -> "WalkableFloor":
        # The extra last number is where NO_CELL, being -1, looks itself up.
        numbers = np.append(np.where(kept, np.cumsum(kept) - 1, NO_CELL), NO_CELL).astype(np.int32)
        return replace(
            self,
            centres=self.centres[kept],
            slopes=self.slopes[kept],
            neighbours=numbers[self.neighbours[kept]],
            cramped=self.cramped[kept],
            off_mesh=self.off_mesh.renumbered(numbers),
        )

    def inner(self, steps: int) -> Bools:
        """The cells (n,) with floor all around them for that many `steps`."""
        inner = np.ones(len(self), dtype=bool)
        for _ in range(steps):
            inner = np.append(inner, False)[self.neighbours].all(axis=1)
        return inner

    def joins(self, ones: Ints, others: Ints) -> Bools:
        """Whether each pair (m,) is one cell, or two that are a step apart."""
        near = (ones == others) | (self.neighbours[ones] == others[:, None]).any(axis=1)
        joined: Bools = near & (ones != NO_CELL) & (others != NO_CELL)
        return joined

    def under(self, squares: Ints, heights: Floats) -> Ints:
        """The highest cell in each square (..., 2) that is not above its height, or NO_CELL."""
        keys = keys_of(squares, heights)
        if not len(self):
            return np.full(keys.shape, NO_CELL)
        cells = np.searchsorted(self.keys, keys, side="right") - 1
        return np.where(self.keys[cells] // KEY_RANGE == keys // KEY_RANGE, cells, NO_CELL)

    def level_with(self, squares: Ints, heights: Floats) -> Ints:
        """The cell in each square (..., 2) that is within a step of its height, or NO_CELL."""
        step = self.body.step_height + KEY_HEIGHT
        cells = self.under(squares, heights + step)
        if not len(self):
            return cells
        return np.where(self.centres[cells, 2] >= heights - step, cells, NO_CELL)

    def around(self, feet: Points) -> tuple[Ints, Floats]:
        """The cells (m, k) around and below each of `feet` (m, 3), and how far off; inf if none."""
        squares = self.grid.squares(feet)[:, None] + self._window
        cells = self.under(squares, feet[:, 2:] + self.body.step_height)
        if not len(self):
            return cells, np.full(cells.shape, np.inf)
        distances = length(self.centres[cells] - feet[:, None])
        return cells, np.where(cells == NO_CELL, np.inf, distances)

    def nearest(self, feet: Points) -> Ints:
        """The cell of a body at each of `feet` (m, 3), or NO_CELL where it is off the floor."""
        cells, distances = self.around(feet)
        return cells[np.arange(len(feet)), distances.argmin(axis=1)]

    def stand(self, point: Vec3, name: str) -> tuple[int, Vec3]:
        """As `stand_at`, or an error that calls the point `name`."""
        if found := self.stand_at(point):
            return found
        raise OffFloor(name)

    def stand_at(self, point: Vec3) -> tuple[int, Vec3] | None:
        """The cell of a body dropped at `point`, on its side of any wall, and where it lands."""
        lift, blockers = self.body.step_height * UP, self.geometry.solid_blockers
        drop = blockers.first_hit(point + lift, (point - LONGEST_DROP * UP)[None])
        if drop.found[0] and len(self):
            feet = point + lift - drop.fractions[0] * (lift + LONGEST_DROP * UP)
            (cells,), (distances,) = self.around(feet[None])
            cells = cells[distances.argsort()[: np.isfinite(distances).sum()]]
            cells = cells[self.centres[cells, 2] >= feet[2] - 2 * lift[2]]
            cells = cells[~blockers.blocked(feet + lift, self.centres[cells] + lift)]
            if len(cells):
                return int(cells[0]), feet
        return None

    @cached_property
    def _window(self) -> Ints:
        reach = math.ceil(self.body.radius / self.grid.spacing) + SEARCH_MARGIN
        offsets = offsets_within(reach)
        window: Ints = offsets[(offsets**2).sum(axis=1) <= reach**2]
        return window
