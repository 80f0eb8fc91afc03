import bpy
import numpy as np
import pytest
from support.missiles_look import puffs_at, slide_curves
from support.missiles_scenes import add_spiral, bake, outputs
from support.scenes import evaluated_at, position_at


def paint_of(skin):
    return np.array([each.color for each in skin.data.color_attributes[0].data])


@pytest.mark.parametrize("size", [0.5, 3])
def test_a_ribbon_opens_behind_the_rocket(size):
    obj, _ = add_spiral(radius=0, size=size, trail_width=size / 3)
    bake(obj)
    (skin,) = outputs(obj, "Trails", "MESH")
    mesh = evaluated_at(skin, 25).data
    shown = [
        mesh.vertices[i].co.y for face in mesh.polygons if face.area > 1e-5 for i in face.vertices
    ]
    nozzle = 15 - 0.42 * size
    assert nozzle - 0.15 < max(shown) <= nozzle + 1e-4


def test_a_ribbon_is_solid_along_its_middle_and_clear_at_its_edges():
    obj, _ = add_spiral(radius=0)
    bake(obj)
    (skin,) = outputs(obj, "Trails", "MESH")
    off_axis = np.array(
        [np.hypot(vertex.co.x, vertex.co.z) > 1e-5 for vertex in skin.data.vertices]
    )
    opacity = paint_of(skin)[:, 3]
    assert opacity[off_axis].max() == 0 and opacity[~off_axis].max() == 1


def test_a_white_ribbon_starts_as_fire_and_a_vivid_one_is_a_beam_with_a_white_head():
    obj, spiral = add_spiral()
    bake(obj)
    (skin,) = outputs(obj, "Trails", "MESH")
    assert paint_of(skin)[0, :3] == pytest.approx((1, 0.9, 0.55))
    spiral.trail_color = (0, 0.5, 1)
    bake(obj)
    assert paint_of(skin)[[0, -1], :3] == pytest.approx(np.array([(1, 1, 1), (0, 0.5, 1)]))
    assert bpy.data.materials["Missile Trail"].diffuse_color[:3] == (0, 0.5, 1)


@pytest.mark.parametrize("style", ["RIBBON", "SMOKE"])
def test_trails_move_with_their_missiles_when_all_keys_are_moved_in_the_timeline(style):
    obj, _ = add_spiral(count=2, trail_style=style)
    missile, trail = bake(obj)[1], outputs(obj, "Trails", "MESH")[-1]

    def shapes_at(frame):
        vertices = [vertex.co[:] for vertex in evaluated_at(trail, frame).data.vertices]
        return np.array(
            [position_at(missile, frame), *vertices, *puffs_at(trail.name, frame).places]
        )

    before = shapes_at(30)
    bpy.ops.object.select_all(action="SELECT")
    window = bpy.context.window_manager.windows[0]
    area = next(area for area in window.screen.areas if area.type == "DOPESHEET_EDITOR")
    with bpy.context.temp_override(window=window, area=area, region=area.regions[-1]):
        # Moving keys needs a real window, but this is what it would move.
        slide_curves(bpy.context.editable_fcurves, 12)

    assert len(before) > 50 and shapes_at(42) == pytest.approx(before, abs=1e-3)
    assert shapes_at(30)[0] != pytest.approx(before[0], abs=1)
