"""Renders the manual's pictures of the looks, a launch and a fly-through. Needs the 4.5 wheel."""

from pathlib import Path
from typing import Any

import bpy
from picture_studio import add_spiral, aim, box, empty_file, paint, render, run
from volley_pictures import build_city, build_mech

LAUNCHER, TARGET = (-5, 0, 1.5), (5, 0, 1.6)
SWIRL = {"count": 4, "stagger": 8, "radius": 0.8, "turns": 1.2, "wander": 0.7, "size": 0.6}
LOB = {"count": 12, "stagger": 3, "hit_frame": 17, "gravity": 22, "hit_spread": 0.9, "size": 0.95}
BURST = {"count": 16, "stagger": 2, "hit_frame": 13, "hit_spread": 1.0, "size": 0.6}
# By look: a preset, changes to it, and the frame.
LOOKS: dict[str, tuple[str, dict[str, object], int]] = {
    "ROCKET": ("Swarm", SWIRL | {"timing_variation": 0.0}, 54),
    "MAGIC": ("Swarm", SWIRL | {"timing_variation": 0.0}, 53),
    "ARROW": ("Straight", LOB, 34),
    "TRACER": ("Straight", BURST, 26),
}
LAUNCH = {"count": 9, "use_eject": True, "use_facing": True, "launcher_axis": "TRACK_Z"}
LAUNCH |= {"stagger": 3, "timing_variation": 0.0, "fan_out": 0.5, "hit_frame": 66, "size": 1.6}
LAUNCH |= {"eject_distance": 6, "hang_time": 0.5, "trail_width": 0.25, "wander": 1.5}
FLY_THROUGH = (12, 40, 66)  # frames


def render_looks(folder: Path) -> None:
    for look, (preset, changes, frame) in LOOKS.items():
        scene, dark = empty_file(), paint((0.03, 0.04, 0.07))
        box("Ground", (0, 0, -1), (9000, 9000, 2), dark)
        for x, y, z in (LAUNCHER, TARGET):
            box("Post", (x, y, z / 2 - 0.3), (0.2, 0.2, z - 0.2), dark)
        launcher = box("Launcher", LAUNCHER, (0.6, 0.6, 0.6), paint((0.75, 0.3, 0.03)))
        target = box("Target", TARGET, (0.4, 1.5, 1.5), paint((0.3, 0.32, 0.38)))
        add_spiral(launcher, target, preset, changes | {"look": look})
        aim(scene.camera, (-2.4, -7.5, 2.9), (2.4, 0, 1.85), 36)
        render(scene, frame, (880, 440), folder / f"look-{look.lower()}.jpg")


def render_launch(folder: Path) -> None:
    scene = empty_file()
    build_city()
    mech, pods = build_mech()
    target = box("Target", (30, 0, 18), (2, 2, 2), paint((0.65, 0.03, 0.02)))
    add_spiral(mech, target, "Swarm", {"muzzles": pods, **LAUNCH})
    aim(scene.camera, (-10, -27, 7), (-14, 0, 9.5), 35)
    render(scene, 33, (880, 440), folder / "launch.jpg")


def render_fly_through(folder: Path) -> None:
    scene = empty_file()
    build_city()
    mech, _ = build_mech()
    camera: Any = scene.camera
    camera.location, camera.data.lens = (26, -30, 20), 30
    bpy.ops.object.empty_add(location=(-13, 6, 6))
    changes = {"flyer": camera, "look_at": mech, "radius": 7.0, "turns": 0.7, "hit_frame": 72}
    add_spiral(camera, bpy.context.object, "Double Helix", changes | {"count": 1})
    for number, frame in enumerate(FLY_THROUGH, 1):
        render(scene, frame, (560, 350), folder / f"fly-through-{number}.jpg")


def render_all(folder: Path) -> None:
    for renders in (render_looks, render_launch, render_fly_through):
        renders(folder)


if __name__ == "__main__":
    run(render_all, __doc__)
