"""Reading files, and writing them so that a failure or a cancel leaves the earlier ones whole."""

import errno
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from types import TracebackType
from typing import BinaryIO, Self

from ..errors import EncounterError


class Drafts:
    """Files that are written beside their destinations, and take their place together at the end.

    with Drafts() as drafts, drafts.open(path) as file:
        file.write(data)
    """

    def __init__(self) -> None:
        self._drafts: dict[Path, Path] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        try:
            if kind is None:
                self._replace_all()
        finally:
            for draft in self._drafts.values():
                _remove(draft)

    def _replace_all(self) -> None:
        """Keeps each earlier file aside until the last is replaced, to put it back on a failure."""
        aside = []
        with ExitStack() as undo:
            for number, (path, draft) in enumerate(self._drafts.items(), start=1):
                with _naming_failure(path):
                    if number < len(self._drafts) and path.exists():
                        aside.append(path.replace(draft.with_suffix(".old")))
                        undo.callback(_put_back, aside[-1], path)
                        draft.replace(path)
                    else:
                        undo.callback(_remove, draft.replace(path))
            undo.pop_all()
        for earlier in aside:
            _remove(earlier)

    @contextmanager
    def open(self, path: Path) -> Iterator[BinaryIO]:
        with _naming_failure(path):
            path = Path(os.path.realpath(path))  # write through a link, and keep the link
            if path.exists():
                # A folder, or a locked or read-only file, fails here before any is replaced.
                path.open("r+b").close()
            draft = self._drafts[path] = path.with_name(f".{uuid.uuid4().hex}.part")
            with draft.open("xb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            if path.exists():
                with suppress(OSError):  # some network drives keep no modes
                    shutil.copymode(path, draft)


def read(path: Path) -> bytes | None:
    """None if there is no such file."""
    with reading(path):
        return path.read_bytes()
    return None


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Leaves the block if there is no such file, and names any other failure."""
    try:
        yield
    except FileNotFoundError:
        return
    except OSError as error:
        raise EncounterError(
            f"Cannot read {path} ({error.strerror}): move it, or close it in other programs"
        ) from None


def _remove(path: Path) -> None:
    with suppress(OSError):
        path.unlink()


def _put_back(earlier: Path, path: Path) -> None:
    try:
        earlier.replace(path)
    except OSError as error:
        raise EncounterError(
            f"Cannot put the earlier {path} back ({error.strerror}): it is kept as {earlier.name}"
        ) from None


@contextmanager
def _naming_failure(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cure = {
            errno.ENOENT: "choose a folder that exists",
            errno.EACCES: "close it in other programs, or choose another place",
            errno.ENOSPC: "free some space",
        }.get(error.errno or 0, "choose another place")
        raise EncounterError(f"Cannot write {path} ({error.strerror}): {cure}") from None
