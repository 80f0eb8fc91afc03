"""Runs a script in a project that holds parts of the Godot add-on."""

import json
import os
import re
import shutil
import subprocess

import pytest
from checkout import ROOT

ADDON = ROOT / "runtime" / "godot" / "addons" / "encounter_kit"
needs_godot = pytest.mark.skipif(not os.environ.get("GODOT"), reason="GODOT is not set")
# As errors, so that the code stays typed, and quiet in a project that turns warnings on.
SETTINGS = """config_version=5
[debug]
gdscript/warnings/directory_rules={"res://addons": 1}
gdscript/warnings/untyped_declaration=2
gdscript/warnings/shadowed_variable=2
gdscript/warnings/shadowed_variable_base_class=2
gdscript/warnings/unused_variable=2
"""


def godot(folder, *arguments, windowed=None):
    """A script error exits with 0, so any complaint in the output fails."""
    program = [windowed] if windowed else [os.environ["GODOT"], "--headless"]
    command = [*program, "--path", *map(str, (folder, *arguments))]
    run = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=600)
    # These are about the machine: its certificates, its user and its screen.
    complaint = re.search(r"^(?!.*(X509|as `root`|V-Sync)).*(ERROR|WARNING)", run.stderr, re.M)
    assert complaint is None, run.stderr[complaint.start() :][:2000]
    assert run.returncode == 0, run.stderr
    return run.stdout


def make_project(folder, *parts):
    (folder / "project.godot").write_text(SETTINGS)
    for part in parts:
        shutil.copytree(ADDON / part, folder / "addons" / "encounter_kit" / part)
    godot(folder, "--import")
    return folder


def ask(folder, script, questions):
    """`script` reads questions.json, and writes answers.json."""
    answers = folder / "answers.json"
    answers.unlink(missing_ok=True)
    (folder / "questions.json").write_text(json.dumps(questions))
    shutil.copy(script, folder)
    godot(folder, "--script", script.name, "--fixed-fps", "60", "--quit-after", "20000")
    return json.loads(answers.read_text(encoding="utf-8"))
