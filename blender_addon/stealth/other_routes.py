"""The distinct routes and the openings that decide them: as objects, and as they are shown."""

from functools import partial
from typing import Any, NamedTuple

import bpy
from bpy.types import Scene
from mathutils import Matrix

from ...core.numerics.arrays import UP, Points, Vec3
from ...core.plans.colormap import ROUTE_COLORS
from ...core.stealth.routing.distinct import DistinctRoutes
from ...core.stealth.routing.margins import margin_words
from ..baking.bakes import Bake
from ..baking.outputs import outputs_of
from ..live.answers import Answers
from ..maps.paints import flat_material
from ..scene.objects import alive
from ..scene.units import metres_per_unit
from ..ui.panels import Layout, paragraph, readout
from .bakes import ROUTE
from .route_shapes import LIFT, add_spline, feet_of, place_ring, splines_of

SPREAD = 0.14  # metres higher for each further route, so that all show where they run together
RADIUS = 0.07


class ShownRoute(NamedTuple):
    path: Points | None  # None for the first, which is the route itself
    arrival: float
    margin: float


class Shown(NamedTuple):
    ways: list[ShownRoute]
    needed: list[Vec3]
    unusable: list[Vec3]


def write_other_routes(bake: Bake, scene: Scene, found: DistinctRoutes, walker: Any) -> None:
    group, scale = bake.outputs.collection("collection", "Route"), metres_per_unit(scene)
    walker.pop("own_best_margin", None)
    for number, one in enumerate(found.routes):
        if not number:
            walker["own_best_margin"], walker["arrival"] = one.best_margin, one.route.totals.arrival
            continue
        name = f"Route {number + 1}"
        curve: Any = bake.outputs.geometry(
            f"curve {number}", partial(bpy.data.curves.new, name, "CURVE")
        )
        curve.dimensions, curve.bevel_depth, curve.use_fill_caps = "3D", RADIUS / scale, True
        curve.splines.clear()
        curve.materials.clear()
        paint = partial(flat_material, name, ROUTE_COLORS[number - 1])
        curve.materials.append(bake.outputs.data(f"paint {number}", paint))
        add_spline(curve, (one.route.path + (LIFT + SPREAD * number) * UP) / scale)
        obj: Any = bake.outputs.object(f"other {number}", name, curve, group)
        obj.matrix_world = Matrix()
        obj["arrival"], obj["best_margin"] = one.route.totals.arrival, one.best_margin
    for key, openings in (("needed", found.needed), ("unusable", found.unusable)):
        for number, opening in enumerate(openings):
            ring = bake.outputs.object(f"{key} {number}", f"Route {key.title()}", None, group)
            place_ring(ring, opening.place, scale)


def shown_routes(scene: Scene, live: Answers | None) -> Shown:
    """Live's if that is on, or else the baked ones."""
    if live is not None:
        found = live.distinct.result or DistinctRoutes()
        ways = [
            ShownRoute(
                one.route.path if number else None, one.route.totals.arrival, one.best_margin
            )
            for number, one in enumerate(found.routes)
        ]
        return Shown(
            ways, [one.place for one in found.needed], [one.place for one in found.unusable]
        )
    outputs = outputs_of(scene, ROUTE.name)

    def made(kind: str) -> list[Any]:
        blocks = (block for key, block in sorted(outputs.items()) if key.split()[0] == kind)
        return [*filter(None, (alive(block, scene) for block in blocks))]

    ways = [
        ShownRoute(None, obj.get("arrival", 0.0), obj["own_best_margin"])
        for obj in made("walker")
        if "own_best_margin" in obj
    ]
    for number, obj in enumerate(made("other") if ways else (), start=1):
        for points, _ in splines_of(obj, scene)[:1]:
            ways.append(
                ShownRoute(
                    points - SPREAD * number * UP,
                    obj.get("arrival", 0.0),
                    obj.get("best_margin", 0.0),
                )
            )
    needed, unusable = (
        [feet_of(ring, scene) for ring in made(key)] for key in ("needed", "unusable")
    )
    return Shown(ways, needed, unusable)


def draw_routes(layout: Layout, shown: Shown, wanted: int) -> None:
    column = layout.column(align=True)
    for number, way in enumerate(shown.ways, start=1):
        readout(column, f"Route {number}", f"{way.arrival:.1f} s, {margin_words(way.margin)}")
    if not shown.ways:
        paragraph(layout, "These need an unseen route", "INFO")
        return
    paragraph(column, "Its time, and its best margin")
    if len(shown.ways) < wanted:
        paragraph(layout, "No other way was found", "INFO")
    column = layout.column(align=True)
    for label, places in (("All Need", shown.needed), ("None Can Use", shown.unusable)):
        readout(column, label, f"{len(places)} opening" + "s" * (len(places) != 1))
