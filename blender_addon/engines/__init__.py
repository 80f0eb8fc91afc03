"""Engine coordinates and export."""

from ..feature import Feature
from ..viewport.overlays import Overlay
from . import export_operator, godot_operator, godot_panel, ids, operators, overlay, panel, settings


def _register() -> None:
    ids.register()
    export_operator.add_to_menu()


def _unregister() -> None:
    export_operator.remove_from_menu()
    ids.unregister()


FEATURE = Feature(
    classes=(
        operators.ENCOUNTER_OT_copy_engine_value,
        operators.ENCOUNTER_OT_paste_engine_value,
        export_operator.ENCOUNTER_OT_export,
        godot_operator.ENCOUNTER_OT_send_to_godot,
        godot_panel.ENCOUNTER_PT_godot,
        panel.ENCOUNTER_PT_engine,
    ),
    scene_fields=settings.EngineFields,
    overlays=(Overlay(None, overlay.tripod_drawing),),
    register=_register,
    unregister=_unregister,
)
