"""Patrols, chasers, turrets and the player."""

from ..feature import Feature
from . import operators, panel
from .bakes import PLAYTEST, SIMULATION, bake_simulation
from .gizmos import OVERLAYS, ENCOUNTER_GGT_chaser
from .playtest import ENCOUNTER_OT_playtest
from .settings import ActorFields, ChaserSettings, PatrolSettings, TallySettings, TurretSettings

FEATURE = Feature(
    classes=(
        *(PatrolSettings, ChaserSettings, TurretSettings, TallySettings),
        operators.ENCOUNTER_OT_add_patrol,
        operators.ENCOUNTER_OT_add_chaser,
        operators.ENCOUNTER_OT_add_turret,
        operators.ENCOUNTER_OT_simulate,
        operators.ENCOUNTER_OT_move_post,
        ENCOUNTER_OT_playtest,
        ENCOUNTER_GGT_chaser,
        *panel.CLASSES,
    ),
    roles={"patrol": PatrolSettings, "chaser": ChaserSettings, "turret": TurretSettings},
    scene_fields=ActorFields,
    bakes={SIMULATION: bake_simulation, PLAYTEST: None},
    overlays=OVERLAYS,
    add_menu=tuple((f"encounter.add_{each.role}", each.icon) for each in panel.ROLE_PANELS),
)
