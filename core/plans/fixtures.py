"""The windows, links, cameras, lifts, doors, keys and switches on a plan, in named groups."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..missions.rules import Item
from ..movement.links import Link
from ..navigation.links.lifts import Lift
from ..navigation.query.storeys import Storey
from ..numerics.arrays import UP, Points, Vec3, length, unit
from ..numerics.triangles import ground_areas
from ..world.doors import Door
from ..world.level import AnimatedLevel
from . import legend
from .svg import Sheet

SHORTEST_ARROW = 24.0  # pixels; the ends of a ladder are at one place
UNDER_AN_ITEM = 0.5  # metres; a switch high on a wall still belongs to the storey under it
STATION_GAP = 1.0  # metres, within which a lift is at the same station
ELSEWHERE = 0.4  # the opacity of a sign that is on another storey


@dataclass(frozen=True, eq=False)
class PlanLift:
    name: str
    stations: Points  # (k, 3), the middle of its deck where it can be boarded
    decks: Sequence[Points]  # its triangles (n, 3, 3) that face up, at each

    @classmethod
    def of(cls, lift: Lift, level: AnimatedLevel) -> "PlanLift":
        gaps = np.where(lift.docked, length(lift.spots - lift.ashore), np.inf)
        stations, decks = list[Vec3](), []
        for landing, pose in enumerate(gaps.argmin(axis=0).tolist()):
            movers = level.moving(pose)
            deck = movers.only(movers.owners == movers.owner_names.index(lift.name))
            middle = np.append(deck.extent.mean(axis=0)[:2], lift.spots[pose, landing, 2])
            if all(length(middle - other) > STATION_GAP for other in stations):
                stations.append(middle)
                decks.append(deck.triangles[ground_areas(deck.triangles) > 0])
        return cls(lift.name, np.array(stations), decks)


def draw_windows(sheet: Sheet, panes: Points, storey: Storey) -> list[legend.Entry]:
    """`panes` (n, 3, 3) are upright triangles of glass, which are lines from above."""
    here = panes[storey.holds(panes[..., 2].min(axis=1))]
    with sheet.group(id="windows"):
        width = float(legend.WINDOW.style["stroke_width"]) + 2
        sheet.lines(here, stroke=legend.WALL.style["stroke"], stroke_width=width)
        sheet.lines(here, **legend.WINDOW.style)
    return [legend.WINDOW] * bool(len(here))


def draw_links(sheet: Sheet, links: Sequence[Link], storey: Storey) -> list[legend.Entry]:
    """Those with an end on the storey. An arrow shows the way of one that goes only one way."""
    here = [link for link in links if storey.holds(np.array([link.start[2], link.end[2]])).any()]
    with sheet.group(id="links"):
        for link in here:
            ends = np.array([link.start, link.end])
            with sheet.group(clip_path="url(#frame)"):
                legend.cased(sheet, [ends], legend.LINK)
                way = (link.end - link.start) * (1 - UP)
                if link.one_way and length(way) * sheet.scale > SHORTEST_ARROW:
                    legend.chevrons(sheet, ends.mean(axis=0)[None], unit(way)[None], legend.ONE_WAY)
            held = ends[storey.holds(ends[:, 2])]
            for end in held:
                legend.sign(sheet, end, legend.LINK_END)
            rise = ends[:, 2].sum() - 2 * held[0, 2]
            leaves = f", {abs(rise):.1f} m {'up' if rise > 0 else 'down'}" * (len(held) == 1)
            sheet.label(held[0], link.name + leaves)
    return [legend.LINK_END] * bool(here)


def draw_cameras(sheet: Sheet, cameras: Sequence[tuple[str, Vec3, Vec3]]) -> list[legend.Entry]:
    """Each by its name, its place and the way that it looks."""
    with sheet.group(id="cameras"):
        for name, place, forward in cameras:
            legend.sign(sheet, place, legend.CAMERA, np.arctan2(forward[1], forward[0]))
            sheet.label(place, name)
    return [legend.CAMERA] * bool(cameras)


def draw_lifts(sheet: Sheet, lifts: Sequence[PlanLift], storey: Storey) -> list[legend.Entry]:
    """Each wherever it can be boarded on the storey."""
    here = [lift for lift in lifts if storey.holds(lift.stations[:, 2]).any()]
    with sheet.group(id="lifts"):
        for lift in here:
            held = np.flatnonzero(storey.holds(lift.stations[:, 2])).tolist()
            with sheet.group(clip_path="url(#frame)"):
                sheet.lines(np.vstack([lift.decks[n] for n in held]), **legend.DECK.style)
                sheet.lines([lift.stations], **legend.RIDE.style)
            for station in lift.stations[held]:
                legend.sign(sheet, station, legend.LIFT)
            sheet.label(lift.stations[held[0]], lift.name)
    return [legend.LIFT] * bool(here)


def draw_locks(
    sheet: Sheet,
    doors: Sequence[Door],
    items: Sequence[Item],
    switched: Sequence[tuple[str, Vec3]],
    storey: Storey,
) -> list[legend.Entry]:
    """With a line from each item to its doors, and to the guards that are `switched` by its name.

    The far end of a line that leaves the storey is faint.
    """

    def is_here(place: Vec3) -> bool:
        return bool(storey.holds(place[2:]).all())

    places = {item.name: item.feet - UP * UNDER_AN_ITEM for item in items}
    worked = [(door.needs, door.foot, legend.LOCK) for door in doors]
    worked += [(name, feet, legend.GUARD) for name, feet in switched]
    signs = {item.name: legend.SWITCH if item.is_switch else legend.KEY for item in items}
    wires = [
        ((places[name], signs[name]), (place, sign))
        for name, place, sign in worked
        if name in places and (is_here(place) or is_here(places[name]))
    ]
    with sheet.group(id="wires", clip_path="url(#frame)"):
        legend.cased(sheet, [np.array([one[0], other[0]]) for one, other in wires], legend.WIRE)
        for place, sign in (end for ends in wires for end in ends if not is_here(end[0])):
            legend.sign(sheet, place, replace(sign, style={**sign.style, "opacity": ELSEWHERE}))
    entries: list[legend.Entry] = []
    with sheet.group(id="doors"):
        for door in (door for door in doors if is_here(door.foot)):
            half = door.axes[0] * np.ptp(door.box[:, 0]) / 2
            ends = np.array([door.foot - half, door.foot + half])
            sheet.lines([ends], stroke_linecap="butt", **legend.DOOR.style)
            entries.append(legend.LOCK if door.needs else legend.DOOR)
            if door.needs:
                legend.sign(sheet, door.foot, legend.LOCK)
                is_beside = door.needs in places and is_here(places[door.needs])
                sheet.label(door.foot, door.name + f", needs {door.needs}" * (not is_beside))
    with sheet.group(id="items"):
        for item in (item for item in items if is_here(places[item.name])):
            legend.sign(sheet, item.feet, signs[item.name])
            sheet.label(item.feet, item.name + f", {item.duration:g} s" * bool(item.duration))
            entries.append(signs[item.name])
    return [*dict.fromkeys(entries), *[legend.WIRE] * bool(wires)]
