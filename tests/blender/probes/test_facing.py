import math

import bpy
import numpy as np
import pytest
from support.scenes import empty, select

from encounter_kit.blender_addon.probes.reading import live_reading
from encounter_kit.blender_addon.reading.guards import AXES, read_gaze
from encounter_kit.core.perception.verdict import judge
from encounter_kit.core.world.geometry import Geometry
from encounter_kit.core.world.level import AnimatedLevel


def hero_and_enemy(place=(3, -4, 0)):
    hero, enemy = empty("Hero"), empty("Enemy", place)
    select(enemy, hero)
    bpy.ops.encounter.add_probe()
    return hero, enemy


def test_the_button_asks_where_the_enemy_is_for_the_hero_and_turning_changes_the_answer(scene):
    hero, _ = hero_and_enemy((3, -4, 7))
    reading = live_reading(bpy.context, hero)
    assert len(scene.objects) == 2
    assert reading.verdict == "Enemy is in front of Hero, to the left"
    assert reading.area_text(reading.probe.dot) == "4.000 m"

    for turn, words in ((90, "in front of Hero, to the right"), (180, "behind Hero, to the right")):
        hero.rotation_euler.z = math.radians(turn)
        assert live_reading(bpy.context, hero).verdict == f"Enemy is {words}"


@pytest.mark.parametrize(
    ("place", "words"),
    [
        ((0, -2, 1), "straight in front of Hero"),
        ((0, 2, 1), "straight behind Hero"),
        ((-2, 0, 1), "beside Hero, to the right"),
        ((0, 0, 1), "on the same spot as Hero"),
    ],
)
def test_the_borders_have_words_of_their_own(place, words):
    assert live_reading(bpy.context, hero_and_enemy(place)[0]).verdict == f"Enemy is {words}"


def test_on_the_ground_a_small_move_of_a_raised_enemy_is_a_small_change():
    hero, enemy = hero_and_enemy()

    def signed_angles():
        for x in (0.01, -0.01):
            enemy.location = x, -5, 3
            yield math.degrees(live_reading(bpy.context, hero).probe.signed_angle)

    assert list(signed_angles()) == pytest.approx([0.1146, -0.1146], abs=1e-3)
    hero.encounter.probe.on_ground = False
    assert list(signed_angles()) == pytest.approx([31, -31], abs=0.1)


@pytest.mark.parametrize("has_sector", [False, True])
@pytest.mark.once
def test_its_side_is_the_sectors_for_a_thousand_poses(has_sector):
    hero, enemy = hero_and_enemy()
    select(guard := hero if has_sector else empty("Twin"))
    bpy.ops.encounter.add_sector()
    rng, nowhere = np.random.default_rng(17), AnimatedLevel(Geometry.of([]))
    for pose in range(1000):
        hero.location = guard.location = rng.uniform(-20, 20, 3)
        # Every tenth is square to the world, and so often looks straight up or down.
        turns = rng.uniform(-4, 4, 3) if pose % 10 else rng.integers(4, size=3) * math.pi / 2
        hero.rotation_euler = guard.rotation_euler = turns
        hero.scale = guard.scale = rng.uniform(0.2, 3, 3) * rng.choice([-1, 1], 3)
        guard.encounter.sector.forward_axis = axis = str(rng.choice(list(AXES)))
        if not has_sector:
            hero.encounter.probe.forward_axis = axis
        enemy.location = place = rng.uniform(-20, 20, 3)

        probe = live_reading(bpy.context, hero).probe

        gaze = read_gaze(guard, bpy.context.evaluated_depsgraph_get())
        bearing = judge(gaze, place, place, nowhere).bearing
        assert probe.side == ("left" if bearing > 0 else "right")
        assert probe.signed_angle == pytest.approx(bearing, abs=1e-4)


def test_in_centimetres_the_engine_gets_a_facing_of_length_one(scene):
    scene.encounter.engine = "UNREAL"
    reading = live_reading(bpy.context, hero_and_enemy()[0])
    there = reading.probe.in_engine(reading.engine)

    assert (np.linalg.norm(there.a), there.dot) == pytest.approx((1, 400))


def test_a_lone_camera_gets_a_tip_in_its_view_and_three_objects_get_no_facing():
    bpy.ops.object.camera_add(rotation=(1.2, 0, 2))
    bpy.ops.encounter.add_probe()
    verdict = live_reading(bpy.context, bpy.context.object).verdict
    assert verdict == "Camera B is in front of Camera, to the left"

    select(*map(empty, "ABO"))
    bpy.ops.encounter.add_probe()
    assert not bpy.context.object.encounter.probe.use_facing
