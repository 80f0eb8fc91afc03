"""Exposure maps, routes and plans."""

from ..feature import Feature
from . import operators, panel
from .answers import bake_map_again, bake_route_again
from .bakes import EXPOSURE, ROUTE
from .gizmos import OVERLAYS
from .settings import GuardCoverage, LevelFields

FEATURE = Feature(
    classes=(GuardCoverage, *operators.CLASSES, *panel.CLASSES),
    scene_fields=LevelFields,
    bakes={EXPOSURE: bake_map_again, ROUTE: bake_route_again},
    overlays=OVERLAYS,
)
