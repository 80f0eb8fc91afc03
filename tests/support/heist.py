"""The two-storey heist that comes with the real levels."""

import os
import runpy
from pathlib import Path


def build_heist():
    """From plain boxes, with operators that version 0.2 has too."""
    runpy.run_path(str(Path(os.environ["ENCOUNTER_LEVELS"]) / "heist" / "build.py"))["build"]()
