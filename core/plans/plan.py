"""A storey from above, as an SVG for a design document."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ..errors import EncounterError
from ..missions.rules import Item
from ..movement.body import Body
from ..movement.links import Link
from ..navigation.query.storeys import Storey, storeys_of
from ..numerics.arrays import Bools, Floats, Ints, Points, Vec3, length, unit
from ..numerics.triangles import ground_areas, steeper_than
from ..world.doors import Door
from ..world.geometry import Geometry
from . import legend
from .colormap import COLORMAP, Rgb
from .fixtures import PlanLift, draw_cameras, draw_lifts, draw_links, draw_locks, draw_windows
from .heights import Edges, Relief, spread_out
from .route_marks import PlanRoute, draw_route, draw_ways, stretches
from .sections import cuts, over_ground, solids_among
from .svg import HEADING, MARGIN, PAPER, Sheet, hex_color

BORDER = 1.2  # metres shown around the floor, so that its outer walls are on the sheet
# Cuts are this far off round heights, at which the tops of blockout pieces lie.
CUT_OFFSET = 0.013
USUAL_SHARE = 0.6  # of the floor
PAST_A_DROP = 1.5  # metres more that are shown of the floor below
MARK_SPACING, DEPTH_SPACING, DEPTH_OFFSET = 48.0, 330.0, 46.0  # pixels


@dataclass(frozen=True, eq=False)
class PlanGuard:
    name: str
    feet: Vec3
    track: Points  # (k, 3), of its feet over the scene's range
    sector: Points  # (q, 4, 3), the floor that it covers now
    outline: Points  # (e, 2, 3)
    lens: Vec3 | None = None  # the way that it looks, if it is a camera
    off_switch: str = ""


@dataclass(frozen=True, eq=False)
class Shading:
    """A map that colours the floor."""

    layer: str  # the id of its group
    title: str
    names: dict[int, str]  # of each index into COLORMAP that it uses
    cells: Points  # (n, 3)
    cell_size: float
    bands: Ints  # (n,), into COLORMAP


@dataclass(frozen=True, eq=False)
class Plan:
    title: str
    caption: str
    geometry: Geometry
    body: Body
    sight_height: float
    cells: Points  # (n, 3)
    cell_size: float
    shadings: Sequence[Shading] = ()
    surface_colors: Sequence[Rgb] = ()
    guards: Sequence[PlanGuard] = field(default_factory=tuple)
    route: PlanRoute | None = None
    player: Vec3 | None = None  # its feet
    rooms: Sequence[tuple[str, Vec3]] = ()  # each name, with its place on the floor
    links: Sequence[Link] = ()
    doors: Sequence[Door] = ()
    items: Sequence[Item] = ()
    lifts: Sequence[PlanLift] = ()

    @property
    def storeys(self) -> list[Storey]:
        return storeys_of(self.cells[:, 2], self.body.height)

    def storey(self, number: int = 0) -> Storey:
        """Counted from 1 upwards; 0 is the one with most of the guards and the player; between
        equals the player's, and then the one with the most floor."""
        storeys = self.storeys
        if not 0 <= number <= len(storeys):
            heights = ", ".join(f"{storey.height:z.1f} m" for storey in storeys)
            raise EncounterError(
                f"There is no storey {number}: choose from 1 to {len(storeys)}, at {heights}"
            )
        player = np.reshape([] if self.player is None else self.player, (-1, 3))
        cast = np.vstack([player, *(guard.feet for guard in self.guards)])

        def claim(storey: Storey) -> list[int]:
            return [int(storey.holds(points[:, 2]).sum()) for points in (cast, player, self.cells)]

        return storeys[number - 1] if number else max(storeys, key=claim)


def plan_svg(plan: Plan, storey: Storey) -> str:
    sheet, entries = draw_storey(plan, storey)
    caption = " · ".join(filter(None, [storey_caption(plan, storey), plan.caption]))
    return legend.finished(sheet, plan.title, caption, entries)


def storey_caption(plan: Plan, storey: Storey) -> str:
    area = storey.holds(plan.cells[:, 2]).sum() * plan.cell_size**2
    where = f"Storey {storey.number} of {storey.count}, at {storey.height:z.1f} m"
    return f"{where} · {area:,.0f} m² of floor"


def draw_storey(plan: Plan, storey: Storey, prefix: str = "") -> tuple[Sheet, list[legend.Entry]]:
    """The map alone, and what its legend should explain. `prefix` is the sheet's."""
    shown = np.flatnonzero(storey.holds(plan.cells[:, 2]))
    places, border = plan.cells[shown, :2], BORDER + plan.cell_size / 2
    relief = Relief(plan.geometry, plan.body, plan.cells[shown], plan.cell_size, storey.height)
    steps, drops = relief.steps_and_drops()
    seen = np.vstack([places, (drops.middles + drops.outwards * PAST_A_DROP)[:, :2]])
    low, high = seen.min(axis=0) - border, seen.max(axis=0) + border
    sheet = Sheet(low, high, prefix)
    stops = [stop.feet for stop in plan.route.stops] if plan.route else []
    signs = [*(item.feet for item in plan.items), *(door.foot for door in plan.doors)]
    for place in (*stops, *signs, *(guard.feet for guard in plan.guards)):
        if storey.holds(place[2:]).all():
            sheet.keep_clear(place)
    frame = {"x": MARGIN, "y": HEADING, "width": sheet.width, "height": sheet.height}
    with sheet.group("defs"), sheet.group("clipPath", id="frame"):
        sheet.add("rect", **frame)
    with sheet.group(clip_path="url(#frame)"):
        sheet.add("rect", fill=legend.GROUND, **frame)
        under = max(storey.low, storey.height - plan.body.height)
        below, size = relief.floor_below(low, high, under)
        with sheet.group(id="below"):
            if len(below):
                legend.squares(
                    sheet,
                    below,
                    size,
                    np.zeros(len(below), np.intp),
                    [str(legend.BELOW.style["fill"])],
                )
        is_steep = steeper_than(plan.geometry.triangles, plan.body.max_slope)
        cover, walls = _outlines(plan, is_steep & plan.geometry.opaque, storey, shown)
        is_low = over_ground(relief.cells, relief.cells, storey.height) < plan.body.step_height
        solid_cover, solid_walls = (
            solids_among(one, relief.cells[is_low]) for one in (cover, walls)
        )
        # Under the floor, so that stairs are no wall.
        with sheet.group(id="walls"):
            for lines, solids, entry in (
                (cover, solid_cover, legend.COVER),
                (walls, solid_walls, legend.WALL),
            ):
                sheet.lines(solids, fill=entry.style["fill"])
                sheet.lines(lines, **{**entry.style, "fill": "none"})
        entries, ways = _floor(sheet, plan, storey), list[legend.Entry]()
        if plan.route is not None and plan.route.ways is not None:
            ways = draw_ways(sheet, plan.route.ways, storey, filled=not plan.shadings)
        entries += _surfaces(sheet, plan, storey) + ways
        with sheet.group(id="outlines"):
            sheet.lines(solid_cover, **{**legend.COVER.style, "fill": "none"})
            if plan.cell_size > 2 * plan.body.radius:  # such cells reach over thin walls
                sheet.lines(walls, **{**legend.WALL.style, "fill": "none"})
        entries += [legend.WALL] * bool(walls) + [legend.COVER] * bool(solid_cover)
        panes = plan.geometry.triangles[is_steep & ~plan.geometry.opaque]
        entries += draw_windows(sheet, panes, storey)
        entries += [legend.BELOW] * bool(len(below))
        entries += _stairs(sheet, relief, steps) + _drops(sheet, drops)
        entries += _guards(sheet, plan, storey)
    entries += draw_links(sheet, plan.links, storey) + draw_lifts(sheet, plan.lifts, storey)
    watchers = [guard for guard in plan.guards if storey.holds(guard.feet[2:]).all()]
    guards = [guard for guard in watchers if guard.lens is None]
    if plan.route is not None:
        entries += draw_route(sheet, plan.route, storey)
    switched = [(guard.off_switch, guard.feet) for guard in plan.guards]
    entries += draw_locks(sheet, plan.doors, plan.items, switched, storey)
    with sheet.group(id="guards"):
        for guard in guards:
            legend.mark(sheet, guard.feet, legend.GUARD, guard.name)
    cameras = [(one.name, one.feet, one.lens) for one in watchers if one.lens is not None]
    entries += [legend.GUARD] * bool(guards) + draw_cameras(sheet, cameras)
    with sheet.group(id="rooms"):
        for name, place in plan.rooms:
            if storey.holds(place[2:]).all():
                sheet.label(place, name, on_it=True)
    return sheet, entries


def _outlines(
    plan: Plan, chosen: Bools, storey: Storey, shown: Ints
) -> tuple[list[Floats], list[Floats]]:
    """Of what is too tall to step on, and of what is tall enough to hide behind."""
    steep = plan.geometry.only(chosen)
    heights = over_ground(steep.triangles, plan.cells[shown], storey.height) - CUT_OFFSET
    return cuts(steep, heights - plan.body.step_height), cuts(steep, heights - plan.sight_height)


def _floor(sheet: Sheet, plan: Plan, storey: Storey) -> list[legend.Entry]:
    cells, colors = plan.cells[storey.holds(plan.cells[:, 2])], [*map(hex_color, COLORMAP)]
    with sheet.group(id="floor"):
        legend.squares(sheet, cells, plan.cell_size, np.zeros(len(cells), np.intp), [PAPER])
    entries = [legend.FLOOR] * (not plan.shadings)
    for one in plan.shadings:
        if (here := storey.holds(one.cells[:, 2])).any():
            with sheet.group(id=one.layer, data_map=one.layer):
                legend.squares(sheet, one.cells[here], one.cell_size, one.bands[here], colors)
            areas = np.bincount(one.bands[here], minlength=len(COLORMAP)) * one.cell_size**2
            entries += [
                legend.Entry(one.title, name, "box", {"fill": colors[n]}, f"{areas[n]:,.0f} m²")
                for n, name in one.names.items()
            ]
    return entries


def _surfaces(sheet: Sheet, plan: Plan, storey: Storey) -> list[legend.Entry]:
    geometry = plan.geometry
    entries: list[legend.Entry] = []
    usual: list[legend.Entry] = []
    floor_area = storey.holds(plan.cells[:, 2]).sum() * plan.cell_size**2
    areas, tops = ground_areas(geometry.triangles), geometry.boxes[1][:, 2]
    here = (areas != 0) & storey.holds(tops)
    with sheet.group(id="surfaces"):
        for index, (surface, color) in enumerate(
            zip(geometry.surface_table, plan.surface_colors, strict=True)
        ):
            chosen = here & (geometry.surfaces == index)
            # Hatching the usual floor would only hide the map.
            if not usual and areas[chosen].clip(0.0).sum() > USUAL_SHARE * floor_area:
                usual.append(
                    legend.Entry("Level", surface.name, "box", legend.FLOOR.style, "unhatched")
                )
            elif chosen.any():
                style = {"fill": legend.hatching(sheet, index, hex_color(color))}
                # Wound one way, overlapping triangles cannot cancel.
                triangles = geometry.triangles[chosen]
                flipped = (areas[chosen] < 0)[:, None, None]
                sheet.lines(np.where(flipped, triangles[:, ::-1], triangles), **style)
                entries.append(legend.Entry("Level", surface.name, "box", dict(style)))
    return usual + entries


def _stairs(sheet: Sheet, relief: Relief, steps: Edges) -> list[legend.Entry]:
    spacing = MARK_SPACING / sheet.scale
    on_ramps, uphill = relief.ramps(spacing)
    # The side of a ramp is a step too, but not the way up it.
    treads = steps[np.ptp(steps.ends[..., 2], axis=1) < 0.01]
    places, ways = np.vstack([treads.middles, on_ramps]), np.vstack([-treads.outwards, uphill])
    marked = spread_out(places, spacing)
    with sheet.group(id="stairs"):
        sheet.lines(steps.ends, **legend.STEP.style)
        legend.chevrons(sheet, places[marked], ways[marked], legend.UPHILL)
    return [legend.STEP] * bool(len(steps.ends)) + [legend.UPHILL] * bool(marked)


def _drops(sheet: Sheet, drops: Edges) -> list[legend.Entry]:
    """With ticks on the lower side, and the depth here and there."""
    ticked = drops[spread_out(drops.middles, 1.5 * legend.TICK / sheet.scale)]
    tips = ticked.middles + ticked.outwards * legend.TICK / sheet.scale
    named = drops[spread_out(drops.middles, DEPTH_SPACING / sheet.scale)]
    with sheet.group(id="drops"):
        sheet.lines([*drops.ends, *np.stack([ticked.middles, tips], axis=1)], **legend.DROP.style)
        places = named.middles + named.outwards * DEPTH_OFFSET / sheet.scale
        for place, depth in zip(places, named.depths, strict=True):
            sheet.label(place, f"{depth:.1f} m down", on_it=True)
    return [legend.DROP] * bool(len(drops.ends))


def _guards(sheet: Sheet, plan: Plan, storey: Storey) -> list[legend.Entry]:
    def here(shapes: Points) -> Points:
        return shapes[storey.holds(shapes[..., 2].mean(axis=1))]

    sectors = [(here(guard.sector), here(guard.outline)) for guard in plan.guards]
    with sheet.group(id="sectors"):
        for quads, outline in sectors:
            sheet.lines(quads, **{**legend.SECTOR.style, "stroke": "none"})
            sheet.lines(outline, **{**legend.SECTOR.style, "fill": "none"})
    tracks = [
        stretch
        for guard in plan.guards
        for stretch in stretches(_first_pass(guard.track), storey)
        if np.ptp(stretch[:, :2], axis=0).max() > plan.body.radius
    ]
    with sheet.group(id="patrols"):
        legend.cased(sheet, tracks, legend.PATROL)
    with sheet.group(id="directions"):
        for guard in plan.guards:
            places, ways = _directions(guard.track, 2 * MARK_SPACING / sheet.scale)
            on_it = storey.holds(places[:, 2])
            legend.chevrons(sheet, places[on_it], ways[on_it], legend.HEADING_MARK)
    covers = any(len(quads) for quads, _ in sectors)
    return [legend.SECTOR] * covers + [legend.PATROL, legend.HEADING_MARK] * bool(tracks)


def _directions(track: Points, spacing: float) -> tuple[Points, Points]:
    """Places on a track, about `spacing` apart, and the ways that it is walked there: two, back
    to back, where the guard comes back the same way."""
    moves = np.diff(track, axis=0) * (1, 1, 0)
    walking = length(moves) > 1e-3
    places, ways = ((track[1:] + track[:-1]) / 2)[walking], unit(moves[walking])
    strides, marks, headings = length(moves[walking]), [], []
    for one in spread_out(places, spacing):
        passes = length(places - places[one]) <= strides
        signs = (1, -1) if (ways[passes] @ ways[one] < -0.9).any() else (1,)
        marks += [places[one] + sign * ways[one] * spacing / 16 for sign in signs]
        headings += [sign * ways[one] for sign in signs]
    return np.reshape(marks, (-1, 3)), np.reshape(headings, (-1, 3))


def _first_pass(track: Points) -> Points:
    """`track` until it has been everywhere that it goes: more laps would only thicken the line."""
    _, firsts = np.unique(np.rint(track / 0.5), axis=0, return_index=True)
    return track[: firsts.max() + 4]
