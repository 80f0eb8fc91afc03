"""The scene's settings for its layout map."""

from bpy.props import PointerProperty
from bpy.types import Collection, Object

from ..maps.meshes import is_map_shown, show_map
from ..ui import props
from ..ui.props import FIXED
from .baking import LAYOUT, paint

SHOWN = [
    ("VISIBLE_AREA", "Visible Area", "The floor that is seen from each cell. Little is shelter"),
    ("LONGEST_SIGHT", "Longest Sight", "How far off the farthest floor is that each cell sees"),
    ("WALK_TIME", "Walk Time", "The time from the nearest spawn, and where the players first meet"),
    ("TRAFFIC", "Traffic", "The share of all walks that pass each cell. Peaks are choke points"),
]


class LayoutFields:
    spawns: props.pointer(
        "Spawns",
        "Players start at this collection's objects. Each collection inside it is one team."
        " If empty, at the player",
        Collection,
    )
    layout_shown: props.choice(
        "Show",
        "What the colours of the layout map stand for",
        SHOWN,
        update=lambda self, context: paint(self.id_data),
        **FIXED,
    )
    show_layout: props.flag(
        "Show Layout",
        "Show the layout map and its legend in the viewport",
        True,
        get=lambda self: is_map_shown(self.id_data, LAYOUT),
        set=lambda self, shown: show_map(self.id_data, shown, LAYOUT),
        **FIXED,
    )
    layout_map: props.internal(PointerProperty, "The mesh that Map Layout made", type=Object)
