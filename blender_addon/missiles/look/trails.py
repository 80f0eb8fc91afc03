"""Ribbons as Blender data: one skinned mesh and one skeleton, which all missiles share."""

from functools import partial
from typing import Any

import bpy
import numpy as np
from bpy.types import Armature, Collection, Material, Mesh, Object

from ....core.missiles.effects.trails import Trail
from ....core.missiles.paths.flights import Flight
from ....core.numerics.arrays import Floats
from ....core.numerics.polylines import interpolated
from ...animation.keys import Keys
from ...baking.outputs import Outputs
from ...context import Context
from ...reading.scratch import scratch_scene
from ...scene.meshes import fill_mesh
from ...scene.units import Clock, metres_per_unit
from ..reading import frames_at
from .materials import COLOR_LAYER, new_ribbon_material, tinted
from .styles import STYLES

# From head to tail: a share of the length, and the linear colour there.
FIRE_TO_SMOKE = np.array(
    [
        (0.00, 1.0, 0.90, 0.55),
        (0.06, 1.0, 0.55, 0.10),
        (0.16, 1.0, 0.25, 0.04),
        (0.32, 0.85, 0.72, 0.64),
        (0.55, 0.72, 0.73, 0.76),
        (1.00, 0.38, 0.41, 0.47),
    ]
)
BONE_LENGTH = 0.1  # of the width
WHITE_HOT = 0.15  # the share of a beam, from its head, over which white gives way to its colour


def output_name(obj: Object, part: str, number: int) -> str:
    # Cut so that Blender's limit on a name never takes the number off.
    return f"{obj.name.encode()[:40].decode(errors='ignore')} {part} {number + 1:03}"


def select_joints(rig: Any) -> None:
    """From Blender 5 on a bone's selection is in the pose, which only an evaluated rig has."""
    if bpy.app.version >= (5, 0, 0) and rig.pose is not None:
        rig.pose.bones.foreach_set("select", [True] * len(rig.pose.bones))


class Trails:
    def __init__(
        self,
        context: Context,
        outputs: Outputs,
        trail: Trail,
        stored: Any,
        material: Material | None,
    ) -> None:
        self._clock, self._scale = Clock.of(context.scene), metres_per_unit(context.scene)
        color, self._burns = stored.trail_color, STYLES[stored.look].burns
        self._outputs, self._trail, self._color = outputs, trail, np.array(color)
        self._rest = trail.rest_joints
        self._joints = [f"Trail {joint}" for joint in range(len(self._rest))]
        shape = f"{trail.spans} {trail.width / self._scale:g}"
        self._skeleton = outputs.data(f"joints {shape}", partial(self._new_skeleton, context))
        look = " ".join(f"{value:.3f}" for value in (trail.clear, *color))
        look += "" if self._burns else " cold"
        self._mesh = outputs.data(f"ribbons {shape} {look}", self._new_mesh)
        # The built-in material is kept even while unused: the user may have worked on it.
        built_in = tinted(outputs, "trail material", new_ribbon_material, color)
        while len(self._mesh.materials) < 2:
            self._mesh.materials.append(None)
        self._mesh.materials[0] = material or built_in

    def add(self, number: int, name: str, collection: Collection) -> tuple[Object, Object]:
        """The trail's rig, and the mesh that is its child."""
        outputs = self._outputs
        skin: Any = outputs.object(f"trail {number}", name, self._mesh, collection)
        rig = outputs.object(f"rig {number}", f"{name} Rig", self._skeleton, collection)
        rig["missile"] = number
        if skin.parent != rig:
            skin.parent = rig
        if not any(each.type == "ARMATURE" and each.object == rig for each in skin.modifiers):
            modifier = skin.modifiers.get("Trail") or skin.modifiers.new("Trail", "ARMATURE")
            modifier.object = rig
        # Blender's FBX exporter binds all skins of one mesh to the first rig, unless they have
        # a material slot of their own. No face uses this one.
        if skin.material_slots[1].link != "OBJECT":
            skin.material_slots[1].link = "OBJECT"
        return rig, skin

    def keys(self, flight: Flight) -> list[Keys]:
        """For the rig."""
        return [
            Keys(
                f'pose.bones["{joint}"].location',
                frames_at(self._clock, times),
                (points - rest) / self._scale,
            )
            for joint, rest, (times, points) in zip(
                self._joints, self._rest, self._trail.joint_keys(flight), strict=True
            )
        ]

    def _new_skeleton(self, context: Context) -> Armature:
        """Bones along +Y with no roll, so that their own axes are the world's."""
        skeleton: Any = bpy.data.armatures.new("Trail")
        skeleton.display_type = "WIRE"
        length = max(
            BONE_LENGTH * self._trail.width / self._scale,
            0.001,
            1e-4 * self._rest[-1, 1] / self._scale,
        )
        holder = bpy.data.objects.new("Encounter Skeleton", skeleton)
        # Bones can only be made in Edit Mode, which must not disturb the user's own mode.
        with scratch_scene([holder]) as scene:
            layer = scene.view_layers[0]
            layer.update()
            layer.objects.active = holder
            aside = {"scene": scene, "view_layer": layer, "active_object": holder, "object": holder}
            with context.temp_override(**aside, edit_object=None):
                bpy.ops.object.mode_set(mode="EDIT")
            for name, rest in zip(self._joints, self._rest / self._scale, strict=True):
                bone = skeleton.edit_bones.new(name)
                bone.head = rest
                bone.tail = rest + np.array([0.0, length, 0.0])
                # The Timeline moves only the keys of bones that are shown and selected.
                bone.select = bone.select_head = bone.select_tail = True
            with context.temp_override(**aside, edit_object=holder):
                bpy.ops.object.mode_set(mode="OBJECT")
        bpy.data.objects.remove(holder)
        made: Armature = skeleton
        return made

    def _new_mesh(self) -> Mesh:
        shape = self._trail.mesh()
        mesh: Any = fill_mesh(
            bpy.data.meshes.new("Trail"), shape.vertices / self._scale, shape.quads
        )
        mesh.shade_smooth()
        mesh.uv_layers.new().data.foreach_set("uv", shape.uvs[shape.quads].ravel())
        along, across = shape.uvs.T
        opacity = np.where(across == 0.5, 1.0 - along**3, 0.0)
        layer = mesh.color_attributes.new(COLOR_LAYER, "FLOAT_COLOR", "POINT")
        layer.data.foreach_set(
            "color", np.column_stack([_colors(along, self._color, self._burns), opacity]).ravel()
        )
        mesh.color_attributes.active_color_index = mesh.color_attributes.render_color_index = 0

        # Weights belong to the mesh, but are set through an object.
        holder = bpy.data.objects.new("Encounter Skin", mesh)
        for name, weights in zip(self._joints, shape.weights.T, strict=True):
            group = holder.vertex_groups.new(name=name)
            for weight in np.unique(weights[weights > 0]).tolist():
                group.add(np.flatnonzero(weights == weight).tolist(), weight, "REPLACE")
        bpy.data.objects.remove(holder)
        made: Mesh = mesh
        return made


def _colors(along: Floats, color: Floats, burns: bool) -> Floats:
    """A beam, or if it `burns` and `color` is white or grey, fire that cools to smoke."""
    fire = interpolated(along, FIRE_TO_SMOKE[:, 0], FIRE_TO_SMOKE[:, 1:])
    cooled = np.minimum(along / WHITE_HOT, 1.0)[:, None]
    tint = 1.0 + cooled * (color - 1.0)
    vividness = min(2.0 * float(np.ptp(color)), 1.0) if burns else 1.0
    colors: Floats = tint * (fire + vividness * (1.0 - fire))
    return colors
