"""Spiral curves, and the volleys that fly them."""

from ..feature import Feature
from . import export_shot, gizmos, live, operators, panel, preset_menu
from .flight import cameras, directing, notes
from .flight.bake import FLIGHT
from .look import panel as look_panel
from .settings import SpiralSettings

FEATURE = Feature(
    classes=(
        notes.StoredNote,
        notes.MissileNote,
        SpiralSettings,
        operators.ENCOUNTER_OT_add_spiral,
        operators.ENCOUNTER_OT_reset_spiral,
        operators.ENCOUNTER_OT_bake_flight,
        directing.ENCOUNTER_OT_remove_note,
        directing.ENCOUNTER_OT_detach_missile,
        directing.ENCOUNTER_OT_add_chase_camera,
        export_shot.ENCOUNTER_OT_export_shot,
        preset_menu.ENCOUNTER_MT_spiral_presets,
        preset_menu.ENCOUNTER_OT_spiral_preset_add,
        gizmos.ENCOUNTER_GGT_spiral,
        *panel.CLASSES,
        *look_panel.CLASSES,
    ),
    roles={"spiral": SpiralSettings},
    object_fields=notes.NoteFields,
    bakes={FLIGHT: lambda context, spiral: operators.bake_flights(context, [spiral])},
    overlays=(gizmos.OVERLAY,),
    add_menu=(("encounter.add_spiral", panel.ENCOUNTER_PT_spiral.icon),),
    after_edit=live.after_edit,
    after_change=cameras.follow_edits,
    register=preset_menu.register,
    unregister=preset_menu.unregister,
)
