"""All that is known of older formats. The rest of the add-on sees only today's.

Linked data is brought up to date in memory only, each time that it is read. It keeps its old
format number, so that an override made from it is migrated in its own right.
"""

from typing import Any

import bpy
from bpy.types import ID, Object, Scene

from ..context import Depsgraph
from ..scene import changes, notices
from ..scene.formats import FORMAT_VERSION, format_of, newer_format_warning
from ..scene.objects import is_editable
from ..scene.records import records_of
from ..scene.roles import note_player
from ..scene.settings import settings
from .cameras import note_chased_flights
from .defaults import keep_mission_safe, keep_old_defaults, keep_old_stance, note_flight_length
from .detached import pin_detached_ends
from .keys import note_stand_in_name, upgrade_checksums, upgrade_keys
from .leftovers import drop_leftover_copies
from .other_blenders import adopt_new_settings
from .outputs import upgrade_outputs

# No digest equals it. Older formats digested other inputs, and some of their answers were wrong.
OUT_OF_DATE = "older format"


@changes.migrating()
def migrate() -> None:
    """Quick where there is nothing to do."""
    blocks = [block for block in (*bpy.data.objects, *bpy.data.scenes) if _is_older(block)]
    obj: Any
    for obj in bpy.data.objects if len(bpy.data.libraries) else ():
        # An override saves only what differs from its reference, which the kept defaults do not.
        if obj.override_library and (reference := obj.override_library.reference) in blocks:
            keep_old_defaults(obj, roles_from=reference)
    objects = [block for block in blocks if isinstance(block, Object)]
    for action in bpy.data.actions if blocks else ():
        upgrade_checksums(action)
    for obj in objects:
        keep_old_defaults(obj, roles_from=obj)
        upgrade_keys(obj)
        pin_detached_ends(obj)
        note_flight_length(obj)
        note_stand_in_name(obj)
    note_chased_flights(objects)
    for block in blocks:
        if isinstance(block, Scene):
            keep_old_stance(block)
            keep_mission_safe(block)
        for record in records_of(block):
            if record.fingerprint not in ("", OUT_OF_DATE):
                record.fingerprint = OUT_OF_DATE
    # After all the keys: one object's output can be another bake's actor.
    for block in filter(is_editable, blocks):
        upgrade_outputs(block)
        if isinstance(block, Scene):
            note_player(block)
        settings(block).format_version = FORMAT_VERSION
        changes.note_edit(structure=True)


def _is_older(block: ID) -> bool:
    return 0 < format_of(block) < FORMAT_VERSION


def after_edit(scene: Scene, depsgraph: Depsgraph) -> bool:
    """Hears of a new override, and of Append and Link in Blender 4.2, which has no handler."""
    updates: Any = depsgraph.updates
    updated = (update.id.original for update in updates)
    if found := any(isinstance(block, Object | Scene) and _is_older(block) for block in updated):
        migrate()
    return found


def _after_reading(*_: object) -> None:
    drop_leftover_copies()
    migrate()
    for block in (*bpy.data.objects, *bpy.data.scenes):
        adopt_new_settings(block)
    for message in notices.take():
        print(f"Warning: {message}")


def _after_load(*_: object) -> None:
    _after_reading()
    # The sidebar says so too, but a script or a render farm has only the console.
    for warning in filter(None, map(newer_format_warning, bpy.data.scenes)):
        print(f"Warning: {warning}")


def register() -> None:
    """For the file that is open already. While add-ons start, Blender hides its data."""
    if isinstance(bpy.data, bpy.types.BlendData):
        _after_reading()
    else:
        bpy.app.timers.register(_after_reading)


def unregister() -> None:
    if bpy.app.timers.is_registered(_after_reading):
        bpy.app.timers.unregister(_after_reading)


HANDLERS = {"load_post": _after_load}
if hasattr(bpy.app.handlers, "blend_import_post"):
    HANDLERS["blend_import_post"] = _after_reading
