"""Folds a new collection in the Outliner, which opens every collection that it has not seen.

Python cannot reach a row. So the Outliner is filtered down to that collection for a moment, and
all that it then shows is folded.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any

import bpy
from bpy.types import Collection

from ..context import Context, current_context

REDRAW_SECONDS = 0.02
DEEPEST_LEVEL = 6
FILTER = ("filter_text", "use_filter_complete", "use_filter_case_sensitive")

_waiting: list[str] = []


def fold_in_outliners(context: Context, collection: Collection) -> None:
    if bpy.app.background:
        return
    _waiting.append(collection.name)
    if len(_waiting) == 1:
        # Persistent, so that the list is emptied even if another file is opened first.
        bpy.app.timers.register(partial(next, _fold_waiting(), None), persistent=True)


def _fold_waiting() -> Iterator[float]:
    """As a timer: the rows are only built when the Outliner is drawn, between two steps."""
    try:
        for name in _waiting:
            own = {
                area.as_pointer(): _swap_filter(area, (name, True, True))
                for _, area in _outliners()
            }
            yield REDRAW_SECONDS
            for window, area in _outliners():
                if area.as_pointer() in own:
                    _fold_all(window, area)
                    _swap_filter(area, own[area.as_pointer()])
    finally:
        _waiting.clear()


def _outliners() -> Iterator[tuple[Any, Any]]:
    window: Any
    for window in current_context().window_manager.windows:
        for area in window.screen.areas:
            if area.type == "OUTLINER" and area.spaces.active.display_mode == "VIEW_LAYER":
                yield window, area


def _swap_filter(area: Any, values: tuple[object, ...]) -> tuple[object, ...]:
    space = area.spaces.active
    before = tuple(getattr(space, name) for name in FILTER)
    for name, value in zip(FILTER, values, strict=True):
        setattr(space, name, value)
    area.tag_redraw()
    return before


def _fold_all(window: Any, area: Any) -> None:
    region = next(region for region in area.regions if region.type == "WINDOW")
    with current_context().temp_override(window=window, area=area, region=region):
        for _ in range(DEEPEST_LEVEL):
            bpy.ops.outliner.show_one_level(open=False)
