"""Guards in Blender scenes."""

import bpy
import numpy as np

from support.scenes import cube, empty, import_level, link, plane, select
from support.shapes import read_obj
from support.sight_levels import floor_points


def add_guard(obj=None, heading=None, **values):
    """Gives `obj`, or a new empty, a sector. `heading` is in degrees from +X."""
    obj = obj or empty("Guard")
    if heading is not None:
        obj.rotation_euler.z = np.radians(heading + 90)
    select(obj)
    bpy.ops.encounter.add_sector()
    for name, value in values.items():
        setattr(obj.encounter.sector, name, value)
    return obj


def add_player(location):
    player = bpy.context.scene.encounter.player = empty("Player", location)
    return player


def courtyard():
    """Seen from the origin along +X: low cover ahead, a pillar left and a wall right."""
    plane(size=(26, 22), location=(4, 0, 0))
    cube("Crate", (3.5, 0, 0.55), (0.8, 1.8, 1.1))
    cube("Pillar", (4.5, 3, 1.5), (1, 1, 3))
    cube("Wall", (7, -5, 1.25), (0.4, 5, 2.5))


def kenney_arena(levels):
    """Floor tiles and scattered pieces of the kit on its grid, as collection instances."""
    random = np.random.default_rng(4)
    kit = {}
    for path in sorted((levels / "kenney-arena").glob("*.glb")):
        kit[path.stem] = bpy.data.collections.new(path.stem)
        for obj in import_level(path):
            obj.users_collection[0].objects.unlink(obj)
            kit[path.stem].objects.link(obj)
    for x, y in np.ndindex(12, 12):
        for name in ["floor", *random.choice(list(kit), int(random.random() < 0.4))]:
            placed = link(name, None, (x, y, 0))
            placed.instance_type, placed.instance_collection = "COLLECTION", kit[name]
            placed.rotation_euler.z = random.integers(4) * np.pi / 2


def triangles_by_blender():
    found = []
    for instance in bpy.context.evaluated_depsgraph_get().object_instances:
        if instance.object.type == "MESH":
            mesh = instance.object.data
            points = np.array([instance.matrix_world @ vertex.co for vertex in mesh.vertices])
            found.append(points[[list(triangle.vertices) for triangle in mesh.loop_triangles]])
    return np.concatenate(found)


def guards_in_dungeon(levels, count):
    """Guards at seeded places on the dungeon's floors, looking for a player."""
    path, random = levels / "recast" / "dungeon.obj", np.random.default_rng(0)
    import_level(path)
    player, *posts = floor_points(read_obj(path), count + 1, random)
    add_player(player)
    return [add_guard(empty("Guard", post), heading=random.uniform(0, 360)) for post in posts]
