"""The command line, called as Blender calls it. tests/packaging runs it in a real Blender."""

import json
import re
from pathlib import Path
from xml.etree import ElementTree

import bpy
import pytest
from support.levels_scenes import guard, slab
from support.review_levels import open_corridor, save, unused_key, walled_corridor, watched_corridor
from support.scenes import data_counts, empty

from encounter_kit.blender_addon.review.command import main


@pytest.fixture
def check(capfd):
    def run(*arguments):
        status, console = main(["check", *map(str, arguments)]), "".join(capfd.readouterr())
        assert "Traceback" not in console, console
        return status, console

    return run


def cases(path):
    return {
        (Path(case.get("classname")).name, Path(case.get("name")).name): case[0]
        for case in ElementTree.parse(path).iter("testcase")
    }


def test_the_least_margin_decides(check, tmp_path):
    watched_corridor()
    level = save(tmp_path / "level.blend")

    # A gap of 3 s, less the crossing, is shared between early and late.
    assert check(level, "--min-margin", "1")[0] == 0
    status, console = check(level, "--min-margin", "1.5")
    assert status == 1 and re.search(r"FAIL .* is 1\.[0-4]\d s, under the 1\.5 s wanted", console)


def test_a_route_that_is_spotted_fails_if_that_loses_or_a_margin_is_wanted(check, tmp_path):
    guard((7, 0, 0), heading=3.14, radius=20)
    stored = open_corridor()
    level = save(tmp_path / "level.blend")
    stored.lose_on = "SPOTTED"
    losing = save(tmp_path / "losing.blend")

    assert [check(level)[0], check(level, "--min-margin", "0")[0]] == [0, 1]
    status, console = check(losing)
    assert status == 1 and "spotted by 'Guard', and that loses it" in console


def test_other_findings_are_printed_and_fail_only_a_strict_check(check, tmp_path):
    open_corridor(), unused_key("Card\n::error::<&>", (0, 0, 1))
    level = save(tmp_path / "level.blend")

    status, console = check(level, "--junit", tmp_path / "out.xml")

    assert status == 0 and "UNUSED: " in console and "Card ::error::<&>" in console
    assert "Card ::error::<&>" in cases(tmp_path / "out.xml")["level.blend", "Scene"].text
    assert check(level, "--strict")[0] == 1


def test_every_file_and_every_scene_with_a_mission_is_reported(check, tmp_path):
    props = save(tmp_path / "props.blend")
    walled_corridor()
    for name in ("../Wing", "Menu"):
        bpy.data.scenes.new(name)
    bpy.context.window.scene = bpy.data.scenes["../Wing"]
    open_corridor()
    bpy.context.window.scene = bpy.data.scenes["Menu"]
    level, twin = save(tmp_path / "level.blend"), save(tmp_path / "old" / "level.blend")
    (tmp_path / "text.blend").write_text("version 1 of a pointer to a large file")
    (tmp_path / "cut.blend").write_bytes(Path(level).read_bytes()[:3000])
    unread = [tmp_path / name for name in ("text.blend", "cut.blend", "none.blend", "old")]
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    out = tmp_path / "out"

    status, console = check(*unread, props, level, twin, "--junit", out / "a.xml", "--review", out)

    assert status == 1 and "2 passed, 7 failed" in console
    assert {key: case.tag for key, case in cases(out / "a.xml").items()} == {
        **{(path.name, path.name): "error" for path in unread},
        ("props.blend", "props.blend"): "failure",
        ("level.blend", "Scene"): "failure",
        ("level.blend", "Wing"): "system-out",
    }
    totals = ElementTree.parse(out / "a.xml").getroot().attrib
    assert [totals[name] for name in ("tests", "failures", "errors")] == ["9", "3", "4"]
    assert "'Wall'" in cases(out / "a.xml")["level.blend", "Scene"].text
    pages = {path.stem: path.read_text("utf-8") for path in out.glob("*.html")}
    assert {name: "Cannot be won" in page for name, page in pages.items()} == {
        "level-Scene": True,
        "level-Scene-2": True,
        "level-_Wing": False,
        "level-_Wing-2": False,
    }
    after = (path for path in tmp_path.rglob("*") if path.is_file() and path.parent != out)
    assert {path: path.read_bytes() for path in after} == before


def test_no_script_in_a_file_runs_even_if_blender_is_set_to_run_them(check, tmp_path):
    open_corridor()
    touch = f"open({str(tmp_path / 'ran')!r}, 'w').close()"
    script = bpy.data.texts.new("start.py")
    script.write(touch)
    script.use_module = True
    level, paths = save(tmp_path / "level.blend"), bpy.context.preferences.filepaths
    paths.use_scripts_auto_execute = True
    try:
        status, console = check(level)
        assert status == 0 and "scripts were not run" in console
        assert not (tmp_path / "ran").exists()
        bpy.ops.wm.open_mainfile(filepath=level, use_scripts=True)
        assert (tmp_path / "ran").exists()
    finally:
        paths.use_scripts_auto_execute = False
        bpy.ops.wm.open_mainfile(filepath=level, use_scripts=False)


def test_a_level_that_has_lost_a_library_or_its_goal_or_is_too_new_fails(scene, check, tmp_path):
    wall = slab("Wall", (0, -1, 0), (0.2, 1, 3))
    library = save(tmp_path / "walls.blend")
    bpy.data.objects.remove(wall)
    stored = open_corridor()
    bpy.ops.encounter.find_route()
    goal, stored.route_goal = stored.route_goal, None
    aimless = save(tmp_path / "aimless.blend")
    stored.route_goal, known, stored.format_version = goal, stored.format_version, 99
    newer = save(tmp_path / "newer.blend")
    stored.format_version = known
    with bpy.data.libraries.load(library, link=True) as (_, linked):
        linked.objects = ["Wall"]
    scene.collection.objects.link(linked.objects[0])
    level = save(tmp_path / "level.blend")
    Path(library).unlink()

    status, console = check(level, aimless, newer)

    assert status == 1 and "0 passed, 3 failed" in console
    for reason in ("'Wall' is missing", "'Scene': There is no goal", "'Scene': 'Scene' was saved"):
        assert reason in console


@pytest.mark.parametrize(
    "wrong",
    [
        ("--junit", "LEVEL"),
        ("--review", "LEVEL"),
        *(("--min-margin", text) for text in ("nan", "-1", "0,5", "6")),
    ],
)
def test_a_wrong_argument_is_refused_before_anything_is_written(check, tmp_path, wrong):
    (level := tmp_path / "level.blend").write_text("mine")

    status, console = check(*(level if one == "LEVEL" else one for one in wrong), level)

    assert status == 2 and "give " in console and level.read_text() == "mine"


def test_a_review_changes_nothing_and_is_the_same_on_any_frame(scene, tmp_path):
    watched_corridor()
    pages = []
    for frame in (1, 150):
        scene.frame_set(frame)
        before = data_counts()
        bpy.ops.encounter.save_review(filepath=str(tmp_path / "review"))
        assert (data_counts(), scene.frame_current) == (before, frame)
        pages.append((tmp_path / "review.html").read_text("utf-8"))

    assert pages[0] == pages[1]
    timeline = json.loads(re.search('id="timeline">(.*)</script>', pages[0])[1])
    assert len(timeline["sectors"]) == 2 and timeline["stops"] > 8 / timeline["step"]


def test_a_review_shows_the_distinct_routes_that_are_asked_for(scene, tmp_path):
    slab("Floor", (-5, -4, -0.2), (5, 4, 0))
    for south, north in ((-4, -3), (-2, 2), (3, 4)):
        slab("Wall", (0, south, 0), (0.2, north, 3))
    stored = scene.encounter
    stored.route_start, stored.route_goal = empty("Start", (-4, 1, 0)), empty("Goal", (4, 1, 0))
    stored.route_count = 4

    bpy.ops.encounter.save_review(filepath=str(path := tmp_path / "review.html"))

    page = path.read_text("utf-8")
    assert re.findall(r"<dt>Route (\d)", page) == ["1", "2"] and 's1.other-routes"><path' in page


def test_a_review_says_what_it_lacks_and_without_a_floor_leaves_the_earlier_one(tmp_path):
    (path := tmp_path / "review.html").write_text("earlier")
    with pytest.raises(RuntimeError, match="no floor"):
        bpy.ops.encounter.save_review(filepath=str(path))
    assert path.read_text() == "earlier"

    slab("Floor", (-2, -2, -0.2), (2, 2, 0))
    bpy.ops.encounter.save_review(filepath=str(path))

    page = path.read_text("utf-8")
    assert "The level was not checked. There is nowhere to start from" in page
    assert "Visible area" in page and "Time seen" not in page and "<h2>Findings" not in page
