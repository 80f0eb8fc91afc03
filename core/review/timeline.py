"""The guards, their sectors and the route at each stop of the review's slider.

It is what the page's script reads: lengths are whole centimetres, and storeys count from 0.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from ..missions.progress import Progress
from ..missions.rules import Mission
from ..navigation.query.storeys import Storey
from ..numerics.arrays import Floats, Points, Vec3, length
from ..numerics.polylines import simplified_lines
from ..perception.perception import Watcher
from ..plans.sections import chained
from ..sectors.profiles import Stances
from ..sectors.view import FloorView, floor_view
from ..simulation.rounds import Rounds
from ..simulation.scenario import Scenario
from ..stealth.routing.route import Route
from ..work import PAUSE, Work
from ..world.level import AnimatedLevel

FINEST_STEP = 0.125  # seconds; it doubles until the two limits below are kept
MOST_STOPS, MOST_SECTORS = 2400, 1500
EFFORT = 20_000  # for each sector
STRAY, SPECK = 0.015, 0.004  # metres: by which a line may be simplified, and the shortest drawn
SWITCHED_OFF = -1  # in place of a sector's index


def timeline_of(
    rounds: Rounds,
    route: Route | None,
    time_limit: float,
    storeys: Sequence[Storey],
    stances: Stances,
) -> Work[dict[str, Any]]:
    """Until the route has arrived, and the longest round is over or the `time_limit` is up."""
    scenario, arrival = rounds.scenario, route.totals.arrival if route else 0.0
    seconds = max(arrival, min(rounds.keyed.lead + rounds.longest, time_limit))
    step, times, watchers = _sampled(rounds, seconds)
    held = yield from _held(scenario, route, times)
    level = without_markers(scenario)
    sectors: list[dict[int, list[str]]] = []
    guards = []
    for number, one in enumerate(watchers):
        feet, indices, known = one.feet.copy(), [], dict[object, tuple[int, float]]()
        headings = one.gazes.headings if one.gazes else np.zeros(len(times))
        for stop, key in enumerate(_distinct(one, level, times)):
            assert one.gazes is not None
            if key not in known:
                gaze = one.gazes[stop : stop + 1]
                seen_in = level_at(level, times[stop], gaze.eyes[0])
                view = floor_view(gaze, seen_in, stances, feet[stop, 2], EFFORT)
                known[key] = len(sectors), view.floor_height
                sectors.append(_paths(view, gaze.eyes[0], storeys))
                yield (number + stop / len(times)) / len(watchers)
            index, feet[stop, 2] = known[key]
            indices.append(SWITCHED_OFF if one.off_switch in held[stop] else index)
        guards.append(
            {
                "name": one.name,
                "places": _places(feet, storeys),
                "headings": np.rint(np.degrees(headings)).astype(int).tolist(),
                "sectors": indices,
                "ring": round(100 * (one.ring_radius or 0)),
            }
        )
    player = None
    if route is not None:
        frames = np.rint(times / route.frame_time).astype(np.intp).clip(max=len(route.seen) - 1)
        # A glimpse between two stops shows on the later one.
        seen = np.diff(np.cumsum(route.seen)[frames], prepend=0) > 0
        states = np.where(seen, "seen", np.where(route.crouch[frames] > 0.5, "crouched", ""))
        player = {"places": _places(route.positions[frames], storeys), "states": states.tolist()}
    return {
        "step": step,
        "stops": len(times),
        "guards": guards,
        "sectors": sectors,
        "player": player,
    }


def without_markers(scenario: Scenario) -> AnimatedLevel:
    markers = filter(None, (scenario.start, *scenario.stops, scenario.goal))
    return scenario.level.without({one.name for one in markers})


def level_at(level: AnimatedLevel, time: float, eye: Vec3 | None = None) -> AnimatedLevel:
    """Still, and with every door shut but one that the `eye` is in."""
    shut = (door for door in level.doors if eye is None or door.gaps(eye) > door.body_radius)
    doors = (piece for door in shut for piece in door.pieces)
    return AnimatedLevel(level.fixed, ((*level.poses[int(level.pose_at(time))], *doors),))


def _sampled(rounds: Rounds, seconds: float) -> tuple[float, Floats, list[Watcher]]:
    step = FINEST_STEP
    while True:
        times = np.arange(math.ceil(seconds / step - 1e-6) + 1) * step
        if len(times) <= MOST_STOPS:
            watchers = list(rounds.watchers(times, [len(times)] * len(rounds.solos)))
            count = sum(len({*_distinct(one, rounds.scenario.level, times)}) for one in watchers)
            if count <= MOST_SECTORS or len(times) <= 2:
                return step, times, watchers
        step *= 2


def _distinct(one: Watcher, level: AnimatedLevel, times: Floats) -> Iterator[object]:
    """A key for each time, the same wherever the sector is."""
    if (gazes := one.gazes) is not None:
        reach = float(gazes.radius.max())
        low, high = gazes.eyes.min(axis=0) - reach, gazes.eyes.max(axis=0) + reach
        poses = level.pose_at(times) * (level.has_movers and level.moves_within(low, high))
        yield from map(tuple, np.column_stack([gazes.table().round(4), poses]).tolist())


def _held(scenario: Scenario, route: Route | None, times: Floats) -> Work[list[set[str]]]:
    """The switches that the route has on at each time."""
    if route is None or not any(actor.off_switch for actor in scenario.actors):
        return [set() for _ in times]
    progress = Progress(Mission(items=scenario.items), scenario.level, scenario.player.body)
    held, done = [], 0
    for last in np.rint(times / route.frame_time).astype(int).tolist():
        for frame in range(done, last + 1):
            feet = route.positions[min(frame, len(route.positions) - 1)]
            progress.visit(feet, frame * route.frame_time)
        held.append(set(progress.held))
        done = last + 1
        yield PAUSE
    return held


def _places(feet: Points, storeys: Sequence[Storey]) -> list[list[int]]:
    flat = np.rint(100 * feet[:, :2]).astype(int)
    indices = np.searchsorted([storey.high for storey in storeys], feet[:, 2])
    return list(np.column_stack([flat, indices]).tolist())


def _paths(view: FloorView, eye: Vec3, storeys: Sequence[Storey]) -> dict[int, list[str]]:
    """The fill and the outline on each storey that it lies on."""
    found = {}
    for index, storey in enumerate(storeys):
        quads = view.quads[storey.holds(view.quads[..., 2].mean(axis=1))]
        if len(quads):
            # Fanned out from the eye, a quad's near edge takes away what its far edge adds.
            fans = _lines(np.vstack([quads[:, [1, 2]], quads[:, [3, 0]]]))
            outline = _lines(view.outline[storey.holds(view.outline[..., 2].mean(axis=1))])
            found[index] = [_path([np.vstack([eye[:2], one]) for one in fans]), _path(outline)]
    return found


def _lines(edges: Points) -> list[Floats]:
    edges = edges[length(edges[:, 1, :2] - edges[:, 0, :2]) > 1e-9, :, :2]
    lines = chained(edges[:, 0], edges[:, 1], [0] * len(edges))
    simple = simplified_lines(lines, STRAY)
    return [line for line in simple if len(line) > 2 or math.dist(*line) > SPECK]


def _path(lines: list[Floats]) -> str:
    def steps(line: Floats) -> str:
        points = [(round(100 * x), round(100 * y)) for x, y in line.tolist()]
        moves = (f"{x - from_x},{y - from_y}" for (from_x, from_y), (x, y) in pairwise(points))
        return "M{},{}l".format(*points[0]) + " ".join(moves)

    return "".join(map(steps, lines))
