"""Values that the add-on suggests: they suit the launcher or a preset, until the user sets them."""

import json
from typing import Any

import numpy as np

from ..context import Context
from ..reading.guards import FEET_SHARE, front_of
from ..reading.motion import world_bounds, world_position
from ..scene.records import partner_of
from ..scene.roles import role_of
from ..scene.units import metres_per_unit
from .live import setting_changed
from .look.styles import STYLES
from .reading import body_of

CHEST = 0.72  # of a body's height
# A missile's length, as shares of its launcher's size and of the distance between the ends.
OF_LAUNCHER, OF_REACH, MOST_OF_REACH = 0.35, 0.04, 0.06
EJECTION = 2.5  # in missile lengths
FITTED = ("size", "launch_height", "eject_distance", "trail_width", "impact_size")


def suggest(stored: Any, **values: object) -> None:
    """Sets those that the user has not: they are unset, or still as they were last suggested."""
    earlier = json.loads(stored.suggested or "{}")
    for name, value in values.items():
        if not stored.is_property_set(name) or getattr(stored, name) == earlier.get(name):
            setattr(stored, name, value)
            earlier[name] = getattr(stored, name)
    stored.suggested = json.dumps(earlier)


def rounded(value: float) -> float:
    return float(f"{value:.2g}")


def fit_to_launcher(stored: Any, context: Context) -> None:
    setting_changed(stored, context)
    if not role_of(stored.id_data, "spiral") or stored.launcher is None or not stored.reach:
        return
    depsgraph, scale = context.evaluated_depsgraph_get(), metres_per_unit(context.scene)
    parts = stored.launcher, *body_of(stored.launcher, context.scene)
    boxes = [box for part in parts if (box := world_bounds(part, depsgraph)) is not None]
    size, height = OF_REACH * stored.reach, 0.0
    if boxes:
        corners = (np.vstack(boxes) - world_position(stored.launcher, depsgraph)) / scale
        low, extents = corners[:, 2].min(), np.ptp(corners, axis=0)
        size = min(OF_LAUNCHER * extents.max(), MOST_OF_REACH * stored.reach) or size
        if abs(low) < FEET_SHARE * extents[2]:
            height = low + CHEST * extents[2]
    suggest(stored, size=rounded(size), launch_height=float(f"{height:.3g}"))
    suggest(stored, eject_distance=rounded(EJECTION * stored.size), **_sizes_of_look(stored))


def _sizes_of_look(stored: Any) -> dict[str, float]:
    style = STYLES[stored.look]
    shares = {"trail_width": style.trail_width, "impact_size": style.impact_size}
    return {name: rounded(share * stored.size) for name, share in shares.items()}


def look_chosen(stored: Any, context: Context) -> None:
    """A look is a preset for the trails and the impacts, so it replaces what they were."""
    if role_of(stored.id_data, "spiral"):
        style = STYLES[stored.look]
        stored.use_trails, stored.trail_style, stored.impact = True, "SMOKE", "BLAST"
        stored.trail_color, stored.trail_life = style.trail_color, style.trail_life
        for name in (sizes := _sizes_of_look(stored)):
            stored.property_unset(name)
        suggest(stored, **sizes)


def fit_nose(stored: Any, context: Context) -> None:
    """For a new projectile or flyer. One that is in flight no longer shows how it stands."""
    model = stored.projectile or stored.flyer
    if role_of(stored.id_data, "spiral") and model and not partner_of(model, "FLIGHT"):
        context.evaluated_depsgraph_get()
        suggest(stored, forward_axis=front_of(model, np.array(model.matrix_world)))
    setting_changed(stored, context)
