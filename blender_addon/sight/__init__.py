"""Attack sectors, and who sees whom."""

from ..feature import Feature
from . import panel
from .gizmos import OVERLAYS, ENCOUNTER_GGT_sector
from .operators import ENCOUNTER_OT_add_sector, ENCOUNTER_OT_sector_to_mesh
from .sector_bake import SECTOR_MESH, bake_sector_meshes
from .settings import SectorSettings
from .sightings import SIGHTINGS, ENCOUNTER_OT_bake_sightings, bake_sightings

FEATURE = Feature(
    classes=(
        SectorSettings,
        ENCOUNTER_OT_add_sector,
        ENCOUNTER_OT_sector_to_mesh,
        ENCOUNTER_OT_bake_sightings,
        ENCOUNTER_GGT_sector,
        *panel.CLASSES,
    ),
    roles={"sector": SectorSettings},
    bakes={
        SIGHTINGS: bake_sightings,
        SECTOR_MESH: lambda context, guard: bake_sector_meshes(context, [guard]),
    },
    overlays=OVERLAYS,
    add_menu=(("encounter.add_sector", panel.ENCOUNTER_PT_sector.icon),),
)
