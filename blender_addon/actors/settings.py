"""`obj.encounter.patrol`, `.chaser` and `.turret`, and `scene.encounter.tally`."""

import math
from typing import Any

from bpy.props import FloatProperty, IntProperty, PointerProperty
from bpy.types import Collection, PropertyGroup

from ...core.movement.timestep import STEP
from ...core.simulation.roles import Chaser, Patrol, Turret
from ..context import Context
from ..ui import props
from ..ui.props import FIXED

PATROL, CHASER, TURRET = Patrol(), Chaser(), Turret()


def _turn_rate(default: float) -> Any:
    description = "The angle that it can turn in a second; 0 turns at once"
    return props.angle("Turn Rate", description, default, min=0, soft_max=8 * math.pi, **FIXED)


class PatrolSettings(props.RoleSettings):
    path: props.object_pointer("Path", "The curve that it walks; without one it stands", "CURVE")
    speed: props.speed("Speed", "How fast it walks along the path", PATROL.speed, **FIXED)
    mode: props.choice(
        "Mode",
        "What it does at the end of the path",
        [
            ("AUTO", "Automatic", "Loop on a closed curve, and go back and forth on an open one"),
            ("LOOP", "Loop", "Walk on from the last point to the first"),
            ("BACK_AND_FORTH", "Back and Forth", "Turn round at each end"),
        ],
        **FIXED,
    )
    start: props.share("Start", "How far into its round it is on the first frame", 0.0, **FIXED)
    turn_rate: _turn_rate(PATROL.turn_rate)
    corner_radius: props.length(
        "Corners", "How far before a corner it starts to turn, where there is room",
        PATROL.corner_radius, soft_max=5, **FIXED,
    )  # fmt: skip
    pause: props.seconds(
        "Pause", "How long it stands at each stop", PATROL.pause, max=3600, **FIXED
    )
    pause_at: props.choice(
        "Pause At",
        "Where it stops",
        [
            ("ENDS", "Ends", "At the ends of the path, or at the start of a loop"),
            ("POINTS", "Points", "At each point of the curve"),
        ],
        **FIXED,
    )
    sweep_angle: props.angle(
        "Sweep",
        "The full angle over which it looks from side to side while it stands",
        PATROL.sweep_angle,
        min=0,
        max=math.tau,
        **FIXED,
    )
    sweep_period: props.seconds(
        "Sweep Time", "How long one sweep takes, there and back", PATROL.sweep_period,
        min=0.1, **FIXED,
    )  # fmt: skip
    follow_floor: props.flag(
        "On Floor", "Walk on the floor under the path; turn off for one that flies", True, **FIXED
    )
    use_navigation: props.flag(
        "Find Way", "Join the curve's points by the shortest walks round the walls", False, **FIXED
    )


class ChaserSettings(props.RoleSettings):
    speed: props.speed("Speed", "How fast it follows the player", CHASER.speed, **FIXED)
    detect_radius: props.length(
        "Detect",
        "It notices a player this near on the ground, also behind it or behind a wall",
        CHASER.detect_radius,
        **FIXED,
    )
    stop_distance: props.length(
        "Stop",
        "It stops this far from the player's centre, and catches it this far from its capsule",
        CHASER.stop_distance,
        **FIXED,
    )
    lose_radius: props.length(
        "Lose",
        "Once it follows, it keeps track of a player this near; never less than Detect",
        CHASER.lose_radius,
        **FIXED,
    )
    memory: props.seconds(
        "Memory",
        "How long it makes for the place where it lost the player",
        CHASER.memory,
        **FIXED,
    )
    use_easing: props.flag(
        "Eased", "Move in proportion to the gap: Speed is then that at 1 m", CHASER.eased, **FIXED
    )
    use_return: props.flag(
        "Return", "Go back to its post or patrol once it gives up", CHASER.returns, **FIXED
    )
    turn_rate: _turn_rate(CHASER.turn_rate)


class TurretSettings(props.RoleSettings):
    cooldown: props.seconds(
        "Cooldown", "The time from one shot to the next", TURRET.cooldown, min=STEP, **FIXED
    )
    bullet_speed: props.speed(
        "Bullet Speed", "How fast a bullet flies", TURRET.bullet_speed, **FIXED
    )
    turn_rate: _turn_rate(TURRET.turn_rate)
    use_lead: props.flag("Lead", "Aim where the player is going to be", TURRET.leads, **FIXED)
    muzzle_distance: props.length(
        "Muzzle", "How far ahead of the eye a bullet appears", TURRET.muzzle_distance, **FIXED
    )
    lifetime: props.seconds("Lifetime", "The longest that a bullet flies", TURRET.lifetime, **FIXED)
    bounds: props.length(
        "Bounds",
        "A bullet ends this far outside the level, along X or Y",
        TURRET.bounds,
        **FIXED,
    )
    output: props.internal(PointerProperty, "The bullets that Simulate made", type=Collection)


class TallySettings(PropertyGroup):
    first_sighting: props.internal(
        FloatProperty, "Seconds until the player was first spotted; -1 for never", default=-1.0
    )
    time_seen: props.internal(FloatProperty, "Seconds for which the player was seen or sensed")
    shots: props.internal(IntProperty, "Bullets fired")
    hits: props.internal(IntProperty, "Bullets that hit the player")
    catches: props.internal(IntProperty, "Times that a chaser caught the player")
    suspicions: props.internal(IntProperty, "Times that a guard grew suspicious")
    alerts: props.internal(IntProperty, "Times that a guard was alerted by another")


def _show_cutaway(stored: Any, context: Context) -> None:
    stored.use_cutaway, stored.cutaway_at_plane = True, False


class ActorFields:
    use_cutaway: props.flag(
        "Cutaway",
        "Hide all that is above the player, or above a storey, in the viewport. The level stays",
        False,
        **FIXED,
    )
    cutaway_at_plane: props.flag(
        "Drawing Plane", "Show the storey that the Blockout page draws on", False, **FIXED
    )
    cutaway_storey: props.integer(
        "Storey",
        "The highest storey that shows, from 1 upwards. 0 follows the player",
        0,
        min=0,
        soft_max=10,
        update=_show_cutaway,
        **FIXED,
    )
    tally: props.internal(PointerProperty, "How the last simulation went", type=TallySettings)
