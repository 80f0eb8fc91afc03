"""The whole tab: what is on screen, and how it looks with other preferences."""

import bpy
from support.lockup import add_at, lockup
from support.scenes import cube, empty, plane, select
from support.walking_rigs import new_rig
from support.window import count_color

from encounter_kit.blender_addon.live.staleness import stale_bakes
from encounter_kit.blender_addon.registration import ALL_FEATURES
from encounter_kit.blender_addon.scene.roles import MISSION_ROLES, PIECE_ROLES, role_of
from encounter_kit.blender_addon.ui.pages import PAGES
from encounter_kit.blender_addon.ui.panels import EncounterPanel
from encounter_kit.blender_addon.viewport.drawing import ACCENT

ops = bpy.ops.encounter


def one_of_each():
    """Objects that between them show every panel."""
    scene = bpy.context.scene
    scene.frame_end = 60
    select(floor := plane(size=(12, 12)))
    ops.tag_floor(surface="ice", drag=0.5)
    player = scene.encounter.player = empty("Player", (-3, -3, 0))
    select(guard := cube("Guard", (0, 3, 0.9), (0.5, 0.5, 1.8)))
    ops.add_patrol(), ops.add_chaser(), ops.add_turret()
    select(ball := cube("Ball", (3, -3, 0.5)))
    ops.add_footprint()
    ops.add_spiral(launcher=guard.name, target=player.name)
    spiral = bpy.context.object
    ops.bake_flight()
    missile = spiral.encounter.spiral.output.objects[0]
    select()
    ops.add_probe()
    probe = bpy.context.object
    ops.simulate(), ops.bake_sightings(), ops.bake_floor_areas(), ops.map_exposure()
    select()
    scene.encounter.route_count = 2
    ops.find_route(start="Player", goal=empty("Goal", (-4, -4, 0)).name)
    ops.add_link()
    link = bpy.context.object
    select(rig := new_rig())
    ops.add_patrol(), ops.add_gait()
    ops.add_room(corner=(10, 0, 0), size=(8, 8))
    ops.add_opening(location=(10, 4, 0))
    ops.add_stairs(start=(12, 1, 0), end=(12, 7, 3.2))
    ops.add_cover(location=(16, 4, 0))
    select()
    ops.add_door(), ops.add_key(), ops.add_switch()
    roles = (*PIECE_ROLES, *MISSION_ROLES)
    pieces = [obj for obj in scene.objects for role in roles if role_of(obj, role)]
    return floor, ball, spiral, missile, probe, link, rig, *pieces, guard


def test_each_pages_main_buttons_are_on_screen_in_a_full_mission_that_is_out_of_date(ui):
    yield from ui.default_file()
    objects = bpy.data.objects
    with ui.in_viewport():
        objects.remove(objects["Cube"])
        lockup()
        guard = add_at("guard", "Guard", (2, -4, 0))
        ops.add_room(corner=(-9, -9, 0), size=(3, 3))  # with no way in, for a finding
        select()
        ops.simulate(), ops.map_exposure(), ops.find_route(), ops.check_level(), ops.map_layout()
        bpy.context.scene.encounter.finding_index = 0
        objects["Cell"].location.y += 0.5
    yield from ui.show_sidebar()
    yield from ui.wait_until(lambda: stale_bakes(bpy.context))

    for page, chosen, operators in (
        ("Blockout", objects["Cell"], ["draw_room"]),
        ("Mission", objects["Gate"], ["playtest", "check_level"]),
        ("Play", guard, ["simulate"]),
        ("Layout", guard, ["map_layout"]),
        ("Stealth", guard, ["map_exposure", "find_route"]),
        ("Engine", guard, ["send_to_godot"]),
    ):
        select(chosen)
        ui.turn_to(page)
        yield from ui.screenshot(f"page-{page.lower()}")
        for operator in operators:
            assert (yield from ui.find_button(operator)) is not None, operator


def use_theme(name):
    path = bpy.utils.preset_find(name, "interface_theme", ext=".xml")
    bpy.ops.script.execute_preset(filepath=path, menu_idname="USERPREF_MT_interface_theme_presets")


def test_every_panel_draws_in_a_light_theme_at_twice_the_scale(ui):
    panels = [cls for feature in ALL_FEATURES for cls in feature.classes]
    panels = [cls for cls in panels if issubclass(cls, EncounterPanel)]
    drawn, draws = set(), {panel: panel.draw for panel in panels}

    def noting_draw(self, context):
        draws[type(self)](self, context)
        drawn.add(type(self))

    with ui.in_viewport():
        subjects = one_of_each()
        use_theme("Blender_Light")
    bpy.context.preferences.view.ui_scale = 2
    try:
        for panel in panels:
            panel.draw = noting_draw
        yield from ui.open_panels()
        yield from ui.look(at=(4, 0, 0), distance=24)
        for subject in subjects:
            select(subject)
            yield from ui.redraw()
        select()
        bpy.context.view_layer.objects.active = None
        for page in PAGES:
            ui.turn_to(page.name)
            yield from ui.redraw()
        select(subjects[-1])
        shot = yield from ui.screenshot("light")
    finally:
        for panel in panels:
            panel.draw = draws[panel]
        bpy.context.preferences.view.ui_scale = 1
        bpy.ops.preferences.reset_default_theme()

    assert drawn == set(panels), set(panels) - drawn
    assert count_color(shot, ACCENT) > 100
