import tempfile
from pathlib import Path

import bpy
import numpy as np
from support.scenes import animate, cube, empty, link, plane, select


def points_of(spiral):
    return np.array([point.co for point in spiral.data.splines[0].bezier_points])


def test_an_animation_renders_whole_while_bakes_are_refused_and_live_waits(ui):
    scene = bpy.context.scene
    plane(size=(20, 20))
    launcher, target = empty("Launcher", (-5, 0, 2)), empty("Target")
    animate(target, "location", {1: (5, -4, 1), 60: (5, 4, 1)})
    scene.encounter.player = target
    with ui.in_viewport():
        select(cube("Guard", (0, 3, 0.5)))
        bpy.ops.encounter.add_sector(), bpy.ops.encounter.add_footprint()
        bpy.ops.encounter.add_spiral(launcher=launcher.name, target=target.name)
        spiral = bpy.context.view_layer.objects.active
        select(cube("Crate", (4, 4, 3)))
        bpy.ops.rigidbody.object_add()
        scene.frame_end, scene.encounter.use_live = 60, True
        bpy.ops.encounter.bake_sightings()
    assert len(scene.encounter.events)
    scene.camera = link("Camera", bpy.data.cameras.new("Camera"), (0, 0, 30))
    scene.render.engine = "CYCLES"
    scene.cycles.samples, scene.cycles.use_denoising = 1, False
    scene.render.resolution_x = scene.render.resolution_y = 32
    bpy.context.preferences.view.render_display_type = "NONE"
    yield from ui.show_sidebar()
    before = points_of(spiral)

    with tempfile.TemporaryDirectory() as folder:
        scene.render.filepath = f"{folder}/"
        with ui.in_viewport():
            bpy.ops.render.render("INVOKE_DEFAULT", animation=True)
        launcher.location.z = 4
        bpy.context.view_layer.update()
        assert bpy.app.is_job_running("RENDER") and np.array_equal(points_of(spiral), before)
        try:
            bpy.ops.encounter.bake_sightings()
        except RuntimeError as error:
            refusal = str(error)
        while bpy.app.is_job_running("RENDER"):
            scene.encounter.event_index = 0
            yield from ui.redraw()
        assert len(list(Path(folder).glob("*.png"))) == 60
    assert "Blender is rendering" in refusal

    yield from ui.redraw()
    yield from ui.wait_until(lambda: np.allclose(points_of(spiral)[0], (-5, 0, 4), atol=1e-5), 10)
