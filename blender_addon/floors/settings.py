"""`scene.encounter.surfaces`, `obj.encounter.floor` and `obj.encounter.footprint`."""

from typing import Any

import bpy
from bpy.props import (
    FloatProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Collection, Material, Object, PropertyGroup, Scene

from ...core.areas.sampling import MAX_SAMPLES, Sampling
from ..context import Context
from ..scene.objects import alive, is_editable, select_only
from ..scene.settings import peek, settings
from ..ui import props
from ..ui.props import FIXED

DEFAULT_SURFACE = "Floor"
METHODS = [
    ("EXACT", "Exact", "The analytic area"),
    ("MONTE_CARLO", "Monte Carlo", "An estimate from random points, with its standard error"),
]


def floor_tags(scene: Scene, surface: str) -> list[Any]:
    """The tags that name `surface`: in this scene, and on objects that are only instanced."""
    own = set(scene.objects)
    elsewhere = {obj for other in bpy.data.scenes if other != scene for obj in other.objects} - own
    tags = (peek(obj, "floor") for obj in bpy.data.objects if obj not in elsewhere)
    return [tag for tag in tags if tag and tag.surface == surface]


def namesakes(scene: Scene, surface: str) -> list[Any]:
    """The surfaces that answer to this name in the other scenes, which may share floors."""
    lists = (peek(other, "surfaces") or () for other in bpy.data.scenes if other != scene)
    return [one for each in lists for one in each if surface in (one.name, *one.aliases.keys())]


def _keep_floors(surface: Any, old: str, new: str) -> None:
    scene = surface.id_data
    tags = floor_tags(scene, old)
    editable = [tag for tag in tags if is_editable(tag.id_data)]
    for tag in editable:
        tag.surface = new
    if len(editable) < len(tags):
        _add_alias(surface, old)
    for namesake in namesakes(scene, old) if editable else ():
        if is_editable(namesake.id_data) and new not in settings(namesake.id_data).surfaces:
            _add_alias(namesake, new)


def _add_alias(surface: Any, name: str) -> None:
    if not any(name in other.aliases for other in settings(surface.id_data).surfaces):
        surface.aliases.add().name = name


def _renamed(surface: Any, context: Context) -> None:
    """Keeps names unique, and the floors of this surface with it."""
    if surface.name and surface.name == surface.known_as:
        return
    taken = {other.name for other in settings(surface.id_data).surfaces if other != surface}
    stem = name = surface.name or surface.known_as or DEFAULT_SURFACE
    copies = 0
    while name in taken:
        copies += 1
        name = f"{stem}.{copies:03}"
    if surface.known_as:
        _keep_floors(surface, surface.known_as, name)
    surface.known_as = name
    surface.name = name


def _select_pair(stored: Any, context: Context) -> None:
    if context.mode != "OBJECT" or not 0 <= stored.floor_pair_index < len(stored.floor_pairs):
        return
    pair = stored.floor_pairs[stored.floor_pair_index]
    floors = (alive(floor, context.scene) for floor in (pair.first, pair.second))
    if shown := [floor for floor in floors if floor is not None and floor.visible_get()]:
        select_only(context, shown[-1])
        shown[0].select_set(True)


class SurfaceSettings(PropertyGroup):
    name: props.text("Name", "Names the baked properties", structure=True, update=_renamed)
    color: props.color("Color", "Its colour in overlays and plans", (0.3, 0.6, 0.9))
    drag: props.number(
        "Drag", "In 1/s: a ball rolls as far as speed / drag; a player is 1 + drag times slower",
        0.0, min=0.0, soft_max=10.0, structure=True, **FIXED,
    )  # fmt: skip
    noise: props.number(
        "Noise", "Multiplies how far guards hear steps on it: 2 for gravel, 0 for silence",
        1.0, min=0.0, max=100.0, soft_max=4.0, structure=True, **FIXED,
    )  # fmt: skip
    concealment: props.share(
        "Concealment", "The share by which guards see less far when the player is on it",
        0.0, structure=True, **FIXED,
    )  # fmt: skip
    priority: props.integer(
        "Priority", "Of coplanar floors, the higher counts", 0, structure=True, **FIXED
    )
    material: props.pointer("Material", "Faces with this material have this surface", Material)
    collection: props.pointer("Collection", "Objects in it have this surface", Collection)
    known_as: props.internal(StringProperty, "The name that its floors have for it")
    aliases: props.items("Aliases", "Its names on linked and shared floors", PropertyGroup)
    area: props.internal(FloatProperty, "Its area from above at the last Bake Floor Areas, in m²")


class FloorPair(PropertyGroup):
    first: props.internal(PointerProperty, "One floor", type=Object)
    second: props.internal(PointerProperty, "The other floor", type=Object)
    overlap: props.internal(FloatProperty, "The area that they share from above, in m²")
    doubled: props.internal(FloatProperty, "The part where their tops lie in one plane, in m²")


class FloorSettings(props.RoleSettings):
    surface: props.text("Surface", "The surface that this floor has", structure=True)


class FootprintSettings(props.RoleSettings):
    radius: props.length("Radius", "Of the ball, and of the disc that it covers from above", 0.5)
    only_touching: props.flag(
        "Only Touching", "Count only the floors within 1 mm of the sphere", False, **FIXED
    )
    method: props.choice("Method", "How the areas are found", METHODS, **FIXED)
    samples: props.integer(
        "Samples", "Random points in the disc", Sampling.count, min=1, max=MAX_SAMPLES, **FIXED
    )
    seed: props.integer("Seed", "Picks the random points", 0, min=0, **FIXED)
    velocity: props.vector(
        "Velocity", "At the start of the roll, along the world's X and Y", (0.0, 0.0, 0.0),
        subtype="VELOCITY", unit="VELOCITY", **FIXED,
    )  # fmt: skip
    bounce: props.share(
        "Bounce", "The share of its speed towards a wall or a ball that it gets back", 0.5, **FIXED
    )
    use_slopes: props.flag("Slopes", "Slopes speed the ball up and turn it", True, **FIXED)
    use_collisions: props.flag(
        "Hit Balls", "It hits other balls, and is hit by them", True, **FIXED
    )
    start_frame: props.integer(
        "Start Frame", "The roll starts here, or on the scene's first frame if that is later."
        " Until then the ball follows your own animation", 0, min=0, **FIXED,
    )  # fmt: skip


class FloorFields:
    surfaces: props.items("Surfaces", "The kinds of floor in this scene", SurfaceSettings)
    surface_index: props.internal(IntProperty, "The surface to tag with", name="Surface")
    floor_pairs: props.items("Overlaps", "Floors that overlap from above", FloorPair)
    floor_pair_index: props.internal(
        IntProperty, "Click to select both floors", name="Overlap", default=-1, update=_select_pair
    )


def active_surface(scene: Scene) -> Any:
    """The surface that is highlighted in the list, or None if there is none."""
    surfaces = peek(scene, "surfaces")
    return (
        surfaces[min(max(settings(scene).surface_index, 0), len(surfaces) - 1)]
        if surfaces
        else None
    )


CLASSES = SurfaceSettings, FloorPair, FloorSettings, FootprintSettings
