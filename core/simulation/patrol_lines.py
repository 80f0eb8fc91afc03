"""A patrol's line laid on the floor, and the places where no body could follow it."""

from dataclasses import dataclass, field

import numpy as np

from ..movement.footing import DIP
from ..movement.walking import Ground
from ..numerics.arrays import UP, Bools, Floats, Ints, Points, length, ragged_ranges, true_runs
from ..numerics.groups import chunks
from ..numerics.polylines import segment_lengths
from ..numerics.tolerances import SAME_POINT, TOUCH

FLOOR_SPACING = 0.1  # metres between looks at the floor: a third of a stair's run
MAX_FLOOR_LOOKS = 20_000  # on one path; a longer one is looked at more coarsely
LOOKS_AT_ONCE = 500
ONE_WALL = 0.75  # metres


@dataclass(frozen=True, eq=False)
class PathFaults:
    """The places, at the height of its feet, where a patrol does what no body can."""

    walls: Points  # (w, 3), where it goes through one
    voids: Points  # (v, 3), where it leaves the floor
    decks: Points = field(default_factory=lambda: np.zeros((0, 3)))  # where it steps on or off one

    def told(self, name: str) -> list[tuple[str, Points]]:
        """A sentence for each kind that it has, with the places."""
        found = (
            (self.walls, "goes through a wall"),
            (self.voids, "leaves the floor"),
            (self.decks, "steps between a moving floor and another, which leaves it behind"),
        )
        return [
            (f"The patrol of '{name}' {words}", places) for places, words in found if len(places)
        ]


@dataclass(frozen=True, eq=False)
class Line:
    """In n short legs. A loop ends on its first point again."""

    drawn: Points  # (n + 1, 3), along which it keeps its speed
    points: Points  # (n + 1, 3), where its feet are
    stops: Bools  # (n + 1,)
    loose: Bools  # (n + 1,), where it has lost the floor that it was on
    walls: Floats  # (n,), the share of each leg at which it enters one, or inf

    @classmethod
    def laid(cls, path: Points, stops: Bools, ground: Ground, *, on_floor: bool = True) -> "Line":
        drawn, stops = _subdivided(path, stops)
        points, loose = drawn, np.zeros(len(drawn), dtype=bool)
        heights = np.array([ground.body.height / 2])
        if on_floor:
            points, loose = _on_floor(drawn, ground)
            heights = ground.body.feeler_heights
        blockers = ground.level.fixed.solid_blockers
        hits = [blockers.first_hit(points[:-1] + UP * z, points[1:] + UP * z) for z in heights]
        return cls(
            drawn, points, stops, loose, np.array([hit.fractions for hit in hits]).min(axis=0)
        )

    @property
    def faults(self) -> PathFaults:
        legs = np.flatnonzero(np.isfinite(self.walls))
        walls = self.points[legs] + self.walls[legs, None] * np.diff(self.points, axis=0)[legs]
        if len(legs):  # the two faces of a wall are one place
            walls = walls[np.append(True, segment_lengths(walls) > ONE_WALL)]
        return PathFaults(walls, self.points[true_runs(self.loose)[:, 0]])

    def blocked(self, step: float) -> Bools:
        """The legs (n,) that a body cannot take, if it climbs and drops no more than `step`."""
        too_high = np.abs(np.diff(self.points[:, 2])) > step + TOUCH
        return np.asarray(np.isfinite(self.walls) | too_high | self.loose[1:] | self.loose[:-1])


def _subdivided(path: Points, stops: Bools) -> tuple[Points, Bools]:
    """The same line without doubled points and in short legs, and which points are stops."""
    distinct = np.append(True, segment_lengths(path) > SAME_POINT)
    stops = np.logical_or.reduceat(stops, np.flatnonzero(distinct))
    path = path[distinct]
    legs = np.diff(path, axis=0)
    spacing = max(FLOOR_SPACING, float(length(legs).sum()) / MAX_FLOOR_LOOKS)
    counts: Ints = np.ceil(length(legs) / spacing).astype(np.intp)
    leg, part = ragged_ranges(np.zeros_like(counts), counts)
    points = path[leg] + legs[leg] * (part / counts[leg])[:, None]
    return np.concatenate([points, path[-1:]]), np.append(stops[leg] & (part == 0), stops[-1])


def _on_floor(drawn: Points, ground: Ground) -> tuple[Points, Bools]:
    """`drawn` on the floor that a walker would be on, so a flat curve still climbs a ramp.

    Also the points (n,) that have no such floor, unless there is none anywhere along the line.
    """
    body, pose = ground.body, int(ground.level.pose_at(0.0))
    floors: list[list[float]] = [[] for _ in drawn]
    for batch in chunks(len(drawn), LOOKS_AT_ONCE):
        rows, heights = ground.floors(drawn[batch], np.inf, np.inf, pose)
        for row, height in zip(rows.tolist(), heights.tolist(), strict=True):
            floors[batch.start + row].append(height)

    points, last, far_off = drawn.copy(), np.inf, False
    loose = np.zeros(len(drawn), dtype=bool)
    for index, (options, z) in enumerate(zip(floors, drawn[:, 2].tolist(), strict=True)):
        onward = [height for height in options if abs(height - last) <= body.step]
        if max(onward, default=-np.inf) < last - DIP and not (index and loose[index - 1]):
            # It may be over the gap between two boards.
            found = ground.footing(np.array([[*drawn[index, :2], last if index else z]]), pose)
            onward = found.places[found.firm, 2].tolist()
        under = [height for height in options if -body.height <= height - z <= body.step]
        # A curve that climbs on purpose wins over the floor that runs on beneath it.
        climbed = [h for h in under if onward and h > max(onward) and z - h <= body.step]
        choice, bridges = climbed or onward or under, abs(last - z) <= body.height
        if not choice and not bridges:
            # Drawn high over its floor, sunk into it, or on the plan of a level far above.
            choice = [h for h in options if h < z] or [h for h in options if h - z <= body.height]
            if not choice and (lowest := ground.lowest_with_headroom(options)) is not None:
                choice = [lowest]
        if choice:
            loose[index] = index > 0 and not (onward or climbed or loose[index - 1])
            points[index, 2] = last = max(choice)
            far_off = abs(z - last) > body.height
        else:
            loose[index] = True
            points[index, 2] = last if bridges or far_off else z
    return points, loose & any(floors)
