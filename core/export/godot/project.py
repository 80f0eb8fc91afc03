"""A Godot project, and all that one send writes into it."""

import re
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from pathlib import Path

from ...errors import EncounterError
from ..files import Drafts
from .config import Config
from .input_map import add_missing_actions
from .ownership import Changes, OwnedFolder, read
from .tscn import ADD_ON

SETTINGS = "project.godot"
LEVEL, SCENERY, CAST = "level.tscn", "scenery.glb", "cast.glb"
OLDEST_GODOT = 4, 5
MOST_IMPORT_FPS = 120  # that the Import dock accepts
LONGEST_NAME = 100  # bytes
BAD_NAME = re.compile(
    r'[<>:"/\\|?*%\x00-\x1f\ud800-\udfff]|^[. ]|[. ]$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)', re.I
)
IMPORT_FPS = "params", "animation/fps"
# Without suffixes, an object such as Mech_vehicle stays what it is. The optimizer thins keys.
IMPORT_SETTINGS = """\
[remap]

importer="scene"
importer_version=1
type="PackedScene"

[params]

nodes/use_name_suffixes=false
nodes/use_node_type_suffixes=false
_subresources={"nodes": {"PATH:AnimationPlayer": {"optimizer/enabled": false}}}
"""


class Project:
    """Making one checks the folder and the name, and writes nothing."""

    def __init__(self, folder: Path, name: str) -> None:
        self.folder, self.name = folder, name.removesuffix(".tscn")
        if not self.name or BAD_NAME.search(self.name) or len(self.name.encode()) > LONGEST_NAME:
            raise EncounterError(f"'{name}' cannot be a file's name: give one such as courtyard")
        self._settings()
        self.generated = f"{self.name}_from_blender"
        self.scene_path = folder / f"{self.name}.tscn"
        self._level = OwnedFolder(folder / self.generated)
        self._users_scene = read(self.scene_path)
        inherited = f'"res://{self.path_of(LEVEL)}"'.encode()
        if self._users_scene is not None and inherited not in self._users_scene:
            raise EncounterError(
                f"{self.scene_path} was not written by Send to Godot, and stays: give another name"
            )

    def path_of(self, file: str) -> str:
        """Of a generated file, from the project's folder."""
        return f"{self.generated}/{file}"

    def names_in_use(self) -> dict[str, str]:
        """By key, the names of the nodes that the user's scene changes or points at."""
        text = (self._users_scene or b"").decode(errors="replace").replace("\\'", "'")
        used = {part for quoted in re.findall(r'"([^"\n]*)"', text) for part in quoted.split("/")}
        names = self._level.notes.get("names", {})
        return {key: name for key, name in names.items() if name in used}

    def send(
        self,
        add_on: Mapping[str, bytes],
        generated: Mapping[str, bytes],
        first_scene: bytes,
        names: Mapping[str, str],
        fps: float,
    ) -> list[str]:
        """Writes everything or nothing, and returns warnings. `names` are those of the nodes."""
        changes, settings = Changes(), self._settings()
        OwnedFolder(self.folder / ADD_ON).update(add_on, changes, edits_win=True)
        self._set_imports(changes, fps)
        self._level.notes["names"] = dict(names)
        self._level.update(generated, changes, edits_win=False)
        if not self.scene_path.exists():
            changes.write(self.scene_path, first_scene)
        add_missing_actions(settings)
        changes.write(self.folder / SETTINGS, bytes(settings))
        _apply(changes)
        return changes.warnings + _version_warnings(settings)

    def _settings(self) -> Config:
        path = self.folder / SETTINGS
        if not path.is_file():
            raise EncounterError(
                f"{self.folder} is no Godot project: choose the folder that holds {SETTINGS}"
            )
        settings = Config(read(path) or b"")
        if not settings.is_whole:
            raise EncounterError(f"{path} is damaged: check that Godot opens the project")
        if settings.get("", "config_version") in ("3", "4"):
            raise EncounterError(f"{self.folder} is a Godot 3 project: convert it to Godot 4")
        return settings

    def _set_imports(self, changes: Changes, fps: float) -> None:
        """Godot and the user add to these files, so later sends only follow the frame rate."""
        # Godot samples a clip anew. At a multiple of the frame rate, it meets every key.
        rate, earlier = fps * max(MOST_IMPORT_FPS // fps, 1), self._level.notes.get("import_fps")
        for model in (SCENERY, CAST):
            path = self.folder / self.path_of(f"{model}.import")
            found = read(path)
            settings = Config(found or IMPORT_SETTINGS.encode())
            if found is None or (rate != earlier and _is_about(settings.get(*IMPORT_FPS), earlier)):
                settings.set(IMPORT_FPS[0], {IMPORT_FPS[1]: repr(float(rate))})
                changes.write(path, bytes(settings))
        self._level.notes["import_fps"] = rate


def _is_about(text: str | None, number: float | None) -> bool:
    with suppress(ValueError, TypeError):
        return abs(float(text or "") - float(number or 0)) < 1e-3
    return False


def _version_warnings(settings: Config) -> list[str]:
    found = re.search(r'"(\d+)\.(\d+)"', settings.get("application", "config/features") or "")
    if found is None or (int(found[1]), int(found[2])) >= OLDEST_GODOT:
        return []
    needed = "{}.{}".format(*OLDEST_GODOT)
    return [f"The project is of Godot {found[1]}.{found[2]}: open it in {needed} or newer to play"]


def _apply(changes: Changes) -> None:
    with ExitStack() as undo:
        for folder in sorted({one for path in changes.writes for one in path.parents}):
            if not folder.is_dir():
                try:
                    folder.mkdir()
                except OSError as error:
                    raise EncounterError(
                        f"Cannot make {folder} ({error.strerror}): check the project's folder"
                    ) from None
                undo.callback(_remove_folder, folder)
        with Drafts() as drafts:
            for path, data in changes.writes.items():
                with drafts.open(path) as file:
                    file.write(data)
        undo.pop_all()
    for path in changes.removals:
        with suppress(OSError):
            path.unlink()


def _remove_folder(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
