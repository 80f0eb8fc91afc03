"""Looks, their sizes, and the presets that leave them alone."""

import bpy
import numpy as np
import pytest
from numpy.testing import assert_allclose
from support.missiles_look import puffs_at
from support.missiles_scenes import (
    add_spiral,
    apply_preset,
    bake,
    flapping_rig,
    keyed_path,
)
from support.scenes import (
    animate,
    cube,
    data_counts,
    empty,
    evaluated_at,
    link,
    matrix_at,
    position_at,
    select,
)

from encounter_kit.blender_addon.baking.freshness import is_out_of_date
from encounter_kit.blender_addon.missiles.flight.bake import FLIGHT

LOOK = (
    "look",
    "count",
    "salvos",
    "size",
    "roll",
    "trail_style",
    "trail_life",
    "trail_length",
    "impact",
)


def guard():
    """1.8 tall, on its origin."""
    body = cube("Guard", size=(0.5, 0.4, 1.8))
    for vertex in body.data.vertices:
        vertex.co.z += 0.5
    return body


def test_a_guard_fires_rockets_that_suit_it_from_its_chest():
    obj, spiral = add_spiral(guard(), (0, 52, 0), use_trails=False)
    (missile,) = bake(obj)
    assert 1.2 < position_at(missile, 1)[2] < 1.5 and 0.4 < missile.dimensions.y < 0.8
    spiral.trail_width, spiral.launcher = 0.5, cube("Mech", size=(3, 3, 6))
    assert (spiral.size, spiral.launch_height, spiral.trail_width) == pytest.approx((2.1, 0, 0.5))


def test_a_muzzle_inside_the_body_that_carries_it_is_not_behind_a_wall():
    muzzle = empty("Muzzle", (0, 0, 0.6))
    muzzle.parent = guard()
    assert bake(add_spiral(muzzle, stop_at_walls=True, use_trails=False)[0])[0]["hit"] == "Target"


@pytest.mark.parametrize("preset", ["Corkscrew", "Double Helix", "Mortar", "Straight", "Swarm"])
def test_a_preset_leaves_the_count_and_the_look_alone(preset):
    _, spiral = add_spiral(look="MAGIC", count=3, salvos=2, roll="UPRIGHT", trail_length=0.9)
    spiral.trail_color, spiral.impact_size, spiral.impact = (0, 1, 0), 5, "NONE"
    before = [getattr(spiral, name) for name in LOOK]
    apply_preset(preset)
    assert [getattr(spiral, name) for name in LOOK] == before
    assert (spiral.trail_color[:], spiral.impact_size) == ((0, 1, 0), 5)


def test_each_look_flies_the_same_path_and_replaces_the_last_without_orphans():
    obj, spiral = add_spiral(target=cube("Tank", (0, 30, 0)))
    counts, path = data_counts(), keyed_path(bake(obj)[0])
    for look, trail in (
        ("MAGIC", "Glow"),
        ("ARROW", "Smoke"),
        ("TRACER", "Glow"),
        ("ROCKET", "Smoke"),
    ):
        spiral.look = look
        (missile,) = bake(obj)
        assert missile.data.name == look.title() and np.array_equal(keyed_path(missile), path)
        assert len(puffs_at("Spiral Smoke", 25).of(f"Missile {trail}").places) > 20
        assert np.linalg.norm(puffs_at("Spiral Blasts", 51).places - (0, 30, 0), axis=1).max() < 4
    bpy.ops.encounter.clear_bake()
    assert data_counts() == counts


@pytest.mark.parametrize("bone", ["", "Wing"])
def test_an_arrow_stays_in_its_target_and_moves_with_it(bone):
    target = flapping_rig(location=(0, 30, 0))
    animate(target, "location", {1: (0, 30, 0), 21: (0, 30, 1), 61: (8, 30, 1)})
    obj, spiral = add_spiral(target=target, radius=0, hit_frame=21, target_bone=bone)
    spiral.look, spiral.hit_surface = "ARROW", True
    (missile,), arrow = bake(obj), bpy.data.objects["Spiral Lodged 001"]
    assert not matrix_at(arrow, 21)[:3, :3].any() and not is_out_of_date(bpy.context, obj, FLIGHT)
    carrier = target.children[0]

    def carried(frame):
        rig = evaluated_at(target, frame)
        return np.array(
            rig.matrix_world @ rig.pose.bones[bone].matrix if bone else carrier.matrix_world
        )

    held = np.linalg.inv(carried(21)) @ matrix_at(missile, 21)
    assert_allclose(matrix_at(arrow, 61), carried(61) @ held, atol=1e-4)


def test_one_switch_lightens_the_smoke_in_the_viewport_only_and_is_no_edit(scene):
    obj, spiral = add_spiral(trail_style="SMOKE")
    counts = data_counts()
    bake(obj)
    whole, spiral.use_light_smoke = len(puffs_at("Spiral Smoke", 30).places), True
    light = puffs_at("Spiral Smoke", 30)
    assert len(light.places) == pytest.approx(whole / 5, abs=2) and len(
        light.of("Missile Flame").ids
    )
    assert not is_out_of_date(bpy.context, obj, FLIGHT)
    rendered = []

    class Counter(bpy.types.RenderEngine):
        bl_idname = bl_label = "COUNTER"

        def render(self, depsgraph):
            rendered.append(sum(each.is_instance for each in depsgraph.object_instances))

    bpy.utils.register_class(Counter)
    scene.render.engine = "COUNTER"
    scene.camera = link("Lens", bpy.data.cameras.new("Lens"))
    scene.render.resolution_percentage = 1
    bpy.ops.render.render()
    scene.render.engine = "CYCLES"
    bpy.utils.unregister_class(Counter)
    assert rendered == [whole]
    select(obj)
    bpy.ops.encounter.clear_bake()
    assert data_counts() == counts | {"objects": counts["objects"] + 1}
