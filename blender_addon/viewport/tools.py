"""Shows a running tool's drawing, and takes it away when the tool ends."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ..live.scheduler import redraw
from .borrowing import overridden
from .overlays import running_tool


@contextmanager
def tool_shown(area: Any) -> Iterator[None]:
    with overridden(area.spaces.active.overlay, show_overlays=True):
        try:
            yield
        finally:
            running_tool.drawing = None
            redraw()
