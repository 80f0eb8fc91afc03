"""From a spiral's settings and objects to core's `Volley` and `Ends`."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from bpy.types import Collection, Object, Scene
from numpy.typing import ArrayLike

from ...core.errors import EncounterError
from ...core.missiles.paths.bursts import Burst
from ...core.missiles.paths.flights import model_axes
from ...core.missiles.paths.pinning import with_ends_moved
from ...core.missiles.paths.schedule import schedule_by_time
from ...core.missiles.paths.spiral import Spiral
from ...core.missiles.paths.volley import (
    Accuracy,
    Course,
    Ejection,
    Ends,
    Note,
    Timing,
    Track,
    Variation,
    Volley,
)
from ...core.numerics.arrays import UP, Floats, Points, transformed
from ...core.numerics.polylines import interpolated
from ..baking.outputs import outputs_of
from ..reading import motion
from ..reading.classify import has_shape
from ..reading.closures import may_move
from ..reading.curves import read_polyline
from ..reading.flight_times import FlightTimes
from ..reading.guards import AXES
from ..scene.objects import alive, is_output, owner_of
from ..scene.records import partner_of
from ..scene.roles import role_of
from ..scene.settings import settings
from ..scene.spirals import (
    ends_in,
    is_edited,
    launch_height,
    launcher_bone,
    muzzle_axis,
    target_bone,
)
from ..scene.units import Clock, as_typed, metres
from .curve import read_bezier

FRAME_DECIMALS = 6  # a whole frame comes back from seconds a hair off


def frames_at(clock: Clock, seconds: ArrayLike) -> Floats:
    return clock.frames_at(seconds).round(FRAME_DECIMALS)


@dataclass(frozen=True)
class SpiralObjects:
    """The objects that a spiral's paths depend on."""

    curve: Object
    launchers: tuple[Object, ...]
    targets: tuple[Object, ...]  # none for a burst
    guide: Object | None
    bodies: tuple[tuple[Object, ...], ...]  # what each target is made of, where that matters
    vias: dict[int, Object]  # by missile number

    @classmethod
    def of(cls, obj: Object, scene: Scene) -> "SpiralObjects":
        stored = settings(obj).spiral
        if obj.type != "CURVE":
            raise EncounterError(f"'{obj.name}' is no longer a curve: add a new spiral")
        launchers = _members(stored.muzzles, "muzzle", scene, [obj]) or [
            _present(obj, "launcher", scene)
        ]
        targets = []
        if stored.pattern == "TARGET":
            targets = _members(stored.targets, "target", scene, [obj, *launchers]) or [
                _present(obj, "target", scene)
            ]
        vias = {number: note.via for number, note in notes_of(stored).items() if note.via}
        for number, via in vias.items():
            if not alive(via, scene):
                raise EncounterError(
                    f"Missile {number + 1} of '{obj.name}' has lost its via: remove that note"
                )
        if any(owner_of(end) == obj for end in (*launchers, *targets, *vias.values())):
            raise EncounterError(f"'{obj.name}' flies to or from its own bake: choose other ends")
        guide = stored.guide and _present(obj, "guide", scene)
        bodies = tuple(body_of(target, scene) for target in targets if needs_shapes(obj))
        bodies = bodies if any(bodies) else ()
        return cls(obj, tuple(launchers), tuple(targets), guide, bodies, vias)

    @property
    def ends(self) -> list[Object]:
        return [*self.launchers, *self.targets]

    @property
    def waypoints(self) -> list[Object]:
        """The guide and the vias, each once."""
        return list(dict.fromkeys(filter(None, [self.guide, *self.vias.values()])))

    @property
    def shaped_parts(self) -> list[Object]:
        return [part for body in self.bodies for part in body]

    def bone_of(self, end: Object) -> str:
        """The bone that stands in for a target's origin."""
        return target_bone(settings(self.curve).spiral, end)

    def moves(self) -> bool:
        members = *self.ends, *self.shaped_parts, *self.waypoints, self.curve
        return any(map(may_move, members))


def _members(
    collection: Collection | None, noun: str, scene: Scene, others: list[Object]
) -> list[Object]:
    found = ends_in(collection, scene, others)
    if collection is not None and not found:
        raise EncounterError(f"The collection '{collection.name}' holds no {noun}: add one to it")
    return found


def notes_of(stored: Any, *, all_kept: bool = False) -> dict[int, Any]:
    """By missile number. Those of missiles beyond Count wait, and come only with `all_kept`."""
    total = math.inf if all_kept else stored.count * stored.salvos
    notes = ((int(note.name), note) for note in stored.notes)
    asked = {
        n: note for n, note in notes if n < total and (note.via or note.delay or note.end_frame)
    }
    return dict(sorted(asked.items()))


def is_pinned(obj: Object) -> bool:
    """Whether the curve is a detached missile's whole flight, with its hit or miss built in."""
    return bool(settings(obj).spiral.is_pinned) and is_edited(obj)


def stops_at_walls(stored: Any) -> bool:
    """A burst has no target to get round a wall to, so it avoids going through by stopping."""
    return bool(stored.stop_at_walls or (stored.avoid_level and stored.pattern != "TARGET"))


def seeks_a_way(stored: Any) -> bool:
    """Whether a missile that meets the level has failed to find a way round it."""
    return bool(stored.avoid_level and stored.pattern == "TARGET")


def needs_shapes(obj: Object) -> bool:
    """To aim at them, or to tell whether an edited curve ends on one."""
    stored = settings(obj).spiral
    return stored.pattern == "TARGET" and bool(
        stored.hit_surface or stored.misses or is_edited(obj)
    )


def body_of(target: Object, scene: Scene) -> tuple[Object, ...]:
    """What has a surface among the target, its rendered children, and the meshes that it rigs."""
    others = set(target.children_recursive)
    if target.type == "ARMATURE":
        others.update(
            obj for obj in scene.objects if obj.modifiers and obj.find_armature() == target
        )
    shown = (obj for obj in others if not (obj.hide_render or is_output(obj)) and alive(obj, scene))
    return tuple(
        part
        for part in (target, *sorted(shown, key=lambda obj: obj.name))
        if has_shape(part) and not role_of(part, "spiral")
    )


def baked_missiles(obj: Object) -> dict[int, Object]:
    """What the spiral's last bake made or flew, by missile number."""
    made = outputs_of(obj, "FLIGHT").items()
    missiles = {int(key.split()[1]): block for key, block in made if key.startswith("missile ")}
    return missiles if (flyer := partner_of(obj, "FLIGHT")) is None else {0: flyer} | missiles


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
        self._clock, self._times = clock, clock.seconds(frames)
        self._names = [end.name for end in cast.ends]
        bone = launcher_bone(settings(cast.curve).spiral)
        self._launchers = [motion.Track(motion.world_matrix, end, bone) for end in cast.launchers]
        self._targets = [
            motion.Track(motion.world_position, end, cast.bone_of(end)) for end in cast.targets
        ]
        self.curve = motion.Track(motion.world_matrix, cast.curve)
        self._guide = motion.Track(read_polyline, cast.guide) if cast.guide else None
        self._via_of = {number: via.name_full for number, via in cast.vias.items()}
        self._vias = {
            via.name_full: motion.Track(motion.world_position, via) for via in cast.vias.values()
        }
        self._launch = int(np.abs(frames - FlightTimes.of(cast.curve, clock).launch).argmin())

    @property
    def tracks(self) -> list[motion.Track[Any]]:
        ends = *self._launchers, *self._targets, *self._vias.values()
        return [*ends, self.curve, *filter(None, [self._guide])]

    @property
    def curve_matrix(self) -> Floats:
        return self.curve.values[self._launch]

    def ends(self, volley: Volley, obj: Object, scene: Scene) -> Ends:
        stored, count = settings(obj).spiral, len(self._launchers)
        names, matrices = self._names[:count], [track.array() for track in self._launchers]

        def of_launchers(local: Floats) -> tuple[Track, ...]:
            """A point or a direction (4,) in each launcher's own space."""
            pairs = zip(names, matrices, strict=True)
            return tuple(Track(name, self._times, poses[:, :3] @ local) for name, poses in pairs)

        axis = AXES[muzzle_axis(stored)]
        _, front, top = np.column_stack([model_axes(axis).T, np.zeros(3)])
        launchers, fronts = of_launchers(np.eye(4)[3]), of_launchers(front)
        lift = launch_height(stored, scene) * UP
        launchers = tuple(replace(track, values=track.values + lift) for track in launchers)
        if stored.pattern == "TARGET":
            targets = tuple(
                Track(name, self._times, track.array())
                for name, track in zip(self._names[count:], self._targets, strict=True)
            )
        else:
            distance = metres(stored, "burst_distance", scene)
            burst = Burst(stored.pattern, distance, stored.burst_angle)
            targets = burst.targets(volley, launchers, fronts, of_launchers(top))
        passed = {name: Track(name, self._times, via.array()) for name, via in self._vias.items()}
        vias = {number: passed[name] for number, name in self._via_of.items()}
        return Ends(launchers, targets, fronts if stored.use_facing else (), vias=vias)

    def shaped(self, volley: Volley, obj: Object) -> Volley:
        """`volley` with its guide, and with the curve's hand edits."""
        guide = self._guide.values[self._launch].points if self._guide else None
        edited = read_bezier(obj, self.curve_matrix) if is_edited(obj) else None
        if edited is not None and is_pinned(obj):
            edited = with_ends_moved(edited, self.pinned_shifts(obj))
        return replace(volley, course=replace(volley.course, guide=guide, edited=edited))

    def pinned_ends(self, obj: Object) -> Points:
        """The launcher at the launch, and the target at the hit or else the same (2, 3)."""
        frames = FlightTimes.of(obj, self._clock)
        times = self._clock.seconds([frames.launch, frames.hit])
        start = interpolated(times[0], self._times, self._launchers[0].array()[:, :3, 3])
        if not self._targets:
            return np.array([start, start])
        return np.array([start, interpolated(times[1], self._times, self._targets[0].array())])

    def pinned_shifts(self, obj: Object) -> Points:
        """How far (2, 3) a detached missile's curve has fallen behind its ends."""
        stored, now = settings(obj).spiral, self.pinned_ends(obj)
        if not stored.is_property_set("pinned_ends"):
            return np.zeros((2, 3))
        shifts: Points = now - transformed(self.curve_matrix, np.array(stored.pinned_ends))
        if stored.pinned_hit:
            shifts[1] = 0.0  # it stays on its wall
        # Less than this is the rounding of what Blender stores.
        rounding = 1e-6 * np.abs([*now, self.curve_matrix[:3, 3]]).max()
        return shifts if np.abs(shifts).max() > rounding else np.zeros((2, 3))


def read_volley(stored: Any, scene: Scene) -> Volley:
    """The settings alone. `Samples.shaped` adds what comes from curves."""
    clock = Clock.of(scene)
    frames = FlightTimes.of(stored.id_data, clock)
    by_speed = stored.timing == "SPEED" and frames.progress is None
    launch, hit = clock.seconds([frames.launch, clock.last if by_speed else frames.hit])
    ejection = None
    if stored.use_eject:
        seconds = as_typed(stored.eject_time), as_typed(stored.hang_time)
        ejection = Ejection(metres(stored, "eject_distance", scene), *seconds)
    speed = metres(stored, "speed", scene) if by_speed else None
    if speed is not None and stored.pattern != "TARGET":
        # With nothing to catch, the speed is simply the distance over the time.
        if not speed:
            raise EncounterError("A burst with no speed never ends: raise Speed")
        hit, speed = launch + metres(stored, "burst_distance", scene) / speed, None
        hit += ejection.seconds + ejection.hang if ejection else 0.0
    shape = (as_typed(getattr(stored, name)) for name in ("turns", "phase", "ramp", "taper"))
    timing = Timing(
        launch=launch,
        hit=hit,
        speed=speed,
        stagger=as_typed(stored.stagger) / clock.fps,
        together=stored.arrival == "TOGETHER",
        acceleration=0.0 if frames.progress else stored.acceleration,
        salvo_interval=as_typed(stored.salvo_interval) / clock.fps,
        progress=frames.progress,
        ejection=ejection,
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
    course = Course(
        metres(stored, "arc_height", scene),
        homing=stored.aim == "HOMING",
        gravity=metres(stored, "gravity", scene),
        clearance=metres(stored, "clearance", scene) if stored.avoid_level else None,
    )
    accuracy = Accuracy()
    if stored.pattern == "TARGET" and not is_pinned(stored.id_data):
        accuracy = Accuracy(
            stored.hit_spread if stored.hit_surface else None,
            as_typed(stored.misses),
            metres(stored, "miss_distance", scene),
            as_typed(stored.miss_time),
        )
    notes = {
        number: Note(
            as_typed(note.delay) / clock.fps,
            float(clock.seconds(note.end_frame)) if note.end_frame else None,
            has_via=note.via is not None,
        )
        for number, note in notes_of(stored).items()
    }
    return Volley(
        stored.count,
        Spiral(metres(stored, "radius", scene), *shape),
        course,
        timing,
        variation,
        stored.roll,
        math.tau * stored.spin,
        stored.salvos,
        accuracy,
        notes,
    )


def frames_to_read(volley: Volley, clock: Clock, most: int | None = None) -> Floats:
    """The frames on which the ends matter. Beyond `most`, launches and hits are thinned out."""
    launch, hit = frames_at(clock, np.array([volley.timing.launch, volley.timing.hit]))
    if volley.timing.speed is not None:
        return np.arange(launch, max(hit, launch) + 1)
    schedule = schedule_by_time(volley)
    frames = np.unique(frames_at(clock, np.concatenate([schedule.launches, schedule.hits])))
    if volley.accuracy.misses or volley.accuracy.surface_spread is not None:
        # The side from which a missile closes on its target depends on the target's velocity.
        frames = np.union1d(frames, np.maximum(frames_at(clock, schedule.hits) - 1, launch))
    # The curve shows the first missile as it would fly with no note.
    frames = np.union1d(frames, [launch, hit])
    if volley.course.homing or any(note.has_via for note in volley.notes.values()):
        return np.union1d(frames, np.arange(np.ceil(launch), frames[-1]))
    if most is not None and len(frames) > most:
        return np.union1d(np.linspace(launch, frames[-1], most), [hit])
    return frames
