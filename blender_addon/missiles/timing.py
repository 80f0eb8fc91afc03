"""Keeps Hit Frame after Launch Frame."""

from typing import Any

from ..context import Context
from ..scene.units import Clock
from .live import setting_changed

FLIGHT_SECONDS = 2.0
# A drag comes in steps of at most so many frames. It would squeeze the flight to nothing before
# it got past the hit, so such steps do not count as giving the flight a length.
DRAG_STEP = 3


def launch_changed(stored: Any, context: Context) -> None:
    stored.launch_subframe = 0.0
    step, stored.last_launch_frame = (
        stored.launch_frame - stored.last_launch_frame,
        stored.launch_frame,
    )
    if stored.launch_frame >= stored.hit_frame:
        usual = max(round(FLIGHT_SECONDS * Clock.of(context.scene).fps), 1)
        stored.hit_frame = stored.launch_frame + (stored.flight_frames or usual)
    elif abs(step) > DRAG_STEP or not stored.flight_frames:
        stored.flight_frames = stored.hit_frame - stored.launch_frame
    setting_changed(stored, context)


def hit_changed(stored: Any, context: Context) -> None:
    stored.hit_subframe = 0.0
    if stored.hit_frame > stored.launch_frame:
        stored.flight_frames = stored.hit_frame - stored.launch_frame
    setting_changed(stored, context)
