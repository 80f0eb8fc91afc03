"""The .import files that keep Godot's importers from changing what we write."""

from collections.abc import Iterable
from pathlib import Path

from .config import Config

SETTINGS = "project.godot"
MOST_IMPORT_FPS = 120  # that the Import dock accepts
IMPORT_FPS = "params", "animation/fps"
# The optimizer thins keys.
MODEL = b"""\
[remap]

importer="scene"
importer_version=1
type="PackedScene"

[params]

_subresources={"nodes": {"PATH:AnimationPlayer": {"optimizer/enabled": false}}}
"""
# So that an object such as Mech_vehicle stays what it is.
NO_SUFFIXES = b"nodes/use_name_suffixes=false\nnodes/use_node_type_suffixes=false\n"
# Otherwise Godot takes a .csv for translations, and makes a file of each column.
TABLE = b'[remap]\n\nimporter="keep"\n'


def import_rate(fps: float) -> float:
    """Godot samples a clip anew. At a multiple of the frame rate, it meets every key."""
    return float(fps * max(MOST_IMPORT_FPS // fps, 1))


def with_rate(settings: bytes, rate: float) -> bytes:
    config = Config(settings)
    config.set(IMPORT_FPS[0], {IMPORT_FPS[1]: repr(rate)})
    return bytes(config)


def first_imports(files: Iterable[Path], fps: float) -> dict[Path, bytes]:
    """For those of an export's side files that lie in a Godot project."""
    by_suffix = {".glb": with_rate(MODEL, import_rate(fps)), ".csv": TABLE}
    return {
        path.with_name(f"{path.name}.import"): by_suffix[path.suffix]
        for path in files
        if any((folder / SETTINGS).is_file() for folder in path.absolute().parents)
    }
