"""Sets up what the tests need and runs them: python scripts/test.py [pytest's arguments]

BLENDER, GODOT, DOTNET, GLTF_VALIDATOR and ENCOUNTER_LEVELS switch on the tests that need them.
The review is tried in the browser that CHROMIUM names, or else in the chromium on PATH.
WINDOWS_PYTHON names a Windows Python with bpy, such as one under Wine, to run the tests there too.
"""

import argparse
import os
import subprocess
import sys
from concurrent.futures import Future, ThreadPoolExecutor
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

NO_TESTS = 5  # pytest's exit status
LEAVING_OUT = ("ignore", "deselect")  # pytest's options that take a test's path
# The variable that names each program, and the folders whose tests call it.
PROGRAMS = {"BLENDER": "window packaging", "GODOT": "engine runtime", "DOTNET": "runtime"}
# Where Windows differs: files, text, and numpy's 32-bit integers. The last two try every feature.
ON_WINDOWS = (
    "core blender/engines blender/migrations blender/stealth/test_save_plan.py"
    " blender/test_extension.py blender/test_large_levels.py blender/test_limits.py"
    " blender/test_abuse.py blender/test_manual.py"
)
# These are slow, and differ between systems but not between versions of Blender.
ON_ONE_BLENDER = (
    "blender/engines/test_godot_files.py blender/engines/test_overwriting.py"
    " blender/stealth/test_save_plan.py blender/test_large_levels.py blender/test_limits.py"
)
# What a version runs that lies between two others: all that those leave out, and the tests of
# actions and files, which changed in between.
IN_BETWEEN = " or ".join(
    [
        "once",
        "test_users_actions",
        "migrations",
        *(Path(name).name for name in ON_ONE_BLENDER.split()),
    ]
)


class Suite(NamedTuple):
    title: str
    folders: str  # under tests/
    blender: str | None = None  # the version of the bpy wheel
    is_repeat: bool = False  # of tests that another suite runs, so it leaves out those marked once
    ignored: str = ""  # files under tests/
    keywords: str = ""  # for pytest's -k

    def python(self) -> Path:
        if self.title == "Windows":
            return Path(os.environ["WINDOWS_PYTHON"])
        if self.blender is None:
            return environment("library", THIS_PYTHON, "library", "test")
        groups = ["browser"] if "browser" in self.folders else []
        return blender_environment(self.blender, "test", *groups)

    def programs(self) -> list[str]:
        if self.title == "Windows":
            return [os.environ["WINDOWS_PYTHON"]]
        folders = set(self.folders.split())
        called = (name for name, users in PROGRAMS.items() if folders & set(users.split()))
        return [*filter(None, map(os.environ.get, called))]

    def targets(self, wanted: list[str]) -> list[str]:
        """What it holds of the `wanted` folders, files and tests."""
        found = []
        for folder in (f"tests/{name}" for name in self.folders.split()):
            for path in wanted:
                if Path(path.partition("::")[0]).is_relative_to(folder):
                    found.append(path)
                elif Path(folder).is_relative_to(path):
                    found.append(folder)
        return found


def suites(versions: list[str]) -> list[Suite]:
    """The longest first, so that no core is left idle at the end."""
    without_bpy = Suite("Without bpy", "core packaging")
    if not versions:
        return [without_bpy]
    first, *others = versions
    is_between = min(versions) < first < max(versions)
    found = [
        Suite("Window", "window"),
        Suite("Engines", "browser demo engine runtime", first),
        Suite(f"Blender {first}", "blender", first, keywords=IN_BETWEEN * is_between),
    ]
    if os.environ.get("WINDOWS_PYTHON"):
        found.append(Suite("Windows", ON_WINDOWS, is_repeat=True))
    found += [
        Suite(f"Blender {one}", "blender engine", one, is_repeat=True, ignored=ON_ONE_BLENDER)
        for one in others
    ]
    return [*found, without_bpy]


def warm_up(program: str) -> None:
    """A wrapper may install the program on its first call, which no test has the time for."""
    try:
        subprocess.run([program, "--version"], stdout=subprocess.DEVNULL, check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"{program} does not run: {error}")


def run(suite: Suite, command: list[str], warm: dict[str, Future[None]], alone: bool) -> int:
    """Suites that run side by side get their title before each line."""
    for program in suite.programs():
        warm[program].result()
    # Windows keeps its own text encoding, as it does for users.
    settings = {"PYTHONUTF8": str(int(suite.title != "Windows")), "PYTHONUNBUFFERED": "1"}
    with subprocess.Popen(
        command,
        cwd=ROOT,
        env={"OPENBLAS_NUM_THREADS": "1", **os.environ, **settings},
        stdout=None if alone else subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    ) as process:
        for line in process.stdout or ():
            print(f"{suite.title:<11} | {line}", end="", flush=True)
    return process.returncode


def in_tests(argument: str) -> str | None:
    """The argument from the checkout's root, if it names tests."""
    name, separator, test = argument.partition("::")
    path = Path(name).resolve()
    if not (name and path.exists() and path.is_relative_to(ROOT / "tests")):
        return None
    return path.relative_to(ROOT).as_posix() + separator + test


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument(
        "--blender",
        action="append",
        choices=[*PYTHON_OF_BLENDER, "none"],
        help="a bpy version to test on; each further one leaves out the tests marked once",
    )
    for option in LEAVING_OUT:
        parser.add_argument(f"--{option}", action="append", default=[], help=argparse.SUPPRESS)
    chosen, rest = parser.parse_known_args()
    versions = [each for each in chosen.blender or [DEFAULT_BLENDER] if each != "none"]
    wanted = list(filter(None, map(in_tests, rest))) or ["tests"]
    options = [argument for argument in rest if not in_tests(argument)]
    options += [f"--{option}={path}" for option in LEAVING_OUT for path in vars(chosen)[option]]
    chosen_suites = [suite for suite in suites(versions) if suite.targets(wanted)]
    programs = {program for suite in chosen_suites for program in suite.programs()}
    starter = ThreadPoolExecutor()
    warm = {program: starter.submit(warm_up, program) for program in programs}
    commands = {
        suite: [
            *(str(suite.python()), "-m", "pytest", "--no-header"),
            *("-o", f"cache_dir=.pytest_cache/{suite.title}"),
            *(["-m", "not once"] if suite.is_repeat else []),
            *(["-k", suite.keywords] if suite.keywords else []),
            *(f"--ignore=tests/{name}" for name in suite.ignored.split()),
            *(*options, *suite.targets(wanted)),
        ]
        for suite in chosen_suites
    }
    write_manual()
    # One more than there are cores, as suites often wait for a window, an engine or a browser.
    with ThreadPoolExecutor(min((os.cpu_count() or 1) + 1, 5)) as pool:
        statuses = list(pool.map(lambda job: run(*job, warm, len(commands) == 1), commands.items()))
    ran = {suite.title: s for suite, s in zip(commands, statuses, strict=True) if s != NO_TESTS}
    if failed := [title for title, status in ran.items() if status]:
        sys.exit(f"Failed: {', '.join(failed)}")
    if not ran:
        sys.exit("No test was chosen")


if __name__ == "__main__":
    main()
