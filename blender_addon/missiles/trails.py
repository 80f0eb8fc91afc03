"""Trails as Blender data: one skinned mesh and one skeleton, which all missiles share."""

from functools import partial
from typing import Any

import bpy
import numpy as np
from bpy.types import Armature, Collection, Material, Mesh, Object

from ...core.missiles.flights import Flight
from ...core.missiles.trails import Trail
from ..animation.keys import Keys
from ..baking.bakes import Bake
from ..context import Context
from ..reading.scratch import scratch_scene
from ..scene.meshes import fill_mesh, new_material, principled
from ..scene.units import Clock, metres_per_unit
from .reading import frames_at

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
EDGE_SHADE = 0.6  # darker edges make flat ribbons read as a round plume
SOLID_COLOR = (3.2, 1.5, 0.35)  # over 1, so that it glows in Solid shading, which has no emission
COLOR_LAYER = "Color"


class Trails:
    def __init__(
        self, context: Context, bake: Bake, trail: Trail, material: Material | None
    ) -> None:
        scene, outputs = context.scene, bake.outputs
        self._bake, self._clock, self._scale = bake, Clock.of(scene), metres_per_unit(scene)
        self._trail = trail
        self._rest = trail.rest_joints
        self._joints = [f"Trail {joint}" for joint in range(len(self._rest))]
        shape = f"{trail.spans} {trail.width / self._scale:g}"
        self._skeleton = outputs.data(f"skeleton {shape}", partial(self._new_skeleton, context))
        self._mesh = outputs.data(f"ribbons {shape}", self._new_mesh)
        # The built-in material is kept even while unused: the user may have worked on it.
        built_in = outputs.data("trail material", _new_material)
        if not self._mesh.materials:
            self._mesh.materials.append(None)
        self._mesh.materials[0] = material or built_in

    def add(self, number: int, name: str, flight: Flight, collection: Collection) -> Object:
        """The trail's rig, whose child is the mesh."""
        outputs = self._bake.outputs
        skin: Any = outputs.object(f"trail {number}", name, self._mesh, collection)
        rig = outputs.object(f"rig {number}", f"{name} Rig", self._skeleton, collection)
        if skin.parent != rig:
            skin.parent = rig
        if not any(each.type == "ARMATURE" and each.object == rig for each in skin.modifiers):
            modifier = skin.modifiers.get("Trail") or skin.modifiers.new("Trail", "ARMATURE")
            modifier.object = rig
        keys = [
            Keys(
                f'pose.bones["{joint}"].location',
                frames_at(self._clock, times),
                (points - rest) / self._scale,
            )
            for joint, rest, (times, points) in zip(
                self._joints, self._rest, self._trail.joint_keys(flight), strict=True
            )
        ]
        self._bake.key(rig, keys)
        return rig

    def _new_skeleton(self, context: Context) -> Armature:
        """Bones along +Y with no roll, so that their own axes are the world's."""
        skeleton: Any = bpy.data.armatures.new("Trail")
        holder = bpy.data.objects.new("Encounter Skeleton", skeleton)
        # Bones can only be made in Edit Mode, which must not disturb the user's own mode.
        with scratch_scene([holder]) as scene:
            layer = scene.view_layers[0]
            layer.update()
            layer.objects.active = holder
            aside = {"scene": scene, "view_layer": layer, "active_object": holder, "object": holder}
            with context.temp_override(**aside, edit_object=None):
                bpy.ops.object.mode_set(mode="EDIT")
            hidden = skeleton.collections.new("Trail")
            for name, rest in zip(self._joints, self._rest / self._scale, strict=True):
                bone = skeleton.edit_bones.new(name)
                bone.head = rest
                bone.tail = rest + np.array([0.0, max(self._rest[-1, 1] / self._scale, 0.01), 0.0])
                hidden.assign(bone)
            with context.temp_override(**aside, edit_object=holder):
                bpy.ops.object.mode_set(mode="OBJECT")
            hidden.is_visible = False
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
        shade = np.where(across == 0.5, 1.0, EDGE_SHADE)
        tints = [np.interp(along, FIRE_TO_SMOKE[:, 0], row) * shade for row in FIRE_TO_SMOKE.T[1:]]
        layer = mesh.color_attributes.new(COLOR_LAYER, "FLOAT_COLOR", "POINT")
        layer.data.foreach_set("color", np.column_stack([*tints, np.ones_like(along)]).ravel())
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


def _new_material() -> Material:
    """Unlit and opaque: a swarm of see-through trails would outrun Cycles' transparent bounces."""
    material: Any = new_material("Missile Trail", SOLID_COLOR)
    nodes, links = material.node_tree.nodes, material.node_tree.links
    nodes.remove(principled(material))
    output = next(node for node in nodes if node.type == "OUTPUT_MATERIAL")
    # Linked directly: glTF's exporter loses vertex colours that pass through another node.
    colors = nodes.new("ShaderNodeVertexColor")
    colors.layer_name, colors.location = COLOR_LAYER, (40, 300)
    links.new(colors.outputs["Color"], output.inputs[0])
    made: Material = material
    return made
