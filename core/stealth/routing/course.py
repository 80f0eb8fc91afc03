"""The floor from a start, by any stops, to a goal, with the time that each move takes.

Route planning counts time in frames, which here are the samples on which guards are judged.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from ...movement.body import Body
from ...movement.timestep import STEP
from ...navigation.floor import NO_CELL
from ...navigation.links.off_mesh import Edges, OffMeshLinks
from ...numerics.arrays import Bools, Floats, Ints, Points, ragged_ranges
from ...numerics.groups import first_rows
from ...numerics.polylines import running_total
from .layers import Layer
from .stages import Locks, Stages

# A link's node is at the link's target. It is unsafe whenever that cell or the link's path is.
# A spot moves with a lift. A dock is the same place while the lift is at that spot's landing.
# A rest is a cell for a player who stands still on it, and so is not heard.
# A copy is another node for a player who has switched off a guard that watches it, or who
# has left shut the locked door that it is at.
CELL, OFF_MESH, SPOT, DOCK, REST, COPY = range(6)
NO_STAGES = Stages(Locks(), [0], [], np.zeros(1, dtype=np.intp), 1.0)
NO_NODES = np.zeros(0, dtype=np.intp)


@dataclass(frozen=True, eq=False)
class Course:
    """Its m nodes are the n cells of its layers, then one for each link, then the other kinds."""

    layers: Sequence[Layer]
    body: Body  # the player's, upright
    off_mesh: OffMeshLinks
    kinds: Ints  # (m,)
    originals: Ints  # (m,), of which each is a copy; or itself
    cells: Ints  # (m,), that each node is on, or steps on to
    points: Points  # (m, 3), the cells' centres, but the places' own feet
    pace: Floats  # (m,), frames to a metre
    needs: Ints  # (m,), the bits of the keys and switches that it takes to be there
    # (m,), the number from 1 of the timed door that a body there keeps from shutting, or 0.
    holds_open: Ints
    at_lock: Bools  # (m,), so near a locked door that it may stay open, once it is used
    neighbours: Ints  # (m, 8)
    durations: Floats  # (m, 8), of each step; inf where there is none
    bends: Edges  # crouching down and standing up, on the spot
    edges: Edges  # to each link's node, which takes all of its time; on from each; all others
    link_times: Floats  # (h, POINTS), from leaving the source cell to each point of the path
    places: Sequence[Ints]  # the cells of the start, of each stop and of the goal, upright first
    names: Sequence[str]  # of the places
    frame_time: float  # seconds
    shut: Bools  # (poses, m), where a moving part is in the way, or a lift is not
    poses: Ints  # (frames,), each frame's row of `shut`; without moving parts, one for all
    tracks: dict[int, Points] = field(default_factory=dict)  # (poses, 3), of each spot and dock
    stages: Stages = NO_STAGES
    # The nodes and the stages of the quickest walk, guards and moving parts aside.
    quickest: tuple[Ints, Ints] = NO_NODES, NO_NODES

    @cached_property
    def firsts(self) -> Ints:
        """The number of each layer's first cell."""
        return first_rows(np.array([len(layer.floor) for layer in self.layers]))

    @cached_property
    def cell_count(self) -> int:
        return sum(len(layer.floor) for layer in self.layers)

    @property
    def spacing(self) -> float:
        return self.layers[0].floor.grid.spacing

    @cached_property
    def crouch(self) -> Floats:
        """(m,), 1 on a crouched node."""
        crouched = np.array([layer.crouched for layer in self.layers], dtype=float)
        return crouched[self.layer_of(self.cells)]

    @cached_property
    def rests(self) -> Ints:
        """The node (m,) of a player who stands still on each."""
        rests, own = np.arange(len(self.cells)), np.flatnonzero(self.kinds == REST)
        rests[self.cells[own]] = own
        return rests

    @cached_property
    def is_ever_shut(self) -> bool:
        return bool(self.shut.any())

    @cached_property
    def quickest_frames(self) -> float:
        return float(self.times_along(self.quickest[0])[-1])

    @cached_property
    def moves(self) -> "Moves":
        """Each pair of nodes that a step or an edge joins, from both of its ends."""
        sources: Ints
        others: Ints
        sources, directions = np.nonzero(np.isfinite(self.durations))
        edges, steps = self.edges, self.durations[sources, directions]
        returns = edges.between(edges.targets, edges.sources)
        one_way, back = returns < 0, np.where(returns < 0, np.inf, edges.costs[returns])
        others = np.concatenate(
            [self.neighbours[sources, directions], edges.targets, edges.sources[one_way]]
        )
        sources = np.concatenate([sources, edges.sources, edges.targets[one_way]])
        there = np.concatenate([steps, edges.costs, back[one_way]])
        back = np.concatenate([steps, back, edges.costs[one_way]])
        if (self.kinds == COPY).any():
            rows, sources = self.copies_of(sources)
            more, others = self.copies_of(others[rows])
            sources, there, back = sources[more], there[rows[more]], back[rows[more]]
            there[self._door_forbids(sources, others)] = np.inf
            back[self._door_forbids(others, sources)] = np.inf
            kept = np.isfinite(np.minimum(there, back))
            sources, others, there, back = (one[kept] for one in (sources, others, there, back))
        order, counts = (
            sources.argsort(kind="stable"),
            np.bincount(sources, minlength=len(self.cells)),
        )
        return Moves(first_rows(counts), counts, others[order], there[order], back[order])

    @cached_property
    def by_shut_door(self) -> Bools:
        """The copies (m,) for a player who has left it shut."""
        return np.asarray(self.at_lock[self.originals] & ~self.at_lock)

    def _door_forbids(self, ones: Ints, others: Ints) -> Bools:
        """A door is opened a step before its doorway, and stays open while the player is at it."""
        is_doorway, is_shut = self.needs[self.originals] != 0, self.by_shut_door
        return np.asarray(is_shut[ones] & is_doorway[others] | self.at_lock[ones] & is_shut[others])

    def keeping_moves(self, **changes: Any) -> "Course":
        twin = replace(self, **changes)
        vars(twin)["moves"] = self.moves
        return twin

    def copies_of(self, nodes: Ints) -> tuple[Ints, Ints]:
        """Each of `nodes` itself and then its copies: their rows of `nodes`, and their numbers."""
        order, firsts, counts = self._by_original
        rows, places = ragged_ranges(firsts[nodes], counts[nodes])
        return rows, order[places]

    @cached_property
    def _by_original(self) -> tuple[Ints, Ints, Ints]:
        counts = np.bincount(self.originals, minlength=len(self.originals))
        return self.originals.argsort(kind="stable"), first_rows(counts), counts

    def as_switched(self, nodes: Ints, holds: Ints) -> Ints:
        """The least watched copy of each node that a player who `holds` (k,) those bits can use."""
        rows, copies = self.copies_of(nodes)
        rows, copies = (column[~self.by_shut_door[copies]] for column in (rows, copies))
        usable, found = (
            self.needs[copies] & ~self.needs[nodes[rows]] & ~holds[rows] == 0,
            nodes.copy(),
        )
        np.maximum.at(found, rows[usable], copies[usable])
        return found

    def meets_a_lock(self, nodes: Ints, stages: Ints) -> bool:
        """Whether a walk along `nodes` (k,), at those `stages`, goes into a door that is locked."""
        doors = self.holds_open[nodes]
        lacks = self.needs[nodes] & ~self.stages.holds[stages] != 0
        return bool((lacks[1:] & ((doors[1:] == 0) | (doors[1:] != doors[:-1]))).any())

    def is_shut(self, nodes: Ints, frames: Ints) -> Bools:
        return np.asarray(self.shut[self.poses.take(frames, mode="clip"), nodes])

    def layer_of(self, cells: Ints) -> Ints:
        return self.firsts.searchsorted(cells, side="right") - 1

    def is_link(self, nodes: Ints) -> Bools:
        return np.asarray(self.kinds[nodes] == OFF_MESH)

    def is_aboard(self, nodes: Ints) -> Bools:
        return np.asarray((self.kinds[nodes] == SPOT) | (self.kinds[nodes] == DOCK))

    def is_place(self, nodes: Ints) -> Bools:
        return np.isin(nodes, np.concatenate(self.places))

    def place_of(self, node: int, frames: Floats) -> Points:
        """(k, 3), at each of `frames` (k,)."""
        if (track := self.tracks.get(int(self.originals[node]))) is None:
            return np.tile(self.points[node], (len(frames), 1))
        before, after = (
            track[self.poses.take(frames.astype(np.intp) + step, mode="clip")] for step in (0, 1)
        )
        return np.asarray(before + (frames % 1)[:, None] * (after - before))

    def with_nodes(self, like: Ints, kind: int, edges: Edges | None = None) -> "Course":
        """With one more of `kind` for each node that it is `like`, and any `edges` to join them."""
        nodes, count = np.append(np.arange(len(self.cells)), like), len(like)
        neighbours, durations = padded_steps(self.neighbours, self.durations, count)
        own = self.originals[like] if kind == COPY else len(self.cells) + np.arange(count)
        return replace(
            self,
            kinds=np.append(self.kinds, np.full(count, kind)),
            originals=np.append(self.originals, own),
            cells=self.cells[nodes],
            points=self.points[nodes],
            pace=self.pace[nodes],
            needs=self.needs[nodes],
            holds_open=np.append(self.holds_open, self.holds_open[like] * (kind == REST)),
            at_lock=self.at_lock[nodes],
            neighbours=neighbours,
            durations=durations,
            edges=self.edges if edges is None else joined_edges(self.edges, edges),
            shut=self.shut[:, nodes],
        )

    def with_rests(self, cells: Ints) -> "Course":
        """Steps are heard until the simulation's next step after the last."""
        rests = len(self.cells) + np.arange(len(cells))
        return self.with_nodes(cells, REST, both_ways(cells, rests, STEP / self.frame_time))

    def times_along(self, nodes: Ints) -> Floats:
        """When a walk that never waits is at each of `nodes`."""
        ones, others = self.originals[nodes[:-1]], self.originals[nodes[1:]]
        durations = self.durations[ones, (self.neighbours[ones] == others[:, None]).argmax(axis=1)]
        edges = self.edges.between(ones, others)
        durations[edges >= 0] = self.edges.costs[edges[edges >= 0]]
        durations[ones == others] = 0.0
        return running_total(durations)


@dataclass(frozen=True, eq=False)
class Moves:
    """From each of m nodes, or of m intervals, to the others."""

    firsts: Ints  # (m,), rows of the last three
    counts: Ints  # (m,)
    others: Ints
    there: Floats  # the time to the other one; inf if no way leads there
    back: Floats  # and from it

    def around(self, nodes: Ints) -> Ints:
        return self.others[ragged_ranges(self.firsts[nodes], self.counts[nodes])[1]]


def both_ways(ones: Ints, others: Ints, frames: Floats | float) -> Edges:
    costs = np.tile(np.broadcast_to(frames, len(ones)), 2)
    return Edges(np.append(ones, others), np.append(others, ones), costs)


def joined_edges(*parts: Edges) -> Edges:
    columns = zip(*((one.sources, one.targets, one.costs) for one in parts), strict=True)
    return Edges(*map(np.concatenate, columns))


def padded_steps(neighbours: Ints, durations: Floats, count: int) -> tuple[Ints, Floats]:
    """With `count` more nodes, which have no steps."""
    padding = (0, count), (0, 0)
    return (
        np.pad(neighbours, padding, constant_values=NO_CELL),
        np.pad(durations, padding, constant_values=np.inf),
    )
