"""Playback of a scene that does not use the add-on, with it enabled and with it disabled.

Frames are stepped without drawing here, and with it in the windowed Blender that BLENDER names.
"""

import contextlib
import io
import os
import statistics
import subprocess
import time

import bpy
from checkout import ROOT
from support.scenes import animate, cube

import encounter_kit

ROUNDS = 41
SECONDS_A_ROUND = 0.25
LAST_FRAME = 100

IN_WINDOW = f"""
import sys, bpy
sys.path.append({str(ROOT / "scripts")!r})
import benchmark
bpy.context.preferences.view.show_splash = False
bpy.app.timers.register(lambda: benchmark.run_here("idle"), first_interval=1)
"""


def seconds_a_frame(frames: int) -> float:
    scene = bpy.context.scene
    started = time.process_time()
    for frame in range(frames):
        scene.frame_set(1 + frame % LAST_FRAME)
        if not bpy.app.background:
            with contextlib.redirect_stdout(io.StringIO()):
                bpy.ops.wm.redraw_timer(type="DRAW_SWAP", iterations=1)
    return (time.process_time() - started) / frames


def compare(objects: int) -> None:
    scene = bpy.context.scene
    for index in range(len(scene.objects), objects):
        animate(cube(), "location", {1: (index, 0, 0), LAST_FRAME: (index, 9, 0)})
    seconds_a_frame(2)
    frames = max(2, round(SECONDS_A_ROUND / seconds_a_frame(4)))
    pairs = []
    for _ in range(ROUNDS):
        pair = []
        for switch in (encounter_kit.unregister, encounter_kit.register):
            switch()
            seconds_a_frame(2)
            pair.append(seconds_a_frame(frames))
        pairs.append(pair)
    off, on = (statistics.median(times) * 1000 for times in zip(*pairs, strict=True))
    added = statistics.median(enabled / disabled - 1 for disabled, enabled in pairs)
    kind = "not drawn" if bpy.app.background else "drawn"
    print(f"{kind:10}{objects:8} {off:8.3f} ms {on:8.3f} ms {added:+7.1%}", flush=True)


def main() -> None:
    bpy.data.batch_remove(bpy.data.objects)
    if not bpy.app.background:
        window = bpy.context.window_manager.windows[0]
        area = next(area for area in window.screen.areas if area.type == "VIEW_3D")
        with bpy.context.temp_override(window=window, area=area, region=area.regions[-1]):
            for objects in (20, 200):
                compare(objects)
        return
    print("           objects    disabled     enabled   added (median of paired rounds)")
    for objects in (20, 200, 2000):
        compare(objects)
    if blender := os.environ.get("BLENDER"):
        window_size = ("--window-geometry", "0", "0", "800", "500")
        subprocess.run([blender, "--factory-startup", *window_size, "--python-expr", IN_WINDOW])
