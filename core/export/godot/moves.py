"""Finds what a send wrote, wherever in the project the user has moved it since."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from ..files import read
from .folders import LEDGER
from .imports import SETTINGS

INHERITED = re.compile(rb'^\[node (?![^\n]* parent=)[^\n]*instance=ExtResource\(("[^"]*")', re.M)


def find_sent(project: Path, name: str, level: str) -> tuple[str, Path]:
    """The generated folder, from the project's, and the user's scene. At first both are on top."""
    generated, scene = f"{name}_from_blender", project / f"{name}.tscn"
    first_path = f"{generated}/{level}"
    if not (project / generated / LEDGER).exists():
        moved = (
            one for one, files in _folders(project) if one.name == generated and LEDGER in files
        )
        if (folder := next(moved, None)) is None:
            return generated, scene
        generated = folder.relative_to(project).as_posix()
    if not names_level(read(scene) or b"", first_path):
        scenes = [one / file for one, files in _folders(project) for file in files]
        scenes = sorted((p for p in scenes if p.suffix == ".tscn"), key=lambda p: p.stem != name)
        scene = next((path for path in scenes if _inherits(read(path) or b"", first_path)), scene)
    return generated, scene


def names_level(text: bytes, first_path: str) -> bool:
    return f'/{first_path}"'.encode() in text


def _inherits(text: bytes, first_path: str) -> bool:
    root = INHERITED.search(text) if names_level(text, first_path) else None
    return root is not None and any(
        names_level(line, first_path) and b" id=" + root[1] in line for line in text.splitlines()
    )


def _folders(project: Path) -> Iterator[tuple[Path, list[str]]]:
    """Those that Godot lists, each with its files."""
    for place, folders, files in os.walk(project):
        if ".gdignore" in files or (SETTINGS in files and Path(place) != project):
            folders.clear()
            continue
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield Path(place), sorted(files)
