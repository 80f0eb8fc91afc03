"""The one-way edges of the navigation graph: jumps, drops, links, squeezes and rides."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np

from ...numerics.arrays import Bools, Floats, Ints, Points, length, ragged_ranges

# A squeeze is a walk over floor on which no cell has room. A ride is on a lift that is there.
JUMP, DROP, LINK, SQUEEZE, RIDE = range(5)
POINTS = 13  # to a path


@dataclass(frozen=True, eq=False)
class OffMeshLinks:
    """h of them. A body walks from the source cell to a path's start, and on from its end."""

    sources: Ints  # (h,), cells
    targets: Ints  # (h,)
    kinds: Ints  # (h,)
    paths: Points  # (h, POINTS, 3), of its feet
    times: Floats  # (h, POINTS), in seconds from 0
    velocities: Floats  # (h, 2), sideways, with which it leaves the floor

    @classmethod
    def joined(cls, parts: Sequence["OffMeshLinks"]) -> "OffMeshLinks":
        columns = (
            [getattr(part, one.name) for part in (NO_OFF_MESH, *parts)] for one in fields(cls)
        )
        return cls(*map(np.concatenate, columns))

    def __len__(self) -> int:
        return len(self.sources)

    def __getitem__(self, chosen: Bools | Ints) -> "OffMeshLinks":
        return OffMeshLinks(*(getattr(self, column.name)[chosen] for column in fields(self)))

    @property
    def seconds(self) -> Floats:
        return self.times[:, -1]

    def metres(self, centres: Points) -> Floats:
        """How far (h,) a body walks to and from each, given the cells' `centres`."""
        first, last = self.paths[:, 0], self.paths[:, -1]
        return length(first - centres[self.sources]) + length(centres[self.targets] - last)

    def renumbered(self, numbers: Ints) -> "OffMeshLinks":
        """With each cell's new number, and without those whose cell has none, being negative."""
        moved = replace(self, sources=numbers[self.sources], targets=numbers[self.targets])
        return moved[(moved.sources >= 0) & (moved.targets >= 0)]

    def distinct(self) -> "OffMeshLinks":
        """The quickest between each two cells, in the order of the cells."""
        ranked = self[np.lexsort((self.kinds, self.seconds, self.targets, self.sources))]
        fresh = (np.diff(ranked.sources, prepend=-1) != 0) | (
            np.diff(ranked.targets, prepend=-1) != 0
        )
        return ranked[fresh & (ranked.sources != ranked.targets)]


_NONE = np.zeros(0, dtype=np.intp)
NO_OFF_MESH = OffMeshLinks(
    _NONE, _NONE, _NONE, np.zeros((0, POINTS, 3)), np.zeros((0, POINTS)), np.zeros((0, 2))
)


@dataclass(frozen=True, eq=False)
class Edges:
    """One-way edges (e,) between the nodes of a search, beside the steps of the grid."""

    sources: Ints
    targets: Ints
    costs: Floats

    def __len__(self) -> int:
        return len(self.sources)

    @cached_property
    def backwards(self) -> "Edges":
        return Edges(self.targets, self.sources, self.costs)

    def between(self, sources: Ints, targets: Ints) -> Ints:
        """The edge (m,) from each source to its target, or -1."""
        found, (rows, edges) = np.full(len(sources), -1), self.leaving(sources)
        right = self.targets[edges] == targets[rows]
        found[rows[right]] = edges[right]
        return found

    def leaving(self, nodes: Ints) -> tuple[Ints, Ints]:
        """Each edge out of `nodes`: the row of its node, and its own."""
        order, ranked = self._by_source
        first = ranked.searchsorted(nodes)
        rows, places = ragged_ranges(first, ranked.searchsorted(nodes, side="right") - first)
        return rows, order[places]

    @cached_property
    def _by_source(self) -> tuple[Ints, Ints]:
        order = self.sources.argsort(kind="stable")
        return order, self.sources[order]


NO_EDGES = Edges(_NONE, _NONE, np.zeros(0))
