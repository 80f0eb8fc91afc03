"""The settings of `obj.encounter.spiral` for what a volley leaves behind: trails and impacts."""

from bpy.types import Collection

from ...ui import props
from ...ui.props import FIXED

TRAIL_STYLES = [
    ("RIBBON", "Ribbon", "A skinned strip behind each missile, for beams and for game engines"),
    ("SMOKE", "Smoke", "A flame, and smoke that stays where it was left, swells and dissolves"),
]
IMPACTS = [
    ("NONE", "None", "Only an empty marks each hit"),
    ("BLAST", "Blast", "A flash, sparks and a fireball that cools to smoke"),
    ("OBJECT", "Object", "A copy of your own animated object plays at each hit"),
    ("COLLECTION", "Collection", "A copy of your own animated collection plays at each hit"),
]


class LookSettings:
    trail_style: props.choice(
        "Style", "What missiles leave behind them", TRAIL_STYLES, default="SMOKE", **FIXED
    )
    trail_color: props.vector(
        "Color", "The colour of the smoke or the ribbon", (1.0, 1.0, 1.0),
        subtype="COLOR", min=0.0, max=1.0, **FIXED,
    )  # fmt: skip
    trail_life: props.seconds(
        "Life", "How long smoke lasts", 2.0, min=0.05, max=600.0, soft_max=10.0, **FIXED
    )
    impact: props.choice(
        "Effect", "What shows where a missile hits", IMPACTS, default="BLAST", **FIXED
    )
    impact_size: props.length("Radius", "The radius of a blast's fireball", 1.5, min=1e-5, **FIXED)
    impact_object: props.object_pointer(
        "Object",
        "Copied to each hit with its children: its first key on the hit frame, its +Z off the"
        " surface",
        **FIXED,
    )
    impact_collection: props.pointer(
        "Collection",
        "Copied to each hit: its first key on the hit frame, its +Z off the surface",
        Collection,
        **FIXED,
    )
