"""The top of the tab, the player's and the level's panels, and the list of events."""

from collections import Counter
from typing import Any

from bpy.types import Scene, UIList

from ..baking.events import describe
from ..context import Context
from ..live.derived import Derived
from ..live.staleness import stale_bakes
from ..reading.level import level_reader
from ..reading.scenario import goal_of
from ..scene import changes
from ..scene.formats import newer_format_warning
from ..scene.objects import active
from ..scene.preferences import ADD_ON, stored_preferences
from ..scene.roles import ROLES, in_use, the_player
from ..scene.settings import peek, settings
from ..ui.manual import manual_button
from ..ui.pages import (
    FLOORS,
    LEVEL_PAGES,
    MISSILES,
    MISSION,
    PLAY,
    PROBE,
    STEALTH,
    Page,
    shown_page,
)
from ..ui.panels import TOP, EncounterPanel, Layout, fields, listed, paragraph, readout
from ..ui.translation import OwnLayout, layout_of
from .menus import ENCOUNTER_MT_add_role, add_button
from .settings import BLOCKING

NAMES_SHOWN = 3
BLOCKING_LABELS = {name: label for name, label, _ in BLOCKING}
# What to do while the scene has none of the roles.
NEXT_STEPS = {
    PLAY: (("sector", "patrol", "chaser", "turret"), "Next, click Add Guard"),
    MISSION: (
        ("door", "key", "switch"),
        "Add Door hangs a door in a doorway, and Add Key locks it",
    ),
    STEALTH: (("sector",), "Click Add Guard, and turn on Live to see what it covers"),
    MISSILES: (("spiral",), "Click Add Spiral. To aim it, first select a launcher, then a target"),
    FLOORS: (("footprint",), "Select a ball and click Add Footprint"),
    PROBE: (("probe",), "Click Add Probe"),
}

_warnings = changes.Memory[tuple[int, int], str | None]()


def _format_warning(scene: Scene) -> str | None:
    key = scene.session_uid, changes.revisions.structure
    return _warnings.only(key, lambda: newer_format_warning(scene))


def _next_step(scene: Scene, page: Page) -> str | None:
    if page is MISSION and the_player(scene) is None:
        return "Choose a Player, or click Add Player on the Play page"
    if page is PLAY and the_player(scene) is None:
        return "Start with Add Player. It brings a floor if there is none"
    if page is MISSION and goal_of(scene) is None:
        return "Click Add Goal, for a mission that can be won"
    if page is FLOORS and not peek(scene, "surfaces"):
        return "Select a floor and click Tag Floor"
    needed, step = NEXT_STEPS.get(page, ((), None))
    return None if in_use(scene, *needed) else step


def _add_buttons(layout: Layout, page: Page) -> None:
    column = layout.column(align=True)
    for first in range(0, len(page.buttons), 2):
        row = column.row(align=True)
        for name in page.buttons[first : first + 2]:
            add_button(row, name)
    if page is PLAY:
        column.menu(ENCOUNTER_MT_add_role.__name__, icon="ADD")


class ENCOUNTER_PT_main(EncounterPanel):
    bl_label = "Encounter Kit"
    bl_order = TOP

    def header_buttons(self, context: Context, layout: Layout) -> None:
        if not _format_warning(context.scene):
            layout.prop(settings(context.scene), "show_overlays", text="", icon="OVERLAY")
        if stored_preferences(context) is not None:
            button = layout.operator(
                "preferences.addon_show", text="", icon="PREFERENCES", emboss=False
            )
            button.module = ADD_ON
        manual_button(layout, shown_page(context).manual)

    def draw(self, context: Context) -> None:
        layout = layout_of(self)
        scene, page = context.scene, shown_page(context)
        if warning := _format_warning(scene):
            paragraph(layout.box(), warning, "ERROR")
            return
        jobs = layout.grid_flow(row_major=True, columns=3, even_columns=True, align=True)
        jobs.scale_y = 1.15
        jobs.prop(context.window_manager, "encounter_page", expand=True)
        _add_buttons(layout, page)
        if page in LEVEL_PAGES:
            row = layout.row()
            row.scale_y = 1.25
            row.operator("encounter.playtest", icon="PLAY")
            row.prop(settings(scene), "use_live", icon="LIGHT")
        if page in (PLAY, MISSION, STEALTH):
            layout.prop(settings(scene), "player")
        if peek(scene) is not None and (count := len(stale_bakes(context))):
            row = layout.row()
            row.scale_y = 1.25
            text = f"Update All: {count} out of date"
            row.operator("encounter.update_all", text=text, icon="FILE_REFRESH")
        if step := _next_step(scene, page):
            paragraph(layout, step, "FORWARD")
        if not in_use(scene, *ROLES) and the_player(scene) is None:
            layout.operator("encounter.add_demo", icon="SCENE_DATA")


class ENCOUNTER_PT_player(EncounterPanel):
    bl_label = "Player's Body"
    bl_options = {"DEFAULT_CLOSED"}
    pages = LEVEL_PAGES
    manual = "play#players-body"

    def fill(self, context: Context, layout: Layout) -> None:
        stored = settings(context.scene)
        layout.prop(stored, "walk_speed")
        fields(layout, stored, "player_radius", "player_height", "crouch_height", "sight_height")
        fields(layout, stored, "step_height", "max_slope")
        fields(layout, stored, "jump_height", "max_drop", "gravity")


def _tally(context: Context, scene: Scene) -> tuple[list[tuple[str, str]], str]:
    """Rows that say what counted, and a note of what is disabled."""
    reader = level_reader(context)
    classification = reader.classification
    counts = Counter(
        part
        for uid, part in classification.parts.items()
        if uid in reader.placed or not part.counts
    )
    triangles = sum(placed.triangle_count for placed in reader.placed.values())
    rows = [("Triangles", f"{triangles:,}")]
    for label, counted in (("Counted", True), ("Left Out", False)):
        for part, count in counts.items():
            if part.counts == counted:
                rows.append((label, f"{count:,} {part.value}"))
                label = ""
    names = sorted(classification.names[uid] for uid in classification.disabled)
    return rows, f"Disabled or excluded: {listed(names, NAMES_SHOWN)}" if names else ""


level_tally = Derived(_tally, lambda tally: tally)


class ENCOUNTER_PT_level(EncounterPanel):
    bl_label = "Level"
    bl_options = {"DEFAULT_CLOSED"}
    manual = "level"

    def fill(self, context: Context, layout: Layout) -> None:
        layout.prop(settings(context.scene), "blockers")
        rows, warning = level_tally(context, context.scene)
        column = layout.column(align=True)
        for label, value in rows:
            readout(column, label, value)
        if warning:
            paragraph(layout.box(), warning, "INFO")
        if (obj := active(context)) is not None:
            box = layout.box()
            box.label(text=obj.name, icon="OBJECT_DATA")
            # An operator, because drawing the field would store settings on each clicked object.
            label = BLOCKING_LABELS[peek(obj, "blocking") or "AUTO"]
            box.operator_menu_enum("encounter.mark_blocker", "blocking", text=f"Counts as: {label}")


class ENCOUNTER_UL_events(UIList):
    def draw_item(
        self, context: Context, layout: Any, data: Any, item: Any, icon: int, owner: Any, name: str
    ) -> None:
        layout = OwnLayout(layout)
        layout.label(text=describe(item))

    def filter_items(self, context: Context, data: Any, name: str) -> tuple[list[int], list[int]]:
        wanted = self.filter_name.lower()
        shown = (
            entry.bake == self.list_id and (not wanted or wanted in describe(entry).lower())
            for entry in getattr(data, name)
        )
        return [self.bitflag_filter_item * is_shown for is_shown in shown], []
