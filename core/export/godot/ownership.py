"""A folder whose files we wrote, and which of those the user has changed since."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

from ...errors import EncounterError

LEDGER = ".sent.json"  # Godot lists no file that starts with a dot


@dataclass
class Changes:
    """What a send will do to a project. Nothing is done until all of it is known."""

    writes: dict[Path, bytes] = field(default_factory=dict)
    removals: list[Path] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def write(self, path: Path, data: bytes) -> None:
        """Unless it has that content, so that Godot imports only what is new."""
        if read(path) != data:
            self.writes[path] = data


class OwnedFolder:
    """Its ledger holds the digest of each file as it was written, and notes for the next send."""

    def __init__(self, path: Path) -> None:
        self.path = path
        stored = read(path / LEDGER)
        try:
            ledger = json.loads(stored or b"{}")
            self._digests = dict(ledger.get("files", ()))
            self.notes: dict[str, Any] = dict(ledger.get("notes", ()))
        except (ValueError, TypeError, AttributeError):
            raise EncounterError(
                f"{path / LEDGER} is damaged: restore it, or move its folder out of the project"
            ) from None

    def update(self, files: Mapping[str, bytes], changes: Changes, *, edits_win: bool) -> None:
        """A file that the user has edited stays if `edits_win`, and is otherwise set aside."""
        digests = {}
        for name, data in files.items():
            path, written = self.path / name, self._digests.get(name)
            found, digests[name] = read(path), _digest(data)
            if found is not None and _digest(found) == digests[name]:
                continue
            if found is not None and written is None:
                raise EncounterError(
                    f"{path} was not written by Send to Godot, and stays: move it, and send again"
                )
            if found is not None and _digest(found) != written:
                if edits_win:
                    if written != digests[name]:
                        changes.warnings.append(
                            f"You have changed {path}, so it was not updated: delete it to update"
                        )
                    digests[name] = str(written)
                    continue
                self._set_aside(path, found, changes)
            changes.writes[path] = data
        self._remove_others(files, changes)
        ledger = json.dumps({"files": digests, "notes": self.notes}, indent=1, sort_keys=True)
        changes.write(self.path / LEDGER, ledger.encode() + b"\n")

    def _set_aside(self, path: Path, data: bytes, changes: Changes) -> None:
        copies = (path.with_name(f"{path.name}.{number}.bak") for number in count(1))
        copy = next(one for one in copies if not one.exists())
        changes.writes[copy] = data
        changes.warnings.append(
            f"{path} was changed in Godot, and is kept as {copy.name}:"
            " make changes in the scene that inherits it"
        )

    def _remove_others(self, files: Mapping[str, bytes], changes: Changes) -> None:
        """What an earlier version wrote. A script that is left behind may claim a class's name."""
        if not (others := self._digests.keys() - files.keys()):
            return
        for path in self.path.rglob("*"):
            name = path.relative_to(self.path).as_posix()
            if name in others and _digest(read(path) or b"") == self._digests[name]:
                changes.removals.append(path)


def read(path: Path) -> bytes | None:
    """None if there is no such file."""
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise EncounterError(
            f"Cannot read {path} ({error.strerror}): move it, or close it in other programs"
        ) from None


def _digest(data: bytes) -> str:
    # Git may change the ends of lines, which is no edit.
    return hashlib.sha1(data.replace(b"\r\n", b"\n")).hexdigest()
