"""Rooms, openings, stairs and cover."""

from ..feature import Feature
from . import adding, building, gizmos, panel, reshaping, tools
from .marks import OVERLAYS
from .settings import (
    BlockoutFields,
    CoverSettings,
    OpeningSettings,
    RoomSettings,
    StairsSettings,
    Wing,
)

ROLES = {
    "room": RoomSettings,
    "opening": OpeningSettings,
    "stairs": StairsSettings,
    "cover": CoverSettings,
}
FEATURE = Feature(
    classes=(
        *(Wing, *ROLES.values()),
        adding.ENCOUNTER_OT_add_room,
        adding.ENCOUNTER_OT_add_opening,
        adding.ENCOUNTER_OT_add_stairs,
        adding.ENCOUNTER_OT_add_cover,
        reshaping.ENCOUNTER_OT_merge_rooms,
        reshaping.ENCOUNTER_OT_rebuild_piece,
        reshaping.ENCOUNTER_OT_convert_to_mesh,
        *(*tools.CLASSES, *gizmos.CLASSES, *panel.CLASSES),
    ),
    roles=ROLES,
    scene_fields=BlockoutFields,
    overlays=OVERLAYS,
    add_menu=(("encounter.draw_room", "GREASEPENCIL"), ("encounter.add_room", "MESH_CUBE")),
    after_edit=building.after_edit,
    register=building.register,
    unregister=building.unregister,
)
