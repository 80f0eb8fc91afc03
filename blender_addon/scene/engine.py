"""The game engine that the scene's numbers are shown for."""

from bpy.types import Scene

from ...core.engines.axes import Engine
from .settings import settings
from .units import as_typed


def engine_of(scene: Scene, name: str | None = None) -> Engine:
    """The scene's engine, or the one called `name` with the scene's unit for Unreal 3."""
    stored = settings(scene)
    return Engine.named(name or stored.engine, unreal3_unit=as_typed(stored.unreal3_unit_cm) / 100)
