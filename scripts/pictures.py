"""Makes the manual's pictures: python scripts/pictures.py [name …]

BLENDER and GODOT must name programs that can open a window, and ENCOUNTER_LEVELS the folder with
the heist. The review needs chromium on PATH.
"""

import argparse
import os
import subprocess
import sys
import tempfile

from checkout import ROOT
from environments import THIS_PYTHON, blender_environment, environment

SCRIPTS = ROOT / "scripts"
SHOTS = [
    *("heist", "blockout", "mission", "layout", "levels"),
    *("sectors", "playtest", "reach", "floors", "probe"),
]
RENDERS = {
    "presets": "preset_pictures.py",
    "looks": "look_pictures.py",
    "volley": "volley_pictures.py",
    "review": "review_pictures.py",
    "godot": "godot_picture.py",
}


def take(shots: list[str]) -> None:
    sys.path.append(str(ROOT / "tests"))
    from support.launching import run_in_window

    with tempfile.TemporaryDirectory() as folder:
        plan = [(name, SCRIPTS / "window_shots.py", name) for name in shots]
        console = "".join(run_in_window(plan, seconds_each=900, ENCOUNTER_SCREENSHOTS=folder))
        python = environment("manual", THIS_PYTHON, "manual")
        subprocess.run([python, SCRIPTS / "picture_files.py", folder], check=True)
    if "Traceback" in console or console.count("@@end") < len(shots):
        sys.exit(console)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    known = [*SHOTS, *RENDERS]
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(known)}; all by default")
    names = parser.parse_args().names or known
    if unknown := set(names) - set(known):
        parser.error(f"there is no picture {', '.join(unknown)}")
    if shots := [name for name in names if name in SHOTS]:
        if "BLENDER" not in os.environ:
            parser.error("set BLENDER to a Blender with a window")
        take(shots)
    for script in (RENDERS[name] for name in names if name in RENDERS):
        subprocess.run([blender_environment("4.5", "browser"), SCRIPTS / script], check=True)


if __name__ == "__main__":
    main()
