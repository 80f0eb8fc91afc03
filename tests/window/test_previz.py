"""A rig that walks and its sector's mesh, by their buttons; and the preview of balls that hit."""

import bpy
import numpy as np
from support.floors_scenes import ball, tag
from support.scenes import cube, plane, poly_curve, select
from support.simulation_scenes import cast_as
from support.walking_rigs import new_rig, slides

from encounter_kit.blender_addon.floors.preview import struck_trajectory
from encounter_kit.blender_addon.live import scheduler


def test_a_rig_walks_with_its_sector_and_a_cue_ball_shows_what_it_hits(ui):
    scene, ops = bpy.context.scene, bpy.ops.encounter
    scene.frame_end = 24
    with ui.in_viewport():
        tag(plane(size=(30, 30)), "Cloth", drag=0.5)
        cube("Wall", (6, 0, 1), (0.3, 8, 2))
        rig = cast_as(new_rig(), "patrol", path=poly_curve("Path", [(0, 0, 0), (4, 0, 0)]))
        ops.add_sector()
        ops.add_gait()
    for job in (ops.simulate, ops.sector_to_mesh):
        with ui.in_viewport():
            job("INVOKE_DEFAULT")
        yield from ui.wait_until(lambda: not scheduler.running_jobs)
    assert np.nanmax(slides(rig)) < 0.1 and scene.objects["Guard Sector"].modifiers
    select(rig)
    yield from ui.open_panels("Gait", "Sector", "Mesh")
    yield from ui.look((3, 0, 0), distance=16)
    yield from ui.screenshot("gait")

    with ui.in_viewport():
        target = ball((0, -5.4, 0.5), 0.5, "Target")
        ball((-3, -5, 0.5), 0.5, "Cue", velocity=(5, 0, 0))
    yield from ui.open_panels("Footprint", "Roll")
    yield from ui.wait_until(lambda: struck_trajectory(bpy.context, target) is not None)
    assert struck_trajectory(bpy.context, target).path[-1, 1] < -6
    yield from ui.screenshot("balls")
