"""A flown volley as objects and keys."""

from typing import Any

import bpy
import numpy as np
from bpy.types import Collection, Object

from ...core.arrays import Floats
from ...core.missiles.flights import Flight
from ..context import Context
from ..scene.bakes import Bake
from ..scene.keys import Keys
from ..scene.objects import is_editable, owner_of
from ..scene.outputs import outputs_of
from ..scene.settings import settings
from ..scene.units import Clock, metres, metres_per_unit
from .bake import FLIGHT, Flown
from .reading import frames_at
from .trails import Trails

# Frames for which a missile outlasts its hit: it shows on the hit itself, and not a frame later.
LINGER = 0.05


def write_volley(context: Context, flown: Flown) -> None:
    obj, scene, stored = flown.spiral, context.scene, settings(flown.spiral).spiral
    clock, scale = Clock.of(scene), metres_per_unit(scene)
    marker_size = metres(stored, "size", scene) / scale / 2
    earlier = _missiles_by_number(obj)
    heirs: dict[Object, Object] = {}
    with Bake(context, FLIGHT, obj) as bake:
        outputs = bake.outputs
        missiles = outputs.collection("missiles", f"{obj.name} Missiles")

        def section(title: str, needed: bool = True) -> Collection:
            name = f"{obj.name} {title}"
            return outputs.collection(title.lower(), name, missiles) if needed else missiles

        impacts, wakes = section("Impacts"), section("Trails", stored.use_trails)
        parts = section("Parts", flown.projectile.has_parts)
        trails = Trails(context, bake, stored, flown.flights) if stored.use_trails else None
        for number, (flight, hit) in enumerate(zip(flown.flights, flown.hit, strict=True)):
            frames = frames_at(clock, flight.times)
            name = _name(obj, "Missile", number)
            missile = flown.projectile.missile(outputs, number, name, missiles, parts)
            bake.key(missile, _keys(flight, frames, scale, flown.projectile.scale))
            if earlier.get(number, missile) != missile:
                heirs[earlier[number]] = missile
            impact = outputs.object(f"impact {number}", _name(obj, "Impact", number), None, impacts)
            impact.location, impact.empty_display_size = flight.points[-1] / scale, marker_size
            missile["launch_frame"] = float(frames[0])
            for block in (missile, impact):
                block["missile"], block["hit"], block["hit_frame"] = number, hit, float(frames[-1])
            if trails is not None:
                trails.add(number, _name(obj, "Trail", number), flight, wakes)["missile"] = number
        stored.output = missiles
        _hand_down(obj, heirs)


def _name(obj: Object, part: str, number: int) -> str:
    # Cut so that Blender's limit on a name never takes the number off.
    return f"{obj.name.encode()[:40].decode(errors='ignore')} {part} {number + 1:03}"


def _keys(flight: Flight, frames: Floats, scale: float, size: Floats) -> list[Keys]:
    # Scale hides a missile: glTF has no keys for visibility.
    shown = np.array([frames[0] - 1, frames[0], frames[-1] + LINGER])
    return [
        Keys("location", frames, flight.points / scale),
        Keys("rotation_quaternion", frames, flight.quaternions),
        Keys("scale", shown, np.outer((0.0, 1.0, 0.0), size), "CONSTANT"),
    ]


def _missiles_by_number(obj: Object) -> dict[int, Object]:
    made = outputs_of(obj, FLIGHT.name).items()
    return {int(key.split()[1]): block for key, block in made if key.startswith("missile ")}


def _hand_down(obj: Object, heirs: dict[Object, Object]) -> None:
    """With another projectile, new missiles take the old ones' names, children and followers."""
    user: Any
    for user in bpy.data.objects if heirs else ():
        if owner_of(user) == obj or not is_editable(user):
            continue
        if user.parent in heirs:
            inverse = user.matrix_parent_inverse.copy()
            user.parent, user.matrix_parent_inverse = heirs[user.parent], inverse
        for constraint in user.constraints:
            if getattr(constraint, "target", None) in heirs:
                constraint.target = heirs[constraint.target]
    for old, new in heirs.items():
        name, old.name = old.name, "Encounter Replaced"
        new.name = name
