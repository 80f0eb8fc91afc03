"""A Godot project, and all that one send writes into it."""

import re
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, suppress
from itertools import count
from pathlib import Path

from ...errors import EncounterError
from ..files import Drafts, read
from ..ownership import Ledger, Sender, Standing
from .config import Config
from .folders import LEDGER, Changes
from .imports import IMPORT_FPS, MODEL, NO_SUFFIXES, SETTINGS, import_rate, with_rate
from .input_map import add_missing_actions
from .moves import find_sent, names_level
from .tscn import ADD_ON

LEVEL, SCENERY, CAST = "level.tscn", "scenery.glb", "cast.glb"
FLOOR, ROUTE = "floor.tres", "route.tres"
MOST_BODIES = "physics", "jolt_physics_3d/limits/max_bodies"
USUAL_BODIES = 10_240
OLDEST_GODOT = 4, 5
LONGEST_NAME = 100  # bytes
BAD_NAME = re.compile(
    r'[<>:"/\\|?*%\x00-\x1f\ud800-\udfff]|^[. ]|[. ]$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)', re.I
)


class Project:
    """Making one checks the folder and the name, and writes nothing."""

    def __init__(self, folder: Path, name: str, sender: Sender) -> None:
        self.folder, self.name = folder, name.removesuffix(".tscn")
        if not self.name or BAD_NAME.search(self.name) or len(self.name.encode()) > LONGEST_NAME:
            raise EncounterError(f"'{name}' cannot be a file's name: give one such as courtyard")
        self._settings()
        self.first_path = f"{self.name}_from_blender/{LEVEL}"  # until the user moves it
        self.generated, self.scene_path = find_sent(folder, self.name, LEVEL)
        self._level = Ledger(folder / self.generated / LEDGER, sender)
        self._users_scene = read(self.scene_path)
        if self._users_scene is not None and not names_level(self._users_scene, self.first_path):
            raise EncounterError(
                f"{self.scene_path} was not written by Send to Godot, and stays: give another name"
            )

    @property
    def is_unsigned(self) -> bool:
        """Whether it holds a level, and does not say which scene sent it."""
        return not self._level.is_new and self._level.signed is None

    def rival(self) -> str | None:
        """If another scene has sent a level of this name, the words that say so."""
        standing = self._level.standing(self.folder / self.path_of(LEVEL))
        if standing is not Standing.ANOTHER_SCENES:
            return None
        return f"The level '{self.name}' {self._level.reason(standing)}, and stays"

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
        body_count: int,
    ) -> list[str]:
        """Writes everything or nothing, and returns warnings. `names` are those of the nodes."""
        changes, settings = Changes(), self._settings()
        changes.update_folder(Ledger(self.folder / ADD_ON / LEDGER), add_on, edits_win=True)
        self._set_imports(changes, fps)
        self._level.notes["names"] = dict(names)
        changes.update_folder(self._level, generated, edits_win=False)
        if not self.scene_path.exists():
            changes.write(self.scene_path, first_scene)
        add_missing_actions(settings)
        _make_room(settings, body_count)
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
        rate, earlier = import_rate(fps), self._level.notes.get("import_fps")
        for model in (SCENERY, CAST):
            path = self.folder / self.path_of(f"{model}.import")
            if (found := read(path)) is None:
                changes.write(path, with_rate(MODEL + NO_SUFFIXES, rate))
            elif rate != earlier and _is_about(Config(found).get(*IMPORT_FPS), earlier):
                changes.write(path, with_rate(found, rate))
        self._level.notes["import_fps"] = rate


def choose_level(
    folder: Path, sender: Sender, *, given: str, remembered: str
) -> tuple[Project, list[str]]:
    """Where this scene's level goes, and warnings. It never takes the place of another scene's."""
    warnings = []
    if given or remembered:
        project = Project(folder, given or remembered, sender)
        if (rival := project.rival()) is None:
            return project, []
        if given:
            raise EncounterError(
                f"{rival}: give another name, or delete {project.path_of(LEVEL)} to replace it"
            )
        warnings.append(f"{rival}: this scene is sent as a level of its own")
    is_alone = sender.blend is not None and not sender.other_scenes
    projects = (Project(folder, name, sender) for name in usual_names(sender))
    free = (one for one in projects if not one.rival() and (is_alone or not one.is_unsigned))
    return next(free), warnings


def usual_names(sender: Sender) -> Iterator[str]:
    """The .blend's, then with the scene's name, then with numbers."""
    stem = sender.blend.stem if sender.blend else "encounter"
    yield stem
    with_scene = stem + "_" + re.sub(r"\W+", "_", sender.scene)
    if sender.other_scenes and len(with_scene.encode()) <= LONGEST_NAME:
        yield with_scene
    yield from (f"{stem}_{number}" for number in count(2))


def _make_room(settings: Config, body_count: int) -> None:
    """Past its limit, Jolt gives a body no collision. The game needs some bodies too."""
    limit, needed = settings.get(*MOST_BODIES) or "", body_count + body_count // 4
    if needed > (int(limit) if limit.isdecimal() else USUAL_BODIES):
        settings.set(MOST_BODIES[0], {MOST_BODIES[1]: str(2 ** needed.bit_length())})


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
