"""Save Review, and the command line."""

from ..feature import Feature
from . import command
from .saving import ENCOUNTER_OT_save_review, ENCOUNTER_PT_review

FEATURE = Feature(
    classes=(ENCOUNTER_OT_save_review, ENCOUNTER_PT_review),
    register=command.register,
    unregister=command.unregister,
)
