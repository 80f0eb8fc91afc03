"""Makes the virtual environments under .envs/, from the dependency groups of pyproject.toml.

The scripts do so as they need them. Run this one to install every Blender ahead of the tests.
"""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from checkout import ROOT

if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit("These scripts need Python 3.11 or newer.")

import tomllib

ENVS = ROOT / ".envs"
# Each bpy wheel exists for one Python only.
PYTHON_OF_BLENDER = {"4.2": "3.11", "4.5": "3.11", "5.2": "3.13"}
THIS_PYTHON = "{}.{}".format(*sys.version_info)
DEFAULT_BLENDER = "4.5" if THIS_PYTHON == "3.11" else "5.2"
LINUX_LIBRARIES = "libegl1 libgl1 libsm6 libxfixes3 libxi6 libxkbcommon0 libxrender1 libxxf86vm1"


def blender_environment(version: str, *groups: str) -> Path:
    """The Python of an environment with this version's bpy wheel."""
    name = f"blender-{version}"
    python = environment(name, PYTHON_OF_BLENDER[version], name, *groups)
    check = subprocess.run([python, "-c", "import bpy, os; os._exit(0)"], capture_output=True)
    if check.returncode:
        hint = f"\nOn Debian or Ubuntu: apt-get install {LINUX_LIBRARIES}"
        sys.exit(f"bpy does not load:\n{check.stderr.decode(errors='replace')}{hint}")
    return python


def environment(name: str, python_version: str, *groups: str) -> Path:
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["dependency-groups"]
    return _with_packages(
        name, python_version, [pin for group in groups for pin in declared[group]]
    )


def _with_packages(name: str, python_version: str, pins: list[str]) -> Path:
    folder = ENVS / name
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    stamp = folder / "installed.txt"
    if not stamp.exists():
        _run([_find_python(python_version), "-m", "venv", "--clear", folder])
        stamp.touch()
    installed = set(stamp.read_text().splitlines())
    if not installed.issuperset(pins):
        print(f"Installing {', '.join(pins)} into .envs/{name}", flush=True)
        _run([python, "-m", "pip", "install", "--quiet", "--no-compile", *pins])
        stamp.write_text("\n".join(sorted(installed.union(pins))))
    return python


def _find_python(version: str) -> str:
    if version == THIS_PYTHON:
        return sys.executable
    question = "import sys; print('%d.%d' % sys.version_info[:2], sys.executable)"
    for command in _python_commands(version):
        if shutil.which(command[0]):
            answer = subprocess.run([*command, "-c", question], capture_output=True, text=True)
            found, _, executable = answer.stdout.strip().partition(" ")
            if found == version:
                return executable
    sys.exit(
        f"Python {version} is needed and could not be fetched: install it, and run this again."
    )


def _python_commands(version: str) -> Iterator[list[str]]:
    yield [f"python{version}"]
    yield ["py", f"-{version}"]
    pyenv = Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv")
    yield from ([str(path)] for path in pyenv.glob(f"versions/{version}.*/bin/python"))
    print(f"Fetching Python {version} with uv", flush=True)
    uv = str(_with_packages("uv", THIS_PYTHON, ["uv"]))
    yield [uv, "-m", "uv", "run", "--no-project", "--python", version, "python"]


def _run(command: list[str | Path]) -> None:
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if done.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stdout}{done.stderr}")


if __name__ == "__main__":
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda version: blender_environment(version, "test"), PYTHON_OF_BLENDER))
