"""Reads what objects show, as Blender evaluates them: each mesh, each instance, on each frame."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from bpy.types import Material, Mesh, Object

from ...core.export.glb import Glb
from ...core.export.godot.scenery import Drawing, Form
from ...core.numerics.arrays import Floats
from ...core.work import Work, part
from ..context import Context, Depsgraph
from ..reading.classify import Classification, Part
from ..reading.closures import motion_of
from ..reading.hidden import revealed
from ..reading.missions import is_on_a_door
from ..reading.motion import record
from ..reading.signatures import Motion, companions
from ..scene.meshes import read_mesh
from ..scene.objects import lineage
from ..scene.units import metres_per_unit
from .poses import engine_matrix

# What one object's changes of shape may add at once, and as much again over the frame range.
MOST_TRIANGLES = 250_000

Slot = tuple[object, ...]  # which of an object's meshes and instances
Look = dict[tuple[Slot, int], tuple[str, Floats]]  # by slot and mesh: a name, and a matrix


@dataclass(frozen=True, eq=False)
class _Copy:
    name: str
    digest: bytes
    mesh: Mesh
    materials: list[Material | None]

    @property
    def rank(self) -> tuple[object, ...]:
        return self.name, self.digest, [one.name_full if one else "" for one in self.materials]


class Drawings:
    """Its copies of meshes last as long as `scratch`."""

    def __init__(self, context: Context, shown: set[Object], scratch: ExitStack) -> None:
        """Objects that are not `shown` draw nothing."""
        self.thinned: set[str] = set()  # the objects that changed too much to keep every frame
        self._context, self._shown, self._scratch = context, shown, scratch
        self._classification = Classification.take(context.scene, context.view_layer)
        self._copies: list[_Copy] = []
        self._numbers: dict[object, int] = {}
        self._holders: dict[_Copy, Object] = {}
        self._tracks: dict[Object, _Track] = {}

    def read(self, objects: Sequence[Object], frames: Floats) -> Work[None]:
        """A door stands as on the first frame, whatever keys it has."""
        moving = {obj for obj in objects if len(frames) > 1 and motion_of(obj) is not Motion.STILL}
        moving -= {obj for obj in moving if is_on_a_door(obj)}
        layer = self._context.view_layer
        hidden = [obj for obj in layer.objects if obj.hide_get(view_layer=layer)]
        for some, when, share in (
            ([obj for obj in objects if obj not in moving], frames[:1], (0.0, 0.3)),
            ([obj for obj in objects if obj in moving], frames, (0.3, 1.0)),
        ):
            if some:
                track = _Track(self, some, len(when))
                with ExitStack() as stack:
                    if hidden:
                        stack.enter_context(revealed(hidden, layer))
                    yield from part(record(self._context, when, [track]), *share)
                self._tracks |= dict.fromkeys(some, track)

    def holders(self) -> list[Object]:
        """A plain object for each mesh, to hand to Blender's exporter."""
        # Blender lists them in another order in each session, which would change the file.
        for number, copy in enumerate(sorted(self._copies, key=lambda copy: copy.rank)):
            for slot, material in enumerate(copy.materials[: len(copy.mesh.materials)]):
                copy.mesh.materials[slot] = material
            self._holders[copy] = bpy.data.objects.new(f"Encounter Mesh {number:07}", copy.mesh)
        self._scratch.callback(bpy.data.batch_remove, [*self._holders.values()])
        return [*self._holders.values()]

    def of(self, objects: Sequence[Object], glb: Glb, tops: set[Object]) -> list[Drawing]:
        """`glb` has the `holders`, and loses them. `tops` are taken from their parents."""
        meshes = glb.take_meshes([self._holders[copy].name for copy in self._copies])
        for mesh, copy in zip(meshes, self._copies, strict=True):
            if mesh is not None:
                glb.gltf["meshes"][mesh]["name"] = copy.name
        ordered = sorted(objects, key=lambda obj: (len([*lineage(obj)]), obj.name_full))
        rows = {obj: row for row, obj in enumerate(ordered)}
        return [
            Drawing(
                obj.name,
                None if obj in tops or obj.parent is None else rows.get(obj.parent),
                np.array(self._tracks[obj].matrices[obj]),
                list(_forms(self._tracks[obj].looks[obj], meshes)),
            )
            for obj in ordered
        ]

    def shows(self, instance: Any, owner: Object) -> bool:
        if instance.object.type != "MESH" or not instance.show_self or owner not in self._shown:
            return False
        source = instance.object.original
        if source == owner or owner.instance_type != "COLLECTION":
            return True
        is_cutter = self._classification.part_of_instance(source) is Part.CUTTER
        return not (is_cutter or source.hide_render)

    def number_of(self, evaluated: Any, *, may_copy: bool) -> tuple[int | None, int]:
        """Of the copy of its mesh, if there is one now; and the triangles that a new one has."""
        source, arrays = evaluated.original, read_mesh(evaluated)
        materials = [slot.material and slot.material.original for slot in evaluated.material_slots]
        block = source if len(source.modifiers) or source.data is None else source.data
        key = block, arrays.digest, *materials
        if key in self._numbers or not len(arrays.triangles):
            return self._numbers.get(key), 0
        if may_copy:
            if not self._copies:
                self._scratch.callback(self._remove_copies)
            self._numbers[key] = len(self._copies)
            self._copies.append(
                _Copy(
                    block.name, arrays.digest, bpy.data.meshes.new_from_object(evaluated), materials
                )
            )
        return self._numbers.get(key), len(arrays.triangles)

    def _remove_copies(self) -> None:
        bpy.data.batch_remove([copy.mesh for copy in self._copies])


class _Track:
    """For `motion.record`."""

    def __init__(self, drawings: Drawings, objects: Sequence[Object], frame_count: int) -> None:
        self.objects = list({one: 0 for obj in objects for one in (obj, *companions(obj))})
        self.matrices: dict[Object, list[Floats]] = {obj: [] for obj in objects}
        self.looks: dict[Object, list[Look]] = {obj: [] for obj in objects}
        self._drawings, self._income = drawings, MOST_TRIANGLES / frame_count
        self._budgets = dict.fromkeys(objects, float(MOST_TRIANGLES))
        self._rigid = {obj for obj in objects if _has_one_form(obj)}

    def prepare(self, context: Context) -> Motion:
        # Never STILL, which is read in the user's scene, where a collection may be hidden.
        return max(Motion.KEYED, *map(motion_of, self.objects))

    def repeat(self, times: int) -> None:
        raise AssertionError("it is never still")

    def read(self, depsgraph: Depsgraph) -> None:
        looks, numbers = defaultdict[Object, Look](dict), dict[object, int | None]()
        scale, late = metres_per_unit(depsgraph.scene), set[Object]()
        instance: Any
        for instance in depsgraph.object_instances:
            evaluated, owner = instance.object, (instance.parent or instance.object).original
            if owner not in self.looks or not self._drawings.shows(instance, owner):
                continue
            earlier = self.looks[owner]
            may_change = not earlier or self._budgets[owner] > 0
            key = evaluated.data.as_pointer(), *(slot.material for slot in evaluated.material_slots)
            if owner in self._rigid and earlier and earlier[-1]:
                numbers[key] = next(iter(earlier[-1]))[1]
            elif key not in numbers:
                numbers[key], size = self._drawings.number_of(evaluated, may_copy=may_change)
                self._budgets[owner] -= size * (may_change and bool(earlier))
                if size and not may_change:
                    late.add(owner)
            if (number := numbers[key]) is not None:
                matrix = np.array([row[:] for row in instance.matrix_world])
                matrix[:3, 3] *= scale
                slot = instance.persistent_id[:] if instance.is_instance else ()
                looks[owner][slot, number] = evaluated.original.name, matrix
        for obj, earlier in self.looks.items():
            self.matrices[obj].append(engine_matrix(obj, depsgraph))
            if obj in late:
                self._drawings.thinned.add(obj.name)
                moved = self.matrices[obj][-1] @ np.linalg.pinv(self.matrices[obj][-2])
                looks[obj] = {key: (name, moved @ one) for key, (name, one) in earlier[-1].items()}
            earlier.append(looks[obj])
            self._budgets[obj] += self._income


def _has_one_form(obj: Any) -> bool:
    if obj.type != "MESH" or obj.instance_type != "NONE" or len(obj.modifiers):
        return False
    is_bent = obj.parent is not None and obj.parent_type in ("ARMATURE", "LATTICE")
    return not (is_bent or obj.data.shape_keys or obj.data.animation_data)


def _forms(looks: list[Look], meshes: list[int | None]) -> Iterator[Form]:
    frames = defaultdict[tuple[Slot, int], list[int]](list)
    for frame, look in enumerate(looks):
        for key in look:
            frames[key].append(frame)
    for key, shown_on in frames.items():
        matrices = np.array([looks[frame][key][1] for frame in shown_on])
        if (mesh := meshes[key[1]]) is not None and np.isfinite(matrices).all():
            every = np.arange(len(looks))
            latest = (np.searchsorted(shown_on, every, "right") - 1).clip(0)
            yield Form(looks[shown_on[0]][key][0], mesh, matrices[latest], np.isin(every, shown_on))
