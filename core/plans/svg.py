"""A sheet of SVG with a map on it. It uses only what browsers, Inkscape and Word all draw."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from xml.sax.saxutils import escape, quoteattr

import numpy as np

from ..numerics.arrays import Floats

MAP_SIZE = 900.0  # pixels along the map's longer side
MARGIN, HEADING = 32.0, 84.0
LETTER_WIDTH = 7.0  # pixels, generously, at the usual font size
INK, PAPER = "#23262d", "#ffffff"
DEFAULTS = (
    f'font-family="Arial, sans-serif" font-size="13" fill="{INK}"'
    ' stroke-linejoin="round" stroke-linecap="round"'
)
# Blender lets these into a name, and XML has no way to write them.
UNWRITABLE = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")

Style = str | float


def hex_color(color: Sequence[float]) -> str:
    return "#" + "".join(f"{round(255 * min(max(part, 0), 1)):02x}" for part in color[:3])


class Sheet:
    """Shows the ground from `low` to `high` (2,), in metres, with +Y up.

    `prefix` begins each id, so that several sheets can share a web page.
    """

    def __init__(self, low: Floats, high: Floats, prefix: str = "") -> None:
        self.prefix = prefix
        self.scale = MAP_SIZE / float((high - low).max())
        self.width, self.height = ((high - low) * self.scale).tolist()
        self._corner = np.array([low[0], high[1]])
        self._parts: list[str] = []
        self._labels: list[tuple[float, float, float]] = []  # x, y and half the width

    def pixels(self, points: Floats) -> Floats:
        """Places (..., 2 or 3) in the world, on the sheet (..., 2)."""
        flipped = (points[..., :2] - self._corner) * np.array([self.scale, -self.scale])
        pixels: Floats = flipped + np.array([MARGIN, HEADING])
        return pixels

    def add(self, tag: str, **style: Style) -> None:
        self._parts.append(f"<{tag}{self._attributes(style)}/>")

    @contextmanager
    def group(self, tag: str = "g", **style: Style) -> Iterator[None]:
        self._parts.append(f"<{tag}{self._attributes(style)}>")
        yield
        self._parts.append(f"</{tag}>")

    def lines(self, lines: Iterable[Floats], **style: Style) -> None:
        """One path of several lines (k, 2 or 3) in the world."""
        runs = (
            " ".join(f"{x:.2f},{y:.2f}" for x, y in self.pixels(line).tolist()) for line in lines
        )
        if steps := "".join(f"M{run}" for run in runs):
            self.add("path", d=steps, **{"fill": "none", **style})

    def text(self, x: float, y: float, words: str, **style: Style) -> None:
        words = escape(UNWRITABLE.sub(" ", words))
        self._parts.append(f"<text{self._attributes({'x': x, 'y': y, **style})}>{words}</text>")

    def keep_clear(self, point: Floats) -> None:
        """Keeps labels off a place in the world where a dot will be."""
        x, y = self.pixels(point).tolist()
        self._labels.append((x, y + 4, LETTER_WIDTH))

    def label(self, point: Floats, words: str, *, on_it: bool = False) -> None:
        """Text beside a place in the world, or `on_it`, clear of the other labels if it can be."""
        x, y = self.pixels(point).tolist()
        half = len(words) * LETTER_WIDTH / 2

        def clashes(spot: tuple[float, float]) -> int:
            return sum(
                abs(spot[0] - other_x) < half + other_half and abs(spot[1] - other_y) < 14
                for other_x, other_y, other_half in self._labels
            )

        x = min(max(x, MARGIN + half), max(MARGIN + self.width - half, MARGIN + half))
        beside = (x + half + 10, y + 4), (x - half - 10, y + 4)
        near, further = ((x, y - 13), (x, y + 22)), ((x, y - 28), (x, y + 37))
        x, y = min([*[(x, y + 4)] * on_it, *near, *beside, *further], key=clashes)
        self._labels.append((x, y, half))
        with self.group(text_anchor="middle", font_size=12, font_weight="bold"):
            # The rim keeps it legible on any colour.
            self.text(x, y, words, stroke=PAPER, stroke_width=3.5, fill=PAPER)
            self.text(x, y, words)

    def document(self, width: float, height: float) -> str:
        size = f'width="{width:.0f}" height="{height:.0f}"'
        return "\n".join(
            [
                '<?xml version="1.0" encoding="UTF-8"?>',
                f'<svg xmlns="http://www.w3.org/2000/svg" {size}'
                f' viewBox="0 0 {width:.0f} {height:.0f}" {DEFAULTS}>',
                f'<rect {size} fill="{PAPER}"/>',
                *self._parts,
                "</svg>\n",
            ]
        )

    def element(self, left: float, top: float, width: float, height: float) -> str:
        """That part of the sheet, for a web page."""
        box = f"{left:.0f} {top:.0f} {width:.0f} {height:.0f}"
        return "".join([f'<svg viewBox="{box}" {DEFAULTS}>', *self._parts, "</svg>"])

    def _attributes(self, style: dict[str, Style]) -> str:
        def written(name: str, value: Style) -> str:
            if not isinstance(value, str):
                return f"{round(value, 2):g}"
            return self.prefix * (name == "id") + value.replace("url(#", f"url(#{self.prefix}")

        return "".join(
            f" {name.replace('_', '-')}={quoteattr(written(name, value))}"
            for name, value in style.items()
        )
