"""A flown volley as objects and keys."""

from bpy.types import Collection, Object

from ...core.missiles.flights import Flight
from ...core.numerics.arrays import Floats
from ..animation.keys import Keys, presence_keys
from ..baking.bakes import Bake
from ..context import Context
from ..scene.settings import settings
from ..scene.units import Clock, metres, metres_per_unit
from .bake import FLIGHT, Flown
from .reading import frames_at
from .trails import Trails

# Frames for which a missile outlasts its hit: it shows on the hit itself, and not a frame later.
LINGER = 0.05


def write_volley(context: Context, flown: Flown) -> None:
    obj, stored = flown.spiral, settings(flown.spiral).spiral
    with Bake(context, FLIGHT, obj) as bake:
        home = bake.outputs.collection("missiles", f"{obj.name} Missiles")
        # A kind at a time: Blender files a new name fastest when it sorts after the last one.
        _write_impacts(context, bake, flown, _section(bake, obj, "Impacts", home))
        _write_missiles(context, bake, flown, home)
        if flown.trail is not None:
            trails = Trails(context, bake, flown.trail, stored.trail_material)
            section = _section(bake, obj, "Trails", home)
            for number, flight in zip(flown.numbers, flown.flights, strict=True):
                trails.add(number, _name(obj, "Trail", number), flight, section)["missile"] = number
        stored.output = home


def _section(bake: Bake, obj: Object, title: str, home: Collection) -> Collection:
    return bake.outputs.collection(title.lower(), f"{obj.name} {title}", home)


def _write_impacts(context: Context, bake: Bake, flown: Flown, section: Collection) -> None:
    obj, scale = flown.spiral, metres_per_unit(context.scene)
    clock, size = Clock.of(context.scene), metres(settings(obj).spiral, "size", context.scene)
    for number, flight in zip(flown.numbers, flown.flights, strict=True):
        impact = bake.outputs.object(
            f"impact {number}", _name(obj, "Impact", number), None, section
        )
        impact.location, impact.empty_display_size = flight.points[-1] / scale, size / scale / 8
        impact["missile"], impact["hit"] = number, flown.hit[flown.numbers.index(number)]
        impact["hit_frame"] = float(frames_at(clock, flight.times[-1]))


def _write_missiles(context: Context, bake: Bake, flown: Flown, home: Collection) -> list[Object]:
    obj, projectile = flown.spiral, flown.projectile
    clock, scale = Clock.of(context.scene), metres_per_unit(context.scene)
    parts = _section(bake, obj, "Parts", home) if projectile.has_parts else home
    missiles = []
    for number, flight in zip(flown.numbers, flown.flights, strict=True):
        frames, name = frames_at(clock, flight.times), _name(obj, "Missile", number)
        missile = projectile.missile(bake.outputs, number, name, home, parts)
        bake.key(missile, _keys(flight, frames, scale, projectile.scale))
        missile["missile"], missile["hit"] = number, flown.hit[flown.numbers.index(number)]
        missile["launch_frame"], missile["hit_frame"] = frames[[0, -1]].tolist()
        missiles.append(missile)
    return missiles


def _name(obj: Object, part: str, number: int) -> str:
    # Cut so that Blender's limit on a name never takes the number off.
    return f"{obj.name.encode()[:40].decode(errors='ignore')} {part} {number + 1:03}"


def _keys(flight: Flight, frames: Floats, scale: float, size: Floats) -> list[Keys]:
    return [
        Keys("location", frames, flight.points / scale),
        Keys("rotation_quaternion", frames, flight.quaternions),
        presence_keys(frames[0], frames[-1] + LINGER, size),
    ]
