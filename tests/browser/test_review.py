"""The review, opened from disk in a real browser."""

import math
import os
import shutil

import bpy
import numpy as np
import pytest
from support.levels_scenes import guard, slab
from support.review_levels import unused_key
from support.scenes import animate, empty, select

playwright = pytest.importorskip("playwright.sync_api")
BROWSER = os.environ.get("CHROMIUM") or shutil.which("chromium")
pytestmark = pytest.mark.skipif(not BROWSER, reason="CHROMIUM is not set, nor chromium on PATH")

NAME = "</script><b>"
KEY = "<img src=x onerror=alert(1)>"
SCENE = "</title><i>\"Wing' & <!--"
START, GOAL = (-7, -4), (7, -4)
CENTRE = """node => {
    const box = node.getBoundingClientRect();
    return [box.x + box.width / 2 + scrollX, box.y + box.height / 2 + scrollY];
}"""
IS_FILLED = """(nodes, [x, y]) => nodes.some(node => node.isPointInFill(
    new DOMPoint(x - scrollX, y - scrollY).matrixTransform(node.getScreenCTM().inverse())))"""


def build_yard():
    """A guard walks east at 1 m/s, looking north past a wall. An eye watches the only way on."""
    scene = bpy.context.scene
    scene.name = SCENE
    slab("Floor", (-8, -5, -0.2), (8, 5, 0)), slab("Wall", (-1, 2, 0), (1, 2.2, 3))
    walker = guard((-4, 0, 0), math.pi / 2, NAME, radius=4.5, angle=1.0)
    animate(walker, "location", {1: (-4, 0, 0), 193: (4, 0, 0)})
    slab("Fence", (4.9, -3, 0), (5.1, 5, 3))
    eye = guard((5, -5.5, 0), math.pi / 2, "Eye", radius=4, angle=1.0, eye_height=1.0)
    scene.cursor.location = (-3, -4.5, 1)
    select(eye)
    bpy.ops.encounter.add_switch()
    bpy.context.object.name = "Lever"
    unused_key(KEY, (-6, 3, 1))
    scene.encounter.route_start = empty("Start", (*START, 0))
    scene.encounter.route_goal = empty("Goal", (*GOAL, 0))


@pytest.fixture
def page(tmp_path):
    build_yard()
    bpy.ops.encounter.save_review(filepath=str(path := tmp_path / "review.html"))
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=BROWSER)
        page, heard = browser.new_page(offline=True), []
        page.set_default_timeout(20_000)
        for event in ("pageerror", "console", "dialog"):
            page.on(event, lambda what: heard.append(str(what)))
        page.on("request", lambda request: heard.append(request.url))
        page.goto(path.as_uri())
        yield page
        browser.close()
    assert heard == [path.as_uri()]


def layer(page, name):
    return page.locator(f'[id="s1.{name}"]')


class Ground:
    """Between the level and the page, by the dots at the route's two ends."""

    def __init__(self, page):
        dots = layer(page, "route").locator("circle").all()[-2:]
        self.page, (self.start, goal) = page, np.array([dot.evaluate(CENTRE) for dot in dots])
        self.scale = np.array([1, -1]) * (goal - self.start)[0] / (GOAL[0] - START[0])

    def place_of(self, locator):
        return START + (locator.evaluate(CENTRE) - self.start) / self.scale

    def is_watched(self, *place):
        fills = layer(self.page, "sectors").locator('path[stroke="none"]')
        pixel = self.start + (np.array(place) - START) * self.scale
        return fills.evaluate_all(IS_FILLED, pixel.tolist())


def test_the_slider_moves_the_guards_their_sectors_and_the_player_and_names_stay_text(page):
    assert page.title() == page.locator("h1").inner_text() == SCENE
    assert KEY in page.locator("#findings").inner_text()
    assert page.locator("img, i, svg b, aside b").count() == 0
    ground, slider = Ground(page), page.get_by_label("Time")
    walker = layer(page, "guards").locator("g", has_text=NAME).locator("circle")
    player = layer(page, "player").locator("circle")
    np.testing.assert_allclose(ground.place_of(player), START, atol=0.03)
    assert ground.is_watched(5, -4)

    for time, x in ((0, -4), (4, 0), (7, 3)):
        slider.fill(str(time))
        np.testing.assert_allclose(ground.place_of(walker), (x, 0), atol=0.03)
        assert ground.is_watched(x, 1.9) and ground.is_watched(x, 3) == (x != 0)
        assert not any(ground.is_watched(*at) for at in ((x, -1), (x + 1.2, 1.9), (x, 4.7)))

    page.get_by_role("button", name="Press Lever").click()
    assert math.dist(ground.place_of(player), (-3, -4.5)) < 1.3
    assert layer(page, "guards").get_by_text("Eye (off)").count() == 1
    assert not ground.is_watched(5, -4)
    page.get_by_role("button", name="Reach Goal").click()
    np.testing.assert_allclose(ground.place_of(player), GOAL, atol=0.03)

    slider.fill("7.5")
    page.get_by_role("button", name="Play").click()
    playwright.expect(page.locator("output")).to_have_text("8.0 s")


def test_layers_switch_and_it_fits_a_phone_and_prints(page):
    for label, name in (("Sectors", "sectors"), ("Route", "route"), ("Findings", "findings")):
        assert layer(page, name).is_visible()
        page.get_by_label(label).uncheck()
        assert not layer(page, name).is_visible()
        page.get_by_label(label).check()
    for label, shown in (("Time seen", [True, False]), ("Walk time", [False, True])):
        page.get_by_label("Map").select_option(label=label)
        assert [layer(page, name).is_visible() for name in ("exposure", "walk_time")] == shown
        assert label in page.locator("figcaption").inner_text()
    page.locator("#findings button", has_text=KEY).click()
    pin = Ground(page).place_of(page.locator(".chosen text"))
    np.testing.assert_allclose(pin, (-6, 3), atol=0.1)

    page.set_viewport_size({"width": 360, "height": 700})
    widths = []
    for _ in range(2):
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        widths.append(page.locator(".sheet svg").bounding_box()["width"])
        page.get_by_role("button", name="Zoom").click()
    assert 320 < widths[0] <= 360 and widths[1] > 800

    page.emulate_media(media="print")
    assert page.locator("#walkthrough").is_visible() and not page.locator("#time").is_visible()
    assert page.locator(".sheet svg").is_visible()
    assert 1 <= page.pdf(format="A4").count(b"/Type /Page\n") <= 2
