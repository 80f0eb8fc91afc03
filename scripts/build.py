"""Builds the extension's zip, for Install from Disk: python scripts/build.py [folder]"""

import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

from checkout import ROOT
from environments import THIS_PYTHON, environment

SHIPPED = (
    "__init__.py",
    "blender_manifest.toml",
    "LICENSE",
    "blender_addon",
    "core",
    "runtime",
)


def write_manual() -> None:
    """Into manual/, from where `build` and Blender's own builder take it."""
    python = environment("manual", THIS_PYTHON, "manual")
    subprocess.run([python, ROOT / "scripts" / "manual.py"], check=True)


def build(folder: Path) -> Path:
    manifest = tomllib.loads((ROOT / "blender_manifest.toml").read_text("utf-8"))
    folder.mkdir(parents=True, exist_ok=True)
    archive = folder / f"{manifest['id']}-{manifest['version']}.zip"
    shipped = *SHIPPED, "manual"
    files = (path for name in shipped for path in (ROOT / name, *(ROOT / name).rglob("*")))
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as zipped:
        for path in sorted(files):
            if path.is_file() and "__pycache__" not in path.parts:
                zipped.write(path, path.relative_to(ROOT))
    return archive


if __name__ == "__main__":
    write_manual()
    print(build(Path(sys.argv[1]) if len(sys.argv) > 1 else ROOT / "dist"))
