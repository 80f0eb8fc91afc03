"""Runs a real Godot on a project that scenes were sent to."""

import json
import shutil
from pathlib import Path

import numpy as np
from checkout import ROOT

from support.godot_addon import godot

Y_UP = np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]])
# What the project manager of Godot 4.6 writes, but for its choice of physics.
NEW_PROJECT = """\
; Engine configuration file.

config_version=5

[application]

config/name="Game"
config/features=PackedStringArray("4.6", "Forward Plus")
"""
JOLT = '\n[physics]\n\n3d/physics_engine="Jolt Physics"\n'
PRESET = """\
[preset.0]
name="Game"
platform="Linux"
runnable=true
export_filter="scenes"
export_files=PackedStringArray({})
include_filter=""
exclude_filter=""
[preset.0.options]
binary_format/embed_pck=false
"""


def files(folder):
    found = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in found}


def new_project(folder, settings=NEW_PROJECT):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "project.godot").write_bytes(settings.encode())
    return folder


def import_project(project):
    """As opening it in the editor does."""
    godot(project, "--import")


def pack(project, scenes, destination):
    """A game that holds only these scenes and what Godot finds that they need."""
    names = ", ".join(json.dumps(f"res://{name}.tscn") for name in scenes)
    (project / "export_presets.cfg").write_text(PRESET.format(names), encoding="utf-8")
    destination.parent.mkdir(exist_ok=True)
    godot(project, "--export-pack", "Game", destination)
    return destination


def play(game, *jobs, options=(), windowed=None, script=ROOT / "tests" / "runtime" / "drive.gd"):
    """`game` is a project's folder or a .pck. tests/runtime/drive.gd describes the jobs."""
    folder = Path(game).parent
    asked, answered = folder / "jobs.json", folder / "results.json"
    asked.write_text(json.dumps(jobs, default=np.ndarray.tolist), encoding="utf-8")
    answered.unlink(missing_ok=True)
    # A script error never reaches quit(), so the count of frames ends that run.
    frames = sum(job["steps"] + 10 for job in jobs)
    source = (folder, "--main-pack", game) if game.suffix == ".pck" else (game,)
    timing = ("--fixed-fps", 60, "--quit-after", frames)
    driver = ("--script", shutil.copy(script, folder), "--", asked, answered)
    godot(*source, *timing, *options, *driver, windowed=windowed)
    return json.loads(answered.read_text(encoding="utf-8"))
