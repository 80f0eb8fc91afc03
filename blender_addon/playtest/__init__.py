"""Playtest: walking the player with the keyboard while the actors react."""

from ..feature import Feature
from .mouse import WM_OT_encounter_hold_mouse
from .operators import ENCOUNTER_OT_playtest
from .preferences import PlaytestPreferences
from .settings import PlaytestFields

FEATURE = Feature(
    classes=(ENCOUNTER_OT_playtest, WM_OT_encounter_hold_mouse),
    scene_fields=PlaytestFields,
    preferences=PlaytestPreferences,
)
