"""The manual's review, of the heist. Needs the bpy 4.5 wheel, Playwright and chromium."""

import shutil
import sys
import tempfile
from pathlib import Path

import bpy
from checkout import ROOT, leave, use_checkout
from playwright.sync_api import sync_playwright

sys.path.append(str(ROOT / "tests"))
IMAGES = ROOT / "docs" / "images"


def main(folder: Path) -> None:
    from support.heist import build_heist, lock_heist

    import encounter_kit

    encounter_kit.register()
    bpy.ops.wm.read_homefile(use_empty=True)
    build_heist()
    lock_heist()
    bpy.context.scene.name = "Heist"
    bpy.context.scene.encounter.route_count = 3
    bpy.ops.encounter.save_review(filepath=str(folder / "review.html"))
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1400, "height": 1170})
        page.goto((folder / "review.html").as_uri())
        page.get_by_label("Time").fill("9")
        page.get_by_label("Time").blur()
        page.screenshot(path=IMAGES / "review.jpg", quality=85)


if __name__ == "__main__":
    use_checkout()
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
    leave()
