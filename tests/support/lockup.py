"""A small mission along the X axis, for a player who walks east from the origin."""

import math

import bpy

from .blockouts import opening, room
from .scenes import empty, select
from .simulation_scenes import arena, cast_as


def add_at(role, name, place, *chosen):
    """Presses its Add button with the 3D cursor at `place`, and `chosen` selected."""
    bpy.context.scene.cursor.location = place
    select(*chosen)
    getattr(bpy.ops.encounter, f"add_{role}")()
    bpy.context.object.name = name
    return bpy.context.object


def lockup(seconds=6):
    """A key at x = 1.5, a switch by 3, a locked door at 5, a camera over 6 to 9, the goal at 8."""
    player, stored = arena((0, 0, 0), seconds), bpy.context.scene.encounter
    room("Cell", 5, -2, 4, 4, use_ceiling=False)
    door = add_at("door", "Gate", (0, 0, 0), opening(5, 0))
    add_at("key", "Card", (1.5, 0, 0), door)
    camera = cast_as(empty("Camera", (7, 1.7, 0)), "sector", angle=math.radians(60), radius=3.5)
    add_at("switch", "Breaker", (3, 0.7, 0), camera).encounter.switch.duration = 3
    stored.route_goal, stored.lose_on = empty("Exit", (8.2, 0, 0)), "SPOTTED"
    bpy.context.view_layer.update()
    return player
