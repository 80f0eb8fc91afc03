"""Exposure maps, routes, reach maps, links and plans."""

from ..feature import Feature
from . import map_panel, operators, route_panel
from .answers import bake_map_again, bake_route_again
from .bakes import EXPOSURE, REACH, ROUTE
from .gizmos import OVERLAYS
from .links import LINK_OVERLAY, ENCOUNTER_OT_add_link, ENCOUNTER_PT_link, LinkSettings
from .obstacle_mark import OBSTACLE_MARK
from .reach import REACH_LEGEND, ENCOUNTER_OT_map_reach, bake_reach
from .reach_panel import ENCOUNTER_PT_reach
from .settings import GuardCoverage, StealthFields
from .walkthrough import RouteLeg

FEATURE = Feature(
    classes=(
        *(GuardCoverage, LinkSettings, RouteLeg),
        *(*operators.CLASSES, ENCOUNTER_OT_add_link, ENCOUNTER_OT_map_reach),
        *(ENCOUNTER_PT_link, *map_panel.CLASSES, *route_panel.CLASSES, ENCOUNTER_PT_reach),
    ),
    roles={"link": LinkSettings},
    scene_fields=StealthFields,
    bakes={EXPOSURE: bake_map_again, ROUTE: bake_route_again, REACH: bake_reach},
    overlays=(*OVERLAYS, REACH_LEGEND, LINK_OVERLAY, OBSTACLE_MARK),
    add_menu=(("encounter.add_link", ENCOUNTER_PT_link.icon),),
)
