"""A flown volley as objects and keys."""

from bpy.types import Collection, Object
from mathutils import Vector

from ...animation.keys import Keys, presence_keys
from ...baking.bakes import Bake, together
from ...context import Context
from ...scene.settings import settings
from ...scene.units import Clock, metres, metres_per_unit
from ..look.lights import hiding_keys, shines
from ..look.puffs import PuffWriter, clock_keys
from ..look.trails import Trails, output_name, select_joints
from ..outliner import fold_in_outliners
from ..reading import frames_at
from .bake import FLIGHT, Flown

# Frames for which a missile outlasts its hit: it shows on the hit itself, and not a frame later.
LINGER = 0.05
SOOT = (0.2, 0.18, 0.17)  # the colour of a blast's smoke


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
        writer.puffs(writer.missiles())
        rigs = writer.ribbons()
        is_new, stored.output = stored.output != home, home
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
        projectile, lasting = self._flown.projectile, self._flown.look.lasting
        parts = self._section("Parts") if projectile.has_parts else self._home
        missiles = {}
        for number, flight in self._flights.items():
            frames = frames_at(self._clock, flight.times)
            name = output_name(self._obj, "Missile", number)
            missile = projectile.missile(self._bake.outputs, number, name, self._home, parts)
            presence = presence_keys(frames[0], frames[-1] + LINGER, projectile.scale)
            keys = [
                Keys("location", frames, flight.points / self._scale),
                Keys("rotation_quaternion", frames, flight.quaternions),
                presence,
            ]
            if shines(missile):
                keys += hiding_keys(presence)
            if lasting:
                keys.append(clock_keys(flight, self._clock, lasting))
            self._bake.key(missile, keys)
            missile["missile"], missile["hit"] = number, self._hit[number]
            missile["launch_frame"], missile["hit_frame"] = frames[[0, -1]].tolist()
            missiles[number] = missile
        return missiles

    def puffs(self, missiles: dict[int, Object]) -> None:
        look, stored, name = self._flown.look, self._stored, self._obj.name
        writer = PuffWriter(self._context.scene, self._bake.outputs, missiles)
        if look.smoke is not None:
            section, paint = self._section("Trails"), (stored.trail_color, stored.trail_material)
            smoke = writer.write("smoke", f"{name} Smoke", section, look.smoke, *paint)
            smoke["nozzle"] = self._flown.projectile.nozzle  # for the ribbons of an export
        if look.blasts is not None:
            writer.write("blast", f"{name} Blasts", self._section("Effects"), look.blasts, SOOT)

    def ribbons(self) -> list[Object]:
        """Returns their rigs."""
        if (ribbon := self._flown.look.ribbon) is None:
            return []
        color, material = self._stored.trail_color, self._stored.trail_material
        trails = Trails(self._context, self._bake.outputs, ribbon, color, material)
        section, rigs = self._section("Trails"), []
        for number, flight in self._flights.items():
            rig, _ = trails.add(number, output_name(self._obj, "Trail", number), section)
            self._bake.key(rig, trails.keys(flight))
            rigs.append(rig)
        return rigs

    def _section(self, title: str) -> Collection:
        return self._bake.outputs.collection(title.lower(), f"{self._obj.name} {title}", self._home)
