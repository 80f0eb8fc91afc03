"""How each thing on a plan is drawn, and the heading, legend and scale bar that explain it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..numerics.arrays import UP, Floats, Ints, Points
from .svg import HEADING, INK, LETTER_WIDTH, MARGIN, PAPER, Sheet, Style

GROUND, FAINT, GUARD_BLUE, LINK_VIOLET = "#e4e6ea", "#6b7280", "#12499c", "#7a3fe0"
LOCK_AMBER, LIFT_TEAL = "#f5a300", "#0b7f8c"
LEGEND_WIDTH, ROW = 220.0, 22.0
LONGEST_LABEL = 26
STROKES = {
    "line": "h20",
    "chevron": "m8,-4.5l4.5,4.5l-4.5,4.5",
    "ledge": "m0,-3h20m-3,0v6m-7,-6v6m-7,-6v6",
}
# Outlines about a sign's middle. A camera's lens points along +X.
SIGNS = {
    "diamond": "M-7,0L0,-7L7,0L0,7z",
    "camera": "M-9,-6H3V-2L10,-6V6L3,2V6H-9z",
    "lock": "M-7,-2H7V8H-7zM-5,-2V-4A5,5 0 0 1 5,-4V-2H2.5V-4A2.5,2.5 0 0 0 -2.5,-4V-2z",
    "key": "M-1,-2H11V6H8V2H6V5H3V2H-1A5.4,5.4 0 1 1 -1,-2zM-7.5,0a1.5,1.5 0 1 0 0,-0.1z",
    "switch": "M-7,-8H7V8H-7zM-3,-4.5V0H3V-4.5z",
    "lift": "M-7,-1.5L0,-9L7,-1.5zM-7,1.5L0,9L7,1.5z",
}
RADII = {"dot": 6.5, "ring": 10.0}  # pixels
CHEVRON, TICK = 4.5, 6.0  # pixels


@dataclass(frozen=True, eq=False)
class Entry:
    section: str
    label: str
    shape: str  # "box", or one of STROKES, SIGNS or RADII
    style: dict[str, Style]
    value: str = ""


FLOOR = Entry("Level", "Walkable floor", "box", {"fill": PAPER, "stroke": FAINT})
WALL = Entry("Level", "Wall", "box", {"fill": "#454a55", "stroke": INK, "stroke_width": 1.6})
COVER = Entry(
    "Level", "Low obstacle", "box", {"fill": "#a9aeb8", "stroke": INK, "stroke_width": 0.7}
)
WINDOW = Entry("Level", "Window", "line", {"stroke": "#7fd4ff", "stroke_width": 4})
LINK = Entry(
    "Level", "Link", "line", {"stroke": LINK_VIOLET, "stroke_width": 2.2, "stroke_dasharray": "2 5"}
)
LINK_END = Entry(
    "Level", "Link", "diamond", {"fill": LINK_VIOLET, "stroke": PAPER, "stroke_width": 1.5}
)
ONE_WAY = Entry("Level", "One way", "chevron", {"stroke": LINK_VIOLET, "stroke_width": 2.2})
BELOW = Entry("Level", "Lower floor", "box", {"fill": "#c3d0df"})
DROP = Entry("Level", "Drop", "ledge", {"stroke": "#8a3c00", "stroke_width": 1.6})
STEP = Entry("Level", "Step", "line", {"stroke": FAINT, "stroke_width": 0.8})
UPHILL = Entry("Level", "Way up", "chevron", {"stroke": INK, "stroke_width": 1.4, "fill": "none"})
DOOR = Entry("Mission", "Door", "line", {"stroke": "#9a6a3a", "stroke_width": 5})
LOCK = Entry("Mission", "Locked door", "lock", {"fill": LOCK_AMBER, "stroke": INK})
KEY = Entry("Mission", "Key", "key", LOCK.style)
SWITCH = Entry("Mission", "Switch", "switch", LOCK.style)
WIRE = Entry(
    "Mission",
    "What it works",
    "line",
    {"stroke": "#a86400", "stroke_width": 1.6, "stroke_dasharray": "9 4 1 4"},
)
LIFT = Entry("Mission", "Lift", "lift", {"fill": LIFT_TEAL, "stroke": PAPER})
DECK = Entry("Mission", "Lift", "box", {"fill": LIFT_TEAL, "fill_opacity": 0.2})
RIDE = Entry("Mission", "Lift", "line", {**LINK.style, "stroke": LIFT_TEAL})
GUARD = Entry("Guards", "Guard", "dot", {"fill": GUARD_BLUE, "stroke": PAPER, "stroke_width": 2})
CAMERA = Entry("Guards", "Camera", "camera", {**GUARD.style, "stroke_width": 1.5})
SECTOR = Entry(
    "Guards",
    "Sector",
    "box",
    {"fill": GUARD_BLUE, "fill_opacity": 0.1, "stroke": GUARD_BLUE, "stroke_width": 1.2},
)
PATROL = Entry(
    "Guards",
    "Patrol",
    "line",
    {"stroke": GUARD_BLUE, "stroke_width": 1.8, "stroke_dasharray": "6 5"},
)
HEADING_MARK = Entry(
    "Guards",
    "Its direction",
    "chevron",
    {"stroke": GUARD_BLUE, "stroke_width": 2.2, "fill": "none"},
)
ROUTE = Entry("Route", "Route", "line", {"stroke": "#00694b", "stroke_width": 3.5})
ELSEWHERE = Entry(
    "Route",
    "On another storey",
    "line",
    {**ROUTE.style, "stroke_width": 2.5, "stroke_dasharray": "0.1 6"},
)
SEEN = Entry("Route", "Seen here", "line", {"stroke": "#e8112d", "stroke_width": 8})
WAIT = Entry("Route", "Wait", "dot", {**ROUTE.style, "fill": PAPER, "stroke_width": 3})
CROUCHED = Entry("Route", "Crouched", "line", {"stroke": "#00b5d8", "stroke_width": 3.5})
STOP = Entry("Route", "Stop", "dot", {"fill": "#ffd60a", "stroke": INK, "stroke_width": 2})
# A ring, because the tightest place is often a stop or a wait, whose dot must still show.
TIGHTEST = Entry(
    "Route", "Tightest place", "ring", {"fill": "none", "stroke": "#e8112d", "stroke_width": 3}
)
NEEDED = Entry(
    "Route",
    "Every route needs it",
    "ring",
    {"fill": "none", "stroke": "#c77700", "stroke_width": 3},
)
UNUSABLE = Entry(
    "Route", "No route can use it", "ring", {"fill": "none", "stroke": "#555555", "stroke_width": 3}
)
WAYS_EDGE = Entry("Route", "Ways through", "line", {"stroke": "#00a870", "stroke_width": 1.6})
WAYS = Entry("Route", "Ways through", "box", {**WAYS_EDGE.style, "fill": "#c9f0dc"})
END = Entry("Route", "End", "dot", {**GUARD.style, "fill": ROUTE.style["stroke"]})


def mark(sheet: Sheet, point: Floats, entry: Entry, words: str) -> None:
    x, y = sheet.pixels(point).tolist()
    if entry.shape == "ring":  # on a rim, to show against a red map
        sheet.add("circle", cx=x, cy=y, r=RADII["ring"], fill="none", stroke=PAPER, stroke_width=6)
    _sign(sheet, x, y, entry)
    sheet.label(point, words)


def sign(sheet: Sheet, point: Floats, entry: Entry, heading: float = 0.0) -> None:
    x, y = sheet.pixels(point).tolist()
    _sign(sheet, x, y, entry, heading)


def _sign(sheet: Sheet, x: float, y: float, entry: Entry, heading: float = 0.0) -> None:
    if entry.shape in RADII:
        sheet.add("circle", cx=x, cy=y, r=RADII[entry.shape], **entry.style)
        return
    placed = f"translate({x:.2f},{y:.2f}) rotate({-math.degrees(heading):z.1f})"
    sheet.add("path", d=SIGNS[entry.shape], transform=placed, **entry.style)


def squares(sheet: Sheet, cells: Points, size: float, bands: Ints, colors: list[str]) -> None:
    """Each in the colour of its band, with each row's runs of one colour as one rectangle."""
    i, j = np.rint((cells[:, :2] - cells[0, :2]) / size).T
    order = np.lexsort((-cells[:, 2], i, j))
    # Of cells over one another, only the highest.
    order = order[np.append(True, (np.diff(i[order]) != 0) | (np.diff(j[order]) != 0))]
    i, j, bands, places = i[order], j[order], bands[order], cells[order, :2]
    breaks = (np.diff(i) != 1) | (np.diff(j) != 0) | (np.diff(bands) != 0)
    firsts, lasts = np.append(True, breaks), np.append(breaks, True)
    (west, south), (east, north) = (places[firsts] - size / 2).T, (places[lasts] + size / 2).T
    runs = np.array([(west, south), (east, south), (east, north), (west, north)]).transpose(2, 0, 1)
    for band, color in enumerate(colors):
        # The hairline closes the seams that anti-aliasing leaves between colours.
        sheet.lines(runs[bands[firsts] == band], fill=color, stroke=color, stroke_width=0.5)


def cased(sheet: Sheet, lines: Sequence[Points], entry: Entry) -> None:
    """Lines with a white edge, which shows them on every colour of the map."""
    sheet.lines(lines, stroke=PAPER, stroke_width=float(entry.style["stroke_width"]) + 2.5)
    sheet.lines(lines, **entry.style)


def chevrons(sheet: Sheet, places: Points, directions: Points, entry: Entry) -> None:
    """At `places` (n, 3), pointing along the level `directions` (n, 3)."""
    ahead = directions * CHEVRON / sheet.scale
    back, aside = places - ahead / 2, np.cross(ahead, UP)
    cased(sheet, list(np.stack([back + aside, places + ahead / 2, back - aside], axis=1)), entry)


def hatching(sheet: Sheet, index: int, color: str) -> str:
    """A fill that lets the exposure show through. Each surface slants its own way."""
    name, turn = f"surface-{index + 1}", f"rotate({45 + index * 67})"
    size: dict[str, Style] = {"width": 8, "height": 8, "patternUnits": "userSpaceOnUse"}
    with sheet.group("defs"), sheet.group("pattern", id=name, patternTransform=turn, **size):
        sheet.add("rect", width=2.2, height=8, fill=color)
        sheet.add("rect", x=2.2, width=0.6, height=8, fill=INK)
    return f"url(#{name})"


def finished(sheet: Sheet, title: str, caption: str, entries: Sequence[Entry]) -> str:
    sheet.text(MARGIN, 42, title, font_size=22, font_weight="bold")
    sheet.text(MARGIN, 66, caption, fill=FAINT)
    scale_bar(sheet)
    left = MARGIN + max(sheet.width, LEGEND_WIDTH) + 28
    bottom = _legend(sheet, left, entries)
    words = max(len(caption), 2 * len(title)) * LETTER_WIDTH
    width = max(left + LEGEND_WIDTH, MARGIN + words) + MARGIN
    return sheet.document(width, max(bottom, HEADING + sheet.height + 36) + MARGIN)


def scale_bar(sheet: Sheet) -> None:
    most = 200 / sheet.scale
    digit = 10.0 ** math.floor(math.log10(most))
    metres = max(step * digit for step in (1, 2, 5) if step * digit <= most)
    half, top = metres * sheet.scale / 2, HEADING + sheet.height + 14
    with sheet.group(id="scale-bar"):
        for index, fill in enumerate((INK, PAPER)):
            left = MARGIN + index * half
            sheet.add("rect", x=left, y=top, width=half, height=6, fill=fill, stroke=INK)
        sheet.text(MARGIN, top + 22, "0")
        sheet.text(MARGIN + 2 * half, top + 22, f"{metres:g} m", text_anchor="middle")


def swatch(sheet: Sheet, left: float, y: float, entry: Entry) -> None:
    """A sample 24 pixels wide, for a line of text at `y`."""
    if entry.shape == "box":
        sheet.add("rect", x=left, y=y - 12, width=24, height=15, **entry.style)
    elif entry.shape in STROKES:
        steps = f"M{left + 2:.0f},{y - 4:.0f}{STROKES[entry.shape]}"
        sheet.add("path", d=steps, **entry.style)
    else:
        _sign(sheet, left + 12, y - 4, entry)


def _legend(sheet: Sheet, left: float, entries: Sequence[Entry]) -> float:
    """Returns where it ends."""
    y = HEADING + 12
    with sheet.group(id="legend"):
        for section in dict.fromkeys(entry.section for entry in entries):
            sheet.text(left, y, section, font_weight="bold")
            for entry in (entry for entry in entries if entry.section == section):
                y += ROW
                swatch(sheet, left, y, entry)
                too_long = len(entry.label) > LONGEST_LABEL
                sheet.text(left + 34, y, entry.label[:LONGEST_LABEL] + "…" * too_long)
                if entry.value:
                    sheet.text(left + LEGEND_WIDTH, y, entry.value, text_anchor="end", fill=FAINT)
            y += 1.6 * ROW
    return y - 1.6 * ROW
