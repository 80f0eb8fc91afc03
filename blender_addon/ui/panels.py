"""The sidebar's base panels, and the rows that every feature's panel shares."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, ClassVar

import blf
from bpy.types import ID, Object, Panel

from ...core.errors import EncounterError
from ..baking.bakes import BakeKind, has_bake
from ..baking.events import events_of
from ..context import Context, current_context
from ..live.staleness import is_stale
from ..scene.formats import is_newer
from ..scene.objects import active
from ..scene.roles import role_of, subject
from ..scene.settings import settings
from .manual import manual_button
from .pages import Page, shown_page
from .translation import layout_of

# What the tabs, the panel's padding, a box and an icon take of the region's width.
MARGIN_PIXELS = 92

Layout = Any

# From the top down: the choice of job, the job's main buttons, the active object, and the rest.
TOP, LEADING, OF_OBJECT, TRAILING = range(4)


class EncounterPanel(Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Encounter"
    bl_order = TRAILING
    pages: ClassVar[tuple[Page, ...]] = ()  # that show it; all of them if empty
    manual: ClassVar[str] = ""  # a file of docs/, and after a # its section

    @classmethod
    def is_shown(cls, context: Context) -> bool:
        return True

    @classmethod
    def poll(cls, context: Context) -> bool:
        return (not cls.pages or shown_page(context) in cls.pages) and cls.is_shown(context)

    def header_buttons(self, context: Context, layout: Layout) -> None:
        """Draws what stands at the right of the title, before the link to the manual."""

    def draw_header_preset(self, context: Context) -> None:
        layout = layout_of(self)
        row = layout.row(align=True)
        self.header_buttons(context, row)
        if self.manual:
            manual_button(row, self.manual)

    def fill(self, context: Context, layout: Layout) -> None:
        """Draws the panel. An `EncounterError` ends it, and is shown as a warning."""
        raise NotImplementedError

    def draw(self, context: Context) -> None:
        layout = layout_of(self)
        layout.use_property_split, layout.use_property_decorate = True, False
        layout.enabled = not any(map(is_newer, filter(None, (context.scene, active(context)))))
        with problems_shown(layout):
            self.fill(context, layout)


class RoleSection(EncounterPanel):
    """A sub-panel with the rarer settings of the active object's `role`."""

    bl_options = {"DEFAULT_CLOSED"}
    role: ClassVar[str]

    @classmethod
    def is_shown(cls, context: Context) -> bool:
        return subject(context, cls.role) is not None

    def fill(self, context: Context, layout: Layout) -> None:
        obj = subject(context, self.role)
        assert obj is not None
        self.show(context, layout, obj, role_of(obj, self.role))

    def show(self, context: Context, layout: Layout, obj: Object, stored: Any) -> None:
        raise NotImplementedError


class RolePanel(RoleSection):
    """The common settings of the active object's `role`, with the role's name as its label."""

    bl_options = set()
    bl_order = OF_OBJECT
    icon: ClassVar[str]

    def draw_header(self, context: Context) -> None:
        layout = layout_of(self)
        layout.label(text="", icon=self.icon)

    def header_buttons(self, context: Context, layout: Layout) -> None:
        if role_of(active(context), self.role):
            remove = layout.operator("encounter.remove_role", text="", icon="X", emboss=False)
            remove.role = self.role.upper()

    def fill(self, context: Context, layout: Layout) -> None:
        obj = subject(context, self.role)
        if obj is not None and obj != active(context):
            readout(layout, "Baked By", obj.name)
        super().fill(context, layout)


def fields(layout: Layout, stored: Any, *names: str) -> Layout:
    """Settings that belong together, as one block."""
    column = layout.column(align=True)
    for name in names:
        column.prop(stored, name)
    return column


def goal_fields(layout: Layout, stored: Any) -> None:
    """Where the player has to get to, and by way of what."""
    fields(layout, stored, "route_goal", "route_stops", *["route_order"] * bool(stored.route_stops))


@contextmanager
def problems_shown(layout: Layout) -> Iterator[None]:
    """Shows an `EncounterError` as a warning, and lets the rest of the panel draw."""
    try:
        yield
    except EncounterError as error:
        paragraph(layout.box(), str(error), "ERROR")


def paragraph(layout: Layout, text: str, icon: str = "NONE") -> None:
    """A label that wraps at the sidebar's width."""
    preferences = current_context().preferences
    scale = preferences.system.ui_scale
    room = current_context().region.width - (MARGIN_PIXELS - 20 * (icon == "NONE")) * scale
    blf.size(0, preferences.ui_styles[0].widget.points * scale)
    lines: list[str] = []
    for word in text.split():
        if lines and blf.dimensions(0, f"{lines[-1]} {word}")[0] <= room:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    column = layout.column(align=True)
    column.scale_y = 0.8
    for index, line in enumerate(lines):
        column.label(text=line, icon=icon if index == 0 or icon == "NONE" else "BLANK1")


def listed(names: list[str], most: int) -> str:
    rest = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def readout(layout: Layout, label: str, value: str) -> None:
    """A result, lined up with the settings around it."""
    split = layout.split(factor=0.4)
    name = split.row()
    name.alignment = "RIGHT"
    name.label(text=label)
    split.label(text=value)


def bake_row(context: Context, layout: Layout, kind: BakeKind, owner: ID, icon: str = "REC") -> Any:
    """The bake's button, with Clear beside it and a warning once it is out of date.

    Returns the button, so that the caller can set the operator's arguments.
    """
    column = layout.column(align=True)
    baked = has_bake(owner, kind)
    stale = baked and is_stale(context, kind, owner)
    if stale:
        warn_out_of_date(column)
    row = column.row(align=True)
    row.scale_y = 1.25
    button = row.operator(kind.operator, icon="FILE_REFRESH" if stale else icon)
    if baked:
        row.operator("encounter.clear_bake", text="", icon="TRASH").kind = kind.name
    return button


def warn_out_of_date(layout: Layout, what: str = "The bake") -> None:
    warning = layout.box()
    warning.alert = True
    paragraph(warning, f"{what} is out of date", "ERROR")


def event_list(context: Context, layout: Layout, kind: BakeKind) -> None:
    """This kind's events. A click on one goes to its frame."""
    if count := len(events_of(context.scene, kind.name)):
        stored = settings(context.scene)
        layout.template_list(
            "ENCOUNTER_UL_events", kind.name, stored, "events", stored, "event_index",
            rows=min(count, 3), maxrows=4,
        )  # fmt: skip
