"""What an overlay shows, as plain arrays in world metres. No GPU call, so it is tested headless."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from ...core.numerics.arrays import UP, Floats, Points, Vec3, length, unit

Color = tuple[float, float, float, float]  # sRGB and alpha

# One palette for all features, told apart with any colour vision. These are the defaults of the
# preferences in palette.py, and stand for the user's choice: fade them, but do not mix them.
CALM: Color = (0.20, 0.72, 0.80, 1.0)
ALERT: Color = (0.98, 0.27, 0.22, 1.0)
CAUTION: Color = (1.00, 0.62, 0.16, 1.0)
SAFE: Color = (0.24, 0.90, 0.68, 1.0)
ACCENT: Color = (1.00, 0.91, 0.10, 1.0)
PATH: Color = (0.62, 0.46, 1.00, 1.0)
NEUTRAL: Color = (0.98, 0.99, 1.00, 1.0)
INK: Color = (0.07, 0.08, 0.10, 1.0)

ARROW_SIDES = 16


def faded(color: ArrayLike, alpha: float) -> Color:
    red, green, blue = np.asarray(color)[:3].tolist()
    return red, green, blue, alpha


@dataclass(frozen=True, eq=False)
class Lines:
    segments: Floats  # (n, 2, 3)
    color: Color
    width: float  # pixels at UI scale 1
    hidden_alpha: float  # how much of it shows through walls


@dataclass(frozen=True, eq=False)
class Fill:
    triangles: Floats  # (n, 3, 3)
    colors: Floats  # (n, 3, 4)
    on_top: bool


@dataclass(frozen=True, eq=False)
class Label:
    position: Vec3
    text: str
    color: Color
    lift: float = field(default=0.0, kw_only=True)  # over the place that it is about
    is_centred: bool = field(default=False, kw_only=True)


@dataclass(frozen=True, eq=False)
class Gauge(Label):
    """A ring above its position that is `share` full, with `sign` in it and its text beside it."""

    share: float
    sign: str
    is_solid: bool


@dataclass(frozen=True)
class Note:
    """A line in the viewport's corner, after its swatches: a legend entry, a tally, a hint."""

    text: str
    swatches: tuple[Color, ...]
    color: Color


@dataclass(eq=False)
class Drawing:
    lines: list[Lines] = field(default_factory=list)
    fills: list[Fill] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    is_underlay: bool = False  # its fills go under those of other drawings

    def segments(
        self, segments: ArrayLike, color: Color, width: float = 2.0, hidden_alpha: float = 0.2
    ) -> None:
        pairs = np.asarray(segments, dtype=np.float64).reshape(-1, 2, 3)
        if len(pairs):
            self.lines.append(Lines(pairs, color, width, hidden_alpha))

    def polyline(
        self, points: Points, color: Color, width: float = 2.0, hidden_alpha: float = 0.2
    ) -> None:
        self.segments(np.stack([points[:-1], points[1:]], axis=1), color, width, hidden_alpha)

    def fill(self, triangles: ArrayLike, colors: ArrayLike, *, on_top: bool = False) -> None:
        """`colors` is one (4,), one a triangle (n, 1, 4), or one a corner (n, 3, 4).

        A fill that lies right on a floor shows without flicker: it need not be lifted.
        """
        corners = np.asarray(triangles, dtype=np.float64).reshape(-1, 3, 3)
        if len(corners):
            self.fills.append(Fill(corners, np.broadcast_to(colors, (len(corners), 3, 4)), on_top))

    def arrow(self, start: Vec3, end: Vec3, color: Color, head: float, width: float = 3.0) -> None:
        """An arrow that shows through walls, with a cone `head` metres long at most."""
        span = float(length(end - start))
        if span == 0:
            return
        along, head = (end - start) / span, min(head, span / 2)
        base = end - along * head
        rim = circle(base, head * 0.32, along, ARROW_SIDES)
        self.segments([start, base], color, width, hidden_alpha=0.7)
        for apex in (end, base):
            self.fill(fan(rim, apex), color, on_top=True)

    def label(
        self, position: Vec3, text: str, color: Color = NEUTRAL, lift: float = 0.0,
        *, is_centred: bool = False,
    ) -> None:  # fmt: skip
        """Text `lift` over a point, on several lines if it has any. A cutaway goes by the point."""
        self.labels.append(
            Label(position + UP * lift, text, color, lift=lift, is_centred=is_centred)
        )

    def note(self, text: str, *swatches: Color, color: Color = NEUTRAL) -> None:
        self.notes.append(Note(text, swatches, color))


def circle(centre: Vec3, radius: float, normal: ArrayLike = (0, 0, 1), sides: int = 96) -> Points:
    """A closed ring (sides + 1, 3)."""
    axis = unit(np.asarray(normal, dtype=np.float64))
    across = unit(np.cross(axis, np.eye(3)[np.argmin(np.abs(axis))]))
    angles = np.linspace(0, 2 * np.pi, sides + 1)[:, None]
    ring: Points = centre + radius * (
        np.cos(angles) * across + np.sin(angles) * np.cross(axis, across)
    )
    return ring


def fan(rim: Points, apex: Vec3) -> Floats:
    """Triangles (n, 3, 3) from each stretch of `rim` (n + 1, 3) to `apex`: a disc, or a cone."""
    return np.stack([rim[:-1], rim[1:], np.broadcast_to(apex, rim[1:].shape)], axis=1)


def capsule(drawing: Drawing, feet: Vec3, radius: float, height: float, color: Color) -> None:
    cap = min(radius, height / 2)
    for z in (cap, height - cap):
        drawing.polyline(circle(feet + UP * z, radius, sides=32), color, hidden_alpha=0.6)
    angles = np.linspace(0, np.pi, 13)
    across = np.r_[np.cos(angles), -np.cos(angles), 1.0] * radius
    up = np.r_[height - cap + cap * np.sin(angles), cap - cap * np.sin(angles), height - cap]
    for side in np.eye(3)[:2]:
        drawing.polyline(feet + np.outer(across, side) + np.outer(up, UP), color, hidden_alpha=0.6)
