"""Live's route, and the labels along a route: waits, stops, the tightest place and the walker."""

from typing import NamedTuple

import numpy as np
from bpy.types import Scene

from ...core.numerics.arrays import UP, Bools, Points, Vec3
from ...core.plans.colormap import ROUTE_COLORS
from ...core.simulation.patrols import spaced_along
from ...core.stealth.routing.route import Route
from ..context import Context
from ..live.derived import Derived, Found
from ..reading.guards import feet_and_height, stances_of
from ..reading.motion import custom_value, world_position
from ..reading.scenario import stops_of
from ..scene.settings import peek
from ..scene.units import Clock
from ..viewport.drawing import (
    ACCENT,
    ALERT,
    CALM,
    CAUTION,
    NEUTRAL,
    SAFE,
    Color,
    Drawing,
    circle,
    faded,
)
from ..viewport.overlays import Overlay
from .live import live_answers
from .other_routes import SPREAD, ShownRoute, shown_routes
from .route_objects import (
    baked_difficulty,
    is_route_hidden,
    the_tightest,
    the_walker,
    wait_rings,
)
from .route_shapes import LIFT, RING
from .walkthrough import shown_legs

EDGE: Color = (0.03, 0.16, 0.08, 0.9)
DASH, MOST_DASHES = 0.3, 2000  # metres
# Metres. Labels at one place must not cover each other.
OPENING_POLE, STOP_POLE, TIGHTEST_POLE = 0.8, 1.6, 2.8


class Mark(NamedTuple):
    place: Vec3
    height: float
    words: str
    color: Color


def _read_live_route(context: Context, scene: Scene) -> Found[Route] | None:
    live = live_answers(context)
    return live.route if live and not is_route_hidden(scene) else None


def _draw_live_route(found: Found[Route] | None) -> Drawing | None:
    """A draft is dashed."""
    if found is None or (route := found.result) is None:
        return None
    drawing, path = Drawing(), route.path + LIFT * UP
    if found.is_draft:
        dashes, along = spaced_along(path, 2 * DASH, MOST_DASHES)
        line = np.stack([dashes - along * DASH / 2, dashes + along * DASH / 2], axis=1)
    else:
        line = np.stack([path[:-1], path[1:]], axis=1)
    drawing.segments(line, EDGE, width=8.0, hidden_alpha=0.0)
    drawing.segments(line, SAFE, width=4.5, hidden_alpha=0.45)
    drawing.segments(_moves(route.positions, route.seen[1:]), ALERT, 7.0, 0.45)
    if not found.is_draft:
        for stretch in route.crouched_stretches:
            drawing.polyline(stretch + LIFT * UP, CALM, 5.5, 0.45)
        for place, (first, last) in zip(route.wait_points, route.wait_frames, strict=True):
            _mark(drawing, _wait_mark(place + LIFT * UP, (last - first) * route.frame_time))
    return drawing


def _read_live_others(context: Context, scene: Scene) -> list[ShownRoute]:
    live = live_answers(context)
    return shown_routes(scene, live).ways[1:] if live and not is_route_hidden(scene) else []


def _draw_live_others(ways: list[ShownRoute]) -> Drawing | None:
    drawing = Drawing()
    for number, (way, color) in enumerate(zip(ways, ROUTE_COLORS, strict=False), start=1):
        assert way.path is not None
        drawing.polyline(way.path + (LIFT + SPREAD * number) * UP, faded(color, 1.0), 4.0, 0.45)
    return drawing if ways else None


def _moves(points: Points, chosen: Bools) -> Points:
    return np.asarray(np.stack([points[:-1], points[1:]], axis=1)[chosen] + LIFT * UP)


def _read_live_marks(context: Context, scene: Scene) -> list[Mark]:
    live = live_answers(context)
    if live is None or (route := live.route.result) is None or is_route_hidden(scene):
        return []
    seconds = Clock.of(scene).seconds(scene.frame_current)
    sample = int(np.clip(np.rint(seconds / route.frame_time), 0, len(route.seen) - 1))
    feet, seen, crouch = route.positions[sample], route.seen[sample], route.crouch[sample]
    marks = [*_stop_marks(context, scene), _walker_mark(scene, feet, bool(seen), crouch)]
    if (found := live.difficulty.result) is not None and found.tightest is not None:
        place, cause = found.tightest.place + LIFT * UP, found.tightest.cause
        marks.append(_tightest_mark(place, found.best_margin, cause))
    return marks


def _read_baked_marks(context: Context, scene: Scene) -> list[Mark]:
    walker = the_walker(scene) if peek(scene, "route") else None
    if walker is None or peek(scene, "use_live"):
        return []
    depsgraph = context.evaluated_depsgraph_get()
    marks = [
        _wait_mark(world_position(ring, depsgraph), ring["seconds"])
        for ring in wait_rings(scene)
        if ring.visible_get()
    ]
    ring, found = the_tightest(scene), baked_difficulty(scene)
    if ring is not None and ring.visible_get() and found and found.tightest:
        place = world_position(ring, depsgraph)
        marks.append(_tightest_mark(place, found.best_margin, found.tightest.cause))
    if walker.visible_get():
        seen, crouch = (custom_value(walker, depsgraph, name) for name in ("seen", "crouch"))
        marks += _stop_marks(context, scene)
        marks.append(_walker_mark(scene, world_position(walker, depsgraph), seen > 0, crouch))
    return marks


def _wait_mark(place: Vec3, seconds: float) -> Mark:
    return Mark(place, 0.0, f"Wait {seconds:.1f} s", SAFE)


def _tightest_mark(place: Vec3, margin: float, cause: str) -> Mark:
    words = f"Tightest: {margin:.2f} s" + f", {cause}" * bool(cause)
    return Mark(place, TIGHTEST_POLE, words, CAUTION)


def _stop_marks(context: Context, scene: Scene) -> list[Mark]:
    """With the places at which the player is noticed, and the openings that decide the routes."""
    depsgraph, marks = context.evaluated_depsgraph_get(), []
    for number, stop in enumerate(stops_of(scene), start=1):
        title = "Stop" if peek(scene, "route_order") == "ANY" else f"Stop {number}"
        feet = feet_and_height(stop, depsgraph)[0]
        marks.append(Mark(feet, STOP_POLE, f"{title}: {stop.name}", ACCENT))
    for line in shown_legs(scene, live_answers(context)):
        if line.noticed_at is not None and line.cause:
            marks.append(Mark(line.noticed_at, TIGHTEST_POLE, f"Noticed by {line.cause}", ALERT))
    _, needed, unusable = shown_routes(scene, live_answers(context))
    marks += [Mark(place + LIFT * UP, OPENING_POLE, "Needed", ACCENT) for place in needed]
    marks += [Mark(place + LIFT * UP, OPENING_POLE, "No route", ALERT) for place in unusable]
    return marks


def _walker_mark(scene: Scene, feet: Vec3, seen: bool, crouch: float) -> Mark:
    stances = stances_of(scene)
    height = float(np.interp(crouch, (0, 1), stances.body.heights_seen(stances.sight_height)))
    return Mark(feet + 0.1 * UP, height - 0.1, *(("Seen", ALERT) if seen else ("Route", NEUTRAL)))


def _mark(drawing: Drawing, mark: Mark) -> None:
    place, top = mark.place, mark.place + mark.height * UP
    drawing.polyline(circle(place, RING, sides=32), mark.color, width=3.0, hidden_alpha=0.5)
    drawing.segments([place, top], mark.color, width=3.0, hidden_alpha=0.5)
    drawing.label(place, mark.words, mark.color, mark.height)


def _draw_marks(marks: list[Mark]) -> Drawing | None:
    drawing = Drawing()
    for mark in marks:
        _mark(drawing, mark)
    return drawing if marks else None


ROUTE_OVERLAYS = (
    Overlay(None, Derived(_read_baked_marks, _draw_marks)),
    Overlay(None, Derived(_read_live_others, _draw_live_others)),
    Overlay(None, Derived(_read_live_route, _draw_live_route)),
    Overlay(None, Derived(_read_live_marks, _draw_marks)),
)
