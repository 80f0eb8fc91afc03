"""What is written beside a probe, in the viewport and in a render."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from ...core.numerics.arrays import Vec3, length
from ...core.probes.figure import Figure, Part, gap_corners
from .reading import Reading


class Label(NamedTuple):
    part: Part
    place: Vec3  # from the origin
    text: str


def labels_of(reading: Reading, figure: Figure) -> Iterator[Label]:
    """The answer comes first."""
    probe = reading.probe
    summary = [reading.verdict]
    if probe.has_angle:
        angle, signed = math.degrees(probe.angle), math.degrees(probe.signed_angle)
        summary += [f"{angle:.1f}°, signed {signed:+.1f}°", f"a·b = {reading.area_text(probe.dot)}"]
    corner = (probe.a + probe.b) * (0.0 if probe.is_flat or reading.is_facing else 1.0)
    yield Label("angle", corner, "\n".join(summary))
    for stroke in figure.strokes:
        if stroke.is_arrow:
            tip = stroke.points[-1]
            yield Label(stroke.part, tip, _arrow_text(reading, stroke.part, tip))
    if reading.show_distance:
        distance = reading.length_text(float(length(probe.gap)))
        yield Label("gap", (probe.a + probe.b) / 2, f"distance {distance}")
        corners = gap_corners(probe)
        middles = (corners[1:] + corners[:-1]) / 2
        for axis, leg, middle in zip("xyz", probe.gap, middles, strict=True):
            if round(leg, 3):
                yield Label("gap", middle, f"Δ{axis} {reading.length_text(leg)}")


def _arrow_text(reading: Reading, part: Part, tip: Vec3) -> str:
    size, area = float(length(tip)), reading.probe.area
    if part == "cross":
        shortened = "" if math.isclose(size, area) else " (drawn shorter)"
        return f"|a×b| = {reading.area_text(area)}{shortened}"
    if part == "projection":
        return f"a on b: {reading.length_text(size)}"
    return {"engine_cross": f"a×b in {reading.engine.label}", "mirror": "a mirrored"}.get(
        part, part
    )
