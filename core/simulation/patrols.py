"""Patrols as timetables: where each guard is, and faces, after a given time on its round."""

from dataclasses import dataclass, replace

import numpy as np

from ..movement.footing import DIP
from ..movement.timestep import STEP
from ..movement.walking import Ground
from ..navigation.query.waypoints import WaypointWalk, walk_through
from ..numerics.arrays import (
    UP,
    Bools,
    Floats,
    Ints,
    Points,
    length,
    ragged_ranges,
    true_runs,
    unit,
)
from ..numerics.groups import chunks
from ..numerics.polylines import running_total, segment_lengths
from ..work import Work, finish
from .roles import Patrol

FLOOR_SPACING = 0.1  # metres between looks at the floor: a third of a stair's run
MAX_FLOOR_LOOKS = 20_000  # on one path; a longer one is looked at more coarsely
LOOKS_AT_ONCE = 500
ONE_WALL = 0.75  # metres
SLOWEST = 1e-3  # m/s; a slower patrol stands, or its round would outlast a float's precision
SAME_TIME = 1e-9  # s; a leg that ends right on a step does so whoever else is in the timetable
SAME_POINT = 1e-6  # metres; Blender's points are float32


@dataclass(frozen=True, eq=False)
class Faults:
    """The places, at the height of its feet, where a patrol does what no body can."""

    walls: Points  # (w, 3), where it goes through one
    voids: Points  # (v, 3), where it leaves the floor

    def notes(self, name: str) -> list[str]:
        found = (self.walls, "goes through a wall"), (self.voids, "leaves the floor")
        return [f"The patrol of '{name}' {words}" for places, words in found if len(places)]


@dataclass(frozen=True, eq=False)
class Round:
    """One round of a patrol, in m legs. On each leg it either walks straight or stands."""

    times: Floats  # (m + 1,), from 0
    points: Points  # (m + 1, 3), where its feet are
    headings: Floats  # (m,)
    standing: Bools  # (m,)
    faults: Faults

    @classmethod
    def of(cls, patrol: Patrol, ground: Ground, heading: float = 0.0) -> "Round":
        """Of a patrol with a path. It keeps `heading` where that gives it none."""
        if patrol.navigates:
            patrol = along(patrol, finish(walk_of(patrol, ground)))
        assert patrol.path is not None
        path = patrol.path
        stops = np.zeros(len(path), dtype=bool)
        stops[patrol.stops] = True
        stops[[0, -1]] |= (True, not patrol.loop)
        if patrol.loop:
            path, stops = np.concatenate([path, path[:1]]), np.append(stops, False)
        drawn, stops = _subdivided(path, stops)
        points, loose = drawn, np.zeros(len(drawn), dtype=bool)
        if patrol.follow_floor:
            points, loose = _on_floor(drawn, ground)
        faults = Faults(_walls_crossed(points, ground), points[true_runs(loose)[:, 0]])
        if len(drawn) == 1:
            still = np.ones(1, dtype=bool)
            return cls(np.array([0.0, STEP]), points[[0, 0]], np.array([heading]), still, faults)

        order = np.arange(len(drawn))
        if not patrol.loop:
            order = np.concatenate([order, order[-2::-1]])
        visits = 1 + (stops[order] & (patrol.pause >= STEP))
        # The round starts by walking, so the pause at its first point comes last.
        visits[0], visits[-1] = 1, visits[0]
        order = np.repeat(order, visits)
        legs = np.diff(drawn[order], axis=0)
        standing = order[1:] == order[:-1]
        durations = np.where(standing, patrol.pause, length(legs) / max(patrol.speed, SLOWEST))
        steered = length(legs[:, :2]) > SAME_POINT
        latest = np.maximum.accumulate(np.where(steered, np.arange(len(legs)), -1))
        headings = np.where(latest >= 0, np.arctan2(legs[:, 1], legs[:, 0])[latest], heading)
        return cls(running_total(durations), points[order], headings, standing, faults)


def walk_of(patrol: Patrol, ground: Ground) -> Work[WaypointWalk]:
    assert patrol.path is not None
    return walk_through(ground, patrol.path, closed=patrol.loop)


def along(patrol: Patrol, walk: WaypointWalk) -> Patrol:
    """A patrol that navigates, with the `walk` that joins its waypoints as its path."""
    return replace(patrol, path=walk.points, stops=walk.stops[patrol.stops], navigates=False)


class Timetable:
    """The rounds of n patrols, laid end to end so that one search places them all."""

    def __init__(self, patrols: list[Patrol], rounds: list[Round]) -> None:
        self._periods = np.array([one.times[-1] for one in rounds])
        self._offsets = np.cumsum(self._periods + 1.0) - (self._periods + 1.0)
        self._starts = np.array([patrol.start for patrol in patrols]) * self._periods
        self._walks = np.array(
            [
                p.speed >= SLOWEST and not r.standing.all()
                for p, r in zip(patrols, rounds, strict=True)
            ]
        )
        self._times = np.concatenate(
            [one.times[:-1] + offset for one, offset in zip(rounds, self._offsets, strict=True)]
        )
        self._points = np.concatenate([one.points[:-1] for one in rounds])
        self._velocities = np.concatenate(
            [np.diff(one.points, axis=0) / np.diff(one.times)[:, None] for one in rounds]
        )
        self._headings = np.concatenate([one.headings for one in rounds])
        self._standing = np.concatenate([one.standing for one in rounds])

    @property
    def periods(self) -> Floats:
        """(n,), and 0 for one that stands."""
        return np.where(self._walks, self._periods, 0.0)

    def at(self, clocks: Floats) -> tuple[Points, Floats, Floats]:
        """At `clocks` (..., n): feet, headings, and the time that each has stood, 0 if it walks."""
        times = (self._starts + clocks * self._walks) % self._periods + self._offsets
        legs = self._times.searchsorted(times + SAME_TIME, side="right") - 1
        elapsed = times - self._times[legs]
        feet = self._points[legs] + self._velocities[legs] * elapsed[..., None]
        stood = np.where(self._walks, elapsed * self._standing[legs], clocks)
        return feet, self._headings[legs], stood


def spaced_along(points: Points, spacing: float, most: int) -> tuple[Points, Points]:
    """Up to `most` places (k, 3) about `spacing` apart on a line, and its direction at each."""
    legs = np.diff(points, axis=0)
    ends = np.cumsum(length(legs))
    count = min(max(round(ends[-1] / spacing), 2), most)
    distances = (np.arange(count) + 0.5) * ends[-1] / count
    leg = ends.searchsorted(distances)
    along = unit(legs[leg])
    return points[leg + 1] - along * (ends[leg] - distances)[:, None], along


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


def _walls_crossed(points: Points, ground: Ground) -> Points:
    """Where the walk enters something that stands still, at half a body's height."""
    waist = points + UP * ground.body.height / 2
    hits = ground.level.fixed.solid_blockers.first_hit(waist[:-1], waist[1:])
    legs = np.flatnonzero(hits.found)
    places: Points = points[legs] + hits.fractions[legs, None] * (points[legs + 1] - points[legs])
    # The two faces of a wall are one place.
    return places[np.append(True, segment_lengths(places) > ONE_WALL)] if len(legs) else places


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
