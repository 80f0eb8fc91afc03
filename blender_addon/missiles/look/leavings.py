"""What a volley leaves behind, computed from its flights and not yet written."""

from dataclasses import dataclass
from typing import Any

from bpy.types import Object, Scene

from ....core.missiles.effects.blasts import blast
from ....core.missiles.effects.puffs import Puffs, Smoke
from ....core.missiles.effects.trails import Trail
from ....core.missiles.paths.flights import Flight
from ....core.numerics.arrays import Vec3
from ...scene.settings import settings
from ...scene.units import metres
from .effects import Effect
from .projectiles import Projectile

CLOCK_MARGIN = 0.25  # seconds; the last puffs of a blast are born after the hit


@dataclass(frozen=True, eq=False)
class Look:
    ribbon: Trail | None
    smoke: Puffs | None
    blasts: Puffs | None
    effect: Effect | None

    @classmethod
    def of(
        cls,
        obj: Object,
        scene: Scene,
        projectile: Projectile,
        flights: dict[int, Flight],
        normals: list[Vec3 | None],
    ) -> "Look":
        """`flights` are by missile number, and `normals` in their order."""
        stored = settings(obj).spiral
        ribbon = smoke = blasts = effect = None
        if stored.use_trails and stored.trail_style == "RIBBON":
            ribbon = ribbon_behind(list(flights.values()), stored, scene, projectile.nozzle)
        elif stored.use_trails:
            width, tail = metres(stored, "trail_width", scene), -projectile.axes[:, 1]
            style = Smoke(width, stored.trail_life, tail, projectile.nozzle, stored.seed)
            smoke = style.puffs(flights)
        if stored.impact == "BLAST":
            radius = metres(stored, "impact_size", scene)
            each = [
                blast(number, flight, normal, radius, stored.seed)
                for (number, flight), normal in zip(flights.items(), normals, strict=True)
                if normal is not None
            ]
            blasts = Puffs.joined(each) if each else None
        elif stored.impact != "NONE":
            effect = Effect(obj, scene, len(flights))
        return cls(ribbon, smoke, blasts, effect)

    @property
    def lasting(self) -> float:
        """Seconds after a hit by which all its puffs have gone, or 0 where there are none."""
        lives = [float(puffs.life.max()) for puffs in (self.smoke, self.blasts) if puffs]
        return max(lives) + CLOCK_MARGIN if lives else 0.0


def ribbon_behind(flights: list[Flight], stored: Any, scene: Scene, nozzle: float) -> Trail:
    return Trail.behind(flights, stored.trail_length, metres(stored, "trail_width", scene), nozzle)
