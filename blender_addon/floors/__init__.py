"""Surfaces, a ball's areas on them, and its roll."""

from ..feature import Feature
from .settings import FloorFields, FloorSettings, SurfaceSettings

FEATURE = Feature(
    classes=(SurfaceSettings, FloorSettings),
    roles={"floor": FloorSettings},
    scene_fields=FloorFields,
)
