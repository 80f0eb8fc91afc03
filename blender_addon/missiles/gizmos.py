"""The volley's paths in the viewport, and the radius handle."""

import numpy as np
from bpy.types import Object

from ...core.missiles.paths.flights import Flight
from ...core.numerics.arrays import Floats, Vec3, dot
from ..baking.bakes import has_bake
from ..context import Context
from ..live.derived import Derived
from ..live.staleness import is_stale
from ..scene.objects import active
from ..scene.settings import settings
from ..scene.units import Clock, metres_per_unit
from ..viewport.drawing import ALERT, CALM, CAUTION, Drawing, circle, faded
from ..viewport.handles import Handle, HandleGroup
from ..viewport.overlays import Overlay
from .flight.bake import FLIGHT
from .flight.preview import Preview, preview_of
from .live import Shot, shot_of

Inputs = tuple[Preview, Shot | None, Clock]


def _read(context: Context, obj: Object) -> Inputs:
    ringed = shot_of(context.scene, obj) if active(context) == obj and obj.select_get() else None
    return preview_of(context, obj), ringed, Clock.of(context.scene)


def _draw(inputs: Inputs) -> Drawing:
    preview, ringed, clock = inputs
    drawing, flights = Drawing(), preview.flights
    alpha = float(np.clip(3 / np.sqrt(len(flights) + 1), 0.3, 0.9))
    # A draft's strikes may yet be steered round, so it is faint, and not red.
    strikes, alpha = (preview.strikes, alpha) if preview.is_final else ({}, alpha / 2)
    for struck, color in ((False, CALM), (True, ALERT)):
        chosen = [path for number, path in flights.items() if (number in strikes) == struck]
        if chosen:
            drawing.segments(np.concatenate(list(map(_segments, chosen))), faded(color, alpha), 1.5)
    if ringed is not None and not preview.is_final:
        # Not in the panel, where a row that comes and goes moves the buttons from under the mouse.
        drawing.note("Working out the paths")
    if ringed is not None and 0 in flights:
        # A path ends where its target will be, which can look like a miss on this frame.
        end_frame = clock.frames_at(flights[0].times[-1])
        drawing.label(flights[0].points[-1], f"Frame {end_frame:.0f}", CALM)
    if ringed is not None and ringed.volley.course.edited is None:
        centre, heading, _, share = ringed.plain.widest_ring()
        drawing.polyline(circle(centre, share * ringed.volley.spiral.radius, heading), CAUTION)
    return drawing


def _segments(flight: Flight) -> Floats:
    return np.stack([flight.points[:-1], flight.points[1:]], axis=1)


_drawing = Derived(_read, _draw)


def _shown_drawing(context: Context, obj: Object) -> Drawing | None:
    """The paths give way to the baked missiles, for as long as those still fly them."""
    if has_bake(obj, FLIGHT) and not is_stale(context, FLIGHT, obj):
        return None
    return _drawing(context, obj)


OVERLAY = Overlay("spiral", _shown_drawing)


class ENCOUNTER_GGT_spiral(HandleGroup):
    bl_label = "Spiral Radius"
    role = "spiral"

    @staticmethod
    def handles(context: Context, obj: Object) -> list[Handle]:
        shot = shot_of(context.scene, obj)
        if shot is None or shot.volley.course.edited is not None or active(context) != obj:
            return []
        centre, _, outward, share = shot.plain.widest_ring()
        scale = share * metres_per_unit(context.scene)

        def radius_at(point: Vec3) -> float:
            return float(dot(point - centre, outward)) / scale

        position = centre + outward * share * shot.volley.spiral.radius
        stored = settings(obj).spiral
        return [Handle(position, stored, "radius", radius_at, axis=outward, color=CAUTION)]
