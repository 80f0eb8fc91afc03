"""Sets up Blender, installs the built zip into a temporary profile, and runs the demo.

Writes demo.blend, demo.png and areas.csv. Given a level (.obj, .glb, .gltf or .blend), it puts a
spiral, a sector, a probe and a ball into that level instead, and maps the floor that the sector's
guard can reach. The level's file is only read.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from checkout import ROOT
from environments import DEFAULT_BLENDER, PYTHON_OF_BLENDER, blender_environment

LEVEL_SUFFIXES = (".obj", ".glb", ".gltf", ".blend")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("level", nargs="?", type=Path, help="a level to use instead of the demo's")
    parser.add_argument("--out", type=Path, default=ROOT / "dist" / "demo", help="where to write")
    parser.add_argument("--blender", choices=list(PYTHON_OF_BLENDER), default=DEFAULT_BLENDER)
    options = parser.parse_args()
    level, out = options.level and options.level.resolve(), options.out.resolve()
    if level and not level.is_file():
        parser.error(f"there is no file {level}")
    if level and level.suffix.lower() not in LEVEL_SUFFIXES:
        parser.error(f"a level must be one of {', '.join(LEVEL_SUFFIXES)}")
    if level == out / "demo.blend":
        parser.error("the result would overwrite the level: choose another folder with --out")
    python = blender_environment(options.blender)
    with tempfile.TemporaryDirectory() as profile:
        script = ROOT / "scripts" / "demo_run.py"
        sys.exit(subprocess.run([python, script, profile, out, *filter(None, [level])]).returncode)


if __name__ == "__main__":
    main()
