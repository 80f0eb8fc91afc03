"""The floor from a start, by any stops, to a goal, with the time that each move takes.

Route planning counts time in frames, which here are the samples on which guards are judged.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...movement.timestep import STEP
from ...navigation.floor import NO_CELL
from ...navigation.links.off_mesh import Edges, OffMeshLinks
from ...numerics.arrays import Bools, Floats, Ints, Points
from ...numerics.groups import first_rows
from ...numerics.polylines import running_total
from .layers import Layer


@dataclass(frozen=True, eq=False)
class Course:
    """Its m nodes are the n cells of its layers, then one for each link, then its rests.

    A link's node is at the link's target. It is unsafe whenever that cell or the link's path is.
    A rest is a cell for a player who stands still on it, and so is not heard.
    """

    layers: Sequence[Layer]
    off_mesh: OffMeshLinks
    cells: Ints  # (m,), that each node is on
    points: Points  # (m, 3), the cells' centres, but the places' own feet
    pace: Floats  # (m,), frames to a metre
    neighbours: Ints  # (m, 8)
    durations: Floats  # (m, 8), of each step; inf where there is none
    bends: Edges  # crouching down and standing up, on the spot
    edges: Edges  # to each link's node, which takes all of its time; on from each; all others
    link_times: Floats  # (h, POINTS), from leaving the source cell to each point of the path
    places: Sequence[Ints]  # the cells of the start, of each stop and of the goal, upright first
    names: Sequence[str]  # of the places
    quickest: Ints  # the nodes of the quickest walk, guards and doors aside
    frame_time: float  # seconds
    shut: Bools  # (poses, m), where a door or another moving part is in the way
    poses: Ints  # (frames,), each frame's row of `shut`; without doors, one for all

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
        """The node (n,) of a player who stands still on each cell."""
        rests, first = np.arange(self.cell_count), self.cell_count + len(self.off_mesh)
        rests[self.cells[first:]] = np.arange(first, len(self.cells))
        return rests

    @cached_property
    def has_doors(self) -> bool:
        return bool(self.shut.any())

    @cached_property
    def quickest_frames(self) -> float:
        return float(self.times_along(self.quickest)[-1])

    @cached_property
    def moves(self) -> "Moves":
        """Each pair of nodes that a step or an edge joins, from both of its ends."""
        sources, directions = np.nonzero(np.isfinite(self.durations))
        edges, steps = self.edges, self.durations[sources, directions]
        returns = edges.between(edges.targets, edges.sources)
        one_way, back = returns < 0, np.where(returns < 0, np.inf, edges.costs[returns])
        others = self.neighbours[sources, directions], edges.targets, edges.sources[one_way]
        sources = np.concatenate([sources, edges.sources, edges.targets[one_way]])
        there = np.concatenate([steps, edges.costs, back[one_way]])
        back = np.concatenate([steps, back, edges.costs[one_way]])
        order, counts = (
            sources.argsort(kind="stable"),
            np.bincount(sources, minlength=len(self.cells)),
        )
        return Moves(
            first_rows(counts), counts, np.concatenate(others)[order], there[order], back[order]
        )

    def is_shut(self, nodes: Ints, frames: Ints) -> Bools:
        return np.asarray(self.shut[self.poses.take(frames, mode="clip"), nodes])

    def layer_of(self, cells: Ints) -> Ints:
        return self.firsts.searchsorted(cells, side="right") - 1

    def is_link(self, nodes: Ints) -> Bools:
        return (nodes >= self.cell_count) & (nodes < self.cell_count + len(self.off_mesh))

    def is_place(self, nodes: Ints) -> Bools:
        return np.isin(nodes, np.concatenate(self.places))

    def with_rests(self, cells: Ints) -> "Course":
        """Steps are heard until the simulation's next step after the last."""
        rests, nodes = len(self.cells) + np.arange(len(cells)), np.append(self.cells, cells)
        edges = joined_edges(self.edges, both_ways(cells, rests, STEP / self.frame_time))
        neighbours, durations = padded_steps(self.neighbours, self.durations, len(cells))
        return replace(
            self,
            cells=nodes,
            points=self.points[nodes],
            pace=self.pace[nodes],
            neighbours=neighbours,
            durations=durations,
            edges=edges,
            shut=np.hstack([self.shut, self.shut[:, cells]]),
        )

    def times_along(self, nodes: Ints) -> Floats:
        """When a walk that never waits is at each of `nodes`."""
        ones, others = nodes[:-1], nodes[1:]
        durations = self.durations[ones, (self.neighbours[ones] == others[:, None]).argmax(axis=1)]
        edges = self.edges.between(ones, others)
        durations[edges >= 0] = self.edges.costs[edges[edges >= 0]]
        return running_total(durations)


@dataclass(frozen=True, eq=False)
class Moves:
    """From each of m nodes, or of m intervals, to the others."""

    firsts: Ints  # (m,), rows of the last three
    counts: Ints  # (m,)
    others: Ints
    there: Floats  # the time to the other one; inf if no way leads there
    back: Floats  # and from it


def both_ways(ones: Ints, others: Ints, frames: float) -> Edges:
    return Edges(np.append(ones, others), np.append(others, ones), np.full(2 * len(ones), frames))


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
