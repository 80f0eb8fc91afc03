"""Hears what changed in Blender, so that caches know what to forget."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakSet

from bpy.types import Scene

from ..context import Depsgraph


@dataclass
class Revisions:
    """Counters that only ever rise. A cache is good while the one it depends on stands."""

    anything: int = 0  # an edit or another frame
    edits: int = 0
    structure: int = 0  # objects, roles, pointers or visibility may have changed
    held: bool = False  # between the slices of a job, when the scene is not as the user left it


@dataclass(eq=False)
class Tracker:
    """Collects the session_uid of changed objects for as long as someone holds it."""

    touched: dict[int, str] = field(default_factory=dict)  # with their names
    reshaped: set[int] = field(default_factory=set)
    collections_changed: bool = False

    def __post_init__(self) -> None:
        _trackers.add(self)

    def clear(self) -> None:
        self.touched.clear()
        self.reshaped.clear()
        self.collections_changed = False


revisions = Revisions()
_trackers: WeakSet[Tracker] = WeakSet()
_forgetters: list[Callable[[], None]] = []
edit_listeners: list[Callable[[Scene, Depsgraph], None]] = []


def forget_on_load(forget: Callable[[], None]) -> None:
    """Calls `forget` on undo, redo and load, and when the add-on is disabled."""
    _forgetters.append(forget)


def note_edit(*, structure: bool = False) -> None:
    """For a change that the depsgraph does not report, or has not reported yet."""
    revisions.anything += 1
    revisions.edits += 1
    revisions.structure += structure


def _collect(depsgraph: Depsgraph) -> None:
    revisions.anything += 1
    scene_changed = depsgraph.id_type_updated("SCENE")
    # A collection alone is reported whenever a member moves; a change of members tags the scene.
    collections_changed = scene_changed and depsgraph.id_type_updated("COLLECTION")
    revisions.structure += scene_changed
    if not _trackers:
        return
    touched, reshaped = {}, set()
    for update in depsgraph.updates:
        block: Any = update.id
        if block.id_type == "OBJECT":
            uid = block.original.session_uid
            touched[uid] = block.name
            if update.is_updated_geometry:
                reshaped.add(uid)
    for tracker in _trackers:
        tracker.touched |= touched
        tracker.reshaped |= reshaped
        tracker.collections_changed |= collections_changed


def _after_edit(scene: Scene, depsgraph: Depsgraph) -> None:
    if depsgraph.mode == "VIEWPORT":
        revisions.edits += 1
        _collect(depsgraph)
        for listener in edit_listeners:
            listener(scene, depsgraph)


def _after_frame_change(scene: Scene, depsgraph: Depsgraph) -> None:
    # A render calls this from its own thread, about its own copy of the scene.
    if depsgraph.mode == "VIEWPORT":
        _collect(depsgraph)


def forget_everything(*_: object) -> None:
    note_edit(structure=True)
    for forget in _forgetters:
        forget()


HANDLERS = {
    "depsgraph_update_post": _after_edit,
    "frame_change_post": _after_frame_change,
    # Before and after each of these, every reference to Blender data is void.
    **dict.fromkeys(("undo_pre", "redo_pre", "load_pre"), forget_everything),
    **dict.fromkeys(("undo_post", "redo_post", "load_post"), forget_everything),
}
