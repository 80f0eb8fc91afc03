"""The outlines and labels of pieces, for the overlays and for the tools' previews."""

import math

import numpy as np

from ...core.blockout.cover import Cover
from ...core.blockout.flights import Flight
from ...core.blockout.frames import Frame, Rect
from ...core.blockout.openings import Opening
from ...core.blockout.shapes import Shape
from ...core.numerics.arrays import Floats, Points
from ...core.numerics.groups import first_rows
from ..viewport.drawing import Color, Drawing, faded


def size_label(*lengths: float) -> str:
    return " × ".join(f"{round(length, 2):g}" for length in lengths) + " m"


def flight_label(flight: Flight) -> str:
    steps = "" if flight.is_ramp else f"{flight.risers} steps, "
    return f"{steps}{size_label(flight.rise)} up at {math.degrees(flight.slope):.0f}°"


def corners_of(frame: Frame, rect: Rect, height: float = 0.0) -> Points:
    west, south, east, north = rect
    ring = (west, south), (east, south), (east, north), (west, north)
    return frame.to_world([(x, y, height) for x, y in ring])


def triangles_of(quads: Points) -> Floats:
    return quads.reshape(-1, 4, 3)[:, [0, 1, 2, 0, 2, 3]]


def edges_of(shape: Shape, frame: Frame) -> Floats:
    following = np.arange(1, len(shape.corners) + 1)
    starts = first_rows(shape.counts)
    following[starts + shape.counts - 1] = starts
    pairs = np.column_stack([shape.corners, shape.corners[following]])
    return frame.to_world(shape.vertices)[
        np.vstack([shape.wires, pairs[pairs[:, 0] < pairs[:, 1]]])
    ]


def highlight(drawing: Drawing, part: Opening | Flight | Cover, color: Color, text: str) -> None:
    """Its edges, a tint across its way, and `text` beside it."""
    shape = part.outline if isinstance(part, Opening) else part.shape
    drawing.segments(edges_of(shape, part.frame), color, width=2.5, hidden_alpha=0.45)
    face: list[tuple[float, float, float]]
    if isinstance(part, Opening):
        half, (low, high) = part.gap.width / 2, part.span
        face = [(-half, 0, low), (half, 0, low), (half, 0, high), (-half, 0, high)]
    elif isinstance(part, Flight):
        half, top = part.width / 2, part.rise
        face = [(0, -half, 0), (part.run, -half, top), (part.run, half, top), (0, half, 0)]
    else:
        face = corners_of(Frame(), part.rect, part.height).tolist()
    quad = part.frame.to_world(face)
    drawing.fill(triangles_of(quad), faded(color, 0.3), on_top=True)
    if text:
        drawing.label(quad.mean(axis=0), text, color)
