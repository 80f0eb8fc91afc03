"""The built-in materials of smoke, fire, light and ribbons."""

from collections.abc import Callable, Sequence
from typing import Any

import bpy
from bpy.types import Material

from ...baking.outputs import Outputs
from ...scene.meshes import new_material
from ...scene.node_graph import Graph, Input, Socket

# Over 1, so that it glows in Solid shading, which has no emission.
SOLID_FIRE = (3.2, 1.5, 0.35)
# Heat, and the light that it gives off.
FIRE = (
    (0.10, (0.0, 0.0, 0.0)),
    (0.22, (0.45, 0.03, 0.003)),
    (0.42, (1.8, 0.22, 0.015)),
    (0.66, (3.4, 1.0, 0.08)),
    (0.95, (6.0, 4.2, 1.5)),
)
# Cycles turns a ray black at its eighth see-through surface, so the last ones are solid.
SEE_THROUGH_LAYERS = 6
COLOR_LAYER = "Color"
CYCLES_SETTINGS = {
    # None, or Cycles takes each triangle of each glowing puff for a lamp, which is slow and noisy.
    "emission_sampling": 0,
    "use_bump_map_correction": False,  # it would blacken the leaning normals
}


def new_smoke_material(name: str) -> Material:
    material, graph = _started(name, (0.9, 0.9, 0.9))
    return _finished(material, graph, _smoke(graph, _of_puff(graph, "tint")), _soft_rim(graph))


def new_fire_material() -> Material:
    material, graph = _started("Missile Fire", SOLID_FIRE)
    heat = graph.math("MAXIMUM", 1.0 - _age_over(graph, "burn"), 0.0)
    # The tops of the lobes cool first, and fire shows between them.
    height = graph.math("LENGTH", graph.node("ShaderNodeTexCoord")["Object"])
    crust = (height - 1.05) * 1.1 + (_noise(graph, 1.5) - 0.5) * 0.9 + _rim(graph) * 0.4
    mottled = (heat - crust) * heat.remap((0.0, 0.25), (0.0, 1.0))
    # Red light on top of white smoke would be pink.
    warmed = (1.0, 1.0, 1.0) - graph.vector(0.5, 0.75, 0.95) * mottled.remap((0.0, 0.4), (0.0, 1.0))
    lit = _smoke(graph, _of_puff(graph, "tint") * warmed)
    shader = graph.node("ShaderNodeAddShader", lit, _glow(graph, mottled))
    return _finished(material, graph, shader, _soft_rim(graph))


def new_flame_material() -> Material:
    material, graph = _started("Missile Flame", SOLID_FIRE)
    along = graph.math("DOT_PRODUCT", graph.node("ShaderNodeTexCoord")["Object"], (0, 0, 1))
    return _finished(material, graph, _glow(graph, 1.2 - along * 0.5 - _rim(graph) * 0.6), None)


def new_glow_material() -> Material:
    """Light in the puff's own tint, which is white at heart while it is young."""
    material, graph = _started("Missile Glow", (1.0, 1.0, 1.0))
    heat = graph.math("MAXIMUM", 1.0 - _age_over(graph, "burn"), 0.0)
    heart = 1.0 - _rim(graph)
    white = graph.math("POWER", heat * heart, 5.0) * 1.3
    color = _of_puff(graph, "tint") * (heat * heat * 4.5 + 0.8) + white
    seen = 1.0 - graph.node("ShaderNodeLightPath")["Is Shadow Ray"]
    outside = 1.0 - graph.node("ShaderNodeNewGeometry")["Backfacing"]
    opacity = heart.remap((0.0, 0.9), (0.0, 1.0)) * outside * seen
    return _finished(material, graph, graph.node("ShaderNodeEmission", color), opacity)


def new_ribbon_material() -> Material:
    """Unlit. The colour is linked directly, as glTF's exporter loses it through another node."""
    material, graph = _started("Missile Trail", SOLID_FIRE)
    paint = graph.node("ShaderNodeVertexColor", layer_name=COLOR_LAYER)
    return _finished(material, graph, paint, paint["Alpha"])


def tinted(outputs: Outputs, key: str, make: Callable[[], Material], color: Sequence[float]) -> Any:
    """Solid shading reads no attributes. The user's own choice stays until `color` changes."""

    def fits(material: Any) -> bool:
        return tuple(material.get("trail_color", (1.0, 1.0, 1.0))) == tuple(color)

    material: Any = outputs.shared(key, make, fits)
    if not fits(material):
        material["trail_color"], material.diffuse_color = tuple(color), (*color, 1.0)
    return material


def _started(name: str, solid_color: tuple[float, ...]) -> tuple[Material, Graph]:
    material: Any = new_material(name, solid_color, roughness=1.0)
    # Stored as the Cycles add-on would store them, since it may be off until the render.
    stored = (
        material.bl_system_properties_get(do_create=True) if bpy.app.version >= (5,) else material
    )
    stored["cycles"] = CYCLES_SETTINGS
    return material, Graph(material.node_tree)


def _finished(material: Material, graph: Graph, shader: Socket, alpha: Socket | None) -> Material:
    if alpha is None:
        graph.node("ShaderNodeOutputMaterial", shader)
    else:
        clear = graph.node("ShaderNodeBsdfTransparent")
        deep = graph.node("ShaderNodeLightPath")["Transparent Depth"] > SEE_THROUGH_LAYERS - 0.5
        # Cycles has an output of its own, as glTF's exporter understands only the plain one.
        for target, opacity in (("ALL", alpha), ("CYCLES", graph.math("MAXIMUM", alpha, deep))):
            mixed = graph.node("ShaderNodeMixShader", opacity, clear, shader)
            graph.node("ShaderNodeOutputMaterial", mixed, target=target)
    graph.arrange()
    return material


def _of_puff(graph: Graph, name: str) -> Socket:
    return graph.node("ShaderNodeAttribute", attribute_type="INSTANCER", attribute_name=name)


def _age_over(graph: Graph, time: str) -> Socket:
    return _of_puff(graph, "age")["Fac"] / _of_puff(graph, time)["Fac"]


def _rim(graph: Graph) -> Socket:
    """0 where the surface faces the eye, and 1 on its outline."""
    return graph.node("ShaderNodeLayerWeight")["Facing"]


def _noise(graph: Graph, scale: float) -> Socket:
    """Different on each puff."""
    place = graph.node("ShaderNodeTexCoord")["Object"] + _of_puff(graph, "birth")["Fac"] * 97.0
    return graph.node("ShaderNodeTexNoise", place, Scale=scale, Detail=2.0, Roughness=0.6)


def _soft_rim(graph: Graph) -> Socket:
    """A puff's opacity: ragged at its outline, more so with age, and none from inside."""
    eaten = _rim(graph) + (_noise(graph, 2.0) - 0.5) * 0.9 + _age_over(graph, "life") * 0.35
    outside = 1.0 - graph.node("ShaderNodeNewGeometry")["Backfacing"]
    for_shadow = graph.node("ShaderNodeLightPath")["Is Shadow Ray"]
    return eaten.remap((0.1, 0.9), (1.0, 0.0)) * outside * (1.0 - for_shadow * 0.6)


def _smoke(graph: Graph, color: Socket) -> Socket:
    """Light scatters in smoke, so it is shaded as a whole plume, with its normals leaning up."""
    surface = graph.node("ShaderNodeNewGeometry")
    in_puff = surface["Position"] - graph.node("ShaderNodeObjectInfo")["Location"]
    swollen = graph.math("TANH", _age_over(graph, "swell"))
    in_plume = graph.math("NORMALIZE", in_puff + _of_puff(graph, "throw")["Vector"] * swollen)
    leaning = in_plume * 0.7 + surface["Normal"] * 0.3 + surface["Incoming"] * 0.25 + (0, 0, 0.35)
    lit = graph.node("ShaderNodeBsdfDiffuse", color, Normal=graph.math("NORMALIZE", leaning))
    # Its thin edges shine against the light.
    through = graph.node("ShaderNodeBsdfTranslucent", color, Normal=surface["Incoming"])
    return graph.node("ShaderNodeMixShader", _rim(graph) * 0.3 + 0.12, lit, through)


def _glow(graph: Graph, heat: Input) -> Socket:
    brightest = max(FIRE[-1][1])
    colors = [(position, [part / brightest for part in light]) for position, light in FIRE]
    return graph.node("ShaderNodeEmission", graph.ramp(heat, colors), brightest)
