"""The Route panel: its verdict, its margins, its walkthrough and the other routes."""

from typing import Any

from bpy.types import Scene

from ...core.stealth.routing.margins import margin_words
from ...core.stealth.routing.route import Difficulty, Totals
from ...core.stealth.verdict import Verdict
from ..context import Context, current_context
from ..scene.settings import peek, settings
from ..scene.units import Clock
from ..ui.pages import MISSION, STEALTH, shown_page
from ..ui.panels import (
    LEADING,
    EncounterPanel,
    Layout,
    bake_row,
    event_list,
    fields,
    goal_fields,
    paragraph,
    readout,
)
from .answers import margin_warning, mission_markers
from .bakes import ROUTE, pointed_at
from .live import live_answers
from .other_routes import draw_routes, shown_routes
from .readouts import shown_time_limit, total_row
from .route_objects import baked_difficulty, the_walker
from .walkthrough import draw_legs, shown_legs


class ENCOUNTER_PT_route(EncounterPanel):
    bl_label = "Route"
    bl_order = LEADING
    pages = MISSION, STEALTH
    manual = "stealth#route"

    def fill(self, context: Context, layout: Layout) -> None:
        scene, stored = context.scene, settings(context.scene)
        if shown_page(context) is not MISSION:  # where the Mission panel has them
            goal_fields(layout, stored)
        button = bake_row(context, layout, ROUTE, scene)
        # What the fields show wins over whatever happens to be selected.
        for name in ("start", "goal"):
            if (end := pointed_at(scene, f"route_{name}")) is not None:
                setattr(button, name, end.name)
        walker, live, clock = the_walker(scene), live_answers(context), Clock.of(scene)
        baked = None if walker is None else _baked_totals(walker, clock)
        limit = shown_time_limit(scene, live)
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
        elif not all(mission_markers(scene)[end] for end in ("start", "goal")):
            paragraph(layout, "A live route needs a player and a goal", "INFO")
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
        total_row(column, "Arrives", moment, now.arrival, baked.arrival if baked else None, draft)
        if now.latest_start is not None and not draft:
            total_row(
                column,
                "Start By",
                moment,
                now.latest_start,
                baked.latest_start if baked else None,
                draft,
            )
        total_row(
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
        total_row(
            column, "Its Margin", margin_words, now.margin, baked.margin if baked else None, False
        )
        best = baked.best_margin if baked else None
        total_row(column, "Best Margin", margin_words, now.best_margin, best, False)
        if tightest is not None:
            if tightest.cause:
                readout(column, "Set By", tightest.cause)
            readout(column, "Tightest At", f"{tightest.time:.1f} s")
            if tightest.lacks_time:
                paragraph(layout, "A longer Time Limit may allow a better margin", "INFO")
        if warning := margin_warning(settings(scene).route_margin, now, limit):
            paragraph(layout.box(), warning, "ERROR")


class ENCOUNTER_PT_route_settings(EncounterPanel):
    bl_label = "Route Settings"
    bl_parent_id = "ENCOUNTER_PT_route"
    bl_options = {"DEFAULT_CLOSED"}

    def fill(self, context: Context, layout: Layout) -> None:
        stored = settings(context.scene)
        layout.prop(stored, "route_start")
        fields(layout, stored, "route_stance", "route_margin", "route_count", "time_limit")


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


CLASSES = (
    *(ENCOUNTER_PT_route, ENCOUNTER_PT_route_settings),
    *(ENCOUNTER_PT_routes, ENCOUNTER_PT_walkthrough),
)
