"""What a volley leaves behind, computed from its flights and not yet written."""

from dataclasses import dataclass
from typing import Any

from bpy.types import Object, Scene

from ....core.missiles.effects.blasts import blast
from ....core.missiles.effects.puffs import MAX_PUFFS, Puffs, Smoke
from ....core.missiles.effects.trails import Trail
from ....core.missiles.effects.wakes import WAKES
from ....core.missiles.paths.flights import Flight
from ....core.numerics.arrays import Vec3
from ...scene.settings import settings
from ...scene.units import metres
from .effects import Effect

CLOCK_MARGIN = 0.25  # seconds; the last puffs of a blast are born after the hit


@dataclass(frozen=True, eq=False)
class Look:
    flights: dict[int, Flight]  # those that leave anything, by missile number
    nozzle: float  # metres behind a missile's origin
    ribbon: Trail | None
    smoke: Puffs | None
    blasts: Puffs | None
    effect: Effect | None

    @classmethod
    def of(
        cls,
        obj: Object,
        scene: Scene,
        tail: Vec3,
        nozzle: float,
        flights: dict[int, Flight],
        normals: dict[int, Vec3],
    ) -> "Look":
        """`normals` are of those that end in a blast. `tail` and `nozzle` are as for `Smoke`."""
        stored = settings(obj).spiral
        ribbon = smoke = blasts = effect = None
        lit = {n: powered for n, flight in flights.items() if (powered := flight.powered)}
        if lit and stored.use_trails and stored.trail_style == "RIBBON":
            ribbon = ribbon_behind(list(lit.values()), stored, scene, nozzle)
        elif lit and stored.use_trails:
            width, wake = metres(stored, "trail_width", scene), WAKES[stored.look]
            life, most = stored.trail_life, MAX_PUFFS // wake.layers
            plain = Smoke(width, life, tail, nozzle, stored.seed, most)
            smoke = wake.shape(plain.puffs({n: flights[n] for n in lit}), width, life, stored.seed)
        if stored.impact == "BLAST":
            radius = metres(stored, "impact_size", scene)
            each = [
                blast(stored.look, number, flights[number], normal, radius, stored.seed)
                for number, normal in normals.items()
            ]
            blasts = Puffs.joined(each) if each else None
        elif stored.impact != "NONE":
            effect = Effect(obj, scene, len(flights))
        return cls(flights, nozzle, ribbon, smoke, blasts, effect)

    @property
    def lasting(self) -> float:
        """Seconds after a hit by which all its puffs have gone, or 0 where there are none."""
        lives = [float(puffs.life.max()) for puffs in (self.smoke, self.blasts) if puffs]
        return max(lives) + CLOCK_MARGIN if lives else 0.0


def ribbon_behind(flights: list[Flight], stored: Any, scene: Scene, nozzle: float) -> Trail:
    return Trail.behind(flights, stored.trail_length, metres(stored, "trail_width", scene), nozzle)
