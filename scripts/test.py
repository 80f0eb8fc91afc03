"""Sets up what the tests need and runs them: python scripts/test.py

BLENDER, GODOT, GLTF_VALIDATOR and ENCOUNTER_LEVELS switch on the tests that need them.
"""

import argparse
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from checkout import ROOT
from environments import (
    DEFAULT_BLENDER,
    PYTHON_OF_BLENDER,
    THIS_PYTHON,
    blender_environment,
    environment,
)

Suite = tuple[str, Path, list[str]]  # title, Python, folders


def suites(versions: list[str]) -> list[Suite]:
    library = environment("library", THIS_PYTHON, "library", "test")
    found = [("Without bpy", library, ["tests/core", "tests/packaging"])]
    for version in versions:
        folders = ["tests/blender", "tests/engine"]
        if version == "4.2":
            folders.append("tests/core")  # on the oldest numpy too
        found.append((f"Blender {version}", blender_environment(version, "test"), folders))
    if versions:
        found.insert(0, ("In a window", library, ["tests/window"]))
    return found


def run(suite: Suite) -> bool:
    title, python, folders = suite
    started = time.monotonic()
    done = subprocess.run(
        [python, "-m", "pytest", "-q", "-p", "no:cacheprovider", *folders],
        cwd=ROOT,
        env={"OPENBLAS_NUM_THREADS": "1", **os.environ, "PYTHONUTF8": "1"},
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
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
        passed = list(pool.map(run, planned))
    failed = [suite[0] for suite, ok in zip(planned, passed, strict=True) if not ok]
    if failed:
        sys.exit(f"Failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
