"""Smoke and blasts as Blender data: a mesh of points, a node group, and a clock on each missile.

The clock is a keyed property, which a plain driver copies into the mesh. So whatever is done to
a missile's keys is done to its smoke and its blast.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import bpy
import numpy as np
from bpy.types import Collection, Material, Object, Scene

from ....core.missiles.effects.puffs import Puffs
from ....core.missiles.paths.flights import Flight
from ....core.numerics.arrays import Floats
from ...animation.keys import Keys, property_keys
from ...baking.outputs import Outputs
from ...scene.units import Clock, metres_per_unit
from ..reading import frames_at
from .materials import (
    new_fire_material,
    new_flame_material,
    new_glow_material,
    new_smoke_material,
    tinted,
)
from .puff_nodes import CLOCKS, STRIDE, new_puff_nodes

CLOCK = "flight_time"
CLOCK_LAYER = f'attributes["{CLOCKS}"]'
THIN = 5
TIMES = ("birth", "life", "swell", "burn", "interval")
VECTORS = ("axis", "throw", "drift", "flame")


def clock_keys(flight: Flight, clock: Clock, lasting: float) -> Keys:
    """Seconds since the launch, on the flight's own keys and for `lasting` seconds more."""
    times = np.append(flight.times, flight.times[-1] + lasting)
    return property_keys(CLOCK, frames_at(clock, times), times - times[0])


@dataclass(frozen=True)
class Paint:
    tint: Sequence[float]
    glows: bool  # light in that tint, in place of smoke and fire
    material: Material | None = None  # the user's, in place of the smoke or the light


def thin_in_viewport(mesh: Any, is_thin: bool) -> None:
    """Has the viewport show only one puff in so many. A render shows them all."""
    layer = mesh.attributes.get(STRIDE) or mesh.attributes.new(STRIDE, "FLOAT", "POINT")
    layer.data.foreach_set("value", np.full(len(layer.data), THIN if is_thin else 1, np.float32))
    mesh.update()


def restart_clocks(blocks: Iterable[Any]) -> None:
    """In Edit Mode a mesh's drivers find no clocks, and Blender then gives them up for good."""
    for mesh in blocks:
        if mesh.id_type == "MESH" and mesh.animation_data and not mesh.is_editmode:
            for curve in mesh.animation_data.drivers:
                if not curve.driver.is_valid and curve.data_path.startswith(CLOCK_LAYER):
                    curve.is_valid = curve.driver.is_valid = True
                    mesh.update_tag()


class PuffWriter:
    def __init__(self, scene: Scene, outputs: Outputs, missiles: dict[int, Object]) -> None:
        self._outputs, self._missiles, self._scale = outputs, missiles, metres_per_unit(scene)

    def write(
        self, key: str, name: str, collection: Collection, puffs: Puffs, paint: Paint
    ) -> Object:
        outputs = self._outputs
        mesh: Any = outputs.geometry(f"{key} points", partial(bpy.data.meshes.new, name))
        self._fill(mesh, puffs, paint.tint)
        if paint.glows:
            # Two of them, since the nodes would join slots that hold the same material.
            glow, head = (
                tinted(outputs, f"{part} material", new_glow_material, paint.tint)
                for part in ("glow", "glow head")
            )
            materials = [None, paint.material or glow, head]
        else:
            new_smoke = partial(new_smoke_material, f"Missile {key.title()}")
            smoke = tinted(outputs, f"{key} material", new_smoke, paint.tint)
            fire = outputs.shared("fire material", new_fire_material)
            flame = outputs.shared("flame material", new_flame_material)
            materials = [paint.material or smoke, fire, flame]
        mesh.materials.clear()
        for each in materials:
            mesh.materials.append(each)
        obj: Any = outputs.object(key, name, mesh, collection)
        nodes = outputs.shared("puff node group", new_puff_nodes)
        modifiers = [each for each in obj.modifiers if each.type == "NODES" and each.node_group]
        if not modifiers:
            obj.modifiers.new("Puffs", "NODES").node_group = nodes
        elif modifiers[0].node_group != nodes and outputs.made_earlier(modifiers[0].node_group):
            modifiers[0].node_group = nodes
        made: Object = obj
        return made

    def _fill(self, mesh: Any, puffs: Puffs, tint: Sequence[float]) -> None:
        mesh.clear_geometry()
        mesh.vertices.add(count := len(puffs.birth))
        mesh.attributes["position"].data.foreach_set("vector", _packed(puffs.place / self._scale))
        # The clocks come first, as each driver searches for them by name on every frame.
        numbers = {CLOCKS: np.zeros(count), "size": puffs.size / self._scale}
        numbers |= {name: getattr(puffs, name) for name in TIMES}
        for name, values in numbers.items():
            mesh.attributes.new(name, "FLOAT", "POINT").data.foreach_set("value", _packed(values))
        vectors = {name: getattr(puffs, name) / self._scale for name in VECTORS}
        for name, values in (vectors | {"tint": np.tile(tint, count)}).items():
            layer = mesh.attributes.new(name, "FLOAT_VECTOR", "POINT")
            layer.data.foreach_set("vector", _packed(values))
        # The first points each hold a missile's clock, and every puff knows which to read.
        followed, indices = np.unique(puffs.missile, return_inverse=True)
        layer = mesh.attributes.new("clock_index", "INT", "POINT")
        layer.data.foreach_set("value", indices.astype(np.int32))
        _drive(mesh, [self._missiles[number] for number in followed])
        mesh.update()


def _packed(values: Floats) -> Floats:
    return values.astype(np.float32).ravel()


def _drive(mesh: Any, missiles: list[Object]) -> None:
    mesh.animation_data_clear()
    drivers = mesh.animation_data_create().drivers
    for index, missile in enumerate(missiles):
        curve = drivers.new(f"{CLOCK_LAYER}.data[{index}].value")
        # Keys on a driver would show in the editors, and bend the clock if they were moved.
        curve.keyframe_points.clear()
        curve.driver.type = "SUM"
        target = curve.driver.variables.new().targets[0]
        target.id, target.data_path = missile, f'["{CLOCK}"]'
