"""A route as plain objects: a curve, a ring at each wait, and a keyed empty to scrub."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import bpy
import numpy as np
from bpy.types import Scene
from mathutils import Matrix

from ...core.numerics.arrays import UP, Points, ragged_ranges, true_runs
from ...core.numerics.tolerances import ROUNDING
from ...core.plans.route_marks import PlanRoute
from ...core.simulation.scenario import Marker
from ...core.stealth.routing.margins import Tightest
from ...core.stealth.routing.route import Difficulty, Route
from ...core.stealth.routing.ways import Ways
from ..animation.keys import Keys, property_keys
from ..baking.bakes import Bake
from ..baking.events import Event
from ..baking.outputs import outputs_of
from ..maps.paints import flat_material
from ..reading.hands import USING
from ..scene.objects import alive
from ..scene.settings import settings
from ..scene.units import Clock, metres_per_unit, player_body
from ..viewport.drawing import ALERT, CALM, SAFE
from ..viewport.palette import preferred
from .bakes import ROUTE, made, pointed_at
from .other_routes import shown_routes
from .route_shapes import LIFT, add_spline, feet_of, place_ring, splines_of
from .walkthrough import write_legs
from .ways import read_ways, write_ways

# Its radius grows with its length, as a longer route is looked at from further off.
THINNEST, THICKEST, RADIUS_A_METRE = 0.05, 0.15, 1e-3
THICKENINGS = 1.0, 1.8, 1.3  # of each slot
UNSEEN, SEEN, CROUCHED = range(3)  # material slots


def write_route(
    bake: Bake, scene: Scene, route: Route, difficulty: Difficulty | None, ways: Ways
) -> None:
    clock, scale = Clock.of(scene), metres_per_unit(scene)
    group = bake.outputs.collection("collection", "Route")
    curve: Any = bake.outputs.geometry("curve", lambda: bpy.data.curves.new("Route Path", "CURVE"))
    radius = min(max(RADIUS_A_METRE * route.length, THINNEST), THICKEST)
    curve.dimensions, curve.bevel_depth, curve.use_fill_caps = "3D", radius / scale, True
    curve.splines.clear()
    curve.materials.clear()
    paints = [("Route", SAFE), ("Route Seen", ALERT), ("Route Crouched", CALM)]
    for name, color in paints[: CROUCHED + bool(route.crouched_stretches)]:
        make = partial(flat_material, name, preferred(color)[:3])
        curve.materials.append(bake.outputs.data(name, make))
    _add_spline(curve, (route.path + LIFT * UP) / scale, UNSEEN)
    for stretch in route.crouched_stretches:
        _add_spline(curve, (stretch + LIFT * UP) / scale, CROUCHED)
    bake.outputs.object("path", "Route Path", curve, group).matrix_world = Matrix()

    walker: Any = bake.outputs.object("walker", "Route", None, group)
    walker.empty_display_type, walker.show_in_front = "CUBE", True
    walker.empty_display_size = player_body(scene).radius / 2 / scale
    walker.parent, walker.location = None, (route.positions[0] / scale).tolist()
    pace, keys = clock.fps * route.frame_time, route.key_frames(clock.fps)  # frames to a sample
    frames = clock.first + np.arange(round(keys[-1]) + 1.0)
    sightings = np.rint(true_runs(route.seen) * pace).astype(np.intp).clip(max=len(frames) - 1)
    is_seen = np.zeros(len(frames), dtype=bool)
    is_seen[ragged_ranges(sightings[:, 0], np.ptp(sightings, axis=1) + 1)[1]] = True
    seen = property_keys("seen", frames, is_seen, "CONSTANT").thinned()
    places = Keys("location", clock.first + keys, route.walk.at(keys / pace) / scale)
    crouch = property_keys("crouch", clock.first + keys, route.walk.crouch_at(keys / pace))
    using = property_keys(USING, clock.first + keys, route.using_at(keys / pace), "CONSTANT")
    bake.key(walker, [places, seen, crouch.thinned(), using.thinned()])
    walker["arrival_frame"], walker["frames_seen"] = int(frames[-1]), int(is_seen.sum())
    walker["length"], walker["area_ways_through"] = route.length, ways.area
    for name in ("latest_start_frame", "margin", "best_margin"):
        walker.pop(name, None)
    if route.latest_start is not None:
        walker["latest_start_frame"] = clock.first + math.floor(
            route.latest_start * pace + ROUNDING
        )

    for first, last in true_runs(route.seen).tolist():
        stretch = route.positions[min(first, len(route.seen) - 2) : last + 2]
        _add_spline(curve, (stretch + LIFT * UP) / scale, SEEN)
    for first, last in true_runs(is_seen).tolist():
        bake.events.append(Event("seen", frames[first], walker, frames[last], marker=False))
    for index, (point, span) in enumerate(
        zip(route.wait_points, route.wait_frames * pace, strict=True)
    ):
        ring = place_ring(
            bake.outputs.object(f"wait {index}", "Route Wait", None, group), point, scale
        )
        ring["seconds"] = float(span[1] - span[0]) / clock.fps
        first, last = clock.first + math.ceil(span[0]), clock.first + math.floor(span[1])
        bake.events.append(Event("waits", first, walker, last, marker=False))
    for leg in (leg for leg in route.legs if leg.kind == "STOP"):
        frame, stop = clock.first + leg.end * clock.fps, scene.objects[leg.name]
        bake.events.append(Event("reached", frame, stop, other=walker, marker=False))
    write_legs(scene, (difficulty or route).legs)
    write_ways(bake, ways)
    stored = settings(scene)
    stored.route, stored.tightest_cause = walker, None
    if difficulty is not None:
        walker["margin"], walker["best_margin"] = difficulty.margin, difficulty.best_margin
        if (tightest := difficulty.tightest) is not None:
            ring = bake.outputs.object("tightest", "Route Tightest", None, group)
            place_ring(ring, tightest.place, scale)
            ring["frame"], ring["lacks_time"] = (
                round(float(clock.frames_at(tightest.time))),
                tightest.lacks_time,
            )
            stored.tightest_cause = scene.objects.get(tightest.cause)


def the_tightest(scene: Scene) -> Any:
    return made(scene, ROUTE, "tightest")


def baked_difficulty(scene: Scene) -> Difficulty | None:
    walker, ring, tightest = the_walker(scene), the_tightest(scene), None
    if walker is None or "best_margin" not in walker:
        return None
    if ring is not None:
        cause, clock = pointed_at(scene, "tightest_cause"), Clock.of(scene)
        time, name = (
            float(clock.seconds(ring.get("frame", clock.first))),
            cause.name if cause else "",
        )
        tightest = Tightest(feet_of(ring, scene), time, name, bool(ring.get("lacks_time")))
    return Difficulty(walker.get("margin", 0.0), walker["best_margin"], tightest)


def the_walker(scene: Scene) -> Any:
    return made(scene, ROUTE, "walker")


def is_route_hidden(scene: Scene) -> bool:
    """Whether there is a baked route, of which the user has hidden both the curve and the empty."""
    parts = [*filter(None, (the_walker(scene), made(scene, ROUTE, "path")))]
    return bool(parts) and not any(obj.visible_get() for obj in parts)


def wait_rings(scene: Scene) -> list[Any]:
    outputs = outputs_of(scene, ROUTE.name)
    rings = (alive(obj, scene) for key, obj in outputs.items() if key.startswith("wait "))
    return [ring for ring in rings if ring is not None and ring.get("seconds")]


def read_route(scene: Scene, stops: Sequence[Marker]) -> PlanRoute | None:
    """The route as it now stands in the scene, in metres on the floor."""
    path, (ways, needed, unusable) = made(scene, ROUTE, "path"), shown_routes(scene, None)
    lines: dict[int, list[Points]] = {UNSEEN: [], SEEN: [], CROUCHED: []}
    for points, slot in splines_of(path, scene) if path is not None else ():
        lines.get(slot, []).append(points)
    if not lines[UNSEEN]:
        return None
    waits = [(feet_of(ring, scene), ring["seconds"]) for ring in wait_rings(scene)]
    return PlanRoute(
        lines[UNSEEN][0],
        lines[SEEN],
        waits,
        lines[CROUCHED],
        stops,
        read_ways(scene),
        baked_difficulty(scene),
        [(way.path, way.arrival) for way in ways if way.path is not None],
        needed,
        unusable,
    )


def _add_spline(curve: Any, points: Points, material: int) -> None:
    add_spline(curve, points, material, THICKENINGS[material])
