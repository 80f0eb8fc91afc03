"""A flown volley as objects and keys."""

from typing import Any

import numpy as np
from bpy.types import Collection, Object
from mathutils import Matrix, Vector

from ...animation.keys import Keys, presence_keys
from ...baking.bakes import Bake, together
from ...context import Context
from ...scene.settings import settings
from ...scene.units import Clock, metres, metres_per_unit
from ..look.lights import hiding_keys, shines
from ..look.puffs import Paint, PuffWriter, clock_keys, thin_in_viewport
from ..look.styles import STYLES
from ..look.trails import Trails, output_name, select_joints
from ..outliner import fold_in_outliners
from ..reading import frames_at
from .bake import FLIGHT, Flown
from .notes import show_vias

# Frames for which a missile outlasts its hit: it shows on the hit itself, and not a frame later.
LINGER = 0.05


def write_volleys(context: Context, volleys: list[Flown]) -> None:
    with together(context):
        rigs = [rig for flown in volleys for rig in _write(context, flown)]
    for rig in rigs:
        select_joints(rig)


def _write(context: Context, flown: Flown) -> list[Object]:
    """Returns the ribbons' rigs."""
    obj, stored = flown.spiral, settings(flown.spiral).spiral
    with Bake(context, FLIGHT, obj) as bake:
        home = bake.outputs.collection("missiles", f"{obj.name} Missiles")
        writer = _Writer(context, bake, flown, home)
        # A kind at a time: Blender files a new name fastest when it sorts after the last one.
        writer.effects(writer.impacts())
        writer.lodged()
        writer.puffs(missiles := writer.missiles())
        rigs = writer.ribbons()
        is_new, stored.output = stored.output != home, home
    show_vias(stored, missiles)
    if is_new:
        fold_in_outliners(context, home)
    return rigs


class _Writer:
    def __init__(self, context: Context, bake: Bake, flown: Flown, home: Collection) -> None:
        self._context, self._bake, self._flown, self._home = context, bake, flown, home
        self._obj, self._stored = flown.spiral, settings(flown.spiral).spiral
        self._clock, self._scale = Clock.of(context.scene), metres_per_unit(context.scene)
        self._flights = dict(zip(flown.numbers, flown.flights, strict=True))
        self._hit = dict(zip(flown.numbers, flown.hit, strict=True))

    def impacts(self) -> dict[int, Object]:
        """An empty where each missile ends. Returns those of the ones that hit something."""
        section, struck = self._section("Impacts"), {}
        size = metres(self._stored, "size", self._context.scene) / self._scale
        normals = self._flown.impact_normals
        for (number, flight), normal in zip(self._flights.items(), normals, strict=True):
            name = output_name(self._obj, "Impact", number)
            impact = self._bake.outputs.object(f"impact {number}", name, None, section)
            impact.location, impact.empty_display_size = flight.points[-1] / self._scale, size / 8
            impact["missile"], impact["hit"] = number, self._hit[number]
            impact["hit_frame"] = float(frames_at(self._clock, flight.times[-1]))
            if normal is not None:
                struck[number] = impact
                if self._stored.impact != "NONE":
                    turn = Vector((0, 0, 1)).rotation_difference(normal.tolist())
                    impact.rotation_mode, impact.rotation_euler = "XYZ", turn.to_euler()
        return struck

    def effects(self, impacts: dict[int, Object]) -> None:
        if impacts and (effect := self._flown.look.effect) is not None:
            section = self._section("Effects")
            for number, impact in impacts.items():
                name = output_name(self._obj, "Effect", number)
                effect.add(self._bake, number, name, impact, section)

    def missiles(self) -> dict[int, Object]:
        flown, missiles = self._flown, {}
        for number, flight in self._flights.items():
            lasting = flown.look.lasting if number in flown.look.flights else 0.0
            clock = [clock_keys(flight, self._clock, lasting)] if lasting else []
            if flown.flyer is not None and number == 0:
                self._bake.key(flown.flyer.obj, [*flown.flyer_keys, *clock])
                missiles[number] = flown.flyer.obj
                continue
            frames = frames_at(self._clock, flight.times)
            presence = presence_keys(frames[0], frames[-1] + LINGER, flown.projectile.build.scale)
            keys = [
                Keys("location", frames, flight.points / self._scale),
                Keys("rotation_quaternion", frames, flight.quaternions),
            ]
            missile = self._copy("Missile", number, self._home, [*keys, *clock], presence)
            missile["missile"], missile["hit"] = number, self._hit[number]
            missile["launch_frame"], missile["hit_frame"] = frames[[0, -1]].tolist()
            missile["ignition_frame"] = float(frames[min(flight.ignition, len(frames) - 1)])
            missiles[number] = missile
        return missiles

    def lodged(self) -> None:
        """Each takes over as its missile vanishes."""
        for each in self._flown.lodged:
            flight, scale = self._flights[each.number], self._flown.projectile.build.scale
            frames = frames_at(self._clock, flight.times[-1]) + np.array([-1.0, LINGER])
            presence = Keys("scale", frames, np.array([np.zeros(3), scale]), "CONSTANT")
            copy: Any = self._copy("Lodged", each.number, self._section("Effects"), [], presence)
            copy.location, copy.rotation_mode = flight.points[-1] / self._scale, "QUATERNION"
            copy.rotation_quaternion = flight.quaternions[-1]
            copy.parent, copy.parent_bone = each.parent, each.bone
            copy.parent_type = "BONE" if each.bone else "OBJECT"
            copy.matrix_parent_inverse = Matrix(each.inverse.tolist())

    def _copy(
        self, title: str, number: int, home: Collection, keys: list[Keys], presence: Keys
    ) -> Object:
        """Of the projectile."""
        projectile = self._flown.projectile
        parts = self._section("Parts") if projectile.has_parts else home
        key, name = f"{title.lower()} {number}", output_name(self._obj, title, number)
        copy = projectile.copy(self._bake.outputs, key, name, home, parts)
        # A camera shows nothing of itself, and at a scale of 0 it would see nothing.
        shown = [] if projectile.build.is_camera else [presence]
        hiding = hiding_keys(presence) if shines(copy) else []
        self._bake.key(copy, [*projectile.unkeyed, *keys, *shown, *hiding])
        return copy

    def puffs(self, missiles: dict[int, Object]) -> None:
        look, stored, name = self._flown.look, self._stored, self._obj.name
        writer = PuffWriter(self._context.scene, self._bake.outputs, missiles)
        style = STYLES[stored.look]
        if look.smoke is not None:
            paint = Paint(stored.trail_color, style.trail_glows, stored.trail_material)
            smoke = writer.write(
                "smoke", f"{name} Smoke", self._section("Trails"), look.smoke, paint
            )
            smoke["nozzle"] = look.nozzle  # for the ribbons of an export
            thin_in_viewport(smoke.data, stored.use_light_smoke)
        if look.blasts is not None:
            paint = Paint(style.blast_color or stored.trail_color, style.blast_color is None)
            writer.write("blast", f"{name} Blasts", self._section("Effects"), look.blasts, paint)

    def ribbons(self) -> list[Object]:
        """Returns their rigs."""
        look, stored = self._flown.look, self._stored
        if look.ribbon is None:
            return []
        trails = Trails(
            self._context, self._bake.outputs, look.ribbon, stored, stored.trail_material
        )
        section, rigs = self._section("Trails"), []
        for number, flight in look.flights.items():
            if (powered := flight.powered) is not None:
                rig, _ = trails.add(number, output_name(self._obj, "Trail", number), section)
                self._bake.key(rig, trails.keys(powered))
                rigs.append(rig)
        return rigs

    def _section(self, title: str) -> Collection:
        return self._bake.outputs.collection(title.lower(), f"{self._obj.name} {title}", self._home)
