"""The scenes of the manual's screenshots. Each runs in a Blender with a window: see pictures.py."""

import math
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from checkout import ROOT
from support.blockouts import draw_heist, heist_module
from support.heist import lock_heist
from support.levels_scenes import slab
from support.playing import add_at, load_dungeon, start_playtest
from support.scenes import cube, empty, link, select

from encounter_kit.blender_addon.live import scheduler
from encounter_kit.blender_addon.viewport.shading import show_grids

Shot = Iterator[None]
ops: Any = bpy.ops.encounter
HALL = 10.0  # the height of the dungeon's main floor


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


def _follow(ui: Any, page: str) -> dict[str, Any]:
    """Runs the first script on a page of the manual, and gives its names."""
    text, names = (ROOT / "docs" / page).read_text("utf-8"), dict[str, Any]()
    with ui.in_viewport():
        exec(re.findall(r"^```python\n(.*?)^```", text, re.DOTALL | re.MULTILINE)[0], names)
    return names


def _demo(ui: Any, *panels: str, job: str = "") -> Shot:
    with ui.in_viewport():
        ops.add_demo()
    yield from _tidy(ui, *panels, job=job)


def _clear_answers() -> None:
    for kind in ("EXPOSURE", "ROUTE"):
        ops.clear_bake(kind=kind)


def drag(ui: Any) -> Shot:
    _follow(ui, "job-mission.md")
    scene, wall = bpy.context.scene, bpy.data.objects["Wall.001"]
    _clear_answers()
    scene.encounter.use_live = True
    select(wall)
    yield from _tidy(ui, job="Stealth")
    yield from ui.look(at=(1.9, -0.3, 0), distance=21, tilt=32)
    for number, y in enumerate(np.linspace(2.5, -2.5, 15)):
        wall.location.y = y
        yield from _take(ui, f"drag.{number:02}")


def blockout(ui: Any) -> Shot:
    heist = heist_module(Path(os.environ["ENCOUNTER_LEVELS"]))
    plan, stored = heist.load(), bpy.context.scene.encounter
    with ui.in_viewport():
        draw_heist(plan)
        heist.cast(plan)
    stored.storey = 1
    show_grids(ui.space)
    select(bpy.data.objects["Gallery"])
    yield from _tidy(ui, job="Blockout")
    yield from ui.look(at=(15, 7, 0), distance=35, tilt=42, turn=-14)
    yield from _take(ui, "blockout")
    stored.storey = 2
    select()
    yield from ui.look(at=(15.5, 8, 0), distance=27, tilt=0, ortho=True)
    yield from _take(ui, "blockout-plan")


def mission(ui: Any) -> Shot:
    heist = heist_module(Path(os.environ["ENCOUNTER_LEVELS"]))
    plan, stored = heist.load(), bpy.context.scene.encounter
    with ui.in_viewport():
        draw_heist(plan)
        heist.cast(plan)
        lock_heist()
        select()
        stored.route_margin = 1.0
        ops.find_route(), ops.fit_range(), ops.check_level()
    stored.storey = 2
    yield from _tidy(ui, "Check", "Route", "Walkthrough", job="Mission")
    yield from ui.look(at=(16, 8, 2), distance=35, tilt=36, turn=-10)
    yield from _take(ui, "mission")
    stored.storey, stored.route_margin, stored.route_count = 1, 0.0, 3
    with ui.in_viewport():
        ops.clear_bake(kind="CHECK"), ops.find_route()
    yield from _tidy(ui, "Route", "Distinct Routes", job="Stealth")
    yield from ui.look(at=(16, 8, 0), distance=38, tilt=22)
    yield from _take(ui, "ways")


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
    stored.storey = 1
    select()
    yield from _tidy(ui, job="Layout")
    yield from ui.look(at=(17.5, 7, 0), distance=40, tilt=25)
    stored.layout_shown = "WALK_TIME"
    yield from _take(ui, "layout")
    stored.layout_shown = "VISIBLE_AREA"
    yield from ui.click_button("look_from_cell")
    yield from ui.move(ui.pixel((12, 7, 0)))
    yield from ui.settle(10)
    yield from ui.screenshot("layout-view")
    yield from ui.press("ESC")


def demo(ui: Any) -> Shot:
    yield from _demo(ui)
    yield from _take(ui, "demo")
    select()
    bpy.context.scene.encounter.show_exposure = True
    ui.turn_to("Stealth")
    yield from _take(ui, "levels")


def room(ui: Any) -> Shot:
    _follow(ui, "job-mission.md")
    scene = bpy.context.scene
    _clear_answers()
    select(bpy.data.objects["Guard"])
    yield from _tidy(ui, job="Play")
    yield from ui.look(at=(1.9, -0.3, 0), distance=22, tilt=38)
    yield from _take(ui, "job-stealth-sector")
    with ui.in_viewport():
        ops.map_exposure(start="Player")
        ops.find_route(start="Player", goal="Prize")
    scene.encounter.show_exposure = scene.encounter.use_live = True
    select()
    ui.turn_to("Stealth")
    yield from _take(ui, "job-stealth-route")
    bpy.data.objects["Wall.001"].location.y = -1
    yield from _take(ui, "live")


def senses(ui: Any) -> Shot:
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


def dungeon(ui: Any) -> Shot:
    stored = bpy.context.scene.encounter
    load_dungeon(ui)
    add_at(ui, "guard", (1, 28, HALL))
    add_at(ui, "player", (0, 15, HALL + 1)).rotation_euler.z = math.pi
    yield from _tidy(ui, "Play", "Cutaway", job="Play")
    stored.playtest_view = "THIRD_PERSON"
    yield from start_playtest(ui)
    yield from ui.settle(10)
    yield from ui.screenshot("play-views")
    yield from ui.press("ESC")
    yield from ui.settle(5)
    stored.use_cutaway = True
    yield from ui.look(at=(3, 21, HALL), distance=30, tilt=35)
    yield from ui.wait_until(lambda: ui.space.region_3d.use_clip_planes)
    yield from _take(ui, "cutaway")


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


def ball(ui: Any) -> Shot:
    select(rolling := _follow(ui, "floors.md")["ball"])
    scene = bpy.context.scene
    scene.frame_set(1)
    while rolling["share_mud"] < 0.45:
        scene.frame_set(scene.frame_current + 1)
    ui.space.clip_start = 0.5  # or the overlay's depth cannot tell the mud from the ice
    yield from _tidy(ui, job="Floors")
    yield from ui.look(at=(2, 1, 0), distance=12, tilt=55, turn=-10)
    yield from _take(ui, "job-ball")


def putt(ui: Any) -> Shot:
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


def engine(ui: Any) -> Shot:
    stored = bpy.context.scene.encounter
    select(crate := cube("Crate", (1, 2, 0.5)))
    crate.rotation_euler = np.radians((24.9, 0, 30))
    stored.engine, stored.engine_tripod = "UNREAL", "WORLD"
    yield from _tidy(ui, job="Engine")
    yield from ui.look(at=(1.5, 2, 0.7), distance=5, tilt=62, turn=15)
    yield from _take(ui, "engine")
