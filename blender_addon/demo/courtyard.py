"""The demo's level: a yard, a hall and a vault, 28 by 18 metres, with its light and camera."""

import math
from dataclasses import dataclass
from typing import Any

import bpy
from bpy.types import Object, Scene
from mathutils import Vector

from ..animation.fcurves import curves_of
from ..scene.figures import Point
from ..scene.settings import settings
from .workshop import Workshop, key_locations

WALL_HEIGHT, WALL_THICKNESS, PARAPET_HEIGHT = 2.4, 0.4, 0.6
DECK_HEIGHT, TOWER_HEIGHT = 1.0, 3.0
SOUTH, NORTH = -9.2, 9.2
# From west to east, and how high. The turret cannot see over the vault's walls.
ROOMS = {
    "Yard": (-14.2, -4.5, WALL_HEIGHT),
    "Hall": (-4.5, 5.5, WALL_HEIGHT),
    "Vault": (5.5, 14.2, TOWER_HEIGHT),
}
DOORWAY_WIDTH, DOORWAY_HEIGHT = 1.8, 2.1
DOORWAYS = [(-4.5, -5.5, 0), (-4.5, 6.3, 0), (5.5, -6.5, 1), (5.5, 2.3, -1)]  # and its door's way
# Each as x and y of one corner, then of the other.
WALLS = [
    (-10.2, -2, -8.4, 2.5),
    (-14, -6.2, -11.6, -5.8),  # the nook where the player starts, out of all sight
    (-12, -7.8, -11.6, -6.2),
]
PILLARS = [(-1.8, -2.2), (2.8, -2.2), (-1.8, 2.6), (2.8, 2.6), (9, -2.6)]
CRATES = [
    (-9.6, -6.6, -8.2, -5.6),
    (-7, -7, -6, -5.8),
    (-13.4, 1, -12.8, 3),
    (-0.7, -0.2, 1.7, 0.6),
    (7.6, -6, 9.6, -5.2),
    (11.4, -2.4, 12.2, -0.4),
    (7.4, 0.4, 8.4, 1.4),
]
LAST_FRAME = 960
# How far the vault's doors are open on each frame of a cycle: three seconds in every ten.
DOOR_CYCLE = {0: 0, 96: 0, 108: 1, 168: 1, 180: 0, 240: 0}


@dataclass(frozen=True)
class Courtyard:
    rooms: list[Object]
    ice: Object
    mud: Object
    gravel: Object
    grass: Object


def build_courtyard(shop: Workshop) -> Courtyard:
    shop.start_collection("Level")
    rooms = [_room(shop, name, *extent) for name, extent in ROOMS.items()]
    for x, y, way in DOORWAYS:
        size = {"width": DOORWAY_WIDTH, "height": DOORWAY_HEIGHT}
        doorway = _opening(shop, "Doorway", (x, y, 0), kind="DOORWAY", **size)
        doorway.rotation_euler.z = math.pi / 2
        if way:
            _sliding_door(shop, doorway, way * DOORWAY_WIDTH)
    _opening(shop, "Window", (-4.5, 0.5, 0), kind="WINDOW", width=3, sill=0.3, height=1.8)
    for x0, y0, x1, y1 in CRATES:
        middle = (x0 + x1) / 2, (y0 + y1) / 2, 0
        shop.piece("cover", "Crate", middle, size=(x1 - x0, y1 - y0))
    stairs = shop.piece("stairs", "Stairs", (12.75, 2.9, 0), run=2, rise=DECK_HEIGHT, width=2.5)
    stairs.rotation_euler.z = math.pi / 2
    for name, paint, height, footprints in (
        ("Wall", "Wall", WALL_HEIGHT, WALLS),
        ("Pillar", "Wall", WALL_HEIGHT, [(x - 0.5, y - 0.5, x + 0.5, y + 0.5) for x, y in PILLARS]),
        ("Tower", "Wall", TOWER_HEIGHT, [(-14, 6, -11, 9)]),
        ("Deck", "Deck", DECK_HEIGHT, [(8.5, 4.5, 14, 9)]),
    ):
        for x0, y0, x1, y1 in footprints:
            shop.block(name, paint, (x0, y0, 0), (x1, y1, height))
    shop.block("Screen", "Wall", (10.8, 5.6, DECK_HEIGHT), (11.2, 9, DECK_HEIGHT + 1.9))
    shop.block("Box", "Crate", (7.6, 6.4, 0), (8.5, 7.6, DECK_HEIGHT / 2))  # to jump up by
    return Courtyard(
        rooms=rooms,
        ice=shop.block("Ice", "Ice", (-3.6, -8.2, 0), (0.6, -4.2, 0.02)),
        mud=shop.block("Mud", "Mud", (0.6, -8.2, 0), (4.6, -4.2, 0.02)),
        gravel=shop.block("Gravel", "Gravel", (-2.2, 6.2, 0), (3.2, 9, 0.02)),
        grass=shop.block("Grass", "Grass", (-6, -3.4, 0), (-4.7, 5.4, 0.02)),
    )


def _room(shop: Workshop, name: str, west: float, east: float, height: float) -> Object:
    """Open above and to the south, so that the camera sees in."""
    room = shop.piece(
        "room", name, (west, SOUTH, 0), size=(east - west, NORTH - SOUTH), height=height,
        wall_thickness=WALL_THICKNESS, use_ceiling=False,
    )  # fmt: skip
    _opening(
        shop, "Parapet", ((west + east) / 2, SOUTH, 0), kind="WINDOW", use_glass=False,
        width=NORTH - SOUTH, sill=PARAPET_HEIGHT, height=height,
    )  # fmt: skip
    return room


def _opening(shop: Workshop, name: str, at: Point, **values: Any) -> Object:
    opening = shop.piece("opening", name, at, **values)
    settings(opening).blocking = "GLASS"
    return opening


def _sliding_door(shop: Workshop, doorway: Object, slide: float) -> None:
    """A child of its doorway, so that it goes with the wall."""
    half = DOORWAY_WIDTH / 2
    door = shop.block("Sliding Door", "Crate", (-half, -0.1, 0), (half, 0.1, DOORWAY_HEIGHT))
    door.parent, z = doorway, door.location.z
    key_locations(door, {1 + f: (slide * share, 0, z) for f, share in DOOR_CYCLE.items()})
    for curve in curves_of(door):
        curve.modifiers.new("CYCLES")


def light_and_frame(shop: Workshop, scene: Scene) -> None:
    shop.start_collection("Light and Camera")
    light: Any = bpy.data.lights.new("Sun", "SUN")
    light.energy, light.angle, light.color = 3.5, math.radians(6), (1.0, 0.93, 0.82)
    sun = shop.place("Sun", light, (-18, -14, 14))
    sun.rotation_euler = (math.radians(42), 0, math.radians(-50))
    lens = bpy.data.cameras.new("Camera")
    lens.lens = 37
    scene.camera = camera = shop.place("Camera", lens, (7, -32, 32))
    camera.rotation_euler = (
        (Vector((0, 0, 2)) - camera.location).to_track_quat("-Z", "Y").to_euler()
    )
    world: Any = bpy.data.worlds.new("Encounter Sky")
    scene.world, world.color = world, (0.09, 0.12, 0.18)
    if world.node_tree is None:
        world.use_nodes = True
    sky = next(node for node in world.node_tree.nodes if node.type == "BACKGROUND")
    sky.inputs["Color"].default_value = (*world.color, 1.0)
