"""The base of operators that ask for a file name and then write that file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import ClassVar

import bpy
from bpy.props import BoolProperty, StringProperty
from bpy.types import Event, Scene

from ...core.errors import EncounterError
from ...core.export.ownership import SavedFiles, Sender
from ..context import Context
from ..scene.settings import peek
from .operators import JobOperator, Status


def file_filter(suffix: str) -> object:
    return StringProperty(
        description="The files that the browser lists", default=f"*{suffix}", options={"HIDDEN"}
    )


def sender_of(scene: Scene) -> Sender:
    def id_of(one: Scene) -> str:
        return str(peek(one, "sender_id") or "")

    others = {other.name_full: id_of(other) for other in bpy.data.scenes if other != scene}
    blend = Path(bpy.data.filepath) if bpy.data.filepath else None
    return Sender(id_of(scene), scene.name_full, blend, others)


class BrowsingOperator(JobOperator):
    """A job that may open a file browser first."""

    def execute(self, context: Context) -> Status:
        return self.launch(context) if self.options.is_invoke else super().execute(context)

    def cancel(self, context: Context) -> None:
        # Closing the file browser calls this too, before there is a job.
        if hasattr(self, "_job"):
            super().cancel(context)


class SaveOperator(BrowsingOperator):
    bl_options = set()
    suffix: ClassVar[str]

    filepath: StringProperty(name="File Path", description="The file to write", subtype="FILE_PATH")
    check_existing: BoolProperty(
        description="Warn before replacing a file", default=True, options={"HIDDEN"}
    )

    def destination(self) -> Path:
        if not bpy.path.basename(self.filepath):
            raise EncounterError(f"There is no file name: give one, such as level{self.suffix}")
        if self.filepath.startswith("//") and not bpy.data.filepath:
            raise EncounterError("A // path needs a saved .blend: save it, or give a full path")
        return Path(bpy.path.ensure_ext(bpy.path.abspath(self.filepath), self.suffix))

    @contextmanager
    def saving(self, context: Context, *side_files: Path) -> Iterator[SavedFiles]:
        path = self.destination()
        # The browser asks before it replaces a file, but only about the name that it shows.
        is_shown = path.name == bpy.path.basename(self.filepath)
        is_confirmed = self.options.is_invoke and self.check_existing and is_shown
        files = SavedFiles(path, side_files, sender_of(context.scene), is_confirmed=is_confirmed)
        with files.saving():
            yield files
        for warning in files.warnings:
            self.warn(warning)

    def invoke(self, context: Context, event: Event) -> Status:
        if not self.filepath:
            self.filepath = str(Path(bpy.data.filepath or "encounter").with_suffix(self.suffix))
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def check(self, context: Context) -> bool:
        typed = self.filepath
        if bpy.path.basename(typed):
            self.filepath = bpy.path.ensure_ext(typed, self.suffix)
        return bool(self.filepath != typed)
