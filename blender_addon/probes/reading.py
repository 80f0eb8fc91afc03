"""A probe as it stands in the scene."""

from dataclasses import dataclass

import numpy as np
from bpy.types import Object, Scene

from ...core.engines.axes import Engine
from ...core.errors import EncounterError
from ...core.numerics.arrays import Vec3, unit
from ...core.perception.gazes import with_heading
from ...core.probes.figure import Figure
from ...core.probes.products import Probe
from ..context import Context, Depsgraph
from ..live.derived import Derived
from ..reading.guards import forward_and_top
from ..reading.motion import world_matrix, world_position
from ..scene.engine import engine_of
from ..scene.objects import alive
from ..scene.roles import role_of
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
    names: tuple[str, str] | None  # of who faces, and of who is at b
    raised_tips: tuple[Vec3, ...]  # as they were before they were laid on the ground

    @property
    def is_facing(self) -> bool:
        return self.probe.a_is_facing

    @property
    def verdict(self) -> str:
        return self.probe.verdict if self.names is None else self.probe.whereabouts(*self.names)

    def figure(self) -> Figure:
        return Figure.of(
            self.probe,
            projection=self.show_projection,
            mirror=self.show_mirror,
            gap=self.show_distance,
            engine_cross=self.show_engine_cross,
            raised_tips=self.raised_tips,
        )

    def length_text(self, value: float) -> str:
        return number(value) + ("" if self.is_normalised else " m")

    def area_text(self, value: float) -> str:
        """Of a product. With a facing, which has no unit, that is a length."""
        return self.length_text(value) + ("" if self.is_normalised or self.is_facing else "²")


def number(value: float) -> str:
    return f"{round(float(value), 3) + 0.0:.3f}"


def tips_of(origin: Object, scene: Scene) -> dict[str, Object]:
    """By "a" and "b". A facing needs no object."""
    stored, tips = settings(origin).probe, {}
    for name in "b" if stored.use_facing else "ab":
        if (tip := alive(getattr(stored, name), scene)) is None:
            raise EncounterError(
                f"The probe '{origin.name}' has no {name.upper()}: choose an object"
            )
        tips[name] = tip
    return tips


def facing_of(obj: Object, depsgraph: Depsgraph) -> tuple[Vec3, Vec3]:
    """Where it is, and the unit vector that it faces along. A guard faces as its sector does."""
    own, sector = settings(obj.evaluated_get(depsgraph)), role_of(obj, "sector")
    matrix = world_matrix(obj, depsgraph, sector.bone if sector else "")
    axis = (own.sector if sector else own.probe).forward_axis
    forward, top = np.array(forward_and_top(matrix[:3, :3].T.tolist(), axis))
    forward = unit(forward)
    return matrix[:3, 3], with_heading(forward[None], top[None])[
        0
    ] if own.probe.on_ground else forward


def read_probe(context: Context, obj: Object) -> Reading:
    scene, depsgraph = context.scene, context.evaluated_depsgraph_get()
    return evaluated_reading(obj, depsgraph, tips_of(obj, scene), engine_of(scene))


def evaluated_reading(
    obj: Object, depsgraph: Depsgraph, tips: dict[str, Object], engine: Engine
) -> Reading:
    stored, is_facing = settings(obj.evaluated_get(depsgraph)).probe, "a" not in tips
    if is_facing:
        origin, a = facing_of(obj, depsgraph)
    else:
        origin = world_position(obj, depsgraph)
        a = world_position(tips["a"], depsgraph) - origin
    probe = in_space = Probe(
        a, world_position(tips["b"], depsgraph) - origin, a_is_facing=is_facing
    )
    if stored.on_ground:
        probe = probe.on_ground()
    moved = (in_space.b,) if is_facing else (in_space.a, in_space.b)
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
        (obj.name, tips["b"].name) if is_facing else None,
        moved if stored.on_ground and not stored.normalize else (),
    )


live_reading = Derived(read_probe, lambda reading: reading)
