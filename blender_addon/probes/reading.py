"""A probe as it stands in the scene."""

from dataclasses import dataclass

from bpy.types import Object, Scene

from ...core.engines.axes import Engine
from ...core.errors import EncounterError
from ...core.numerics.arrays import Vec3
from ...core.probes.figure import Figure
from ...core.probes.products import Probe
from ..context import Context
from ..live.results import Live
from ..reading.motion import world_position
from ..scene.engine import engine_of
from ..scene.objects import alive
from ..scene.settings import settings


@dataclass(frozen=True, eq=False)
class Reading:
    origin: Vec3
    probe: Probe  # normalised already, where that is asked for
    is_normalised: bool
    engine: Engine
    show_labels: bool
    show_projection: bool
    show_mirror: bool
    show_distance: bool
    show_engine_cross: bool

    def figure(self) -> Figure:
        return Figure.of(
            self.probe,
            projection=self.show_projection,
            mirror=self.show_mirror,
            gap=self.show_distance,
            engine_cross=self.show_engine_cross,
        )

    def length_text(self, value: float) -> str:
        return number(value) + ("" if self.is_normalised else " m")

    def area_text(self, value: float) -> str:
        return number(value) + ("" if self.is_normalised else " m²")


def number(value: float) -> str:
    return f"{round(float(value), 3) + 0.0:.3f}"


def tip_of(origin: Object, name: str, scene: Scene) -> Object:
    tip = alive(getattr(settings(origin).probe, name), scene)
    if tip is None:
        raise EncounterError(f"The probe '{origin.name}' has no {name.upper()}: choose an object")
    return tip


def read_probe(context: Context, obj: Object) -> Reading:
    scene, depsgraph = context.scene, context.evaluated_depsgraph_get()
    stored, engine = settings(obj.evaluated_get(depsgraph)).probe, engine_of(scene)
    origin = world_position(obj, depsgraph)
    probe = Probe(*(world_position(tip_of(obj, name, scene), depsgraph) - origin for name in "ab"))
    return Reading(
        origin,
        probe.normalised() if stored.normalize else probe,
        stored.normalize,
        engine,
        stored.show_labels,
        stored.show_projection,
        stored.show_mirror,
        stored.show_distance,
        stored.show_engine_cross and engine.is_left_handed,
    )


live_reading = Live(read_probe, lambda reading: reading)
