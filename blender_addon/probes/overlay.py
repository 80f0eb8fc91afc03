"""The probe in the viewport."""

import math
from collections.abc import Iterator

from ...core.numerics.arrays import Vec3, length
from ...core.probes.figure import Figure, Part, gap_corners
from ..live.results import Live
from ..viewport import drawing
from ..viewport.drawing import Color, Drawing, faded
from .reading import Reading, read_probe

COLORS: dict[Part, Color] = {
    "a": drawing.ALERT,
    "b": drawing.CALM,
    "cross": drawing.ACCENT,
    "engine_cross": drawing.CAUTION,
    "area": drawing.ACCENT,
    "angle": drawing.NEUTRAL,
    "projection": drawing.SAFE,
    "mirror": drawing.PATH,
    "gap": drawing.NEUTRAL,
}
AREA_ALPHA = 0.16


def _draw(reading: Reading) -> Drawing:
    picture, figure, origin = Drawing(), reading.figure(), reading.origin
    picture.fill(figure.parallelogram + origin, faded(COLORS["area"], AREA_ALPHA))
    for stroke in figure.strokes:
        points, color = stroke.points + origin, COLORS[stroke.part]
        if stroke.is_arrow:
            picture.arrow(points[0], points[-1], color, figure.head_length)
        elif stroke.is_guide:
            picture.polyline(points, faded(color, 0.6), width=1.2)
        else:
            picture.polyline(points, color, hidden_alpha=0.5)
    if reading.show_labels:
        for part, place, text in _labels(reading, figure):
            picture.label(origin + place, text, COLORS[part])
    return picture


def _labels(reading: Reading, figure: Figure) -> Iterator[tuple[Part, Vec3, str]]:
    probe = reading.probe
    summary = [probe.verdict]
    if probe.has_angle:
        angle, signed = math.degrees(probe.angle), math.degrees(probe.signed_angle)
        summary += [f"{angle:.1f}°, signed {signed:+.1f}°", f"a·b = {reading.area_text(probe.dot)}"]
    yield "angle", (probe.a + probe.b) * (0.0 if probe.is_flat else 1.0), "\n".join(summary)
    for stroke in figure.strokes:
        if stroke.is_arrow:
            yield (
                stroke.part,
                stroke.points[-1],
                _arrow_text(reading, stroke.part, stroke.points[-1]),
            )
    if reading.show_distance:
        distance = reading.length_text(float(length(probe.gap)))
        yield "gap", (probe.a + probe.b) / 2, f"distance {distance}"
        corners = gap_corners(probe)
        for axis, leg, middle in zip(
            "xyz", probe.gap, (corners[1:] + corners[:-1]) / 2, strict=True
        ):
            if round(leg, 3):
                yield "gap", middle, f"Δ{axis} {reading.length_text(leg)}"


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


probe_drawing = Live(read_probe, _draw)
