"""Links: `obj.encounter.link`, Add Link, the panel and the overlay. The object is the start."""

from typing import Any

import numpy as np
from bpy.types import Object

from ...core.errors import EncounterError
from ...core.movement.links import LINK_REACH, Link
from ...core.numerics.arrays import UP, length
from ..context import Context
from ..live.derived import Derived
from ..reading.guards import feet_and_height
from ..reading.links import end_of, read_link
from ..scene.objects import is_output, named, new_empty, require_editable, select_only
from ..scene.roles import give_role, role_of, roles_of, selected_characters, the_player
from ..scene.units import metres_per_unit, player_body
from ..ui import props
from ..ui.operators import EncounterOperator
from ..ui.panels import Layout, RolePanel, fields
from ..ui.props import FIXED, object_name
from ..viewport.drawing import PATH, Drawing, circle
from ..viewport.overlays import Overlay

LARGEST_END = 2.5  # metres across; anything wider is a wall or a floor
NEW_END = (0.0, 2.0, 0.0)  # metres from the start
LIFT, ARROW_HEAD = 0.1, 0.3  # metres


class LinkSettings(props.RoleSettings):
    end: props.object_pointer("End", "The object at which it comes out")
    duration: props.seconds(
        "Duration", "How long it takes from end to end. 0 is a teleporter", 1.0, max=3600, **FIXED
    )
    one_way: props.flag("One Way", "It cannot be taken from its End", False, **FIXED)


class ENCOUNTER_OT_add_link(EncounterOperator):
    """Add a ladder, vent or teleporter at the cursor, or from a selected object to the active"""

    bl_idname = "encounter.add_link"
    bl_label = "Add Link"

    start: object_name("Start", "The object at its start")
    end: object_name("End", "The object at its end")

    def run(self, context: Context) -> None:
        scene = context.scene
        start, end = self._ends(context)
        if start is not None and start == end:
            raise EncounterError(f"'{start.name}' is both ends of the link: choose two objects")
        for obj in filter(None, (start, end)):
            if not _is_marker(context, obj):
                raise EncounterError(
                    f"'{obj.name}' would stop blocking as the end of a link: use an empty there"
                )
        offset = np.zeros(3)
        if start is not None:
            cursor = np.array(scene.cursor.location) * metres_per_unit(scene)
            offset = feet_and_height(start, context.evaluated_depsgraph_get())[0] - cursor
        # An object starts one link, and an actor is no fixed place.
        if start is None or roles_of(start) or start == the_player(scene):
            start = new_empty(context, "Link", offset, "SINGLE_ARROW")
        require_editable(start)
        give_role(scene, [start], "link")
        end = end or new_empty(context, f"{start.name} End", offset + NEW_END, "SINGLE_ARROW")
        role_of(start, "link").end = end
        if start.visible_get():
            select_only(context, start)

    def _ends(self, context: Context) -> tuple[Object | None, Object | None]:
        if self.start or self.end:
            start, end = (
                named(context.scene, name) if name else None for name in (self.start, self.end)
            )
            return start, end
        chosen = [
            obj
            for obj in selected_characters(context)
            if _is_marker(context, obj) and not is_output(obj)
        ]
        return (chosen[0], chosen[1]) if len(chosen) == 2 else (None, None)


def _is_marker(context: Context, obj: Object) -> bool:
    across = max(obj.dimensions[:2]) * metres_per_unit(context.scene)
    return across <= LARGEST_END and not role_of(obj, "floor")


class ENCOUNTER_PT_link(RolePanel):
    bl_label = "Link"
    role, icon = "link", "LINKED"
    manual = "play#links"

    def show(self, context: Context, layout: Layout, obj: Object, stored: Any) -> None:
        fields(layout, stored, "end", "duration")
        layout.prop(stored, "one_way")
        end_of(obj, context.scene)


def _read(context: Context, obj: Object) -> tuple[Link, float]:
    link = read_link(obj, context.scene, context.evaluated_depsgraph_get())
    return link, LINK_REACH * player_body(context.scene).radius


def _draw(read: tuple[Link, float]) -> Drawing:
    (link, reach), drawing = read, Drawing()
    path = link.path_from(link.start) + LIFT * UP
    drawing.polyline(path, PATH, width=3.0, hidden_alpha=0.5)
    for way in link.directions():
        corners = way.path_from(way.start) + LIFT * UP
        drawing.polyline(circle(corners[0], reach, sides=32), PATH, hidden_alpha=0.5)
        before = corners[1 if length(corners[2] - corners[1]) > ARROW_HEAD else 0]
        drawing.arrow(before, corners[2], PATH, ARROW_HEAD)
    drawing.label(path[1], f"{link.name}, {link.duration:g} s", PATH)
    return drawing


LINK_OVERLAY = Overlay("link", Derived(_read, _draw))
