"""Sets up what the tests need and runs them: python scripts/test.py

BLENDER, GODOT, DOTNET, GLTF_VALIDATOR and ENCOUNTER_LEVELS switch on the tests that need them.
WINDOWS_PYTHON names a Windows Python with bpy, such as one under Wine, to run the tests there too.
"""

import argparse
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from build import write_manual
from checkout import ROOT
from environments import (
    DEFAULT_BLENDER,
    PYTHON_OF_BLENDER,
    THIS_PYTHON,
    blender_environment,
    environment,
)


class Suite(NamedTuple):
    title: str
    python: Path
    folders: list[str]
    utf8: bool = True  # False keeps the system's own text encoding


def suites(versions: list[str]) -> list[Suite]:
    """The longest first, so that no core is left idle at the end."""
    library = environment("library", THIS_PYTHON, "library", "test")
    found = []
    if versions and (windows := os.environ.get("WINDOWS_PYTHON")):
        found.append(Suite("Windows", Path(windows), ["tests/core", "tests/blender"], utf8=False))
    if versions:
        found.append(Suite("In a window", library, ["tests/window"]))
    for version in versions:
        folders = ["tests/blender", "tests/engine"]
        if version == versions[-1]:
            folders.append("tests/runtime")  # what ships in games is the same for every Blender
        if version == "4.2":
            folders.append("tests/core")  # on the oldest numpy too
        found.append(Suite(f"Blender {version}", blender_environment(version, "test"), folders))
    return [*found, Suite("Without bpy", library, ["tests/core", "tests/packaging"])]


def run(suite: Suite) -> bool:
    title, python, folders, utf8 = suite
    started = time.monotonic()
    done = subprocess.run(
        [python, "-m", "pytest", "-q", "-p", "no:cacheprovider", *folders],
        cwd=ROOT,
        env={"OPENBLAS_NUM_THREADS": "1", **os.environ, "PYTHONUTF8": str(int(utf8))},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    )
    print(f"\n== {title} ({time.monotonic() - started:.0f} s)\n{done.stdout}", flush=True)
    return done.returncode == 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--blender",
        nargs="*",
        choices=list(PYTHON_OF_BLENDER),
        default=[DEFAULT_BLENDER],
        help="the bpy versions to test on; with none, only what runs without bpy",
    )
    planned = suites(parser.parse_args().blender)
    write_manual()
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
        passed = list(pool.map(run, planned))
    failed = [suite.title for suite, ok in zip(planned, passed, strict=True) if not ok]
    if failed:
        sys.exit(f"Failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
