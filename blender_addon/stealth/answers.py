"""Works out the exposure map and the route from the scenario, and bakes them."""

import numpy as np
from bpy.types import Object, Scene

from ...core.errors import EncounterError
from ...core.navigation.query.obstacles import Unreachable
from ...core.numerics.arrays import true_runs
from ...core.simulation.rounds import Rounds
from ...core.simulation.scenario import SAMPLES_PER_SECOND
from ...core.stealth.routing.distinct import distinct_routes
from ...core.stealth.routing.margins import margin_frames
from ...core.stealth.routing.route import Difficulty, Route
from ...core.stealth.routing.ways import ways_along
from ...core.stealth.verdict import Verdict, verdict_of
from ...core.work import Work, part
from ..baking.bakes import Bake
from ..context import Context
from ..live.answers import analysis
from ..live.judging import read_rounds
from ..reading.rooms import room_at
from ..reading.scenario import cast_of
from ..scene import notices
from ..scene.objects import new_marker
from ..scene.roles import the_player
from ..scene.settings import settings
from .bakes import EXPOSURE, ROUTE, checked_cell_size, pointed_at
from .map_mesh import paint, write_map
from .obstacle_mark import mark_obstacle
from .other_routes import write_other_routes
from .route_objects import write_route

SPANS_NAMED = 4


def mission_markers(scene: Scene) -> dict[str, Object | None]:
    """The places that a map and the route have, as they are set."""
    return {
        "reach_from": pointed_at(scene, "exposure_start"),
        "start": pointed_at(scene, "route_start") or the_player(scene),
        "goal": pointed_at(scene, "route_goal"),
    }


def bake_map(context: Context, start: Object | None) -> Work[str]:
    scene, cell_size = context.scene, checked_cell_size(context)
    markers = mission_markers(scene) | {"reach_from": start}
    rounds, limit = yield from part(read_rounds(context, markers), 0.0, 0.3)
    found = yield from part(analysis().exposure_map(rounds, cell_size, limit), 0.3, 1.0)
    cast = cast_of(scene)
    guards = [cast[actor] for actor in rounds.guards]
    with Bake(context, EXPOSURE, scene) as bake:
        obj = write_map(bake, scene, found, guards)
        settings(scene).exposure_start, settings(scene).judged_time = start, limit
    if not guards:
        notices.tell("There are no guards, so nothing is seen: use Add Guard")
    for note in found.notes:
        notices.tell(note)
    warn_of(rounds)
    never_seen = f"{obj['area_never_seen']:,.0f} never seen in {limit:,.0f} s"
    return f"Mapped {obj['area']:,.0f} m², of which {never_seen}"


def bake_route(context: Context, start: Object | None, goal: Object | None) -> Work[str | None]:
    """An end that is missing gets a new marker."""
    scene, stored = context.scene, settings(context.scene)
    cell_size = checked_cell_size(context)
    rounds, limit = yield from part(read_rounds(context, {"start": start, "goal": goal}), 0.0, 0.2)
    work = analysis().router(rounds, cell_size, limit, stored.route_stance, stored.route_margin)
    try:
        router = yield from part(work, 0.2, 0.5)
        route = yield from part(router.route(), 0.5, 0.65)
    except Unreachable as refusal:
        mark_obstacle(context, refusal.with_traceback(None))
        if room := room_at(scene, refusal.place):
            raise EncounterError(f"{refusal}. That is in '{room}'") from None
        raise
    verdict = yield from part(
        verdict_of(rounds.scenario, route), 0.65, 0.65 + 0.25 * route.seen.any()
    )
    difficulty = yield from part(router.difficulty(route), 0.65, 0.9)
    distinct = yield from part(distinct_routes(router, route, stored.route_count), 0.9, 1.0)
    clean = [route] * (difficulty is not None) + [one.route for one in distinct.routes[1:]]
    ways = yield from ways_along(router.course, [one.walk for one in clean])
    with Bake(context, ROUTE, scene) as bake:
        write_route(bake, scene, route, difficulty, ways)
        write_other_routes(bake, scene, distinct, walker := stored.route)
        walker["verdict"], walker["peak_suspicion"] = verdict.word, verdict.peak_suspicion
        stored.judged_time = stored.route["time_limit"] = limit
        stored.route_start = start or new_marker(context, "Start", route.path[0], "SPHERE")
        if start is None:
            stored.route_start.show_name = True
        stored.route_goal = goal or new_marker(context, "Goal", route.path[-1], "CUBE")
    paint(scene)
    warn_of(rounds)
    if verdict.word == "GLIMPSED":
        return _glimpsed_summary(route, verdict)
    if difficulty is None:
        notices.tell(_seen_summary(route, router.none_unseen))
        return None
    if warning := margin_warning(stored.route_margin, difficulty, limit):
        notices.tell(warning)
    return _unseen_summary(route)


def bake_map_again(context: Context, scene: Scene) -> Work[str]:
    return bake_map(context, pointed_at(scene, "exposure_start"))


def bake_route_again(context: Context, scene: Scene) -> Work[str | None]:
    start, goal = pointed_at(scene, "route_start"), pointed_at(scene, "route_goal")
    if start is None or goal is None:
        raise EncounterError(
            "The route has lost its Start or its Goal: choose them, or click Find Route"
        )
    return bake_route(context, start, goal)


def warn_of(rounds: Rounds) -> None:
    for note in rounds.notes:
        notices.tell(note)


def margin_warning(asked: float, found: Difficulty, time_limit: float) -> str | None:
    gap = 1 / SAMPLES_PER_SECOND
    if margin_frames(asked, gap) <= margin_frames(found.best_margin, gap):
        return None
    return (
        f"No route keeps a margin of {asked:.2f} s: the best that the level allows is"
        f" {found.best_margin:.2f} s, within {time_limit:,.0f} s"
    )


def _unseen_summary(route: Route) -> str:
    waited, totals = np.ptp(route.wait_frames, axis=1).sum() * route.frame_time, route.totals
    waits = f", of which it waits {waited:.1f} s" if waited else ""
    return (
        f"The route is unseen: it takes {totals.arrival:.1f} s{waits},"
        f" and may start up to {totals.latest_start:.1f} s later"
    )


def _glimpsed_summary(route: Route, verdict: Verdict) -> str:
    meter = f": the meter of '{verdict.guard}' reaches {verdict.peak_suspicion:.0%}"
    return (
        f"The route is glimpsed for {route.totals.seen:.2f} of its {route.totals.arrival:.1f} s,"
        " but never spotted"
    ) + meter * bool(verdict.guard)


def _seen_summary(route: Route, none_unseen: str) -> str:
    starts = [f"{first * route.frame_time:.1f} s" for first, _ in true_runs(route.seen).tolist()]
    listed = ", ".join(starts[:SPANS_NAMED]) + (" and more" if len(starts) > SPANS_NAMED else "")
    body = f", and cannot get past '{route.bumps_into}' without touching it"
    legs, arrival = [leg for leg in route.legs if leg.cause], route.totals.arrival
    first = f", first by '{legs[0].cause}' on the way to '{legs[0].name}'" if legs else ""
    seen = min(route.totals.seen, arrival)  # both of its ends count as seen for a whole tick
    return (
        f"{none_unseen}: the least exposed is seen for"
        f" {seen:.2f} of its {arrival:.2f} s (at {listed}){first}{body * bool(route.bumps_into)}"
    )
