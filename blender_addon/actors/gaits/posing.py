"""The keys that lie over a gait's NLA tracks: for locked feet, root motion and the guard's eye."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from bpy.types import Object
from mathutils import Euler, Quaternion

from ....core.gaits.blending import Blend
from ....core.gaits.legs import Foot, Leg, bent_to, find_legs
from ....core.numerics.arrays import Floats, Points, transformed, turned
from ....core.numerics.rotations import quaternions_of, rotation_of, without_sign_flips
from ....core.work import Work
from ...animation.fcurves import Source
from ...animation.keys import Keys
from ...context import Context, Depsgraph
from ...reading.samples import Samples
from ...scene.meshes import column
from ...scene.roles import role_of
from ...scene.units import Clock
from .puppet import TRAVEL, Puppet, bone_curves, travel_of
from .tracks import Layer


def joints_of(bones: Floats, lengths: Floats) -> Points:
    """The heads of `bones` (f, n, 4, 4), and then their tails: (f, 2 n, 3)."""
    heads = bones[..., :3, 3]
    return np.concatenate([heads, heads + bones[..., :3, 1] * lengths[:, None]], axis=1)


@dataclass(frozen=True, eq=False)
class Posing:
    context: Context
    clock: Clock
    rig: Any
    sources: dict[str, Source]
    blend: Blend
    world: Floats  # (f, 4, 4)
    headings: Floats

    def keys(self, puppet: Puppet, layers: Sequence[Layer]) -> Work[list[Keys]]:
        rig, clock = self.rig, self.clock
        legs = self._legs() if role_of(rig, "gait").use_foot_lock else []
        roots = {bone for one in self.sources.values() for bone, _, _ in travel_of(rig, one)}
        eye = rig.pose.bones.find(getattr(role_of(rig, "sector"), "bone", ""))
        in_legs = (bone for leg in legs for bone in (*leg.soles, leg.thigh, leg.shin))
        bones = sorted({*roots, eye, *(bone for bone in in_legs if bone is not None)} - {-1})
        if not bones:
            return []
        poses = yield from puppet.poses(layers, clock.frames * clock.stretch, bones)
        placed, keyed = (dict(zip(bones, each.swapaxes(0, 1), strict=True)) for each in poses)

        locations = {bone: keyed[bone] for bone in roots}
        rotations: dict[int, Floats] = {}
        for leg in legs:
            for bone, change in self._locked(leg, placed):
                rotations[bone] = keyed[bone] @ change
            if leg.thigh is None:
                locations[leg.foot] = rotations[leg.foot]
        if eye >= 0:  # it goes on looking where the rules have it look
            samples = Samples(self.context)
            own = samples.track(_eye_bone, rig, clock.frames)
            yield from samples.record()
            rotations[eye] = keyed[eye] @ np.linalg.pinv(placed[eye]) @ own.array()
        channels = [(bone, "location", moved[:, :3, 3]) for bone, moved in locations.items()]
        for bone, matrices in rotations.items():
            channels.append((bone, *_rotation_values(rig.pose.bones[bone].rotation_mode, matrices)))
        return [
            Keys(rig.pose.bones[bone].path_from_id(name), clock.frames, values).thinned()
            for bone, name, values in channels
        ]

    def _legs(self) -> list[Leg]:
        """Those that the walk moves by its keys. The rest follow them through constraints."""
        bones, curves = self.rig.pose.bones, bone_curves(self.rig, self.sources["walk"])
        slides = np.zeros(len(bones), dtype=bool)
        for bone, curve in curves:
            if curve.data_path.endswith(".location") and len(curve.keyframe_points):
                moves = np.ptp(column(curve.keyframe_points, "co", 2)[:, 1]) > TRAVEL
                slides[bone] |= moves and not bones[bone].bone.use_connect
        legs = find_legs(
            [bones.find(bone.parent.name) if bone.parent else -1 for bone in bones],
            np.array([bone.bone.head_local for bone in bones]),
            self.blend.walk.planted[:, : len(bones)].any(axis=0),
            slides,
        )
        keyed = {bone for bone, _ in curves}

        def is_free(leg: Leg) -> bool:
            chain = [bone for bone in (leg.thigh, leg.shin, leg.foot) if bone is not None]
            rules = (rule for bone in chain for rule in bones[bone].constraints if rule.enabled)
            obeys = any(rule.influence and not rule.type.startswith("LIMIT") for rule in rules)
            return chain[0] in keyed and not obeys

        return list(filter(is_free, legs))

    def _locked(self, leg: Leg, placed: dict[int, Floats]) -> Iterator[tuple[int, Floats]]:
        """Each bone of the leg, and the change (f, 4, 4) in its own space."""
        bones, world, soles = self.rig.pose.bones, self.world, np.array(leg.soles)
        joints = joints_of(
            np.stack([world @ placed[bone] for bone in leg.soles], axis=1),
            np.array([bones[bone].bone.length for bone in leg.soles]),
        )
        walk, places = self.blend.walk, world[:, :3, 3]
        columns = np.append(soles, soles + len(bones))
        touches = walk.planted[:, columns].any(axis=0)
        joints, columns = joints[:, touches], columns[touches]
        lifts = joints[..., 2] - places[:, 2:] - walk.grounded[columns]
        foot = Foot(joints, self.blend.planted[:, columns], lifts)
        held = foot.holding_moves(places, self.headings, walk.stride, 1 / self.clock.fps)

        moves = {leg.foot: held}
        if leg.thigh is not None and leg.shin is not None:
            hips, knees = ((world @ placed[bone])[:, :3, 3] for bone in (leg.thigh, leg.shin))
            forwards = turned(np.tile([1.0, 0.0, 0.0], (len(world), 1)), self.headings)
            bent = bent_to(hips, knees, joints[:, 0], transformed(held, joints[:, 0]), forwards)
            moves = dict(zip((leg.thigh, leg.shin), bent, strict=True)) | moves
        parents: Floats = np.eye(4)
        for bone, move in moves.items():
            pose = world @ placed[bone]
            yield bone, np.linalg.pinv(parents @ pose) @ move @ pose
            parents = move


def _eye_bone(rig: Object, depsgraph: Depsgraph) -> Floats:
    pose: Any = rig.evaluated_get(depsgraph).pose
    return np.array(pose.bones[role_of(rig, "sector").bone].matrix)


def _rotation_values(mode: str, matrices: Floats) -> tuple[str, Floats]:
    """The channel of a bone in this rotation mode, and its values."""
    quaternions = without_sign_flips(quaternions_of(rotation_of(matrices)))
    if mode == "QUATERNION":
        return "rotation_quaternion", quaternions
    turns = [Quaternion(each) for each in quaternions.tolist()]
    if mode == "AXIS_ANGLE":
        return "rotation_axis_angle", np.array([(turn.angle, *turn.axis[:]) for turn in turns])
    order: Any = mode
    eulers = [Euler((0, 0, 0), order)]
    for turn in turns:
        eulers.append(turn.to_euler(order, eulers[-1]))
    return "rotation_euler", np.array(eulers[1:])
