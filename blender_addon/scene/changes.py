"""Hears what changed in Blender, so that caches know what to forget."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import Flag, auto
from typing import Any, TypeVar
from weakref import WeakSet

import bpy
from bpy.types import Scene

from ..context import Context, Depsgraph

Key = TypeVar("Key")
Value = TypeVar("Value")

EVALUATION_EVENTS = (
    *("frame_change_pre", "frame_change_post"),
    *("depsgraph_update_pre", "depsgraph_update_post"),
)


@dataclass
class Revisions:
    """Counters that only ever rise. A cache is good while the one it depends on stands."""

    anything: int = 0  # an edit or another frame
    edits: int = 0
    structure: int = 0  # objects, roles, pointers or visibility may have changed
    held: bool = False  # between the slices of a job, when the scene is not as the user left it
    migrating: bool = False  # settings are being written as they always were
    unkeyed: bool = False  # an answer counts a change that the next frame will drop
    layers_shown: list[str] = field(default_factory=list)  # by the windows


class Cause(Flag):
    EDIT = auto()
    FRAME = auto()
    FRAME_ASIDE = auto()  # of a scratch scene


@dataclass(eq=False)
class Tracker:
    """Collects the session_uid of changed objects for as long as someone holds it."""

    hears: Cause = Cause.EDIT | Cause.FRAME
    touched: dict[int, str] = field(default_factory=dict)  # with their names
    moved: set[int] = field(default_factory=set)
    reshaped: set[int] = field(default_factory=set)
    collections_changed: bool = False

    def __post_init__(self) -> None:
        _trackers.add(self)

    def clear(self) -> None:
        self.touched.clear()
        self.moved.clear()
        self.reshaped.clear()
        self.collections_changed = False


revisions = Revisions()
_trackers: WeakSet[Tracker] = WeakSet()
_forgetters: dict[Callable[[], None], bool] = {}
# One that deletes data returns True, as the depsgraph then points at freed memory. The rest
# hear of the evaluation that follows.
edit_listeners: list[Callable[[Scene, Depsgraph], bool | None]] = []
change_listeners: list[Callable[[Scene], None]] = []  # hear of frames too


def forget_on_load(forget: Callable[[], None], *, on_undo: bool = True) -> None:
    """Calls `forget` on undo, redo and load, and when the add-on is disabled."""
    _forgetters[forget] = on_undo


class Memory(dict[Key, Value]):
    """A cache that is emptied on load, and on undo unless it holds nothing of Blender's."""

    def __init__(self, *, outlasts_undo: bool = False) -> None:
        forget_on_load(self.clear, on_undo=not outlasts_undo)

    def only(self, key: Key, make: Callable[[], Value]) -> Value:
        """The value of `key`, such as a revision, which takes the place of any other's."""
        if key not in self:
            self.clear()
            self[key] = make()
        return self[key]


def note_edit(*, structure: bool = False) -> None:
    """For a change that the depsgraph does not report, or has not reported yet."""
    revisions.anything += 1
    revisions.edits += 1
    revisions.structure += structure


@contextmanager
def migrating() -> Iterator[None]:
    """Settings then do not react. Some would evaluate the scene, which crashes inside a handler."""
    revisions.migrating = True
    try:
        yield
    finally:
        revisions.migrating = False


def has_other_frame_handlers() -> bool:
    handlers = bpy.app.handlers
    return bool({*handlers.frame_change_pre, *handlers.frame_change_post} - {_after_frame_change})


@contextmanager
def unheard() -> Iterator[None]:
    """Keeps evaluation from every add-on's handlers, which would take a scratch scene for the
    user's. The block must not yield."""
    events = [getattr(bpy.app.handlers, name) for name in EVALUATION_EVENTS]
    listeners = [event[:] for event in events]
    for event in events:
        event.clear()
    events[EVALUATION_EVENTS.index("frame_change_post")].append(_after_frame_aside)
    try:
        yield
    finally:
        for event, handlers in zip(events, listeners, strict=True):
            event[:] = handlers


def catch_up(context: Context) -> None:
    """Brings `revisions` up to date. Blender reports nothing of a switch of view layers."""
    context.evaluated_depsgraph_get()
    shown = [window.view_layer.name for window in context.window_manager.windows]
    if revisions.layers_shown and shown != revisions.layers_shown:
        note_edit()
    revisions.layers_shown = shown


@contextmanager
def no_edit(context: Context) -> Iterator[None]:
    """For changes of ours that the block takes back. Every window's scene would report them."""
    layers = {context.view_layer, *(window.view_layer for window in context.window_manager.windows)}
    for layer in layers:
        layer.update()
    try:
        yield
    finally:
        with unheard():
            for layer in layers:
                layer.update()


def evaluate_again(depsgraph: Depsgraph) -> None:
    """For an edit listener that has changed data. Blender would evaluate that unheard."""
    if depsgraph.id_type_updated("SCENE"):
        # It copies the scene once more. Untagged, the copy has no bases, and a later edit crashes.
        depsgraph.scene.update_tag()
    depsgraph.view_layer.update()


def _collect(depsgraph: Depsgraph, cause: Cause) -> None:
    scene_changed = depsgraph.id_type_updated("SCENE")
    # A collection alone is reported whenever a member moves; a change of members tags the scene.
    collections_changed = scene_changed and depsgraph.id_type_updated("COLLECTION")
    if cause is not Cause.FRAME_ASIDE:
        revisions.anything += 1
        revisions.structure += scene_changed
    trackers = [tracker for tracker in _trackers if cause in tracker.hears] if _trackers else ()
    if not trackers:
        return
    touched, moved, reshaped = {}, set(), set()
    for update in depsgraph.updates:
        block: Any = update.id
        if block.id_type == "OBJECT":
            uid = block.original.session_uid
            touched[uid] = block.name
            if update.is_updated_transform:
                moved.add(uid)
            if update.is_updated_geometry:
                reshaped.add(uid)
    for tracker in trackers:
        tracker.touched |= touched
        tracker.moved |= moved
        tracker.reshaped |= reshaped
        tracker.collections_changed |= collections_changed


def _after_edit(scene: Scene, depsgraph: Depsgraph) -> None:
    if depsgraph.mode == "VIEWPORT":
        revisions.edits += 1
        _collect(depsgraph, Cause.EDIT)
        for listener in edit_listeners:
            if listener(scene, depsgraph):
                break
        _tell_change(scene)


def _after_frame_change(scene: Scene, depsgraph: Depsgraph) -> None:
    # A render calls this from its own thread, about its own copy of the scene.
    if depsgraph.mode == "VIEWPORT":
        revisions.edits += revisions.unkeyed
        revisions.unkeyed = False
        _collect(depsgraph, Cause.FRAME)
        _tell_change(scene)


def _tell_change(scene: Scene) -> None:
    for listener in change_listeners:
        listener(scene)


def _after_frame_aside(scene: Scene, depsgraph: Depsgraph) -> None:
    _collect(depsgraph, Cause.FRAME_ASIDE)


def forget_everything(*_: object) -> None:
    note_edit(structure=True)
    for forget in _forgetters:
        forget()


def _forget_on_undo(*_: object) -> None:
    note_edit(structure=True)
    for forget, on_undo in _forgetters.items():
        if on_undo:
            forget()


HANDLERS = {
    "depsgraph_update_post": _after_edit,
    "frame_change_post": _after_frame_change,
    # Before and after each of these, every reference to Blender data is void.
    **dict.fromkeys(("undo_pre", "redo_pre", "undo_post", "redo_post"), _forget_on_undo),
    **dict.fromkeys(("load_pre", "load_post"), forget_everything),
}
