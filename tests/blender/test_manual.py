"""The manual's examples run, earlier releases' too, and its links lead somewhere."""

import ast
import re
from collections import Counter

import bpy
import pytest
from checkout import ROOT
from support.manual_examples import PAGES, RELEASES, examples

from encounter_kit.blender_addon.registration import ALL_FEATURES
from encounter_kit.blender_addon.ui.pages import PAGES as SIDEBAR_PAGES

EXAMPLES = examples("python")
OLDER = [page for page in EXAMPLES if page.startswith(tuple(RELEASES))]
TODAYS = {
    f"{page}-{number}": example
    for page in sorted(EXAMPLES.keys() - OLDER)
    for number, example in enumerate(EXAMPLES[page], 1)
}


@pytest.mark.parametrize("name", TODAYS)
def test_each_example_runs_by_itself_from_an_empty_file(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    exec(compile(TODAYS[name], name, "exec"), {})


@pytest.mark.parametrize("page", OLDER)
def test_an_earlier_releases_examples_run_in_order_from_an_empty_file(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}

    for example in EXAMPLES[page]:
        exec(compile(example, page, "exec"), names)


def test_links_and_pictures_exist_and_every_picture_is_used():
    linked = {
        (page.parent / target).resolve()
        for page in PAGES
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    }

    assert {path for path in linked if not path.exists()} == set()
    assert set((ROOT / "docs" / "images").iterdir()) - linked == set()


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_every_link_to_a_section_and_every_help_button_finds_its_heading():
    links = {
        (page.parent / target if target else page, anchor)
        for page in PAGES
        for target, anchor in re.findall(r"\]\(([^):#]*)#([^)]+)", page.read_text("utf-8"))
    }
    classes = [cls for feature in ALL_FEATURES for cls in feature.classes]
    buttons = {getattr(one, "manual", "") for one in (*classes, *SIDEBAR_PAGES)} - {""}
    for name, _, anchor in (button.partition("#") for button in buttons):
        links.add((ROOT / "docs" / f"{name}.md", anchor))

    assert len(buttons) > 20
    assert [(page.name, at) for page, at in links if at not in {"", *anchors(page)}] == []


def labels():
    """Those that are registered, and the strings of the modules that draw panels."""
    classes = [cls for feature in ALL_FEATURES for cls in feature.classes]
    found = {getattr(cls, "bl_label", "") for cls in classes}
    structs = [bpy.types.Object.bl_rna, bpy.types.Scene.bl_rna, bpy.types.WindowManager.bl_rna]
    structs += [getattr(bpy.ops.encounter, name).get_rna_type() for name in dir(bpy.ops.encounter)]
    for struct in structs:
        for prop in (prop for prop in struct.properties if prop.is_runtime):
            found |= {prop.name, *(item.name for item in getattr(prop, "enum_items", ()))}
            if prop.type in ("POINTER", "COLLECTION") and prop.fixed_type not in structs:
                structs.append(prop.fixed_type)
    for source in (path.read_text("utf-8") for path in (ROOT / "blender_addon").rglob("*.py")):
        # Choosing a preset renames its menu.
        if "ui.panels import" in source or "preset_subdir" in source:
            nodes = ast.walk(ast.parse(source))
            found |= {str(node.value) for node in nodes if isinstance(node, ast.Constant)}
    return {label.partition(":")[0].rstrip("…") for label in found}


def test_every_name_in_bold_is_a_label():
    # These two have no buttons, and put the terms that they define in bold.
    pages = [page for page in PAGES if page.stem not in ("architecture", "rules")]
    bold = re.findall(r"\*\*(.+?)\*\*", "".join(page.read_text("utf-8") for page in pages), re.S)

    assert len(bold) > 100
    assert set(bold) - labels() == set()


def test_no_example_is_of_a_kind_that_no_test_runs():
    blocks = Counter(
        (page.name, language)
        for page in PAGES
        for language in re.findall(r"^ *```(\w*)\n.*?```", page.read_text("utf-8"), re.M | re.S)
        if language not in ("python", "text")
    )

    assert blocks == {
        ("README.md", "sh"): 1,  # demo/test_script.py and .ci/run
        ("scripting.md", "sh"): 1,  # packaging/test_command_line.py
        ("engine.md", "csharp"): 1,  # runtime/test_csharp.py
        ("engine.md", "sh"): 1,  # runtime/test_manual_scripts.py, as the next
        ("engine.md", "gdscript"): 2,
        ("job-godot.md", "gdscript"): 3,  # also runtime/test_godot_game.py and test_godot_play.py
    }
