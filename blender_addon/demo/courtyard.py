"""The demo's level: a yard, a hall and a vault, 28 by 18 metres, with its light and camera."""

import math
from dataclasses import dataclass
from typing import Any

import bpy
from bpy.types import Object, Scene
from mathutils import Vector

from .workshop import Workshop, key_locations

WALL_HEIGHT, COVER_HEIGHT, DECK_HEIGHT, TOWER_HEIGHT = 2.2, 1.25, 1.0, 3.0
# Each as x and y of one corner, then of the other.
WALLS = [
    (-14.4, 9, 14.4, 9.4),
    (-14.4, -9, -14, 9),
    (-4.7, -9, -4.3, -6.4),  # yard to hall, with a door and a window
    (-4.7, -4.6, -4.3, -1),
    (-4.7, 2, -4.3, 5.4),
    (-4.7, 7.2, -4.3, 9),
    (5.3, -9, 5.7, -7.4),  # hall to vault
    (5.3, -5.6, 5.7, 1.4),
    (5.3, 3.2, 5.7, 9),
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
STEPS = 5
LAST_FRAME = 960
DOOR_PERIOD = 240
# How far the vault's doors are open on each frame of a cycle: three seconds in every ten.
DOOR_CYCLE = {0: 0, 96: 0, 108: 1, 168: 1, 180: 0}


@dataclass(frozen=True)
class Courtyard:
    ground: Object
    ice: Object
    mud: Object
    gravel: Object
    grass: Object
    window: Object


def build_courtyard(shop: Workshop) -> Courtyard:
    shop.start_collection("Level")
    for name, paint, height, footprints in (
        ("Wall", "Wall", WALL_HEIGHT, WALLS),
        ("Wall", "Wall", TOWER_HEIGHT, [(14, -9, 14.4, 9)]),  # too tall for the turret to see over
        ("Parapet", "Wall", 0.6, [(-14.4, -9.4, 14.4, -9)]),
        ("Crate", "Crate", COVER_HEIGHT, CRATES),
        ("Pillar", "Wall", WALL_HEIGHT, [(x - 0.5, y - 0.5, x + 0.5, y + 0.5) for x, y in PILLARS]),
        ("Tower", "Wall", TOWER_HEIGHT, [(-14, 6, -11, 9)]),
        ("Deck", "Deck", DECK_HEIGHT, [(8.5, 4.5, 14, 9)]),
    ):
        for x0, y0, x1, y1 in footprints:
            shop.block(name, paint, (x0, y0, 0), (x1, y1, height))
    shop.block("Screen", "Wall", (10.8, 5.6, DECK_HEIGHT), (11.2, 9, DECK_HEIGHT + 1.9))
    for step in range(1, STEPS):
        front = 4.5 - 0.4 * (STEPS - step)
        shop.block("Step", "Deck", (11.5, front, 0), (14, front + 0.4, DECK_HEIGHT * step / STEPS))
    shop.block("Box", "Crate", (7.6, 6.4, 0), (8.5, 7.6, DECK_HEIGHT / 2))  # to jump up by
    for south, slide in ((-7.4, 1.8), (1.4, -1.8)):
        _sliding_door(shop, south, slide)
    return Courtyard(
        ground=shop.block("Ground", "Ground", (-14.4, -9.4, -0.5), (14.4, 9.4, 0)),
        ice=shop.block("Ice", "Ice", (-3.6, -8.2, 0), (0.6, -4.2, 0.02)),
        mud=shop.block("Mud", "Mud", (0.6, -8.2, 0), (4.6, -4.2, 0.02)),
        gravel=shop.block("Gravel", "Gravel", (-2.2, 6.2, 0), (3.2, 9, 0.02)),
        grass=shop.block("Grass", "Grass", (-6, -3.4, 0), (-4.7, 5.4, 0.02)),
        window=shop.block("Window", "Glass", (-4.55, -1, 0), (-4.45, 2, WALL_HEIGHT)),
    )


def _sliding_door(shop: Workshop, south: float, slide: float) -> None:
    low, high = (5.4, south, 0), (5.6, south + 1.8, WALL_HEIGHT - 0.1)
    door = shop.block("Sliding Door", "Crate", low, high)
    x, y, z = door.location[:]
    laps = range(1, LAST_FRAME, DOOR_PERIOD)
    key_locations(
        door,
        {lap + f: (x, y + slide * share, z) for lap in laps for f, share in DOOR_CYCLE.items()},
    )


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
