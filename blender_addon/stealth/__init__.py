"""Exposure maps, routes and plans."""

from ..feature import Feature
from ..viewport.overlays import Overlay
from . import operators, panel
from .gizmos import legend, route_labels
from .inputs import EXPOSURE, ROUTE
from .settings import GuardCoverage, LevelFields

FEATURE = Feature(
    classes=(GuardCoverage, *operators.CLASSES, *panel.CLASSES),
    scene_fields=LevelFields,
    bakes=(EXPOSURE, ROUTE),
    overlays=(Overlay(None, legend), Overlay(None, route_labels)),
)
