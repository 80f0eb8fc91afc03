"""The Stealth page: the exposure map, each guard's coverage, the route, reach and the plan."""

from collections.abc import Callable
from typing import Any

from bpy.types import Scene

from ...core.stealth.routing.margins import margin_words
from ...core.stealth.routing.route import Difficulty, Totals
from ...core.stealth.verdict import Verdict
from ..baking.bakes import has_bake
from ..context import Context, current_context
from ..live.answers import Answers
from ..scene.objects import alive
from ..scene.settings import peek, settings
from ..scene.units import Clock
from ..ui.pages import MISSION, PLAY, STEALTH, shown_page
from ..ui.panels import (
    LEADING,
    EncounterPanel,
    Layout,
    bake_row,
    event_list,
    fields,
    paragraph,
    readout,
)
from .answers import margin_warning
from .bakes import EXPOSURE, REACH, ROUTE, pointed_at
from .live import live_answers
from .map_mesh import shown_suffix, the_map
from .other_routes import draw_routes, shown_routes
from .reach import reach_areas
from .route_objects import baked_difficulty, the_walker
from .walkthrough import draw_legs, shown_legs

GUARDS_LISTED = 40
NOTES_SHOWN = 3


def _area(square_metres: float) -> str:
    return f"{square_metres:,.{int(square_metres < 99.95)}f} m²"


def _time_limit(scene: Scene, live: Answers | None) -> float:
    """Of the answers on show; 0 if there are none."""
    if live is not None:
        return live.time_limit
    is_baked = has_bake(scene, EXPOSURE) or has_bake(scene, ROUTE)
    return float(settings(scene).judged_time) if is_baked else 0.0


def _total(
    layout: Layout,
    label: str,
    shown: Callable[[float], str],
    value: float,
    baked: float | None,
    draft: bool,
) -> None:
    """With how it differs from the `baked` one, where that shows."""
    change = "" if baked is None else shown(abs(value - baked))
    if baked is not None and change != shown(0.0):
        change = f"  ({'+' if value > baked else '−'}{change.partition(' ')[0]})"
    else:
        change = ""
    readout(layout, label, "≈ " * draft + shown(value) + change)


class ENCOUNTER_PT_stealth(EncounterPanel):
    bl_label = "Exposure"
    bl_order = LEADING
    pages = (STEALTH,)
    manual = "stealth#exposure"

    def header_buttons(self, context: Context, layout: Layout) -> None:
        layout.prop(settings(context.scene), "use_live", toggle=True)
        layout.separator()

    def fill(self, context: Context, layout: Layout) -> None:
        scene, stored, live = context.scene, settings(context.scene), live_answers(context)
        self._warnings(layout, live)
        layout.prop(stored, "time_limit")
        if not stored.time_limit and (limit := _time_limit(scene, live)):
            readout(layout, "Automatic", f"{limit:,.0f} s")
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
            _total(column, label, shown, value, baked, bool(live and live.exposure.is_draft))
        if found is not None and obj is not None:
            paragraph(column, "In brackets: the change since the last bake")

    def _ways(self, layout: Layout, scene: Scene, live: Answers | None) -> None:
        walker = the_walker(scene)
        baked = None if walker is None else walker.get("area_ways_through")
        if live is not None and live.ways.result is not None:
            _total(layout, "On a Route", _area, live.ways.result.area, baked, live.ways.is_draft)
        elif live is None and baked is not None:
            readout(layout, "On a Route", _area(baked))
        else:
            cure = "choose a Start and a Goal" if live else "click Find Route"
            paragraph(layout, f"Ways Through needs a route: {cure}", "INFO")
        if settings(scene).route_count == 1:
            paragraph(layout, "Raise Routes to see the other ways", "INFO")

    def _warnings(self, layout: Layout, live: Answers | None) -> None:
        if live is None:
            return
        rounds, found = live.rounds.result, live.exposure.result
        notes = [live.rounds.problem, live.exposure.problem]
        notes += [*(found.notes if found else ()), *(rounds.notes if rounds else ())]
        for note in [*filter(None, notes)][:NOTES_SHOWN]:
            paragraph(layout.box(), note, "ERROR")


MAP_TOTALS: tuple[tuple[str, str, Callable[[float], str]], ...] = (
    ("area", "Floor", _area),
    ("area_never_seen", "Never Seen", _area),
    ("area_always_seen", "Always Seen", _area),
    ("mean_exposure", "Time Seen", "{:.1%}".format),
)


class ENCOUNTER_PT_map_settings(EncounterPanel):
    bl_label = "Map Settings"
    bl_parent_id = "ENCOUNTER_PT_stealth"
    bl_options = {"DEFAULT_CLOSED"}

    def fill(self, context: Context, layout: Layout) -> None:
        layout.prop(settings(context.scene), "cell_size")
        layout.prop(settings(context.scene), "exposure_start", text="Reach From")


class ENCOUNTER_PT_coverage(EncounterPanel):
    bl_label = "Coverage"
    bl_parent_id = "ENCOUNTER_PT_stealth"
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


class ENCOUNTER_PT_route(EncounterPanel):
    bl_label = "Route"
    bl_order = LEADING
    pages = MISSION, STEALTH
    manual = "stealth#route"

    def fill(self, context: Context, layout: Layout) -> None:
        scene, stored = context.scene, settings(context.scene)
        fields(layout, stored, "route_start", "route_stops", "route_goal")
        order = ["route_order"] * bool(stored.route_stops)
        fields(layout, stored, *order, "route_stance", "route_margin", "route_count")
        button = bake_row(context, layout, ROUTE, scene)
        # What the fields show wins over whatever happens to be selected.
        for name in ("start", "goal"):
            if (end := pointed_at(scene, f"route_{name}")) is not None:
                setattr(button, name, end.name)
        walker, live, clock = the_walker(scene), live_answers(context), Clock.of(scene)
        baked = None if walker is None else _baked_totals(walker, clock)
        limit = _time_limit(scene, live)
        if live is None:
            if baked is not None:
                limit = walker.get("time_limit", clock.duration)
                verdict = Verdict(
                    walker.get("verdict", "SPOTTED"), walker.get("peak_suspicion", 1.0)
                )
                self._result(layout, baked, None, limit, verdict)
                self._difficulty(layout, scene, baked_difficulty(scene), None, limit)
        elif live.route.problem is not None:
            paragraph(layout.box(), live.route.problem, "ERROR")
        elif live.route.result is not None:
            totals, is_draft = live.route.result.totals, live.route.is_draft
            self._result(layout, totals, baked, limit, live.verdict.result, is_draft)
            self._difficulty(layout, scene, live.difficulty.result, baked_difficulty(scene), limit)
        elif pointed_at(scene, "route_goal") is None:
            paragraph(layout, "Choose a Start and a Goal to see the route live", "INFO")
        if walker is not None and walker.get("arrival_frame", 0) > clock.last:
            box = layout.box()
            paragraph(box, "The route goes on past the end of the frame range", "INFO")
            box.operator("encounter.fit_range", icon="PREVIEW_RANGE")

    def _result(
        self,
        layout: Layout,
        now: Totals,
        baked: Totals | None,
        limit: float,
        verdict: Verdict | None,
        draft: bool = False,
    ) -> None:
        moment = "{:.1f} s".format
        if now.seen and verdict and verdict.word == "GLIMPSED":
            words = f"Glimpsed for {now.seen:.2f} s, but never spotted"
            paragraph(layout, f"{words}: suspicion reaches {verdict.peak_suspicion:.0%}", "INFO")
        elif now.seen:
            within = f"unseen route within {limit:,.0f} s"
            words = f"No {within}. The least exposed is seen for {now.seen:.2f} s"
            paragraph(layout.box(), f"The draft finds no {within}" if draft else words, "HIDE_OFF")
        else:
            layout.label(
                text="Unseen in the draft" if draft else "Unseen all the way", icon="CHECKMARK"
            )
        column = layout.column(align=True)
        _total(column, "Arrives", moment, now.arrival, baked.arrival if baked else None, draft)
        if now.latest_start is not None and not draft:
            _total(
                column,
                "Start By",
                moment,
                now.latest_start,
                baked.latest_start if baked else None,
                draft,
            )
        _total(
            column, "Length", "{:.1f} m".format, now.length, baked.length if baked else None, draft
        )

    def _difficulty(
        self,
        layout: Layout,
        scene: Scene,
        now: Difficulty | None,
        baked: Difficulty | None,
        limit: float,
    ) -> None:
        if now is None:
            return
        if shown_page(current_context()) is MISSION:  # where the walkthrough needs the room
            readout(layout, "Best Margin", margin_words(now.best_margin))
            return
        column, tightest = layout.column(align=True), now.tightest
        _total(
            column, "Its Margin", margin_words, now.margin, baked.margin if baked else None, False
        )
        best = baked.best_margin if baked else None
        _total(column, "Best Margin", margin_words, now.best_margin, best, False)
        if tightest is not None:
            if tightest.cause:
                readout(column, "Set By", tightest.cause)
            readout(column, "Tightest At", f"{tightest.time:.1f} s")
            if tightest.lacks_time:
                paragraph(layout, "A longer Time Limit may allow a better margin", "INFO")
        if warning := margin_warning(settings(scene).route_margin, now, limit):
            paragraph(layout.box(), warning, "ERROR")


class ENCOUNTER_PT_walkthrough(EncounterPanel):
    bl_label = "Walkthrough"
    bl_parent_id = "ENCOUNTER_PT_route"

    @classmethod
    def is_shown(cls, context: Context) -> bool:
        return the_walker(context.scene) is not None or bool(peek(context.scene, "use_live"))

    def fill(self, context: Context, layout: Layout) -> None:
        draw_legs(layout, shown_legs(context.scene, live := live_answers(context)))
        if live is None:
            event_list(context, layout, ROUTE)


class ENCOUNTER_PT_routes(EncounterPanel):
    bl_label = "Distinct Routes"
    bl_parent_id = "ENCOUNTER_PT_route"

    @classmethod
    def is_shown(cls, context: Context) -> bool:
        is_wanted = (peek(context.scene, "route_count") or 1) > 1
        return is_wanted and ENCOUNTER_PT_walkthrough.is_shown(context)

    def fill(self, context: Context, layout: Layout) -> None:
        scene, live = context.scene, live_answers(context)
        if live is None or live.distinct.result is not None:
            draw_routes(layout, shown_routes(scene, live), settings(scene).route_count)
        elif live.route.result is not None:
            layout.label(text="Seeking…")


def _baked_totals(walker: Any, clock: Clock) -> Totals:
    latest = walker.get("latest_start_frame")
    return Totals(
        float(clock.seconds(walker.get("arrival_frame", clock.first))),
        None if latest is None else float(clock.seconds(latest)),
        walker.get("length", 0),
        walker.get("frames_seen", 0) / clock.fps,
    )


class ENCOUNTER_PT_reach(EncounterPanel):
    bl_label = "Reach"
    bl_options = {"DEFAULT_CLOSED"}
    pages = (
        PLAY,
        STEALTH,
    )
    manual = "stealth#map-reach"

    def fill(self, context: Context, layout: Layout) -> None:
        scene, stored = context.scene, settings(context.scene)
        areas, row = reach_areas(scene), layout.row(align=True)
        row.prop(stored, "reach_start")
        if areas:
            eye = "HIDE_OFF" if stored.show_reach else "HIDE_ON"
            row.prop(stored, "show_reach", text="", icon=eye, emboss=False)
        fields(layout, stored, "jump_height", "max_drop")
        bake_row(context, layout, REACH, scene)
        column = layout.column(align=True)
        for label, area in areas:
            readout(column, label, _area(area))


class ENCOUNTER_PT_plan(EncounterPanel):
    bl_label = "Plan"
    bl_parent_id = "ENCOUNTER_PT_route"
    bl_options = {"HIDE_HEADER"}

    def fill(self, context: Context, layout: Layout) -> None:
        layout.operator("encounter.save_plan", text="Save Plan…", icon="FILE_IMAGE")


CLASSES = (
    ENCOUNTER_PT_stealth,
    ENCOUNTER_PT_map_settings,
    ENCOUNTER_PT_coverage,
    ENCOUNTER_PT_route,
    ENCOUNTER_PT_routes,
    ENCOUNTER_PT_walkthrough,
    ENCOUNTER_PT_reach,
    ENCOUNTER_PT_plan,
)
