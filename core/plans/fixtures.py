"""The windows, links and cameras on a plan, each kind in a group of its own."""

from collections.abc import Sequence

import numpy as np

from ..movement.links import Link
from ..navigation.query.storeys import Storey
from ..numerics.arrays import UP, Points, Vec3, length, unit
from . import legend
from .svg import Sheet

SHORTEST_ARROW = 24.0  # pixels; the ends of a ladder are at one place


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
