"""How much of each surface lies under a ball, as seen from above.

At each point of the disc one face counts: the highest that is no higher than the ball's top.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike

from ..errors import EncounterError
from ..numerics.arrays import Bools, Floats, Ints, Points, Vec3, as_points, length
from ..numerics.groups import chunks, run_starts
from ..numerics.triangles import offsets_from
from ..work import Work, finish
from ..world.geometry import Geometry
from ..world.level import AnimatedLevel
from .boxes import boxes_between, touching_pairs
from .faces import Faces
from .patches import Patches, patches_of
from .sampling import Sampling
from .tiles import Tiles

# Metres: a ball that was set down by eye, or in float32, still touches.
TOUCH = 1e-3
# Metres. float64 cannot place a smaller disc in a level, nor a level's details in a larger one.
MIN_RADIUS, MAX_RADIUS = 1e-6, 1e5
BALLS_A_STEP = 1024
# In one tile around a ball. That many take some 20 s and 400 MB.
MAX_TILE_TRIANGLES = 250_000
# Moving floors are numbered from here, beyond all that stand still.
FIRST_MOVING_FLOOR = 2**40

# Prepared tiles last as long as their geometry, whichever level it is part of.
_TILES: WeakKeyDictionary[Geometry, Tiles] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Overlap:
    """Areas in m² under n balls, on a level of s surfaces."""

    areas: Floats  # (n, s)
    untagged: Floats  # (n,), on blockers that have no surface
    discs: Floats  # (n,), πr²
    drags: Floats  # (s,)

    @property
    def covered(self) -> Floats:
        return np.asarray(self.areas.sum(axis=1) + self.untagged)

    @property
    def no_floor(self) -> Floats:
        return np.maximum(self.discs - self.covered, 0.0)

    @property
    def shares(self) -> Floats:
        return self.areas / np.where(self.discs > 0, self.discs, 1.0)[:, None]

    @property
    def drag(self) -> Floats:
        """The mean (n,) over the covered area, where an untagged blocker has none."""
        covered = self.covered
        return self.areas @ self.drags / np.where(covered > 0, covered, 1.0)


@dataclass(frozen=True, eq=False)
class Balls:
    centres: Points  # (n, 3)
    radii: Floats  # (n,)
    times: Floats  # (n,)

    @classmethod
    def of(cls, centres: ArrayLike, radii: ArrayLike, times: ArrayLike = 0.0) -> "Balls":
        points = as_points(centres, "A ball's position").reshape(-1, 3)
        sizes, moments = np.empty((2, len(points)))
        try:
            sizes[:], moments[:] = radii, times
        except (TypeError, ValueError):
            raise EncounterError("Give one radius and time for all balls, or one each") from None
        if not ((sizes >= 0) & (sizes <= MAX_RADIUS) & np.isfinite(moments)).all():
            raise EncounterError(
                f"A ball needs a radius of 0 to {MAX_RADIUS:,.0f} m, and a finite time"
            )
        return cls(points, sizes, moments)

    def boxes(self, chosen: Ints, margin: float = 0.0) -> Floats:
        centres, reaches = self.centres[chosen], self.radii[chosen, None] + margin
        return boxes_between(centres - reaches, centres + reaches)

    def shafts(self, chosen: Ints) -> Floats:
        """Boxes from each ball's top all the way down."""
        boxes = self.boxes(chosen)
        boxes[0, 2] = -np.inf
        return boxes


class Floors:
    """The floors of a level. Balls have `centres` (n, 3), and one radius and time or one each."""

    def __init__(self, level: AnimatedLevel, limit: int = MAX_TILE_TRIANGLES) -> None:
        self.level, self.limit = level, limit
        self.drags = np.array([surface.drag for surface in level.fixed.surface_table], dtype=float)

    def overlap(
        self,
        centres: ArrayLike,
        radii: ArrayLike,
        times: ArrayLike = 0.0,
        *,
        touching: bool = False,
        sampling: Sampling | None = None,
    ) -> Work[Overlap]:
        """The exact areas, or with `sampling` an estimate of them.

        With `touching`, what lies on a floor that the sphere does not touch is over no floor.
        """
        balls = Balls.of(centres, radii, times)
        return self._measure(balls, np.arange(len(balls.radii)), touching, sampling)

    def drag(self, centres: ArrayLike, radii: ArrayLike, times: ArrayLike = 0.0) -> Floats:
        """The area-weighted drag (n,) under each ball."""
        return finish(self.drag_work(centres, radii, times))

    def drag_work(
        self, centres: ArrayLike, radii: ArrayLike, times: ArrayLike = 0.0
    ) -> Work[Floats]:
        if not self.drags.any():
            return np.zeros(np.size(centres) // 3)
        balls = Balls.of(centres, radii, times)
        slowed = np.arange(len(balls.radii))
        if not self._drag_moves:
            slowed = np.unique(touching_pairs(balls.shafts(slowed), self._drag_boxes)[0])
        return (yield from self._measure(balls, slowed, False, None)).drag

    def patches(
        self, balls: Balls, chosen: Ints, touching: bool = False
    ) -> Iterator[Patches | None]:
        """What counts under the `chosen` balls, a few whole balls at a time. None is a pause."""
        chosen = chosen[balls.radii[chosen] >= MIN_RADIUS]
        if len(chosen) > BALLS_A_STEP:  # neighbours share their tiles
            axis = np.ptp(balls.centres[chosen, :2], axis=0).argmax()
            chosen = chosen[np.argsort(balls.centres[chosen, axis])]
        for batch in chunks(len(chosen), BALLS_A_STEP):
            for tiles, some in self._by_tiles(balls, chosen[batch]):
                visits = yield from tiles.visit(balls.centres[some], balls.radii[some], self.limit)
                for patches in patches_of(visits, some, balls.centres, balls.radii):
                    if touching:
                        patches = patches.take(np.flatnonzero(_touched(tiles, balls, patches)))
                    yield patches if len(patches.balls) else None

    def fixed_in(self, low: Vec3, high: Vec3) -> Floats:
        """All triangles (n, 3, 3) that stand still and whose bounds touch the box, walls too."""
        return self._tiles.faces_near(boxes_between(low[None], high[None]))[1].triangles

    def sole_drag(self, low: Vec3, high: Vec3, time: float) -> float | None:
        """The drag of all floors in the box and under it, if that is one and the same."""
        low = np.append(low[:2], -np.inf)
        _, fixed = self._tiles.faces_near(boxes_between(low[None], high[None]))
        moving = self.level.at(time).within(low, high)
        drags = np.append(self.drags, 0.0)[np.append(fixed.surfaces[fixed.lying], moving.surfaces)]
        return float(drags[0]) if len(drags) and (drags == drags[0]).all() else None

    def bottom(self, time: float) -> float:
        """The height of the level's lowest point."""
        moving = self.level.at(time).triangles[..., 2]
        return float(moving.min(initial=self._tiles.parts[0].boxes[0, 2].min(initial=np.inf)))

    def _measure(
        self, balls: Balls, chosen: Ints, touching: bool, sampling: Sampling | None
    ) -> Work[Overlap]:
        areas = np.zeros((len(balls.radii), len(self.drags) + 1))  # UNTAGGED is the last column
        done = 0.0
        for patches in self.patches(balls, chosen, touching):
            if patches is not None:
                firsts = np.flatnonzero(run_starts(patches.balls))
                radii = balls.radii[patches.balls]
                if sampling is None:
                    parts = patches.outlines.areas_in_discs(radii)
                else:
                    parts = np.empty(len(radii))
                    for own in np.split(np.arange(len(radii)), firsts[1:]):
                        parts[own] = sampling.areas(patches.outlines.take(own), radii[own[0]])
                        yield done
                np.add.at(areas, (patches.balls, patches.surfaces), parts)
                done += len(firsts) / len(chosen)
            yield done
        discs, covered = np.pi * balls.radii**2, areas.sum(axis=1)
        over = covered > discs  # by a last digit of rounding
        areas[over] *= (discs[over] / covered[over])[:, None]
        return Overlap(areas[:, :-1], areas[:, -1], discs, self.drags)

    @cached_property
    def _tiles(self) -> Tiles:
        fixed = self.level.fixed
        if fixed not in _TILES:
            _TILES[fixed] = Tiles(Faces.of(fixed))
        return _TILES[fixed]

    @cached_property
    def _drag_boxes(self) -> Floats:
        (faces,) = self._tiles.parts
        return faces.floor_boxes(np.append(self.drags, 0.0)[faces.surfaces] != 0)

    @cached_property
    def _drag_moves(self) -> bool:
        drags = np.append(self.drags, 0.0)
        return any(drags[piece.surfaces].any() for pose in self.level.poses for piece in pose)

    def _by_tiles(self, balls: Balls, chosen: Ints) -> Iterator[tuple[Tiles, Ints]]:
        """Balls over something that moves need that pose's tiles; all others share one set."""
        clear = np.ones(len(chosen), dtype=bool)
        poses = self.level.pose_at(balls.times[chosen])
        for pose in np.unique(poses).tolist() if self.level.has_movers else ():
            asked, movers = np.flatnonzero(poses == pose), self.level.moving(pose)
            rows, _ = touching_pairs(balls.shafts(chosen[asked]), boxes_between(*movers.boxes))
            if len(rows):
                if movers not in _TILES:
                    _TILES[movers] = Tiles(*self._tiles.parts, Faces.of(movers, FIRST_MOVING_FLOOR))
                clear[asked[rows]] = False
                yield _TILES[movers], chosen[np.unique(asked[rows])]
        if clear.any():
            yield self._tiles, chosen[clear]


def _touched(tiles: Tiles, balls: Balls, patches: Patches) -> Bools:
    chosen = np.unique(patches.balls)
    homes, faces = tiles.faces_near(balls.boxes(chosen, TOUCH))
    near = chosen[homes]
    gaps = length(offsets_from(faces.triangles, balls.centres[near])) - balls.radii[near]
    # A ball and a floor as one complex number, so that `isin` can match the pairs.
    contacts = (near + 1j * faces.floors)[gaps <= TOUCH]
    return np.isin(patches.balls + 1j * patches.floors, contacts)
