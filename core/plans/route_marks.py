"""A route on a plan, with its stops, its ways through and its tightest place."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from ..navigation.grid import DIRECTIONS
from ..navigation.query.storeys import Storey
from ..numerics.arrays import Points, Vec3, length, true_runs
from ..simulation.scenario import Marker
from ..stealth.routing.route import Difficulty
from ..stealth.routing.ways import Ways
from . import legend
from .colormap import ROUTE_COLORS
from .svg import Sheet


@dataclass(frozen=True, eq=False)
class PlanRoute:
    path: Points  # (k, 3)
    seen: Sequence[Points]  # the stretches on which it is seen
    waits: Sequence[tuple[Vec3, float]]  # where, and for how many seconds
    crouched: Sequence[Points] = ()
    stops: Sequence[Marker] = ()
    ways: Ways | None = None
    difficulty: Difficulty | None = None
    others: Sequence[tuple[Points, float]] = ()  # the distinct routes, each with its seconds
    needed: Sequence[Vec3] = ()  # the openings that every clean route needs
    unusable: Sequence[Vec3] = ()


def draw_ways(sheet: Sheet, ways: Ways, storey: Storey, *, filled: bool) -> list[legend.Entry]:
    """Over a map they are only outlined."""
    cells = ways.centres[storey.holds(ways.centres[:, 2])]
    if not len(cells):
        return []
    edges: list[Points] = []
    for x, y in DIRECTIONS[::2] * ways.size:
        outwards, along = np.array([x, y, 0.0]), np.array([-y, x, 0.0]) / 2
        middles = cells[~ways.holds(cells + outwards)] + outwards / 2
        edges += list(np.stack([middles - along, middles + along], axis=1))
    with sheet.group(id="ways-through"):
        if filled:
            bands = np.zeros(len(cells), dtype=np.intp)
            legend.squares(sheet, cells, ways.size, bands, [str(legend.WAYS.style["fill"])])
        sheet.lines(edges, **legend.WAYS_EDGE.style)
    area = f"{len(cells) * ways.size**2:,.0f} m²"
    return [replace(legend.WAYS if filled else legend.WAYS_EDGE, value=area)]


def draw_route(sheet: Sheet, route: PlanRoute, storey: Storey) -> list[legend.Entry]:
    here, others = stretches(route.path, storey), _other_routes(sheet, route, storey)
    if not here:
        return [*others, *_marks(sheet, route, storey)]
    seen = [stretch for points in route.seen for stretch in stretches(points, storey)]
    waits = [(point, seconds) for point, seconds in route.waits if storey.holds(point[2:]).all()]
    leaves = not storey.holds(route.path[:, 2]).all()
    crouched = [stretch for points in route.crouched for stretch in stretches(points, storey)]
    with sheet.group(id="route"):
        with sheet.group(clip_path="url(#frame)"):
            sheet.lines([route.path] * leaves, **legend.ELSEWHERE.style)
        legend.cased(sheet, here, legend.ROUTE)
        sheet.lines(crouched, **legend.CROUCHED.style)
        legend.cased(sheet, seen, legend.SEEN)
        names = {0: "Start", -1: "Goal"}
        for point, seconds in waits:
            if length((point - route.path[0])[:2]) < 1e-3:
                names[0] = f"Start, wait {seconds:.1f} s"
            else:
                legend.mark(sheet, point, legend.WAIT, f"{seconds:.1f} s")
        for end, name in names.items():
            if storey.holds(route.path[end, 2:]).all():
                legend.mark(sheet, route.path[end], legend.END, name)
    marks = _marks(sheet, route, storey)
    on_the_way = len(waits) > (names[0] != "Start")
    shown = (True, crouched, leaves, seen, on_the_way)
    entries = compress(
        (legend.ROUTE, legend.CROUCHED, legend.ELSEWHERE, legend.SEEN, legend.WAIT), shown
    )
    return [*entries, *others, *marks]


def _other_routes(sheet: Sheet, route: PlanRoute, storey: Storey) -> list[legend.Entry]:
    if not (route.others or route.needed or route.unusable):
        return []
    entries = []
    with sheet.group(id="other-routes"):
        for number, ((path, seconds), color) in enumerate(
            zip(route.others, ROUTE_COLORS, strict=False), 2
        ):
            if here := stretches(path, storey):
                style: dict[str, str | float] = {
                    "stroke": "#" + bytes(round(255 * part) for part in color).hex(),
                    "stroke_width": 2.5,
                }
                entries.append(
                    legend.Entry(
                        "Route", f"Route {number}", "line", style, value=f"{seconds:.1f} s"
                    )
                )
                legend.cased(sheet, here, entries[-1])
        for entry, places in ((legend.NEEDED, route.needed), (legend.UNUSABLE, route.unusable)):
            own = [place for place in places if storey.holds(place[2:]).all()]
            for place in own:
                legend.mark(sheet, place, entry, "")
            entries += [entry] * bool(own)
    return entries


def stretches(points: Points, storey: Storey) -> list[Points]:
    """The parts of a line that are on `storey`, each with the step on to it and off it."""
    runs = true_runs(storey.holds(points[:, 2]))
    return [points[max(first - 1, 0) : last + 2] for first, last in runs]


def _marks(sheet: Sheet, route: PlanRoute, storey: Storey) -> list[legend.Entry]:
    stops = [
        (n, stop) for n, stop in enumerate(route.stops, 1) if storey.holds(stop.feet[2:]).all()
    ]
    with sheet.group(id="stops"):
        for number, stop in stops:
            legend.mark(sheet, stop.feet, legend.STOP, f"Stop {number}: {stop.name}")
    entries, found = [legend.STOP] * bool(stops), route.difficulty
    if found and found.tightest and storey.holds(found.tightest.place[2:]).all():
        cause = f": {found.tightest.cause}" * bool(found.tightest.cause)
        with sheet.group(id="tightest"):
            legend.mark(sheet, found.tightest.place, legend.TIGHTEST, f"Tightest{cause}")
        entries.append(replace(legend.TIGHTEST, value=f"{found.best_margin:.2f} s"))
    return entries
