"""The folders that a send keeps up to date in a project."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ...errors import EncounterError
from ..files import read
from ..ownership import Ledger, Standing, backup_path, digest, file_digest

LEDGER = ".sent.json"  # Godot lists no file that starts with a dot
# A script has this line once others need more of it than its first version gave.
INTERFACE = re.compile(rb"^# Interface (\d+)", re.M)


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

    def update_folder(self, ledger: Ledger, files: Mapping[str, bytes], *, edits_win: bool) -> None:
        """A file that the user has edited stays if `edits_win` and it can, or else is set aside."""
        folder, digests = ledger.path.parent, {}
        for name, data in files.items():
            path, digests[name] = folder / name, digest([data])
            if file_digest(path) == digests[name]:
                continue
            standing = ledger.standing(path)
            if standing is Standing.UNKNOWN:
                raise EncounterError(
                    f"{path} was not written by Send to Godot, and stays: move it, and send again"
                )
            if standing is Standing.EDITED and edits_win and _fits(read(path) or b"", data):
                if ledger.digests[name] != digests[name]:
                    self.warnings.append(
                        f"You have changed {path}, so it was not updated: delete it to update"
                    )
                digests[name] = ledger.digests[name]
                continue
            if standing not in (Standing.ABSENT, Standing.OWN):
                cure = (
                    "the other scripts need the new one, so carry your changes over"
                    if edits_win
                    else "make changes in the scene that inherits it"
                )
                self._set_aside(path, ledger, standing, cure)
            self.writes[path] = data
        # A script that an earlier version left behind may claim a class's name.
        if others := {folder / name for name in ledger.digests.keys() - files.keys()}:
            found = others.intersection(folder.rglob("*"))
            self.removals += [path for path in found if ledger.standing(path) is Standing.OWN]
        self.write(ledger.path, ledger.text(digests))

    def _set_aside(self, path: Path, ledger: Ledger, standing: Standing, cure: str) -> None:
        backup = backup_path(path)
        self.writes[backup] = read(path) or b""
        cure = f": {cure}" * (standing is Standing.EDITED)
        self.warnings.append(
            f"{path} {ledger.reason(standing)}, and is kept as {backup.name}{cure}"
        )


def _fits(edited: bytes, shipped: bytes) -> bool:
    return INTERFACE.findall(edited) == INTERFACE.findall(shipped)
