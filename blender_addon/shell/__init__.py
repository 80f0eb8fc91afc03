"""What belongs to no one feature: the tab, the Add menu, the level, Clear Bake and Remove Role."""

from ..feature import Feature
from ..ui.manual import WM_OT_encounter_manual
from ..viewport.handles import ENCOUNTER_GT_handle
from . import menus, operators, panels, settings, update_all

FEATURE = Feature(
    classes=(
        settings.OutputEntry,
        settings.BakeRecord,
        settings.EventEntry,
        operators.ENCOUNTER_OT_clear_bake,
        operators.ENCOUNTER_OT_remove_role,
        operators.ENCOUNTER_OT_mark_blocker,
        update_all.ENCOUNTER_OT_update_all,
        ENCOUNTER_GT_handle,
        WM_OT_encounter_manual,
        menus.ENCOUNTER_MT_add,
        menus.ENCOUNTER_MT_add_role,
        panels.ENCOUNTER_UL_events,
        panels.ENCOUNTER_PT_main,
    ),
    register=menus.register,
    unregister=menus.unregister,
)
CLOSING_PANELS = Feature(classes=(panels.ENCOUNTER_PT_player, panels.ENCOUNTER_PT_level))
