"""Every feature, in the order of the sidebar."""

from . import actors, engines, floors, levels, missiles, probes, sectors

FEATURES = tuple(
    folder.FEATURE for folder in (missiles, probes, sectors, actors, floors, levels, engines)
)
BAKE_KINDS = {kind.name: kind for feature in FEATURES for kind in feature.bakes}
