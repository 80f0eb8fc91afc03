"""What happened when: the scene's list of events, and their timeline markers."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from bpy.types import Object, Scene

from ..scene.settings import peek, settings


@dataclass(frozen=True)
class Event:
    kind: str  # one lower-case word, such as "spotted"; exports carry it
    frame: float
    actor: Object
    end_frame: float | None = None  # for a span, such as a sighting
    other: Object | None = None  # to whom it happened
    marker: bool = True


def events_of(scene: Scene, bake_kind: str | None = None) -> list[Any]:
    return [entry for entry in peek(scene, "events") or () if bake_kind in (None, entry.bake)]


def replace_events(scene: Scene, bake_kind: str, events: Iterable[Event]) -> None:
    """A marker that the user has moved, renamed or given a camera is theirs, and stays."""
    stored, markers = settings(scene).events, scene.timeline_markers
    placed: dict[tuple[str, int], list[Any]] = {}
    for marker in markers:
        if marker.camera is None:
            placed.setdefault((marker.name, marker.frame), []).append(marker)
    for index in reversed(range(len(stored))):
        entry = stored[index]
        if entry.bake == bake_kind:
            if entry.marker and (twins := placed.get((entry.marker, round(entry.frame)))):
                markers.remove(twins.pop())
            stored.remove(index)
    for event in sorted(events, key=lambda event: event.frame):
        entry = stored.add()
        entry.bake, entry.kind = bake_kind, event.kind
        entry.actor, entry.other = event.actor, event.other
        entry.frame = event.frame
        entry.end_frame = event.frame if event.end_frame is None else event.end_frame
        if event.marker:
            name = f"{event.actor.name} {event.kind}"
            entry.marker = markers.new(name, frame=round(entry.frame)).name


def describe(entry: Any) -> str:
    """Such as "Guard.002, frames 126–142" or "Turret fired, frame 30"."""
    name = "(deleted)" if entry.actor is None else entry.actor.name
    first, last = round(entry.frame), round(entry.end_frame)
    who = name if entry.bake == "SIGHTINGS" else f"{name} {entry.kind}"
    return f"{who}, frame {first}" if first == last else f"{who}, frames {first}–{last}"
