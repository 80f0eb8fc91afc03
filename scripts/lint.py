"""Runs ruff on everything and strict mypy on the source: python scripts/lint.py"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from build import SHIPPED
from checkout import ROOT
from environments import environment


def main() -> None:
    python = environment("lint", "3.13", "lint")
    statuses = [
        subprocess.run([python, "-m", "ruff", *arguments], cwd=ROOT).returncode
        for arguments in (["check"], ["format", "--check"])
    ]
    # mypy needs the package in a folder of its own name.
    with tempfile.TemporaryDirectory() as folder:
        package = Path(folder) / "encounter_kit"
        package.mkdir()
        for name in SHIPPED:
            copy = shutil.copytree if (ROOT / name).is_dir() else shutil.copy
            copy(ROOT / name, package / name)
        mypy = ["mypy", "--config-file", str(ROOT / "pyproject.toml"), "-p", "encounter_kit"]
        mypy += ["--cache-dir", str(ROOT / ".mypy_cache")]
        statuses.append(subprocess.run([python, "-m", *mypy], cwd=folder).returncode)
    sys.exit(max(statuses))


if __name__ == "__main__":
    main()
