"""Blender's route, for the bot that replays it."""

import numpy as np

from ...navigation.links.off_mesh import DROP, RIDE, SQUEEZE
from ...stealth.routing.route import Route
from ..motions import GLTF
from .literals import numbers
from .tscn import Resources, resource_text


def route_text(route: Route) -> bytes:
    walk, resources = route.walk, Resources()
    times, take_offs, row = walk.times * route.frame_time, [], 0
    hops = route.off_mesh[~np.isin(route.off_mesh.kinds, (SQUEEZE, RIDE))]  # both are walked
    for path, velocity, kind in zip(hops.paths, hops.velocities, hops.kinds, strict=True):
        gaps = np.abs(walk.points[row:] - path[0]).max(axis=1)
        is_there = np.append(gaps <= gaps.min() + 1e-6, False)
        first = int(is_there.argmax())
        row += first + int(is_there[first:].argmin()) - 1  # it may wait there first
        take_offs.append(
            {
                "time": round(float(times[row]), 6),
                "velocity": numbers("Vector3", GLTF.point([*velocity, 0.0])),
                "jumps": bool(kind != DROP),
            }
        )
        row = min(row + 1, len(times) - 1)
    properties = {
        "script": resources.script("bot/route"),
        "times": numbers("PackedFloat32Array", times),
        "points": numbers("PackedVector3Array", GLTF.point(walk.points), 3),
        "crouches": numbers("PackedFloat32Array", walk.crouch),
        "hands_off": numbers("PackedFloat32Array", route.hands_off.ravel() * route.frame_time),
        "take_offs": take_offs,
        "is_unseen": not route.seen.any(),
    }
    return resource_text(properties, resources)
