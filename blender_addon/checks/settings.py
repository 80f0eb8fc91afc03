"""`scene.encounter.findings`."""

from typing import Any

from bpy.props import IntProperty, StringProperty
from bpy.types import Object, PropertyGroup

from ..context import Context
from ..scene import changes
from ..scene.units import metres_per_unit
from ..ui import props
from ..ui.props import FIXED

FURTHEST_VIEW = 18.0  # metres from a finding that is clicked
KINDS = [
    ("UNREACHABLE", "Out of Reach", "The player cannot get to it", "LOCKED", 0),
    ("TRAP", "Trap", "A place that can be got into but not left", "IMPORT", 1),
    ("SOFT_LOCK", "Soft-Lock", "Steps after which the mission cannot be won", "CANCEL", 2),
    ("FALL", "Fall", "An open edge over too long a drop", "TRIA_DOWN_BAR", 3),
    ("PATROL", "Patrol", "A guard cannot walk its path", "CURVE_PATH", 4),
    ("MARGIN", "Margin", "No route keeps the margin that is wanted", "TIME", 5),
    ("UNUSED", "Unused", "A key or a switch that works nothing", "UNLINKED", 6),
]


class FindingEntry(PropertyGroup):
    kind: props.choice("Kind", "What is wrong", KINDS, **FIXED)
    message: props.text("Message", "The finding in words", **FIXED)
    object: props.pointer("Object", "What it is about, if anything", Object)
    location: props.vector("Location", "Where it is", (0, 0, 0), subtype="TRANSLATION", **FIXED)


def _show(self: Any, context: Context) -> None:
    changes.note_edit()
    if 0 <= self.finding_index < len(self.findings):
        furthest = FURTHEST_VIEW / metres_per_unit(self.id_data)
        for area in context.screen.areas if context.screen else ():
            view = getattr(area.spaces.active, "region_3d", None)
            if view is not None and view.view_perspective != "CAMERA":
                view.view_location = self.findings[self.finding_index].location
                view.view_distance = min(view.view_distance, furthest)


class CheckFields:
    findings: props.items("Findings", "What Check Level found", FindingEntry)
    standing: props.internal(StringProperty, "Whether the mission can be won, in words")
    finding_index: props.internal(
        IntProperty, "Click to look at the place", name="Finding", default=-1, update=_show
    )
