"""Drives a real Blender window. Methods that let Blender work are generators: `yield from` them."""

import os
import re
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import bpy
import numpy as np
from bpy_extras.view3d_utils import location_3d_to_region_2d
from mathutils import Euler

BUTTON_PIXELS = 17  # a little less than the height of one
CLOSED_AT_FIRST = {}
LAST_FOUND_AT = {}


class Ui:
    actions = 0  # clicks, drags and key presses so far

    def start(self):
        """An empty file, in a maximised viewport."""
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        yield from self.settle()
        with self.in_viewport():
            bpy.ops.screen.screen_full_area()
        # Without a graphics card, the grid and the outlines are half of the cost of a redraw.
        overlay = self.space.overlay
        overlay.show_floor = overlay.show_axis_x = overlay.show_axis_y = False
        overlay.show_ortho_grid = False
        overlay.show_outline_selected = self.space.shading.show_object_outline = False
        yield from self.settle()
        self.mouse = np.array([self.region.x + 300, self.region.y + 300])
        yield from self.move(self.mouse)

    def default_file(self):
        """Blender's default file, in its default layout."""
        bpy.ops.wm.read_homefile(use_factory_startup=True)
        yield from self.settle()
        yield from self.move((self.region.x + 300, self.region.y + 300))
        yield from self.default_panels()

    @property
    def window(self):
        return bpy.context.window_manager.windows[0]

    @property
    def area(self):
        return next(area for area in self.window.screen.areas if area.type == "VIEW_3D")

    @property
    def space(self):
        return self.area.spaces.active

    @property
    def region(self):
        return next(region for region in self.area.regions if region.type == "WINDOW")

    @property
    def sidebar(self):
        return next(region for region in self.area.regions if region.type == "UI")

    def in_viewport(self):
        """`with ui.in_viewport():` around operators. Do not yield inside it."""
        return bpy.context.temp_override(window=self.window, area=self.area, region=self.region)

    def settle(self, steps=3):
        for _ in range(steps):
            yield

    def redraw(self):
        for area in self.window.screen.areas:
            area.tag_redraw()
        yield from self.settle()

    def wait_until(self, condition, seconds=60):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, "waited in vain"
            yield

    def look(self, at=(0, 0, 0), distance=20, tilt=50, turn=0, ortho=False):
        """Aims the view. `tilt` is degrees from straight down, and `turn` about the vertical."""
        view = self.space.region_3d
        view.view_location, view.view_distance = at, distance
        view.view_rotation = Euler(np.radians([tilt, 0, turn])).to_quaternion()
        view.view_perspective = "ORTHO" if ortho else "PERSP"
        yield from self.redraw()

    def show_sidebar(self):
        self.space.show_region_ui = True
        yield from self.redraw()
        self.sidebar.active_panel_category = "Encounter"
        yield from self.redraw()

    def default_panels(self):
        """As a new user has them, whatever an earlier test opened."""
        _register_panels(lambda panel: CLOSED_AT_FIRST[panel])
        yield from self.redraw()

    def open_panels(self, *labels):
        """Opens the tab's panels with these labels, or all of them, and closes the others."""
        panels = _register_panels(lambda panel: labels and panel.bl_label not in labels)
        pages = [panel.pages for label in labels for panel in panels if panel.bl_label == label]
        for page in [*filter(None, pages)][:1]:
            self.turn_to(page[-1].name)
        yield from self.show_sidebar()

    def turn_to(self, job):
        bpy.context.window_manager.encounter_page = job.upper()

    def find_button(self, operator, share=0.3):
        """Where the sidebar shows the operator's button, unscrolled. None if it is out of view.

        It points at each row in turn, this `share` of the way across. `operator` may go on with
        its first arguments, or be the name of a setting.
        """
        bar, manager = self.sidebar, bpy.context.window_manager
        wanted = re.compile(rf"encounter\.{re.escape(operator)}\b")
        yield from self.redraw()
        rows = range(bar.y + bar.height - 70, bar.y, -BUTTON_PIXELS)
        for y in sorted(rows, key=lambda y: y != LAST_FOUND_AT.get(operator)):
            yield from self.move((bar.x + share * bar.width, y))
            yield
            with bpy.context.temp_override(window=self.window, area=self.area, region=bar):
                for copy in (
                    bpy.ops.ui.copy_python_command_button,
                    bpy.ops.ui.copy_data_path_button,
                ):
                    if copy.poll() and copy() and wanted.search(manager.clipboard):
                        LAST_FOUND_AT[operator] = y
                        return self.mouse
        return None

    def click_button(self, operator, share=0.3):
        place = yield from self.find_button(operator, share)
        assert place is not None, f"{operator} is out of view"
        yield from self.click(place)
        yield from self.settle()

    def pixel(self, point):
        """Where a world point, in Blender units, is in the window."""
        spot = location_3d_to_region_2d(self.region, self.space.region_3d, tuple(point))
        return np.array([spot.x + self.region.x, spot.y + self.region.y])

    def event(self, kind, value, **modifiers):
        x, y = (round(float(coordinate)) for coordinate in self.mouse)
        self.actions += value == "PRESS"
        self.window.event_simulate(kind, value, x=x, y=y, **modifiers)
        yield

    def move(self, pixel, **modifiers):
        self.mouse = np.array(pixel)
        yield from self.event("MOUSEMOVE", "NOTHING", **modifiers)

    def press(self, key, **modifiers):
        yield from self.event(key, "PRESS", **modifiers)
        yield from self.event(key, "RELEASE", **modifiers)
        yield

    def type(self, text):
        for letter in text:
            yield from self.event("A", "PRESS", unicode=letter)

    def click(self, pixel):
        yield from self.move(pixel)
        yield from self.press("LEFTMOUSE")

    def drag(self, start, end, release=True):
        """Drags the mouse between two world points."""
        first, last = self.pixel(start), self.pixel(end)
        yield from self.move(first + 1)
        yield from self.move(first)
        yield from self.event("LEFTMOUSE", "PRESS")
        for share in (0.3, 0.7, 1.0):
            yield from self.move(first + (last - first) * share)
        if release:
            yield from self.event("LEFTMOUSE", "RELEASE")
        yield from self.settle()

    def mark_undo(self):
        """Makes the scene as it is the step that the next undo returns to."""
        with self.in_viewport():
            bpy.ops.ed.undo_push(message="Set up")

    def undo(self):
        """Ctrl+Z. Afterwards, look objects up by name again."""
        yield from self.press("Z", ctrl=True)
        yield from self.settle()

    def screenshot(self, name=None):
        """The window as (y, x, 3) from 0 to 1, with y up as in `pixel`.

        With a name, it is also kept in the folder that ENCOUNTER_SCREENSHOTS names.
        """
        yield from self.redraw()
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "shot.png"
            if shutil.which("import"):
                # Blender's own screenshot is black on a virtual screen.
                grab = ["import", "-window", "root", "-quality", "10", f"PNG24:{path}"]
                subprocess.run(grab, check=True)
            else:
                with self.in_viewport():
                    bpy.ops.screen.screenshot(filepath=str(path))
            if name and (kept := os.environ.get("ENCOUNTER_SCREENSHOTS")):
                Path(kept).mkdir(parents=True, exist_ok=True)
                shutil.copy(path, Path(kept) / f"{name}.png")
            image = bpy.data.images.load(str(path))
            pixels = np.empty(len(image.pixels), dtype=np.float32)
            image.pixels.foreach_get(pixels)
            shape = (image.size[1], image.size[0], 4)
            bpy.data.images.remove(image)
        return pixels.reshape(shape)[..., :3]

    def color_at(self, shot, point):
        x, y = np.round(self.pixel(point)).astype(int)
        return shot[y, x]


def _register_panels(is_closed):
    from encounter_kit.blender_addon.registration import ALL_FEATURES

    classes = [cls for feature in ALL_FEATURES for cls in feature.classes]
    panels = [cls for cls in classes if getattr(cls, "bl_category", "") == "Encounter"]
    for panel in reversed(panels):
        bpy.utils.unregister_class(panel)
    for panel in panels:
        options = set(getattr(panel, "bl_options", ()))
        CLOSED_AT_FIRST.setdefault(panel, "DEFAULT_CLOSED" in options)
        closed = is_closed(panel) and "HIDE_HEADER" not in options
        panel.bl_options = options - {"DEFAULT_CLOSED"} | ({"DEFAULT_CLOSED"} if closed else set())
        bpy.utils.register_class(panel)
    return panels


def count_color(shot, color, tolerance=0.08):
    return int((np.abs(shot - np.array(color[:3])).max(axis=-1) <= tolerance).sum())
