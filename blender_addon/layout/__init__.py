"""The layout map: sight lines, shelter, walk times and choke points, with no guards."""

from ..feature import Feature
from .baking import LAYOUT, ENCOUNTER_OT_map_layout, bake_layout
from .looking import ENCOUNTER_OT_look_from_cell
from .overlays import OVERLAYS
from .panel import ENCOUNTER_PT_layout
from .settings import LayoutFields

FEATURE = Feature(
    classes=(ENCOUNTER_OT_map_layout, ENCOUNTER_OT_look_from_cell, ENCOUNTER_PT_layout),
    scene_fields=LayoutFields,
    bakes={LAYOUT: bake_layout},
    overlays=OVERLAYS,
)
