"""Whose a file on disk is. Only this scene's own, as it was written, is ever replaced."""

import hashlib
import json
import os
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from enum import Enum, auto
from itertools import count
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from ..errors import EncounterError
from .files import Drafts, read, reading


class Signature(NamedTuple):
    """What a ledger keeps of the scene that wrote it."""

    id: str
    scene: str
    blend: str  # from the ledger's folder; empty if it was not saved


@dataclass(frozen=True)
class Sender:
    """The scene that writes. Its id outlives a new name or place, but copies have it too."""

    id: str  # empty if it has none
    scene: str
    blend: Path | None
    other_scenes: Mapping[str, str]  # the ids of those in its file, by name

    def signature(self, folder: Path) -> Signature:
        blend = self.blend
        if blend is not None:
            with suppress(ValueError):  # no relative path leads to another drive
                blend = Path(os.path.relpath(blend.resolve(), folder.resolve()))
        return Signature(self.id, self.scene, blend.as_posix() if blend else "")

    def has_signed(self, signed: Signature, folder: Path) -> bool:
        has_id = signed.id == self.id
        if not signed.blend:
            is_this_file = has_id or not signed.id
        elif os.path.lexists(blend := folder / signed.blend):
            is_this_file = self.blend is not None and blend.resolve() == self.blend.resolve()
        else:  # moved or renamed. After Save As, the first file is still there
            is_this_file = has_id and bool(self.id)
        is_id_taken = signed.id in self.other_scenes.values()
        if signed.scene == self.scene:
            return is_this_file and (has_id or not signed.id or not is_id_taken)
        return is_this_file and has_id and not is_id_taken and signed.scene not in self.other_scenes


class Standing(Enum):
    ABSENT = auto()
    OWN = auto()
    EDITED = auto()
    ANOTHER_SCENES = auto()
    UNKNOWN = auto()


class Ledger:
    """A hidden file that lists those that we wrote beside it, with their digests and sender."""

    def __init__(self, path: Path, sender: Sender | None = None) -> None:
        """Without a sender, all scenes share the files."""
        self.path, self._sender = path, sender
        stored = read(path)
        self.is_new = stored is None
        try:
            ledger = json.loads(stored or b"{}")
            self.digests: dict[str, str] = dict(ledger.get("files", ()))
            self.notes: dict[str, Any] = dict(ledger.get("notes", ()))
            signed = ledger.get("sender")
            self.signed = Signature(*(signed[key] for key in Signature._fields)) if signed else None
            self.is_another_scenes = bool(
                sender and self.signed and not sender.has_signed(self.signed, path.parent)
            )
        except (ValueError, TypeError, AttributeError, KeyError):
            raise EncounterError(f"{path} is damaged: restore it, or delete it") from None

    def standing(self, path: Path) -> Standing:
        if (found := file_digest(path)) is None:
            return Standing.ABSENT
        if (written := self.digests.get(path.relative_to(self.path.parent).as_posix())) is None:
            return Standing.UNKNOWN
        if self.is_another_scenes:
            return Standing.ANOTHER_SCENES
        return Standing.OWN if found == written else Standing.EDITED

    def reason(self, standing: Standing) -> str:
        """Why a file is not this scene's to replace. It follows the file's name in a sentence."""
        if standing is Standing.ANOTHER_SCENES and self.signed is not None:
            blend = Path(self.signed.blend).name or "an unsaved file"
            return f"was written by the scene '{self.signed.scene}' of {blend}"
        return "has been edited" if standing is Standing.EDITED else "may hold your own work"

    def text(self, digests: Mapping[str, str]) -> bytes:
        ledger: dict[str, object] = {"files": digests, "notes": self.notes}
        if self._sender is not None:
            ledger["sender"] = self._sender.signature(self.path.parent)._asdict()
        return json.dumps(ledger, indent=1, sort_keys=True).encode() + b"\n"


class SavedFiles:
    """A file that the user has named, and side files that take its name. All or none are saved.

    with files.saving(), files.open(path) as file:
        file.write(data)
    """

    def __init__(
        self, path: Path, side_files: Sequence[Path], sender: Sender, *, is_confirmed: bool
    ) -> None:
        """`is_confirmed` if the user has chosen to replace `path`."""
        self.warnings: list[str] = []
        self._confirmed = path if is_confirmed else None
        self._ledger = Ledger(path.with_name(f".{path.name}.sent"), sender)
        self._drafts, self._digests = Drafts(), dict[str, str]()
        # A set that has come without its ledger is set aside together.
        if not (self._ledger.is_new and os.path.lexists(path)):
            for side_file in side_files:
                if self._ledger.standing(side_file) is Standing.UNKNOWN:
                    raise EncounterError(
                        f"{side_file} was not written with {path.name}, and stays:"
                        " move it, or give another name"
                    )

    @contextmanager
    def saving(self) -> Iterator[None]:
        with self._drafts:
            yield
            earlier = {} if self._ledger.is_another_scenes else self._ledger.digests
            with self._drafts.open(self._ledger.path) as file:
                file.write(self._ledger.text(earlier | self._digests))

    @contextmanager
    def open(self, path: Path) -> Iterator[BinaryIO]:
        with self._drafts.open(path) as file:
            yield file
        self._digests[path.name] = new = str(file_digest(Path(file.name)))
        standing = self._ledger.standing(path)
        is_free = path == self._confirmed or standing in (Standing.ABSENT, Standing.OWN)
        if not is_free and file_digest(path) != new:
            backup = backup_path(path)
            with self._drafts.open(backup) as copy, path.open("rb") as earlier:
                shutil.copyfileobj(earlier, copy)
            self.warnings.append(
                f"The earlier {path.name} {self._ledger.reason(standing)},"
                f" and is kept as {backup.name}"
            )

    def hand_over(self, path: Path, data: bytes) -> None:
        """Writes a file that is the user's from then on, unless they have one."""
        if not os.path.lexists(path):
            with self._drafts.open(path) as file:
                file.write(data)


def backup_path(path: Path) -> Path:
    """With an ending that no engine imports."""
    copies = (path.with_name(f"{path.name}.{number}.bak") for number in count(1))
    return next(copy for copy in copies if not os.path.lexists(copy))


def file_digest(path: Path) -> str | None:
    """None if there is no such file."""
    with reading(path), path.open("rb") as file:
        return digest(file)
    return None


def digest(lines: Iterable[bytes]) -> str:
    found = hashlib.sha1()
    for line in lines:
        found.update(line.replace(b"\r\n", b"\n"))  # Git may change these, which is no edit
    return found.hexdigest()
