"""Small encounters in Blender."""

import bpy

from support.scenes import empty, plane, poly_curve, select


def arena(player_at=(0, -5, 0), seconds=2, fps=24):
    """A floor and a player. Returns the player."""
    scene = bpy.context.scene
    scene.render.fps, scene.frame_start, scene.frame_end = fps, 1, 1 + round(seconds * fps)
    plane(size=(30, 30))
    scene.encounter.player = empty("Player", player_at)
    return scene.encounter.player


def cast_as(obj, role, **settings):
    select(obj)
    path = settings.pop("path", None)
    getattr(bpy.ops.encounter, f"add_{role}")(**({"path": path.name} if path else {}))
    for name, value in settings.items():
        setattr(getattr(obj.encounter, role), name, value)
    return obj


def events(kind=None):
    return [
        (event.kind, event.actor.name, event.frame)
        for event in bpy.context.scene.encounter.events
        if kind in (None, event.kind)
    ]


def straight_path():
    return poly_curve("Path", [(0, 0, 0), (6, 0, 0)])
