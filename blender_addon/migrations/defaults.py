"""Blender saves only the settings that were set, so a new default would change an older file."""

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
