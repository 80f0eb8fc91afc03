"""The scenes of the manual's screenshots. Each runs in a Blender with a window: see pictures.py."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from support.blockouts import draw_heist, heist_module, room
from support.heist import lock_heist
from support.levels_scenes import slab
from support.playing import add_at, start_playtest
from support.scenes import cube, empty, link, select

from encounter_kit.blender_addon.live import scheduler
from encounter_kit.blender_addon.viewport.shading import show_grids

Shot = Iterator[None]
ops: Any = bpy.ops.encounter


def _tidy(ui: Any, *panels: str, job: str = "") -> Shot:
    """A viewport with nothing of Blender's own over it, and the sidebar as a new user has it."""
    space, overlay = ui.space, ui.space.overlay
    space.show_region_toolbar = space.show_gizmo_navigate = False
    overlay.show_text = overlay.show_cursor = overlay.show_relationship_lines = False
    overlay.show_outline_selected = space.shading.show_object_outline = True
    space.shading.show_cavity, space.shading.cavity_type = True, "BOTH"
    bpy.context.preferences.system.viewport_aa = "8"
    bpy.context.preferences.system.use_overlay_smooth_wire = True
    yield from ui.open_panels("Encounter Kit", *panels) if panels else ui.default_panels()
    yield from ui.show_sidebar()
    if job:
        ui.turn_to(job)


def _take(ui: Any, name: str) -> Shot:
    """Once every answer is exact."""
    for _ in range(2):
        yield from ui.redraw()
        yield from ui.wait_until(lambda: not scheduler.is_busy(), 300)
    yield from ui.screenshot(name)


def _demo(ui: Any, *panels: str, job: str = "") -> Shot:
    with ui.in_viewport():
        ops.add_demo()
    yield from _tidy(ui, *panels, job=job)


def _drawn_heist(ui: Any) -> None:
    source = heist_module(Path(os.environ["ENCOUNTER_LEVELS"]))
    with ui.in_viewport():
        draw_heist(plan := source.load())
        source.cast(plan)
    show_grids(ui.space)


def _lock() -> None:
    lock_heist()
    bpy.data.objects["2 Loot"].name = "Loot"


def heist(ui: Any) -> Shot:
    """The frames of a GIF, each named with its number and its milliseconds."""
    source = heist_module(Path(os.environ["ENCOUNTER_LEVELS"]))
    plan, stored, numbers = source.load(), bpy.context.scene.encounter, count(1)

    def frame(milliseconds: int, take: Any = _take) -> Shot:
        ui.space.show_region_hud = False
        yield from take(ui, f"heist.{next(numbers):03}.{milliseconds}")

    def draw_storey(storey: int) -> Shot:
        z = storey * plan["storey_height"]
        rooms = [(name, room[1:]) for name, room in plan["rooms"].items() if room[0] == storey]
        for number, (name, (x, y, width, depth)) in enumerate(rooms):
            with ui.in_viewport():
                ops.draw_room("INVOKE_DEFAULT")
            for share in (0.0, 0.35, 0.7, 1.0) if number < 2 - storey else (0.0, 1.0):
                yield from ui.move(ui.pixel((x + share * width, y + share * depth, z)))
                if share:
                    yield from frame(170, type(ui).screenshot)
                else:
                    yield from ui.event("LEFTMOUSE", "PRESS")
            yield from ui.event("LEFTMOUSE", "RELEASE")
            yield from ui.settle()
            bpy.context.object.name = name
        for operator, kinds in (
            (ops.add_opening, {"doorways": "DOORWAY", "windows": "WINDOW"}),
            (ops.add_cover, {"low_cover": "LOW", "high_cover": "HIGH"}),
        ):
            with ui.in_viewport():
                for key, kind in kinds.items():
                    for _, x, y in (place for place in plan[key] if place[0] == storey):
                        operator(location=(x, y, z), kind=kind)
            select()
            yield from frame(450)

    x, y, *size = plan["yard"]
    with ui.in_viewport():
        room("Yard", x, y, *size, use_walls=False, use_ceiling=False)
    select()
    yield from _tidy(ui, "Blockout", "Exposure", "Route", job="Blockout")
    yield from ui.look(at=(16.5, 7, 1), distance=39, tilt=36, turn=-10)
    yield from draw_storey(0)
    with ui.in_viewport():
        for foot, head in plan["stairs"]:
            ops.add_stairs(start=(*foot[1:], 0), end=(*head[1:], plan["storey_height"]))
    select()
    yield from frame(600)
    stored.storey = 2
    yield from draw_storey(1)
    with ui.in_viewport():
        source.cast(plan)
        _lock()
    select()
    ui.turn_to("Stealth")
    yield from frame(1000)
    stored.use_live = True
    yield from frame(2500)
    stored.storey = 1
    yield from _take(ui, "heist.000.3000")  # first in the loop, for where a GIF does not play


def blockout(ui: Any) -> Shot:
    _drawn_heist(ui)
    bpy.context.scene.encounter.storey = 1
    select(bpy.data.objects["Gallery"])
    yield from _tidy(ui, job="Blockout")
    yield from ui.look(at=(15, 7, 0), distance=35, tilt=42, turn=-14)
    yield from _take(ui, "blockout")


def mission(ui: Any) -> Shot:
    _drawn_heist(ui)
    stored = bpy.context.scene.encounter
    with ui.in_viewport():
        _lock()
        select()
        stored.route_margin = 1.0
        ops.find_route(), ops.fit_range(), ops.check_level()
    stored.storey = 2
    yield from _tidy(ui, "Check", "Route", "Walkthrough", job="Mission")
    yield from ui.look(at=(16, 8, 2), distance=35, tilt=36, turn=-10)
    yield from _take(ui, "mission")


def layout(ui: Any) -> Shot:
    plan, scene = heist_module(Path(os.environ["ENCOUNTER_LEVELS"])).load(), bpy.context.scene
    stored = scene.encounter
    stored.spawns = bpy.data.collections.new("Spawns")
    scene.collection.children.link(stored.spawns)
    for name, place in (("Attackers", (2, -3, 0)), ("Defenders", (27, 19, 0))):
        link(name, None, place, stored.spawns)
    with ui.in_viewport():
        draw_heist(plan)
        ops.map_layout()
    show_grids(ui.space)
    stored.storey = 1
    select()
    yield from _tidy(ui, job="Layout")
    yield from ui.look(at=(17.5, 7, 0), distance=40, tilt=25)
    stored.layout_shown = "WALK_TIME"
    yield from _take(ui, "layout")


def levels(ui: Any) -> Shot:
    yield from _demo(ui)
    select()
    bpy.context.scene.encounter.show_exposure = True
    ui.turn_to("Stealth")
    yield from _take(ui, "levels")


def sectors(ui: Any) -> Shot:
    yield from _demo(ui, "Sector", "Suspicion", job="Play")
    scene = bpy.context.scene
    first = next(event for event in scene.encounter.events if event.kind == "spotted")
    scene.frame_set(int(first.frame) - 3)
    select(guard := first.actor)
    yield from ui.look(at=np.add(guard.matrix_world.translation, (2, 0, 0)), distance=19, tilt=42)
    yield from _take(ui, "sectors")


def playtest(ui: Any) -> Shot:
    cube("Floor", (0, 0, -0.1), (22, 16, 0.2))
    cube("Crate", (-3, -2.5, 0.6), (2, 1, 1.2)), cube("Wall", (3, 2, 1.2), (0.4, 6, 2.4))
    add_at(ui, "player", (-1, -5, 0))
    for place in ((-4, 5, 0), (0, 3, 0), (6, 4, 0)):
        add_at(ui, "guard", place)
    select()
    yield from _tidy(ui, job="Play")
    yield from ui.look(at=(2, 0, 0), distance=22, tilt=48)
    session = yield from start_playtest(ui)
    yield from ui.wait_until(lambda: session.run.encounter.tally.first_sighting is not None)
    yield from ui.screenshot("playtest")
    yield from ui.press("ESC")


def reach(ui: Any) -> Shot:
    slab("Yard", (-9, -5, -2.2), (-2, 5, 0)), slab("Trap", (-2, -5, -2.2), (0, -0.2, -2))
    slab("Cellar", (-2, 1.5, -4.2), (0, 5, -4)), slab("Keep", (0, -5, -4.2), (5, 5, 0))
    slab("Crate", (2, -3, 0), (4, -1, 0.8)), slab("Tower", (2.5, 2, 0), (5, 5, 3))
    slab("Island", (10, -3, -0.2), (13, 3, 0))
    empty("Goal", (4, 4, 3)), empty("Prize", (11, 0, 0))
    empty("Ladder", (3.5, 1.5, 0)), empty("Top", (3.5, 2.6, 3))
    add_at(ui, "player", (-8, -3, 0))
    with ui.in_viewport():
        ops.add_link(start="Ladder", end="Top")
        ops.map_reach(start="Player")
        ops.find_route(start="Player", goal="Goal")
        with suppress(RuntimeError):
            ops.find_route(start="Player", goal="Prize")
    yield from _tidy(ui, "Link", "Reach", job="Play")
    yield from ui.look(at=(4.6, 0, 0), distance=23, tilt=48, turn=-8)
    yield from _take(ui, "reach")


def floors(ui: Any) -> Shot:
    with ui.in_viewport():
        bpy.ops.mesh.primitive_grid_add(x_subdivisions=60, y_subdivisions=60, size=9)
        for vertex in bpy.context.object.data.vertices:
            x, y, _ = vertex.co
            vertex.co.z = 0.02 * y * y - 0.5 * math.exp(-((x - 2) ** 2 + y * y) / 2)
        bpy.ops.object.shade_smooth()
        ops.tag_floor(surface="grass", drag=0.45)
        bpy.ops.mesh.primitive_uv_sphere_add(radius=0.2, location=(-3.5, 0, 0.2))
        bpy.ops.object.shade_smooth()
        ops.add_footprint()
        bpy.context.object.encounter.footprint.velocity = (2.7, 1.2, 0)
    yield from _tidy(ui, job="Floors")
    yield from ui.look(at=(0.9, 0, 0), distance=10.5, tilt=52)
    yield from _take(ui, "floors")


def probe(ui: Any) -> Shot:
    with ui.in_viewport():
        ops.add_probe()
    yield from _tidy(ui, job="Probe")
    yield from ui.look(at=(1.2, 0.6, 0.7), distance=5.5, tilt=62, turn=-15)
    yield from _take(ui, "probe")
