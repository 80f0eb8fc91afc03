"""Check Level, and its list of findings."""

from ..feature import Feature
from .checking import CHECK, ENCOUNTER_OT_check_level, bake_check
from .marks import FINDING_MARKS
from .panel import ENCOUNTER_PT_check, ENCOUNTER_UL_findings
from .settings import CheckFields, FindingEntry

FEATURE = Feature(
    classes=(FindingEntry, ENCOUNTER_OT_check_level, ENCOUNTER_UL_findings, ENCOUNTER_PT_check),
    scene_fields=CheckFields,
    bakes={CHECK: bake_check},
    overlays=(FINDING_MARKS,),
)
