"""`obj.encounter.gait`."""

from bpy.props import StringProperty
from bpy.types import Action

from ...ui import props
from ...ui.props import FIXED


class GaitSettings(props.RoleSettings):
    idle: props.pointer("Idle", "The action that it plays while it stands", Action, **FIXED)
    walk: props.pointer("Walk", "A walk cycle, on the spot or travelling", Action, **FIXED)
    run: props.pointer("Run", "A run cycle, for speeds well over the walk's", Action, **FIXED)
    walk_speed: props.speed(
        "Walk Speed", "The speed that the walk is made for; 0 measures it on the feet", 0.0, **FIXED
    )
    run_speed: props.speed(
        "Run Speed", "The speed that the run is made for; 0 measures it on the feet", 0.0, **FIXED
    )
    use_foot_lock: props.flag(
        "Lock Feet", "Key the legs, so that a planted foot also holds in turns and stops",
        True, **FIXED,
    )  # fmt: skip
    written: props.internal(StringProperty, "Checksums of the NLA tracks that Simulate made")
