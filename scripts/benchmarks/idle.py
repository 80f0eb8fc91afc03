"""Playback of a scene that does not use the add-on, with it enabled and with it disabled."""

import statistics
import time

import bpy
from support.scenes import animate, cube

import encounter_kit

ROUNDS, FRAMES = 41, 100


def play() -> float:
    scene = bpy.context.scene
    started = time.process_time()
    for frame in range(1, FRAMES + 1):
        scene.frame_set(frame)
    return (time.process_time() - started) / FRAMES


def main() -> None:
    print("animated objects   disabled    enabled   added (median of paired rounds)")
    for count in (20, 200, 2000):
        bpy.ops.wm.read_homefile(use_empty=True)
        for index in range(count):
            animate(cube(), "location", {1: (index, 0, 0), FRAMES: (index, 9, 0)})
        pairs = []
        for _ in range(ROUNDS):
            encounter_kit.unregister()
            play()
            disabled = play()
            encounter_kit.register()
            play()
            pairs.append((disabled, play()))
        off, on = (statistics.median(times) * 1000 for times in zip(*pairs, strict=True))
        added = statistics.median(enabled / disabled - 1 for disabled, enabled in pairs)
        print(f"{count:16} {off:7.3f} ms {on:7.3f} ms {added:+7.1%}")
