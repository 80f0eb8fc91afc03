"""What happened when: the scene's list of events, and their timeline markers."""

from collections import Counter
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
    # Each removal searches its list from the start, so both lists are gone through once, in order.
    ours = Counter((e.marker, round(e.frame)) for e in stored if e.bake == bake_kind and e.marker)
    for marker in list(markers):
        if marker.camera is None and ours[marker.name, marker.frame]:
            ours[marker.name, marker.frame] -= 1
            markers.remove(marker)
    others = [_values_of(e) for e in stored if e.bake != bake_kind]
    stored.clear()
    for values in others:
        entry = stored.add()
        for name, value in values.items():
            setattr(entry, name, value)
    for event in sorted(events, key=lambda event: event.frame):
        entry = stored.add()
        entry.bake, entry.kind = bake_kind, event.kind
        entry.actor, entry.other = event.actor, event.other
        entry.frame = event.frame
        entry.end_frame = event.frame if event.end_frame is None else event.end_frame
        if event.marker:
            name = f"{event.actor.name} {event.kind}"
            entry.marker = markers.new(name, frame=round(entry.frame)).name


def _values_of(entry: Any) -> dict[str, Any]:
    names = (prop.identifier for prop in entry.bl_rna.properties if prop.is_runtime)
    return {name: getattr(entry, name) for name in names}


def describe(entry: Any) -> str:
    """Such as "Guard.002, frames 126–142" or "Turret fired, frame 30"."""
    name = "(deleted)" if entry.actor is None else entry.actor.name
    first, last = round(entry.frame), round(entry.end_frame)
    who = name if entry.bake == "SIGHTINGS" else f"{name} {entry.kind}"
    return f"{who}, frame {first}" if first == last else f"{who}, frames {first}–{last}"
