"""Blender saves only the settings that were set, so a new default would change an older file."""

from typing import Any

from bpy.types import Object, Scene

from ..scene.records import record_of
from ..scene.settings import peek, settings

# By role. A default that gave wrong answers is not listed: older files get the new one too.
DEFAULTS_BEFORE_FORMAT_3: dict[str, dict[str, object]] = {
    "spiral": {
        "hit_surface": False,
        "avoid_level": False,
        "trail_style": "RIBBON",
        "impact": "NONE",
    },
    "footprint": {"use_slopes": False, "use_collisions": False},
    "probe": {"use_mesh_animation": False, "use_mesh_labels": False},
}


def keep_old_defaults(obj: Object, *, roles_from: Object) -> None:
    for role, defaults in DEFAULTS_BEFORE_FORMAT_3.items():
        if peek(roles_from, role, "enabled") is not None:
            stored = getattr(settings(obj), role)
            for name, value in defaults.items():
                if not stored.is_property_set(name):
                    setattr(stored, name, value)


def keep_old_stance(scene: Scene) -> None:
    """Only where it gave a route. Elsewhere it may have refused a duct as too low."""
    if record_of(scene, "ROUTE") and not settings(scene).is_property_set("route_stance"):
        settings(scene).route_stance = "STANDING"


def keep_mission_safe(scene: Scene) -> None:
    """A playtest could not be lost."""
    if not settings(scene).is_property_set("lose_on"):
        settings(scene).lose_on = "NEVER"


def start_as_old_presets_did(spiral: Any) -> None:
    """Presets of format 1 name neither setting, and flew without both. Later ones name them."""
    spiral.hit_surface = spiral.avoid_level = False


def note_flight_length(obj: Object) -> None:
    """Format 1 did not store the length that a launch past the hit gives the flight."""
    spiral = peek(obj, "spiral")
    if spiral is not None and spiral.enabled and not spiral.flight_frames:
        spiral.flight_frames = max(spiral.hit_frame - spiral.launch_frame, 0)
