import subprocess
import sys

import addon_utils
import bpy
import numpy as np
import pytest
from numpy.testing import assert_allclose
from support.missiles import distances_to, spiral_along_y
from support.missiles_look import puffs_at, slide_keys
from support.missiles_scenes import add_spiral, apply_preset, bake, outputs
from support.scenes import animate, cube, data_counts, empty, matrix_at, position_at, select

from encounter_kit.blender_addon.baking.freshness import is_out_of_date
from encounter_kit.blender_addon.missiles.flight.bake import FLIGHT

SMOKE = "Spiral Smoke"
NOZZLE = (0, 0.42, 0, 1)  # on a rocket of 1 m


def smoky(**settings):
    return add_spiral(**{"trail_style": "SMOKE", "trail_width": 0.2, "size": 1, **settings})


def test_smoke_is_one_object_that_lies_along_the_path_behind_the_missile():
    obj, _ = smoky(radius=1, count=1)
    (missile,) = bake(obj)
    assert [each.name for each in outputs(obj, "Trails")] == [SMOKE]
    places = puffs_at(SMOKE, 25).places
    assert np.median(distances_to(spiral_along_y(), places)) < 0.3
    assert (
        places[:, 1].min() < 0.5
        and missile.location.y - 1 < places[:, 1].max() < missile.location.y
    )
    assert np.diff(np.sort(places[:, 1])).max() < 0.4


def test_smoke_stays_swells_rises_and_is_gone_after_its_life():
    obj, _ = smoky(radius=0, launch_frame=10, trail_life=3)
    bake(obj)

    def midway(frame):
        seen = puffs_at(SMOKE, frame)
        near = np.abs(seen.places[:, 1] - 15) < 5
        return seen.radii[near].mean(), seen.places[near, 2].mean()

    young, grown, old = midway(37), midway(62), midway(85)
    assert young[0] < 0.6 * grown[0] and old[0] < 0.6 * grown[0] and young[1] < old[1]
    assert [len(puffs_at(SMOKE, frame).places) > 0 for frame in (9, 10, 11, 95, 49 + 72, 900)] == [
        *(False, False, True, True, False, False)
    ]


@pytest.mark.parametrize("unit", [1, 0.01])
def test_a_flame_stays_on_the_nozzle_and_points_back(scene, unit):
    scene.unit_settings.scale_length = unit
    obj, _ = smoky(target=(0, 30 / unit, 0), size=1 / unit, trail_width=0.2 / unit, roll="SPIN")
    (missile,) = bake(obj)
    for frame in (2, 17.3, 40, 48.9):
        flame, matrix = puffs_at(SMOKE, frame).of("Missile Flame"), matrix_at(missile, frame)
        assert_allclose(
            flame.places * unit, [(matrix @ (0, 0.42 / unit, 0, 1))[:3] * unit], atol=0.03
        )
        assert flame.axes[0] @ matrix[:3, 1] > 0.93 * np.linalg.norm(flame.axes[0]) > 0
    assert not len(puffs_at(SMOKE, 50).of("Missile Flame").places)


def test_in_a_tight_turn_the_flame_leans_toward_its_smoke():
    obj, _ = smoky(radius=1, trail_width=0.4)
    (missile,) = bake(obj)
    nozzles = np.array([matrix_at(missile, f) @ (0, 0.42, 0, 1) for f in np.arange(20, 25, 0.05)])
    flame, astern = puffs_at(SMOKE, 25).of("Missile Flame").axes[0], matrix_at(missile, 25)[:3, 1]
    leaning, straight = (
        np.linalg.norm(nozzles[:, :3] - nozzles[-1, :3] - way, axis=1).min()
        for way in (flame, astern * np.linalg.norm(flame))
    )
    assert leaning < 0.6 * straight


def test_the_flame_starts_at_the_tail_of_the_users_projectile():
    shell = cube("Shell", (50, 0, 0))
    shell.scale = (3, 1, 1)
    obj, _ = smoky(radius=0, projectile=shell, forward_axis="TRACK_X")
    bake(obj)
    flame = puffs_at(SMOKE, 25).of("Missile Flame")
    assert_allclose(flame.places, [(0, 15 - shell.dimensions.x / 2, 0)], atol=0.01)


def test_smoke_plays_on_after_a_visit_to_edit_mode(scene):
    bake(smoky()[0])
    counts = [len(puffs_at(SMOKE, frame).places) for frame in (5, 30)]
    select(bpy.data.objects[SMOKE])
    bpy.ops.object.mode_set(mode="EDIT")
    scene.frame_set(9)
    bpy.ops.object.mode_set(mode="OBJECT")
    assert [len(puffs_at(SMOKE, frame).places) for frame in (5, 30)] == counts


def test_only_the_newest_smoke_glows():
    obj, _ = smoky(radius=0)
    bake(obj)
    seen = puffs_at(SMOKE, 25)
    assert seen.of("Missile Fire").places[:, 1].min() > 13
    assert seen.of("Missile Smoke").places[:, 1].max() < 13.5


def test_smoke_and_blast_follow_the_keys_of_each_missile():
    obj, _ = smoky(count=2, stagger=150, impact="BLAST", trail_life=1)
    _, second = bake(obj)
    before = [
        puffs_at(name, frame).places for name in (SMOKE, "Spiral Blasts") for frame in (55, 205)
    ]
    slide_keys(second, 24)
    after = [
        puffs_at(name, frame).places for name in (SMOKE, "Spiral Blasts") for frame in (55, 229)
    ]
    for was, now in zip(before, after, strict=True):
        assert len(was) > 20
        assert_allclose(now, was, atol=1e-3)


@pytest.mark.parametrize(("name", "frame"), [(SMOKE, 35), (SMOKE, 70), ("Spiral Blasts", 70)])
def test_motion_blur_pairs_each_puff_with_itself_and_each_flame_with_its_missile(name, frame):
    obj, spiral = add_spiral(size=1, trail_style="SMOKE", impact="BLAST", impact_size=1.8)
    apply_preset("Swarm")
    spiral.count = 6
    missiles = bake(obj)
    opening, closing = (puffs_at(name, frame + shutter) for shutter in (-0.25, 0.25))
    assert len(set(opening.ids)) == len(opening.ids) > 100

    _, before, after = np.intersect1d(opening.ids, closing.ids, return_indices=True)
    moves = closing.places[after] - opening.places[before]
    is_flame = opening.materials[before] == "Missile Flame"
    assert (is_flame == (closing.materials[after] == "Missile Flame")).all()
    assert len(moves) > 0.9 * len(opening.ids)
    # A spark is the quickest: it is thrown 3.4 radii of 1.8 m, with a time constant of 0.17 s.
    assert np.linalg.norm(moves[~is_flame], axis=1).max() < (0.05 if name == SMOKE else 1)
    flying = [m for m in missiles if name == SMOKE and m["launch_frame"] < frame < m["hit_frame"]]
    assert is_flame.sum() == len(flying)
    for missile in flying:
        start, end = (matrix_at(missile, frame + shutter) @ NOZZLE for shutter in (-0.25, 0.25))
        flame = np.linalg.norm(opening.places[before][is_flame] - start[:3], axis=1).argmin()
        assert_allclose(moves[is_flame][flame], (end - start)[:3], atol=0.03)


def test_a_bake_without_the_cycles_add_on_is_ready_for_cycles():
    obj, _ = smoky(impact="BLAST")
    addon_utils.disable("cycles", default_set=True)
    try:
        bake(obj)
    finally:
        addon_utils.enable("cycles", default_set=True)
    assert len(puffs_at(SMOKE, 25).places) > 50
    for material in bpy.data.objects[SMOKE].data.materials:
        assert material.cycles.emission_sampling == "NONE"
        assert not material.cycles.use_bump_map_correction
    bpy.ops.encounter.clear_bake()
    assert not bpy.data.materials


@pytest.mark.parametrize("start", [108_000, -500])
@pytest.mark.once
def test_a_volley_is_the_same_wherever_on_the_timeline_it_starts(scene, start):
    def flown(first):
        scene.frame_end, scene.frame_start = max(first, 0) + 250, max(first, 0)
        target = empty("Target")
        animate(target, "location", {first: (0, 30, 0), first + 96: (20, 30, 0)})
        obj, spiral = smoky(target=target, radius=1, impact_size=2, count=2, impact="BLAST")
        if first < 0:  # a scene cannot start there, but a launch can
            spiral.launch_frame, spiral.hit_frame = first, first + 48
        missile = bake(obj)[0]
        assert (missile["launch_frame"], missile["hit_frame"]) == (first, first + 48)
        assert position_at(missile, first + 48) == pytest.approx((10, 30, 0), abs=1e-3)
        shown = [matrix_at(missile, first + frame)[:3, :3].any() for frame in (-1, 0, 48, 49)]
        assert shown == [False, True, True, False]
        return [puffs_at(f"{obj.name} {part}", first + 55).places for part in ("Smoke", "Blasts")]

    for there, here in zip(flown(start), flown(1), strict=True):
        assert_allclose(there, here, atol=0.01)


def test_the_frame_rate_changes_nothing(scene):
    seen = []
    for fps in (24, 60):
        scene.render.fps, scene.frame_start = fps, 0
        obj, _ = smoky(radius=0, hit_frame=2 * fps)
        bake(obj)
        seen.append(puffs_at(f"{obj.name} Smoke", 1.5 * fps))
    assert_allclose(seen[0].places, seen[1].places, atol=1e-3)
    assert_allclose(seen[0].radii, seen[1].radii, atol=1e-3)


def test_settings_outdate_the_bake_and_styles_replace_each_other_without_orphans():
    obj, spiral = smoky(count=2, impact="BLAST")
    unbaked = data_counts()
    for name, value in {
        "trail_life": 1,
        "trail_color": (1, 0, 0),
        "impact_size": 3,
        "trail_style": "RIBBON",
    }.items():
        bake(obj)
        bpy.context.scene.frame_set(30)
        assert not is_out_of_date(bpy.context, obj, FLIGHT)
        setattr(spiral, name, value)
        assert is_out_of_date(bpy.context, obj, FLIGHT)
    bake(obj)
    assert SMOKE not in bpy.data.objects and bpy.data.orphans_purge() == 0
    bpy.ops.encounter.clear_bake()
    assert data_counts() == unbaked and not bpy.data.node_groups


def test_the_users_material_and_changes_to_the_nodes_stay():
    obj, spiral = smoky(trail_material=bpy.data.materials.new("Ink"))
    bake(obj)
    nodes = bpy.data.objects[SMOKE].modifiers[0].node_group
    nodes.nodes.new("NodeFrame").name = "Mine"
    spiral.turns = 2
    bake(obj)
    assert "Mine" in bpy.data.objects[SMOKE].modifiers[0].node_group.nodes
    assert len(puffs_at(SMOKE, 25).of("Ink").places) > 50


RENDER = """
import bpy, os, numpy as np
bpy.ops.wm.open_mainfile(filepath={path!r}, use_scripts=False)
assert not hasattr(bpy.types.Object, "encounter")
scene = bpy.context.scene
for frame, strength in ((51, 3), (51, 0), (200, 3)):
    scene.frame_set(frame)
    bpy.data.lights[0].energy = strength
    bpy.ops.render.render(write_still=True)
    pixels = np.reshape(bpy.data.images.load(scene.render.filepath).pixels, (16, 64, 4))
    print("@", *pixels[:, 8:44, :3].max(axis=(0, 1)), pixels[:, 56:, 0].max(), flush=True)
os._exit(0)
"""


def test_cycles_renders_lit_coloured_smoke_and_a_glowing_blast_without_the_add_on(scene, tmp_path):
    obj, _ = smoky(radius=0, trail_color=(0, 1, 0), trail_width=0.6, trail_life=4, impact="BLAST")
    bake(obj)
    bpy.ops.object.light_add(type="SUN")
    bpy.ops.object.camera_add(location=(0, 15, 30), rotation=(0, 0, np.pi / 2))
    scene.camera = bpy.context.object
    scene.camera.data.type, scene.camera.data.ortho_scale = "ORTHO", 32
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 4, False
    scene.cycles.diffuse_bounces, scene.view_settings.view_transform = 0, "Standard"
    scene.render.resolution_x, scene.render.resolution_y = 64, 16
    scene.render.filepath = str(tmp_path / "shot.png")
    bpy.ops.wm.save_as_mainfile(filepath=(path := str(tmp_path / "shot.blend")), copy=True)

    run = subprocess.run(
        [sys.executable, "-c", RENDER.format(path=path)], capture_output=True, text=True
    )

    lines = [line.split()[1:] for line in run.stdout.splitlines() if line.startswith("@")]
    lit, dark, later = np.array(lines, dtype=float)
    assert lit[1] > 0.6 and max(lit[0], lit[2]) < 0.05
    assert dark[1] < lit[1] / 2 and dark[3] > 0.9 and later.max() < 0.02
