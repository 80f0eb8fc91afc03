"""A small scene with every kind of bake, and every look of a volley."""

import bpy

from support.missiles_scenes import add_spiral
from support.scenes import animate, cube, empty, poly_curve, select
from support.simulation_scenes import cast_as

ops = bpy.ops.encounter
REBAKES = {
    "ROLL": ops.bake_roll,
    "OVERLAP": ops.bake_overlap,
    "SIMULATION": ops.simulate,
    "FLIGHT": ops.bake_flight,
    "PROBE_MESH": ops.probe_to_mesh,
    "SIGHTINGS": ops.bake_sightings,
    "SECTOR_MESH": ops.sector_to_mesh,
    "FLOOR_AREAS": ops.bake_floor_areas,
    "EXPOSURE": lambda: ops.map_exposure(start="Player"),
    "ROUTE": lambda: ops.find_route(start="Player", goal="Prize"),
    "REACH": lambda: ops.map_reach(start="Player"),
    "CHECK": ops.check_level,
    "LAYOUT": ops.map_layout,
}


def bake_everything():
    scene = bpy.context.scene
    scene.frame_end = 24
    select(cube("Ground", (0, 0, -0.5), (6, 6, 1)))
    ops.tag_floor(surface="ice", drag=0.1)
    scene.encounter.player, prize = empty("Player", (-2, -2, 0)), empty("Prize", (-2, -1, 0))
    guard = cast_as(empty("Guard", (0, 2, 0)), "sector")
    cast_as(guard, "patrol", path=poly_curve("Path", [(0, 2, 0), (2, 2, 0)]))
    cast_as(empty("Turret", (-2, 1, 1)), "turret", cooldown=0.4)
    cast_as(cube("Ball", (2, -2, 0.5)), "footprint", velocity=(0, 1, 0))
    launcher = empty("Launcher", (2, 2, 3))
    shell, flash = cube("Shell", (0, 0, -9)), cube("Flash", (3, 0, -9))
    cube("Fin", (0, 1, 0)).parent = shell
    animate(flash, "scale", {1: (1, 1, 1), 4: (2, 2, 2)})
    flash.data.materials.append(glow := bpy.data.materials.new("Glow"))
    for frame in (1, 4):
        glow.roughness = frame / 8
        glow.keyframe_insert("roughness", frame=frame)
    own_look = {"projectile": shell, "impact": "OBJECT", "impact_object": flash}
    for look in (
        {"trail_style": "RIBBON", **own_look},
        {"trail_style": "SMOKE", "impact": "BLAST"},
    ):
        add_spiral(launcher, prize, count=2, hit_frame=12, avoid_level=False, **look)
    for is_animated in (False, True):
        ops.add_probe(origin=empty("Origin", (0, 0, 1)).name, a="Prize", b="Guard")
        probe = bpy.context.object.encounter.probe
        probe.use_mesh_animation = probe.use_mesh_labels = is_animated
    for kind in REBAKES:
        bake_again(kind)


def bake_again(kind):
    roles = {"FLIGHT": "spiral", "PROBE_MESH": "probe", "ROLL": "footprint", "OVERLAP": "footprint"}
    roles["SECTOR_MESH"] = "sector"
    owners = [
        obj
        for obj in bpy.context.scene.objects
        if kind in roles
        and obj.is_property_set("encounter")
        and getattr(obj.encounter, roles[kind]).enabled
    ]
    select(*owners)
    assert REBAKES[kind]() == {"FINISHED"}


def results():
    """By kind of bake: its outputs, their actions, and the stand-ins of the user's objects."""
    found = {}
    for owner in (*bpy.data.scenes, *bpy.data.objects):
        for record in owner.encounter.bakes if owner.is_property_set("encounter") else ():
            blocks = [entry.block for entry in record.outputs]
            keyed = [each for each in (owner, *blocks) if isinstance(each, bpy.types.Object)]
            keyed = keyed if record.displaced else [each for each in keyed if each != owner]
            actions = [each.animation_data.action for each in keyed if each.animation_data]
            found.setdefault(record.name, []).extend(filter(None, (*blocks, *actions)))
    return {kind: blocks for kind, blocks in sorted(found.items()) if blocks}


def rescued():
    """The names of all that a bake has set aside, or given a fake user."""
    aside = bpy.data.collections.get("Encounter Set Aside")
    kinds = bpy.data.actions, bpy.data.materials, bpy.data.node_groups, bpy.data.meshes
    faked = [block.name for blocks in kinds for block in blocks if block.use_fake_user]
    return [*(aside.objects.keys() + aside.children.keys() if aside else ()), *faked]
