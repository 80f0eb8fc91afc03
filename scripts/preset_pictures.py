"""Renders the manual's picture of each missile preset. Needs the bpy 4.5 wheel."""

from pathlib import Path
from typing import Any

from picture_studio import add_spiral, aim, box, empty_file, paint, render, run

BEAMS: dict[str, object] = {"trail_style": "RIBBON", "trail_color": (0.05, 0.6, 1.0)}
BEAMS |= {"trail_width": 0.5, "trail_length": 0.7}
# Larger than suits the launcher, to be seen from afar.
LOOK = {"size": 0.96, "trail_width": 0.24, "trail_life": 2.5, "impact_size": 1.44}
# By picture: the preset, changes to it, the frame, and where the camera stands and looks.
SHOTS: dict[str, tuple[str, dict[str, object], int, Any, Any]] = {
    "corkscrew": ("Corkscrew", {}, 42, (22, -18, 4), (3.4, 0, 2.6)),
    "double-helix": ("Double Helix", BEAMS, 44, (13, -25, 4), (2, 0, 2.6)),
    "swarm": ("Swarm", {}, 54, (9, -32, 4), (0.8, 0, 4.8)),
    "mortar": ("Mortar", {"trail_life": 1.5, "impact_size": 2.16}, 55, (8, -38, 4), (0.8, 0, 7.4)),
}
LAUNCHER, TARGET = (-12, 0, 2.6), (12, 0, 2.0)


def build_range() -> tuple[Any, Any]:
    """A launcher and a target on posts."""
    dark = paint((0.03, 0.04, 0.07))
    box("Ground", (0, 0, -2), (9000, 9000, 2), dark)
    for x, y, z in (LAUNCHER, TARGET):
        box("Post", (x, y, z / 2 - 0.8), (0.4, 0.4, z + 0.4), dark)
    launcher = box("Launcher", LAUNCHER, (1.2, 1.2, 1.2), paint((0.75, 0.3, 0.03)))
    return launcher, box("Target", TARGET, (1.4, 1.4, 1.4), paint((0.65, 0.03, 0.02)))


def render_presets(folder: Path) -> None:
    for name, (preset, changes, frame, eye, at) in SHOTS.items():
        scene = empty_file()
        add_spiral(*build_range(), preset, LOOK | changes)
        aim(scene.camera, eye, at, 38)
        render(scene, frame, (880, 440), folder / f"preset-{name}.jpg")


if __name__ == "__main__":
    run(render_presets, __doc__)
