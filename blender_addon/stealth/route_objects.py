"""A route as plain objects: a curve, a ring at each wait, and a keyed empty to scrub."""

import math
from functools import partial
from typing import Any

import bpy
import numpy as np
from bpy.types import Object, Scene
from mathutils import Matrix

from ...core.drawing.plan import PlanRoute
from ...core.numerics.arrays import UP, Points, transformed, true_runs
from ...core.stealth.route import Route
from ..animation.keys import Keys, property_keys
from ..baking.bakes import Bake
from ..baking.events import Event
from ..baking.outputs import outputs_of
from ..reading.curves import add_poly_spline
from ..scene.objects import alive
from ..scene.settings import settings
from ..scene.units import Clock, in_metres, metres_per_unit, player_body
from ..viewport.drawing import ALERT, SAFE
from ..viewport.palette import preferred
from .bakes import ROUTE, made
from .paints import flat_material

# Metres. The curve floats, so that it shows over the exposure map and the edges of stairs.
LIFT = 0.2
# Its radius grows with its length, as a longer route is looked at from further off.
THINNEST, THICKEST, RADIUS_A_METRE = 0.05, 0.15, 1e-3
SEEN_THICKENING = 1.8
WAIT_RING = 0.4
UNSEEN, SEEN = range(2)  # material slots


def write_route(bake: Bake, scene: Scene, route: Route) -> Object:
    clock, scale = Clock.of(scene), metres_per_unit(scene)
    group = bake.outputs.collection("collection", "Route")
    curve: Any = bake.outputs.geometry("curve", lambda: bpy.data.curves.new("Route Path", "CURVE"))
    radius = min(max(RADIUS_A_METRE * route.length, THINNEST), THICKEST)
    curve.dimensions, curve.bevel_depth, curve.use_fill_caps = "3D", radius / scale, True
    curve.splines.clear()
    curve.materials.clear()
    for name, color in (("Route", preferred(SAFE)), ("Route Seen", preferred(ALERT))):
        curve.materials.append(bake.outputs.data(name, partial(flat_material, name, color[:3])))
    _add_spline(curve, (route.path + LIFT * UP) / scale, UNSEEN)
    bake.outputs.object("path", "Route Path", curve, group).matrix_world = Matrix()

    walker: Any = bake.outputs.object("walker", "Route", None, group)
    walker.empty_display_type, walker.show_in_front = "CUBE", True
    walker.empty_display_size = player_body(scene).radius / 2 / scale
    walker.parent, walker.location = None, (route.positions[0] / scale).tolist()
    frames = clock.frames[: len(route.positions)]
    seen = property_keys("seen", frames, route.seen, "CONSTANT").thinned()
    bake.key(walker, [Keys("location", frames, route.positions / scale), seen])
    walker["crouch"] = float(settings(scene).route_stance == "CROUCHED")
    walker["arrival_frame"], walker["frames_seen"] = int(frames[-1]), int(route.seen.sum())
    walker["length"] = route.length
    walker.pop("latest_start_frame", None)
    if route.latest_start is not None:
        walker["latest_start_frame"] = clock.first + route.latest_start

    for first, last in true_runs(route.seen).tolist():
        stretch = route.positions[min(first, len(frames) - 2) : last + 2]
        _add_spline(curve, (stretch + LIFT * UP) / scale, SEEN)
        bake.events.append(Event("seen", frames[first], walker, frames[last], marker=False))
    for index, (point, span) in enumerate(zip(route.wait_points, route.wait_frames, strict=True)):
        ring: Any = bake.outputs.object(f"wait {index}", "Route Wait", None, group)
        ring.empty_display_type, ring.empty_display_size = "CIRCLE", WAIT_RING / scale
        ring.location, ring.rotation_euler = (
            ((point + LIFT * UP) / scale).tolist(),
            (math.pi / 2, 0, 0),
        )
        ring["seconds"] = float(span[1] - span[0]) / clock.fps
        first, last = clock.first + math.ceil(span[0]), clock.first + math.floor(span[1])
        bake.events.append(Event("waits", first, walker, last, marker=False))
    settings(scene).route = walker
    keyed: Object = walker
    return keyed


def the_walker(scene: Scene) -> Any:
    return made(scene, ROUTE, "walker")


def wait_rings(scene: Scene) -> list[Any]:
    outputs = outputs_of(scene, ROUTE.name)
    rings = (alive(obj, scene) for key, obj in outputs.items() if key.startswith("wait "))
    return [ring for ring in rings if ring is not None and ring.get("seconds")]


def read_route(scene: Scene) -> PlanRoute | None:
    """The route as it now stands in the scene, in metres on the floor."""
    path, scale = made(scene, ROUTE, "path"), metres_per_unit(scene)
    lines: dict[int, list[Points]] = {UNSEEN: [], SEEN: []}
    for spline in path.data.splines if path is not None else ():
        if len(spline.points) > 1 and spline.material_index in lines:
            points = np.array([point.co[:3] for point in spline.points])
            placed = transformed(in_metres(path.matrix_world, scale), points)
            lines[spline.material_index].append(placed - LIFT * UP)
    waits = [
        (in_metres(ring.matrix_world, scale)[:3, 3] - LIFT * UP, ring["seconds"])
        for ring in wait_rings(scene)
    ]
    return PlanRoute(lines[UNSEEN][0], lines[SEEN], waits) if lines[UNSEEN] else None


def _add_spline(curve: Any, points: Points, material: int) -> None:
    spline = add_poly_spline(curve, points)
    spline.points.foreach_set("radius", [SEEN_THICKENING if material == SEEN else 1] * len(points))
    spline.material_index = material
