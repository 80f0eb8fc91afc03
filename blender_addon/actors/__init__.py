"""Patrols, chasers, turrets and the player."""

from ..feature import Feature
from ..viewport.overlays import Overlay
from . import cutaway, operators, panel
from .bakes import PLAYTEST, SIMULATION, bake_simulation
from .bodies import ENCOUNTER_OT_add_guard, ENCOUNTER_OT_add_player
from .cutaway_panel import ENCOUNTER_PT_cutaway
from .draw_patrol import ENCOUNTER_OT_draw_patrol
from .gaits.operators import ENCOUNTER_OT_add_gait
from .gaits.panel import ENCOUNTER_PT_gait
from .gaits.settings import GaitSettings
from .gizmos import OVERLAYS, ENCOUNTER_GGT_chaser
from .presets import ENCOUNTER_OT_guard_preset
from .settings import ActorFields, ChaserSettings, PatrolSettings, TallySettings, TurretSettings

FEATURE = Feature(
    classes=(
        *(PatrolSettings, ChaserSettings, TurretSettings, GaitSettings, TallySettings),
        operators.ENCOUNTER_OT_add_patrol,
        operators.ENCOUNTER_OT_add_chaser,
        operators.ENCOUNTER_OT_add_turret,
        ENCOUNTER_OT_add_gait,
        operators.ENCOUNTER_OT_simulate,
        operators.ENCOUNTER_OT_move_post,
        *(ENCOUNTER_OT_add_player, ENCOUNTER_OT_add_guard, ENCOUNTER_OT_draw_patrol),
        ENCOUNTER_OT_guard_preset,
        ENCOUNTER_GGT_chaser,
        *panel.CLASSES,
        ENCOUNTER_PT_gait,
        ENCOUNTER_PT_cutaway,
    ),
    roles={
        "patrol": PatrolSettings,
        "chaser": ChaserSettings,
        "turret": TurretSettings,
        "gait": GaitSettings,
    },
    scene_fields=ActorFields,
    bakes={SIMULATION: bake_simulation, PLAYTEST: None},
    overlays=(*OVERLAYS, Overlay(None, cutaway.section_lines)),
    register=cutaway.register,
    unregister=cutaway.unregister,
    add_menu=(
        ("encounter.add_player", "USER"),
        ("encounter.add_guard", "OUTLINER_OB_ARMATURE"),
        ("encounter.draw_patrol", "GREASEPENCIL"),
        *((f"encounter.add_{each.role}", each.icon) for each in panel.ROLE_PANELS),
        ("encounter.add_gait", ENCOUNTER_PT_gait.icon),
    ),
)
