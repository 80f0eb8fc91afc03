"""A turret's shots as objects."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import bpy
import numpy as np
from bpy.types import Collection, Material, Mesh, Object, Scene
from mathutils import Vector

from ...core.simulation.events import Shot
from ..animation import fcurves
from ..animation.keys import Keys, presence_keys
from ..baking.bakes import Bake
from ..baking.outputs import outputs_of
from ..reading.roles import SIMULATION_NAME
from ..scene.meshes import new_material
from ..scene.settings import settings
from ..scene.units import Clock, metres_per_unit

LENGTH, RADIUS = 0.5, 0.04  # metres; the nose is at the origin, and points along -Y
COLOR = (1.0, 0.55, 0.08)
GLOW = 6.0
SHORTEST_FLIGHT = 0.02  # frames: Blender merges keys that are nearer
COLLECTION_KEY = "/bullets"


def write_bullets(
    bake: Bake, scene: Scene, shots: dict[Object, list[Shot]]
) -> dict[Object, Collection]:
    """Each turret's shots, in a collection of its own."""
    stems = _key_stems(scene, list(shots))
    return {turret: _write(bake, scene, turret, stems[turret], shots[turret]) for turret in shots}


def _key_stems(scene: Scene, turrets: list[Object]) -> dict[Object, str]:
    """What the keys of each turret's outputs start with. A renamed turret keeps its stem."""
    outputs = outputs_of(scene, SIMULATION_NAME)
    known = {
        block: key.removesuffix(COLLECTION_KEY)
        for key, block in outputs.items()
        if key.endswith(COLLECTION_KEY)
    }
    earlier = {turret: known.get(settings(turret).turret.output) for turret in turrets}
    owners: dict[str, Object] = {}
    # A duplicate points at its original's bullets, so the one that bears the name chooses first.
    for turret in sorted(turrets, key=lambda turret: earlier[turret] != turret.name):
        if stem := earlier[turret]:
            owners.setdefault(stem, turret)
    for turret in [turret for turret in turrets if turret not in owners.values()]:
        stem = turret.name
        while stem in owners:
            stem += "+"
        owners[stem] = turret
    return {turret: stem for stem, turret in owners.items()}


def _write(bake: Bake, scene: Scene, turret: Object, stem: str, shots: list[Shot]) -> Collection:
    clock, scale = Clock.of(scene), metres_per_unit(scene)
    collection = bake.outputs.collection(stem + COLLECTION_KEY, f"{turret.name} Bullets")
    if not shots:
        return collection
    material = bake.outputs.data("material", lambda: new_material("Bullet", COLOR, glow=GLOW))
    mesh = bake.outputs.data("mesh", lambda: _mesh(scale, material))
    for number, shot in enumerate(shots, start=1):
        name = f"{turret.name} Bullet {number:03}"
        bullet = bake.outputs.object(f"{stem}/{number}", name, mesh, collection)
        launch, end = clock.frames_at([shot.launch_time, shot.end_time]).tolist()
        bullet["launch_frame"], bullet["hit_frame"] = launch, end
        bullet.rotation_euler = Vector(shot.velocity.tolist()).to_track_quat("-Y", "Z").to_euler()
        end = max(end, launch + SHORTEST_FLIGHT)
        places = np.array([shot.start, shot.position(shot.end_time)]) / scale
        presence = presence_keys(launch, end + SHORTEST_FLIGHT)
        bake.key(bullet, [Keys("location", np.array([launch, end]), places), presence])
    return collection


def _mesh(metres_per_unit: float, material: Material) -> Mesh:
    rim = [(RADIUS * x, LENGTH / 6, RADIUS * z) for x, z in ((1, 0), (0, 1), (-1, 0), (0, -1))]
    vertices = np.array([*rim, (0, 0, 0), (0, LENGTH, 0)]) / metres_per_unit
    sides = [(corner, (corner + 1) % 4) for corner in range(4)]
    mesh = bpy.data.meshes.new("Bullet")
    faces = [(a, b, 4) for a, b in sides] + [(b, a, 5) for a, b in sides]
    mesh.from_pydata(vertices.tolist(), [], faces)
    mesh.materials.append(material)
    return mesh


@contextmanager
def bullets_put_away(scene: Scene) -> Iterator[None]:
    """Hides the last simulation's bullets and stops them: there can be thousands to evaluate."""
    with ExitStack() as undo:
        for block in outputs_of(scene, SIMULATION_NAME).values():
            if isinstance(block, Collection) and not block.hide_viewport:
                undo.callback(setattr, block, "hide_viewport", False)
                block.hide_viewport = True
            elif isinstance(block, Object) and (animation := block.animation_data):
                undo.callback(fcurves.assign, block, animation.action)
                animation.action = None
        yield
