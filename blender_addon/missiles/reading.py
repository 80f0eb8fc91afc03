"""From a spiral's settings and objects to core's `Volley` and `Ends`."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from bpy.types import Object, Scene
from numpy.typing import ArrayLike

from ...core.errors import EncounterError
from ...core.missiles.schedule import schedule_by_time
from ...core.missiles.spiral import Spiral
from ...core.missiles.volley import Course, Ends, Timing, Track, Variation, Volley
from ...core.numerics.arrays import Floats
from ..reading import motion
from ..reading.curves import read_polyline
from ..reading.dependencies import may_move
from ..reading.guards import AXES
from ..scene.objects import alive, owner_of
from ..scene.settings import settings
from ..scene.units import Clock, as_typed, metres
from .curve import is_edited, read_bezier

FRAME_DECIMALS = 6  # a whole frame comes back from seconds a hair off


def frames_at(clock: Clock, seconds: ArrayLike) -> Floats:
    return clock.frames_at(seconds).round(FRAME_DECIMALS)


@dataclass(frozen=True)
class SpiralObjects:
    """The objects that a spiral's paths depend on."""

    curve: Object
    launcher: Object
    bone: str
    targets: tuple[Object, ...]
    guide: Object | None

    @classmethod
    def of(cls, obj: Object, scene: Scene) -> "SpiralObjects":
        stored = settings(obj).spiral
        if obj.type != "CURVE":
            raise EncounterError(f"'{obj.name}' is no longer a curve: add a new spiral")
        launcher = _present(obj, "launcher", scene)
        if stored.targets is None:
            targets = [_present(obj, "target", scene)]
        else:
            members = (member for member in dealing_order(stored) if alive(member, scene))
            targets = [member for member in members if member not in (obj, launcher)]
            if not targets:
                raise EncounterError(
                    f"The collection '{stored.targets.name}' holds no target: add one to it"
                )
        if any(owner_of(end) == obj for end in (launcher, *targets)):
            raise EncounterError(f"'{obj.name}' flies to or from its own bake: choose other ends")
        guide = stored.guide and _present(obj, "guide", scene)
        bone = stored.launcher_bone if launcher.type == "ARMATURE" else ""
        return cls(obj, launcher, bone, tuple(targets), guide)

    @property
    def ends(self) -> list[Object]:
        return [self.launcher, *self.targets]

    def moves(self) -> bool:
        return any(map(may_move, filter(None, (*self.ends, self.guide, self.curve))))


def dealing_order(stored: Any) -> list[Object]:
    members = stored.targets.all_objects if stored.targets else ()
    return sorted(members, key=lambda member: member.name)


def _present(obj: Object, name: str, scene: Scene) -> Object:
    pointed_at = getattr(settings(obj).spiral, name)
    found = alive(pointed_at, scene)
    if found is None:
        problem = "has no" if pointed_at is None else "has lost its"
        raise EncounterError(f"'{obj.name}' {problem} {name}: choose one in the Spiral panel")
    return found


class Samples:
    """The cast on `frames`, which must include the launch, once `tracks` have been recorded."""

    def __init__(self, cast: SpiralObjects, frames: Floats, clock: Clock) -> None:
        self._times = clock.seconds(frames)
        self._names = [end.name for end in cast.ends]
        self._launcher = motion.Track(motion.world_matrix, cast.launcher, cast.bone)
        self._targets = [motion.Track(motion.world_position, target) for target in cast.targets]
        self._curve = motion.Track(motion.world_matrix, cast.curve)
        self._guide = motion.Track(read_polyline, cast.guide) if cast.guide else None
        self._launch = int(np.abs(frames - settings(cast.curve).spiral.launch_frame).argmin())

    @property
    def tracks(self) -> list[motion.Track[Any]]:
        return [self._launcher, *self._targets, self._curve, *filter(None, [self._guide])]

    @property
    def curve_matrix(self) -> Floats:
        return self._curve.values[self._launch]

    def ends(self, stored: Any) -> Ends:
        matrices = self._launcher.array()
        places = [matrices[:, :3, 3], *(target.array() for target in self._targets)]
        launcher, *targets = (
            Track(name, self._times, values)
            for name, values in zip(self._names, places, strict=True)
        )
        facing = replace(launcher, values=matrices[:, :3, :3] @ AXES[stored.launcher_axis])
        return Ends(launcher, tuple(targets), facing if stored.use_facing else None)

    def shaped(self, volley: Volley, obj: Object) -> Volley:
        """`volley` with its guide, and with the curve's hand edits."""
        guide = self._guide.values[self._launch].points if self._guide else None
        edited = read_bezier(obj, self.curve_matrix) if is_edited(obj) else None
        return replace(volley, course=replace(volley.course, guide=guide, edited=edited))


def read_volley(stored: Any, scene: Scene) -> Volley:
    """The settings alone. `Samples.shaped` adds what comes from curves."""
    clock, by_speed = Clock.of(scene), stored.timing == "SPEED"
    launch, hit = clock.seconds([stored.launch_frame, clock.last if by_speed else stored.hit_frame])
    shape = (as_typed(getattr(stored, name)) for name in ("turns", "phase", "ramp", "taper"))
    timing = Timing(
        launch=launch,
        hit=hit,
        speed=metres(stored, "speed", scene) if by_speed else None,
        stagger=as_typed(stored.stagger) / clock.fps,
        together=stored.arrival == "TOGETHER",
        acceleration=stored.acceleration,
    )
    variation = Variation(
        seed=stored.seed,
        radius=stored.radius_variation,
        turns=stored.turns_variation,
        timing=stored.timing_variation,
        wander=metres(stored, "wander", scene),
        spread=stored.spread,
        fan_out=stored.fan_out,
    )
    return Volley(
        stored.count,
        Spiral(metres(stored, "radius", scene), *shape),
        Course(metres(stored, "arc_height", scene), homing=stored.aim == "HOMING"),
        timing,
        variation,
        stored.roll,
        math.tau * stored.spin,
    )


def frames_to_read(volley: Volley, clock: Clock, most: int | None = None) -> Floats:
    """The frames on which the ends matter. Beyond `most`, launches and hits are thinned out."""
    launch, hit = frames_at(clock, np.array([volley.timing.launch, volley.timing.hit]))
    if volley.timing.speed is not None:
        return np.arange(launch, max(hit, launch) + 1)
    schedule = schedule_by_time(volley)
    frames = np.unique(frames_at(clock, np.concatenate([schedule.launches, schedule.hits])))
    if volley.course.homing:
        return np.union1d(frames, np.arange(launch, frames[-1]))
    if most is not None and len(frames) > most:
        return np.union1d(np.linspace(launch, frames[-1], most), [hit])
    return frames
