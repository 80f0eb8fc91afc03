"""The two .glb files of a send: the scenery with its animation, and the cast with its gaits."""

import math
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from bpy.types import Object

from ...core.export.glb import ID_EXTRA, Glb
from ...core.export.godot.collision import in_godot
from ...core.export.godot.level_scene import Model, extras_of
from ...core.export.godot.literals import Code
from ...core.export.godot.loops import loop_of
from ...core.export.godot.scenery import Drawing, Scenery
from ...core.numerics.arrays import Floats
from ...core.work import Work, part
from ..animation.channels import original_motion
from ..baking.bakes import registered_kinds
from ..context import Context
from ..reading.classify import Classification, Part, has_shape
from ..reading.fittings import fittings_of
from ..reading.guards import LENS_TYPES
from ..reading.hidden import evaluated_even_if_hidden
from ..reading.presence import in_enabled_collections, is_present
from ..reading.roles import is_actor
from ..reading.unkeyed import unkeyed_changes_kept
from ..scene.characters import character_of
from ..scene.objects import is_output, lineage
from ..scene.roles import role_of
from ..scene.units import Clock, metres_per_unit
from .cycles import Cycles
from .drawings import Drawings
from .model import still_model
from .poses import engine_matrix
from .rules import Rules


@dataclass(frozen=True, eq=False)
class Models:
    scenery: bytes
    cast: bytes
    parts: dict[str, Model]  # by id
    loops: dict[str, Code]  # by id: of the scenery's objects that repeat
    objects: list[Object]  # all that have a node in Godot
    warnings: list[str]


def read_models(context: Context, rules: Rules) -> Work[Models]:
    record: Any = rules.record
    by_id = {key: obj for obj, key in rules.ids.items()}
    players = [record["player"], *record["actors"]]
    roots = {by_id[one["id"]]: character_of(by_id[one["id"]]) for one in players if one["id"]}
    spirals = record["spirals"]
    looks = _named(
        by_id, (one[f"{key}_id"] for one in spirals for key in ("projectile", "impact_object"))
    )
    ends = _named(
        by_id, (key for one in spirals for key in one["launcher_ids"] + one["target_ids"])
    )

    shown, moved, clock = _shown(context), set(roots.values()), Clock.of(context.scene)
    present = [obj for obj in rules.ids if obj in shown or obj in ends or obj.type == "ARMATURE"]
    scenery = [obj for obj in present if moved.isdisjoint(lineage(obj))]
    cycles = Cycles.of(scenery, context.scene)
    frames = replace(clock, last=math.ceil(clock.frames_at(cycles.span).round(3))).frames
    with _unsimulated(context):
        work = _model(context, scenery, [], shown, set(), frames)
        level, drawings, thinned = yield from part(work, 0.0, 0.7)
    back = {one.name for one in drawings if one.is_back_on(clock.last - clock.first)}
    loops = {
        rules.ids[obj]: loop_of(cycles.record(obj), clock.duration, ends_as_begun=obj.name in back)
        for obj in cycles.by_object
    }

    roots |= {obj: obj for obj in looks}
    tops = set(roots.values())
    wanted = {*present, *(obj for obj in rules.ids if not looks.isdisjoint(lineage(obj)))}
    top_of = {
        obj: next(one for one in lineage(obj) if one in tops)
        for obj in rules.ids
        if obj in tops or (obj in wanted and not tops.isdisjoint(lineage(obj)))
    }
    cast = [obj for obj in top_of if obj.type not in LENS_TYPES]
    # Only Blender's exporter makes skins, and evaluates a projectile that is disabled.
    whole = looks | {top_of[obj] for obj in cast if obj.type == "ARMATURE"}
    drawn, exported = ([o for o in cast if (top_of[o] in whole) == is_so] for is_so in (0, 1))
    work = _model(context, drawn, exported, shown, tops, frames[:1])
    still, *_ = yield from part(work, 0.7, 0.8)
    still.detach(obj.name for obj in tops)
    _strip(still, {obj.name for obj in tops - wanted})
    parts = _parts(context, roots, {top_of[o] for o in cast if o in wanted and has_shape(o)}, rules)
    for rig in sorted(moved & whole, key=rules.ids.__getitem__):
        speeds = yield from part(_add_clips(context, still, rig, rules.ids[rig]), 0.8, 1.0)
        for key in (key for key, model in parts.items() if model.part == rules.ids[rig]):
            parts[key] = replace(parts[key], clip_speeds=speeds)
    return Models(
        _marked(level, scenery, rules),
        _marked(still, [*top_of], rules),
        parts,
        {key: loop for key, loop in sorted(loops.items()) if loop},
        [*scenery, *rules.objects],
        [f"'{name}' changes shape too much to be drawn on every frame" for name in sorted(thinned)],
    )


@contextmanager
def _unsimulated(context: Context) -> Iterator[None]:
    """Godot opens doors and takes keys by the rules, and not as a simulation has keyed them."""
    with ExitStack() as undo:
        if keyed := {obj for obj in fittings_of(context.scene) if is_actor(obj)}:
            undo.callback(context.evaluated_depsgraph_get)
            undo.enter_context(unkeyed_changes_kept(keyed))
            undo.callback(context.evaluated_depsgraph_get)
            undo.enter_context(original_motion(keyed))
        yield


def _model(
    context: Context,
    drawn: list[Object],
    exported: list[Object],
    shown: set[Object],
    tops: set[Object],
    frames: Floats,
) -> Work[tuple[Glb, list[Drawing], set[str]]]:
    """With the names of what is not drawn on each of `frames`."""
    with ExitStack() as scratch:
        drawings = Drawings(context, shown, scratch)
        yield from drawings.read(drawn, frames)
        glb = Glb(still_model(context, [*exported, *drawings.holders()]))
        glb.rescale(metres_per_unit(context.scene))
        found = drawings.of(drawn, glb, tops)
        Scenery(glb, Clock.of(context.scene).seconds(frames)).draw(found)
    if not glb.gltf["nodes"]:  # Godot warns of a file without any
        glb.add_empties(["Nobody"])
    return glb, found, drawings.thinned


def _add_clips(context: Context, glb: Glb, rig: Object, key: str) -> Work[dict[str, float]]:
    """Returns the speed that each is made for."""
    speeds = {}
    for read in filter(None, (kind.export_clips for kind in registered_kinds.values())):
        for clip in (yield from read(context, rig)):
            glb.animate(clip.channels(rig.name), float(clip.times[-1]), clip=f"{key}_{clip.name}")
            speeds[clip.name] = clip.speed
    return speeds


def _named(by_id: dict[str, Object], keys: Iterable[str]) -> set[Object]:
    return {by_id[key] for key in keys if key}


def _shown(context: Context) -> set[Object]:
    """What is enabled in viewports and renders, but for bakes: Godot plays those by the rules."""
    scene, view_layer = context.scene, context.view_layer
    found, linked = Classification.take(scene, view_layer), in_enabled_collections(view_layer)
    return {
        obj
        for obj in scene.objects
        if obj.type not in LENS_TYPES
        and not (obj.hide_render or role_of(obj, "spiral") or any(map(is_output, lineage(obj))))
        and found.parts.get(obj.session_uid) != Part.CUTTER
        and is_present(obj, linked)
    }


def _parts(
    context: Context, roots: dict[Object, Object], shaped: set[Object], rules: Rules
) -> dict[str, Model]:
    parts = {}
    with evaluated_even_if_hidden(context.scene, {*roots, *roots.values()}):
        depsgraph = context.evaluated_depsgraph_get()
        for obj, root in roots.items():
            if obj.type not in LENS_TYPES:
                own, other = (engine_matrix(one, depsgraph) for one in (obj, root))
                offset = np.eye(4) if obj == root else in_godot(np.linalg.pinv(own) @ other)
                parts[rules.ids[obj]] = Model(rules.ids[root] if root in shaped else "", offset)
    return parts


def _strip(glb: Glb, names: set[str]) -> None:
    """Hidden objects that the rules need keep their nodes, and lose their meshes."""
    for node in glb.gltf.get("nodes", ()):
        if node.get("name") in names:
            node.pop("mesh", None)
            node.pop("skin", None)


def _marked(glb: Glb, objects: list[Object], rules: Rules) -> bytes:
    glb.mark({obj.name: rules.ids[obj] for obj in objects})
    record: Any = rules.record
    extras = {obj["id"]: extras_of(obj) for obj in record["objects"]}
    for node in glb.gltf.get("nodes", ()):
        if (key := node.get("extras", {}).get(ID_EXTRA)) in extras:
            node["extras"] = extras[key]
    return b"".join(glb.chunks())
