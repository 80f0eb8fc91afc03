"""The objects that fly: linked copies of the user's projectile, or of the built-in rocket."""

from functools import partial
from typing import Any

import bpy
import numpy as np
from bpy.types import Collection, Material, Mesh, Object, Scene
from mathutils import Matrix

from ....core.errors import EncounterError
from ....core.missiles.effects.rocket import NOZZLE, rocket
from ....core.missiles.paths.flights import model_axes
from ....core.numerics.arrays import Floats, length, transformed
from ...baking.outputs import Outputs
from ...baking.traits import digest_of_copies
from ...reading.dependencies import PARENTING, TRANSFORM
from ...reading.guards import AXES, MODEL_FRONT
from ...reading.motion import Track, world_matrix
from ...reading.scratch import record_aside
from ...scene.meshes import fill_mesh, new_material
from ...scene.objects import alive, owner_of
from ...scene.settings import settings
from ...scene.units import metres, metres_per_unit
from .copies import copy_of, point_at_copies
from .lights import hide_with, shines

# In the order of core's parts: a name, a colour, and how strongly it glows.
ROCKET_MATERIALS = (
    ("Rocket Hull", (0.8, 0.8, 0.78), 0.0),
    ("Rocket Paint", (0.75, 0.05, 0.03), 0.0),
    ("Rocket Flame", (1.0, 0.55, 0.12), 8.0),
)
# Scale keys hide a missile, so nothing else on a copy may hide it or move it.
RESET = (
    *("hide_viewport", "hide_render", "hide_select"),
    *("delta_location", "delta_rotation_quaternion", "delta_scale"),
)


class Projectile:
    def __init__(self, obj: Object, scene: Scene) -> None:
        stored = settings(obj).spiral
        source = stored.projectile
        # One that is kept in another scene, or in a collection of no scene, is not deleted.
        if source is not None and not (alive(source, scene) or source.users_collection):
            raise EncounterError(f"'{obj.name}' has lost its projectile: choose one, or clear it")
        self._parts: list[Any] = [source, *source.children_recursive] if source else []
        if any(obj in (part, owner_of(part)) for part in self._parts):
            raise EncounterError(f"'{obj.name}' cannot fire itself: choose another projectile")
        self.scale = _world_scale(source, scene, stored.launch_frame) if source else np.ones(3)
        self.axes = model_axes(AXES[stored.forward_axis if source else MODEL_FRONT], self.scale)
        self._size = metres(stored, "size", scene) / metres_per_unit(scene)
        # Metres from the origin back to where a trail begins.
        self.nozzle = metres_per_unit(scene) * (self._tail() if source else NOZZLE * self._size)
        self._make = digest_of_copies(self._parts, but=(*RESET, *TRANSFORM, *PARENTING))

    @property
    def has_parts(self) -> bool:
        return len(self._parts) > 1

    def missile(
        self, outputs: Outputs, number: int, name: str, home: Collection, parts_home: Collection
    ) -> Object:
        """The earlier bake's object, for as long as the projectile is of the same make."""
        key = f"missile {number}"
        flyer = partial(outputs.object, key, name, variant=self._make)
        if not self._parts:
            make_mesh = partial(_rocket, self._size, _materials(outputs))
            return flyer(outputs.data(f"rocket {self._size:g}", make_mesh), home)
        root, *children = self._parts
        copies = {root: flyer(root.data, home, partial(_loose_copy, root, name))}
        for index, part in enumerate(children):
            label = f"{name} {part.name}"
            make = partial(copy_of, part, label)
            part_key = f"part {index} {key} {self._make}"
            copies[part] = outputs.object(part_key, label, part.data, parts_home, make)
        for copy in copies.values():
            point_at_copies(copy, copies)
        for part in filter(shines, children):
            hide_with(copies[part], copies[root])
        return copies[root]

    def _tail(self) -> float:
        """How far the parts' bounding boxes reach behind the origin."""
        root, *children = self._parts
        places = {root: np.diag([*self.scale, 1.0])}
        for part in children:
            places[part] = places[part.parent] @ np.array(part.matrix_local)
        corners = [transformed(place, np.array(part.bound_box)) for part, place in places.items()]
        return float((np.vstack(corners) @ -self.axes[:, 1]).max(initial=0.0))


def _world_scale(source: Object, scene: Scene, frame: int) -> Floats:
    """A copy has no parent, and an imported model often gets its size from one."""
    track = Track(world_matrix, source)
    record_aside(scene, np.array([frame]), [track])
    axes = track.values[0][:3, :3] / metres_per_unit(scene)
    if not axes.any():
        raise EncounterError(
            f"'{source.name}' has a scale of 0 on the launch frame: give it a size"
        )
    signs = np.where(np.array(source.scale) * np.array(source.delta_scale) < 0, -1.0, 1.0)
    if signs.prod() * np.linalg.det(axes) < 0:
        signs[0] *= -1  # a parent mirrors it
    scale: Floats = signs * length(axes.T)
    return scale


def _loose_copy(root: Object, name: str) -> Any:
    copy = copy_of(root, name)
    copy.animation_data_clear()
    copy.constraints.clear()
    copy.parent, copy.matrix_parent_inverse = None, Matrix()
    for setting in RESET:
        prop = copy.bl_rna.properties[setting]
        setattr(copy, setting, tuple(prop.default_array) if prop.is_array else False)
    return copy


def _rocket(size: float, materials: list[Material]) -> Mesh:
    vertices, quads, parts = rocket()
    mesh = fill_mesh(bpy.data.meshes.new("Rocket"), vertices * size, quads)
    for material in materials:
        mesh.materials.append(material)
    mesh.polygons.foreach_set("material_index", parts)
    mesh.shade_smooth()
    return mesh


def _materials(outputs: Outputs) -> list[Material]:
    return [
        outputs.shared(name, partial(new_material, name, color, roughness=0.4, glow=glow))
        for name, color, glow in ROCKET_MATERIALS
    ]
