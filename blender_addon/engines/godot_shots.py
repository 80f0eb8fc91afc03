"""Directed shots, which Godot plays as they were baked, and what a spiral leaves behind."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
from bpy.types import Object, Scene

from ...core.export.godot.actors import vector
from ...core.export.godot.spirals import BakedFlight
from ...core.export.motions import GLTF, Motion
from ...core.missiles.paths.flights import model_axes
from ...core.numerics.arrays import UP, Floats, Vec3
from ...core.numerics.rotations import rotation_of
from ...core.work import Work
from ..context import Context
from ..reading.flight_times import FlightTimes, progress_curve
from ..reading.guards import AXES, LENS_TYPES, MODEL_FRONT
from ..reading.keyed import keyed_motion
from ..reading.motion import Track, record
from ..scene.objects import alive, owner_of
from ..scene.records import partner_of
from ..scene.roles import role_of
from ..scene.units import Clock, as_typed, metres
from .poses import engine_matrix
from .rules import Rules
from .spirals import spiral_ends

SAME_FRAME = 0.01


@dataclass(frozen=True, eq=False)
class Shots:
    flights: dict[str, list[BakedFlight]]  # by the id of a spiral
    warnings: list[str]


def read_shots(context: Context, rules: Rules) -> Work[Shots]:
    shots, scene = Shots({}, []), context.scene
    record: Any = rules.record
    by_id = {key: obj for obj, key in rules.ids.items()}
    for spiral in (by_id[one["id"]] for one in record["spirals"]):
        stored = role_of(spiral, "spiral")
        left = list(_looks_left(stored))
        if directions := list(_directions(spiral, context.scene, rules)):
            if stored.output is None:
                shots.warnings.append(
                    f"'{spiral.name}' flies in Godot without its {', '.join(directions)}:"
                    " click Bake Flight, and send again"
                )
            else:
                shots.flights[rules.ids[spiral]] = yield from _flights(context, spiral, rules)
        if (flyer := alive(stored.flyer, scene)) and flyer.type in LENS_TYPES:
            left.append(f"flyer '{flyer.name}', a camera or a light")
        if left:
            shots.warnings.append(f"'{spiral.name}' is sent without its {' and its '.join(left)}")
    return shots


def _directions(spiral: Object, scene: Scene, rules: Rules) -> Iterator[str]:
    """What the spiral node has no setting for."""
    stored = role_of(spiral, "spiral")
    has = {
        "keyed Progress": progress_curve(spiral) is not None,
        "launch phase": stored.use_eject,
        "notes": any(note.via or note.delay or note.end_frame for note in stored.notes),
        "flyer": stored.flyer is not None,
        "planned way round walls": stored.avoid_level and _is_walled_off(spiral, scene, rules),
    }
    return filter(has.__getitem__, has)


def _is_walled_off(spiral: Object, scene: Scene, rules: Rules) -> bool:
    """Whether a wall is between its ends at first. The node would try only one arch round it."""
    assert rules.cast is not None
    stored, (launchers, targets) = role_of(spiral, "spiral"), spiral_ends(spiral, scene)
    if not (launchers and targets):
        return False
    origins = _origins(rules)
    starts, ends = (
        GLTF.point_to_blender(np.array([origins[rules.ids[obj]] for obj in side]))
        + UP * metres(stored, "clearance", scene)  # or the floor that they stand on would count
        for side in zip(*product(launchers, targets), strict=True)
    )
    own = {part.name for obj in launchers + targets for part in (obj, *obj.children_recursive)}
    return bool(rules.cast.scenario.level.without(own).first_hit(starts, ends, 0.0).found.any())


def _looks_left(stored: Any) -> Iterator[str]:
    if stored.use_trails and stored.trail_material:
        yield f"trail material '{stored.trail_material.name}'"
    if stored.impact == "COLLECTION" and stored.impact_collection:
        yield f"impact collection '{stored.impact_collection.name}'"


@dataclass(frozen=True, eq=False)
class _Flown:
    """A baked missile or a flyer. Times are in frames."""

    obj: Object
    number: int
    launch: float
    ignition: float
    end: float
    hit: str


def _flown(spiral: Object, scene: Scene, impacts: dict[int, Object]) -> Iterator[_Flown]:
    stored, clock = role_of(spiral, "spiral"), Clock.of(scene)
    for obj in stored.output.objects:
        if owner_of(obj) == spiral and "launch_frame" in obj:
            launch = obj["launch_frame"]
            ignition = obj.get("ignition_frame", launch)
            yield _Flown(obj, obj["missile"], launch, ignition, obj["hit_frame"], obj["hit"])
    flyer = alive(partner_of(spiral, "FLIGHT"), scene)
    if flyer and flyer.type != "CAMERA" and (impact := impacts.get(0)):
        note = stored.notes.get("0")
        launch = FlightTimes.of(spiral, clock).launch + (note.delay if note else 0.0)
        unlit = as_typed(stored.eject_time + stored.hang_time) * stored.use_eject * clock.fps
        yield _Flown(flyer, 0, launch, launch + unlit, impact["hit_frame"], impact["hit"])


def _flights(context: Context, spiral: Object, rules: Rules) -> Work[list[BakedFlight]]:
    scene, stored, clock = context.scene, role_of(spiral, "spiral"), Clock.of(context.scene)
    outputs = (obj for obj in stored.output.all_objects if owner_of(obj) == spiral)
    impacts = {o["missile"]: o for o in outputs if "hit_frame" in o and "launch_frame" not in o}
    flown = sorted(_flown(spiral, scene, impacts), key=lambda one: one.number)
    motions = {one: keyed_motion(one.obj, scene) for one in flown if owner_of(one.obj) == spiral}
    launchers, targets = spiral_ends(spiral, scene)
    offsets = _node_offsets(rules)

    # What has more than a bake's keys is played through, and so are the ends that Godot moves.
    played = {one: Track(engine_matrix, one.obj) for one in flown if motions.get(one) is None}
    ends = {o: Track(engine_matrix, o) for o in launchers + targets if rules.ids[o] in offsets}
    frames = np.unique([frame for one in flown for frame in (one.launch, one.end)])
    if played:
        frames = np.union1d(frames, np.arange(np.ceil(frames[0]), frames[-1]))
    if flown and (played or ends):
        yield from record(context, frames, [*played.values(), *ends.values()])

    def on_frames(track: Track[Floats]) -> Floats:
        return np.broadcast_to(track.array(), (len(frames), 4, 4))

    def place_of(end: Object | None, frame: float) -> tuple[str, Vec3] | None:
        if end is None or end not in ends:
            return None
        origin = on_frames(ends[end])[frames.searchsorted(frame), :3, 3]
        return rules.ids[end], GLTF.point(origin) + offsets[rules.ids[end]]

    flights = []
    for one in flown:
        if (motion := motions.get(one)) is None:
            own = (one.launch <= frames) & (frames <= one.end)
            motion = Motion.sampled("", clock.seconds(frames[own]), on_frames(played[one])[own])
        is_flyer = owner_of(one.obj) != spiral
        front = stored.forward_axis if stored.projectile or is_flyer else MODEL_FRONT
        note, struck = stored.notes.get(str(one.number)), scene.objects.get(one.hit)
        is_shot_down = bool(note and note.end_frame and abs(note.end_frame - one.end) < SAME_FRAME)
        normal = None
        if (one.hit or is_shot_down) and (impact := impacts.get(one.number)):
            normal = np.array(impact.rotation_euler.to_matrix().col[2])
        launcher = launchers[one.number % len(launchers)] if launchers else None
        flights.append(
            BakedFlight(
                one.number,
                motion.times,
                motion.positions,
                rotation_of(motion.axes) @ model_axes(AXES[front]),
                unlit=(one.ignition - one.launch) / clock.fps,
                normal=normal,
                struck_id=rules.ids[struck] if struck else "",
                is_flyer=is_flyer,
                launcher=None if is_flyer else place_of(launcher, one.launch),
                target=None if is_flyer else place_of(struck, one.end),
            )
        )
    return flights


def _node_offsets(rules: Rules) -> dict[str, Vec3]:
    """By the id of the player and each actor: from the object's origin to its node's."""
    record: Any = rules.record
    origins = _origins(rules)
    figures = (one for one in (record["player"], *record["actors"]) if one["id"])
    return {one["id"]: vector(one["position"]) - origins[one["id"]] for one in figures}


def _origins(rules: Rules) -> dict[str, Vec3]:
    """By id, on Godot's axes."""
    record: Any = rules.record
    return {one["id"]: vector(one["position"]) for one in record["objects"]}
