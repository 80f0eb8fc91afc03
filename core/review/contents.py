"""What the route and each map give to a review."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ..layout.layout_map import LayoutMap
from ..layout.scales import SHOWN_TOTALS, scale_for
from ..numerics.arrays import true_runs
from ..plans.colormap import COLORMAP, MEASURES
from ..plans.plan import Shading
from ..plans.route_marks import PlanRoute
from ..simulation.scenario import Marker
from ..stealth.analysis import ExposureMap
from ..stealth.routing.distinct import DistinctRoutes
from ..stealth.routing.margins import margin_words
from ..stealth.routing.route import Difficulty, Route
from ..stealth.routing.walkthrough import Leg


@dataclass
class Contents:
    route: PlanRoute | None = None
    legs: Sequence[Leg] = ()
    shadings: list[Shading] = field(default_factory=list)
    totals: dict[str, dict[str, str]] = field(default_factory=dict)

    def add_route(
        self, route: Route, difficulty: Difficulty | None, stops: Sequence[Marker]
    ) -> None:
        seen = [
            route.positions[min(first, len(route.seen) - 2) : last + 2]
            for first, last in true_runs(route.seen).tolist()
        ]
        seconds = (np.ptp(route.wait_frames, axis=1) * route.frame_time).tolist()
        waits = list(zip(route.wait_points, seconds, strict=True))
        crouched = route.crouched_stretches
        self.route = PlanRoute(route.path, seen, waits, crouched, stops, difficulty=difficulty)
        self.legs = (difficulty or route).legs
        totals = self.totals["Route"] = {
            "Time": f"{route.totals.arrival:.1f} s",
            "Length": f"{route.length:,.0f} m",
            "Waiting": f"{sum(seconds):.1f} s",
        }
        if difficulty is None:
            totals["Seen For"] = f"{min(route.totals.seen, route.totals.arrival):.2f} s"
        else:
            totals["Its Margin"] = margin_words(difficulty.margin)
            totals["Best Margin"] = margin_words(difficulty.best_margin)

    def add_other_routes(self, distinct: DistinctRoutes) -> None:
        if self.route is not None and distinct.routes:
            self.route = replace(
                self.route,
                others=[(one.route.path, one.route.totals.arrival) for one in distinct.routes[1:]],
                needed=[one.place for one in distinct.needed],
                unusable=[one.place for one in distinct.unusable],
            )
            self.totals["Distinct Routes"] = {
                f"Route {number}": f"{one.route.totals.arrival:.1f} s,"
                f" best margin {margin_words(one.best_margin)}"
                for number, one in enumerate(distinct.routes, 1)
            }

    def add_exposure(self, found: ExposureMap, guards: int) -> None:
        cells = found.cells.centres, found.cells.size
        for stance, suffix in enumerate(("", "crouched")):
            values = found.attributes(stance)
            for measure in (MEASURES["TIME_SEEN"], MEASURES["SAFE_WINDOW"]):
                bands = measure.bands(values[measure.attribute], values["exposure"])
                title = ", ".join(filter(None, (measure.title, suffix)))
                layer = "_".join(filter(None, (measure.attribute, suffix)))
                self.shadings.append(Shading(layer, title, measure.names, *cells, bands))
        totals = found.totals(0)
        self.totals["Exposure"] = {
            "Guards": str(guards),
            "Judged Over": f"{found.time_limit:,.0f} s",
            "Never Seen": f"{totals['area_never_seen']:,.0f} of {found.area:,.0f} m²",
            "Always Seen": f"{totals['area_always_seen']:,.0f} m²",
            "Time Seen": f"{totals['mean_exposure']:.0%}",
        }

    def add_layout(self, found: LayoutMap) -> None:
        cells, values = (found.cells.centres, found.cells.size), found.attributes
        timed = ["walk_time"] * ("longest_walk" in found.totals)
        for name in ("visible_area", "longest_sight", *timed, "traffic"):
            scale = scale_for(name, found.totals)
            names = {COLORMAP.index(color): label for label, color in scale.legend}
            bands = scale.bands(values[name], values["meeting"])
            self.shadings.append(Shading(name, scale.title, names, *cells, bands))
        self.totals["Layout"] = {
            label: form.format(found.totals[name])
            for name, label, form in SHOWN_TOTALS
            if name in found.totals
        }
