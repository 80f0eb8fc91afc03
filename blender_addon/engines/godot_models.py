"""The two .glb files of a send: the scenery with its animation, and the cast at rest."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from bpy.types import Object

from ...core.export.glb import ID_EXTRA, Glb
from ...core.export.godot.collision import in_godot
from ...core.export.godot.level_scene import Model, extras_of
from ...core.work import Work
from ..context import Context
from ..reading.classify import Classification, Part, has_shape
from ..reading.guards import LENS_TYPES
from ..reading.hidden import evaluated_even_if_hidden
from ..reading.presence import in_enabled_collections, is_present
from ..scene.characters import character_of
from ..scene.objects import is_output, lineage
from ..scene.roles import ROLES, role_of
from ..scene.units import metres_per_unit
from .contents import Contents
from .model import animated_model, self_moving, still_model
from .poses import engine_matrix
from .recording import record_cast
from .rules import Rules

NO_BAKES = Contents([], {role: [] for role in ROLES}, {}, {}, [])


@dataclass(frozen=True, eq=False)
class Models:
    scenery: bytes
    cast: bytes
    parts: dict[str, Model]  # by id
    objects: list[Object]  # all that have a node in Godot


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

    shown, moved = _shown(context), set(roots.values())
    present = [obj for obj in rules.ids if obj in shown or obj in ends or obj.type == "ARMATURE"]
    scenery = [obj for obj in present if moved.isdisjoint(lineage(obj))]
    recording = yield from record_cast(context, NO_BAKES, self_moving(scenery))
    level = animated_model(context, NO_BAKES, scenery, recording, rests_at_start=True)
    _strip(level, {obj.name for obj in ends - shown})
    yield 1.0

    roots |= {obj: obj for obj in looks}
    tops = set(roots.values())
    wanted = {*present, *(obj for obj in rules.ids if not looks.isdisjoint(lineage(obj)))}
    cast = [
        obj
        for obj in rules.ids
        if obj in tops or (obj in wanted and not tops.isdisjoint(lineage(obj)))
    ]
    still = Glb(still_model(context, [obj for obj in cast if obj.type not in LENS_TYPES]))
    if not still.gltf.get("nodes"):  # Godot warns of a file without any
        still.add_empties(["Nobody"])
    still.rescale(metres_per_unit(context.scene))
    still.detach(obj.name for obj in tops)
    _strip(still, {obj.name for obj in tops - wanted})
    shaped = {
        next(one for one in lineage(obj) if one in tops)
        for obj in cast
        if obj in wanted and has_shape(obj)
    }
    return Models(
        _marked(level, scenery, rules),
        _marked(still, cast, rules),
        _parts(context, roots, shaped, rules),
        [*scenery, *rules.objects],
    )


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
