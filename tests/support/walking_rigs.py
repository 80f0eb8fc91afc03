"""A jointed figure with an idle, a walk and a run, whose planted feet keep exact speeds."""

import math

import bpy
import numpy as np
from mathutils import Matrix, Vector

from support.scenes import link, select

THIGH = SHIN = 0.45
ANKLE, HIP, TOE = 0.08, 0.1, 0.16  # the ankle's height, half the hips' width, the foot's length
SIDES = {"L": 1, "R": -1}
# Frames a cycle, m/s at 24 frames a second, the share of it on the ground, lift, and hip height.
CYCLES = {"Walk": (24, 1.25, 0.6, 0.12, 0.88), "Run": (16, 3.6, 0.3, 0.25, 0.86)}


def skeleton():
    """Heads, tails and parents. It faces -Y."""
    top = ANKLE + THIGH + SHIN
    bones = {
        "Hips": ((0, 0, top), (0, 0, top + 0.12), None),
        "Chest": ((0, 0, top + 0.12), (0, 0, 1.52), "Hips"),
        "Head": ((0, 0, 1.52), (0, 0, 1.8), "Chest"),
    }
    for side, sign in SIDES.items():
        x, wide = sign * HIP, sign * 0.25
        bones |= {
            f"Thigh.{side}": ((x, 0, top), (x, 0, top - THIGH), "Hips"),
            f"Shin.{side}": ((x, 0, top - THIGH), (x, 0, ANKLE), f"Thigh.{side}"),
            f"Foot.{side}": ((x, 0, ANKLE), (x, -TOE, 0.02), f"Shin.{side}"),
            f"Arm.{side}": ((wide, 0, 1.46), (wide, 0, 1.16), "Chest"),
            f"Forearm.{side}": ((wide, 0, 1.16), (wide, 0, 0.86), f"Arm.{side}"),
        }
    return bones


def new_rig(name="Guard", root=None, *, mode="QUATERNION", travels=False, loose_feet=False):
    """`root` is the rig's own transform, as an importer leaves it. It plays the walk."""
    root = root or Matrix()
    select(rig := link(name, bpy.data.armatures.new(name)))
    bpy.ops.object.mode_set(mode="EDIT")
    for label, (head, tail, parent) in skeleton().items():
        bone = rig.data.edit_bones.new(label)
        bone.head, bone.tail = (root.inverted() @ Vector(end) for end in (head, tail))
        if parent and not (loose_feet and "Foot" in label):
            bone.parent = rig.data.edit_bones[parent]
    bpy.ops.object.mode_set(mode="OBJECT")
    rig.matrix_world = root
    for bone in rig.pose.bones:
        bone.rotation_mode = mode
    for clip in ("Idle", "Run", "Walk"):
        rig.animation_data_create().action = None
        frames = CYCLES[clip][0] if clip in CYCLES else 48
        for frame in range(0, frames + 1, 1 if clip in CYCLES else 12):
            _key(rig, root, _pose(clip, frame / frames, travels), 1 + frame)
        action = rig.animation_data.action
        action.name, action.use_fake_user = clip, True
    return rig


def _pose(clip, share, travels):
    """Each bone's head, and its pitch: positive swings a hanging bone backwards."""
    frames, speed, stance, lift, height = CYCLES.get(clip, (48, 0, 1, 0, 0.96))
    stride, wave = speed * frames / 24, math.cos(math.tau * share)
    hips = Vector((0, -stride * share * travels, height + 0.008 * math.cos(2 * math.tau * share)))
    lean = 0.06 * speed + 0.01 * wave
    up = Matrix.Rotation(lean, 3, "X")
    chest = hips + Vector((0, 0, 0.12))
    pose = {"Hips": (hips, 0), "Chest": (chest, lean)}
    pose["Head"] = chest + up @ Vector((0, 0, 0.42)), lean + 0.05 * wave
    for side, sign in SIDES.items():
        # The run starts on the other foot, as clips from two sources may.
        phase = (share + 0.5 * ((sign < 0) != (clip == "Run"))) % 1
        swing = max(phase - stance, 0) / max(1 - stance, 1e-9)
        back = stride * (phase - stance / 2 - swing**2 * (3 - 2 * swing))
        hip = hips + Vector((sign * HIP, 0, 0))
        ankle = Vector((hip.x, hip.y + back, ANKLE + lift * math.sin(math.pi * swing)))
        slant = math.atan2(back, hip.z - ankle.z)
        bend = math.acos(min((ankle - hip).length / (THIGH + SHIN), 1))
        knee = hip + THIGH * Vector((0, math.sin(slant - bend), -math.cos(slant - bend)))
        pose[f"Thigh.{side}"], pose[f"Shin.{side}"] = (hip, slant - bend), (knee, slant + bend)
        pose[f"Foot.{side}"] = ankle, 0
        shoulder, arm = chest + up @ Vector((sign * 0.25, 0, 0.36)), -1.1 * back
        elbow = shoulder + 0.3 * Vector((0, math.sin(arm), -math.cos(arm)))
        pose[f"Arm.{side}"], pose[f"Forearm.{side}"] = (shoulder, arm), (elbow, arm - 0.35 * speed)
    return pose


def _key(rig, root, pose, frame):
    rests = skeleton()
    moves = {
        name: root.inverted()
        @ Matrix.Translation(head)
        @ Matrix.Rotation(pitch, 4, "X")
        @ Matrix.Translation(-Vector(rests[name][0]))
        @ root
        for name, (head, pitch) in pose.items()
    }
    for bone in rig.pose.bones:
        rest, parent = bone.bone.matrix_local, moves[bone.parent.name] if bone.parent else Matrix()
        bone.matrix_basis = rest.inverted() @ parent.inverted() @ moves[bone.name] @ rest
        is_euler = bone.rotation_mode != "QUATERNION"
        bone.keyframe_insert("rotation_euler" if is_euler else "rotation_quaternion", frame=frame)
        if bone.parent is None:
            bone.keyframe_insert("location", frame=frame)


def soles(rig, frames):
    """The heels and toes (f, 4, 3) as Blender evaluates them, lowered to the ground when flat."""
    found = []
    for frame in frames:
        bpy.context.scene.frame_set(int(frame), subframe=frame % 1)
        shown = rig.evaluated_get(bpy.context.evaluated_depsgraph_get())
        feet = [shown.pose.bones[f"Foot.{side}"] for side in SIDES]
        found.append([shown.matrix_world @ end for foot in feet for end in (foot.head, foot.tail)])
    scale = bpy.context.scene.unit_settings.scale_length
    return np.array(found) * scale - np.outer([ANKLE, 0.02] * 2, (0, 0, 1))


def slides(rig, within=0.005):
    """The speeds in m/s of each heel and toe that is on the floor from one frame to the next."""
    scene = bpy.context.scene
    places = soles(rig, range(scene.frame_start, scene.frame_end + 1))
    is_down = places[..., 2] < within
    speeds = np.linalg.norm(np.diff(places[..., :2], axis=0), axis=2) * scene.render.fps
    return np.where(is_down[1:] & is_down[:-1], speeds, np.nan)
