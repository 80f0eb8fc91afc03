import math

import bpy
import numpy as np
from support.scenes import animate, cube, link, select
from support.sight_scenes import add_guard, add_player, courtyard
from support.window import count_color

from encounter_kit.blender_addon.scene import changes
from encounter_kit.blender_addon.sight import watching
from encounter_kit.blender_addon.viewport.drawing import CAUTION


def sector():
    return bpy.data.objects["Guard"].encounter.sector


def polar(degrees, distance):
    return distance * math.cos(math.radians(degrees)), distance * math.sin(math.radians(degrees)), 0


def blueness(ui, shot, point):
    x, y = np.round(ui.pixel(point)).astype(int)
    red, _, blue = shot[y - 6 : y + 6, x - 6 : x + 6].mean(axis=(0, 1))
    return blue - red


def test_the_sector_is_clipped_shaded_and_turns_red_on_its_target(ui):
    courtyard()
    player = add_player((8, 5.3, 0))
    add_guard(heading=0)
    yield from ui.open_panels("Sector", "Sightings", "Eye and Limits", "Mesh")
    yield from ui.look(at=(5.5, 0, 0), distance=24, tilt=0, ortho=True)
    shot = yield from ui.screenshot("sector-blocked")
    lit, covered, shadowed, outside = (
        blueness(ui, shot, point)
        for point in ((6, 2.6, 0), (4.8, -0.5, 0), (8, -4.5, 0), (1, 5, 0))
    )
    assert lit > covered + 0.04 > shadowed + 0.08
    assert abs(shadowed - outside) < 0.01
    assert count_color(shot, CAUTION) > 100

    computed = watching.watch.computations, watching.verdict.computations
    yield from ui.look(at=(5, 0, 0), distance=22, tilt=48, turn=-35)
    assert (watching.watch.computations, watching.verdict.computations) == computed

    animate(player, "location", {1: (8, 1, 0), 100: (8, 9, 0)})
    bpy.ops.encounter.bake_sightings()
    bpy.context.scene.frame_set(1)
    shot = yield from ui.screenshot("sector-seen")
    assert blueness(ui, shot, (2, -2, 0)) < -0.1


def test_each_handle_of_a_fan_drags_and_undoes(ui):
    courtyard()
    add_guard(heading=0, inner_radius=2, vertical_angle=math.radians(40))
    yield from ui.look(at=(3, 0, 1), distance=28, tilt=50, turn=-10)
    yield from ui.screenshot("sector-handles")

    def raised(degrees):
        x, z, _ = polar(degrees, 8.5)
        return x, 0, z + 1.6

    for name, start, end, expected in (
        ("radius", (10, 0, 0), (7, 0, 0), 7),
        ("angle", polar(60, 8.5), polar(130, 6), math.radians(260)),
        ("angle", polar(-60, 8.5), polar(-20, 8), math.radians(40)),
        ("inner_radius", (2, 0, 0), (5, 0, 0), 5),
        ("vertical_angle", raised(20), raised(40), math.radians(80)),
    ):
        before = getattr(sector(), name)
        ui.mark_undo()
        yield from ui.drag(start, end)
        assert abs(getattr(sector(), name) - expected) < 0.06, (name, getattr(sector(), name))
        yield from ui.undo()
        assert getattr(sector(), name) == before, name


def test_a_cameras_cone_has_handles_and_a_draft_sharpens_at_rest(ui):
    courtyard()
    camera = link("Guard", bpy.data.cameras.new("Lens"), (0, 0, 4))
    camera.rotation_euler = math.radians(60), 0, -math.pi / 2
    add_guard(camera, shape="CONE", angle=math.radians(50))
    yield from ui.look(at=(4, 0, 1), distance=20, tilt=55, turn=-20)
    yield from ui.screenshot("sector-cone")
    eye, forward = np.array([0, 0, 4]), np.array([math.sqrt(0.75), 0, -0.5])
    ui.mark_undo()
    yield from ui.drag(eye + 10 * forward, eye + 6 * forward)
    assert abs(sector().radius - 6) < 0.06
    yield from ui.undo()
    assert sector().radius == 10

    for step in range(28):
        cube("Stair", (-4 - 0.075 * step, -2, 0.05 + 0.1 * step), (4.2 - 0.15 * step, 2, 0.1))
    walker = add_guard(cube("Walker", (-1, 1, 0.9), (0.5, 0.4, 1.8)), heading=200)
    select(walker)
    assert watching.watch(bpy.context, walker).view.rough
    yield from ui.wait_until(lambda: not watching.watch(bpy.context, walker).view.rough, 10)
    yield from ui.look(at=(-2, 0, 1), distance=22, tilt=50, turn=40)
    yield from ui.screenshot("sector-stairs")


def test_an_instanced_wall_that_is_hidden_with_h_still_casts_its_shadow(ui):
    courtyard()
    kit, fence = bpy.data.collections.new("Kit"), link("Fence", None, (2, 9, 0))
    cube("Panel", (0, 0, 1.5), (0.2, 1, 3), kit)
    fence.instance_type, fence.instance_collection = "COLLECTION", kit
    add_player((4, -2, 0))
    guard = add_guard(heading=0)
    yield from ui.open_panels("Sector", "Level")
    yield from ui.look(at=(5.5, 0, 0), distance=24, tilt=0, ortho=True)
    assert watching.verdict(bpy.context, guard).seen

    for obj in (fence, bpy.data.objects["Wall"]):
        obj.hide_set(True)
    bpy.data.objects["Pillar"].hide_viewport = True
    fence.location.y = -1
    yield from ui.redraw()

    yield from ui.wait_until(lambda: not watching.verdict(bpy.context, guard).seen, 10)
    shot = yield from ui.screenshot("hidden-walls")
    assert blueness(ui, shot, (6, 2.6, 0)) > blueness(ui, shot, (5, -2.9, 0)) + 0.08
    yield from ui.redraw()
    edits = changes.revisions.edits
    yield from ui.redraw()
    assert fence.hide_get() and changes.revisions.edits == edits
