"""Every feature, in the order of the sidebar."""

from . import actors, engines, floors, missiles, probes, sight, stealth

FEATURES = tuple(
    folder.FEATURE for folder in (missiles, probes, sight, actors, floors, stealth, engines)
)
BAKE_KINDS = {kind.name: kind for feature in FEATURES for kind in feature.bakes}
