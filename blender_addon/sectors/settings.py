"""`obj.encounter.sector`."""

import math

from ..ui import props
from .defaults import follow_bone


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
        "Bone", "The bone that looks, instead of the whole armature", update=follow_bone
    )
    target: props.object_pointer("Target", "Whom the guard looks for; the player if empty")
    use_occlusion: props.flag("Walls Block", "Let the level block the guard's sight", True)
    show: props.flag(
        "Show", "Draw this sector even while its guard is not selected", True, options=set()
    )
