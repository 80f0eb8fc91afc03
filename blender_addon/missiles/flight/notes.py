"""Notes on one missile. The spiral stores them, so they outlast the missile's object."""

from typing import Any

from bpy.props import FloatProperty, IntProperty, PointerProperty, StringProperty
from bpy.types import Object, PropertyGroup

from ....core.missiles.paths.volley import MAX_MISSILES
from ...context import Context
from ...scene import changes
from ...scene.objects import owner_of
from ...scene.records import baker_of
from ...scene.roles import role_of
from ...scene.settings import peek, settings
from ...ui import props

LAST_FRAME = 1_048_574  # Blender's own limit


class StoredNote(PropertyGroup):
    name: props.internal(StringProperty, "The missile's number, from 0")
    via: props.internal(PointerProperty, "What it goes by way of", type=Object)
    delay: props.internal(FloatProperty, "Frames by which it leaves later")
    end_frame: props.internal(IntProperty, "The frame on which it is shot down, or 0")


def _place_of(missile: Object) -> tuple[Any, str]:
    """The settings of the spiral that flies it, if any, and its note's name there."""
    if (baker := baker_of(missile, "FLIGHT")) != missile:
        return role_of(baker, "spiral"), "0"
    number = missile.get("missile")
    is_missile = isinstance(number, int) and 0 <= number < MAX_MISSILES
    return role_of(owner_of(missile), "spiral") if is_missile else None, str(number)


def _read(missile: Object, setting: str) -> Any:
    stored, name = _place_of(missile)
    note = stored and stored.notes.get(name)
    return 0 if note is None else getattr(note, setting)


def _write(missile: Object, setting: str, value: object) -> None:
    stored, name = _place_of(missile)
    if stored is not None:
        write_note(stored, int(name), **{setting: value})


def write_note(stored: Any, number: int, **values: object) -> None:
    # An emptied note stays in the list: a library override could not remove it.
    if (note := stored.notes.get(str(number))) is None:
        note = stored.notes.add()
        note.name = str(number)
    changed = {name: value for name, value in values.items() if getattr(note, name) != value}
    for name, value in changed.items():
        setattr(note, name, value)
    if changed:
        changes.note_edit(structure="via" in changed)
        stored.id_data.update_tag()  # the preview then catches up, once for many notes


def _via_chosen(self: Any, context: Context) -> None:
    _write(self.id_data, "via", self.via)


class MissileNote(PropertyGroup):
    """The spiral's note, as seen from the missile. Via is a copy: a pointer has no getter."""

    via: props.object_pointer(
        "Via", "The missile goes through this object's origin on its way",
        update=_via_chosen, **props.FIXED,
    )  # fmt: skip
    delay: props.number(
        "Delay", "It leaves so many frames later. It hits later too, unless all arrive together",
        0.0, min=0, max=1e4, step=100,
        get=lambda self: _read(self.id_data, "delay"),
        set=lambda self, value: _write(self.id_data, "delay", value), **props.FIXED,
    )  # fmt: skip
    end_frame: props.integer(
        "End Frame", "The missile is shot down on this frame, with a blast. 0 lets it fly on", 0,
        min=-LAST_FRAME, max=LAST_FRAME, soft_min=0,
        get=lambda self: _read(self.id_data, "end_frame"),
        set=lambda self, value: _write(self.id_data, "end_frame", value), **props.FIXED,
    )  # fmt: skip


class NoteFields:
    # Internal, so that a note is no edit of the baked missile.
    note: props.internal(PointerProperty, "What is asked of this missile", type=MissileNote)


def show_vias(stored: Any, missiles: dict[int, Object]) -> None:
    """Brings each missile's copy of its Via into line with the spiral's."""
    vias = {int(note.name): note.via for note in stored.notes}
    for number, missile in missiles.items():
        if peek(missile, "note", "via") != vias.get(number):
            settings(missile).note.via = vias.get(number)
