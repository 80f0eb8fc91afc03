"""What scripts and saved files rely on. format_1.blend was saved by 4.2, and never changes."""

import math

import bpy
import numpy as np
import pytest
from checkout import ROOT
from support.scenes import data_counts, evaluated_at, key_dump, position_at, select
from support.surface import surface

import encounter_kit
from encounter_kit.blender_addon.baking.bakes import has_bake
from encounter_kit.blender_addon.features import BAKE_KINDS
from encounter_kit.blender_addon.scene.formats import FORMAT_VERSION
from encounter_kit.blender_addon.scene.roles import roles_of

PUBLIC_NAMES = ROOT / "tests" / "fixtures" / "public_names.txt"
FORMAT_1 = ROOT / "tests" / "fixtures" / "format_1.blend"
ROLES_IN_FORMAT_1 = {
    "Ball": ["footprint"],
    "Guard": ["sector", "patrol"],
    "Hound": ["chaser"],
    "Ice": ["floor"],
    "Mud": ["floor"],
    "Origin": ["probe"],
    "Spiral": ["spiral"],
    "Turret": ["sector", "turret"],
}


def test_the_released_names_are_all_there():
    released = PUBLIC_NAMES.read_text("utf-8").splitlines()

    assert sorted(set(released) - set(surface())) == []


def shown_properties(struct):
    for prop in struct.properties:
        nested = getattr(prop, "fixed_type", None)
        if nested is not None and getattr(nested.base, "identifier", "") == "PropertyGroup":
            yield from shown_properties(nested)
        elif prop.is_runtime and not prop.is_hidden and not prop.is_readonly:
            yield prop


def test_every_setting_and_operator_has_a_tooltip_and_settings_can_be_overridden():
    kinds = bpy.types.Object, bpy.types.Scene
    groups = [kind.bl_rna.properties["encounter"].fixed_type for kind in kinds]
    settings = [prop for group in groups for prop in shown_properties(group)]
    operators = [getattr(bpy.ops.encounter, name).get_rna_type() for name in dir(bpy.ops.encounter)]

    assert len(settings) > 100
    assert [each.identifier for each in (*settings, *operators) if not each.description] == []
    assert [prop.identifier for prop in settings if not prop.is_overridable] == []


def open_format_1():
    bpy.ops.wm.open_mainfile(filepath=str(FORMAT_1))
    return bpy.data.objects


def assert_plays(objects):
    """The guard walks 2 m/s along X, and the ball starts half on the ice."""
    np.testing.assert_allclose(position_at(objects["Guard"], 25), (-2, 4, 0), atol=1e-4)
    assert evaluated_at(objects["Ball"], 1)["area_ice"] == pytest.approx(math.pi / 8)
    assert evaluated_at(objects["Turret"], 1)["sees_target"] == 1
    missile = min(bpy.data.collections["Spiral Missiles"].objects, key=lambda obj: obj["missile"])
    np.testing.assert_allclose(position_at(missile, 20), (4, 0, 3), atol=1e-4)


def test_format_1_opens_whole():
    objects = open_format_1()
    scene = bpy.context.scene

    assert {obj.name: roles_of(obj) for obj in objects if roles_of(obj)} == ROLES_IN_FORMAT_1
    assert objects["Guard"].encounter.sector.radius == 3
    assert objects["Spiral"].encounter.spiral.count == 2
    assert not objects["Ball"].encounter.footprint.use_collisions
    drags = {surface.name: surface.drag for surface in scene.encounter.surfaces}
    assert drags == {"ice": 0, "mud": 2}
    assert_plays(objects)
    bakes = [
        (kind, owner)
        for kind in BAKE_KINDS.values()
        for owner in ([scene] if kind.scene_wide else scene.objects)
        if has_bake(owner, kind)
    ]
    assert len(bakes) == 9


def test_format_1_plays_without_the_add_on():
    encounter_kit.unregister()

    assert_plays(open_format_1())


def test_format_1_bakes_again_without_orphans_and_clears_to_the_users_keys():
    objects = open_format_1()
    counts = data_counts()
    select()

    for name in ("bake_roll", "bake_overlap", "simulate", "bake_sightings", "bake_flight"):
        getattr(bpy.ops.encounter, name)()
    assert data_counts() == counts
    assert_plays(objects)
    bpy.ops.encounter.clear_bake()

    turn = key_dump(objects["Guard"])[("rotation_euler", 2)][2]
    assert [key[:2] for key in turn] == [(1, 0), (30, 2)] and len(key_dump(objects["Guard"])) == 3
    assert not any(obj.encounter_baked for obj in objects)


@pytest.mark.parametrize("newer", ["scene", "object"])
def test_a_newer_format_gets_a_warning_and_is_not_altered(newer, tmp_path, capfd):
    objects = open_format_1()
    block = bpy.context.scene if newer == "scene" else objects["Spiral"]
    block.encounter.format_version = FORMAT_VERSION + 1
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "newer.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "newer.blend"))
    objects = bpy.data.objects

    def state():
        curve = [tuple(point.co) for point in objects["Spiral"].data.splines[0].bezier_points]
        return curve, data_counts(), [key_dump(obj) for obj in objects]

    before = state()
    assert "newer Encounter Kit" in capfd.readouterr().out
    objects["Target"].location.z += 1
    for name in ("clear_bake", "simulate", "bake_flight", "add_sector"):
        with pytest.raises(RuntimeError, match="newer Encounter Kit"):
            getattr(bpy.ops.encounter, name)()

    assert state() == before
