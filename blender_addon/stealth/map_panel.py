"""The Exposure panel: the map's totals, and each guard's coverage."""

from collections.abc import Callable
from typing import Any

from bpy.types import Scene

from ..context import Context
from ..live.answers import Answers
from ..scene.objects import alive
from ..scene.settings import settings
from ..ui.pages import STEALTH
from ..ui.panels import (
    LEADING,
    EncounterPanel,
    Layout,
    bake_row,
    paragraph,
    readout,
)
from .bakes import EXPOSURE
from .live import live_answers
from .map_mesh import shown_suffix, the_map
from .readouts import area_words, shown_time_limit, total_row
from .route_objects import the_walker

GUARDS_LISTED = 40
NOTES_SHOWN = 3


class ENCOUNTER_PT_exposure(EncounterPanel):
    bl_label = "Exposure"
    bl_order = LEADING
    pages = (STEALTH,)
    manual = "stealth#exposure"

    def fill(self, context: Context, layout: Layout) -> None:
        scene, stored, live = context.scene, settings(context.scene), live_answers(context)
        self._warnings(layout, live)
        bake_row(context, layout, EXPOSURE, scene)
        obj, found = the_map(scene), live.exposure.result if live else None
        if obj is None and found is None:
            return
        row = layout.row(align=True)
        row.prop(stored, "exposure_shown")
        if obj is not None:
            eye = "HIDE_OFF" if stored.show_exposure else "HIDE_ON"
            row.prop(stored, "show_exposure", text="", icon=eye, emboss=False)
        if stored.exposure_shown == "WAYS_THROUGH":
            self._ways(layout, scene, live)
            return
        layout.prop(stored, "exposure_stance")
        column, suffix = layout.column(align=True), shown_suffix(scene)
        totals = {"area": found.area, **found.totals(int(bool(suffix)))} if found else None
        for name, label, shown in MAP_TOTALS:
            baked = None if obj is None else obj.get(name + suffix * (name != "area"), 0)
            value = totals[name] if totals else baked or 0
            total_row(column, label, shown, value, baked, bool(live and live.exposure.is_draft))
        if found is not None and obj is not None:
            paragraph(column, "In brackets: the change since the last bake")

    def _ways(self, layout: Layout, scene: Scene, live: Answers | None) -> None:
        walker = the_walker(scene)
        baked = None if walker is None else walker.get("area_ways_through")
        if live is not None and live.ways.result is not None:
            total_row(
                layout, "On a Route", area_words, live.ways.result.area, baked, live.ways.is_draft
            )
        elif live is None and baked is not None:
            readout(layout, "On a Route", area_words(baked))
        else:
            cure = "click Add Goal" if live else "click Find Route"
            paragraph(layout, f"Ways Through needs a route: {cure}", "INFO")
        if settings(scene).route_count == 1:
            paragraph(layout, "For other ways, raise Routes in Route Settings", "INFO")

    def _warnings(self, layout: Layout, live: Answers | None) -> None:
        if live is None:
            return
        rounds, found = live.rounds.result, live.exposure.result
        notes = [live.rounds.problem, live.exposure.problem]
        notes += [*(found.notes if found else ()), *(rounds.notes if rounds else ())]
        for note in [*filter(None, notes)][:NOTES_SHOWN]:
            paragraph(layout.box(), note, "ERROR")


MAP_TOTALS: tuple[tuple[str, str, Callable[[float], str]], ...] = (
    ("area", "Floor", area_words),
    ("area_never_seen", "Never Seen", area_words),
    ("area_always_seen", "Always Seen", area_words),
    ("mean_exposure", "Time Seen", "{:.1%}".format),
)


class ENCOUNTER_PT_map_settings(EncounterPanel):
    bl_label = "Map Settings"
    bl_parent_id = "ENCOUNTER_PT_exposure"
    bl_options = {"DEFAULT_CLOSED"}

    def fill(self, context: Context, layout: Layout) -> None:
        scene, stored = context.scene, settings(context.scene)
        layout.prop(stored, "time_limit")
        if not stored.time_limit and (limit := shown_time_limit(scene, live_answers(context))):
            readout(layout, "Automatic", f"{limit:,.0f} s")
        layout.prop(stored, "cell_size")
        layout.prop(stored, "exposure_start")


class ENCOUNTER_PT_coverage(EncounterPanel):
    bl_label = "Coverage"
    bl_parent_id = "ENCOUNTER_PT_exposure"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def is_shown(cls, context: Context) -> bool:
        return the_map(context.scene) is not None and len(settings(context.scene).coverage) > 0

    def fill(self, context: Context, layout: Layout) -> None:
        scene, suffix = context.scene, shown_suffix(context.scene)
        # Those that add least come first: they are the ones to move.
        entries = sorted(
            settings(scene).coverage, key=lambda one: getattr(one, f"area_alone{suffix}")
        )
        column = layout.column(align=True)
        _table_row(column, "Guard, m²", "Sees", "Alone").active = False
        for entry in entries[:GUARDS_LISTED]:
            guard = alive(entry.guard, scene)
            areas = (f"{getattr(entry, name + suffix):,.0f}" for name in ("area", "area_alone"))
            _table_row(column, "(deleted)" if guard is None else guard.name, *areas)
        if len(entries) > GUARDS_LISTED:
            column.label(text=f"and {len(entries) - GUARDS_LISTED} more")


def _table_row(layout: Layout, name: str, *values: str) -> Any:
    split = layout.split(factor=0.5)
    split.label(text=name)
    for value in values:
        cell = split.row()
        cell.alignment = "RIGHT"
        cell.label(text=value)
    return split


CLASSES = (ENCOUNTER_PT_exposure, ENCOUNTER_PT_map_settings, ENCOUNTER_PT_coverage)
