"""Whether the guards can do what Lose On asks for."""

from bpy.types import Scene

from ..scene.roles import in_use
from ..scene.settings import settings

THREATS = {
    "NEVER": (),
    "CAUGHT": ("chaser",),
    "HIT": ("chaser", "turret"),
    "SPOTTED": ("chaser", "turret", "sector"),
}


def can_be_lost(scene: Scene) -> bool:
    return in_use(scene, *THREATS[settings(scene).lose_on])
