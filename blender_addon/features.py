"""Every feature, in the order of the sidebar."""

from . import (
    actors,
    blockout,
    checks,
    engines,
    floors,
    layout,
    missiles,
    missions,
    playtest,
    probes,
    review,
    sight,
    stealth,
)

FEATURES = tuple(
    folder.FEATURE
    for folder in (
        *(blockout, missiles, probes, sight, actors, missions),
        *(playtest, floors, checks, layout, stealth, review, engines),
    )
)
REBAKES = {kind: again for feature in FEATURES for kind, again in feature.bakes.items()}
BAKE_KINDS = {kind.name: kind for kind in REBAKES}
