"""Runs Blender's own exporters on a volley, and steers them round what they get wrong.

All three take the rest pose from one frame, on which a missile may be hidden by a scale of 0.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Object

from ...core.errors import EncounterError
from ..animation.channels import baked_curves
from ..context import Context
from ..reading.hidden import evaluated_even_if_hidden
from ..reading.scratch import SCENE_SETTINGS, scratch_scene
from ..reading.unkeyed import unkeyed_changes_kept
from ..scene.changes import unheard
from ..scene.objects import is_editable, is_output, lineage
from ..scene.units import Clock

REST = 10  # frames after the last, on which FBX takes the rest pose


def write_shot(
    context: Context, file_format: str, path: Path, objects: set[Object], first: int, last: int
) -> None:
    ops: Any = bpy.ops
    if file_format == "FBX" and "fbx" not in dir(ops.export_scene):
        raise EncounterError("Blender's FBX add-on is off: enable it in Preferences > Add-ons")
    if file_format != "FBX" and not getattr(bpy.app.build_options, file_format.lower()):
        raise EncounterError("This Blender was built without that format: choose FBX")
    with _stage(context, objects, first, last) as stage, ExitStack() as undo:
        if file_format == "FBX":
            _show_at_rest(objects, (last + REST) * Clock.of(stage).stretch, undo)
            _part_skins(objects, undo)
            stage.frame_set(last + REST)
            # One take of the whole scene, with every frame kept.
            ops.export_scene.fbx(
                filepath=str(path),
                add_leaf_bones=False,
                use_custom_props=True,
                bake_anim_use_all_actions=False,
                bake_anim_use_nla_strips=False,
                bake_anim_simplify_factor=0,
            )
            return
        _sample_children(objects, undo)
        stage.frame_set(first)
        if file_format == "ALEMBIC":
            ops.wm.alembic_export(
                filepath=str(path), start=first, end=last, as_background_job=False
            )
        else:
            # A skin cannot be bound to a rig of no size, so it is then written frame by frame.
            hides_rigs = any(obj.type == "ARMATURE" and _scale_curves(obj) for obj in objects)
            ops.wm.usd_export(
                filepath=str(path),
                export_animation=True,
                export_armatures=not hides_rigs,
                convert_world_material=False,
            )


@contextmanager
def _stage(context: Context, objects: set[Object], first: int, last: int) -> Iterator[Any]:
    """A scene of these alone, so that neither selection nor hiding matters to an exporter."""
    scene = context.scene
    # Parents first: in FBX, a skin that comes before its rig can lose it.
    ordered = sorted(objects, key=lambda obj: (len([*lineage(obj)]), obj.name_full))
    with unkeyed_changes_kept():
        try:
            with (
                scratch_scene(ordered) as stage,
                evaluated_even_if_hidden(stage, objects),
                unheard(),
            ):
                for group, names in SCENE_SETTINGS.items():
                    for name in names:
                        setattr(getattr(stage, group), name, getattr(getattr(scene, group), name))
                for name in ("frame_map_old", "frame_map_new", "resolution_x", "resolution_y"):
                    setattr(stage.render, name, getattr(scene.render, name))
                stage.name, stage.frame_end, stage.frame_start = "Shot", last, first
                with context.temp_override(scene=stage, view_layer=stage.view_layers[0]):
                    yield stage
        finally:
            # An exporter leaves the objects as they are on the last frame that it has set.
            scene.frame_set(scene.frame_current, subframe=scene.frame_subframe)


def _scale_curves(obj: Object) -> list[Any]:
    return [curve for curve in baked_curves(obj) if curve.data_path == "scale"]


def _show_at_rest(objects: set[Object], frame: float, undo: ExitStack) -> None:
    """Gives everything its full size about this frame."""
    for curve in (curve for obj in objects for curve in _scale_curves(obj)):
        size = max((key.co.y for key in curve.keyframe_points), key=abs, default=1.0)
        modifier = curve.modifiers.new("GENERATOR")
        undo.callback(curve.modifiers.remove, modifier)
        modifier.coefficients, modifier.use_restricted_range = (size, 0.0), True
        modifier.frame_end, modifier.frame_start = frame + 1, frame - 1


def _part_skins(objects: set[Any], undo: ExitStack) -> None:
    """FBX would bind all skins that share a mesh to the first one's rig."""
    for obj in objects:
        if (
            obj.type == "MESH"
            and is_output(obj)
            and obj.find_armature()
            and not is_output(obj.data)
        ):
            shared, obj.data = obj.data, obj.data.copy()
            undo.callback(bpy.data.meshes.remove, obj.data)
            undo.callback(setattr, obj, "data", shared)


def _sample_children(objects: set[Object], undo: ExitStack) -> None:
    """Alembic and USD write a child with no animation or constraint on the first frame only."""
    for obj in objects:
        if obj.parent and is_editable(obj) and not obj.constraints:
            undo.callback(obj.constraints.remove, obj.constraints.new("LIMIT_DISTANCE"))
