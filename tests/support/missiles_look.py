"""Smoke and blasts as Blender evaluates them."""

from dataclasses import dataclass

import bpy
import numpy as np

from support.scenes import fcurves


@dataclass
class Seen:
    places: np.ndarray
    radii: np.ndarray
    axes: np.ndarray  # each instance's Z, with its length
    materials: np.ndarray
    ids: np.ndarray  # by which a renderer pairs them between two moments

    def of(self, material):
        chosen = np.char.startswith(self.materials, material)
        return Seen(*(column[chosen] for column in vars(self).values()))


def puffs_at(name, frame):
    """Every instance of the object on that frame."""
    bpy.context.scene.frame_set(int(frame), subframe=frame % 1)
    matrices, materials, ids = [], [], []
    for each in bpy.context.evaluated_depsgraph_get().object_instances:
        if each.is_instance and each.parent.name == name:
            mesh = each.object.data
            matrices.append([row[:] for row in each.matrix_world])
            materials.append(mesh.materials[mesh.polygons[0].material_index].name)
            ids.append(hash(each.persistent_id[:]))
    matrices = np.reshape(matrices, (-1, 4, 4))
    radii = np.linalg.norm(matrices[:, :3, 0], axis=1)
    materials = np.array(materials, dtype=str)
    return Seen(matrices[:, :3, 3], radii, matrices[:, :3, 2], materials, np.array(ids))


def lights_at(frame):
    """How many shine in the viewport."""
    bpy.context.scene.frame_set(frame)
    shown = bpy.context.evaluated_depsgraph_get().object_instances
    return sum(each.object.type == "LIGHT" for each in shown)


def slide_curves(curves, frames):
    for curve in curves:
        for point in curve.keyframe_points:
            for name in ("co", "handle_left", "handle_right"):
                getattr(point, name).x += frames
        curve.update()
        curve.id_data.update_tag()


def slide_keys(block, frames):
    slide_curves(fcurves(block), frames)
