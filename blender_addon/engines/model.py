"""The .glb: meshes, materials and skins from Blender's exporter, and a clip from the recording.

Blender's own clips lose keys between frames, start late, and ignore the unit scale.
"""

import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Object, Scene

from ...core.errors import EncounterError
from ...core.export.glb import Channel, Glb
from ...core.export.motions import Motion
from ..animation.fcurves import animated_channels, curves_of
from ..baking.bakes import registered_kinds
from ..context import Context
from ..reading.guards import LENS_TYPES
from ..reading.hidden import evaluated_even_if_hidden
from ..reading.keyed import trail_channels
from ..scene.objects import lineage
from ..scene.units import Clock, metres_per_unit
from .contents import Contents
from .recording import Recording

RIGID_PARENTING = ("OBJECT", "ARMATURE")
TRANSFORM_PATHS = ("location", "rotation_", "scale", "delta_")
CALLS_A_GENERATION = 10  # more than the exporter nests from a parent to its child


def require_exporter(context: Context) -> None:
    if "io_scene_gltf2" not in context.preferences.addons:
        raise EncounterError("A .glb needs Blender's glTF 2.0 add-on: enable it in Preferences")


def model_objects(scene: Scene, contents: Contents) -> list[Object]:
    """The contents, with all their children. The exporter drops cameras and lights."""
    members = {*contents.objects, *contents.shots, *contents.trails}
    return [obj for obj in scene.objects if _is_under(obj, members) and obj.type not in LENS_TYPES]


def _is_under(obj: Object | None, members: set[Object]) -> bool:
    return not members.isdisjoint(lineage(obj))


def self_moving(objects: list[Object]) -> list[Object]:
    """Those that need keys of their own. The others ride on a parent that is exported."""
    exported = set(objects)
    return [
        obj
        for obj in objects
        if (obj.parent and not (obj.parent in exported and _rides(obj)))
        or obj.type in LENS_TYPES
        or obj.constraints
        or obj.rigid_body
        or any(path.startswith(TRANSFORM_PATHS) for path, _ in animated_channels(obj))
    ]


def _rides(obj: Any) -> bool:
    on_path = obj.parent.type == "CURVE" and obj.parent.data.use_path
    return obj.parent_type in RIGID_PARENTING and not on_path


def model_chunks(
    context: Context,
    contents: Contents,
    objects: list[Object],
    recording: Recording,
    ids: Mapping[Object, str],
) -> list[bytes]:
    with ExitStack() as stack:
        ribbons = [
            ribbon
            for kind in registered_kinds.values()
            if kind.export_trails is not None
            for spiral in contents.by_role["spiral"]
            for ribbon in stack.enter_context(
                kind.export_trails(context, spiral, recording.motions)
            )
        ]
        rigs = [obj for obj in ribbons if obj.type == "ARMATURE"]
        contents = replace(contents, trails=[*contents.trails, *rigs])
        glb = animated_model(context, contents, [*objects, *ribbons], recording)
    glb.mark({obj.name: ids[obj] for obj in objects})
    return glb.chunks()


def animated_model(
    context: Context, contents: Contents, objects: list[Object], recording: Recording
) -> Glb:
    """It rests as on the current frame. A camera becomes an empty."""
    scene = context.scene
    copies, repeated = _repeated_trails(contents, objects)
    motions = _motions(objects, recording)
    with _at_full_size({*contents.shots, *(obj for obj in motions if not all(obj.scale[:]))}):
        glb = Glb(still_model(context, [obj for obj in objects if obj not in repeated]))
    glb.add_empties(obj.name for obj in objects if obj.type in LENS_TYPES)
    glb.repeat(copies)
    glb.rescale(metres_per_unit(scene))
    now = float(Clock.of(scene).seconds(scene.frame_current + scene.frame_subframe))
    channels = _channels(scene, contents, motions)
    glb.animate(channels, float(recording.times[-1]), now)
    glb.place(_resting_poses(motions, recording))
    return glb


def _resting_poses(motions: dict[Object, Motion], recording: Recording) -> Iterator[Channel]:
    """As the JSON has them, also between two frames or outside the range."""
    for obj in filter(recording.poses.__contains__, motions):
        yield from _held(obj, recording).channels()


def _held(obj: Object, recording: Recording) -> Motion:
    pose = recording.poses[obj]
    return Motion(obj.name, np.zeros(1), pose.position[None], pose.axes[None])


def _motions(objects: list[Object], recording: Recording) -> dict[Object, Motion]:
    exported, motions = set(objects), {}
    for obj in self_moving(objects):
        if obj in recording.motions:
            motions[obj] = replace(recording.motions[obj], name=obj.name)
        elif obj.type in LENS_TYPES or _is_under(obj.parent, exported):
            # It stands still, but the file's hierarchy would carry it off, or to a bone's rest.
            motions[obj] = _held(obj, recording)
    return motions


def _channels(scene: Scene, contents: Contents, motions: dict[Object, Motion]) -> Iterator[Channel]:
    for motion in motions.values():
        yield from motion.channels()
    for rig in contents.trails:
        yield from trail_channels(rig, scene)


def _repeated_trails(
    contents: Contents, objects: list[Object]
) -> tuple[dict[str, list[dict[str, str]]], set[Object]]:
    """The copies to make of the first trail of each look, and the objects that they stand for.

    The exporter evaluates the whole scene again for each skin, which takes minutes for a swarm.
    """
    children: dict[Object | None, list[Object]] = {}
    for obj in objects:
        children.setdefault(obj.parent, []).append(obj)
    firsts: dict[object, tuple[Object, Object]] = {}
    copies: dict[str, list[dict[str, str]]] = {}
    repeated: set[Object] = set()
    for rig in contents.trails:
        skin, *others = children.get(rig, [rig])
        if rig.parent or others or skin in children or len(skin.modifiers) != 1:
            continue
        materials = tuple(slot.material for slot in skin.material_slots)
        places = np.array([rig.matrix_world, skin.matrix_world]).tobytes()
        first = firsts.setdefault((rig.data, skin.data, materials, places), (rig, skin))
        if first[0] != rig:
            names = {first[0].name: rig.name, first[1].name: skin.name}
            copies.setdefault(first[0].name, []).append(names)
            repeated |= {rig, skin}
    return copies, repeated


@contextmanager
def _at_full_size(objects: Iterable[Object]) -> Iterator[None]:
    """The exporter finds a part's place by dividing by its parent's scale, which may now be 0."""
    with ExitStack() as restore:
        for obj in objects:
            restore.callback(setattr, obj, "scale", obj.scale.copy())
            for curve in curves_of(obj):
                if curve.data_path == "scale" and not curve.mute:
                    restore.callback(setattr, curve, "mute", False)
                    curve.mute = True
            obj.scale = (1.0, 1.0, 1.0)
        yield


@contextmanager
def _room_to_recurse(depth: int) -> Iterator[None]:
    """Blender's exporter walks the scene's hierarchy by recursion."""
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(limit + CALLS_A_GENERATION * depth)
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)


def still_model(context: Context, objects: list[Object]) -> bytes:
    active, mode = context.view_layer.objects.active, context.mode
    left_mode = active.mode if active is not None and mode != "OBJECT" else None
    collection = bpy.data.collections.new("Encounter Export")
    try:
        for obj in objects:
            collection.objects.link(obj)
        # In the scene, it has Blender evaluate what the user's hidden collections hold.
        context.scene.collection.children.link(collection)
        context.view_layer.update()
        disabled = [obj for obj in objects if obj.hide_viewport]
        with (
            evaluated_even_if_hidden(context.scene, disabled),
            _room_to_recurse(len(context.scene.objects)),
            tempfile.TemporaryDirectory() as folder,
        ):
            context.view_layer.update()
            path = Path(folder) / "still.glb"
            exporter: Any = bpy.ops.export_scene.gltf
            exporter(
                filepath=str(path),
                export_format="GLB",
                collection=collection.name,
                use_active_scene=True,
                export_apply=True,
                export_animations=False,
                export_morph=False,
                export_current_frame=True,
                export_rest_position_armature=True,
            )
            return path.read_bytes()
    except (RuntimeError, OSError) as error:
        cause = str(error).strip().splitlines()[-1]
        raise EncounterError(f"Blender's glTF exporter failed ({cause}): turn .glb off") from None
    finally:
        bpy.data.collections.remove(collection)
        if left_mode is not None and context.mode != mode:
            bpy.ops.object.mode_set(mode=left_mode)
