"""The manual's examples run, earlier releases' too, and its links lead somewhere."""

import re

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
