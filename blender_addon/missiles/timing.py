"""Keeps Hit Frame after Launch Frame."""

from typing import Any

from ...core.errors import EncounterError
from ..context import Context
from ..scene.units import Clock
from .live import setting_changed, shot_of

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
        stored.hit_frame = stored.launch_frame + (stored.flight_frames or _length(stored, context))
    elif abs(step) > DRAG_STEP or not stored.flight_frames:
        stored.flight_frames = stored.hit_frame - stored.launch_frame
    setting_changed(stored, context)


def hit_changed(stored: Any, context: Context) -> None:
    stored.hit_subframe = 0.0
    if stored.hit_frame > stored.launch_frame:
        stored.flight_frames = stored.hit_frame - stored.launch_frame
    setting_changed(stored, context)


def _length(stored: Any, context: Context) -> int:
    """Frames, for a spiral from a file that did not store them."""
    try:
        shot = shot_of(context.scene, stored.id_data)
    except EncounterError:
        shot = None
    seconds = FLIGHT_SECONDS if shot is None else shot.plain.hits[0] - shot.plain.launches[0]
    return max(round(seconds * Clock.of(context.scene).fps), 1)
