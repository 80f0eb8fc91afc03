"""Add Demo: a small level with every feature in use."""

from ..feature import Feature
from .operators import ENCOUNTER_OT_add_demo

FEATURE = Feature(classes=(ENCOUNTER_OT_add_demo,))
