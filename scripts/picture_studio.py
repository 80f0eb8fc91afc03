"""The sky, props and render settings that the manual's pictures of missiles share."""

import argparse
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import bpy
from checkout import ROOT, leave, use_checkout
from mathutils import Vector

Triple = tuple[float, float, float]

# The sine of the height above the horizon, and the sky's colour there.
SKY = (
    (0.0, (0.2, 0.17, 0.25)),
    (0.015, (0.85, 0.42, 0.22)),
    (0.07, (0.3, 0.25, 0.34)),
    (0.2, (0.045, 0.105, 0.28)),
    (0.55, (0.008, 0.025, 0.11)),
)
HAZE_DISTANCE = 600.0  # metres


def run(render_into: Callable[[Path], None], description: str | None) -> None:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--folder", type=Path, default=ROOT / "docs" / "images")
    folder = parser.parse_args().folder.resolve()
    use_checkout()
    sys.modules["encounter_kit"].register()
    render_into(folder)
    leave()


def empty_file() -> Any:
    """A scene with a sky, a low sun and a camera."""
    from encounter_kit.blender_addon.scene.node_graph import Graph

    bpy.ops.wm.read_homefile(use_empty=True)
    scene: Any = bpy.context.scene
    scene.world = bpy.data.worlds.new("Evening")
    scene.world.use_nodes = True
    graph = Graph(scene.world.node_tree)
    height = graph.math("DOT_PRODUCT", graph.node("ShaderNodeTexCoord"), (0, 0, 1))
    seen = graph.ramp(height, SKY)
    # Brighter as a light than it looks, so that smoke in shadow is blue and not black.
    fill = graph.vector(0.1, 0.13, 0.24) * (1.0 - graph.node("ShaderNodeLightPath"))
    graph.node("ShaderNodeOutputWorld", graph.node("ShaderNodeBackground", seen + fill))
    bpy.ops.object.light_add(type="SUN", rotation=(1.15, 0.0, -0.45))
    sun: Any = bpy.data.lights[0]
    sun.energy, sun.color, sun.angle = 3.8, (1.0, 0.78, 0.58), 0.05
    bpy.ops.object.camera_add()
    scene.camera = bpy.context.object
    scene.camera.data.clip_end = 10_000
    return scene


def paint(color: Triple, *, windows: bool = False) -> Any:
    """A material that fades into the horizon with distance."""
    from encounter_kit.blender_addon.scene.meshes import new_material
    from encounter_kit.blender_addon.scene.node_graph import Graph

    material = new_material("Paint", color)
    graph = Graph(material.node_tree)
    distance = graph.node("ShaderNodeCameraData")["View Distance"]
    haze = 1.0 - graph.math("EXPONENT", distance / -HAZE_DISTANCE)
    surface = graph.node("ShaderNodeBsdfDiffuse", (*color, 1.0))
    if windows:
        geometry = graph.node("ShaderNodeNewGeometry")
        cell = geometry["Position"] * (0.7, 0.7, 0.8)
        is_lit = graph.node("ShaderNodeTexWhiteNoise", graph.math("FLOOR", cell)) > 0.9
        is_pane = graph.node("ShaderNodeSeparateXYZ", graph.math("FRACTION", cell))["Z"] < 0.35
        is_wall = graph.node("ShaderNodeSeparateXYZ", geometry["Normal"])["Z"] < 0.1
        light = graph.node("ShaderNodeEmission", (0.7, 0.4, 0.14, 1.0), is_lit * is_pane * is_wall)
        surface = graph.node("ShaderNodeAddShader", surface, light)
    mixed = graph.node(
        "ShaderNodeMixShader",
        haze * graph.node("ShaderNodeLightPath"),
        surface,
        graph.node("ShaderNodeEmission", (*SKY[0][1], 1.0)),
    )
    graph.node("ShaderNodeOutputMaterial", mixed)
    material.cycles.emission_sampling = "NONE"  # type: ignore[attr-defined]
    return material


def box(name: str, place: Triple, size: Triple, material: Any, parent: Any = None) -> Any:
    bpy.ops.mesh.primitive_cube_add(size=2, location=place, scale=[side / 2 for side in size])
    obj: Any = bpy.context.object
    obj.name, obj.parent = name, parent
    obj.data.materials.append(material)
    obj.modifiers.new("Bevel", "BEVEL").width = min(0.15 * min(size), 0.25)
    return obj


def select(*objects: Any) -> None:
    """As clicked in this order."""
    bpy.ops.object.select_all(action="DESELECT")
    layer: Any = bpy.context.view_layer
    for obj in objects:
        obj.select_set(True)
        layer.objects.active = obj


def add_spiral(launcher: Any, target: Any, preset: str, changes: Mapping[str, object]) -> None:
    """As the buttons, the preset menu and the panel do, and baked."""
    select(launcher, target)
    bpy.ops.encounter.add_spiral()
    path = bpy.utils.preset_find(preset, "encounter_kit/spiral", display_name=True)
    bpy.ops.script.execute_preset(filepath=path, menu_idname="ENCOUNTER_MT_spiral_presets")
    obj: Any = bpy.context.object
    for name, value in changes.items():
        setattr(obj.encounter.spiral, name, value)
    bpy.ops.encounter.bake_flight()


def aim(camera: Any, eye: Triple, at: Triple, lens: float) -> None:
    camera.location, camera.data.lens = eye, lens
    camera.rotation_euler = (Vector(at) - Vector(eye)).to_track_quat("-Z", "Y").to_euler()


def render(scene: Any, frame: int, size: tuple[int, int], path: Path, samples: int = 12) -> None:
    """In Cycles, with bloom."""
    scene.frame_set(frame)
    scene.render.engine, scene.cycles.samples, scene.cycles.max_bounces = "CYCLES", samples, 2
    scene.cycles.filter_width, scene.cycles.denoising_prefilter = 1.2, "FAST"
    scene.view_settings.view_transform = "Standard"
    _add_bloom(scene)
    scene.render.resolution_x, scene.render.resolution_y = size
    scene.render.image_settings.file_format = "PNG" if path.suffix == ".png" else "JPEG"
    scene.render.image_settings.quality = 88
    scene.render.filepath = str(path)
    bpy.ops.render.render(write_still=True)


def _add_bloom(scene: Any) -> None:
    from encounter_kit.blender_addon.scene.node_graph import Graph

    scene.use_nodes = True
    graph = Graph(scene.node_tree)
    rendered = graph.node("CompositorNodeRLayers")
    bloom = graph.node(
        "CompositorNodeGlare", rendered, glare_type="BLOOM", Threshold=1.3, Strength=0.5, Size=0.5
    )
    graph.node("CompositorNodeComposite", bloom)
