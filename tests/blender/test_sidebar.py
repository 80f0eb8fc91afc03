"""Which page the sidebar shows, and its links to the manual in the zip."""

import posixpath
import re
import webbrowser
import zipfile
from types import SimpleNamespace
from urllib.parse import urlsplit

import bpy
import pytest
from build import build
from checkout import ROOT
from support.scenes import cube, empty, select

from encounter_kit.blender_addon.registration import ALL_FEATURES
from encounter_kit.blender_addon.shell.menus import GUARD_ROLES
from encounter_kit.blender_addon.ui.pages import PAGES
from encounter_kit.blender_addon.ui.panels import EncounterPanel

ops = bpy.ops.encounter
needs_manual = pytest.mark.skipif(
    not (ROOT / "manual").is_dir(), reason="scripts/build.py has not written the manual"
)


def test_the_page_follows_the_selection_only_when_it_has_to():
    manager, wall = bpy.context.window_manager, cube("Wall")
    ops.add_guard()
    guard = bpy.context.object
    assert manager.encounter_page == "PLAY"
    ops.add_spiral(launcher=empty("A").name, target=empty("B", (5, 0, 0)).name)
    spiral = bpy.context.object

    seen = [manager.encounter_page]
    for chosen, obj in (("STEALTH", guard), (None, wall), (None, spiral), ("ENGINE", guard)):
        manager.encounter_page = chosen or manager.encounter_page
        select(obj)
        seen.append(manager.encounter_page)

    assert seen == ["MISSILES", "STEALTH", "STEALTH", "MISSILES", "ENGINE"]


def test_every_add_button_is_on_some_page():
    in_menu = {name for feature in ALL_FEATURES for name, _ in feature.add_menu}
    names = [name for page in PAGES for name in page.buttons]
    names += ["draw_room", "add_room", *(f"add_{role}" for role in GUARD_ROLES)]

    assert {f"encounter.{name}" for name in names} == in_menu


@needs_manual
def test_every_link_of_the_panels_and_the_manual_leads_to_a_place_in_the_zip(tmp_path):
    classes = [cls for feature in ALL_FEATURES for cls in feature.classes]
    panels = [cls for cls in classes if issubclass(cls, EncounterPanel)]
    # The tab's own panel links to the manual of the page that it shows.
    tops = [cls for cls in panels if cls.bl_order and not hasattr(cls, "bl_parent_id")]
    links = [re.sub("(#|$)", r".html\1", one.manual, count=1) for one in (*tops, *PAGES)]
    with zipfile.ZipFile(build(tmp_path)) as zipped:
        names = set(zipped.namelist())
        pages = {name: zipped.read(name).decode() for name in names if name.endswith(".html")}
    for name, text in pages.items():
        found = re.findall('(?:href|src)="([^"]+)"', text)
        links += [posixpath.basename(name) * link.startswith("#") + link for link in found]

    def is_there(link):
        target = posixpath.normpath(f"manual/{link.path}")
        if link.fragment:
            return f'id="{link.fragment}"' in pages.get(target, "")
        return any(name == target or name.startswith(f"{target}/") for name in names)

    assert len(links) > 100
    assert [link for link in links if not is_there(urlsplit(link))] == []


@needs_manual
def test_the_manual_button_opens_a_file_in_the_browser():
    opened = []
    browser = SimpleNamespace(open=lambda url, *_: opened.append(url) or True)
    webbrowser.register("noting", None, browser, preferred=True)

    bpy.ops.wm.encounter_manual(page="stealth#route")

    assert opened == [(ROOT / "manual" / "stealth.html").as_uri() + "#route"]
