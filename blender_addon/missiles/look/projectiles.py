"""The objects that fly: linked copies of the user's projectile, or of a built-in one."""

from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any

import bpy
import numpy as np
from bpy.types import Collection, Material, Mesh, Object, Scene
from mathutils import Matrix

from ....core.errors import EncounterError
from ....core.missiles.effects.models import MODELS
from ....core.missiles.paths.flights import model_axes
from ....core.numerics.arrays import Floats, length, transformed
from ...animation import fcurves
from ...animation.keys import Keys
from ...baking.outputs import Outputs
from ...baking.traits import digest_of_copies
from ...reading.digests import digest_of
from ...reading.flight_times import FlightTimes
from ...reading.guards import AXES, MODEL_FRONT
from ...reading.motion import Track, world_matrix
from ...reading.scratch import record_aside
from ...reading.signatures import PARENTING, TRANSFORM
from ...scene.characters import character_of, rest_box
from ...scene.meshes import fill_mesh, new_material
from ...scene.objects import alive, owner_of
from ...scene.settings import settings
from ...scene.units import Clock, metres, metres_per_unit
from .copies import copy_of, point_at_copies
from .lights import hide_with, shines
from .styles import STYLES

# Scale keys hide a missile, so nothing else on a copy may hide it or move it.
RESET = (
    *("hide_viewport", "hide_render", "hide_select"),
    *("delta_location", "delta_rotation_quaternion", "delta_scale"),
)
PLACING = (*RESET, *TRANSFORM)


@dataclass(frozen=True, eq=False)
class Build:
    """How something that flies is shaped and turned."""

    scale: Floats  # (3,), in the world
    axes: Floats  # (3, 3): its right, nose and top as columns
    nozzle: float  # metres from the origin back to where a trail begins
    is_camera: bool = False

    @classmethod
    def of(cls, source: Any, spiral: Object, scene: Scene) -> "Build":
        """Of the user's object, as it is at the launch."""
        scale = _world_scale(source, scene, FlightTimes.of(spiral, Clock.of(scene)).launch)
        has_lens = source.type == "CAMERA" or (
            source.type == "LIGHT" and source.data.type != "POINT"
        )
        nose = "TRACK_NEGATIVE_Z" if has_lens else settings(spiral).spiral.forward_axis
        axes = model_axes(AXES[nose], scale)
        places = {source: np.diag([*scale, 1.0])}
        for part in source.children_recursive:
            places[part] = places[part.parent] @ np.array(part.matrix_local)
        whole = (part for part in places if part == source or character_of(part) == part)
        corners = [transformed(places[part], _corners_of(part)) for part in whole]
        tail = float((np.vstack(corners) @ -axes[:, 1]).max(initial=0.0))
        return cls(scale, axes, tail * metres_per_unit(scene), source.type == "CAMERA")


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
        size = metres(stored, "size", scene)
        self._look, self._color = stored.look, tuple(stored.trail_color)
        self._size = size / metres_per_unit(scene)
        if source is None:
            nozzle = MODELS[self._look].nozzle * size
            self.build = Build(np.ones(3), model_axes(AXES[MODEL_FRONT]), nozzle)
        else:
            self.build = Build.of(source, obj, scene)
        if not self.build.scale.any():
            raise EncounterError(
                f"'{source.name}' has a scale of 0 on the launch frame: give it a size"
            )
        curves = fcurves.curves_of(source) if source else []
        # For `Bake.key`: a copy plays its original's action, but for what would move or hide it.
        placing = dict.fromkeys(curve.data_path for curve in curves if curve.data_path in PLACING)
        self.unkeyed = [Keys(path, np.empty(0), np.empty(0)) for path in placing]
        played = [fcurves.whole_digest(c) for c in curves if c.data_path not in PLACING]
        self._make = digest_of_copies(self._parts, but=(*PLACING, *PARENTING))
        self._make += digest_of(played)[:8] if played else ""
        self._model: Mesh | None = None  # the built-in one, once the bake has it

    @property
    def has_parts(self) -> bool:
        return len(self._parts) > 1

    def copy(
        self, outputs: Outputs, key: str, name: str, home: Collection, parts_home: Collection
    ) -> Object:
        """The earlier bake's object, for as long as the projectile is of the same make."""
        made = partial(outputs.object, key, name, variant=self._make)
        if not self._parts:
            self._model = self._model or self._built_in(outputs)
            return made(self._model, home)
        root, *children = self._parts
        copies = {root: made(root.data, home, partial(_loose_copy, root, name))}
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

    def _built_in(self, outputs: Outputs) -> Mesh:
        finishes = STYLES[self._look].finishes
        tint = "".join(f" {part:.3f}" for part in self._color)
        materials = [
            outputs.shared(
                name + ("" if color else tint),
                partial(new_material, name, color or self._color, roughness=0.4, glow=glow),
            )
            for name, color, glow in finishes
        ]
        is_tinted = not all(color for _, color, _ in finishes)
        key = f"{self._look.lower()} {self._size:g}{tint * is_tinted}"
        return outputs.data(key, partial(_new_model, self._look, self._size, materials))


def _corners_of(part: Object) -> Floats:
    """A rig counts by its meshes at rest, since its pose depends on the frame."""
    if part.type != "ARMATURE":
        return np.array(part.bound_box)
    return np.array([*product(*zip(*rest_box(part), strict=True))])


def _world_scale(source: Object, scene: Scene, frame: float) -> Floats:
    """A copy has no parent, and an imported model often gets its size from one."""
    track = Track(world_matrix, source)
    record_aside(scene, np.array([frame]), [track])
    axes = track.values[0][:3, :3] / metres_per_unit(scene)
    signs = np.where(np.array(source.scale) * np.array(source.delta_scale) < 0, -1.0, 1.0)
    if signs.prod() * np.linalg.det(axes) < 0:
        signs[0] *= -1  # a parent mirrors it
    scale: Floats = signs * length(axes.T)
    return scale


def _loose_copy(root: Object, name: str) -> Any:
    copy = copy_of(root, name)
    if (animation := copy.animation_data) is not None:
        for driver in [each for each in animation.drivers if each.data_path in PLACING]:
            animation.drivers.remove(driver)
        if all(curve.data_path in PLACING for curve in fcurves.curves_of(copy)):
            animation.action = None
    copy.constraints.clear()
    copy.parent, copy.matrix_parent_inverse = None, Matrix()
    for setting in RESET:
        prop = copy.bl_rna.properties[setting]
        setattr(copy, setting, tuple(prop.default_array) if prop.is_array else False)
    return copy


def _new_model(look: str, size: float, materials: list[Material]) -> Mesh:
    vertices, quads, parts = MODELS[look].mesh()
    mesh = fill_mesh(bpy.data.meshes.new(look.title()), vertices * size, quads)
    for material in materials:
        mesh.materials.append(material)
    mesh.polygons.foreach_set("material_index", parts)
    mesh.shade_smooth()
    return mesh
