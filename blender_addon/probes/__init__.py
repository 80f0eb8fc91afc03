"""The vector probe."""

from ..feature import Feature
from ..viewport.overlays import Overlay
from . import gizmos, mesh, operators, overlay, panel, settings

FEATURE = Feature(
    classes=(
        settings.ProbeSettings,
        operators.ENCOUNTER_OT_add_probe,
        operators.ENCOUNTER_OT_probe_to_mesh,
        gizmos.ENCOUNTER_GGT_probe,
        panel.ENCOUNTER_PT_probe,
        panel.ENCOUNTER_PT_probe_show,
        panel.ENCOUNTER_PT_probe_engine,
    ),
    roles={"probe": settings.ProbeSettings},
    bakes={mesh.PROBE_MESH: mesh.bake_mesh},
    overlays=(Overlay("probe", overlay.probe_drawing),),
    add_menu=(("encounter.add_probe", panel.ENCOUNTER_PT_probe.icon),),
)
