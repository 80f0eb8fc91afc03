"""Engine coordinates and export."""

from ..feature import Feature
from ..viewport.overlays import Overlay
from . import export_operator, operators, overlay, panel, settings

FEATURE = Feature(
    classes=(
        operators.ENCOUNTER_OT_copy_engine_value,
        operators.ENCOUNTER_OT_paste_engine_value,
        export_operator.ENCOUNTER_OT_export,
        panel.ENCOUNTER_PT_engine,
    ),
    scene_fields=settings.EngineFields,
    overlays=(Overlay(None, overlay.tripod_drawing),),
    register=export_operator.add_to_menu,
    unregister=export_operator.remove_from_menu,
)
