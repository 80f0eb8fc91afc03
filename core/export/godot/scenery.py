"""The nodes that draw objects as Blender evaluates them, in a .glb that holds their meshes.

A node cannot hold shear, but two nested ones can. A mesh cannot change its faces, so each form is
a node that is scaled to nothing while another shows.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...numerics.arrays import Bools, Floats, unit
from ...numerics.polylines import outside_holds
from ...numerics.rotations import quaternions_of, rotation_of, without_sign_flips
from ..glb import HIDDEN_SCALE, Channel, Glb
from .collision import in_godot

SAME_AXES = 2e-5  # of a transform's largest scale
SAME_PLACE = 2e-4  # metres; float32 is coarse far from the origin
# Godot draws a mesh that has no material white, and from one side only.
PLAIN = {
    "name": "Plain",
    "doubleSided": True,
    "pbrMetallicRoughness": {"baseColorFactor": [0.4, 0.4, 0.4, 1], "metallicFactor": 0},
}


@dataclass(frozen=True, eq=False)
class Form:
    """A mesh that an object shows: its own, or an instance."""

    name: str
    mesh: int
    matrices: Floats  # (1 or f, 4, 4), in the world
    shown: Bools  # (1 or f,)


@dataclass(frozen=True, eq=False)
class Drawing:
    """One object, on each frame unless it stands still."""

    name: str
    parent: int | None  # an earlier drawing
    matrices: Floats  # (1 or f, 4, 4), in the world
    forms: Sequence[Form]

    def is_back_on(self, frame: int) -> bool:
        """Whether it moves, and is as it began on that frame, counted from 0."""
        poses = [self.matrices, *(form.matrices for form in self.forms)]
        moved = [one for one in poses if len(_settled(one)) > 1]
        toggled = [form.shown for form in self.forms if not form.shown.all()]
        return (
            bool(moved or toggled)
            and all(_same(one[:1], one[frame][None]) for one in moved)
            and all(shown[0] == shown[frame] for shown in toggled)
        )


@dataclass(frozen=True, eq=False)
class _Poses:
    """What one node can hold."""

    places: Floats  # (n, 3)
    turns: Floats  # (n, 3, 3)
    scales: Floats  # (n, 3)

    @classmethod
    def nearest(cls, matrices: Floats) -> "_Poses":
        axes = matrices[:, :3, :3]
        turns = unit(axes.swapaxes(1, 2)).swapaxes(1, 2)
        if (
            not np.allclose(turns @ turns.swapaxes(1, 2), np.eye(3))
            or np.linalg.det(axes).min() < 0
        ):
            turns = rotation_of(matrices)
        scales = (turns * axes).sum(axis=1)
        return cls(matrices[:, :3, 3], turns, _invertible(scales))

    @classmethod
    def exact(cls, matrices: Floats) -> list["_Poses"]:
        """One, or for shear an outer and an inner one."""
        if _same((nearest := cls.nearest(matrices)).matrices, matrices):
            return [nearest]
        outer, scales, inner = np.linalg.svd(matrices[:, :3, :3])
        signs = np.sign(np.linalg.det([outer, inner]))[..., None]
        return [
            cls(
                nearest.places, outer * signs[0, :, None], _invertible(scales * signs.prod(axis=0))
            ),
            cls(0 * scales, inner * signs[1, :, None], np.ones_like(scales)),
        ]

    @property
    def matrices(self) -> Floats:
        matrices = np.tile(np.eye(4), (len(self.places), 1, 1))
        matrices[:, :3, :3], matrices[:, :3, 3] = self.turns * self.scales[:, None], self.places
        return matrices


class Scenery:
    def __init__(self, glb: Glb, times: Floats) -> None:
        """`times` (f,) are the frames' seconds."""
        self._glb, self._times = glb, times

    def draw(self, drawings: Sequence[Drawing]) -> None:
        nodes, placed = list[int](), list[Floats]()
        for drawing in drawings:
            world, parent = _settled(in_godot(drawing.matrices)), drawing.parent
            local = None if parent is None else _fixed_in(placed[parent], world)
            if parent is None or local is None:
                poses = _Poses.nearest(world)
                nodes.append(self._node(drawing.name, None, poses))
                placed.append(poses.matrices)
            else:
                poses = _Poses.nearest(local)
                nodes.append(self._node(drawing.name, nodes[parent], poses))
                placed.append(placed[parent] @ poses.matrices)
        for drawing, node, space in zip(drawings, nodes, placed, strict=True):
            for form in drawing.forms:
                self._form(form, node, space, is_own=form.name == drawing.name)
        self._paint_plain()

    def _paint_plain(self) -> None:
        gltf = self._glb.gltf
        faces = (one for mesh in gltf.get("meshes", ()) for one in mesh["primitives"])
        if bare := [one for one in faces if "material" not in one]:
            gltf.setdefault("materials", []).append(PLAIN)
            for one in bare:
                one["material"] = len(gltf["materials"]) - 1

    def _form(self, form: Form, node: int, space: Floats, *, is_own: bool) -> None:
        nodes, world = self._glb.gltf["nodes"], in_godot(form.matrices)
        if not (is_own and form.shown.all() and "mesh" not in nodes[node] and _same(space, world)):
            local = _fixed_in(space, world, form.shown)
            chain = _Poses.exact(np.linalg.inv(space) @ world if local is None else local)
            if not form.shown.all():
                node = self._glb.add_node({"name": f"{form.name} (Form)"}, node)
                self._key(node, "scale", np.outer(form.shown, np.ones(3)), is_stepped=True)
            for poses in chain:
                # The two halves of a shear may each jump, so nothing lies between their keys.
                node = self._node(f"{form.name} (Mesh)", node, poses, is_stepped=len(chain) > 1)
        nodes[node]["mesh"] = form.mesh

    def _node(
        self, name: str, parent: int | None, poses: _Poses, *, is_stepped: bool = False
    ) -> int:
        quaternions = without_sign_flips(np.roll(quaternions_of(poses.turns), -1, axis=-1))
        paths = {"translation": poses.places, "rotation": quaternions, "scale": poses.scales}
        rest = {path: (values[0] + 0.0).tolist() for path, values in paths.items()}
        node = self._glb.add_node({"name": name} | rest, parent)
        for path, values in paths.items() if len(quaternions) > 1 else ():
            self._key(node, path, values, is_stepped=is_stepped)
        return node

    def _key(self, node: int, path: Any, values: Floats, *, is_stepped: bool) -> None:
        times, kept = self._times, outside_holds(values)
        if is_stepped:  # halfway between two frames, as collision changes
            times = np.append(0.0, (times[1:] + times[:-1]) / 2)
        channel = Channel("", path, times[kept], values[kept], is_stepped)
        self._glb.key(node, channel, float(self._times[-1]), 0.0)


def _fixed_in(space: Floats, world: Floats, shown: Bools | None = None) -> Floats | None:
    """`world` as one transform (1, 4, 4) within `space`, unless it moves there while `shown`."""
    space, world = np.broadcast_arrays(space, world)
    if shown is not None and not shown.all():
        space, world = space[shown], world[shown]
    largest = int(np.abs(np.linalg.det(space)).argmax())
    local: Floats = (np.linalg.inv(space[largest]) @ world[largest])[None]
    return local if _same(space @ local, world) else None


def _settled(matrices: Floats) -> Floats:
    return matrices[:1] if (matrices == matrices[0]).all() else matrices


def _same(one: Floats, other: Floats) -> bool:
    gaps, axes = np.abs(one - other)[:, :3], np.abs(other[:, :3, :3])
    # A scale of 0 is drawn as HIDDEN_SCALE.
    slack = SAME_AXES * axes.max() + 2 * HIDDEN_SCALE * (axes.max(axis=1).min() < HIDDEN_SCALE)
    return bool(gaps[..., :3].max() <= slack and gaps[..., 3].max() <= SAME_PLACE)


def _invertible(scales: Floats) -> Floats:
    return np.where(np.abs(scales) < HIDDEN_SCALE, HIDDEN_SCALE, scales)
