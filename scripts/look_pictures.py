"""Renders the manual's pictures of the looks. Needs the bpy 4.5 wheel."""

from pathlib import Path

from picture_studio import add_spiral, aim, box, empty_file, paint, render, run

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


if __name__ == "__main__":
    run(render_looks, __doc__)
