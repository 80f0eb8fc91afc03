"""The settings of `obj.encounter.spiral` for what a volley leaves behind: trails and impacts."""

from typing import Any

from bpy.types import Collection

from ...baking.outputs import outputs_of, retouching
from ...context import Context
from ...ui import props
from ...ui.props import FIXED
from ..fitting import look_chosen
from .puffs import thin_in_viewport
from .styles import STYLES

LOOKS = [(name, name.title(), style.description) for name, style in STYLES.items()]
TRAIL_STYLES = [
    ("RIBBON", "Ribbon", "A skinned strip behind each missile, for beams and for game engines"),
    ("SMOKE", "Smoke", "The look's own trail, such as smoke, which stays where it was left"),
]
IMPACTS = [
    ("NONE", "None", "Only an empty marks each hit"),
    ("BLAST", "Blast", "The look's own impact, such as a fireball that cools to smoke"),
    ("OBJECT", "Object", "A copy of your own animated object plays at each hit"),
    ("COLLECTION", "Collection", "A copy of your own animated collection plays at each hit"),
]


def _light_smoke_switched(stored: Any, context: Context) -> None:
    if (mesh := outputs_of(stored.id_data, "FLIGHT").get("smoke points")) is not None:
        with retouching(context.scene, "FLIGHT", mesh):
            thin_in_viewport(mesh, stored.use_light_smoke)


class LookSettings:
    look: props.choice(
        "Look", "What flies, and what it leaves. Choosing one sets the trails and the impacts",
        LOOKS, update=look_chosen, **FIXED,
    )  # fmt: skip
    use_light_smoke: props.flag(
        "Light in Viewport", "Draw one puff in five in the viewport. Renders keep them all",
        False, update=_light_smoke_switched, **FIXED,
    )  # fmt: skip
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
