"""`obj.encounter.sector`."""

import math
from typing import Any

import numpy as np

from ...core.perception.senses import Senses
from ..context import Context
from ..reading.guards import AXES, front_of, usual_eye_height
from ..ui import props
from ..ui.props import FIXED


def _follow_bone(sector: Any, context: Context) -> None:
    """Moves an eye that is still at its default onto the chosen bone, and back off it."""
    guard = sector.id_data
    if guard.type != "ARMATURE":
        return
    usual_height, bone = usual_eye_height(context, guard), guard.data.bones.get(sector.bone)
    if bone is not None and np.isclose(sector.eye_height, usual_height):
        front = AXES[sector.forward_axis] @ np.array(bone.matrix_local)[:3, :3]
        sector.eye_height = 0.0
        sector.forward_axis = max(AXES, key=lambda name: AXES[name] @ front)
    elif not sector.bone and sector.eye_height == 0:
        sector.eye_height = usual_height
        sector.forward_axis = front_of(guard, np.array(guard.matrix_world))


class SectorSettings(props.RoleSettings):
    shape: props.choice(
        "Shape",
        "How the sector's width is measured",
        [
            ("FAN", "Fan", "By bearing about the vertical, with a separate vertical limit"),
            ("CONE", "Cone", "By the angle from the forward direction, in 3D"),
        ],
    )
    radius: props.length("Radius", "How far the guard sees, from its eye", 10.0)
    inner_radius: props.length("Inner Radius", "Anything nearer than this is not seen", 0.0)
    angle: props.angle("Angle", "The full opening angle", math.radians(120), min=0, max=math.tau)
    vertical_angle: props.angle(
        "Vertical Angle", "A fan's full height; 180° is no limit", math.pi, min=0, max=math.pi
    )
    eye_height: props.length(
        "Eye Height", "How far the eye is above the origin or bone", 1.6, min=-1e9
    )
    forward_axis: props.track_axis("Forward", "The object's own axis that it looks along")
    bone: props.text(
        "Bone", "The bone that looks, instead of the whole armature", update=_follow_bone
    )
    target: props.object_pointer("Target", "Whom the guard looks for; the player if empty")
    use_occlusion: props.flag("Walls Block", "Let the level block the guard's sight", True)
    notice_time: props.seconds(
        "Notice Time",
        "How long it takes to spot a player at the edge of its range; nearer is quicker."
        " 0 spots at once",
        Senses.notice_time,
        **FIXED,
    )
    forget_time: props.seconds(
        "Forget Time", "How long a full suspicion meter takes to drain", Senses.forget_time, **FIXED
    )
    hearing_radius: props.length(
        "Hearing",
        "It hears a player who moves upright this near to its eye, and half as far through walls",
        Senses.hearing_radius,
        **FIXED,
    )
    alarm_radius: props.length(
        "Alarm",
        "When it spots the player, it alerts the guards that are this near",
        Senses.alarm_radius,
        **FIXED,
    )
    off_switch: props.object_pointer("Off Switch", "It is blind and deaf while this switch is on")
