"""Exposure maps, routes, reach maps, links and plans."""

from ..feature import Feature
from . import operators, panel
from .answers import bake_map_again, bake_route_again
from .bakes import EXPOSURE, REACH, ROUTE
from .gizmos import OVERLAYS
from .links import LINK_OVERLAY, ENCOUNTER_OT_add_link, ENCOUNTER_PT_link, LinkSettings
from .obstacle_mark import OBSTACLE_MARK
from .reach import REACH_LEGEND, ENCOUNTER_OT_map_reach, bake_reach
from .settings import GuardCoverage, LevelFields
from .walkthrough import RouteLeg

FEATURE = Feature(
    classes=(
        *(GuardCoverage, LinkSettings, RouteLeg),
        *(*operators.CLASSES, ENCOUNTER_OT_add_link, ENCOUNTER_OT_map_reach),
        *(ENCOUNTER_PT_link, *panel.CLASSES),
    ),
    roles={"link": LinkSettings},
    scene_fields=LevelFields,
    bakes={EXPOSURE: bake_map_again, ROUTE: bake_route_again, REACH: bake_reach},
    overlays=(*OVERLAYS, REACH_LEGEND, LINK_OVERLAY, OBSTACLE_MARK),
    add_menu=(("encounter.add_link", ENCOUNTER_PT_link.icon),),
)
