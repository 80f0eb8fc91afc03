"""The goal, doors, keys and switches."""

from ..feature import Feature
from . import operators, upkeep
from .overlay import OVERLAYS
from .panel import ROLE_PANELS, ENCOUNTER_PT_mission
from .settings import DoorSettings, KeySettings, MissionFields, SwitchSettings

FEATURE = Feature(
    classes=(
        *(DoorSettings, KeySettings, SwitchSettings),
        operators.ENCOUNTER_OT_add_goal,
        operators.ENCOUNTER_OT_add_door,
        operators.ENCOUNTER_OT_add_key,
        operators.ENCOUNTER_OT_add_switch,
        operators.ENCOUNTER_OT_unlock_door,
        *(ENCOUNTER_PT_mission, *ROLE_PANELS),
    ),
    roles={"door": DoorSettings, "key": KeySettings, "switch": SwitchSettings},
    scene_fields=MissionFields,
    overlays=OVERLAYS,
    add_menu=(
        ("encounter.add_goal", "BOOKMARKS"),
        *((f"encounter.add_{each.role}", each.icon) for each in ROLE_PANELS),
    ),
    after_edit=upkeep.after_edit,
)
