"""The probe as plain Blender data, which renders: a mesh, and if asked its motion and labels."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import bpy
import numpy as np
from bpy.types import Material, NodeTree, Object
from mathutils import Color, Matrix

from ...core.errors import EncounterError
from ...core.work import Work, part
from ..baking.bakes import Bake, BakeKind
from ..baking.fingerprints import Fields
from ..baking.outputs import Outputs, outputs_of
from ..context import Context
from ..reading.hidden import evaluated_even_if_hidden
from ..reading.motion import Track, record
from ..scene.engine import engine_of
from ..scene.flipbook import give_nodes
from ..scene.meshes import fill_mesh, new_material
from ..scene.objects import require_editable
from ..scene.roles import role_of
from ..scene.settings import settings
from ..scene.units import Clock, metres_per_unit
from ..viewport.drawing import INK
from ..viewport.palette import preferred
from .labels import labels_of
from .nodes import TEXT_NODE, new_figure_nodes, new_label_nodes
from .overlay import COLORS
from .poses import Paint, PointTable, Pose, poses_of
from .reading import evaluated_reading, read_probe, tips_of

AREA_ALPHA = 0.35
POSES_A_STEP = 8


def _inputs(context: Context, obj: Object) -> list[object]:
    stored = settings(obj).probe
    if stored.use_mesh_animation:
        sector = role_of(obj, "sector")
        aim = [Fields(sector, ("forward_axis", "bone"))] if sector else []
        names = [each.name for each in (obj, *tips_of(obj, context.scene).values())]
        is_named = stored.use_facing and stored.use_mesh_labels
        clock, engine = Clock.of(context.scene), engine_of(context.scene)
        return [obj, stored, *aim, *names * is_named, clock, engine.label]
    reading = read_probe(context, obj)
    figure = reading.figure()
    points = (reading.origin, *(stroke.points for stroke in figure.strokes))
    texts = [label.text for label in labels_of(reading, figure)] if stored.use_mesh_labels else []
    # Rounded, because the last digits differ between versions of numpy.
    return [*(values.round(6) + 0.0 for values in points), *texts]


PROBE_MESH = BakeKind("PROBE_MESH", "Probe Mesh", "encounter.probe_to_mesh", _inputs, ("probe",))


@dataclass(frozen=True)
class ProbeMesh:
    first: Pose
    figures: PointTable | None  # None for a probe that stands still
    labels: PointTable | None


def prepare_mesh(context: Context, obj: Object) -> Work[ProbeMesh]:
    require_editable(obj)
    stored, scale = settings(obj).probe, metres_per_unit(context.scene)
    poses = yield from part(_read_poses(context, obj), 0.0, 0.3)
    if not any(pose.reading.probe.a.any() or pose.reading.probe.b.any() for pose in poses):
        raise EncounterError(f"Both tips of '{obj.name}' are on its origin: move them away")
    figures, labels = (
        PointTable(poses[0].reading.origin, scale) if wanted else None
        for wanted in (stored.use_mesh_animation, stored.use_mesh_labels)
    )
    if figures is not None:
        yield from part(_counted(figures.add_figures(poses), len(poses)), 0.3, 0.9)
    if labels is not None:
        yield from part(_counted(labels.add_labels(poses), len(poses)), 0.9, 1.0)
    return ProbeMesh(poses[0], figures, labels)


def _counted(steps: Iterator[None], count: int) -> Work[None]:
    for done, _ in enumerate(steps):
        if done % POSES_A_STEP == 0:
            yield done / count


def _read_poses(context: Context, obj: Object) -> Work[list[Pose]]:
    scene, tips = context.scene, tips_of(obj, context.scene)
    if not settings(obj).probe.use_mesh_animation:
        with evaluated_even_if_hidden(scene, [obj, *tips.values()]):
            return [Pose(read_probe(context, obj))]
    clock, track = Clock.of(scene), Track(evaluated_reading, obj, tips, engine_of(scene))
    track.objects = (obj, *tips.values())
    yield from record(context, clock.frames, [track])
    return poses_of(track.values, clock.frames * clock.stretch)


def bake_mesh(context: Context, obj: Object) -> Work[Object]:
    return write_mesh(context, obj, (yield from prepare_mesh(context, obj)))


def write_mesh(context: Context, obj: Object, prepared: ProbeMesh) -> Object:
    scale, earlier = metres_per_unit(context.scene), outputs_of(obj, PROBE_MESH.name)
    with Bake(context, PROBE_MESH, obj) as bake:
        outputs = bake.outputs

        def placed(key: str, mesh_key: str, name: str) -> Any:
            mesh = outputs.geometry(mesh_key, partial(bpy.data.meshes.new, name))
            made = outputs.object(key, name, mesh, context.scene.collection)
            # The user may have parented it, or turned it.
            made.matrix_world = Matrix.Translation((prepared.first.reading.origin / scale).tolist())
            return made

        made: Object = placed("object", "mesh", f"{obj.name} Mesh")
        if prepared.figures is None:
            _fill_still(outputs, made, prepared.first, scale)
        else:
            _fill_points(outputs, made, prepared.figures)
        tree: Any = prepared.figures and outputs.data("figure nodes", new_figure_nodes)
        give_nodes(made, "Probe", tree, [earlier.get("figure nodes")])
        if prepared.labels is not None:
            labels = placed("labels", "label points", f"{obj.name} Labels")
            labels.visible_shadow = False
            _fill_points(outputs, labels, prepared.labels)
            tree = outputs.data("framed label nodes", new_label_nodes)
            give_nodes(
                labels,
                "Probe",
                tree,
                [each for each in earlier.values() if isinstance(each, NodeTree)],
            )
            if (text := tree.nodes.get(TEXT_NODE)) is not None:  # the user may have replaced it
                text.string = "".join(prepared.labels.texts)
    return made


def _fill_still(outputs: Outputs, obj: Any, pose: Pose, scale: float) -> None:
    vertices, triangles, parts = pose.figure.solid()
    used: list[Paint] = list(dict.fromkeys(parts))
    fill_mesh(obj.data, vertices / scale, triangles)
    _paint(outputs, obj.data, used)
    slots = np.array([used.index(part) for part in parts], dtype=np.int32)
    obj.data.polygons.foreach_set("material_index", slots)


def _fill_points(outputs: Outputs, obj: Any, table: PointTable) -> None:
    mesh = obj.data
    fill_mesh(mesh, np.array(table.places), np.array(table.triangles, dtype=int).reshape(-1, 3))
    for name, column in table.columns.items():
        values = np.array(column)
        kind = (
            "FLOAT_VECTOR" if values.ndim == 2 else "INT" if values.dtype.kind == "i" else "FLOAT"
        )
        mesh.attributes.new(name, kind, "POINT").data.foreach_set(
            "vector" if values.ndim == 2 else "value",
            values.astype(np.int32 if kind == "INT" else np.float32).ravel(),
        )
    _paint(outputs, mesh, table.paints)


def _paint(outputs: Outputs, mesh: Any, paints: list[Paint]) -> None:
    mesh.materials.clear()
    for paint in paints:
        mesh.materials.append(outputs.data(paint, partial(_material, paint)))


def _material(paint: Paint) -> Material:
    color = INK if paint == "plate" else preferred(COLORS[paint])
    linear = Color(color[:3]).from_srgb_to_scene_linear()
    alpha = AREA_ALPHA if paint == "area" else 1.0
    name = f"Probe {paint.replace('_', ' ').title()}"
    return new_material(name, (linear.r, linear.g, linear.b, alpha), glow=0.4)
