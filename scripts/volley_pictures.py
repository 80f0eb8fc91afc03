"""Makes the shot of docs/job-shot.md by its steps, and renders it. Needs the bpy 4.5 wheel."""

import itertools
import math
import random
from pathlib import Path
from typing import Any

import bpy
from picture_studio import add_spiral, aim, box, empty_file, paint, render, run

# The jet's frames, places and banking.
DODGE = (
    (1, (18, 34, 17), 0.0),
    (30, (24, 14, 13), -0.5),
    (50, (27, 0, 19), 0.7),
    (72, (33, -14, 15), -0.7),
    (110, (46, -44, 22), 0.3),
)
SETTINGS = {
    "count": 24,
    "radius": 9.0,
    "turns": 0.6,
    "ramp": 0.75,
    "arc_height": 3.0,
    "use_facing": True,
    "launcher_axis": "TRACK_Z",
    "misses": 0.35,
    "acceleration": 0.1,
    "stagger": 0.5,
    "fan_out": math.radians(35),
    "wander": 2.5,
    "radius_variation": 0.6,
    "size": 1.5,
    "trail_width": 0.45,
    "trail_life": 3.0,
    "impact_size": 3.2,
}
WIDE = (57, (25, -39, 9), (7.5, 0, 16.5), 22)  # a frame, the camera's place, its aim and its lens


def build_city() -> None:
    concrete, sizes = paint((0.035, 0.045, 0.075), windows=True), random.Random(4)
    box("Ground", (0, 0, -41), (9000, 9000, 2), paint((0.015, 0.02, 0.03)))
    box("Roof", (-23, 0, -20), (15, 15, 40), concrete)
    block = box("Block", (0, 0, -60), (12, 12, 40), concrete)
    for x, y in itertools.product(range(-420, 421, 28), repeat=2):
        twin = block.copy()
        rise = sizes.random() ** 3 * min(26 + math.hypot(x, y) / 12, 48)
        twin.location = (x + sizes.uniform(-5, 5), y + sizes.uniform(-5, 5), rise - 54)
        twin.scale.xy = sizes.uniform(0.8, 1.7), sizes.uniform(0.8, 1.7)
        block.users_collection[0].objects.link(twin)


def build_mech() -> tuple[Any, Any]:
    """Its body, and a collection of two empties whose Z axes point out of its pods."""
    armor, dark = paint((0.75, 0.3, 0.03)), paint((0.03, 0.035, 0.05))
    mech = box("Mech", (-22, 0, 5.2), (2.8, 3.2, 2.4), armor)
    box("Visor", (1.3, 0, 0.3), (0.9, 2, 0.7), dark, mech)
    box("Hips", (0, 0, -1.5), (1.6, 2.6, 0.9), dark, mech)
    pods = bpy.data.collections.new("Pods")
    mech.users_collection[0].children.link(pods)
    for side in (-1, 1):
        box("Thigh", (0.4, 1.6 * side, -2.3), (1.2, 0.9, 2.2), armor, mech).rotation_euler.y = -0.5
        box("Shin", (0.4, 1.6 * side, -4), (0.8, 0.7, 2.2), dark, mech).rotation_euler.y = 0.5
        box("Foot", (0.3, 1.6 * side, -5), (2.4, 1.2, 0.5), armor, mech)
        pod = box("Pod", (0, 2.6 * side, 1.3), (1.7, 1.7, 2.8), dark, mech)
        pod.rotation_euler = (-0.45 * side, 0.9, 0)
        muzzle = bpy.data.objects.new("Muzzle", None)
        muzzle.parent, muzzle.location = pod, (0, 0, 1.5)
        pods.objects.link(muzzle)
    return mech, pods


def build_jet() -> Any:
    """With its nose along -Y."""
    hull, trim = paint((0.75, 0.76, 0.8)), paint((0.65, 0.03, 0.02))
    jet = box("Jet", (0, 0, 0), (1.3, 7.5, 0.9), hull)
    canopy = box("Canopy", (0, -1.3, 0.4), (0.7, 2.4, 0.6), paint((0.01, 0.03, 0.06)), jet)
    for part, narrowing in ((jet, 0.12), (canopy, 0.4)):
        for vertex in part.data.vertices:
            if vertex.co.y < 0:
                vertex.co.xz *= narrowing
    for side in (-1, 1):
        box("Engine", (0.6 * side, 2.6, -0.1), (0.8, 2.8, 0.8), hull, jet)
        wing = box("Wing", (2.1 * side, 1.2, 0), (3.6, 3, 0.12), trim, jet)
        fin = box("Fin", (1.1 * side, 2.9, 0.9), (1.6, 1.5, 0.1), trim, jet)
        fin.rotation_euler.y = -1.15 * side
        for vertex in (*wing.data.vertices, *fin.data.vertices):
            if vertex.co.x * side > 0:
                vertex.co.y = 0.25 * vertex.co.y + 0.9 * abs(vertex.co.x)
    for frame, place, bank in DODGE:
        jet.location, jet.rotation_euler = place, (0, bank, 0.35)
        jet.keyframe_insert("location", frame=frame)
        jet.keyframe_insert("rotation_euler", frame=frame)
    return jet


def render_shot(folder: Path) -> None:
    scene = empty_file()
    build_city()
    mech, pods = build_mech()
    add_spiral(mech, build_jet(), "Swarm", {"muzzles": pods, **SETTINGS})
    frame, *view = WIDE
    aim(scene.camera, *view)
    render(scene, frame, (1600, 800), folder / "job-volley.jpg")


if __name__ == "__main__":
    run(render_shot, __doc__)
