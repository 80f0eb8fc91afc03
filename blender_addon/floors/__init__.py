"""Surfaces, a ball's areas on them, and its roll."""

from ..feature import Feature
from . import bakes, gizmos, operators, panel, settings, tagging

FEATURE = Feature(
    classes=(
        *settings.CLASSES,
        *tagging.CLASSES,
        *operators.CLASSES,
        *panel.CLASSES,
        gizmos.ENCOUNTER_GGT_footprint,
    ),
    roles={"floor": settings.FloorSettings, "footprint": settings.FootprintSettings},
    scene_fields=settings.FloorFields,
    bakes={
        bakes.OVERLAP: lambda context, ball: bakes.bake_overlap(context, [ball]),
        bakes.ROLL: lambda context, ball: bakes.bake_roll(context, [ball]),
        bakes.FLOOR_AREAS: lambda context, scene: bakes.bake_floor_areas(context),
    },
    overlays=gizmos.OVERLAYS,
    add_menu=(
        ("encounter.tag_floor", panel.ENCOUNTER_PT_floor.icon),
        ("encounter.add_footprint", panel.ENCOUNTER_PT_footprint.icon),
    ),
)
