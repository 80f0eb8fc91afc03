"""`obj.encounter.spiral`."""

import math
from functools import partial

from bpy.props import FloatProperty, PointerProperty, StringProperty
from bpy.types import Collection, Material

from ...core.missiles.paths.spiral import MAX_TURNS, SHORTEST_RAMP
from ...core.missiles.paths.volley import MAX_MISSILES
from ..ui import props
from .curve import reach_of
from .fitting import fit_nose, fit_to_launcher, suggest
from .flight.notes import LAST_FRAME
from .flight.settings import (
    FlightSettings,
    angle,
    choice,
    flag,
    integer,
    length,
    live,
    number,
    pointer,
    share,
    text,
)
from .look.settings import LookSettings
from .timing import hit_changed, launch_changed

TIMINGS = [
    ("FRAME", "Hit Frame", "The first missile hits on a frame that you choose"),
    ("SPEED", "Speed", "Missiles keep a speed, and hit when they catch the target"),
]
ARRIVALS = [
    ("SEQUENCE", "In Sequence", "Missiles hit one after another, as they were launched"),
    ("TOGETHER", "Together", "Later missiles fly faster, and hit when the first does"),
]
AIMS = [
    ("LEAD", "Lead", "Fly to where the target will be"),
    ("HOMING", "Homing", "Set off toward where the target is, and bend after it"),
]
ROLLS = [
    ("UPRIGHT", "Upright", "Keep the wings level"),
    ("BANK", "Bank", "Lean into turns"),
    ("SPIN", "Spin", "Turn about the nose at a steady rate"),
]


speed, object_pointer, track_axis = map(live, (props.speed, props.object_pointer, props.track_axis))
pinch = partial(number, min=SHORTEST_RAMP, max=1.0, subtype="FACTOR")


class SpiralSettings(FlightSettings, LookSettings, props.RoleSettings):
    launcher: object_pointer("Launcher", "Missiles leave from this object", update=fit_to_launcher)
    launch_height: length(
        "Height", "How far above the launcher's origin missiles leave", 0.0, min=-1e9
    )
    launcher_bone: text("Bone", "Missiles leave from the head of this bone instead")
    target: object_pointer("Target", "Missiles hit this object")
    targets: pointer(
        "Targets",
        "Missiles take these objects in turn, sorted by name, in place of the one target",
        Collection,
    )

    radius: length("Radius", "How far the path swings out from its axis", 1.0)
    turns: number(
        "Turns", "How often the path winds about its axis. Negative winds left-handed", 4.0,
        min=-MAX_TURNS, max=MAX_TURNS, step=10,
    )  # fmt: skip
    phase: angle("Phase", "Where about the axis the spiral starts", 0.0)
    ramp: pinch("Ramp", "The share of the way over which the radius opens", 0.1)
    taper: pinch("Taper", "The share of the way over which the radius closes", 0.4)
    arc_height: length("Arc Height", "How far the middle of the axis is lifted", 0.0, min=-1e9)
    use_facing: flag("Leave Along Launcher", "Set off in the launcher's own direction", False)
    launcher_axis: track_axis(
        "Muzzle", "The launcher's, or its bone's, axis that missiles leave along"
    )
    guide: object_pointer(
        "Guide",
        "A curve to follow, as it is at the launch. Its ends are pulled to launcher and target",
        "CURVE",
    )
    aim: choice("Aim", "How missiles go for a moving target", AIMS)

    count: integer(
        "Count", "How many missiles fly in each salvo", 1, min=1, max=MAX_MISSILES, soft_max=100
    )
    stagger: number("Stagger", "Frames from one launch to the next", 2.0, min=0, max=1e4, step=50)
    arrival: choice("Arrive", "When the later missiles hit", ARRIVALS)
    spread: angle(
        "Spread", "The angle about the axis over which missiles are spread", math.tau,
        min=0, max=math.tau,
    )  # fmt: skip
    fan_out: angle(
        "Fan Out", "How far off the axis missiles leave", 0.0, min=0, max=math.radians(120)
    )
    wander: length("Wander", "How far missiles drift, smoothly and at random", 0.0)
    radius_variation: share("Vary Radius", "How much radius and fan-out differ by missile", 0.25)
    turns_variation: share("Vary Turns", "How much the turns differ by missile", 0.15)
    timing_variation: share("Vary Timing", "How unevenly missiles launch and hit", 0.0)
    seed: integer(
        "Seed",
        "Another number gives other random draws. Raising Count keeps the earlier ones",
        0,
        min=0,
    )

    timing: choice("Time By", "What decides when missiles hit", TIMINGS)
    launch_frame: integer(
        "Launch Frame", "The frame on which the first missile leaves", 1,
        min=-LAST_FRAME, max=LAST_FRAME, update=launch_changed,
    )  # fmt: skip
    hit_frame: integer(
        "Hit Frame", "The frame on which the first missile hits", 49,
        min=-LAST_FRAME, max=LAST_FRAME, update=hit_changed,
    )  # fmt: skip
    speed: speed("Speed", "The mean speed along the path, spiral and all", 20.0)
    acceleration: number(
        "Accelerate", "0 keeps an even speed, 1 starts from rest, and -1 comes to rest", 0.0,
        min=-1.0, max=1.0, subtype="FACTOR",
    )  # fmt: skip
    progress: props.share(
        "Progress",
        "How far along its way the first missile is. Key it, and its curve times the flight",
        0.0,
    )
    stop_at_walls: flag("Stop at Walls", "End each flight at the first blocker on its path", False)

    projectile: object_pointer(
        "Projectile",
        "Missiles are linked copies of this and its children. Empty gives the look's own",
        update=fit_nose,
    )
    flyer: object_pointer(
        "Flyer",
        "Your own model, rig, light or camera, which flies in place of the first missile",
        update=fit_nose,
    )
    look_at: object_pointer("Look At", "The flyer faces this object, and not along its path")
    forward_axis: track_axis(
        "Nose", "The model's axis that points along the path. Its top is +Z, or else +Y"
    )
    size: length("Size", "The length of the built-in projectile", 1.0, min=1e-5)
    roll: choice("Roll", "How missiles turn about their nose", ROLLS)
    spin: number("Spin", "Turns a second about the nose", 2.0, min=-100, max=100, step=10)
    use_trails: flag("Trails", "Give each missile a trail", True)
    trail_length: pinch("Length", "The share of the flight that a ribbon covers", 0.35)
    trail_width: length("Width", "A ribbon's greatest width. Smoke swells from this", 0.2, min=1e-6)
    trail_material: pointer(
        "Material", "The trails' material. Empty gives fire and smoke", Material
    )

    reach: FloatProperty(
        name="Reach",
        description="The distance between the curve's ends, by which presets size themselves",
        subtype="DISTANCE",
        get=lambda self: reach_of(self.id_data),
    )
    output: props.internal(PointerProperty, "The baked missiles", type=Collection)
    written: props.internal(StringProperty, "The curve as last generated, to tell hand edits by")
    suggested: props.internal(StringProperty, "The values that were last suggested, as JSON")

    def suggest(self, **values: object) -> None:
        """For presets: sets those of these settings that the user has not."""
        suggest(self, **values)
