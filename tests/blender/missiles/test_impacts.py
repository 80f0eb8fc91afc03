import bpy
import numpy as np
import pytest
from numpy.testing import assert_allclose
from support.missiles_look import lights_at, puffs_at, slide_keys
from support.missiles_scenes import add_spiral, apply_preset, bake, outputs
from support.scenes import (
    animate,
    cube,
    data_counts,
    empty,
    evaluated_at,
    key_dump,
    link,
    matrix_at,
)

from encounter_kit.blender_addon.baking.freshness import is_out_of_date
from encounter_kit.blender_addon.missiles.flight.bake import FLIGHT

BLASTS = "Spiral Blasts"
NORMAL = np.array([0.5, -np.sqrt(0.75), 0])


def at_a_slanted_wall(**settings):
    """It is struck at (0, 15, 0), on frame 25."""
    wall = cube("Wall", np.array([0, 15, 0]) - 0.05 * NORMAL, (20, 0.1, 20))
    wall.rotation_euler.z = np.radians(30)
    return add_spiral(radius=0, stop_at_walls=True, use_trails=False, **settings)


def shockwave(collection=None):
    """Far from the shot, it grows and rises from frame 100 to 110, with a part on its top."""
    wave, part = cube("Wave", (40, 0, 0), collection=collection), empty("Part", (0, 0, 1))
    part.parent = wave
    if collection:
        collection.objects.link(part)
    animate(wave, "scale", {100: (1, 1, 1), 110: (3, 3, 3)}, "BEZIER")
    animate(wave, "location", {100: (40, 0, 0), 110: (40, 0, 5)})
    return wave


def test_a_blast_starts_on_the_hit_frame_leaves_the_surface_cools_and_goes():
    obj, _ = at_a_slanted_wall(impact="BLAST", impact_size=2)
    bake(obj)
    counts = [len(puffs_at(BLASTS, frame).places) for frame in (1, 24, 25, 60, 75)]
    assert [count > 0 for count in counts] == [False, False, True, True, False]
    early = puffs_at(BLASTS, 29)
    assert len(early.of("Missile Fire").places) == len(early.places)
    assert not len(puffs_at(BLASTS, 60).of("Missile Fire").places)
    out = np.average(early.places - (0, 15, 0), axis=0, weights=early.radii**3)
    assert out @ NORMAL > 0.7 * np.linalg.norm(out) > 0
    ball = early.radii > 0.3
    assert 1.5 < (np.linalg.norm(early.places - (0, 15, 0), axis=1) + early.radii)[ball].max() < 5
    assert_allclose(matrix_at(outputs(obj, "Impacts")[0], 1)[:3, 2], NORMAL, atol=1e-4)


@pytest.mark.parametrize("impact", ["BLAST", "OBJECT"])
def test_a_miss_that_meets_nothing_has_no_effect(impact):
    obj, _ = add_spiral(count=4, misses=0.5, impact=impact, impact_object=shockwave())
    hits = [missile for missile in bake(obj) if missile["hit"]]
    if impact == "BLAST":
        drivers = bpy.data.objects[BLASTS].data.animation_data.drivers
        assert [each.driver.variables[0].targets[0].id for each in drivers] == hits
    else:
        copies = outputs(obj, "Effects", "MESH")
        assert [each.parent.parent["missile"] for each in copies] == [m["missile"] for m in hits]
    assert len(hits) == 2


@pytest.mark.parametrize("given", ["object", "collection", "instance"])
def test_the_users_effect_plays_from_the_hit_frame_and_faces_the_surface(scene, given):
    group = None if given == "object" else bpy.data.collections.new("Boom")
    wave = shockwave(group)
    if group:
        group.instance_offset = (40, 0, 0)
    if given == "collection":
        settings = {"impact": "COLLECTION", "impact_collection": group}
    else:
        source = empty("Instance", (9, 9, 9)) if group else wave
        if group:
            source.instance_type, source.instance_collection = "COLLECTION", group
        settings = {"impact": "OBJECT", "impact_object": source}
    keys = key_dump(wave)
    obj, _ = at_a_slanted_wall(**settings)

    bake(obj)

    part = bpy.data.objects["Spiral Effect 001 Part"]
    assert not matrix_at(part, 24)[:3, :3].any()
    # A Bezier with flat handles at its thirds is the smoothstep.
    for frame, height in ((25, 1), (27, 1 + 1 + 2 * 0.104), (30, 2.5 + 2), (35, 8), (99, 8)):
        assert_allclose(matrix_at(part, frame)[:3, 3], (0, 15, 0) + height * NORMAL, atol=0.01)
    assert key_dump(wave) == keys and part.parent.data == wave.data


def test_keyed_materials_shape_keys_and_lights_start_on_each_hit_too():
    wave = shockwave()
    wave.data.materials.append(glow := bpy.data.materials.new("Glow"))
    if glow.node_tree is None:
        glow.use_nodes = True
    value = glow.node_tree.nodes.new("ShaderNodeValue").outputs[0]
    wave.shape_key_add()
    shape = wave.shape_key_add(name="Out")
    bpy.ops.object.light_add()
    (lamp := bpy.context.object).parent = wave
    for holder, name in ((value, "default_value"), (shape, "value"), (lamp.data, "energy")):
        for frame, level in ((100, 0), (110, 1)):
            setattr(holder, name, level)
            holder.keyframe_insert(name, frame=frame)
    obj, spiral = add_spiral(count=2, stagger=5, impact="OBJECT", impact_object=wave)
    unbaked = data_counts()

    def levels(frame):
        bpy.context.scene.frame_set(frame)
        copies = zip(*(outputs(obj, "Effects", kind) for kind in ("MESH", "LIGHT")), strict=True)
        return [
            (
                mesh.active_material.node_tree.nodes["Value"].outputs[0].default_value,
                mesh.data.shape_keys.key_blocks["Out"].value,
                light.data.energy,
            )
            for mesh, light in copies
        ]

    bake(obj)
    assert_allclose(levels(59), [(1, 1, 1), (0.5, 0.5, 0.5)], atol=1e-4)
    lights = outputs(obj, "Effects", "LIGHT")
    assert [evaluated_at(light, 50).hide_render for light in lights] == [False, True]
    assert not is_out_of_date(bpy.context, obj, FLIGHT)
    spiral.hit_frame = 80
    bake(obj)
    assert_allclose(levels(85), [(0.5, 0.5, 0.5), (0, 0, 0)], atol=1e-4)
    assert (value.default_value, shape.value, lamp.data.energy) == (0, 0, 0)
    slide_keys(glow.node_tree, 3)
    assert is_out_of_date(bpy.context, obj, FLIGHT)
    bake(obj)
    assert levels(88)[0][0] == pytest.approx(0.5)
    bpy.ops.encounter.clear_bake()
    assert data_counts() == unbaked


@pytest.mark.parametrize("how", ["shown", "hidden", "keyed"])
def test_an_effects_light_is_dark_until_the_hit(how):
    lamp = link("Flash", bpy.data.lights.new("Flash", "POINT"))
    lamp.hide_render = how == "hidden"
    for frame, hidden in ((100, False), (105, True)) if how == "keyed" else ():
        lamp.hide_render = hidden
        lamp.keyframe_insert("hide_render", frame=frame)
    obj, _ = add_spiral(impact="OBJECT", impact_object=lamp, use_trails=False)
    bake(obj)
    (copy,) = outputs(obj, "Effects", "LIGHT")
    seen = [(lights_at(frame) - 1, copy.hide_render) for frame in (1, 48, 49, 54)]
    assert seen == [(0, True), (0, True), (1, False), (1, how == "keyed")]


def test_an_edited_effect_outdates_the_bake_and_the_next_one_takes_it_up():
    wave = shockwave()
    obj, _ = at_a_slanted_wall(impact="OBJECT", impact_object=wave)
    bake(obj)
    counts = data_counts()
    bpy.data.objects["Part"].location.z = 2
    assert is_out_of_date(bpy.context, obj, FLIGHT)
    bake(obj)
    place = matrix_at(bpy.data.objects["Spiral Effect 001 Part"], 25)[:3, 3]
    assert_allclose(place, (0, 15, 0) + 2 * NORMAL, atol=1e-3)
    assert data_counts() == counts


def test_an_effect_that_cannot_be_copied_is_refused_and_nothing_is_made():
    obj, spiral = add_spiral(impact="OBJECT")
    wave, counts = shockwave(), data_counts()
    with pytest.raises(RuntimeError, match="no impact object to copy"):
        bake(obj)
    spiral.impact_object, obj.parent = wave, wave
    with pytest.raises(RuntimeError, match="cannot be its own impact"):
        bake(obj)
    obj.parent = None
    wave.animation_data.nla_tracks.new().strips.new("Wave", 1, wave.animation_data.action)
    with pytest.raises(RuntimeError, match="'Wave' plays NLA strips"):
        bake(obj)
    assert data_counts() == counts


def test_a_new_spiral_gives_smoke_and_blasts_with_any_preset():
    bpy.ops.encounter.add_spiral()
    spiral = bpy.context.object.encounter.spiral
    assert (spiral.trail_style, spiral.impact) == ("SMOKE", "BLAST")
    for preset in ("Corkscrew", "Double Helix", "Mortar", "Swarm"):
        apply_preset(preset)
        assert (spiral.trail_style, spiral.impact) == ("SMOKE", "BLAST")
