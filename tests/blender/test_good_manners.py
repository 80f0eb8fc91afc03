"""What the extensions platform, and users of other languages, expect of an add-on."""

import re
import tomllib

import bpy
import pytest
from checkout import ROOT

from encounter_kit.blender_addon.ui.translation import TRANSLATION_CONTEXT

MANIFEST = tomllib.loads((ROOT / "blender_manifest.toml").read_text("utf-8"))
SOURCES = {
    path.relative_to(ROOT).as_posix(): path.read_text("utf-8")
    for folder in ("blender_addon", "core")
    for path in (ROOT / folder).rglob("*.py")
}


def files_with(pattern):
    return [name for name, text in SOURCES.items() if re.search(pattern, text, re.MULTILINE)]


def registered(*bases):
    found = list(bases)
    for cls in found:
        found += cls.__subclasses__()
    ours = {cls for cls in found if cls.__module__.startswith("encounter_kit")}
    return [cls for cls in ours if "bl_rna" in vars(cls) and cls.is_registered]


def operator_type(cls):
    group, name = cls.bl_idname.split(".")
    return getattr(getattr(bpy.ops, group), name).get_rna_type()


def own_properties():
    types = bpy.types
    structs = [cls.bl_rna for cls in registered(types.PropertyGroup, types.AddonPreferences)]
    # Blender's preset base brings arguments of its own.
    structs += [
        operator_type(cls)
        for cls in registered(types.Operator)
        if "preset_add" not in cls.bl_idname
    ]
    found = [prop for struct in structs for prop in struct.properties]
    for owner in (types.Object, types.Scene, types.Action, types.WindowManager):
        found += [prop for prop in owner.bl_rna.properties if "encounter" in prop.identifier]
    return [prop for prop in found if prop.is_runtime]


def test_every_label_has_our_translation_context():
    contexts = [
        cls.bl_rna.translation_context for cls in registered(bpy.types.Panel, bpy.types.Menu)
    ]
    contexts += [operator_type(cls).translation_context for cls in registered(bpy.types.Operator)]
    properties = own_properties()

    assert set(contexts) == {TRANSLATION_CONTEXT} and len(contexts) > 60
    assert [p.identifier for p in properties if p.translation_context != TRANSLATION_CONTEXT] == []
    assert len(properties) > 200


def test_no_field_with_a_unit_rounds_off_the_half_of_a_large_value():
    measures = [p for p in own_properties() if p.type == "FLOAT" and p.unit != "NONE"]
    for prop in measures:
        shown = bpy.utils.units.to_string("METRIC", "LENGTH", 120.5, precision=prop.precision)
        assert shown == "120.5 m", prop.identifier
    assert len(measures) > 50


def test_every_panel_that_a_message_or_the_manual_sends_the_user_to_exists():
    pages = [path.read_text("utf-8") for path in (ROOT / "docs").glob("*.md")]
    text = "\n".join([*SOURCES.values(), *pages]).replace("**", "")
    named = set(re.findall(r"\b[Tt]he ([A-Z][\w']+(?: [A-Z]\w+)?) panel", text))

    assert len(named) > 10
    assert named <= {panel.bl_label for panel in registered(bpy.types.Panel)}


def test_all_drawing_goes_through_layout_of():
    assert files_with(r"\w(?<!core)\.layout\b") == ["blender_addon/ui/translation.py"]
    assert set(files_with("def draw_item")) <= set(files_with(r"OwnLayout\(layout\)"))


@pytest.mark.filterwarnings("error")
def test_a_relative_path_gives_no_warning(tmp_path, capfd):
    bpy.ops.encounter.add_probe()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "level.blend"))

    bpy.ops.encounter.export(filepath="//level.json")

    assert (tmp_path / "level.json").exists() and "arning" not in "".join(capfd.readouterr())
    paths = [prop for prop in own_properties() if prop.subtype in ("FILE_PATH", "DIR_PATH")]
    assert paths and all(getattr(p, "is_path_supports_blend_relative", True) for p in paths)


def test_the_manifest_asks_for_what_the_code_uses_and_names_both_licences():
    assert files_with(r"\.clipboard\b") and set(MANIFEST["permissions"]) == {"files", "clipboard"}
    assert not files_with(r"^\s*(import|from) (socket|urllib|http|requests)\b")
    assert MANIFEST["license"] == ["SPDX:GPL-3.0-or-later", "SPDX:MIT"]
    assert (ROOT / "runtime" / "LICENSE").read_text("utf-8").startswith("MIT License")


def test_the_code_does_nothing_that_the_platform_forbids():
    assert not files_with(r"(?<![\w.])(eval|exec)\(|sys\.(path|modules)\b|\bbl_info\b")
    assert not files_with(r"^\s*(import|from) (threading|multiprocessing|pip|ensurepip)\b")
