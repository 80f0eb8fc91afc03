"""Changes a viewport for a while, and gives it back as it was."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

# In the order in which they must be put back.
VIEW_STATE = (
    *("view_location", "view_rotation", "view_distance", "is_orthographic_side_view"),
    *("view_perspective", "view_camera_zoom", "view_camera_offset"),
)


@contextmanager
def overridden(owner: Any, **values: Any) -> Iterator[None]:
    with ExitStack() as undo:
        for name, value in values.items():
            if getattr(owner, name) != value:
                undo.callback(setattr, owner, name, getattr(owner, name))
                setattr(owner, name, value)
        yield


@contextmanager
def view_kept(view: Any) -> Iterator[None]:
    """`view` is a RegionView3D."""
    before = {name: _detached(getattr(view, name)) for name in VIEW_STATE}
    try:
        yield
    finally:
        for name, value in before.items():
            if _detached(getattr(view, name)) != value:
                setattr(view, name, value)


def _detached(value: Any) -> Any:
    return value[:] if hasattr(value, "__len__") else value
