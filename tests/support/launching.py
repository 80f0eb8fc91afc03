"""Runs generators that take `ui` in the windowed Blender that BLENDER names."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

from checkout import ROOT


def run_in_window(plan, size=(1600, 1000), seconds_each=120, **variables):
    """The console's lines, as they come. `plan` has a name, a file and a function for each."""
    with tempfile.TemporaryDirectory() as folder:
        listed = Path(folder) / "plan.json"
        listed.write_text(json.dumps([list(map(str, entry)) for entry in plan]))
        command = [
            *(os.environ["BLENDER"], "--factory-startup", "--enable-event-simulate"),
            *("--window-geometry", "0", "0", *map(str, size)),
            *("--python", str(ROOT / "tests" / "support" / "window_runner.py"), "--", str(listed)),
        ]
        variables |= {"BLENDER_USER_RESOURCES": folder, "ENCOUNTER_TIME_LIMIT": str(seconds_each)}
        with subprocess.Popen(
            command,
            cwd=ROOT,
            env={**os.environ, **variables, "PYTHONUNBUFFERED": "1"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        ) as blender:
            yield from blender.stdout
