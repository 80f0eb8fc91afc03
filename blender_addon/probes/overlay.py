"""The probe in the viewport."""

from ...core.probes.figure import Part
from ..live.derived import Derived
from ..viewport import drawing
from ..viewport.drawing import Color, Drawing, faded
from .labels import labels_of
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
        for part, place, text in labels_of(reading, figure):
            picture.label(origin + place, text, COLORS[part])
    return picture


probe_drawing = Derived(read_probe, _draw)
