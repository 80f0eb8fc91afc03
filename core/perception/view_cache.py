"""Keeps what guards saw, so that after an edit only the tiles behind it are looked at again."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..numerics.arrays import Bools, Floats, Ints, Points, length
from ..work import Work
from ..world.blockers import Blockers
from ..world.edits import changed_triangles
from ..world.geometry import Geometry
from .shadows import in_shafts
from .tiles import Tiles, View

# The map and the route each leave one, and they differ where a marker is a mesh.
KEPT_SWEEPS = 2
MOST_BYTES = 64_000_000  # of one sweep; later views are computed, used and dropped
# With more changed triangles than this in reach, looking again is quicker than sorting them out.
MOST_CHANGED = 600


@dataclass(eq=False)
class Sweep:
    """The views of one level's `wanted` tiles, by all else that each depends on."""

    geometry: Geometry
    tiles: Tiles
    wanted: Bools
    earlier: list["Earlier"] = field(default_factory=list)
    views: dict[Hashable, View] = field(default_factory=dict)
    size: int = 0
    finished: bool = False

    def in_reach(self, eyes: Points, radii: Floats, size: int) -> Bools:
        """For each block of `size` eyes, whether their `radii` may reach a wanted tile."""
        firsts, tiles = np.arange(0, len(eyes), size), self.tiles
        lows, highs = np.minimum.reduceat(eyes, firsts), np.maximum.reduceat(eyes, firsts)
        reach = np.maximum.reduceat(radii, firsts)
        centres, halves = tiles.centres[self.wanted], tiles.halves[self.wanted]
        low = (centres - halves).min(axis=0, initial=np.inf)
        high = (centres + halves).max(axis=0, initial=-np.inf)
        return np.asarray(length(np.maximum(np.maximum(low - highs, lows - high), 0.0)) <= reach)

    def view(self, key: Hashable, eyes: Points, look: Callable[[Bools], Work[View]]) -> Work[View]:
        """`look` is asked for the tiles that no earlier sweep knows. Walls can hide from `eyes`."""
        if key in self.views:
            return self.views[key]
        unknown, parts = self.wanted.copy(), []
        for earlier in self.earlier:
            if key in earlier.sweep.views and unknown.any():
                parts.append(earlier.take(key, eyes, unknown))
        if unknown.any() or not parts:
            parts.append((yield from look(unknown)))
        view = View.joined(parts)
        if self.size < MOST_BYTES:
            self.views[key], self.size = view, self.size + view.seen.nbytes
        return view


@dataclass(frozen=True, eq=False)
class Earlier:
    """A sweep as it bears on a later one, of `geometry` and `tiles`."""

    sweep: Sweep
    geometry: Geometry
    tiles: Tiles

    @cached_property
    def changed(self) -> Blockers:
        parts = changed_triangles(self.sweep.geometry, self.geometry)
        return Blockers(np.concatenate([part.triangles[part.opaque] for part in parts]))

    @cached_property
    def renumbered(self) -> Ints:
        """The later number of each earlier tile that was looked at, or -1."""
        numbers = {key: tile for tile, key in enumerate(self.tiles.keys)}
        later = np.array([numbers.get(key, -1) for key in self.sweep.tiles.keys], dtype=np.intp)
        return np.where(self.sweep.wanted, later, -1)

    def take(self, key: Hashable, eyes: Points, unknown: Bools) -> View:
        """What still holds of a view, which is cleared from `unknown`."""
        view, known = self.sweep.views[key], np.zeros(len(unknown) + 1, dtype=bool)
        known[self.renumbered] = True  # the extra last one takes the -1
        known &= np.append(unknown, False)
        tiles = self.renumbered[view.tiles]
        usable = tiles[known[tiles]]
        known[usable[self._behind_a_change(eyes, usable)]] = False
        unknown &= ~known[:-1]
        return View(tiles[known[tiles]], view.seen[:, known[tiles]])

    def _behind_a_change(self, eyes: Points, tiles: Ints) -> Ints:
        if not (len(eyes) and len(tiles) and len(self.changed.triangles)):
            return np.zeros(0, dtype=np.intp)
        centres, halves = self.tiles.centres[tiles], self.tiles.halves[tiles]
        corners = np.concatenate([eyes, centres - halves, centres + halves])
        near = self.changed.near(corners.min(axis=0), corners.max(axis=0))
        if len(near) > MOST_CHANGED:
            return np.arange(len(tiles))
        return in_shafts(self.changed, near, eyes, centres, halves)[0] if len(near) else near


class ViewCache:
    def __init__(self) -> None:
        self._sweeps: list[Sweep] = []  # the latest first

    def begin(self, geometry: Geometry, tiles: Tiles, wanted: Bools) -> Sweep:
        finished = [sweep for sweep in self._sweeps if sweep.finished][:KEPT_SWEEPS]
        # One that was stopped half way still saves the next that half.
        kept = [sweep for sweep in self._sweeps[:1] if not sweep.finished] + finished
        for sweep in self._sweeps:
            sweep.earlier = []
        earlier = [Earlier(sweep, geometry, tiles) for sweep in kept]
        self._sweeps = [Sweep(geometry, tiles, wanted, earlier), *kept]
        return self._sweeps[0]
